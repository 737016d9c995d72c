"""Key press to picture, over a one-panel `interact` plot in the same notebook"""

import tempfile
from pathlib import Path
from statistics import median

import nbformat

from ibp_lecture.kit.course import copy_course
from tests import lab
from tests.benchmarks.measure import report

STEPS = 9
BASELINE = """
import matplotlib.pyplot as plt
from ipywidgets import interact
from ibp_lecture import sample_ibp

@interact(alpha=(5, 15, 0.1))
def baseline(alpha):
    _, ax = plt.subplots()
    ax.imshow(sample_ibp(alpha, 50), cmap="Greys", aspect="auto")
    ax.set(xlabel="Features", ylabel="Objects")
    plt.show()
"""


def time_sliders(notebook):
    """Each slider's median and the baseline's, taking turns. No slider position is seen twice."""
    baseline = notebook.page.locator(".widget-interact")
    for number, figure in enumerate(notebook.figures(), 1):
        for slider in lab.sliders(figure):
            name = f"figure {number}, {slider.locator('.widget-label').inner_text()}"
            yield (
                name,
                walk(notebook, figure, slider),
                walk(notebook, baseline, *lab.sliders(baseline)),
            )


def walk(notebook, output, slider):
    output.scroll_into_view_if_needed()
    notebook.page.wait_for_timeout(300)
    key, room = lab.longer_way(slider)
    times = [notebook.step(output, slider, key) for _ in range(min(STEPS, room))]
    for _ in times:  # back, so that the next slider starts from the figure's own values
        notebook.step(output, slider, "ArrowLeft" if key == "ArrowRight" else "ArrowRight")
    return median(times)


def run():
    ratios = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "course"
        copy_course(folder)
        with lab.serve_lab(folder, Path(name)) as address, lab.chromium() as browser:
            for path in sorted(folder.glob("*.ipynb")):
                stored = nbformat.read(path, as_version=4)
                stored.cells.append(nbformat.v4.new_code_cell(BASELINE))
                nbformat.write(stored, path)
                notebook = lab.Notebook(browser, address, path.name)
                notebook.run_all()
                names, ours, theirs = zip(*time_sliders(notebook), strict=True)
                for slider, time in zip(names, ours, strict=True):
                    slider = f"{path.name[:2]}, {slider}"
                    ratios[slider] = time / median(theirs)
                    report(slider, ratios[slider], f"{time:.0f} ms and {median(theirs):.0f} ms")
                notebook.close()

    lecture = [ratio for slider, ratio in ratios.items() if slider < "05"]
    report("Notebooks 1-4, median", median(lecture), at_most=0.6)
    report("Notebooks 1-4, slowest", max(lecture), at_most=1)
    report("Notebooks 5-7, slowest", max(r for s, r in ratios.items() if s > "05"), at_most=2)
