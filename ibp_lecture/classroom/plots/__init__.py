"""The subject's pictures, and their style."""
