"""Check a user's data and parameters, and put them in the model's standard units."""

import numpy as np

from ibp_lecture.inference.gibbs.model import Model
from ibp_lecture.support import inputs
from ibp_lecture.support.arrays import Array, Matrix, Sparse
from ibp_lecture.support.parameters import MAX_COUNT, Parameter, check_memory, positive

_ALPHA = Parameter("alpha", float, "a number from 0 to 100", lambda x: 0 <= x <= 100)
_SCALE_RANGE = 1000  # rank-one updates lose their accuracy when sigma_a / sigma_x is huge


def standard_model(
    X: Matrix, alpha: float | None, sigma_x: float | None, sigma_a: float | None, background: bool
) -> Model:
    """The model of X, centred if there is a background, and divided by its root mean square."""
    if not isinstance(background, bool | np.bool_):
        raise TypeError(f"background must be True or False, got {background!r}")
    values = _checked(X)
    centre = _column_means(values) if background else np.zeros(values.shape[1])
    values = values - centre
    scale = _root_mean_square(values)
    if scale == 0:  # blank data has no scale of its own
        scale = positive("sigma_x or sigma_a").check(sigma_x or sigma_a or 1)
    return Model(
        values / scale,
        None if alpha is None else _ALPHA.check(alpha),
        _relative("sigma_x", sigma_x, scale),
        _relative("sigma_a", sigma_a, scale),
        bool(background),
        centre,
        scale,
    )


def _checked(X: Matrix) -> Array:
    if isinstance(X, Sparse):
        _check_size(X.shape)  # before it is made dense
        X = inputs.checked_sparse(X, "X").toarray()
    values = inputs.as_numbers(X, "X", allow_missing=True)
    _check_size(values.shape)
    values = np.ascontiguousarray(values, dtype=float)
    for column in np.flatnonzero(np.isnan(values).all(axis=0)):
        label = repr(list(X.columns)[column]) if hasattr(X, "columns") else column
        raise ValueError(f"X has only missing values (NaN) in column {label}: drop that column")
    return values


def _check_size(shape: tuple[int, ...]) -> None:
    if not 0 < np.prod(shape, dtype=float) <= MAX_COUNT:
        raise ValueError(f"X must have from 1 to {MAX_COUNT:,} cells, got shape {shape}")
    check_memory(48 * np.prod(shape, dtype=float), f"X of shape {shape}", "use fewer rows")


def _column_means(values: Array) -> Array:
    least = np.nanmin(values, axis=0)  # so that a constant column's mean has no rounding error
    return least + np.nanmean(values - least, axis=0)


def _root_mean_square(values: Array) -> float:
    largest = np.nanmax(np.abs(values))  # so that the squares neither overflow nor underflow
    if largest == 0:
        return 0
    return float(largest * np.sqrt(np.nanmean((values / largest) ** 2)))


def _relative(name: str, value: float | None, scale: float) -> float | None:
    if value is None:
        return None
    low, high = scale / _SCALE_RANGE, scale * _SCALE_RANGE
    allowed = f"a number from {low:.3g} to {high:.3g}, given X's scale"
    return Parameter(name, float, allowed, lambda x: low <= x <= high).check(value) / scale
