"""Figures that follow their sliders."""

import gc
import inspect
import itertools
import traceback
from base64 import b64encode
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import display

from ibp_lecture.classroom.live.canvas import WIDTH, Canvas
from ibp_lecture.classroom.live.sliders import Slider, make_controls
from ibp_lecture.parameters import count

Plot = Callable[..., object]
Progress = Callable[[int, int], None]

_LAST_SEED = 10**9 - 1
_CSS = """<style>
.ibp-figure { --jp-widgets-font-size: 17px; --jp-widgets-slider-handle-border-color: #0072b2;
              --jp-widgets-slider-handle-background-color: #56b4e9; }
.ibp-figure .widget-hbox { flex-wrap: wrap; align-items: center; column-gap: 10px; }
.ibp-figure .widget-hslider { flex: 1 1 200px; width: auto; }
.ibp-figure .widget-readout { min-width: 60px; text-align: left; font-weight: bold; }
.ibp-figure .widget-checkbox, .ibp-figure .widget-button { width: auto; }
.ibp-figure .widget-text { width: 130px; }
.ibp-figure .widget-hprogress { width: 120px; }
.ibp-figure .widget-image { max-width: 100%; height: auto; margin: 0; }
.ibp-figure .ibp-values { font: 14px monospace; user-select: all; }
.ibp-figure .ibp-error { color: #b00020; font-size: 14px; line-height: 1.3; white-space: pre-wrap; }
.ibp-figure .ibp-spoken { position: absolute; width: 1px; height: 1px; clip-path: inset(50%);
                          overflow: hidden; }
</style>"""


def explore(
    *sliders: str | Slider, panels: int | str = 1, three_d: tuple[int, ...] = (), **starts: Any
) -> Callable[[Plot], "LiveFigure"]:
    """Show the decorated function `plot(ax, …)` as a live figure.

    Name its sliders: "alpha", "sigma", "c", "n", "p", or a `Slider` of your own. A keyword
    says where one starts, and True or False makes a checkbox. With several `panels` (a number,
    or a mosaic such as "A;B"), `ax` is a list; `three_d` says which are 3-D.

    A string that `plot` returns is the headline, and its docstring serves screen readers.
    If it takes `seed`, the figure gets a "New draw" button. If it takes `progress`, it gets a
    "Run" button: `progress(done, total)` then moves a bar, and is None while sliders move.
    """
    if any(callable(slider) for slider in sliders):
        raise TypeError('name the sliders, as in @explore("alpha")')
    return lambda plot: LiveFigure(plot, Canvas(panels, three_d), sliders, starts)


def still(panels: int | str = 1, three_d: tuple[int, ...] = ()) -> Callable[[Plot], Plot]:
    """Show the decorated function `plot(ax)` as `explore` would, without controls."""

    def show(plot: Plot) -> Plot:
        canvas = Canvas(panels, three_d)
        summary = canvas.render(plot)
        _display(plot, canvas.png(), summary)
        return plot

    return show


def show_source(function: Callable[..., object]) -> None:
    """Show a function's code, highlighted."""
    display({"text/markdown": f"```python\n{inspect.getsource(function)}```"}, raw=True)


def progress_bar() -> Progress:
    """Show a bar, and return the `callback(done, total)` that moves it."""
    bar = widgets.FloatProgress(max=1)
    display({**bar._repr_mimebundle_(), "text/plain": "(progress bar)"}, raw=True)
    return _mover(bar)


class LiveFigure:
    """A plotting function, its controls and its current picture."""

    def __init__(
        self, plot: Plot, canvas: Canvas, sliders: tuple[str | Slider, ...], starts: dict[str, Any]
    ) -> None:
        self._plot, self._canvas = plot, canvas
        takes = inspect.signature(plot).parameters
        self._controls = make_controls(sliders, {k: v for k, v in starts.items() if k != "seed"})
        self._picture = widgets.Image(format="jpeg", width=WIDTH)
        self._caption, self._notice = widgets.HTML(), widgets.HTML(_CSS)
        self._bar = widgets.FloatProgress(max=1) if "progress" in takes else None

        top, tools = list(self._controls.values()), []
        if "seed" in takes:
            start = count("seed", most=_LAST_SEED).check(starts.get("seed", 0))
            seed = self._controls["seed"] = widgets.BoundedIntText(
                start, max=_LAST_SEED, description="seed", style={"description_width": "initial"}
            )
            tools += [seed, _button("New draw", self._new_draw)]
        if self._bar:
            tools += [_button("Run", lambda: self._redraw(run=True)), self._bar]
        tools += [_button("Save PDF", self._save), self._caption]
        rows = [widgets.HBox(top), self._picture, widgets.HBox(tools), self._notice]
        self._box = widgets.VBox(rows, layout={"max_width": f"{WIDTH}px"})
        self._box.add_class("ibp-figure")
        _replace_last_run(self)

        self._render(run=True)  # an error in the first frame is the cell's own error
        for control in self._controls.values():
            control.observe(self._on_change, "value")
        _display(plot, canvas.png(), self._summary, self._box)

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self._controls.items()}

    def _render(self, run: bool) -> None:
        arguments = self._values()
        if self._bar:
            self._bar.value = 0
            arguments["progress"] = _mover(self._bar) if run else None
        self._summary = self._canvas.render(lambda ax: self._plot(ax, **arguments))
        self._picture.value = self._canvas.jpeg()
        self._shown = self._values()
        spoken = f"{_description(self._plot)} {self._summary}"
        self._caption.value = (
            f'<span class="ibp-values">{escape(self._recipe())}</span>'
            f'<span class="ibp-spoken">{escape(spoken)}</span>'
        )

    def _recipe(self) -> str:
        """The keywords that make `explore` start at this picture."""
        return ", ".join(f"{name}={value!r}" for name, value in self._shown.items())

    def _on_change(self, _change: object) -> None:
        if self._values() != self._shown:  # a handle that stopped at a wall changed nothing
            self._redraw()

    def _redraw(self, run: bool = False) -> None:
        try:
            self._render(run)
            self._notice.value = _CSS
        except Exception as error:  # JupyterLab would hide it in the log console
            self._shown = {}
            self._report("".join(traceback.format_exception(error, limit=-2)))

    def _new_draw(self) -> None:
        seed = self._controls["seed"]
        seed.value = (seed.value + 1) % (_LAST_SEED + 1)

    def _save(self) -> None:
        if not self._shown:
            return  # the last frame failed, and its error is on show
        stem = self._plot.__name__.strip("<>")
        names = (Path(f"{stem}-{number}.pdf") for number in itertools.count(1))
        try:
            path = next(name for name in names if not name.exists())
            path.write_bytes(self._canvas.pdf(self._recipe()))
            self._notice.value = f"{_CSS}Saved {escape(path.name)} beside this notebook."
        except OSError as error:
            self._report(f"Cannot save beside this notebook: {error.strerror}.")

    def _report(self, problem: str) -> None:
        self._notice.value = f'{_CSS}<pre class="ibp-error">{escape(problem)}</pre>'


_figures_by_cell: dict[str, tuple[object, list[LiveFigure]]] = {}


def _replace_last_run(figure: LiveFigure) -> None:
    """Close what this cell showed when it last ran: widgets live until they are closed."""
    request = getattr(get_ipython(), "parent_header", None)
    if not request:
        return
    cell = request["metadata"].get("cellId") or request["content"].get("code", "")
    run = request["header"]["msg_id"]
    last_run, figures = _figures_by_cell.get(cell, (run, []))
    while figures and last_run != run:
        _close(figures.pop()._box)
        gc.collect()  # old figures hold megabytes of pixels, in cycles that Python seldom visits
    _figures_by_cell[cell] = run, [*figures, figure]


def _close(widget: Any) -> None:
    parts = [getattr(widget, name, None) for name in ("layout", "style")]
    for part in filter(None, [*getattr(widget, "children", ()), *parts]):
        _close(part)
    widget.close()


def _button(label: str, action: Callable[[], None]) -> widgets.Button:
    button = widgets.Button(description=label)
    button.on_click(lambda _: action())
    return button


def _mover(bar: widgets.FloatProgress) -> Progress:
    def move(done: int, total: int) -> None:
        bar.value = round(50 * done / max(total, 1)) / 50  # each change is a message to the page

    return move


def _description(plot: Plot) -> str:
    return " ".join((plot.__doc__ or plot.__name__).split())


def _display(plot: Plot, png: bytes, summary: str, widget: Any = None) -> None:
    """One bundle: the widget for a live page, the picture for a static one, the text for nbval."""
    bundle = widget._repr_mimebundle_() if widget else {}
    bundle |= {"image/png": b64encode(png).decode(), "text/plain": summary}
    display(bundle, metadata={"image/png": {"alt": _description(plot)}}, raw=True)
