"""The course's four labs and its lessons' tasks, as their sources define them."""

import json
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager, suppress
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from lab_answers import ANSWERS
from lab_support import LABS, ROOT, session, solutions

from knnlab.export.solutions import SOLUTION
from knnlab.labs import Lab
from knnlab.labs.attempt import attempt
from knnlab.labs.exercise import bundled_checks, read_checks
from knnlab.labs.judging import judge
from knnlab.labs.values import plain, same, unpack
from knnteach.handout import handout_files
from knnteach.keys import make_checks
from knnteach.source import read_source

LESSONS = [path for path in ROOT.glob("notebooks/*.ipynb") if b"Practice(" in path.read_bytes()]
EXERCISES = [(lab, name) for lab in LABS for name in solutions(lab).tasks]
STORED = json.loads(Path(__file__).with_name("personal_0.1.0.json").read_bytes())
# Written by a model that saw the exercises' texts, but not their cases or solutions.
VARIED = json.loads(Path(__file__).with_name("varied_answers.json").read_bytes())
kernel = cache(session)


@cache
def checks(lab, secret="for the tests"):
    return make_checks(solutions(lab), secret)


@contextmanager
def answering(lab, answer):
    names = kernel(lab)
    before = dict(names)
    try:
        exec(answer, names)
        yield names
    finally:
        names.clear()
        names.update(before)


def graded(lab, name, answer, *secret):
    check = checks(lab, *secret)[name]
    with answering(lab, answer) as names:
        return judge(check, attempt(check.exercise, names), "s1")


def comparable(text):
    """Return a generated file's data, without the error messages that vary with numpy's version."""
    return json.loads(text, object_hook=lambda one: {k: one[k] for k in one if k != "pattern"})


def assert_up_to_date(path, data, source):
    command = (
        f"knnlab handout {source.path.relative_to(ROOT)} --out {path.parent.relative_to(ROOT)}"
    )
    is_current = same(comparable(path.read_bytes()), comparable(data), 1e-9)
    assert is_current, f"{path.name} is out of date. Run: {command}"


@pytest.mark.parametrize("lab", LABS)
def test_the_handout_and_its_checks_are_what_the_source_gives(lab):
    out = ROOT / "notebooks/labs"
    for name, data in handout_files(solutions(lab), checks(lab), out).items():
        assert_up_to_date(out / name, data, solutions(lab))


@pytest.mark.parametrize("path", sorted(LESSONS), ids=lambda path: path.stem)
def test_a_lessons_checks_are_what_it_gives(path):
    source, out = read_source(path), ROOT / "notebooks/checks"
    name = f"{source.name}.checks.json"
    assert_up_to_date(out / name, handout_files(source, make_checks(source), out)[name], source)


@pytest.mark.parametrize("lab", LABS)
def test_what_students_get_holds_no_solution_and_no_secret_case(lab):
    source = solutions(lab)
    files = [*ROOT.glob("knnlab/labs/*.py"), *ROOT.glob(f"notebooks/labs/{lab}*")]
    handed = "".join(path.read_text("utf-8") for path in files).replace('\\"', '"')
    for task in source.tasks.values():
        lines = [line.strip() for m in SOLUTION.finditer(task.code) for line in m[0].splitlines()]
        assert max((line for line in lines if "lab.mine" not in line), key=len) not in handed
    assert not any(one.model_answer[:50] in handed for one in source.questions.values())
    assert '"secret":true' not in handed and "lab.define(" not in str(source.handout())


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_two_right_answers_pass_the_check_and_earn_full_marks(lab, name, capsys):
    for answer in (solutions(lab).tasks[name].code, ANSWERS[name]):
        assert graded(lab, name, answer).share == 1
        with answering(lab, answer) as names:
            names["lab"].check(name)
        assert capsys.readouterr().out.startswith("PASSED")


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_blank_and_hard_coded_answers_earn_nothing(lab, name):
    source, check = solutions(lab), checks(lab)[name]
    (blank,) = (c for c in source.handout()["cells"] if c["id"] == source.tasks[name].solution.id)
    outcome = graded(lab, name, "".join(blank["source"]))
    assert (outcome.fault, outcome.share) == ("blank", 0)
    if check.exercise.kind == "function":
        pairs = list(zip(check.exercise.cases, check.key.right, strict=True))
        for guess in {case.group: right for case, right in pairs}.values():
            calls = [{"result": guess if case.secret else right} for case, right in pairs]
            outcome = judge(check, {"calls": calls, "banned": [], "words": ""}, "")
            assert (outcome.fault, outcome.share) == ("secret", 0)


def trivial_results(arguments):
    """Return expressions that anyone might try, without reading the task."""
    forms = ["{}", "{}[0]", "{}[-1]", "len({})", "min({})", "max({})", "sum({})", "sorted({})"]
    positions = ["{}[{}]", "{}[{} - 1]", "max({}[:{}])", "min({}[:{}])", "{} - {}", "{} < {}"]
    return [
        *["0", "1", "True", "[]", "'A'"],
        *(form.format(name) for name in arguments for form in forms),
        *(form.format(*pair) for pair in permutations(arguments, 2) for form in positions),
    ]


@pytest.mark.parametrize(
    "path", sorted([*LESSONS, *ROOT.glob("instructor/*.ipynb")]), ids=lambda path: path.stem
)
def test_no_trivial_answer_passes(path):
    for name, check in read_checks(bundled_checks(read_source(path).name)).items():
        pairs = list(zip(check.exercise.cases, check.key.right, strict=True))
        for result in trivial_results(pairs[0][0].arguments) * (check.exercise.kind == "function"):
            with suppress(TypeError, ValueError, LookupError):
                given = (eval(result, unpack_all(case)) for case, _ in pairs)
                passes = all(
                    same(plain(a), b, 1e-5) for a, (_, b) in zip(given, pairs, strict=True)
                )
                assert not passes, (name, result)


def unpack_all(case):
    return {name: unpack(data) for name, data in case.arguments.items()}


@pytest.mark.parametrize("lab", LABS)
def test_varied_right_answers_pass_and_varied_wrong_ones_are_named(lab):
    for answer in (one for one in VARIED["right"] if one["lab"] == lab):
        assert graded(lab, answer["name"], answer["code"]).passed, answer
    for answer in (one for one in VARIED["wrong"] if one["lab"] == lab):
        (hint,) = graded(lab, answer["name"], answer["code"]).hints
        assert hint.startswith(answer["hint"]), answer


@pytest.mark.slow
@pytest.mark.parametrize("lab", LABS)
def test_no_mark_depends_on_the_seed(lab):
    for answer in (one for one in VARIED["right"] + VARIED["wrong"] if one["lab"] == lab):
        outcomes = [graded(lab, answer["name"], answer["code"], f"seed {n}") for n in range(5)]
        assert len({outcome.share for outcome in outcomes}) == 1, answer
        assert outcomes[0].passed == ("hint" not in answer), answer


COUNT_RIGHT = """
from collections import Counter
def count_right(train, test, k, n):
    score = 0
    for record in test:
        far = [sum((a - b) ** 2 for a, b in zip(row[:n], record)) for row in train]
        order = sorted(range(len(far)), key=lambda at: far[at])
        votes = [train[at][-1] for at in order[:k]]
        score += min(votes, key=lambda label: (-votes.count(label), label)) == record[-1]
    return score
"""
SORT = "sorted(range(len(far)), key=lambda at: far[at])"
VOTE = "min(votes, key=lambda label: (-votes.count(label), label))"


@pytest.mark.parametrize(
    ("right", "wrong", "hint", "group"),
    [
        (SORT, "np.argsort(far)", "np.argsort may", "tied rows"),
        (SORT, "[far.index(x) for x in sorted(far)]", "list.index", "tied rows"),
        ("far[at])", "(far[at], train[at][-1]))", "(distance, label)", "tied rows"),
        (VOTE, "max(set(votes), key=votes.count)", "A set has", "a tied vote"),
        (VOTE, "Counter(votes).most_common()[0][0]", "nearest voter", "a tied vote"),
        (
            "(-votes.count(label), label)",
            "(-votes.count(label), ord(label) % 3)",
            "",
            "a tied vote",
        ),
    ],
)
def test_a_wrong_tie_rule_earns_most_marks_and_a_true_hint(right, wrong, hint, group):
    outcome = graded("lab4", "count_right", COUNT_RIGHT.replace(right, wrong))
    assert outcome.share > 0.8
    assert [name for name, passed in outcome.groups.items() if not passed] == [group]
    assert [hint in named for named in outcome.hints] == ([True] if hint else [])


def test_a_classifier_with_no_tie_rules_earns_most_marks():
    answer = """
class FairKNN:
    def __init__(self, k, p, weighted):
        self.k = k
    def fit(self, X, y):
        self.X, self.y = X, y
        return self
    def predict(self, Q):
        near = [list(self.y[np.argsort(((self.X - q) ** 2).sum(1))[: self.k]]) for q in Q]
        return [max(sorted(votes), key=votes.count) for votes in near]
"""
    assert 0.6 < graded("lab1", "FairKNN", answer).share < 0.9


@pytest.mark.parametrize(
    ("right", "fixed"),
    [
        ("min(np.unique(y), key=list(y).count)", '"rare"'),
        ("KNNClassifier(k)", "KNNClassifier(5)"),
        ("in np.unique(folds)", "in (0, 1)"),
    ],
)
def test_oversampling_with_a_fixed_setting_fails_its_check(right, fixed):
    answer = solutions("lab3").tasks["oversampled_predictions"].code.replace(right, fixed)
    assert graded("lab3", "oversampled_predictions", answer).fault == "wrong"


def test_a_formula_with_other_rounding_errors_spoils_no_later_check(capsys):
    answer = """
def distances_to(X, point, p=2):
    d = np.abs(np.asarray(X, float) - point)
    top = d.max(axis=1)
    scaled = d / np.where(top > 0, top, 1)[:, None]
    return top if p == np.inf else top * (scaled**p).sum(axis=1) ** (1 / p)
"""
    assert (
        graded("lab1", "distances_to", answer).passed and graded("lab1", "FairKNN", answer).passed
    )


def test_a_slip_of_one_in_a_personal_answer_is_given_no_name():
    check, right = checks("lab1")["third_nearest"], STORED["third_nearest"]["right"]
    for student in map(str, range(40)):
        mine = np.array([right[at] for at in check.exercise.picks(student)])
        for slip in [*np.eye(3), *-np.eye(3), 1, -1]:
            outcome = judge(check, {"value": (mine + slip).tolist()}, student)
            assert (outcome.fault, outcome.hints, outcome.share) == ("wrong", (), 0)


@pytest.mark.parametrize("name", STORED)
def test_personal_data_and_answers_are_those_of_version_0_1(name):
    """Version 0.1 wrote the stored file: its results, picks, and a checksum of each case."""
    stored = STORED[name]
    check = checks(stored["lab"])[name]
    for case, checksum in zip(check.exercise.cases, stored["data"], strict=True):
        arrays = [np.ravel(unpack(data)) for data in case.arguments.values()]
        sums = [array @ np.arange(len(array)) for array in arrays if array.dtype.kind != "U"]
        assert sum(sums) == pytest.approx(checksum, abs=1e-3)
    assert all(check.exercise.picks(id) == picks for id, picks in stored["picks"].items())
    for student in map(str, range(100)):
        typed = [stored["right"][at] for at in check.exercise.picks(student)]
        assert judge(check, {"value": typed}, student).passed
    assert not judge(check, {"value": typed}, "someone else").passed
    assert Lab("lab1", "2023010104").seed == 359211


@pytest.mark.parametrize("lab", LABS)
def test_an_answered_notebook_of_version_0_1_passes_its_checks(lab, capsys):
    with zipfile.ZipFile(ROOT / "tests/promises/0.1.0.zip") as old:
        (name,) = (one for one in old.namelist() if f"instructor/{lab}_" in one)
        cells = json.loads(old.read(name))["cells"]
    names = {}
    for text in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        if re.search(r"= Lab\(|SOLUTION|check_all", text):
            exec(text, names)
    assert capsys.readouterr().out.count("PASSED") == len(solutions(lab).tasks)


def test_checks_import_neither_the_grader_nor_the_slow_libraries():
    script = """
import sys
import knnlab.export.solutions
assert "numpy" not in sys.modules
from knnlab.labs import Lab
Lab("lab1", 7).check_all()
assert not {"pandas", "sklearn", "matplotlib", "knnteach"} & set(sys.modules)
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert said.stdout.count(b"NOT YET") == 7


def test_a_model_that_keeps_its_earlier_predictions_fails():
    answer = """
class Remembering(FairKNN):
    def predict(self, queries):
        self.said = [*getattr(self, "said", []), *super().predict(queries)]
        return self.said
FairKNN = Remembering
"""
    assert not graded("lab1", "FairKNN", answer).passed
    assert graded("lab1", "FairKNN", answer.replace('*getattr(self, "said", []), ', "")).passed
