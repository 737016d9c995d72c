"""Tell a table's parts apart: titles, the header, and the columns that are not features."""

import re

import numpy as np

from ibp_lecture.arrays import Array
from ibp_lecture.datasets.cells import Kind, tidy
from ibp_lecture.datasets.grid import Grid

__all__: list[str] = []

_TOP = 50  # rows among which a title may stand above the header
_LABEL = re.compile(  # headings of columns that describe a row
    r"(plot|subplot|site|sample|station|quadrat|transect|relev[eé]|replicate|block|species|object"
    r"|document|subject|patient|participant|user|row|index|id|name|year|month|day|date|lat|latitude"
    r"|lon|long|longitude|elevation|altitude|depth|area|note|remark|comment|unnamed: 0)s?"
    r"[ _.]?(id|name|no\.?|nr|number|code|#|\(.*\))?",
    re.IGNORECASE,
)


def split_header(grid: Grid) -> tuple[list[str], Grid]:
    """The headings, and the rows below them. Titles above, and unused columns, are left out."""
    row = _header_row(grid.take_columns(grid.used_columns))
    head, body = grid.take_rows(slice(row, row + 1)), grid.take_rows(slice(row + 1, None))
    if not body.filled.any():
        raise ValueError(f"it has no rows below its header, {head.quote(0)}")

    lengths = body.lengths[body.used_rows]
    if (lengths > head.lengths[0]).all() and body.filled[:, head.lengths[0]].any():
        # R writes no heading over the names.
        head = head.take_columns(np.roll(np.arange(len(head.columns)), 1))

    used = head.filled[0] | body.used_columns
    head, body = head.take_columns(used), body.take_columns(used)
    if _looks_like_data(head, body):
        raise ValueError(
            f"{head.quote(0)} looks like data, not a header: pass header=False. If it is the "
            "header, put a word in its headings, as in species_1"
        )
    return [tidy(cell) for cell in head.text[0]], body


def without_margins(grid: Grid) -> Grid:
    """A table that has no header, less the titles above it and the empty columns beside it."""
    first_values = grid.valued.any(axis=1).argmax()
    above = grid.take_rows(slice(first_values))
    is_title = ~above.used_rows | (above.lengths < grid.lengths[first_values])
    grid = grid.take_rows(slice(np.logical_and.accumulate(is_title).sum(), None))
    used = np.flatnonzero(grid.used_columns)
    return grid.take_columns(slice(used[0], used[-1] + 1))


def label_columns(headings: list[str], body: Grid, names: bool | None) -> Array:
    """Which columns, at the left or the right of the features, name or describe the rows."""
    labelled = np.array([bool(_LABEL.fullmatch(heading)) for heading in headings])
    never_absent = (body.filled & (body.amount != 0)).all(axis=0)
    has_no_values = ~body.valued.any(axis=0)
    above_one = np.nanmax(abs(body.amount), axis=0, initial=0) > 1
    beside_binary = above_one & ~above_one[~labelled].any()
    labels = _mostly_text(body) | (labelled & (never_absent | has_no_values | beside_binary))
    if names is not None:
        labels[0] = names
    elif not labels[0]:
        labels[0] = _names_the_rows(headings[0], body)
    at_the_left = np.logical_and.accumulate(labels)
    at_the_right = np.logical_and.accumulate(labels[::-1])[::-1]
    return at_the_left | at_the_right


def _header_row(grid: Grid) -> int:
    """The first row to fill most columns, unless a row of words soon fills more."""
    start = grid.used_rows.argmax()
    top = grid.take_rows(slice(start, start + _TOP))
    filled = top.filled[:, 1:].sum(axis=1)  # the corner may be blank
    row = (2 * filled >= len(top.columns) - 1).argmax()
    fuller = (filled > filled[row]) & ((top.kind[:, 1:] == Kind.TEXT).sum(axis=1) == filled)
    return int(start + (fuller.argmax() if fuller.any() else row))


def _looks_like_data(head: Grid, body: Grid) -> bool:
    over_values = ~_mostly_text(body)
    cells, kind = head.text[0, over_values], head.kind[0, over_values]
    words = kind == Kind.TEXT
    if not body.marked[:, 1:].any():
        words |= head.marked[0, over_values]  # as in x, y
    distinct = len(set(cells)) == len(cells)
    if 2 * words.sum() >= len(words) or (distinct and words.any()):
        return False
    if not distinct:
        return True

    # Headings may be numbers, such as years or codes.
    numbers = head.amount[0, over_values][kind == Kind.NUMBER]
    corner = tidy(head.text[0, 0])
    names_below = body.filled[body.used_rows, 0].all()
    largest = np.nanmax(body.amount[:, over_values], initial=0)
    return not (
        _LABEL.fullmatch(corner)
        or (not corner and names_below and len(numbers) > 1)
        or _counts_up(numbers)
        or (len(numbers) > 2 and numbers.min() > max(largest, 9))
    )


def _names_the_rows(heading: str, body: Grid) -> bool:
    """Whether a first column of numbers or letters holds names, where that is beyond doubt."""
    first = body.amount[:, 0]
    distinct = len(set(body.text[:, 0])) == len(first) and body.filled[:, 0].all()
    lettered = (
        np.isin(body.kind[:, 0], [Kind.LETTER, Kind.TEXT]).all() and not body.marked[:, 1:].any()
    )
    if _counts_up(first) or (distinct and (not heading or lettered)):
        return True
    if ((first > 0) & (first != 1)).any():
        some = ", ".join(tidy(cell) for cell in body.text[body.filled[:, 0], 0][:3])
        raise ValueError(
            f"its first column ({heading or 'with no heading'}: {some}, …) could name the rows or "
            "count a feature. Pass names=True if it names them, and names=False if it is a feature"
        )
    return False


def _counts_up(numbers: Array) -> bool:
    return len(numbers) >= 5 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _mostly_text(body: Grid) -> Array:
    return 2 * (body.kind == Kind.TEXT).sum(axis=0) > body.used_rows.sum()
