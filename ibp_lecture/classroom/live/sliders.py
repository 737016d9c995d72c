"""Turn the arguments of `explore` into controls."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import Any

import ipywidgets as widgets

from ibp_lecture.classroom.live.positions import POSITIONS as _KNOWN
from ibp_lecture.parameters import check_process

_MAX_POSITIONS = 10_000


@dataclass(frozen=True)
class Slider:
    """A slider for the argument `name` that steps through `values`, starting at the first."""

    name: str
    values: Iterable[Any]
    label: str | None = None


def make_controls(sliders: Iterable[str | Slider], starts: dict[str, Any]) -> dict[str, Any]:
    """One widget for each name in `sliders` or `starts`, in that order."""
    named = {s.name if isinstance(s, Slider) else s: s for s in sliders}
    named |= {name: name for name in starts if name not in named}
    controls = {name: _control(slider, starts.get(name)) for name, slider in named.items()}
    if named.get("c") == "c":
        _keep_c_above_minus_sigma(controls["c"], controls.get("sigma"))
    return controls


def as_text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _control(slider: str | Slider, start: Any) -> widgets.Widget:
    if not isinstance(slider, Slider):
        if slider in _KNOWN:
            known = _KNOWN[slider]
            start = known.parameter.check(known.start if start is None else start)
            slider = Slider(slider, known.values, known.label)
        elif isinstance(start, bool):
            return widgets.Checkbox(start, description=slider.replace("_", " "), indent=False)
        else:
            raise ValueError(
                f"explore has no slider for {slider!r}. It knows {', '.join(_KNOWN)}; for "
                f"another, pass Slider({slider!r}, values), or True or False for a checkbox"
            )

    values = [_tidy(value) for value in islice(slider.values, _MAX_POSITIONS + 1)]
    if not 0 < len(values) <= _MAX_POSITIONS:
        raise ValueError(f"the slider {slider.name!r} needs from 1 to {_MAX_POSITIONS:,} values")
    start = values[0] if start is None else _tidy(start)
    if start not in values:
        if not all(isinstance(value, Real) for value in [start, *values]):
            raise ValueError(f"{slider.name} must be one of {values}, got {start!r}")
        values = sorted([*values, start])
    default_label = _KNOWN[slider.name].label if slider.name in _KNOWN else slider.name
    return widgets.SelectionSlider(
        options=[(as_text(value), value) for value in values],
        value=start,
        description=slider.label or default_label.replace("_", " "),
        style={"description_width": "initial"},
    )


def _tidy(value: Any) -> Any:
    """A plain Python value without the rounding dust of `arange`, so that it prints exactly."""
    value = value.item() if hasattr(value, "item") else value
    return float(f"{value:.15g}") if isinstance(value, float) else value


def _keep_c_above_minus_sigma(c: Any, sigma: Any) -> None:
    """Make −σ a wall: c's handle stops at it, and is pushed along when σ falls."""

    def current_sigma() -> float:
        return sigma.value if sigma else 0

    def enforce(_change: object) -> None:
        if c.value <= -current_sigma():
            c.value = next(value for _, value in c.options if value > -current_sigma())

    check_process(0, current_sigma(), c.value)
    for control in filter(None, (c, sigma)):
        control.observe(enforce, "value")
