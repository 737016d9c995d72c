"""Samplers for the Indian buffet process and its relatives."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ibp_lecture import bipartite, coupled, matrices, textbook, theory
    from ibp_lecture.bipartite import sample_bipartite
    from ibp_lecture.samplers import (
        sample_beta_bernoulli,
        sample_beta_process,
        sample_ibp,
        sample_stable_ibp,
    )

__all__ = [
    "bipartite",
    "coupled",
    "matrices",
    "sample_beta_bernoulli",
    "sample_beta_process",
    "sample_bipartite",
    "sample_ibp",
    "sample_stable_ibp",
    "textbook",
    "theory",
]


def __getattr__(name: str) -> object:
    """Each name loads on first use (PEP 562), so that the command starts without NumPy or SciPy."""
    if name not in [*__all__, "samplers"]:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if not name.startswith("sample_"):
        return import_module(f"{__name__}.{name}")
    return getattr(__getattr__("bipartite" if name == "sample_bipartite" else "samplers"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
