"""Answers to notebook 5's exercises."""

import numpy as np
from scipy import optimize

from ibp_lecture import datasets, matrices, theory
from ibp_lecture.classroom.exercises.exercise import Exercise, trial_matrices


def _sigma_for_the_corpus() -> float:
    n, K = datasets.load_speeches().Z.shape
    return optimize.brentq(lambda sigma: theory.expected_features(70, n, sigma=sigma) - K, 0, 0.9)


def _forecast_errors(Z: np.ndarray, seen: int) -> list[float]:
    from ibp_lecture.inference import fit_ibp  # here, so that the early notebooks start faster

    fits = fit_ibp(Z[:seen]), fit_ibp(Z[:seen], sigma=0, c=1)
    return [fit.forecast(len(Z)).expected / Z.shape[1] - 1 for fit in fits]


def _dispersion(Z: np.ndarray) -> float:
    sums = matrices.object_degrees(Z)
    return sums.var() / sums.mean()


EXERCISES = {
    "best alpha": Exercise(lambda: 500 / theory.expected_features(1, 100)),
    "forecast errors": Exercise(_forecast_errors, lambda: trial_matrices(100)),
    "dispersion": Exercise(_dispersion, trial_matrices),
    "another sigma": Exercise(_sigma_for_the_corpus, tolerance=0.02),
}
