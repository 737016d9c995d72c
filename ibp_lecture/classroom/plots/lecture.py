"""The plots under their former address."""

from ibp_lecture.classroom.plots import *  # noqa: F403
