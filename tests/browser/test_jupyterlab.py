"""The course in JupyterLab, used as a lecturer would use it."""

from contextlib import closing

import lab
from lessons import cells, each_notebook
from playwright.sync_api import expect

BUFFET = """
from ibp_lecture import coupled
from ibp_lecture.classroom import explore, plot_matrix

@explore("alpha", "sigma", "c", "n", n=1)
def buffet(ax, alpha, sigma, c, n, seed):
    plot_matrix(ax, coupled.draw(alpha, n, sigma=sigma, c=c, seed=seed).Z)
    return f"{n} rows"  # or an empty last row would change no pixel
"""
CENSUS = """
import gc, ipywidgets, matplotlib.figure, psutil

def census():
    gc.collect()
    things = gc.get_objects()
    kinds = matplotlib.figure.Figure, ipywidgets.Widget
    counts = [sum(issubclass(type(thing), kind) for thing in things) for kind in kinds]
    return [*counts, psutil.Process().memory_info().rss / 1e6]
"""
FAILING_BUTTON = """
import ipywidgets
button = ipywidgets.Button(description="Fail")
button.on_click(lambda _: 1 / 0)
button
"""


def count_lines(path, *starts):
    return sum(line.startswith(starts) for cell in cells(path) for line in cell.source.splitlines())


@each_notebook
def test_every_slider_and_button(path, open_notebook, course):
    with closing(open_notebook(path.name)) as notebook:
        pictures = notebook.page.locator(".jp-OutputArea img")
        expect(pictures).to_have_count(count_lines(path, "@explore", "@still"))
        notebook.run_all()
        expect(pictures).to_have_count(count_lines(path, "@explore", "@still"))
        assert len(notebook.figures()) == count_lines(path, "@explore")

        for figure in notebook.figures():
            assert lab.sliders(figure)
            for slider in lab.sliders(figure):
                notebook.step(figure, slider, lab.longer_way(slider)[0])
            for button in figure.get_by_role("button").all():
                if button.inner_text() == "Save PDF":
                    button.click()
                    saved = figure.get_by_text("beside this notebook").inner_text().split()[1]
                    assert (course / saved).read_bytes().startswith(b"%PDF")
                else:
                    notebook.change(figure, button.click)
        notebook.settle()
        assert notebook.problems() == []


def test_a_burst_ends_on_the_last_value(open_notebook, course):
    lab.write_notebook(course / "burst.ipynb", BUFFET, BUFFET.replace("n=1)", "n=51)"))
    with closing(open_notebook("burst.ipynb")) as notebook:
        notebook.run_all()
        figure, expected = notebook.figures()
        height = figure.bounding_box()["height"]
        lab.sliders(figure)[3].locator(".noUi-handle").focus()
        for _ in range(50):
            notebook.page.keyboard.press("ArrowRight")
        expect(figure.locator(".ibp-values")).to_contain_text("n=51,")
        notebook.settle()
        assert lab.picture(figure) == lab.picture(expected)
        assert figure.locator("img").count() == 1
        assert figure.bounding_box()["height"] == height
        assert notebook.problems() == []


def test_nothing_piles_up(open_notebook, course):
    lab.write_notebook(course / "memory.ipynb", CENSUS, BUFFET)
    with closing(open_notebook("memory.ipynb")) as notebook:

        def redraw(times):
            (figure,) = notebook.figures()
            n = lab.sliders(figure)[3]
            for k in range(times):
                notebook.step(figure, n, "ArrowRight" if k % 100 < 50 else "ArrowLeft")

        def assert_level():
            *counts, megabytes = notebook.value_of("census()")
            print(f"{counts} figures and widgets, {megabytes - first_megabytes:+.1f} MB")
            assert counts == first_counts
            assert megabytes - first_megabytes < 25  # a kept figure costs 2 MB or more

        notebook.run_all()
        redraw(100)  # fills the store of backgrounds
        *first_counts, first_megabytes = notebook.value_of("census()")
        redraw(200)
        assert_level()
        for _ in range(20):
            notebook.run_all()
        assert_level()
        assert notebook.page.locator(".jp-OutputArea img").count() == 1
        assert notebook.problems() == []


def test_the_handle_of_c_stops_at_minus_sigma(open_notebook, course):
    lab.write_notebook(course / "wall.ipynb", BUFFET.replace("n=1)", "c=-0.3)"))
    with closing(open_notebook("wall.ipynb")) as notebook:
        notebook.run_all()
        (figure,) = notebook.figures()
        _, sigma, c, _ = lab.sliders(figure)
        notebook.step(figure, c, "Home")
        expect(c.locator(".widget-readout")).to_have_text("-0.4")
        notebook.step(figure, sigma, "Home")
        expect(c.locator(".widget-readout")).to_have_text("0.1")
        assert notebook.problems() == []


def test_a_students_error_shows_in_its_cell(open_notebook, course):
    lab.write_notebook(course / "error.ipynb", BUFFET.replace("{n}", "{1 / (n - 2)}"))
    with closing(open_notebook("error.ipynb")) as notebook:
        notebook.run_all()
        (figure,) = notebook.figures()
        lab.sliders(figure)[3].locator(".noUi-handle").press("ArrowRight")
        expect(figure.locator(".ibp-error")).to_contain_text("ZeroDivisionError")
        notebook.step(figure, lab.sliders(figure)[3], "ArrowRight")
        expect(figure.locator(".ibp-error")).to_have_count(0)


def test_these_tests_hear_an_error_that_no_cell_shows(open_notebook, course):
    lab.write_notebook(course / "hidden.ipynb", FAILING_BUTTON)
    with closing(open_notebook("hidden.ipynb")) as notebook:
        notebook.run_all()
        notebook.page.get_by_role("button", name="Fail").click()
        notebook.settle()
        assert "ZeroDivisionError" in "".join(notebook.problems())
