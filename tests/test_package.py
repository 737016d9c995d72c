"""The package's shape, and the examples in its docstrings."""

import ast
import doctest
import inspect
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import ibp_lecture

MODULES = [module.name for module in pkgutil.walk_packages(ibp_lecture.__path__, "ibp_lecture.")]
LAYERS = {"kit": 3, "classroom": 2, "inference": 1, "bpm": 1}  # the models are layer 0
MODELS = ["", ".bipartite", ".coupled", ".matrices", ".textbook", ".theory", ".inference", ".bpm"]


def layer(module):
    return LAYERS.get(f"{module}.".split(".")[1], 0)


def source_of(module):
    path = Path(ibp_lecture.__file__).parents[1].joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text("utf-8")


@pytest.mark.parametrize("module", [name for name in MODULES if "  >>> " in source_of(name)])
def test_docstring_examples(module):
    failed, tried = doctest.testmod(import_module(module))
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize("name", MODELS)
def test_each_public_function_has_an_example(name):
    module = import_module(f"ibp_lecture{name}")
    functions = filter(inspect.isfunction, (getattr(module, name) for name in module.__all__))
    assert [function.__name__ for function in functions if ">>>" not in function.__doc__] == []


def test_imports_run_one_way_and_take_no_private_name():
    for module in MODULES:
        nodes, ours = list(ast.walk(ast.parse(source_of(module)))), set()
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("ibp_lecture"):
                for name in (alias.name for alias in node.names):
                    ours.add(name)
                    assert not name.startswith("_"), (module, name)
                    assert layer(f"{node.module}.{name}") <= layer(module), (module, name)
        for node in nodes:
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in ours:
                assert node.attr[0] != "_" or node.attr.endswith("__"), (module, node.attr)


def test_importing_the_models_loads_nothing_heavy():
    code = "import sys, ibp_lecture; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "scipy" in loaded
    assert not {"numba", "sklearn", "matplotlib", "ipywidgets"} & set(loaded)
