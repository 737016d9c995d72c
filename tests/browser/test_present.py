"""The projector view: no code, live sliders, and every figure within 1280 × 720."""

from contextlib import closing

import lab
import pytest
from lessons import cells, each_notebook
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def address(browser, course, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with lab.serve([lab.COMMAND, "present", course], course, home) as url:
        yield url


@each_notebook
def test_figures_are_live_and_fit_the_screen(path, browser, address):
    tab = lab.Tab(browser, address, f"voila/render/{path.name}")
    with closing(tab.page) as page:
        live = sum("@explore" in cell.source for cell in cells(path))
        expect(page.locator(".ibp-figure img")).to_have_count(live)
        expect(page.get_by_text("@explore")).to_have_count(0)
        for figure in tab.figures():
            slider = lab.sliders(figure)[0]
            tab.step(figure, slider, lab.longer_way(slider)[0])
            box = figure.bounding_box()
            assert box["height"] <= 720
            assert 0 <= box["x"] <= box["x"] + box["width"] <= 1280
        assert tab.problems() == []
