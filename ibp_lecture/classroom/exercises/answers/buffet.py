"""Answers to notebook 1's exercises."""

import numpy as np

from ibp_lecture import theory
from ibp_lecture.classroom.exercises.exercise import Exercise, first
from ibp_lecture.classroom.live.positions import POSITIONS


def _rows_to_double(n: int) -> int:
    totals = theory.expected_features(1, np.arange(2 * (n + 1) ** 2))
    return int(np.argmax(totals >= 2 * totals[n]))


EXERCISES = {
    "expected dishes": Exercise(lambda: theory.expected_features(10, 50)),
    "doubling": Exercise(_rows_to_double, lambda: [(50,), (10,), (3,)], tolerance=0),
    "sixty dishes": Exercise(
        lambda: first(POSITIONS["alpha"].values, lambda a: theory.expected_features(a, 100) > 60)
    ),
}
