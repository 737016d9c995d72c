"""Accept a matrix as users have it, or say what is wrong with it."""

from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from ibp_lecture.parameters import MAX_COUNT

__all__: list[str] = []


def as_numbers(matrix: Any, name: str) -> np.ndarray:
    """A list of rows, an array or a data frame, as a two-dimensional array of finite numbers."""
    if np.ma.is_masked(matrix):
        raise ValueError(f"{name} has masked values: fill them, or drop those rows")
    try:
        array = np.asarray(matrix)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length") from None
    check_shape(array.shape, name)

    if array.dtype.kind not in "biuf":
        array = np.asarray(matrix, dtype=object)
        for (row, column), value in np.ndenumerate(array):
            if isinstance(value, Real | np.bool_):
                continue
            if value is None or str(value) == "<NA>":
                raise ValueError(not_finite(name, np.nan, place(matrix, row, column)))
            kind = "text" if isinstance(value, str | bytes) else type(value).__name__
            raise ValueError(
                f"{name} has {kind} in {place(matrix, row, column)} ({value!r}): drop that "
                "column, or make it 0/1 columns with pandas.get_dummies"
            )
        array = array.astype(float)

    if array.dtype.kind == "f" and not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(not_finite(name, array.item(row, column), place(matrix, row, column)))
    return array


def checked_sparse(matrix: Any, name: str) -> Any:
    """Check a sparse matrix's indices. SciPy's conversions trust them, and can crash."""
    try:
        if matrix.format == "coo":
            return sparse.coo_array((matrix.data, matrix.coords), shape=matrix.shape)
        if matrix.format in ("csr", "csc", "bsr"):
            view = type(matrix)((matrix.data, matrix.indices, matrix.indptr), shape=matrix.shape)
            view.check_format(full_check=True)
            return view
    except ValueError as error:
        raise ValueError(
            f"{name} has an index out of range for its shape {matrix.shape}: {error}"
        ) from None
    return matrix


def check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        raise ValueError(f"{name} must be two-dimensional, one row per object, got shape {shape}")
    if max(shape) > MAX_COUNT:
        raise ValueError(f"{name} has shape {shape}; the limit is {MAX_COUNT:,} rows or columns")


def place(matrix: Any, row: int, column: int) -> str:
    label = repr(list(matrix.columns)[column]) if hasattr(matrix, "columns") else column
    return f"row {row}, column {label}"


def not_finite(name: str, value: float, where: str) -> str:
    found = "a missing value (NaN)" if np.isnan(value) else "infinity"
    return f"{name} has {found} in {where}: drop that row or column, or fill it in"
