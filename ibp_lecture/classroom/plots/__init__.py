"""The subject's pictures, and their style. Each draws on the axes that it is given."""

from ibp_lecture.classroom.plots.atoms import (
    plot_atoms,
    plot_levy_surface,
    plot_owners,
    plot_posterior,
)
from ibp_lecture.classroom.plots.laws import plot_degrees, plot_growth, plot_row_sums
from ibp_lecture.classroom.plots.matrix import plot_buffet, plot_matrix
from ibp_lecture.classroom.plots.steps import plot_buffet_step

__all__ = [
    "plot_atoms",
    "plot_buffet",
    "plot_buffet_step",
    "plot_degrees",
    "plot_growth",
    "plot_levy_surface",
    "plot_matrix",
    "plot_owners",
    "plot_posterior",
    "plot_row_sums",
]
