"""The bundled data, and readers for your own."""

from ibp_lecture.datasets.bundled import Images, Speeches, load_speeches, make_images

__all__ = ["Images", "Speeches", "load_speeches", "make_images"]
