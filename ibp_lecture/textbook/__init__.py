"""Each algorithm as it is taught, short enough to project."""

from ibp_lecture.textbook.buffets import (
    sample_beta_bernoulli,
    sample_beta_process,
    sample_ibp,
    sample_stable_ibp,
)

__all__ = ["sample_beta_bernoulli", "sample_beta_process", "sample_ibp", "sample_stable_ibp"]
