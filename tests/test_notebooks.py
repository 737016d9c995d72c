"""What nbval cannot see: the notebooks' stored form, their other slider positions, and faults."""

import itertools
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import nbformat
import pytest
from lessons import cells, each_notebook, live_figures
from refresh_notebooks import NOTEBOOKS, WIDGET_VIEW

import ibp_lecture


@each_notebook
def test_stored_form(path):
    """If this fails after saving from JupyterLab, run `tests/refresh_notebooks.py`."""
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert "widgets" not in notebook.metadata
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for cell in code:
        assert all(
            out.output_type != "error" and out.get("name") != "stderr" for out in cell.outputs
        )
        assert all(WIDGET_VIEW not in out.get("data", {}) for out in cell.outputs)
        pictures = [out for out in cell.outputs if "image/png" in out.get("data", {})]
        assert len(pictures) == len(re.findall(r"^@(explore|still)", cell.source, re.MULTILINE))
        for picture in pictures:
            assert re.search(r"\d", picture.data["text/plain"]), "nbval needs a number to compare"
            assert " " in picture.metadata["image/png"]["alt"], "the function needs a docstring"


@each_notebook
def test_imported_names_are_public(path):
    source = "\n".join(cell.source for cell in cells(path))
    for module, name in re.findall(r"\b(coupled|datasets|matrices|textbook|theory)\.(\w+)", source):
        assert name in import_module(f"ibp_lecture.{module}").__all__


def positions(sliders):
    """Each slider alone at each of its ends, then every combination of ends."""
    start = {name: slider.index for name, slider in sliders.items()}
    ends = {name: (0, len(slider.options) - 1) for name, slider in sliders.items()}
    alone = [start | {name: end} for name in sliders for end in ends[name]]
    together = [
        dict(zip(ends, corner, strict=True)) for corner in itertools.product(*ends.values())
    ]
    return [*alone, *together, start]


def clipped_text(figure):
    page = figure.bbox.padded(1)
    texts = list(figure.texts)
    for ax in figure.axes:
        texts += [ax.title, *(ax.get_legend().texts if ax.get_legend() else [])]
        texts += [ax.xaxis.label, ax.yaxis.label] if ax.axison else []
    boxes = {text.get_text(): text.get_window_extent() for text in texts if text.get_text()}
    return [text for text, box in boxes.items() if page.count_contains(box.corners()) < 4]


@each_notebook
def test_figures_at_the_ends_of_their_sliders(path):
    assert live_figures(path)
    for name, figure in live_figures(path).items():
        sliders = {
            k: control for k, control in figure._controls.items() if hasattr(control, "options")
        }
        first = figure._canvas.png()
        for position in positions(sliders):
            for key, index in position.items():
                sliders[key].index = index
                assert figure._shown == figure._values(), figure._notice.value
            where = f"{name} at {figure._shown}"
            assert not re.search(r"\b(nan|inf)\b", figure._summary), where
            assert figure._canvas._reusable, f"{where} cannot be blitted"
            figure._canvas.figure.draw_without_rendering()
            assert clipped_text(figure._canvas.figure) == [], where
        figure._render(run=True)
        assert figure._canvas.png() == first, f"{name} depends on where its sliders have been"


@pytest.mark.parametrize("file", ["samplers.py", "coupled.py"])
@pytest.mark.parametrize("path", NOTEBOOKS[:4], ids=lambda path: path.name[:2])
def test_nbval_catches_an_alpha_twenty_percent_off(path, file, tmp_path):
    # A kernel imports from its notebook's folder first, so it finds this faulty package.
    faulty = shutil.copytree(Path(ibp_lecture.__file__).parent, tmp_path / "ibp_lecture") / file
    source, faults = re.subn(
        r"(check_process|ALPHA\.check)\(alpha", r"\1(1.2 * alpha", faulty.read_text("utf-8")
    )
    assert faults
    faulty.write_text(source, "utf-8")
    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-x"]
    run = subprocess.run([*nbval, shutil.copy(path, tmp_path)], cwd=tmp_path, capture_output=True)
    assert run.returncode == 1
    assert b"Cell outputs differ" in run.stdout, run.stdout.decode()
