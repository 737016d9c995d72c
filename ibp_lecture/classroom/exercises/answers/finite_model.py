"""Answers to notebook 2's exercises."""

from ibp_lecture import theory
from ibp_lecture.classroom.exercises.exercise import Exercise, first
from ibp_lecture.classroom.live.positions import POSITIONS


def _least_p(alpha: float, n: int) -> int:
    goal = 0.99 * theory.expected_features(alpha, n)
    return first(range(1, 10**5), lambda p: theory.expected_finite_features(alpha, n, p) >= goal)


EXERCISES = {
    "used columns": Exercise(
        lambda: [theory.expected_finite_features(5, 50, p) for p in (100, 500)]
    ),
    "least p": Exercise(_least_p, lambda: [(5, 50), (2, 10)], tolerance=0),
    "levelling off": Exercise(lambda: first(POSITIONS["p"].values, lambda p: p / (10 + p) > 0.95)),
}
