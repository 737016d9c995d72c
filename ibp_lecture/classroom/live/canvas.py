"""Turn ordinary plotting code into fast frames, by drawing only the data over stored axes."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ibp_lecture.classroom.plots.style import STYLE

WIDTH, HEIGHT, DPI = 1000, 420, 100  # with its controls, fits a 1280 × 720 projector
_BACKGROUNDS_KEPT = 16


class Canvas:
    """One matplotlib figure, reused for every frame.

    `panels` is a number of axes side by side, or a mosaic such as "A;B;B". The panels that
    `three_d` names, counting from 0, get 3-D axes.
    """

    def __init__(self, panels: int | str = 1, three_d: tuple[int, ...] = ()) -> None:
        self._mosaic = "ABCDEFGH"[:panels] if isinstance(panels, int) else panels
        self._three_d = three_d
        self._backgrounds: dict[str, Any] = {}
        self._reusable = False

    def render(self, plot: Callable[[Any], object]) -> str:
        """Call `plot` on clean axes, and return the summary that it returned."""
        with rc_context(STYLE):
            if self._reusable:
                self._wipe()
            else:
                self._build()
            self._reusable = False  # until the frame is known to have gone well
            result = plot(self._axes[0] if len(self._axes) == 1 else self._axes)
            summary = result if isinstance(result, str) else ""
            self._headline.set_text(summary)

            # Colour bars, twin axes and insets cannot be wiped, so they take the slow way.
            if self._parts() == self._parts_when_built:
                self._blit()
                self._reusable = list(map(_styling, self._axes)) == self._styling_when_built
            else:
                self._agg.draw()
        return summary

    def png(self) -> bytes:
        return self._encode("png")

    def jpeg(self) -> bytes:
        """For live frames: at this quality it looks like `png`, in a fifth of the time."""
        return self._encode("jpeg", quality=96, subsampling=0)

    def pdf(self, footnote: str) -> bytes:
        """The current frame as vector graphics."""
        document = io.BytesIO()
        with rc_context(STYLE):
            note = self.figure.text(0.99, 0, footnote, ha="right", va="top", size=9)
            note.set_parse_math(False)
            try:
                self.figure.savefig(document, format="pdf", bbox_inches="tight")
            finally:
                note.remove()
        return document.getvalue()

    def _encode(self, file_format: str, **options: Any) -> bytes:
        pixels = Image.frombuffer("RGBA", self._agg.get_width_height(), self._agg.buffer_rgba())
        file = io.BytesIO()
        pixels.convert("RGB").save(file, file_format, **options)
        return file.getvalue()

    def _build(self) -> None:
        self.figure = Figure(figsize=(WIDTH / DPI, HEIGHT / DPI), dpi=DPI)
        self._agg = FigureCanvasAgg(self.figure)
        rows = self._mosaic.split(";")
        names = sorted(set("".join(rows)))
        # Margins are fixed, so that the axes never jump when a tick label grows.
        axes = self.figure.subplot_mosaic(
            [list(row) for row in rows],
            per_subplot_kw={names[k]: {"projection": "3d"} for k in self._three_d},
            gridspec_kw={
                "left": 0.085,
                "right": 0.972,
                "bottom": 0.145,
                "top": 0.835,
                "wspace": _spacing(0.1, len(rows[0])),
                "hspace": _spacing(0.13, len(rows)),
            },
        )
        self._axes: list[Any] = [axes[name] for name in names]
        for k in self._three_d:  # 3-D axes bring their own margins
            box = self._axes[k].get_position(original=True)
            self._axes[k].set_position((box.x0, box.y0 - 0.07, box.width, box.height + 0.15))
        self._headline = self.figure.text(0.5, 0.945, "", ha="center", size=14, parse_math=False)
        self._parts_when_built = self._parts()
        self._styling_when_built = list(map(_styling, self._axes))

    def _parts(self) -> int:
        return len(self.figure.get_children()) + sum(len(ax.child_axes) for ax in self._axes)

    def _wipe(self) -> None:
        """Undo a frame. `Axes.clear` would also rebuild every tick, which is slow."""
        for ax in self._axes:
            if ax.xaxis.have_units() or ax.yaxis.have_units():
                ax.clear()
            for artist in _data_artists(ax):
                artist.remove()
            ax.containers.clear()
            ax.set_prop_cycle(None)
            ax.set_title("")
            ax.set_xlabel("")
            ax.set_ylabel("")
            if ax.name != "3d":
                ax.set_xscale("linear")
                ax.set_yscale("linear")
                ax.set_aspect("auto")
                ax.set_axis_on()
            ax.relim()
            ax.set_xlim(0, 1, auto=True)
            ax.set_ylim(0, 1, auto=True)

    def _blit(self) -> None:
        foreground = [self._headline]
        for ax in self._axes:
            ax.apply_aspect()
            foreground += sorted(_data_artists(ax), key=lambda artist: artist.get_zorder())
        foreground = [artist for artist in foreground if artist.get_visible()]

        key = repr([_appearance(ax) for ax in self._axes])
        background = self._backgrounds.pop(key, None) or self._draw_without(foreground)
        self._backgrounds[key] = background
        if len(self._backgrounds) > _BACKGROUNDS_KEPT:
            del self._backgrounds[next(iter(self._backgrounds))]
        self._agg.restore_region(background)

        for k in self._three_d:
            self._axes[k].M = self._axes[k].get_proj()
        for artist in foreground:
            if hasattr(artist, "do_3d_projection"):
                artist.do_3d_projection()
            self.figure.draw_artist(artist)

    def _draw_without(self, artists: list[Any]) -> Any:
        for artist in artists:
            artist.set_visible(False)
        self._agg.draw()
        for artist in artists:
            artist.set_visible(True)
        return self._agg.copy_from_bbox(self.figure.bbox)


def _spacing(gap: float, cells: int) -> float:
    """A gap, given as a share of the whole grid, as matplotlib wants it: a share of one cell."""
    gap = min(gap, 0.5 / cells)
    return gap * cells / (1 - gap * (cells - 1))


def _data_artists(ax: Any) -> list[Any]:
    groups = ax.images, ax.collections, ax.patches, ax.artists, ax.lines, ax.texts, ax.tables
    legend = [ax.get_legend()] if ax.get_legend() else []
    return [artist for group in groups for artist in group] + legend


def _styling(ax: Any) -> list[object]:
    """What a wipe leaves in place. After a plot that changes any of it, the axes are rebuilt."""
    return [
        [ax.get_position(original=True).bounds, ax.margins(), ax.get_facecolor()],
        [ax.get_title("left"), ax.get_title("right"), ax.name == "3d" or ax.get_frame_on()],
        [spine.get_visible() for spine in ax.spines.values()],
        [ax.xaxis.get_tick_params(), ax.yaxis.get_tick_params()],
    ]


def _appearance(ax: Any) -> list[object]:
    """Everything that decides how the axes look without their data."""
    look = [*_styling(ax), ax.get_position().bounds, ax.axison]
    look += [ax.get_title(), ax.get_xlim(), ax.get_ylim()]
    axes = [ax.xaxis, ax.yaxis]
    if ax.name == "3d":
        look += [ax.get_zlim(), ax.elev, ax.azim, ax.roll]
        axes.append(ax.zaxis)
    for axis in axes:
        ticks = list(axis.get_majorticklocs())
        look += [axis.get_scale(), axis.get_label_text(), ticks]
        look.append(axis.get_major_formatter().format_ticks(ticks))
    return look
