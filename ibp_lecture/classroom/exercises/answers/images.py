"""Answers to notebook 6's exercises."""

import numpy as np

from ibp_lecture.classroom.exercises.exercise import Exercise

EXERCISES = {
    "shrinkage": Exercise(lambda: 4 / (4 + 0.5**2)),
    "posterior of K": Exercise(
        lambda trace: np.bincount(trace) / len(trace),
        lambda: [(np.array([4, 4, 5, 4, 6, 4, 5, 4]),), (np.array([0, 2]),)],
    ),
    "too much noise": Exercise(lambda: 0.8, tolerance=0.13),
}
