"""The lecture's algorithms as they are taught: one row at a time.

They draw the same distributions as `samplers.py`, which is the one to use for large n.
"""

import numpy as np
from scipy.special import gammaln

from ibp_lecture import theory
from ibp_lecture.parameters import (
    ALPHA,
    N,
    P,
    Rng,
    check_dense,
    check_process,
    check_size,
    make_rng,
)
from ibp_lecture.samplers import BetaProcessDraw

__all__ = ["sample_beta_bernoulli", "sample_beta_process", "sample_ibp", "sample_stable_ibp"]

_TOO_LARGE = "use the samplers in ibp_lecture with sparse=True"


def sample_ibp(alpha: float, n: int, *, rng: Rng = None) -> np.ndarray:
    """The one-parameter Indian buffet process."""
    alpha, n, rng = _checked(alpha, n, rng)
    rows = []
    m = np.zeros(0)  # how many customers have taken each dish
    for i in range(1, n + 1):
        old = rng.random(len(m)) < m / i
        new = np.ones(rng.poisson(alpha / i), dtype=bool)
        rows.append(np.append(old, new))
        m = np.append(m + old, new)
    return _padded_with_zeros(rows)


def sample_beta_bernoulli(alpha: float, n: int, p: int, *, rng: Rng = None) -> np.ndarray:
    """The finite model: p coins, each flipped once by each of n objects."""
    alpha, n, p, rng = _checked_finite(alpha, n, p, rng)
    w = rng.beta(alpha / p, 1, size=p) if alpha / p > 0 else np.zeros(p)
    Z = np.zeros((n, p), dtype=bool)
    for i in range(n):
        Z[i] = rng.random(p) < w
    return Z


def sample_beta_process(alpha: float, n: int, *, rng: Rng = None) -> BetaProcessDraw:
    """The beta-Bernoulli process, revealing each atom when an object first picks it."""
    alpha, n, rng = _checked(alpha, n, rng)
    rows = []
    w = np.zeros(0)  # the weights of the atoms seen so far
    for i in range(1, n + 1):
        old = rng.random(len(w)) < w
        new = np.ones(rng.poisson(alpha / i), dtype=bool)
        rows.append(np.append(old, new))
        w = np.append(w, rng.beta(1, i, size=len(new)))
    return BetaProcessDraw(_padded_with_zeros(rows), weights=w, locations=rng.random(len(w)))


def sample_stable_ibp(
    alpha: float, sigma: float, c: float, n: int, *, rng: Rng = None
) -> np.ndarray:
    """The three-parameter Indian buffet process."""
    alpha, n, rng = _checked(alpha, n, rng, sigma, c)
    rows = []
    m = np.zeros(0)  # how many customers have taken each dish
    for i in range(1, n + 1):
        old = rng.random(len(m)) < (m - sigma) / (i - 1 + c)
        decay = gammaln(1 + c) - gammaln(i + c) + gammaln(i - 1 + c + sigma) - gammaln(c + sigma)
        new = np.ones(rng.poisson(alpha * np.exp(decay)), dtype=bool)
        rows.append(np.append(old, new))
        m = np.append(m + old, new)
    return _padded_with_zeros(rows)


def _padded_with_zeros(rows: list[np.ndarray]) -> np.ndarray:
    Z = np.zeros((len(rows), len(rows[-1]) if rows else 0), dtype=bool)
    for i, row in enumerate(rows):
        Z[i, : len(row)] = row
    return Z


def _checked(
    alpha: float, n: int, rng: Rng, sigma: float = 0, c: float = 1
) -> tuple[float, int, np.random.Generator]:
    (alpha, sigma, c), n = check_process(alpha, sigma, c), N.check(n)
    expected = theory.expected_features(alpha, n, sigma=sigma, c=c)
    check_size(features=expected, ones=alpha * n)
    check_dense(n, expected, _TOO_LARGE)
    return alpha, n, make_rng(rng)


def _checked_finite(
    alpha: float, n: int, p: int, rng: Rng
) -> tuple[float, int, int, np.random.Generator]:
    alpha, n, p = ALPHA.check(alpha), N.check(n), P.check(p)
    check_dense(n, p, _TOO_LARGE)
    return alpha, n, p, make_rng(rng)
