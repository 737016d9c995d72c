"""Samplers for the Indian buffet process and its relatives."""

from ibp_lecture import bipartite, coupled, matrices, textbook, theory
from ibp_lecture.bipartite import sample_bipartite
from ibp_lecture.samplers import (
    sample_beta_bernoulli,
    sample_beta_process,
    sample_ibp,
    sample_stable_ibp,
)

__all__ = [
    "bipartite",
    "coupled",
    "matrices",
    "sample_beta_bernoulli",
    "sample_beta_process",
    "sample_bipartite",
    "sample_ibp",
    "sample_stable_ibp",
    "textbook",
    "theory",
]
