import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ibp_lecture import matrices, sample_ibp

Z = np.array([[0, 1, 0, 0, 1], [0, 0, 0, 0, 0], [1, 1, 0, 0, 0], [1, 0, 0, 1, 1]])
FORMS = {
    "lists": np.ndarray.tolist,
    "bool": lambda Z: Z.astype(bool),
    "float32, Fortran order": lambda Z: np.asfortranarray(Z, np.float32),
    "objects": lambda Z: Z.astype(object),
    "frame": pd.DataFrame,
    "mixed frame": lambda Z: pd.DataFrame(Z).astype({0: bool, 1: float, 2: "Int64", 3: "boolean"}),
    "sparse frame": lambda Z: pd.DataFrame(Z).astype(pd.SparseDtype(int, 0)),
    "csr_matrix": sparse.csr_matrix,
    "stored zeros": lambda Z: sparse.coo_array((Z.ravel(), np.indices(Z.shape).reshape(2, -1))),
    **{f: getattr(sparse, f"{f}_array") for f in ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")},
}


@pytest.mark.parametrize("form", FORMS)
def test_summaries_of_every_form(form):
    given = FORMS[form](Z)
    assert matrices.object_degrees(given).tolist() == [2, 0, 2, 3]
    assert matrices.feature_degrees(given).tolist() == [2, 2, 0, 1, 2]
    assert matrices.growth(given).tolist() == [2, 2, 3, 4]
    ordered, order = matrices.left_ordered(given, return_order=True)
    assert order.tolist() == [1, 4, 0, 3]
    assert np.array_equal(sparse.csc_array(ordered).toarray(), Z[:, order])


def test_left_ordering_sorts_columnsas_binary_numbers():
    drawn = sample_ibp(8, 300, rng=0)

    def numbers(matrix):
        return [int("".join(map(str, column)), 2) for column in matrix.T.astype(int)]

    assert numbers(matrices.left_ordered(drawn)) == sorted(numbers(drawn), reverse=True)


@pytest.mark.parametrize("shape", [(0, 0), (3, 0), (0, 3), (3, 3)])
def test_matrices_without_ones(shape):
    assert matrices.left_ordered(np.zeros(shape)).shape == (shape[0], 0)
    assert matrices.growth(np.zeros(shape)).tolist() == [0] * shape[0]


def test_unsorted_indices_are_read_and_left_alone():
    given = sparse.csc_array(([1, 1], [2, 0], [0, 2]), shape=(3, 1))
    assert matrices.growth(given).tolist() == [1, 1, 1]
    assert given.indices.tolist() == [2, 0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([[0, 3]], r"a count \(3\) in row 0, column 1: binarise it with Z > 0"),
        (sparse.csr_array([[0, 0], [0, -1]]), r"a negative value \(-1\) in row 1, column 1"),
        ([[0.5]], "a fraction"),
        ([[1, np.nan]], r"missing value \(NaN\) in row 0, column 1: drop"),
        (sparse.csr_array([[np.inf]]), "infinity"),
        (pd.DataFrame({"a": [1, None]}, dtype="Int64"), "missing value .* row 1, column 'a'"),
        (pd.DataFrame({"a": [1], "name": ["x"]}), "text in row 0, column 'name' .* drop that"),
        ([[1, "x"]], "text in row 0, column 1"),
        ([[1, 0], [1]], "rows of equal length"),
        ([1, 0], "two-dimensional"),
        (np.ma.masked_equal([[1, 0]], 0), "masked"),
        (sparse.csr_array(([1], [7], [0, 1]), shape=(1, 2)), "index out of range"),
    ],
)
def test_errors_say_what_was_found(given, message):
    with pytest.raises(ValueError, match=message):
        matrices.feature_degrees(given)
