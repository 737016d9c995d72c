"""The bundled data, and readers for your own."""

from ibp_lecture.datasets.bundled import (
    Images,
    Plants,
    Speeches,
    load_plants,
    load_speeches,
    make_images,
)
from ibp_lecture.datasets.matlab import read_matlab
from ibp_lecture.datasets.tables import read_table
from ibp_lecture.datasets.texts import Texts, read_texts

__all__ = [
    "Images",
    "Plants",
    "Speeches",
    "Texts",
    "load_plants",
    "load_speeches",
    "make_images",
    "read_matlab",
    "read_table",
    "read_texts",
]
