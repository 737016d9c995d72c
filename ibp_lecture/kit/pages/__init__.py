"""A notebook as a web page that is also a deck of slides. `present` and `site` both use it."""
