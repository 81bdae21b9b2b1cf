"""The course's own labs, as handed out now and as 0.1.0 handed them out."""

import json
import zipfile

import pytest
from lab_support import LABS, ROOT, notebook, session, solutions
from scaling_lab import QUICKEST

from knnteach.running.grader import Grader
from knnteach.running.limits import Limits


def old_notebook(lab):
    with zipfile.ZipFile(ROOT / "tests/promises/0.1.0.zip") as archive:
        (name,) = (one for one in archive.namelist() if one.startswith(f"instructor/{lab}_"))
        return archive.read(name)


@pytest.mark.slow
@pytest.mark.parametrize("lab", LABS)
def test_a_missing_answer_costs_its_own_marks_and_no_others(lab, tmp_path):
    source = solutions(lab)
    with Grader(source, tmp_path, Limits(), 1, QUICKEST) as grader:

        def grade(**changes):
            return grader.grade(json.dumps(notebook(lab=lab, **changes)).encode(), {})

        assert grader.grade(old_notebook(lab), {}).score == source.max_score
        assert grade(blank=True).score == 0
        for name, task in source.tasks.items():
            result = grade(**{name: ""})
            assert (result.score, result.concerns) == (source.max_score - task.marks, ())


IN_PLACE = """
def distances_to(X, point, p=2):
    X = np.asarray(X, dtype=float)
    X -= point
    return abs(X).max(axis=1) if p is np.inf else (abs(X) ** p).sum(axis=1) ** (1 / p)
"""


def test_an_answer_that_changes_its_argument_is_named_where_that_breaks_another(capsys):
    names = session("lab1")
    exec(IN_PLACE, names)
    names["lab"].check("distances_to")
    assert capsys.readouterr().out.startswith("PASSED")
    names["lab"].check("FairKNN")
    assert "It calls distances_to, which changes its arguments" in capsys.readouterr().out


def test_no_later_cell_is_blamed_for_a_value(tmp_path):
    with Grader(solutions(), tmp_path, Limits(), 1, QUICKEST) as grader:
        result = grader.grade(json.dumps(notebook(distances_to=IN_PLACE)).encode(), {})
    assert result.score == solutions().max_score and not result.incidents
