"""The subject's pictures, and their style. Each draws on the axes that it is given."""
