"""The bundled data, and readers for your own."""

from ibp_lecture.datasets.bundled import (
    Images,
    Plants,
    Speeches,
    load_plants,
    load_speeches,
    make_images,
)

__all__ = ["Images", "Plants", "Speeches", "load_plants", "load_speeches", "make_images"]
