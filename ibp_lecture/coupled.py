"""Exact draws that change little when a parameter changes a little.

Every random number here is a fixed function of the seed and of what the number is for: "row
7's cell of the second feature born in row 3". So with one seed, raising n only appends rows,
and raising alpha or p only adds ones. The price is one number for every cell, zeros too.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from ibp_lecture import theory
from ibp_lecture.support.arrays import Array
from ibp_lecture.support.parameters import (
    ALPHA,
    SEED,
    N,
    P,
    check_dense,
    check_items,
    check_process,
    check_size,
    count,
)

__all__ = ["chinese_restaurant", "draw", "draw_finite", "stick_breaking"]

_ARRIVAL, _WEIGHT, _LOCATION, _CELL, _TABLE = range(5)
_IDS_PER_ROW = 2**32
_CELLS_PER_BLOCK = 2**15
_TOO_LARGE = "coupled draws are dense, so use a sampler with sparse=True"


class Draw(NamedTuple):
    Z: Array
    weights: Array
    locations: Array
    ids: Array  # a feature keeps its id at every setting with the same seed


def draw(alpha: float, n: int, *, sigma: float = 0, c: float = 1, seed: int = 0) -> Draw:
    """The distribution of `sample_beta_process`, with an id for each feature.

    >>> fewer, more = draw(5, 30, seed=1), draw(8, 30, seed=1)
    >>> set(fewer.ids) < set(more.ids)
    True
    """
    alpha, sigma, c = check_process(alpha, sigma, c)
    n, seed = N.check(n), SEED.check(seed)
    expected = alpha * float(theory.features_per_alpha(n, sigma, c))
    check_size(features=expected, ones=alpha * n, rows=n)
    check_dense(n, expected, _TOO_LARGE)
    check_items(n, "rows")

    ids = _arrivals_below(theory.new_feature_rates(alpha, n, sigma=sigma, c=c), seed)
    first_owners = ids // _IDS_PER_ROW
    weights = betaincinv(1 - sigma, first_owners + (c + sigma), _uniform(seed, _WEIGHT, ids))
    Z = _cells(ids, weights, first_owners, n, seed)
    Z[first_owners, np.arange(ids.size)] = True
    return Draw(Z, weights, _uniform(seed, _LOCATION, ids), ids)


def draw_finite(alpha: float, n: int, p: int, *, seed: int = 0) -> Draw:
    """The distribution of `sample_beta_bernoulli`. A feature's id is the rank of its weight.

    >>> [int(draw_finite(5, 50, p, seed=5).Z.sum()) for p in (100, 500)]
    [233, 243]
    """
    alpha, n, p, seed = ALPHA.check(alpha), N.check(n), P.check(p), SEED.check(seed)
    check_dense(n, p, _TOO_LARGE)
    check_items(max(n, p), "rows or columns")

    ranks = np.arange(p)
    weights = _decreasing_weights(alpha, p / (p - ranks), seed)
    locations = _uniform(seed, _LOCATION, ranks)
    ids = np.argsort(locations)  # a shuffle that keeps the old columns in order as p grows
    Z = _cells(ids, weights[ids], np.zeros(p, int), n, seed)
    return Draw(Z, weights[ids], locations[ids], ids)


def stick_breaking(alpha: float, size: int, *, seed: int = 0) -> Array:
    """The `size` largest weights of the one-parameter process: `draw_finite`'s as p → ∞.

    >>> print(f"{stick_breaking(3, 20).sum():.2f}")
    2.52
    """
    check_items(size := count("size").check(size), "sticks")
    return _decreasing_weights(ALPHA.check(alpha), np.ones(size), SEED.check(seed))


def chinese_restaurant(alpha: float, n: int, *, seed: int = 0) -> tuple[Array, Array]:
    """Customers by tables in the Chinese restaurant process, and an id for each table.

    >>> tables, ids = chinese_restaurant(5, 4)
    >>> tables.sum(axis=1)  # one table each
    array([1, 1, 1, 1])
    """
    alpha, n, seed = ALPHA.check(alpha), N.check(n), SEED.check(seed)
    check_dense(n, min(n, 1 + alpha * np.log1p(n)), "lower n")
    check_items(n, "customers")
    customers = np.arange(n)
    joins = _uniform(seed, _TABLE, customers) * (customers + alpha) < customers
    # Sitting beside a random earlier customer picks a table in proportion to its size.
    neighbour = (_uniform(seed, _CELL, customers) * customers).astype(int)
    founder = np.where(joins, neighbour, customers)
    while (founder != founder[founder]).any():  # follow the neighbours back to the table's first
        founder = founder[founder]
    ids = customers[~joins]
    return founder[:, None] == ids, ids


def _arrivals_below(rates: Array, seed: int) -> Array:
    """Run a unit-rate Poisson process for each row, and name the arrivals below its rate."""
    rows = np.arange(rates.size)  # those whose clock has not yet passed their rate
    clock = np.zeros((rates.size, 1))
    found = [np.zeros(0, np.int64)]
    batch = 1  # doubles, so that a large rate takes few rounds
    while rows.size:
        ids = rows[:, None] * _IDS_PER_ROW + np.arange(batch - 1, 2 * batch - 1)
        waits = -np.log(_uniform(seed, _ARRIVAL, ids))
        times = clock + np.cumsum(waits, axis=1)
        below = times < rates[rows, None]
        found.append(ids[below])
        unfinished = below[:, -1]
        rows, clock = rows[unfinished], times[unfinished, -1:]
        batch *= 2
    return np.sort(np.concatenate(found))


def _decreasing_weights(alpha: float, spacing: Array, seed: int) -> Array:
    """Minus the log weights are sorted exponentials, whose gaps are exponential too."""
    waits = -np.log(_uniform(seed, _WEIGHT, np.arange(spacing.size)))
    with np.errstate(divide="ignore", over="ignore"):  # alpha = 0 gives weights of 0
        return np.exp(-np.cumsum(waits * spacing) / alpha)


def _cells(ids: Array, weights: Array, first_rows: Array, n: int, seed: int) -> Array:
    """From its first row on, a feature has a one wherever the cell's number is below its weight."""
    columns = np.zeros((ids.size, n), bool)
    keys, rows = _keys(seed, _CELL, ids), np.arange(n)
    offsets = _scramble(rows.astype(np.uint64))
    # The weights as 64-bit fractions, so that no cell's number has to become a float.
    bars = (weights * 2.0**64).clip(max=np.nextafter(2.0**64, 0)).astype(np.uint64)
    step = 1 + _CELLS_PER_BLOCK // max(n, 1)
    for k in range(0, ids.size, step):
        block, top = slice(k, k + step), first_rows[k]
        below = _scramble(keys[block, None] + offsets[top:]) < bars[block, None]
        columns[block, top:] = below & (rows[top:] >= first_rows[block, None])
    return columns.T


def _uniform(seed: int, purpose: int, ids: Array) -> Array:
    """One number in (0, 1) for each id, the same whenever it is asked for."""
    top_52_bits = _keys(seed, purpose, ids) >> 12
    return (top_52_bits + 0.5) / 2.0**52


def _keys(seed: int, purpose: int, ids: Array) -> Array:
    stream = np.random.SeedSequence(seed, spawn_key=[purpose]).generate_state(1, np.uint64)
    return _scramble(stream + ids.astype(np.uint64) * 0x9E3779B97F4A7C15)


def _scramble(x: Array) -> Array:
    """SplitMix64's mixing function (Steele, Lea and Flood 2014), in place."""
    x ^= x >> 30
    x *= 0xBF58476D1CE4E5B9
    x ^= x >> 27
    x *= 0x94D049BB133111EB
    x ^= x >> 31
    return x
