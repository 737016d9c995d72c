"""How the inner loops of `inference` and `bpm` are compiled."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result on disk if there is anywhere to write it."""
    return _compiled(function, fastmath=False)


def compiled_sum(function: Function) -> Function:
    """As `compiled`, but terms may be added in any order, and so several at a time."""
    return _compiled(function, fastmath={"reassoc"})


def _compiled(function: Function, fastmath: bool | set[str]) -> Function:
    jit = partial(njit, error_model="numpy", nogil=True, fastmath=fastmath)
    try:
        dispatcher = jit(cache=True)(function)
    except RuntimeError:  # the install and the home folder are both read-only
        dispatcher = jit()(function)
    if hasattr(dispatcher, "compile"):  # NUMBA_DISABLE_JIT leaves a plain function
        vars(dispatcher)["compile"] = _interrupt_postponed()(dispatcher.compile)
    return cast(Function, dispatcher)


@contextmanager
def _interrupt_postponed() -> Iterator[None]:
    """Hold back an interrupt: one that lands in numba's compiler breaks it until a restart."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield  # no interrupt is raised here
        return
    arrived: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _frame: arrived.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if arrived:
            handler(signal.SIGINT, None)
