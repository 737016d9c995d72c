"""How the inner loops of `inference` and `bpm` are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result on disk if there is anywhere to write it."""
    try:
        return cast(Function, njit(cache=True, error_model="numpy", nogil=True)(function))
    except RuntimeError:  # the install and the home folder are both read-only
        return cast(Function, njit(error_model="numpy", nogil=True)(function))
