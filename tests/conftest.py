import gc
import os
from pathlib import Path

import pytest

BROWSER = Path(__file__).with_name("browser")

# Tests run side by side, so NumPy's own threads would only spin. Kernels inherit this too.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.suffix == ".ipynb" or item.path.is_relative_to(BROWSER):
            item.add_marker(pytest.mark.slow)
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    # The long groups go first, so that no process is left alone with one at the end.
    items.sort(key=lambda item: (group_of(item) != "course", not item.path.is_relative_to(BROWSER)))


def pytest_collection_finish():
    gc.freeze()  # each figure that is collected would otherwise cost a look at every test


def group_of(item):
    """A group stays in one process. A notebook's cells share a kernel, and a file its fixtures.

    All the tests that look inside the notebooks share one run of each.
    """
    looks_inside = {"names_of", "live_figures"} & set(dir(getattr(item, "module", None)))
    return "course" if looks_inside else f"{item.path.parent.name}-{item.path.stem}"
