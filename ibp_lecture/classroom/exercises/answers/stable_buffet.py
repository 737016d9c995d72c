"""Answers to notebook 4's exercises."""

from ibp_lecture import theory
from ibp_lecture.classroom.exercises.exercise import Exercise


def _singleton_share() -> float:
    counts = theory.expected_degree_counts(10, 1000, sigma=0.5)
    return counts[0] / counts.sum()


EXERCISES = {
    "shared dishes": Exercise(lambda: theory.expected_degree_counts(10, 2, sigma=0.5)[1]),
    "stable growth": Exercise(
        lambda alpha, sigma, c, n: theory.expected_features(alpha, n, sigma=sigma, c=c),
        lambda: [(10, 0, 1, 1000), (10, 0.5, 1, 1000), (10, 0.9, 1, 1000), (3, 0.5, -0.2, 7)],
        tolerance=1e-5,
    ),
    "singletons": Exercise(_singleton_share),
}
