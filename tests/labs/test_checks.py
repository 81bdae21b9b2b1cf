"""Groups, part marks, hints and the words of a check, on a small lab of another subject."""

import json
import re
from dataclasses import replace

import pytest
from IPython.core.interactiveshell import InteractiveShell
from lab_support import code, guide_cells, markdown, write_source

from knnlab.labs import Lab
from knnlab.labs.attempt import attempt
from knnlab.labs.exercise import Clue
from knnlab.labs.judging import judge
from knnlab.labs.wording import headline
from knnteach.handout import write_handout
from knnteach.keys import make_checks
from knnteach.source import read_source

MIDDLE = "def middle(v):\n    s = sorted(v)\n    return (s[len(s) // 2] + s[~(len(s) // 2)]) / 2"
MORE = [
    markdown("<!-- exercise: thirds -->\n## Thirds (2 marks)"),
    code("""def thirds(values, sign):
    # BEGIN SOLUTION
    return sign * (np.array(values) - middle(values)) / 3
    # END SOLUTION"""),
    code("""cases = lab.define("thirds")
cases.group("plus")(lambda rng: {"values": rng.randint(0, 99, 3).tolist(), "sign": 1})
cases.group("minus")(lambda rng: {"values": rng.randint(0, 99, 3).tolist(), "sign": -1})
cases.examples("all equal", {"values": [4, 4, 4, 4, 4], "sign": 1}, {"values": [2], "sign": 1})
cases.mistake("Use the sign.", "sign * ", "")
cases.mistake("Divide by three.", "/ 3", "/ 2")
cases.mistake("Too far.", "middle(values)", "values[9]")"""),
    markdown("<!-- exercise: largest -->\n## Largest (1 mark)"),
    code("""def largest(values):
    # BEGIN SOLUTION
    return thirds(values, 1).max()
    # END SOLUTION"""),
    code("""cases = lab.define("largest")
cases.group("any")(lambda rng: {"values": rng.randint(0, 99, 3).tolist()})
cases.mistake("You halved it.", ".max()", ".max() * 1.5")"""),
    markdown("<!-- exercise: totals -->\n## Totals (1 mark)"),
    code("""cases = lab.define("totals")
cases.personal(9)(lambda rng: {"prices": rng.randint(1000, 2000, 4)})
cases.mistake("You doubled it.", ".sum()", ".sum() * 2")
cases.mistake("One too many.", ".sum()", ".sum() + 1")"""),
    code("""# BEGIN SOLUTION
totals = [prices.sum() for (prices,) in lab.mine("totals")]
# END SOLUTION"""),
    markdown("<!-- exercise: word -->\n## A word (1 mark)"),
    code('# BEGIN SOLUTION\nword = "median"\n# END SOLUTION'),
    code('lab.define("word").mistake("An outlier moves that.", "median", "mean")'),
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    source = read_source(write_source(folder / "median.ipynb", guide_cells() + MORE))
    write_handout(source, folder / "out")
    return source


@pytest.fixture(scope="module")
def checks(source):
    return make_checks(source, "a secret")


@pytest.fixture
def names(source):
    """The variables of a student who has every answer right."""
    names = {
        "__name__": "__main__",
        "Lab": Lab,
        "path": source.path.parent / "out/median.checks.json",
    }
    exec('import numpy as np\nlab = Lab("median", "s1", checks=path)', names)
    for task in source.tasks.values():
        exec(task.code, names)
    return names


@pytest.fixture
def grade(checks, names):
    def run(name, answer):
        exec(answer, names)
        return judge(checks[name], attempt(checks[name].exercise, names), "s1")

    return run


@pytest.fixture
def check(names, capsys):
    def run(name, answer=""):
        exec(answer, names)
        capsys.readouterr()
        names["lab"].check(name)
        return " ".join(capsys.readouterr().out.split())

    return run


def reply(check, wrong=(), result=-1):
    rights = enumerate(check.key.right)
    calls = [{"result": result if at in wrong else right} for at, right in rights]
    extra = {"printed": "", "changed": []}
    return {"calls": [call | extra for call in calls], "banned": [], "words": "np argsort"}


def test_marks_go_by_the_weight_of_the_groups_that_pass(grade):
    assert grade("middle", MIDDLE).marks(2.5) == 2.5
    outcome = grade("middle", "def middle(v): return sorted(v)[len(v) // 2]")
    assert outcome.groups == {"an odd count": True, "an even count": False}
    assert (outcome.share, outcome.marks(2.5), outcome.passed) == (0.75, 1.88, False)
    assert outcome.hints == ("An even count has two middle values.",)


def test_public_and_secret_cases_have_the_same_groups_and_only_the_secret_ones_change(
    source, checks
):
    one, other = checks["middle"].exercise.cases, make_checks(source, "b")["middle"].exercise.cases
    assert [case.secret for case in one] == [False] * 16 + [True] * 32
    assert [case.group for case in one[::8]] == [case.group for case in other[::8]]
    assert {case.group for case in one[16:]} == {case.group for case in one[:16]}
    assert one[:16] == other[:16] and not any(case in one for case in other[16:])


@pytest.mark.parametrize(
    ("wrong", "fault", "share"),
    [(range(16, 20), "", 1), (range(16, 21), "secret", 0.25), ([0], "wrong", 0.25)],
)
def test_a_group_takes_every_public_case_and_most_secret_ones(checks, wrong, fault, share):
    outcome = judge(checks["middle"], reply(checks["middle"], wrong), "")
    assert (outcome.fault, outcome.share) == (fault, share)
    assert (outcome.example is None) == (fault != "wrong")


def test_a_group_that_a_guess_passes_counts_only_beside_another(grade):
    outcome = grade("thirds", "def thirds(values, sign): return [0] * len(values)")
    assert outcome.groups["all equal"] and outcome.share == 0
    unsigned = "def thirds(v, sign): return (np.array(v) - middle(v)) / 3"
    assert grade("thirds", unsigned).share == pytest.approx(2 / 3)


def test_a_failure_shows_the_smallest_case_with_both_results_and_what_was_printed(check):
    answer = (
        "def thirds(v, sign):\n    print('saw', v)\n    return (np.array(v) - middle(v)) / 3 * sign"
    )
    said = check("thirds", answer + " + (len(set(v)) == 1)")
    assert said == (
        'NOT YET thirds. It fails on "all equal". The smallest failing case of "all equal": '
        "def failing_case(): values = [2] sign = 1 return thirds(values, sign) failing_case() "
        "Right result: [0.0] Your result: [1.0] "
        "It printed: saw [2]"
    )


def test_nothing_of_a_secret_case_is_passed_on(checks, names):
    exec("def middle(v):\n    print(v)\n    raise ValueError(v)", names)
    calls = attempt(checks["middle"].exercise, names)["calls"]
    assert all(call.keys() == {"result"} for call in calls[16:]) and calls[0]["printed"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("...", "NOT YET thirds. There is no answer yet."),
        ("print(values)", "The function returns nothing."),
        ("return 1.0", "That is a single number. A list, tuple or array of length 3 is wanted."),
        ("return (x for x in values)", "an object of type generator"),
        ("return values[9]", "Too far."),
        ("return np.array(values)[9]", "The answer stops with IndexError."),
        ("return values[9]", "in thirds, line 2 of its cell"),
        ("raise SystemExit", "stops with SystemExit"),
        ("values.sort(); return values", "also changed its argument values"),
        ("return np.round(sign * (np.array(values) - middle(values)) / 3, 2)", "are rounded"),
        (
            "return list(sign * (np.array(values) - middle(values)) / 3)",
            "PASSED thirds. It returns",
        ),
        ("max = 3; return max(values)", "The name max has been reused"),
    ],
)
def test_what_a_check_says(check, body, said):
    assert said in check("thirds", f"def thirds(values, sign):\n    {body}")


def test_one_of_two_mistakes_is_named_from_the_group_that_it_explains(grade):
    answer = "def thirds(v, sign): return (np.array(v) - middle(v)) / 2"
    assert grade("thirds", answer).hints == ("Divide by three.",)
    outcome = grade("thirds", answer.replace("/ 2", "/ 3.01"))
    assert outcome.hints == () and not outcome.rounded


def test_a_match_on_whole_numbers_in_one_group_is_not_enough_to_name_a_mistake(grade):
    assert grade("middle", "def middle(v): return v[2] if len(v) % 2 else -1").hints == ()


@pytest.mark.parametrize(
    ("clues", "result", "hints"),
    [
        ([Clue("A", ["an odd count"], "argsort", "stable")], -1, ("A",)),
        ([Clue("A", ["an odd count"], "argsort", "stable")], {"!error": "KeyError"}, ()),
        ([Clue("A", ["an odd count"], "sort", "")], -1, ()),
        ([Clue("A", ["an odd count"], "argsort", "np")], -1, ()),
        ([Clue("A", ["an even count"], "argsort", "")], -1, ()),
        ([Clue("A", ["an odd count"], "argsort", ""), Clue("B", ["an odd count"], "", "")], -1, ()),
    ],
)
def test_a_clue_needs_its_groups_and_its_words_and_no_rival(checks, clues, result, hints):
    check = replace(checks["middle"], key=replace(checks["middle"].key, clues=clues))
    assert judge(check, reply(check, [0], result), "").hints == hints


def test_a_reused_name_is_named(check):
    assert "The name middle has been reused" in check("middle", "middle = middle([1, 2])")
    assert "The name middle has been reused" in check("thirds")
    assert "The name sorted has been" in check("middle", MIDDLE + "\nsorted = np.float64(3)")


def test_an_earlier_mistake_is_not_blamed_on_a_later_answer(check):
    said = check("largest", "def thirds(v, sign): return sign * (np.array(v) - middle(v)) / 2")
    assert "It needs thirds, which must pass first." in said and "halved" not in said
    said = check("largest", "def thirds(v, sign): return [sign * (x - middle(v)) / 3 for x in v]")
    assert "It needs thirds, which returns a list" in said


def test_a_personal_answer_is_judged_whole_and_never_revealed(check, checks, grade, names):
    right = [int(total) for total in names["totals"]]
    assert check("totals", f"totals = {tuple(map(float, right))}").startswith("PASSED")
    said = check("totals", f"totals = {[right[0], 5, right[2]]}")
    assert said == "NOT YET totals. That is not the right answer. For your case 2, you gave 5"
    assert grade("totals", "").share == 0
    assert not re.search(rf"\b{right[1]}\b", str(checks["totals"].key))
    assert "length 3 is wanted" in check("totals", f"totals = {right[:2]}")
    assert "no answer yet" in check("totals", "totals = [..., ..., ...]")


def test_a_personal_mistake_is_named_unless_it_could_be_a_slip(grade):
    assert grade("totals", "right = np.array(totals); totals = right * 2").hints
    assert grade("totals", "totals = right * [2, 2, 1]").hints == ()
    assert grade("totals", "totals = right + 1").hints == ()


def test_an_answer_may_be_one_value(check, names):
    assert check("word").startswith("PASSED") and names["lab"].passed("word")
    assert "An outlier moves that. You gave 'mean'" in check("word", "word = 'mean'")
    assert not names["lab"].passed("word") and not names["lab"].passed("middle")


def test_an_id_picks_the_same_data_however_it_is_typed(checks):
    picks = checks["totals"].exercise.picks
    assert picks("ab12") == picks(" ＡＢ１２ ") != picks("ab13")


@pytest.mark.parametrize("forged", [{}, {"calls": [], "banned": []}, {"calls": 3, "banned": 3}])
def test_a_malformed_reply_gets_no_mark(checks, forged):
    with pytest.raises(ValueError):
        judge(checks["middle"], forged, "")


def test_only_built_in_errors_are_passed_on(checks):
    outcome = judge(checks["middle"], reply(checks["middle"], [0], {"!error": "<b>"}), "")
    assert headline(outcome).startswith("The answer stops with Exception.")


def test_missing_and_damaged_checks_are_explained(tmp_path):
    with pytest.raises(ValueError, match="There is no x.checks.json .* It came with this notebook"):
        Lab("lab1", "s1", checks=tmp_path / "x.checks.json")
    (tmp_path / "x.checks.json").write_text('{"format": 1, "che', "utf-8")
    with pytest.raises(ValueError, match="is damaged"):
        Lab("lab1", "s1", checks=tmp_path / "x.checks.json")
    with pytest.raises(ValueError, match="no checks for 'lab9'"):
        Lab("lab9", "s1").check("middle")


@pytest.fixture
def run_cells(source, capsys, monkeypatch):
    """Run cells in IPython, after the handout's, and return what the last one printed."""
    monkeypatch.setattr(InteractiveShell, "init_sys_modules", lambda shell: None)
    monkeypatch.chdir(source.path.parent / "out")
    shell = InteractiveShell(history_length=0, enable_html_pager=False)
    shell.showtraceback = shell.showsyntaxerror = lambda *arguments, **options: None
    handout = source.handout("median.checks.json")["cells"]

    def run(*cells):
        given = ["".join(cell["source"]) for cell in handout if cell["cell_type"] == "code"]
        for text in [*given, *cells]:
            capsys.readouterr()
            shell.run_cell(text)
        return " ".join(capsys.readouterr().out.split())

    return run


def test_reusing_the_name_lab_is_pointed_out_at_once(run_cells):
    assert run_cells('for lab in ["a", "b"]: pass').count("This cell reused the name lab") == 1


@pytest.mark.parametrize(
    ("name", "cells", "said"),
    [
        ("middle", [], "There is no answer yet."),
        ("totals", [], "There is no answer yet."),
        ("middle", ["def middle(v):\n    for x in v:\n        best = x"], "returns nothing"),
        ("middle", ["def middle(v):\n    ...\nbest = 3"], "middle itself is still empty"),
        ("middle", ["del middle"], "Nothing called middle is defined"),
        ("middle", [MIDDLE.replace("sorted(v)", "sorted（v)")], 'character （ (U+FF08) in "s ='),
        ("middle", [MIDDLE, MIDDLE.replace("    s =", "\u3000s =")], "(U+3000)"),
        ("middle", [MIDDLE.replace("(v):", "(v)")], "expected ':'"),
        ("middle", [MIDDLE.replace("sorted", "sortd")], "Did you mean sorted?"),
        ("middle", ["def middle(v):\n    if v[0] > 50:\n        return w"], "NameError"),
        ("middle", [MIDDLE.replace("sorted(v)", "v.sort()")], "A value on that line is None"),
        ("middle", ["def middle(v): return {}.iteritems()"], "dict has no iteritems"),
        ("totals", ["totals = [1，2, 3]"], "character ， (U+FF0C)"),
        ("totals", ["totals = [price for _ in 'abc']"], "stopped with NameError: name 'price'"),
        ("totals", ["totals = []"], "length 0"),
    ],
)
def test_only_an_untouched_cell_has_no_answer_yet(run_cells, name, cells, said):
    told = run_cells(*cells, f"lab.check({name!r})")
    assert said in told and ("no answer yet" in told) == (not cells)


def test_an_import_that_replaces_a_built_in_is_blamed_and_not_the_answer(run_cells):
    middle = MIDDLE.replace("s[len(s) // 2]", "max(s[len(s) // 2], s[0])")
    thirds = "def thirds(v, sign): return sign * (np.array(v) - middle(v)) / 3"
    for name in ("middle", "thirds"):
        told = run_cells(middle, thirds, "from numpy import *", f"lab.check({name!r})")
        assert "`from numpy import *` has replaced Python's own max," in told
        assert "must pass first" not in told


RIGHT_THIRDS = "sign * (np.array(values) - middle(values)) / 3"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return right[1:]", "the first item is missing"),
        ("return [*right, 0]", "an extra last item"),
        ("return [9, *right[1:]]", "right but for row or item 0"),
        ("return right + 1", "too large by 1."),
        ("return right * 3", "the right one times 3."),
        ("return right / 100", "divided by 100."),
        ("return np.sort(right)", "if values were sorted"),
        ("return right[:, None]", "their shape is not"),
        ("return right, 0", "its first item alone is the right result"),
        ("return right.astype(int)", "lost their fractions"),
        ("return right + np.nan", "nan or inf"),
        ("return right + np.arange(len(right)) ** 2", "counted from 0: 1, 2."),
        ("return values", "just the argument values"),
        ("kept.extend(right); return kept", "a longer result"),
        ("return right + np.random.rand()", "gives another result"),
        ("return right if sign > 0 else None", "without reaching a return"),
        (f"values = values[:-1] or [0]; return {RIGHT_THIRDS}", "last row or item of values were"),
    ],
)
def test_results_that_no_mistake_explains_are_described(check, body, said):
    answer = f"kept = []\ndef thirds(values, sign):\n    right = {RIGHT_THIRDS}\n    {body}"
    assert said in check("thirds", answer)


def test_an_argument_that_is_ignored_is_named(check):
    assert "never uses way." in check("thirds", "def thirds(v, way): return [x / 7 for x in v]")


def test_a_checks_file_of_the_first_format_still_works(source, tmp_path, capsys):
    data = json.loads((source.path.parent / "out/median.checks.json").read_bytes())
    for one in data["checks"]:
        del one["exercise"]["stub"], one["key"]["variations"]
    old = json.dumps(data | {"format": 1}).replace('["number", 0, 0, ""]', '"a number"')
    (tmp_path / "old.json").write_text(old, "utf-8")
    names = {"Lab": Lab, "path": tmp_path / "old.json"}
    exec("def middle(v): ...\ntotals = [[1], 2, 3]\nlab = Lab('median', 1, path)", names)
    exec(f"lab.check('middle'); lab.check('totals')\n{MIDDLE}\nlab.check('middle')", names)
    said = capsys.readouterr().out
    assert "no answer yet" in said and "A single number is wanted" in said and "PASSED" in said
