"""Summaries of a binary matrix, given as lists, an array, a sparse matrix or a data frame."""

from typing import Any

import numpy as np
from scipy import sparse

from ibp_lecture import inputs

__all__ = ["feature_degrees", "growth", "left_ordered", "object_degrees"]


def object_degrees(Z: Any) -> np.ndarray:
    """The number of features that each object has: the row sums."""
    Z = as_binary(Z)
    return np.bincount(Z.indices, minlength=Z.shape[0])


def feature_degrees(Z: Any) -> np.ndarray:
    """The number of objects that have each feature: the column sums."""
    return np.diff(as_binary(Z).indptr).astype(np.int64)


def growth(Z: Any) -> np.ndarray:
    """The number of distinct features among the first 1, 2, …, n objects."""
    Z = as_binary(Z)
    first_owners = Z.indices[Z.indptr[:-1][np.diff(Z.indptr) > 0]]
    return np.cumsum(np.bincount(first_owners, minlength=Z.shape[0]))


def left_ordered(Z: Any, *, return_order: bool = False) -> Any:
    """Sort the non-empty columns as binary numbers, largest first, row 1 the leading digit.

    The result is sparse if Z is. With `return_order`, also say where each column came from.
    """
    binary = as_binary(Z)
    # Rows counted from the bottom, as big-endian bytes, compare just as those numbers do.
    heights = (binary.shape[0] - binary.indices).astype(">u4")
    keys = [column.tobytes() for column in np.split(heights, binary.indptr[1:-1])]
    used = [k for k, key in enumerate(keys) if key]
    order = np.array(sorted(used, key=keys.__getitem__, reverse=True), dtype=int)
    ordered = binary[:, order] if sparse.issparse(Z) else binary[:, order].toarray()
    return (ordered, order) if return_order else ordered


def as_binary(Z: Any) -> sparse.csc_array:
    """Z as a boolean `csc_array` with sorted indices and no stored zeros. Z is left alone."""
    if not sparse.issparse(Z):
        array = inputs.as_numbers(Z, "Z")
        columns, rows = np.divmod(np.flatnonzero((array != 0).T), max(len(array), 1))
        values, shape = array[rows, columns], array.shape
        indptr = np.searchsorted(columns, np.arange(shape[1] + 1))
    else:
        inputs.check_shape(Z.shape, "Z")
        stored = sparse.csc_array(inputs.checked_sparse(Z, "Z"))
        if not (stored.has_canonical_format and stored.data.all()):
            stored = stored.copy()
            stored.sum_duplicates()
            stored.eliminate_zeros()
        values, rows, indptr, shape = stored.data, stored.indices, stored.indptr, stored.shape

    if values.dtype != bool and (values != 1).any():
        at = np.argmax(values != 1)
        column = int(np.searchsorted(indptr, at, side="right")) - 1
        raise ValueError(_not_binary(values[at], inputs.place(Z, rows[at], column)))
    return sparse.csc_array((values.astype(bool, copy=False), rows, indptr), shape=shape)


def _not_binary(value: float, where: str) -> str:
    if not np.isfinite(value):
        return inputs.not_finite("Z", value, where)
    kind = "a negative value" if value < 0 else "a fraction" if value % 1 else "a count"
    return (
        f"Z must hold only 0 and 1, but has {kind} ({value:g}) in {where}: "
        "binarise it with Z > 0, or drop that column"
    )


def identical_column_counts(Z: sparse.csc_array) -> np.ndarray:
    """How often each distinct non-empty column occurs.

    A column's fingerprint is the sum of a random 64-bit number for each of its rows. Two
    different columns share one with probability 2⁻⁶⁴.
    """
    row_keys = np.random.default_rng(0).integers(2**64, size=Z.shape[0], dtype=np.uint64)
    fingerprints = np.add.reduceat(row_keys[Z.indices], Z.indptr[:-1][np.diff(Z.indptr) > 0])
    return np.unique(fingerprints, return_counts=True)[1]
