"""The self-checks: the checker, and the answers apart from it."""

from ibp_lecture.classroom.exercises.checker import check

__all__ = ["check"]
