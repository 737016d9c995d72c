"""The projector view: no code, live sliders, and every figure within 1280 × 720."""

import re
from contextlib import closing

import lab
import pytest
from lessons import cells, each_notebook
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def address(browser, course, home):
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


def test_the_opened_page_needs_no_login_but_a_stranger_does(browser, address, home):
    with closing(browser.new_page()) as page:
        page.goto(address.split("?")[0])
        assert "/login" in page.url
        page.goto(re.search(r"opening (\S+)", (home / "server.log").read_text("utf-8"))[1])
        expect(page.get_by_text("01_indian_buffet_process.ipynb")).to_be_visible()
