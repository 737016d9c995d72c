"""`ibp-lecture site`: the course as a folder that needs no network and no kernel."""
