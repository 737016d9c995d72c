"""The lecture's plots. Each draws on the axes that it is given, with theory in black."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlogy

from ibp_lecture import matrices, theory
from ibp_lecture.classroom.plots.style import COLOURS, MARKERS, log_axis, round_up
from ibp_lecture.parameters import ALPHA

_EXACT: dict[str, Any] = {"color": "black", "linewidth": 1.5}
_LIMIT: dict[str, Any] = {**_EXACT, "linestyle": "--"}
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
_SQUARE_CODES = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY]


def plot_matrix(
    ax: Axes, Z: Any, ids: ArrayLike | None = None, *, width: float = 0, height: float = 0
) -> None:
    """Objects by features. With `ids`, a feature keeps its colour wherever its column moves.

    The axes hold at least `width` columns and `height` rows, and grow rather than crop.
    """
    Z = matrices.as_binary(Z)
    n, K = Z.shape
    width = width if 0 < width >= K else round_up(K)
    height = height if 0 < height >= n else round_up(n)
    rows, columns = Z.nonzero()

    # Roomy cells get a gap between them; cells thinner than a pixel get an outline, to be seen.
    pixels = np.divide(ax.bbox.size, (width, height))
    size = 1 - 1 / pixels if pixels.min() >= 5 else 1
    centres = np.column_stack([columns + 1, rows + 1])
    shades = _shades(ids, K)[columns]
    squares = [(centres[shades == s, None] + _SQUARE * size) for s in range(len(COLOURS))]
    paths = [Path(xy.reshape(-1, 2), np.tile(_SQUARE_CODES, len(xy))) for xy in squares]
    outline = 0.7 if pixels.min() < 1.5 else 0
    cells = PathCollection(paths, color=COLOURS, linewidths=outline, snap=pixels.min() >= 1.5)
    ax.add_collection(cells, autolim=False)

    ax.set(xlim=(0.5 - width / 300, width + 0.5), ylim=(height + 0.5, 0.5))
    ax.set(xlabel="Features", ylabel="Objects")
    _whole_ticks(ax.xaxis, ax.yaxis)


def plot_row_sums(
    ax: Axes, sums: ArrayLike, alpha: float, *, series: int = 0, label: str = "simulated"
) -> None:
    """The share of objects with each number of features (markers) and Poisson(alpha) (line)."""
    alpha, sums = ALPHA.check(alpha), np.asarray(sums, dtype=int).ravel()
    right = round_up(max(sums.max(initial=0), alpha + 3 * alpha**0.5))
    k = np.arange(int(right) + 1)
    poisson = np.exp(xlogy(k, alpha) - alpha - gammaln(k + 1))
    seen, counts = np.unique(sums, return_counts=True)
    shares = counts / max(sums.size, 1)

    if series == 0:
        ax.plot(k, poisson, label="Poisson(α)", **_EXACT)
    ax.plot(seen, shares, label=label, **_dots(series))
    top = round_up(1.35 * max(poisson.max(), shares.max(initial=0)), least=0.01)
    if series > 0:
        right, top = max(right, ax.get_xlim()[1]), max(top, ax.get_ylim()[1])
    ax.set(xlim=(-0.5, right), ylim=(0, top))
    ax.set(xlabel="Features per object", ylabel="Share of objects")
    _whole_ticks(ax.xaxis)


def plot_degrees(
    ax: Axes,
    Z: Any,
    alpha: float,
    *,
    sigma: float = 0,
    c: float = 1,
    series: int = 0,
    label: str = "simulated",
) -> None:
    """The share of features with m owners (markers), its exact mean (solid) and limit (dashed).

    Degrees are averaged over the bins 1, 2–3, 4–7, …, and so is the theory. An empty bin has
    no place on a log axis.
    """
    Z = matrices.as_binary(Z)
    n, degrees = Z.shape[0], matrices.feature_degrees(Z)
    starts = 2 ** np.arange(n.bit_length())
    widths = np.diff(np.append(starts, n + 1))
    centres = np.sqrt(starts * (starts + widths - 1))

    def binned(counts: np.ndarray, total: float) -> np.ndarray:
        means = np.add.reduceat(counts, starts - 1) / widths
        return np.divide(means, total, out=np.full(means.size, np.nan), where=means > 0)

    counts = np.bincount(degrees, minlength=n + 1)[1:]
    expected = theory.expected_degree_counts(alpha, n, sigma=sigma, c=c)
    shares = binned(counts, int(counts.sum()))
    ax.plot(centres, binned(expected, expected.sum()), **_EXACT)
    if sigma > 0:
        limit = theory.limiting_degree_share(np.arange(1, n + 1), sigma)
        ax.plot(centres, binned(limit, 1), **_LIMIT)
    ax.plot(centres, shares, label=label, **_dots(series))

    lowest = np.nanmin(np.append(shares / 2, ax.get_ylim()[0] if series > 0 else 1e-4))
    log_axis(ax.xaxis, 0.8, _end_of_decade(n))
    log_axis(ax.yaxis, 10 ** np.floor(np.log10(lowest)), 2)
    ax.set(xlabel="Objects per feature, m", ylabel="Share of features")


def plot_growth(
    ax: Axes,
    Z: Any,
    alpha: float,
    *,
    sigma: float = 0,
    c: float = 1,
    log: bool = False,
    series: int = 0,
    label: str = "simulated",
) -> None:
    """Features seen against objects (markers) and their exact mean (solid).

    With `log`, both axes are logarithmic and the asymptote is dashed.
    """
    seen = matrices.growth(Z)
    n, spaced = seen.size, np.geomspace if log else np.linspace
    rows, marks = (np.unique(spaced(1, max(n, 1), k).round().astype(int))[:n] for k in (200, 16))
    expected = theory.expected_features(alpha, rows, sigma=sigma, c=c)
    ax.plot(rows, expected, **_EXACT)
    ax.plot(marks, seen[marks - 1], label=label, **_dots(series))

    top = max(seen.max(initial=1), expected.max(initial=1)) * 1.05
    earlier_top = ax.get_ylim()[1] if series > 0 else 0
    if log:
        asymptote = theory.asymptotic_features(alpha, rows[1:], sigma=sigma, c=c)
        ax.plot(rows[1:], asymptote, **_LIMIT)
        log_axis(ax.xaxis, 0.8, _end_of_decade(n))
        log_axis(ax.yaxis, 0.8, max(10 ** np.ceil(np.log10(top)), earlier_top))
    else:
        ax.set(xlim=(0, 1.03 * round_up(n)), ylim=(0, max(round_up(top), earlier_top)))
    ax.set(xlabel="Objects, n", ylabel="Features, K")


def plot_atoms(
    ax: Axes, weights: ArrayLike, locations: ArrayLike, ids: ArrayLike | None = None
) -> None:
    """The measure B: a stem of each atom's weight at its location."""
    weights, locations = np.asarray(weights), np.asarray(locations)
    for colour, chosen in _by_colour(_shades(ids, weights.size)):
        x, w = locations[chosen], weights[chosen]
        ax.plot(*_stems(x, w), color=colour, marker="o", markevery=(1, 3), markersize=5)
    ax.set(xlim=(-0.01, 1.01), ylim=(0, 1.08), yticks=[0, 0.5, 1], ylabel="Weight")


def plot_owners(ax: Axes, Z: Any, locations: ArrayLike, ids: ArrayLike | None = None) -> None:
    """The matrix Z with each column at its atom's location."""
    Z, locations = matrices.as_binary(Z), np.asarray(locations)
    rows, columns = Z.nonzero()
    for colour, chosen in _by_colour(_shades(ids, Z.shape[1])[columns]):
        ax.plot(locations[columns[chosen]], rows[chosen] + 1, "o", color=colour, markersize=3.5)
    height = round_up(Z.shape[0])
    ax.set(xlim=(-0.01, 1.01), ylim=(1.03 * height, 1 - 0.03 * height))
    ax.set(xlabel="Feature space, θ", ylabel="Objects")
    _whole_ticks(ax.yaxis)


def plot_levy_surface(
    ax: Any,
    weights: ArrayLike,
    locations: ArrayLike,
    alpha: float,
    *,
    sigma: float = 0,
    c: float = 1,
    top: float = 50,
) -> None:
    """The Lévy density over location and weight, on 3-D axes, with the atoms on the floor.

    The density is unbounded, so the surface stops at height `top`.
    """
    w = np.linspace(0.001, 0.999, 1000)
    density = theory.levy_density(w, alpha, sigma=sigma, c=c)
    w, density = w[density <= top], density[density <= top]
    ax.computed_zorder = False
    if w.size:
        arc = np.cumsum(np.hypot(np.diff(w, prepend=0), np.diff(density / top, prepend=0)))
        knots = np.unique(np.searchsorted(arc, np.linspace(arc[0], arc[-1], 28)))
        edge = np.column_stack([w[knots], density[knots]])
        strips = [[(0, *a), (1, *a), (1, *b), (0, *b)] for a, b in pairwise(edge)]
        shades = colormaps["Blues"](0.12 + 0.7 * np.sqrt(edge[1:, 1] / top))
        surface = Poly3DCollection(strips, facecolors=shades, edgecolors=shades, linewidths=0.5)
        ax.add_collection(surface, autolim=False)
        ax.plot(np.ones(len(edge)), *edge.T, color=COLOURS[0])
    ax.plot(locations, weights, 0, "o", color=COLOURS[1], markersize=5, zorder=5)

    ax.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, top), xticks=[], yticks=[0, 0.5, 1])
    ax.set(xlabel="Location, θ", ylabel="Weight, w", zlabel="Lévy density", zticks=[0, top])
    ax.xaxis.labelpad = ax.zaxis.labelpad = -8
    ax.zaxis.set_rotate_label(False)
    ax.zaxis.label.set_rotation(90)
    ax.view_init(elev=24, azim=28)
    ax.set_box_aspect((4, 5, 3), zoom=1.15)


def _shades(ids: ArrayLike | None, size: int) -> np.ndarray:
    if ids is not None and np.shape(ids) != (size,):
        raise ValueError(
            f"ids must have one entry for each of {size} features, got {np.shape(ids)}"
        )
    return np.zeros(size, int) if ids is None else np.asarray(ids) % len(COLOURS)


def _by_colour(shades: np.ndarray) -> list[tuple[str, np.ndarray]]:
    return [(COLOURS[shade], shades == shade) for shade in np.unique(shades)]


def _stems(x: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the stems as one line, broken by NaN: far quicker than a line for each."""
    return x.repeat(3), np.outer(heights, [0, 1, np.nan]).ravel()


def _end_of_decade(n: int) -> float:
    return 1.4 * 10 ** np.ceil(np.log10(max(n, 10) / 1.3))


def _dots(series: int) -> dict[str, Any]:
    return {"color": COLOURS[series], "marker": MARKERS[series], "linestyle": "none"}


def _whole_ticks(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
