"""Notebook 5's ways to bring your own matrix, and the examples in the manual."""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from lessons import names_of, python_blocks
from refresh_notebooks import NOTEBOOKS
from scipy import io, sparse

from ibp_lecture import sample_stable_ibp
from ibp_lecture.inference import fit_ibp

ROOT = Path(__file__).parents[1]
Z = sample_stable_ibp(8, 0.4, 2, 40, rng=1)


def assert_same_fit(recipe, path):
    fit, clean = fit_ibp(names_of(NOTEBOOKS[4])[recipe](path)), fit_ibp(Z)
    assert (fit.alpha, fit.sigma, fit.c) == pytest.approx((clean.alpha, clean.sigma, clean.c))


@pytest.mark.parametrize("kind", [bool, int, float])
@pytest.mark.parametrize("sep", [",", ";", "\t"])
@pytest.mark.parametrize(
    "names",
    [[f"café {i}" for i in range(len(Z))], ["twin"] * len(Z), range(len(Z)), None],
    ids=["named", "repeated names", "numbered", "unnamed"],
)
def test_a_csv_table(kind, sep, names, tmp_path):
    table = pd.DataFrame(Z.astype(kind), index=names).add_prefix("word")
    text = table.to_csv(sep=sep, index=names is not None, lineterminator="\r\n")
    (tmp_path / "table.csv").write_bytes(f"{text}{sep * 3}\r\n\r\n".encode("utf-8-sig"))
    assert_same_fit("read_table", tmp_path / "table.csv")


@pytest.mark.parametrize("form", [np.asarray, np.float64, sparse.csc_array])
def test_a_mat_file(form, tmp_path):
    io.savemat(tmp_path / "matrix.mat", {"Z": form(Z)})
    assert_same_fit("read_matlab", tmp_path / "matrix.mat")


def test_a_folder_of_texts(tmp_path):
    for i, row in enumerate(Z):
        words = (f"Été{k}, été{k}!" for k in np.flatnonzero(row))
        (tmp_path / f"{i}.txt").write_text("\n".join(words), "utf-8")
    assert_same_fit("read_texts", tmp_path)


def test_the_manual_prints_what_it_says(capsys):
    """In `docs/api.md`, a comment after `print` is its output."""
    names, claims = {}, []
    with patch("ibp_lecture.classroom.live.outputs.display"):
        for code in python_blocks((ROOT / "docs/api.md").read_text("utf-8")):
            exec(code, names)
            claims += [x.split("  # ")[1] for x in code.splitlines() if x.startswith("print(")]
    assert claims
    assert capsys.readouterr().out.splitlines() == claims
