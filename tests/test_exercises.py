"""Every worked solution passes its check, and a wrong answer is told how it is off."""

import re

import numpy as np
import pytest
from lessons import cells, each_notebook, names_of, python_blocks
from refresh_notebooks import NOTEBOOKS

from ibp_lecture.classroom import check
from ibp_lecture.classroom.exercises import checker as exercises


def too_high(answer):
    if callable(answer):
        return lambda *case: too_high(answer(*case))
    return 1.25 * np.asarray(answer)


@each_notebook
def test_solutions_pass_and_wrong_answers_do_not(path, capsys):
    def check_three_ways(name, answer):
        for attempt in answer, too_high(answer), None:
            check(name, attempt)

    names = names_of(path) | {"check": check_three_ways}
    for solution in cells(path, "solution"):
        (code,) = python_blocks(solution.source)
        capsys.readouterr()
        exec(code, names)
        right, wrong, unanswered, *_ = capsys.readouterr().out.splitlines()
        assert right == "Right.", code
        assert re.fullmatch(r"Not yet: .* is too (high|low) by about 2[4-6]%\.", wrong)
        assert unanswered == "Not answered yet."


@each_notebook
def test_each_exercise_has_a_folded_hint_and_solution(path):
    every, kinds = cells(path), set()
    for answer in cells(path, "exercise"):
        question, _, solution = every[every.index(answer) - 1 :][:3]
        kinds.add(re.match(r"\*\*\d\. (\w+)\.\*\*", question.source)[1])
        assert "<details><summary>Hint</summary>" in question.source
        assert solution.source.startswith("<details><summary>Solution</summary>")
        assert solution.metadata.tags == ["solution"]
        assert answer.outputs[0].text.startswith("Not answered yet")
    assert kinds == {"Derive", "Code", "Explore"}


def test_every_check_is_used_once():
    source = "".join(cell.source for path in NOTEBOOKS for cell in cells(path, "exercise"))
    assert sorted(re.findall(r'check\("(.*?)"', source)) == sorted(exercises.EXERCISES)


@pytest.mark.parametrize(
    ("name", "answer", "verdict"),
    [
        ("expected dishes", "many", "expected numbers, got 'many'"),
        ("expected dishes", [44.99, 1], "expected a single number"),
        ("expected dishes", np.nan, "not a finite number"),
        ("used columns", (19.99, 21), "entry 1 (21) is too low"),
        ("doubling", 4542, "pass the function itself"),
        ("doubling", lambda n: 1 / 0, "for (50), your function raised ZeroDivisionError"),
        ("doubling", lambda n: 4542, "for (10), 4542 is too high"),
    ],
)
def test_odd_answers_are_explained(name, answer, verdict, capsys):
    check(name, answer)
    assert verdict in capsys.readouterr().out
