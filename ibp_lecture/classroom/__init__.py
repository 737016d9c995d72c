"""What the notebooks use in class: live figures, plots and exercise checks."""

from ibp_lecture.classroom.exercises import check
from ibp_lecture.classroom.live import explore, progress_bar, show_source, still
from ibp_lecture.classroom.live.sliders import Slider
from ibp_lecture.classroom.plots import (
    plot_atoms,
    plot_buffet,
    plot_degrees,
    plot_growth,
    plot_levy_surface,
    plot_matrix,
    plot_owners,
    plot_row_sums,
)
from ibp_lecture.classroom.plots.images import plot_images
from ibp_lecture.classroom.plots.style import COLOURS, MARKERS, log_axis, room_for, round_up

__all__ = [
    "COLOURS",
    "MARKERS",
    "Slider",
    "check",
    "explore",
    "log_axis",
    "plot_atoms",
    "plot_buffet",
    "plot_degrees",
    "plot_growth",
    "plot_images",
    "plot_levy_surface",
    "plot_matrix",
    "plot_owners",
    "plot_row_sums",
    "progress_bar",
    "room_for",
    "round_up",
    "show_source",
    "still",
]
