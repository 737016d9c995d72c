"""A table of objects by features, from a text file or a workbook."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from ibp_lecture.arrays import Array
from ibp_lecture.datasets import faults, layout, workbooks
from ibp_lecture.datasets.cells import tidy
from ibp_lecture.datasets.delimited import delimited_rows
from ibp_lecture.datasets.grid import Grid
from ibp_lecture.datasets.reading import Location, check_bytes, decode, find, naming

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["read_table"]


def read_table(
    path: Location,
    *,
    names: bool | None = None,
    header: bool = True,
    transpose: bool = False,
    sheet: int | str = 0,
    encoding: str = "utf-8-sig",
) -> "DataFrame":
    """A boolean data frame, objects by features, from a delimited text file or a workbook.

    Counts, cover, "yes" and "x" are present; 0, "no" and a blank are absent. Anything else, such
    as NA or a negative code, is refused by its row and column. So is a table that could be read
    in two ways. Columns of notes, dates and the like are left out, with a warning.

    `names` says whether the first column holds names; by default, that is worked out.
    `header` says whether a row of headings comes first. `transpose` is for a file that has one
    object in each column; `names` and `header` still describe the file as it is. `sheet` is a
    name, or a position from 0. The limits are 100 MB and 5 × 10⁷ cells.
    """
    _check_switch("names", False if names is None else names)
    _check_switch("header", header)
    _check_switch("transpose", transpose)

    path = find(path, "file")
    with naming(path):
        check_bytes(path.stat().st_size)
        if path.suffix.lower() in workbooks.SUFFIXES:
            rows, source = workbooks.workbook_rows(path, sheet)
            grid = Grid.of(rows, "row")
        else:
            grid, source = Grid.of(delimited_rows(decode(path, encoding)), "line"), str(path)
    with naming(source):
        table, doubts = _table(grid, names, header, transpose, path.suffix.lower())
    for doubt in doubts:
        warnings.warn(f"{source}: {doubt}", stacklevel=2)
    return table


def _check_switch(name: str, value: object) -> None:
    """In pandas, header=0 means that there is a header, and names= takes a list."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")


def _table(
    grid: Grid, names: bool | None, header: bool, transpose: bool, suffix: str
) -> tuple["DataFrame", list[str]]:
    """The table, and what the user should be told about it."""
    import pandas as pd  # here, so that notebooks that read no table start faster

    if not grid.filled.any():
        raise ValueError("it is empty: there are no rows")
    if header:
        headings, spaced = layout.split_header(grid)
    else:
        spaced = layout.without_margins(grid)
        headings = [str(number) for number in spaced.columns]
    body = spaced.take_rows(spaced.used_rows)

    is_label = layout.label_columns(headings, body, names)
    name_column = None if names is False else _name_column(body, is_label)
    row_names = [tidy(row[name_column]) if name_column is not None else "" for row in body.text]
    values = body.take_columns(~is_label)
    column_names = [headings[column] for column in np.flatnonzero(~is_label)]

    faults.check_headed(headings, body, is_label)
    faults.check_row_lengths(body, header)
    faults.check_not_a_list(body, is_label, row_names)
    if not any(row_names) and not transpose:
        faults.check_no_bare_rows(spaced)
    faults.check_no_notes(values, row_names)
    faults.check_no_totals(values.amount, row_names, "row")
    faults.check_no_totals(values.amount.T, column_names, "column")
    faults.check_amounts(values, column_names, row_names)
    faults.check_distinct(row_names if transpose else column_names)

    table = pd.DataFrame(values.amount > 0)
    if name_column is not None:
        table.index = pd.Index(row_names, name=(header and headings[name_column]) or None)
    if header:
        table.columns = column_names
    left_out = [
        headings[column] or str(body.columns[column])
        for column in np.flatnonzero(is_label & body.used_columns)
        if column != name_column
    ]
    doubts = _doubts(values, column_names, left_out, suffix)
    return table.T if transpose else table, doubts


def _name_column(body: Grid, is_label: Array) -> int | None:
    """The first column, or failing that, one at the right whose cells all differ."""
    for column in np.flatnonzero(is_label & body.used_columns):
        if column == 0 or len(set(body.text[:, column])) == len(body.text):
            return int(column)
    return None


def _doubts(values: Grid, headings: list[str], left_out: list[str], suffix: str) -> list[str]:
    doubts = []
    if left_out:
        doubts.append(f"left out, as describing the rows: column {', '.join(left_out)}")
    counts = np.flatnonzero((values.amount > 1).any(axis=0))
    if 0 < 2 * len(counts) < len(headings) and (values.amount[:, counts] > 0).all():
        doubts.append(
            f"column {', '.join(headings[column] for column in counts)} is never 0 and goes above "
            "1, unlike the rest. It was read as a feature: drop it if it is not one"
        )
    has_zeros = (values.valued & (values.amount == 0)).any()
    if suffix in workbooks.HIDING_ERRORS and has_zeros and not values.filled.all():
        doubts.append(
            f"{values.line(int(values.filled.all(axis=1).argmin()))} has a blank, read as absent. "
            f"In {suffix} files an error such as #N/A looks blank too: save as .xlsx to be sure"
        )
    return doubts
