"""Refuse a table that would be misread, and say where the trouble is."""

from collections import Counter

import numpy as np

from ibp_lecture.datasets.tables.cells import Kind, tidy
from ibp_lecture.datasets.tables.grid import Grid
from ibp_lecture.datasets.tables.layout import Parts
from ibp_lecture.support.arrays import Array


def check(parts: Parts, transpose: bool) -> None:
    """Faults of layout come first, since they also make cells look wrong."""
    values, rows, columns = parts.values, parts.row_names, parts.column_names
    _check_headed(parts.headings, parts.body, parts.is_label)
    _check_row_lengths(parts.body, parts.has_header)
    _check_not_a_list(parts.body, parts.is_label, rows)
    if not any(rows) and not transpose:
        _check_no_bare_rows(parts.spaced)
    _check_no_notes(values, rows, parts.has_header)
    _check_amounts(values, columns, rows)
    _check_distinct(rows if transpose else columns)


def _check_row_lengths(body: Grid, has_header: bool) -> None:
    """A short row may be cut off, or a note. It is safe only where a blank means absent."""
    short = body.lengths < body.columns[-1]
    if has_header and not body.writes_zeros:
        short &= body.lengths == 1
    if short.any():
        row = int(short.argmax())
        raise ValueError(
            f"{body.quote(row)} has {body.lengths[row]} of the table's {body.columns[-1]} cells: "
            "complete it, or delete it if it is a note"
        )


def _check_headed(headings: list[str], body: Grid, is_label: Array) -> None:
    for column in np.flatnonzero(~is_label):
        if not headings[column]:
            row = int(body.filled[:, column].argmax())
            raise ValueError(
                f"column {body.columns[column]} has no heading, but {body.quote(row)} has "
                f'"{tidy(body.text[row, column])}" there: add one, or look for a stray separator'
            )


def _check_no_bare_rows(body: Grid) -> None:
    """Where rows have no names, an empty one might be an object or a gap."""
    filled = body.used_rows
    bare = np.flatnonzero(~filled[: np.flatnonzero(filled)[-1]])
    if bare.size:
        raise ValueError(
            f"{body.line(bare[0])} has only empty cells, and the rows have no names. If it is an "
            "object with no features, write a 0 in it; if not, delete it"
        )


def _check_no_notes(values: Grid, names: list[str], has_header: bool) -> None:
    """A named row of blanks is an object, unless it lies beyond the rest and looks like a note."""
    used = np.flatnonzero(values.used_rows)
    if not used.size:
        return
    first, last = used[0], used[-1]
    no_other_blanks = values.filled[first : last + 1].all() and values.writes_zeros
    most_words = max(len(names[row].split()) for row in used)
    for row in [*range(first), *range(last + 1, len(names))]:
        nearest = first if row < first else last
        extra_words = len(names[row].split()) - most_words
        in_prose = extra_words > 2 or (": " in names[row] and ": " not in names[nearest])
        after_a_gap = abs(values.lines[row] - values.lines[nearest]) > abs(row - nearest)
        on_top = row < first and not has_header
        if in_prose or (no_other_blanks and (after_a_gap or on_top or extra_words > 0)):
            raise ValueError(
                f'{values.line(row)} ("{names[row]}") has no values, and looks like a note. If it '
                "is one, delete it; if it is an object with no features, write a 0 in it"
            )


def _check_amounts(values: Grid, headings: list[str], names: list[str]) -> None:
    refused = ~np.isfinite(values.amount) | (values.amount < 0) | _slips(values)
    if not refused.any():
        return
    row, column = divmod(int(refused.argmax()), len(headings))
    name = f" ({names[row]})" if names[row] else ""
    if not values.valued[row].any() and refused[row].sum() > 1:
        advice = "Delete a row of units or extra headings; one row of headings needs header=True"
    elif values.kind[row, column] in (Kind.TEXT, Kind.LETTER):
        advice = "Cells may hold counts, cover, yes or no, or nothing"
        if column == 0 and not any(names):
            advice += ". If that column names the rows, pass names=True"
    else:
        advice = "Not recorded is not the same as absent: write 0 for absent, or drop the row"
    others = f" {refused.sum():,} cells cannot be read in all." if refused.sum() > 1 else ""
    raise ValueError(
        f"{values.line(row)}{name}, column {headings[column]}, has "
        f'"{tidy(values.text[row, column])[:60]}".{others} {advice}'
    )


def _slips(values: Grid) -> Array:
    """Letters such as t or n in a column of numbers, where the table mostly counts."""
    letters, numbers = values.kind == Kind.LETTER, values.kind == Kind.NUMBER
    mostly_counts = (numbers & (values.amount > 0)).sum() > letters.sum()
    return letters & numbers.any(axis=0) & mostly_counts


def _check_not_a_list(body: Grid, is_label: Array, names: list[str]) -> None:
    """Refuse a file with no features, or one with a line for each record: site, species, count."""
    present = body.amount[:, ~is_label] != 0
    one_measure = present.shape[1] <= 2 and (present == present[:, :1]).all()  # count and cover
    if is_label.all() or (is_label.sum() > 1 and len(set(names)) < len(names) and one_measure):
        raise ValueError(
            f"{body.quote(0)} is not a row of features, whose cells hold counts, cover, yes or no, "
            "or nothing. If each row is one record, such as a site and a species, make the table "
            "with pandas.crosstab(sites, species) > 0"
        )


def _check_distinct(features: list[str]) -> None:
    for name, times in Counter(features).items():
        if name and times > 1:
            raise ValueError(f'{times} features are called "{name}": merge them, or rename one')
