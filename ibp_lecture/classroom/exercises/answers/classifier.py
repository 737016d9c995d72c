"""Answers to notebook 7's exercises."""

from typing import Any

import numpy as np
from scipy import stats

from ibp_lecture.classroom.exercises.exercise import Exercise


def _one_weight() -> tuple[float, float]:
    return stats.skewnorm.stats(1, moments="mv")


def _incremental_gap(X: np.ndarray, y: np.ndarray) -> float:
    from ibp_lecture.bpm import BayesPointMachine

    half, model = len(y) // 2, BayesPointMachine()
    model.partial_fit(X[:half], y[:half], np.unique(y)).partial_fit(X[half:], y[half:])
    return np.abs(model.weight_mean_ - BayesPointMachine().fit(X, y).weight_mean_).max()


def _labelled_rows() -> list[tuple[Any, ...]]:
    tables = np.random.default_rng(0).normal(size=(2, 40, 3))
    return [(X, X.argmax(axis=1)) for X in tables]


EXERCISES = {
    "one weight": Exercise(_one_weight, tolerance=0.003),
    "incremental gap": Exercise(_incremental_gap, _labelled_rows, tolerance=0.03),
    "same picture": Exercise(lambda: 4),
}
