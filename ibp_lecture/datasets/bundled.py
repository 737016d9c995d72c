"""The bundled corpus, and generated teaching data."""

from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ibp_lecture import inputs
from ibp_lecture.parameters import MAX_COUNT, Parameter, Rng, count, make_rng

__all__ = ["load_speeches", "make_images"]

_NOISE = Parameter("noise", float, "a finite number >= 0", lambda x: x >= 0)
_SHAPES = """
    .#....  ...###  ......  ......
    ###...  ...#.#  ......  ......
    .#....  ...###  ......  ......
    ......  ......  #.....  ...###
    ......  ......  ##....  ....#.
    ......  ......  ###...  ....#.
"""


class Speeches(NamedTuple):
    Z: csr_array  # paragraphs by words: does the paragraph use the word?
    words: np.ndarray
    speaker: np.ndarray
    speech: np.ndarray


class Images(NamedTuple):
    X: np.ndarray  # one image a row
    Z: np.ndarray  # which shapes each image has
    A: np.ndarray  # one shape a row


def load_speeches() -> Speeches:
    """The State of the Union addresses of Washington, Lincoln, Kennedy and Obama.

    Rows are the paragraphs of 30 words or more, in order. The texts are in the public domain,
    and come from Gerhard Peters and John T. Woolley, The American Presidency Project, UC Santa
    Barbara. `data/build_speeches.py` rebuilds the file.
    """
    with (files("ibp_lecture") / "data/speeches.npz").open("rb") as file, np.load(file) as stored:
        indices, words = stored["indices"].astype(np.int32), stored["words"]
        Z = csr_array((np.ones(indices.size, bool), indices, stored["indptr"]))
        return Speeches(Z, words, stored["speaker"], stored["speech"])


def make_images(
    n: int = 100, noise: float = 0.5, *, shapes: ArrayLike | None = None, rng: Rng = None
) -> Images:
    """n images, each holding each shape with probability 1/2, plus noise of that sd.

    `shapes` has one flattened image a row; by default, four of 6 × 6 pixels.
    """
    if shapes is None:
        pixels = np.array([list(row) for row in _SHAPES.split()]) == "#"
        shapes = pixels.reshape(6, 4, 6).swapaxes(0, 1).reshape(4, 36)
    A, rng = inputs.as_numbers(shapes, "shapes").astype(float), make_rng(rng)
    n = count("n", most=MAX_COUNT // max(*A.shape, 1)).check(n)
    Z = rng.random((n, len(A))) < 0.5
    return Images(Z @ A + _NOISE.check(noise) * rng.standard_normal((n, A.shape[1])), Z, A)
