"""Find the rows that sum up other rows, by arithmetic, and likewise the columns."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ibp_lecture import theory
from ibp_lecture.datasets.tables.layout import Parts
from ibp_lecture.support.arrays import Array

_MARGIN = 3  # rows at either end that may be summaries of the rest
_COLUMNS, _SUBTOTALS = 1000, 20  # the most that are examined
_SURE, _SUSPECT = 0.005, 0.2  # a match that is less likely by chance is refused, or doubted
_HITS_PER_MISS = 3  # a total may be out of date, or blank where it crosses another summary


def check(parts: Parts) -> Iterator[str]:
    """Refuse a summary. In a small table a match may be luck, so there yield a warning."""
    values = parts.values
    rows = [f'row "{name}"' if name else values.line(i) for i, name in enumerate(parts.row_names)]
    columns = [f'column "{name}"' for name in parts.column_names]
    sure: list[str] = []
    doubted: list[str] = []
    for names, amounts in (rows, values.amount), (columns, values.amount.T):
        chance, found = _find(amounts)
        (sure if chance < _SURE else doubted).extend(names[k] for k in found)
    verb = "sum up" if sure else "may sum up"
    complaint = (
        f"the numbers in {' and '.join(sure or doubted)} {verb} others, as a total, a count or a "
        "mean. Delete each summary, or pass totals=False if the table only looks so"
    )
    if sure:
        raise ValueError(complaint)
    if doubted:
        yield complaint


def _find(amounts: Array) -> tuple[float, list[int]]:
    """The rows that hold others' total or mean, or the number, share or percentage present.

    They come after the chance that ordinary rows would match so well.
    """
    likeliest: tuple[float, list[int]] = _SUSPECT, []
    amounts = amounts[:, :_COLUMNS]
    slack = cache(lambda row: _slack(amounts[row]))
    for suspects, group, tries in _candidates(amounts):
        total, present = group.sum(axis=0), (group > 0).sum(axis=0)
        share = present / len(group)
        summaries = np.array([total, total / len(group), present, share, 100 * share])
        chances = {}
        for row in suspects:
            matches = abs(summaries - amounts[row]) <= slack(row)
            best = matches.sum(axis=1).argmax()
            # A sum of one term shows nothing, and nor does a count that is always of every row.
            hits, misses = matches[best] & (present > 1), (~matches[best]).sum()
            telling = hits if best < 2 else hits & (share < 1)
            if telling.any() and hits.sum() >= _HITS_PER_MISS * misses:
                chances[row] = _chance(amounts, row, hits, misses)
        likeliest = min(likeliest, (min(chances.values(), default=1) * tries, list(chances)))
        if likeliest[0] < _SURE:
            break
    return likeliest


def _candidates(amounts: Array) -> Iterator[tuple[list[int], Array, int]]:
    """Rows, the group that they may sum up, and how many rows had the same opportunity."""
    n = len(amounts)
    for top, bottom in sorted(np.ndindex(_MARGIN + 1, _MARGIN + 1), key=sum, reverse=True):
        if 0 < top + bottom <= n / 2:
            yield [*range(top), *range(n - bottom, n)], amounts[top : n - bottom], top + bottom

    # A subtotal lies below its group, or above it. A random sum of its cells stands for each row.
    keys = amounts @ np.random.default_rng(0).uniform(1, 2, amounts.shape[1])
    for rows in np.arange(n), np.arange(n)[::-1]:
        key = keys[rows]
        before = key.cumsum() - key
        start = np.searchsorted(before, before - key * (1 + 1e-7)).clip(max=n - 1)
        fits = (before - before[start] > key * (1 - 1e-7)) & (amounts.max(axis=1)[rows] > 1)
        for end in np.flatnonzero(fits & (start < np.arange(n) - 1))[:_SUBTOTALS]:
            yield [rows[end]], amounts[rows[start[end] : end]], n


def _slack(cells: Array) -> Array:
    """For each kind of summary. Averages are rounded, but only a percentage to a whole number."""
    decimals = next((d for d in range(6) if (cells.round(d) == cells).all()), 6)
    return np.array([[0, decimals > 0, 0, decimals > 0, 1]]).T * 0.5 / 10**decimals + 1e-9 * cells


def _chance(amounts: Array, row: int, hits: Array, misses: int) -> float:
    """That an ordinary row would hit these values, as common as they are elsewhere in the table."""
    cells, others = amounts[row], np.delete(amounts, row, axis=0)
    if not misses and np.count_nonzero(cells) > 2 and others.max() == 1 < cells.max():
        return 0  # it alone counts, in a table of presences
    in_its_column = (others == cells).mean(axis=0)
    ordered = np.sort(others, axis=None)
    copies = ordered.searchsorted(cells, "right") - ordered.searchsorted(cells)
    anywhere = (copies + 0.5) / (others.size + 0.5)
    log_chance = np.log(np.maximum(in_its_column, anywhere)[hits]).sum()
    # The misses could have fallen in any of the columns.
    return float(np.exp(min(0, log_chance + theory.log_binomial(len(cells), np.array(misses)))))
