"""Rows that differ: each has its own appetite (Caron 2012).

Row i has feature k with probability 1 − exp(−γᵢ wₖ), where γᵢ is its appetite. The weights wₖ
are the atoms of a generalised gamma process, with Lévy density α w^(−1−σ) e^(−w) / Γ(1−σ).

Reference: F. Caron (2012), Bayesian nonparametric models for bipartite graphs, NIPS.
"""

from itertools import pairwise
from operator import length_hint

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array, hstack
from scipy.special import exprel

from ibp_lecture.support.arrays import Array
from ibp_lecture.support.parameters import (
    ALPHA,
    SIGMA,
    Parameter,
    Rng,
    check_dense,
    check_items,
    check_size,
    make_rng,
    positive,
)

__all__ = [
    "appetites_for",
    "expected_features",
    "expected_row_sums",
    "expected_singletons",
    "sample_bipartite",
]

_MAX_APPETITE = 1e200  # so that their sum is finite
_ONES_PER_BLOCK = 2**16


def sample_bipartite(
    alpha: float, sigma: float, appetites: ArrayLike, *, rng: Rng = None, sparse: bool = False
) -> Array | csc_array:
    """Draw one row for each appetite. Needs alpha >= 0, 0 <= sigma < 1 and appetites >= 0.

    Returns a boolean array with columns in order of first appearance, or the same draw as a
    `csc_array` if `sparse`. The cost follows ones + rows + columns, whatever the appetites.

    >>> Z = sample_bipartite(100, 0.5, [0, 0.1, 3], rng=0)
    >>> none, few, many = Z.sum(axis=1)
    >>> print(none, few < 30, many > 150)
    0 True True
    """
    alpha, sigma, rng = ALPHA.check(alpha), SIGMA.check(sigma), make_rng(rng)
    appetites = _one_a_row(appetites, "appetites")
    expected = expected_features(alpha, sigma, appetites)
    check_size(
        features=expected, ones=alpha * float(_psi(appetites, sigma).sum()), rows=appetites.size
    )
    n, K = appetites.size, rng.poisson(expected)
    if not sparse:
        check_dense(n, max(expected, K))

    # Lay the rows end to end on a line, least hungry first, each as long as its appetite.
    # A feature rains on the line at rate w, and belongs to the rows that it hits.
    rows = np.argsort(appetites, kind="stable").astype(np.int32)
    lengths = appetites[rows]
    edges = np.append(0, np.cumsum(lengths))
    first_drops = _psi_inverse(rng.random(K) * _psi(edges[-1], sigma), sigma)
    weights = rng.gamma(1 - sigma, 1 / (1 + first_drops))
    firsts = np.searchsorted(edges[:-1], first_drops, side="right") - 1

    Z = _columns(firsts, weights, rows, lengths, edges, rng)
    Z = Z[:, np.argsort(Z.indices[Z.indptr[:-1]], kind="stable")]  # by first owner
    return Z if sparse else Z.toarray()


def expected_row_sums(alpha: float, sigma: float, appetites: ArrayLike) -> Array:
    """Row i has Poisson(ψ(γᵢ)) features, where ψ(t) = (α/σ) [(1 + t)^σ − 1], or α log(1 + t).

    >>> print(expected_row_sums(10, 0.5, [0, 3, 8]).round(6))
    [ 0. 20. 40.]
    """
    return ALPHA.check(alpha) * _psi(_one_a_row(appetites, "appetites"), SIGMA.check(sigma))


def expected_features(alpha: float, sigma: float, appetites: ArrayLike) -> float:
    """K is Poisson(ψ(Γ)), with Γ = Σ γᵢ: the rows together are one row with all their appetite.

    >>> print(f"{expected_features(10, 0.5, [1, 3, 4]):.1f}")
    40.0
    """
    total = _one_a_row(appetites, "appetites").sum()
    return ALPHA.check(alpha) * float(_psi(total, SIGMA.check(sigma)))


def expected_singletons(alpha: float, sigma: float, appetites: ArrayLike) -> float:
    """The mean number of features with one owner: Σᵢ [ψ(Γ) − ψ(Γ − γᵢ)].

    >>> print(f"{expected_singletons(10, 0.5, [3, 0]):.1f}")
    20.0
    """
    alpha, sigma = ALPHA.check(alpha), SIGMA.check(sigma)
    appetites = _one_a_row(appetites, "appetites")
    # Subtracting would lose the small appetites beside a large one, so nothing is subtracted.
    before = np.cumsum(np.append(0, appetites))[:-1]
    after = np.cumsum(np.append(0, appetites[::-1]))[:-1][::-1]
    rest = 1 + before + after
    return alpha * float(rest**sigma @ _psi(appetites / rest, sigma))


def appetites_for(alpha: float, sigma: float, row_sums: ArrayLike) -> Array:
    """The appetites that give these expected row sums: ψ⁻¹ of each.

    >>> print(appetites_for(10, 0.5, [0, 20, 40]).round(6))
    [0. 3. 8.]
    """
    alpha, sigma = positive("alpha").check(alpha), SIGMA.check(sigma)
    row_sums = _one_a_row(row_sums, "row_sums")
    largest = float(row_sums.max(initial=0))
    if largest > alpha * float(_psi(np.float64(_MAX_APPETITE), sigma)):
        raise ValueError(
            f"a row sum of {largest:g} needs an appetite over the limit of {_MAX_APPETITE:g}: "
            "raise alpha or sigma"
        )
    return _psi_inverse(row_sums / alpha, sigma)


def _psi(t: Array | np.floating, sigma: float) -> Array:
    """The Laplace exponent at α = 1, in a form that is exact as σ → 0."""
    log_term = np.log1p(t)
    return log_term * exprel(sigma * log_term)


def _psi_inverse(y: Array, sigma: float) -> Array:
    """(1 + σy)^(1/σ) − 1, likewise."""
    return np.expm1(y / exprel(np.log1p(sigma * y)))


def _columns(
    firsts: Array,
    weights: Array,
    rows: Array,
    lengths: Array,
    edges: Array,
    rng: np.random.Generator,
) -> csc_array:
    """Column k has a one at place firsts[k] on the line, and in each later place that it hits.

    A short row, with γw < 1, is seldom hit twice, so there we draw the drops. A long one is
    more likely hit than not, so there we flip a coin. Either way few draws are wasted.
    """
    n = rows.size
    with np.errstate(divide="ignore", over="ignore"):  # near sigma = 1, weights round to 0
        first_long = np.maximum(np.searchsorted(lengths, 1 / weights), firsts + 1)
    start, stop = edges[firsts + 1], edges[first_long]
    drops, coins = rng.poisson(weights * (stop - start)), n - first_long

    def block(features: Array) -> csc_array:
        wet = features.repeat(drops[features])
        landing = rng.uniform(start[wet], stop[wet])
        along = np.argsort(landing)  # searching in order stays in the processor's cache
        wet, hit = wet[along], np.searchsorted(edges[:-1], landing[along], side="right") - 1

        offered = features.repeat(coins[features])
        run_ends = np.cumsum(coins[features]).repeat(coins[features])
        long = n - (run_ends - np.arange(offered.size))  # each feature's run ends at the last row
        taken = rng.exponential(size=long.size) / lengths[long] < weights[offered]

        owners = rows[np.concatenate([firsts[features], hit, long[taken]])]
        columns = (np.concatenate([features, wet, offered[taken]]) - features[0]).astype(np.int32)
        # A row that is hit twice still has a single one, since True + True is True.
        return csc_array((np.ones(owners.size, bool), (owners, columns)), shape=(n, features.size))

    block_of = np.cumsum(1 + drops + coins) // _ONES_PER_BLOCK
    cuts = [*np.unique(block_of, return_index=True)[1], weights.size]
    blocks = [block(np.arange(a, b)) for a, b in pairwise(cuts)]
    return hstack([csc_array((n, 0), dtype=bool), *blocks], format="csc")


def _one_a_row(values: ArrayLike, name: str) -> Array:
    allowed = f"a list of numbers from 0 to {_MAX_APPETITE:g}, one for each row"
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values: fill them, or drop those rows")
    check_items(length_hint(values), f"rows in {name}")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must be {allowed}, got lists of unequal length") from None
    if array.ndim != 1:
        found = f"shape {array.shape}" if array.ndim else repr(values)
        raise ValueError(f"{name} must be {allowed}, got {found}")

    entry = Parameter(name, float, allowed, lambda x: 0 <= x <= _MAX_APPETITE)
    numeric = array.dtype.kind in "iuf" and array.size > 0
    for value in (array.min(), array.max()) if numeric else array:
        entry.check(value)
    return array.astype(float, copy=False)
