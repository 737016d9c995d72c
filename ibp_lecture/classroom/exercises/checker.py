"""Say whether an answer is right, or what is likely to be wrong with it."""

from typing import Any

import numpy as np

from ibp_lecture.classroom.exercises.answers import EXERCISES
from ibp_lecture.classroom.exercises.exercise import Exercise


def check(name: str, answer: Any) -> None:
    """Say whether `answer` solves the named exercise, or how it is off."""
    if name not in EXERCISES:
        raise ValueError(f"there is no exercise {name!r}; the names are {list(EXERCISES)}")
    print(_verdict(EXERCISES[name], answer))


def _verdict(exercise: Exercise, answer: Any) -> str:
    if answer is None or answer is ...:
        return "Not answered yet."
    if exercise.cases is None:
        fault = _fault(answer, exercise.solution(), exercise.tolerance)
        return f"Not yet: {fault}." if fault else "Right."
    if not callable(answer):
        return "Not yet: pass the function itself, without calling it."

    for case in exercise.cases():
        expected = exercise.solution(*case)
        shown = ", ".join(f"<array {np.shape(x)}>" if np.ndim(x) else f"{x:g}" for x in case)
        try:
            result = answer(*case)
        except Exception as error:
            return f"Not yet: for ({shown}), your function raised {error!r}."
        if result is None or result is ...:
            return "Not answered yet: the function returns nothing."
        if fault := _fault(result, expected, exercise.tolerance):
            return f"Not yet: for ({shown}), {fault}."
    return "Right."


def _fault(answer: Any, expected: Any, tolerance: float) -> str:
    try:
        given, expected = np.asarray(answer, dtype=float), np.asarray(expected)
    except (TypeError, ValueError):
        return f"expected numbers, got {answer!r}"
    if given.shape != expected.shape:
        wanted = f"shape {expected.shape}" if expected.ndim else "a single number"
        return f"expected {wanted}, got shape {given.shape}"
    wrong = np.flatnonzero(~np.isclose(given, expected, rtol=tolerance, atol=1e-9))
    if not wrong.size:
        return ""
    got, want = given.flat[wrong[0]], expected.flat[wrong[0]]
    what = f"entry {wrong[0]} ({got:g})" if expected.ndim else f"{got:g}"
    if not np.isfinite(got):
        return f"{what} is not a finite number"
    how_far = f" by about {100 * abs(got / want - 1):.2g}%" if 0 < got * want < 2 * want**2 else ""
    return f"{what} is too {'high' if got > want else 'low'}{how_far}"
