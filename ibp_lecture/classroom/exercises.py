"""Self-checks for the exercises at the end of each notebook."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, stats

from ibp_lecture import datasets, matrices, sample_stable_ibp, theory
from ibp_lecture.parameters import ALPHA, P


@dataclass(frozen=True)
class _Exercise:
    """A number is compared with `solution()`; a function with `solution`, on each of `cases`."""

    solution: Callable[..., Any]
    cases: Callable[[], list[tuple[Any, ...]]] | None = None
    tolerance: float = 0.002  # relative


def check(name: str, answer: Any) -> None:
    """Say whether `answer` solves the named exercise, or how it is off."""
    if name not in _EXERCISES:
        raise ValueError(f"there is no exercise {name!r}; the names are {list(_EXERCISES)}")
    print(_verdict(_EXERCISES[name], answer))


def _verdict(exercise: _Exercise, answer: Any) -> str:
    if answer is None or answer is ...:
        return "Not answered yet."
    if exercise.cases is None:
        fault = _fault(answer, exercise.solution(), exercise.tolerance)
        return f"Not yet: {fault}." if fault else "Right."
    if not callable(answer):
        return "Not yet: pass the function itself, without calling it."

    for case in exercise.cases():
        expected = exercise.solution(*case)
        shown = ", ".join(f"<array {np.shape(x)}>" if np.ndim(x) else f"{x:g}" for x in case)
        try:
            result = answer(*case)
        except Exception as error:
            return f"Not yet: for ({shown}), your function raised {error!r}."
        if result is None or result is ...:
            return "Not answered yet: the function returns nothing."
        if fault := _fault(result, expected, exercise.tolerance):
            return f"Not yet: for ({shown}), {fault}."
    return "Right."


def _fault(answer: Any, expected: Any, tolerance: float) -> str:
    try:
        given, expected = np.asarray(answer, dtype=float), np.asarray(expected)
    except (TypeError, ValueError):
        return f"expected numbers, got {answer!r}"
    if given.shape != expected.shape:
        wanted = f"shape {expected.shape}" if expected.ndim else "a single number"
        return f"expected {wanted}, got shape {given.shape}"
    wrong = np.flatnonzero(~np.isclose(given, expected, rtol=tolerance, atol=1e-9))
    if not wrong.size:
        return ""
    got, want = given.flat[wrong[0]], expected.flat[wrong[0]]
    what = f"entry {wrong[0]} ({got:g})" if expected.ndim else f"{got:g}"
    if not np.isfinite(got):
        return f"{what} is not a finite number"
    how_far = f" by about {100 * abs(got / want - 1):.2g}%" if 0 < got * want < 2 * want**2 else ""
    return f"{what} is too {'high' if got > want else 'low'}{how_far}"


def _first(values: Any, holds: Callable[[Any], bool]) -> Any:
    return next(filter(holds, values))


def _rows_to_double(n: int) -> int:
    totals = theory.expected_features(1, np.arange(2 * (n + 1) ** 2))
    return int(np.argmax(totals >= 2 * totals[n]))


def _least_p(alpha: float, n: int) -> int:
    goal = 0.99 * theory.expected_features(alpha, n)
    return _first(range(1, 10**5), lambda p: theory.expected_finite_features(alpha, n, p) >= goal)


def _singleton_share() -> float:
    counts = theory.expected_degree_counts(10, 1000, sigma=0.5)
    return counts[0] / counts.sum()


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


def _one_weight() -> tuple[float, float]:
    return stats.skewnorm.stats(1, moments="mv")  # the density 2 φ(w) Φ(w)


def _incremental_gap(X: np.ndarray, y: np.ndarray) -> float:
    from ibp_lecture.bpm import BayesPointMachine

    half, model = len(y) // 2, BayesPointMachine()
    model.partial_fit(X[:half], y[:half], np.unique(y)).partial_fit(X[half:], y[half:])
    return np.abs(model.weight_mean_ - BayesPointMachine().fit(X, y).weight_mean_).max()


def _matrices(*more: Any) -> list[tuple[Any, ...]]:
    return [(sample_stable_ibp(6, sigma, 1, 600, rng=0), *more) for sigma in (0.2, 0.6)]


def _labelled_rows() -> list[tuple[Any, ...]]:
    tables = np.random.default_rng(0).normal(size=(2, 40, 3))
    return [(X, X.argmax(axis=1)) for X in tables]


_EXERCISES = {
    "expected dishes": _Exercise(lambda: theory.expected_features(10, 50)),
    "doubling": _Exercise(_rows_to_double, lambda: [(50,), (10,), (3,)], tolerance=0),
    "sixty dishes": _Exercise(
        lambda: _first(ALPHA.slider_values, lambda a: theory.expected_features(a, 100) > 60)
    ),
    "used columns": _Exercise(
        lambda: [theory.expected_finite_features(5, 50, p) for p in (100, 500)]
    ),
    "least p": _Exercise(_least_p, lambda: [(5, 50), (2, 10)], tolerance=0),
    "levelling off": _Exercise(lambda: _first(P.slider_values, lambda p: p / (10 + p) > 0.95)),
    "heavy atoms": _Exercise(lambda: theory.expected_atoms_above(0.1, 3, 500)),
    "unseen mass": _Exercise(lambda: theory.new_feature_rates(3, 51)[-1], tolerance=0.005),
    "posterior weights": _Exercise(lambda Z: Z.sum(axis=0) / (len(Z) + 1), _matrices, 1e-6),
    "flat end": _Exercise(lambda: 1 - 0.3),
    "shared dishes": _Exercise(lambda: theory.expected_degree_counts(10, 2, sigma=0.5)[1]),
    "stable growth": _Exercise(
        lambda alpha, sigma, c, n: theory.expected_features(alpha, n, sigma=sigma, c=c),
        lambda: [(10, 0, 1, 1000), (10, 0.5, 1, 1000), (10, 0.9, 1, 1000), (3, 0.5, -0.2, 7)],
        tolerance=1e-5,
    ),
    "singletons": _Exercise(_singleton_share),
    "best alpha": _Exercise(lambda: 500 / theory.expected_features(1, 100)),
    "forecast errors": _Exercise(_forecast_errors, lambda: _matrices(100)),
    "dispersion": _Exercise(_dispersion, _matrices),
    "another sigma": _Exercise(_sigma_for_the_corpus, tolerance=0.02),
    "shrinkage": _Exercise(lambda: 4 / (4 + 0.5**2)),
    "posterior of K": _Exercise(
        lambda trace: np.bincount(trace) / len(trace),
        lambda: [(np.array([4, 4, 5, 4, 6, 4, 5, 4]),), (np.array([0, 2]),)],
    ),
    # Where `infer_features` finds all four shapes half the time: see docs/performance.md.
    "too much noise": _Exercise(lambda: 0.8, tolerance=0.13),
    "one weight": _Exercise(_one_weight, tolerance=0.003),
    "incremental gap": _Exercise(_incremental_gap, _labelled_rows, tolerance=0.03),
    "same picture": _Exercise(lambda: 4),
}
