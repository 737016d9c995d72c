"""Exact, vectorised samplers. `textbook.py` draws the same distributions row by row.

Given its weight, a feature's owners are independent coin flips. So draw every feature's first
owner and weight, then jump from owner to owner. The cost follows ones + rows + columns.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from ibp_lecture import theory
from ibp_lecture.support.arrays import Array
from ibp_lecture.support.parameters import (
    ALPHA,
    MAX_COUNT,
    N,
    P,
    Rng,
    check_dense,
    check_process,
    check_size,
    make_rng,
)

__all__ = ["sample_beta_bernoulli", "sample_beta_process", "sample_ibp", "sample_stable_ibp"]

_ONES_PER_BLOCK = 2**16  # small enough that a block's arrays stay in the processor's cache


class BetaProcessDraw(NamedTuple):
    Z: Array | csc_array
    weights: Array
    locations: Array


def sample_ibp(alpha: float, n: int, *, rng: Rng = None, sparse: bool = False) -> Array | csc_array:
    """Draw n rows of the one-parameter Indian buffet process (Griffiths and Ghahramani 2011).

    Returns an n × K boolean array with columns in order of first appearance, or the same
    draw as a `csc_array` if `sparse`. `rng` is whatever `numpy.random.default_rng` takes.

    >>> Z = sample_ibp(10, 50, rng=0)
    >>> print(len(Z), Z.dtype, Z.any(axis=0).all())
    50 bool True
    """
    return sample_stable_ibp(alpha, 0, 1, n, rng=rng, sparse=sparse)


def sample_stable_ibp(
    alpha: float, sigma: float, c: float, n: int, *, rng: Rng = None, sparse: bool = False
) -> Array | csc_array:
    """Draw n rows of the three-parameter Indian buffet process (Teh and Görür 2009).

    Needs alpha >= 0, 0 <= sigma < 1 and c > -sigma. The result is as for `sample_ibp`.

    >>> Z = sample_stable_ibp(10, 0.5, 1, 10_000, rng=0, sparse=True)
    >>> 2000 < Z.shape[1] < 2500  # 2,237 features are expected
    True
    """
    return sample_beta_process(alpha, n, sigma=sigma, c=c, rng=rng, sparse=sparse).Z


def sample_beta_process(
    alpha: float, n: int, *, sigma: float = 0, c: float = 1, rng: Rng = None, sparse: bool = False
) -> BetaProcessDraw:
    """Draw n rows Z together with the atoms that they use (Thibaux and Jordan 2007).

    Returns `(Z, weights, locations)`, with one weight and one uniform location per column.
    The process has endlessly many other atoms, which no row chose.

    >>> Z, weights, locations = sample_beta_process(3, 50, rng=0)
    >>> Z.shape[1] == len(weights) == len(locations)
    True
    """
    alpha, sigma, c = check_process(alpha, sigma, c)
    n, rng = N.check(n), make_rng(rng)
    expected = alpha * float(theory.features_per_alpha(n, sigma, c))
    check_size(features=expected, ones=alpha * n, rows=n)
    K = rng.poisson(expected)
    if not sparse:
        check_dense(n, max(expected, K))

    first_owners = _first_owners(K, theory.new_feature_rates(1, n, sigma=sigma, c=c), rng)
    weights = rng.beta(1 - sigma, first_owners + (c + sigma))
    Z = _columns(first_owners, weights, n, rng)
    return BetaProcessDraw(Z if sparse else Z.toarray(), weights, rng.random(K))


def sample_beta_bernoulli(
    alpha: float, n: int, p: int, *, rng: Rng = None, sparse: bool = False
) -> Array | csc_array:
    """Draw the finite model: p weights from Beta(alpha/p, 1), and n coin flips for each.

    Returns all p columns, the empty ones too, in no special order.

    >>> sample_beta_bernoulli(5, 50, 100, rng=0).shape
    (50, 100)
    """
    alpha, n, p, rng = ALPHA.check(alpha), N.check(n), P.check(p), make_rng(rng)
    check_size(features=p, ones=n * p * (alpha / (alpha + p)), rows=0)
    if not sparse:
        check_dense(n, p)

    weights = rng.beta(alpha / p, 1, p) if alpha / p > 0 else np.zeros(p)
    first_owners = _gaps(_gap_scale(weights), rng) - 1
    Z = _columns(first_owners.clip(max=n), weights, n, rng)  # from row n, a column is empty
    return Z if sparse else Z.toarray()


def _first_owners(K: int, rates: Array, rng: np.random.Generator) -> Array:
    """Deal K features to the rows in proportion to their rates, in increasing order."""
    totals = np.cumsum(rates, out=rates)
    points = np.sort(rng.random(K)) * totals.max(initial=0)
    return np.searchsorted(totals, points)


def _columns(first: Array, weights: Array, n: int, rng: np.random.Generator) -> csc_array:
    """Column k has a one in row first[k], and in each later row with probability weights[k]."""
    # Coin flips have no memory, so a long column can be cut into stretches drawn separately.
    pieces = 1 + ((n - first) * weights / _ONES_PER_BLOCK).astype(np.int64)
    bounds = np.append(0, np.cumsum(pieces))
    k = np.repeat(np.arange(first.size), pieces)  # each stretch's column
    piece = np.arange(k.size) - bounds[k]  # and its number within that column
    length = n - first[k]
    start = first[k] + length * piece // pieces[k]
    stop = first[k] + length * (piece + 1) // pieces[k]
    scale = _gap_scale(weights[k])
    later = piece > 0  # only a column's first stretch is sure to start with an owner
    start[later] += _gaps(scale[later], rng) - 1

    mean = (stop - start).clip(0) * weights[k]
    steps = 2 + (mean + 3 * np.sqrt(mean)).astype(np.int64)  # nearly always enough
    rows = np.empty(steps.sum(), np.int32)
    counts = np.zeros(k.size, np.int64)
    filled = 0
    for b in _blocks(steps):
        owners, counts[b] = _owners(start[b], stop[b], scale[b], steps[b], rng)
        if filled + owners.size > rows.size:
            rows = np.resize(rows, filled + owners.size)
        rows[filled : filled + owners.size] = owners
        filled += owners.size

    indptr = np.append(0, np.cumsum(counts))[bounds].astype(np.int32)
    return csc_array((np.ones(filled, bool), rows[:filled], indptr), shape=(n, first.size))


def _blocks(steps: Array) -> list[slice]:
    """Group the stretches into runs of about `_ONES_PER_BLOCK` steps."""
    if steps.size == 0:
        return []
    block_of_stretch = np.cumsum(steps) // _ONES_PER_BLOCK
    cuts = np.flatnonzero(np.diff(block_of_stretch)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts, steps.size])]


def _owners(
    start: Array,
    stop: Array,
    scale: Array,
    steps: Array,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Walk each stretch from its owner `start` by geometric gaps, until row `stop`.

    Returns all the owners, stretch after stretch, and how many each stretch has.
    """
    ends = steps.cumsum()
    heads = ends - steps
    gaps = _gaps(scale.repeat(steps), rng)
    gaps[heads] = start
    last = np.add.reduceat(gaps, heads)
    gaps[heads[1:]] -= last[:-1]  # so that one running sum restarts with each stretch
    rows = gaps.cumsum(out=gaps)

    beyond = rows >= stop.repeat(steps)
    beyond[ends - 1] = True
    dropped = beyond.nonzero()[0]
    first_dropped = dropped[dropped.searchsorted(heads)]  # of each stretch
    owners, counts = rows[~beyond], first_dropped - heads

    short = last < stop  # these walks ran out of steps, and go on from their last owner
    if short.any():
        more, more_counts = _owners(last[short], stop[short], scale[short], steps[short], rng)
        owners = np.insert(owners, counts.cumsum()[short].repeat(more_counts), more)
        counts[short] += more_counts
    return owners, counts


def _gap_scale(weights: Array) -> Array:
    """1 / log(1 − w), kept finite: near sigma = 1, weights round to exactly 0 or 1."""
    return 1 / np.log1p(-weights.clip(1e-300, 1 - 2**-53))


def _gaps(scale: Array, rng: np.random.Generator) -> Array:
    """Geometric gaps to the next owner, ⌈log U / log(1 − w)⌉, capped beyond any last row."""
    gaps = rng.random(scale.size)
    with np.errstate(divide="ignore"):
        np.log(gaps, out=gaps)
    gaps *= scale
    gaps += 1
    gaps[gaps > 2 * MAX_COUNT] = 2 * MAX_COUNT
    return gaps.astype(np.int64)
