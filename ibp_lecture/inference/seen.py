"""Maximum likelihood for the stable Indian buffet process, when Z is seen."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, stats
from scipy.special import psi

from ibp_lecture import matrices, theory
from ibp_lecture.parameters import SIGMA, C, Parameter, check_process

_LEVEL = Parameter("level", float, "a number with 0 < level < 1", lambda x: 0 < x < 1)
_EDGE = 1e-7  # the search keeps 1 − σ above this, and c + σ between this and its inverse


class Forecast(NamedTuple):
    expected: Any
    low: Any
    high: Any


@dataclass(frozen=True)
class IBPFit:
    alpha: float
    sigma: float
    c: float
    standard_errors: dict[str, float]  # 0 for a parameter that was held fixed
    log_likelihood: float  # as `theory.log_pmf` gives it
    _shape: tuple[int, int] = field(repr=False)  # rows, and non-empty columns
    _covariance: np.ndarray = field(repr=False, compare=False)  # of (log α, σ, c)

    def forecast(self, n: ArrayLike, level: float = 0.95) -> Forecast:
        """The number of features once there are n rows in all: its mean and an interval.

        The new features are Poisson, with a rate that is itself uncertain. The interval is
        that of a negative binomial with the same mean and variance. `n` may be an array.
        """
        rows, seen = self._shape
        level, sizes = _LEVEL.check(level), theory.whole_numbers(n, "n", least=rows)

        def new_per_alpha(sigma: float, c: float) -> np.ndarray:
            then, now = (theory.features_per_alpha(k, sigma, c) for k in (sizes, rows))
            return then - now

        new = self.alpha * new_per_alpha(self.sigma, self.c)
        gradient = np.array([new, *self.alpha * _slopes(new_per_alpha, self.sigma, self.c)])
        rate_variance = np.einsum("i...,ij,j...->...", gradient, self._covariance, gradient)
        rate = np.maximum(new, 1e-12)
        excess = np.maximum(rate_variance / rate, 1e-9)
        low, high = stats.nbinom.interval(level, rate / excess, 1 / (1 + excess))
        return Forecast(*(theory.plain_number(seen + count) for count in (new, low, high)))


def fit_ibp(Z: Any, *, sigma: float | None = None, c: float | None = None) -> IBPFit:
    """Estimate alpha, sigma and c from a binary matrix of objects by features.

    A given `sigma` or `c` is held fixed. Empty columns are ignored; an empty row is an object
    with no features. Standard errors come from the Fisher information. At an estimate of
    sigma = 0, read sigma's as one-sided; the others' are then on the cautious side.
    """
    sigma, c = (None if x is None else p.check(x) for p, x in ((SIGMA, sigma), (C, c)))
    if c is not None:
        check_process(0, 1 - 2 * _EDGE if sigma is None else sigma, c)
    Z = matrices.as_binary(Z)
    n, owners = Z.shape[0], np.diff(Z.indptr)
    m, counts = np.unique(owners[owners > 0], return_counts=True)
    K, free = int(counts.sum()), np.array([True, sigma is None, c is None])
    if min(n, K) < free.sum():
        raise ValueError(
            f"Z is too small to fit: it has {n} rows and {K} non-empty columns, and needs at "
            f"least {free.sum()} of each. Add rows, or hold sigma or c fixed"
        )

    if free[1:].any():
        sigma, c = _maximise(m, counts / K, n, sigma, c)
    assert sigma is not None and c is not None
    alpha = K / float(theory.features_per_alpha(n, sigma, c))

    covariance = np.zeros((3, 3))
    block = np.ix_(free, free)
    covariance[block] = np.linalg.inv(_information(alpha, n, sigma, c)[block])
    errors = np.sqrt(covariance.diagonal()) * [alpha, 1, 1]
    standard_errors = dict(zip(("alpha", "sigma", "c"), errors.tolist(), strict=True))
    log_likelihood = theory.class_log_pmf(Z, alpha, sigma, c)
    return IBPFit(alpha, sigma, c, standard_errors, log_likelihood, (n, K), covariance)


def _maximise(
    m: np.ndarray, shares: np.ndarray, n: int, sigma: float | None, c: float | None
) -> tuple[float, float]:
    """Search over σ and log(c + σ), with α at its best value K / Λ(α = 1) throughout."""

    def log_total(sigma: float, c: float) -> np.ndarray:
        return np.log(theory.features_per_alpha(n, sigma, c))

    def unpack(x: np.ndarray) -> tuple[float, float]:
        return float(x[0]), float(np.exp(x[1]) - x[0]) if c is None else c

    def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
        point = unpack(x)
        value = log_total(*point) - shares @ theory.log_column_rate(m, n, *point)
        by_sigma, by_c = _slopes(log_total, *point) - _scores(m, n, *point)[1:] @ shares
        gradient = [by_sigma - by_c, by_c * sum(point)] if c is None else [by_sigma, 0]
        return float(value), np.array(gradient)

    least = 0 if c is None or c > 0 else _EDGE - c
    sigmas = (least, 1 - _EDGE) if sigma is None else (sigma, sigma)
    best = optimize.minimize(
        loss,
        [np.mean(sigmas), 0],
        jac=True,
        method="L-BFGS-B",
        bounds=[sigmas, (np.log(_EDGE), -np.log(_EDGE))],
        options={"ftol": 1e-15, "gtol": 1e-9},
    )

    # Without a feature that some objects share and others lack, the likelihood has no peak.
    only_extremes = m.max() == 1 or m.min() == n or (sigma is c is None and set(m) <= {1, n})
    if only_extremes or abs(best.x[1]) >= -np.log(_EDGE):
        raise ValueError(
            "Z is too small or too uniform to fit: too few of its features are shared by some "
            "objects but not all. Add rows, or hold both sigma and c fixed"
        )
    return unpack(best.x)


def _scores(m: np.ndarray, n: int, sigma: float, c: float) -> np.ndarray:
    """The gradient of log f(m) in (log α, σ, c)."""
    both = psi((n - m) + (c + sigma)) - psi(c + sigma)
    by_sigma, by_c = both + psi(1 - sigma) - psi(m - sigma), both + psi(1 + c) - psi(n + c)
    return np.array([np.ones(m.size), by_sigma, by_c])


def _information(alpha: float, n: int, sigma: float, c: float) -> np.ndarray:
    """Σₘ rate × score × scoreᵀ, since the counts of each degree m are independent Poissons.

    The terms vary smoothly except near m = 1 and m = n, so a long sum skips in the middle.
    """
    half = np.geomspace(1, (n + 1) // 2, 4000).round().astype(int)
    m = np.union1d(half, n + 1 - half)
    widths = np.gradient(np.r_[0, m, n + 1])[1:-1]
    scores = _scores(m, n, sigma, c)
    return alpha * (scores * widths * np.exp(theory.log_degree_rate(m, n, sigma, c))) @ scores.T


def _slopes(f: Any, sigma: float, c: float) -> np.ndarray:
    """Central differences of f(σ, c). Λ is smooth across σ = 0, so the edge needs no care."""
    h = 1e-5 * min(1, 1 + c)
    k = 1e-5 * (1 + c)
    by_sigma, by_c = f(sigma + h, c) - f(sigma - h, c), f(sigma, c + k) - f(sigma, c - k)
    return np.array([by_sigma / (2 * h), by_c / (2 * k)])
