"""The lecture's algorithms as they are taught: one row at a time.

They draw the same distributions as `samplers.py`, which is the one to use for large n.
"""

import numpy as np

from ibp_lecture import theory
from ibp_lecture.samplers import BetaProcessDraw
from ibp_lecture.support.arrays import Array
from ibp_lecture.support.parameters import (
    ALPHA,
    N,
    P,
    Rng,
    check_dense,
    check_process,
    check_size,
    make_rng,
)

__all__ = ["sample_beta_bernoulli", "sample_beta_process", "sample_ibp", "sample_stable_ibp"]

_TOO_LARGE = "use the samplers in ibp_lecture with sparse=True"


def sample_ibp(alpha: float, n: int, *, rng: Rng = None) -> Array:
    """The one-parameter Indian buffet process.

    >>> len(sample_ibp(10, 50))
    50
    """
    alpha, n, rng = _checked(alpha, n, rng)
    rows = []
    m = np.zeros(0)  # how many customers have taken each dish
    for i in range(1, n + 1):
        old = rng.random(len(m)) < m / i  # rule 1
        new = np.ones(rng.poisson(alpha / i), dtype=bool)  # rule 2
        rows.append(np.append(old, new))
        m = np.append(m + old, new)
    return _padded_with_zeros(rows)


def sample_beta_bernoulli(alpha: float, n: int, p: int, *, rng: Rng = None) -> Array:
    """The finite model: p coins, each flipped once by each of n objects.

    >>> sample_beta_bernoulli(5, 50, 100).shape
    (50, 100)
    """
    alpha, n, p, rng = _checked_finite(alpha, n, p, rng)
    w = rng.beta(alpha / p, 1, size=p) if alpha / p > 0 else np.zeros(p)
    Z = np.zeros((n, p), dtype=bool)
    for i in range(n):
        Z[i] = rng.random(p) < w
    return Z


def sample_beta_process(alpha: float, n: int, *, rng: Rng = None) -> BetaProcessDraw:
    """The beta-Bernoulli process, revealing each atom when an object first picks it.

    >>> len(sample_beta_process(3, 50).Z)
    50
    """
    alpha, n, rng = _checked(alpha, n, rng)
    rows = []
    w = np.zeros(0)  # the weights of the atoms seen so far
    for i in range(1, n + 1):
        old = rng.random(len(w)) < w
        new = np.ones(rng.poisson(alpha / i), dtype=bool)
        rows.append(np.append(old, new))
        w = np.append(w, rng.beta(1, i, size=len(new)))
    Z = _padded_with_zeros(rows)
    return BetaProcessDraw(Z, weights=w, locations=rng.random(len(w)))


def sample_stable_ibp(alpha: float, sigma: float, c: float, n: int, *, rng: Rng = None) -> Array:
    """The three-parameter Indian buffet process.

    >>> len(sample_stable_ibp(10, 0.5, 1, 50))
    50
    """
    alpha, sigma, c, n, rng = _checked_stable(alpha, sigma, c, n, rng)
    rows = []
    m = np.zeros(0)  # how many customers have taken each dish
    rate = alpha  # λᵢ, the mean number of new dishes
    for i in range(1, n + 1):
        old = rng.random(len(m)) < (m - sigma) / (i - 1 + c)
        new = np.ones(rng.poisson(rate), dtype=bool)
        rows.append(np.append(old, new))
        m = np.append(m + old, new)
        rate *= (i - 1 + c + sigma) / (i + c)
    return _padded_with_zeros(rows)


def _padded_with_zeros(rows: list[Array]) -> Array:
    Z = np.zeros((len(rows), len(rows[-1]) if rows else 0), dtype=bool)
    for i, row in enumerate(rows):
        Z[i, : len(row)] = row
    return Z


def _checked(alpha: float, n: int, rng: Rng) -> tuple[float, int, np.random.Generator]:
    alpha, _, _, n, rng = _checked_stable(alpha, 0, 1, n, rng)
    return alpha, n, rng


def _checked_stable(
    alpha: float, sigma: float, c: float, n: int, rng: Rng
) -> tuple[float, float, float, int, np.random.Generator]:
    alpha, sigma, c = check_process(alpha, sigma, c)
    n = N.check(n)
    expected = theory.expected_features(alpha, n, sigma=sigma, c=c)
    check_size(features=expected, ones=alpha * n, rows=n)
    check_dense(n, expected, _TOO_LARGE)
    return alpha, sigma, c, n, make_rng(rng)


def _checked_finite(
    alpha: float, n: int, p: int, rng: Rng
) -> tuple[float, int, int, np.random.Generator]:
    alpha, n, p = ALPHA.check(alpha), N.check(n), P.check(p)
    check_dense(n, p, _TOO_LARGE)
    return alpha, n, p, make_rng(rng)
