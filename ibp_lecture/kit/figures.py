"""The lecture's 16 figures, as files for slides."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure
from numpy.random import Generator, default_rng

from ibp_lecture import classroom as plots
from ibp_lecture import matrices, samplers
from ibp_lecture.classroom.plots.style import STYLE, round_up

_SEED = 77  # chosen so that every draw's K and mean row sum are typical
_SIGMAS = (0, 0.5, 0.9)
_NO_DATE: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}

Figures = Iterator[tuple[str, Any]]  # a file's name, and an axes of its figure


def write_figures(folder: Path, file_format: str) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    with style.context(["default", STYLE]):
        for section in _buffet, _finite_model, _beta_process, _stable_buffet:
            for name, ax in section(default_rng(_SEED)):
                paths.append(folder / f"{name}.{file_format}")
                ax.figure.savefig(paths[-1], dpi=200, metadata=_NO_DATE.get(file_format))
                if file_format == "eps":
                    _remove_date(paths[-1])
    return paths


def _buffet(rng: Generator) -> Figures:
    draws = {alpha: samplers.sample_ibp(alpha, 50, rng=rng) for alpha in (1, 5, 10)}
    for alpha, Z in draws.items():
        plots.plot_matrix(ax := _axes(f"α = {alpha}"), Z, width=_shared_width(draws), height=50)
        yield f"ibp{alpha}", ax

    Z = samplers.sample_ibp(10, 10_000, rng=rng, sparse=True)
    title = "α = 10, n = 10,000"
    plots.plot_row_sums(ax := _axes(title), matrices.object_degrees(Z), 10, label="one draw")
    pooled = [samplers.sample_ibp(10, 10, rng=rng).sum(axis=1) for _ in range(1000)]
    plots.plot_row_sums(ax, pooled, 10, series=1, label="1,000 draws of 10 rows")
    ax.legend()
    yield "ibpdegreeobjects", ax
    plots.plot_degrees(ax := _axes(title), Z, 10, label="one draw, in doubling bins")
    yield "ibpdegreefeatures", _with_key(ax, "upper right")
    plots.plot_growth(ax := _axes(title), Z, 10, label="one draw")
    yield "ibpnbfeatures", _with_key(ax, "lower right")


def _finite_model(rng: Generator) -> Figures:
    for p in 100, 500:
        Z = samplers.sample_beta_bernoulli(5, 50, p, rng=rng)
        plots.plot_matrix(ax := _axes(f"α = 5, p = {p}"), Z)
        yield f"betaber{p}", ax


def _beta_process(rng: Generator) -> Figures:
    Z, weights, locations = samplers.sample_beta_process(3, 50, rng=rng)
    ax = _axes("α = 3: the density α/w up to height 50, and the atoms seen", projection="3d")
    ax.figure.set_layout_engine("none")
    for axis in ax.xaxis, ax.yaxis, ax.zaxis:
        axis.set_pane_color("0.96", alpha=1)  # EPS has no transparency
    plots.plot_levy_surface(ax, weights, locations, 3)
    yield "betaprocess", ax

    above, below = Figure(layout="constrained").subplots(2, sharex=True, height_ratios=[1, 2])
    plots.plot_atoms(above, weights, locations)
    plots.plot_owners(below, Z, locations)
    above.set_title("α = 3: the atoms of B that were seen, above Z")
    yield "betaberprocess", above


def _stable_buffet(rng: Generator) -> Figures:
    draws = {sigma: samplers.sample_stable_ibp(5, sigma, 1, 40, rng=rng) for sigma in _SIGMAS}
    for sigma, Z in draws.items():
        ax = _axes(f"α = 5, σ = {sigma}, c = 1")
        plots.plot_matrix(ax, Z, width=_shared_width(draws), height=40)
        yield f"stableibp{round(10 * sigma)}", ax

    rows, degrees, growth = (_axes("α = 10, c = 1, n = 1,000") for _ in range(3))
    for series, sigma in enumerate(_SIGMAS):
        Z = samplers.sample_stable_ibp(10, sigma, 1, 1000, rng=rng, sparse=True)
        name: dict[str, Any] = {"series": series, "label": f"σ = {sigma}"}
        plots.plot_row_sums(rows, matrices.object_degrees(Z), 10, **name)
        plots.plot_degrees(degrees, Z, 10, sigma=sigma, **name)
        plots.plot_growth(growth, Z, 10, sigma=sigma, log=True, **name)
    rows.legend(title="one draw each")
    yield "stableibpdegreeobjects", rows
    degrees.set_xlabel(f"{degrees.get_xlabel()} (doubling bins)")
    yield "stableibpdegreefeatures", _with_key(degrees, "upper right", asymptote=True)
    yield "stableibpnbfeatures", _with_key(growth, "upper left", asymptote=True)


def _axes(title: str, **options: Any) -> Any:
    return Figure(layout="constrained").add_subplot(title=title, **options)


def _shared_width(draws: dict[Any, Any]) -> float:
    return round_up(max(Z.shape[1] for Z in draws.values()))


def _with_key(ax: Any, place: str, asymptote: bool = False) -> Any:
    ax.plot([], [], "k", linewidth=1.5, label="exact mean")
    if asymptote:
        ax.plot([], [], "k--", linewidth=1.5, label="asymptote")
    ax.legend(loc=place)
    return ax


def _remove_date(path: Path) -> None:
    """matplotlib has no option to leave the date out of an EPS file."""
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(line for line in lines if not line.startswith(b"%%CreationDate")))
