"""Notebooks, exercise names and pickles from the release keep working. See `released/`."""

import json
import pickle
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from lessons import cells, python_blocks
from playing import ask
from sklearn.datasets import load_iris
from sklearn.preprocessing import scale

from ibp_lecture import sample_stable_ibp
from ibp_lecture.classroom.live.figure import LiveFigure

RELEASED = Path(__file__).parent / "released"
RESULTS = json.loads((RELEASED / "results.json").read_text("utf-8"))


@pytest.fixture
def stored():
    return pickle.loads((RELEASED / "objects.pickle").read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.ipynb")), ids=lambda path: path.name[:2])
def test_a_students_copy_shows_the_same_and_accepts_the_same_answers(path, capsys):
    names = {}
    with patch("ibp_lecture.classroom.live.outputs.display") as display:
        for cell in cells(path):
            display.reset_mock()
            exec(cell.source if cell.cell_type == "code" else python_blocks(cell.source)[0], names)
            printed = capsys.readouterr().out
            if cell.cell_type != "code":
                assert printed.startswith("Right."), cell.source
                continue
            assert printed == "".join(output.get("text", "") for output in cell.outputs)
            then = [output.data.get("text/plain") for output in cell.outputs if "data" in output]
            now = [call.args[0].get("text/plain") for call in display.call_args_list]
            assert list(filter(None, now)) == list(filter(None, then))

    for figure in (x for x in names.values() if isinstance(x, LiveFigure)):
        first, *others = figure.start
        assert "url" in ask(figure, abs(first - 1), *others)


def test_a_pickled_fit(stored):
    fit = stored["fit"]
    assert [fit.alpha, fit.sigma, fit.c] == [RESULTS[name] for name in ("alpha", "sigma", "c")]
    assert list(stored["forecast"]) == RESULTS["forecast"]
    assert list(fit.forecast(200)) == pytest.approx(RESULTS["forecast"])
    Z = sample_stable_ibp(8, 0.4, 2, 60, rng=1)
    assert sum(fit.degree_check(Z).observed) == Z.shape[1]


def test_a_pickled_chain(stored):
    chain = stored["chain"]
    assert chain.n_features.tolist() == RESULTS["n_features"]
    assert chain.A.sum() == pytest.approx(RESULTS["A"])
    assert stored["snapshot"].A.sum() == pytest.approx(RESULTS["snapshot"])
    assert (chain.Z @ chain.A).shape == (20, stored["images"].X.shape[1])
    assert repr(chain)


def test_pickled_classifiers_predict_and_go_on_learning(stored):
    X, y = load_iris(return_X_y=True)
    X, expected = scale(X), RESULTS["probabilities"]
    for name in "batch", "half", "chunks":
        assert stored[name].predict_proba(X[::50]) == pytest.approx(np.array(expected[name]))
        assert (stored[name].decision_function(X).argmax(axis=1) == stored[name].predict(X)).all()
    whole = stored["half"].partial_fit(X[1::2], y[1::2])
    refitted = stored["unfitted"].fit(X, y)
    for model, name in (whole, "whole"), (refitted, "batch"):
        assert model.predict_proba(X[::50]) == pytest.approx(np.array(expected[name]), abs=2e-3)
