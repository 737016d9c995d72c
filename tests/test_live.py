"""The slider layer and the plots, as a student would use them on a function of their own."""

from unittest.mock import patch

import numpy as np
import pytest
from matplotlib import rc_context

from ibp_lecture import classroom, coupled, sample_beta_bernoulli, sample_beta_process
from ibp_lecture.classroom import Slider, explore
from ibp_lecture.classroom.live.canvas import Canvas
from ibp_lecture.classroom.plots.style import STYLE


@pytest.fixture(autouse=True)
def display():
    with patch("ibp_lecture.classroom.live.figure.display") as mock:
        yield mock


def press(figure, label):
    (button,) = (w for w in figure._box.children[2].children if w.description == label)
    button.click()


def pixels(canvas):
    return np.array(canvas.figure.canvas.buffer_rgba(), dtype=int)


STUDENT_PLOTS = {
    "line": lambda ax: ax.plot([1, 5, 3], label="a") and ax.legend(),
    "histogram": lambda ax: ax.hist([1, 2, 2, 7]),
    "image": lambda ax: ax.imshow(np.eye(3)),
    "colour bar": lambda ax: ax.figure.colorbar(ax.imshow(np.eye(3))),
    "log": lambda ax: ax.loglog([1, 100], [3, 5000]),
    "names": lambda ax: ax.bar(["a", "b"], [1, 2]),
    "twin": lambda ax: ax.twinx().plot([1, 2]),
    "text": lambda ax: ax.set(title="t", xlabel="x") and ax.annotate("a", (0.5, 0.5)),
    "ticks": lambda ax: ax.set_xticks([0.2, 0.7], ["p", "q"]),
    "grid": lambda ax: ax.grid(True),
    "dark": lambda ax: ax.set_facecolor("0.3"),
    "tilted": lambda ax: ax.tick_params(labelrotation=45),
    "figure title": lambda ax: ax.figure.suptitle("t"),
    "left title": lambda ax: ax.set_title("t", loc="left"),
    "no spine": lambda ax: ax.spines["left"].set_visible(False),
    "pie": lambda ax: ax.pie([1, 2]),
    "margins": lambda ax: ax.plot([1, 2]) and ax.margins(0.4),
}


@pytest.mark.parametrize("earlier", STUDENT_PLOTS)
def test_a_frame_does_not_depend_on_the_one_before(earlier):
    fresh, used = Canvas(), Canvas()
    fresh.render(STUDENT_PLOTS["line"])
    used.render(STUDENT_PLOTS[earlier])
    first = used.png()
    used.render(STUDENT_PLOTS[earlier])
    assert used.png() == first
    used.render(STUDENT_PLOTS["line"])
    assert used.png() == fresh.png()


@pytest.mark.parametrize("name", STUDENT_PLOTS)
def test_a_blitted_frame_looks_like_a_full_drawing(name):
    canvas = Canvas()
    canvas.render(STUDENT_PLOTS[name])
    blitted = pixels(canvas)
    with rc_context(STYLE):
        canvas.figure.canvas.draw()
    # Data now lies over the axes' lines, where matplotlib puts it under them.
    assert (blitted != pixels(canvas)).any(axis=2).mean() < 0.01


def test_c_goes_negative_but_never_to_minus_sigma():
    seen = []
    figure = explore("sigma", "c")(lambda ax, sigma, c: seen.append((sigma, c)))
    sigma, c = figure._controls.values()
    c.index = 0
    assert c.value == -0.4
    for sigma.value in 0.95, 0.3, 0.31, 0:
        c.index = 0
    assert all(c > -sigma for sigma, c in seen)
    assert {(0.95, -0.9), (0.3, -0.2), (0.31, -0.3), (0, 0.1)} <= set(seen)


def test_an_error_shows_in_the_figure_as_text_and_then_clears():
    @explore("alpha")
    def figure(ax, alpha):
        ax.plot([0, alpha])
        if alpha > 10:
            raise RuntimeError("<b>too big</b>")

    first = figure._picture.value
    figure._controls["alpha"].value = 11
    assert "RuntimeError: &lt;b&gt;too big" in figure._notice.value
    figure._controls["alpha"].value = 5
    assert "RuntimeError" not in figure._notice.value
    assert figure._picture.value == first


def buffet(ax, alpha, n, seed):
    classroom.plot_matrix(ax, coupled.draw(alpha, n, seed=seed).Z)


def test_the_values_on_show_bring_the_picture_back():
    figure = explore("alpha", "n")(buffet)
    figure._controls["alpha"].value = 7.5
    press(figure, "New draw")
    assert "alpha=7.5, n=50, seed=1" in figure._caption.value
    again = explore("alpha", "n", alpha=7.5, n=50, seed=1)(buffet)
    assert again._picture.value == figure._picture.value


def test_saving_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "buffet-1.pdf").write_text("mine")
    figure = explore("alpha", "n")(buffet)
    press(figure, "Save PDF")
    assert (tmp_path / "buffet-1.pdf").read_text() == "mine"
    assert (tmp_path / "buffet-2.pdf").read_bytes().startswith(b"%PDF")
    assert "buffet-2.pdf" in figure._notice.value


@pytest.mark.parametrize(
    ("sliders", "starts", "message"),
    [
        (["beta"], {}, "no slider for 'beta'"),
        (["sigma"], {"sigma": 1}, "sigma must be"),
        (["sigma", "c"], {"c": -0.5}, "c must be"),
        ([Slider("k", [])], {}, "needs from 1 to 10,000 values"),
        ([Slider("k", range(10**12))], {}, "needs from 1 to 10,000 values"),
        ([Slider("k", "ab")], {"k": "z"}, "k must be one of"),
    ],
)
def test_bad_sliders_are_named(sliders, starts, message):
    with pytest.raises(ValueError, match=message):
        explore(*sliders, **starts)(lambda ax, **values: None)


@pytest.mark.parametrize(
    "edge",
    [
        {"alpha": 0},
        {"n": 0},
        {"n": 1},
        {"alpha": 1e-9},
        {"sigma": 0.999},
        {"sigma": 1e-12},
        {"c": -0.5 + 1e-12},
        {"sigma": 0, "c": 1e-12},
    ],
    ids=str,
)
def test_plots_at_the_edges_of_the_domain(edge):
    process = {"alpha": 3, "sigma": 0.5, "c": 1, "n": 30} | edge
    n = process.pop("n")
    Z, weights, locations = sample_beta_process(n=n, rng=0, **process)

    def everything(axes):
        classroom.plot_levy_surface(axes[0], weights, locations, **process)
        classroom.plot_matrix(axes[1], Z)
        classroom.plot_matrix(axes[1], sample_beta_bernoulli(process["alpha"], n, 5, rng=0))
        classroom.plot_row_sums(axes[2], Z.sum(axis=1), process["alpha"])
        classroom.plot_degrees(axes[3], Z, **process)
        classroom.plot_growth(axes[4], Z, **process)
        classroom.plot_growth(axes[5], Z, log=True, **process)
        classroom.plot_atoms(axes[6], weights, locations)
        classroom.plot_owners(axes[7], Z, locations)

    canvas = Canvas("ABCD;EFGH", three_d=(0,))
    canvas.render(everything)  # any warning is an error
    assert np.isfinite([(*ax.get_xlim(), *ax.get_ylim()) for ax in canvas.figure.axes]).all()


def test_a_matrix_is_drawn_cell_for_cell_and_never_cropped():
    Z, canvas = coupled.draw(10, 20, sigma=0.5, seed=0).Z, Canvas()
    canvas.render(lambda ax: classroom.plot_matrix(ax, Z, width=5, height=5))
    rows, columns = np.indices(Z.shape).reshape(2, -1)
    x, y = canvas.figure.axes[0].transData.transform(np.c_[columns, rows] + 1).T.astype(int)
    inked = pixels(canvas)[-1 - y, x, 0] < 128
    assert np.array_equal(inked.reshape(Z.shape), Z)
