"""Fit the Indian buffet process to a matrix that is seen, or infer one that is hidden."""

from ibp_lecture.inference.hidden import infer_features
from ibp_lecture.inference.seen import fit_ibp

__all__ = ["fit_ibp", "infer_features"]
