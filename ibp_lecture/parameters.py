"""Each parameter once: its domain, its slider values and its label."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

__all__: list[str] = []

MAX_COUNT = 10**8
MAX_DENSE_CELLS = 10**9

Rng: TypeAlias = (
    int | Sequence[int] | np.random.SeedSequence | np.random.BitGenerator | np.random.Generator
) | None
Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Parameter(Generic[Number]):
    name: str
    kind: type[Number]
    allowed: str
    allows: Callable[[float], bool]
    label: str = ""
    slider_values: Sequence[float] = ()
    slider_start: float = 0

    def check(self, value: Any) -> Number:
        """Return `value` as a plain number, or raise an error that says what is allowed."""
        if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
            value = value.item()
        complaint = f"{self.name} must be {self.allowed}, got {value!r}"
        number: Any = value
        if isinstance(value, bool) or not isinstance(value, Real):
            raise TypeError(complaint)
        finite = abs(number) <= sys.float_info.max
        if not finite or not self.allows(number) or (self.kind is int and number % 1):
            raise ValueError(complaint)
        return self.kind(number)


def positive(name: str) -> Parameter[float]:
    return Parameter(name, float, "a finite number > 0", lambda x: x > 0)


def count(name: str, least: int = 0, most: int = MAX_COUNT, **slider: Any) -> Parameter[int]:
    allowed = f"a whole number from {least:,} to {most:,}"
    return Parameter(name, int, allowed, lambda x: least <= x <= most, **slider)


ALPHA = Parameter(
    "alpha",
    float,
    "a finite number >= 0",
    lambda x: x >= 0,
    label="α",
    slider_values=[k / 2 for k in range(41)],
    slider_start=5,
)
SIGMA = Parameter(
    "sigma",
    float,
    "a number with 0 <= sigma < 1",
    lambda x: 0 <= x < 1,
    label="σ",
    slider_values=[k / 100 for k in range(96)],
    slider_start=0.5,
)
C = Parameter(
    "c",
    float,
    "a finite number > -sigma",
    math.isfinite,
    label="c",
    slider_values=[*(k / 10 for k in range(-9, 20)), *(k / 2 for k in range(4, 21))],
    slider_start=1,
)
N = count("n", label="n", slider_values=range(1, 101), slider_start=50)
P = count(
    "p",
    least=1,
    label="p",
    slider_values=[1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 2000],
    slider_start=100,
)
SEED = count("seed", most=2**64 - 1)


def check_process(alpha: Any, sigma: Any, c: Any) -> tuple[float, float, float]:
    alpha, sigma, c = ALPHA.check(alpha), SIGMA.check(sigma), C.check(c)
    if c <= -sigma:
        raise ValueError(f"c must be {C.allowed}, got {c!r} with sigma = {sigma!r}")
    return alpha, sigma, c


def check_size(features: float, ones: float) -> None:
    """Refuse a draw that is expected to be too large to hold."""
    for size, what in (features, "features"), (ones, "ones"):
        if size > MAX_COUNT:
            raise ValueError(
                f"these parameters give {size:.3g} expected {what}, and the limit is "
                f"{MAX_COUNT:,}: lower alpha or n"
            )


def check_dense(n: int, columns: float, advice: str = "pass sparse=True") -> None:
    if n * columns > MAX_DENSE_CELLS:
        raise ValueError(
            f"a dense matrix of n = {n:,} rows by about {columns:,.0f} columns is over the "
            f"limit of {MAX_DENSE_CELLS:,} cells: {advice}"
        )
