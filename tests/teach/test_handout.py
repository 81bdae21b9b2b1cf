"""From a source notebook to what students get, starting from the guide's own example."""

import json

import nbformat
import pytest
from lab_support import code, guide_cells, markdown, solutions, write_source

from knnlab.cli import main
from knnteach.source import find_source, read_source, stand_ins


def edited(*changes):
    cells = guide_cells()
    for old, new in changes:
        assert any(old in cell["source"] for cell in cells), old
        for cell in cells:
            cell["source"] = cell["source"].replace(old, new)
    return cells


@pytest.fixture
def hand_out(tmp_path, monkeypatch, capsys):
    """Run the command outside the repository, and return what it says is wrong."""
    monkeypatch.chdir(tmp_path)

    def run(cells, out="out", *options):
        status = main(
            ["handout", str(write_source(tmp_path / "实验.ipynb", cells)), "--out", out, *options]
        )
        error = capsys.readouterr().err
        assert bool(status) == bool(error)
        return error

    return run


def run_notebook(path, answer=""):
    names = {}
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            text = "".join(cell["source"]).replace('student_id = ""', 'student_id = "7"')
            exec(text.replace("...  # your code", answer or "..."), names)


def test_a_lab_in_chinese_with_a_data_file(hand_out, tmp_path, monkeypatch, capsys):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/价格.txt").write_text("1", "utf-8")
    (tmp_path / "my plot.png").write_bytes(b"picture")
    cells = edited(
        ('"median"', '"实验 五"'),
        ("Exercise 1: The middle value (2.5 marks)", "练习（一）：中位数（４.5 分）"),
        ("Question 1: Median or mean? (1 mark)", "思考题 (1/2分)"),
        ("# The median", "<!-- files: data/价格.txt -->\n![](my%20plot.png) <!-- it is 42 -->"),
        ("import numpy as np", "%matplotlib inline\nn = int(open('data/价格.txt').read())"),
    )
    assert not hand_out([*cells, markdown("<!-- instructor -->\nA private note")])
    written = {path.name for path in (tmp_path / "out").rglob("*.*")}
    assert written == {"实验.ipynb", "实验 五.checks.json", "价格.txt", "my plot.png"}
    handout = tmp_path / "out/实验.ipynb"
    nbformat.validate(nbformat.read(handout, 4))
    handed = handout.read_text("utf-8") + (tmp_path / "out/实验 五.checks.json").read_text("utf-8")
    assert "There are 5 marks" in handed
    for secret in ("ordered", "rng", "far from the rest", "private", "is 42", "<!--", "example"):
        assert secret not in handed

    source = find_source("实验 五", tmp_path)
    assert (source.max_score, source.max_total) == (4.5, 5)
    assert source.tasks["middle"].title == "练习（一）：中位数"
    assert source.questions["question 1"].model_answer.startswith("When a few")

    monkeypatch.chdir(tmp_path / "out")
    handout.write_text(handout.read_text("utf-8").replace("%matplotlib inline", ""), "utf-8")
    for answer, said in [
        ("", "There is no answer yet"),
        ("import numpy; return numpy.percentile(values, 50)", "PASSED"),
        ("import statistics; return statistics.median(values)", "uses statistics"),
    ]:
        run_notebook(handout, answer)
        assert said in capsys.readouterr().out


def test_the_tag_for_bans_may_be_in_capitals_as_the_others_may(tmp_path):
    source = read_source(write_source(tmp_path / "a.ipynb", edited(("-- bans", "-- Bans"))))
    assert source.tasks["middle"].bans == ["numpy.median", "statistics"]


def test_the_order_of_the_cells_does_not_tie_the_parts(hand_out, tmp_path):
    title, setup, text, solution, cases, check, question, answer = guide_cells()
    assert not hand_out([answer, setup, cases, solution, question, check, text, title])
    assert read_source(tmp_path / "实验.ipynb").max_total == 3.5


def test_the_source_runs_as_a_notebook_before_any_handout(tmp_path, capsys):
    run_notebook(write_source(tmp_path / "a.ipynb", guide_cells()))
    assert capsys.readouterr().out.startswith("PASSED")
    cells = edited(("ordered[n // 2]", "ordered[n]"))
    run_notebook(write_source(tmp_path / "a.ipynb", cells))
    assert "The solution raises IndexError" in capsys.readouterr().out


def test_a_changed_lab_of_the_course_never_falls_back_on_the_packaged_checks(hand_out, tmp_path):
    assert not hand_out(edited(('"median"', '"lab1"')))
    with pytest.raises(ValueError, match="There is no lab1.checks.json"):
        run_notebook(tmp_path / "out/实验.ipynb")


def test_a_changed_solution_reaches_the_answers_that_call_it():
    program = [step.replace("[25, 50, 75]", "[10, 50, 90]") for step in solutions("lab2").program()]
    assert stand_ins(program)["robust_scale"]([[0], [10]], 13) == 1
    assert "robust_predictions(" in solutions("lab2").tasks["wine_scores"].code


@pytest.mark.parametrize(
    ("old", "new", "cell", "said"),
    [
        ("# END SOLUTION", "# END", 4, "in pairs"),
        ("# BEGIN SOLUTION", "# BEGIN SOLUTON", 4, "in pairs"),
        (" SOLUTION", "", 4, "needs a solution of middle"),
        ("def middle", "def centre", 5, "needs a solution of middle"),
        ("(2.5 marks)", "", 3, "ends with its marks"),
        ("(2.5 marks)", "(-2 marks)", 3, "ends with its marks"),
        ("exercise: middle", "exercise: centre", 3, "has no cell with cases"),
        ("exercise: middle", "exercize: middle", 3, "has the tag 'exercize'"),
        ("<!-- question: 1 -->", "", 7, "has marks, but no"),
        ("<!-- answer: 1 -->", "", 7, "and a model answer"),
        ("answer: 1", "answer: 2", 8, "no cell has <!-- question: 2"),
        ('lab.check("middle")', 'lab.check("midle")', 6, "not an exercise"),
        ('lab.check("middle")', "def middle(v): return np.median(v)", 6, "defines middle too"),
        ('lab.check("middle")', 'cases.mistake("a", "b", "c")', 6, "would show students"),
        ("total_marks", "all_marks", 1, "The totals are"),
        ("total_marks", "total_mark", 1, "The totals are"),
        ("total_marks", " Total marks ", 1, "The totals are"),
        ("{{total_marks}}", "{total_marks}", 1, "The totals are"),
        ("`statistics`", "`sklean`", 3, "Correct it to sklearn"),
        ("`statistics`", "`sortd`", 3, "Correct it to sorted"),
        ("`numpy.median`", "`np.medain`", 3, "numpy doesn't have"),
        ("`numpy.median`, `statistics`", "numpy", 3, "must list names"),
        ("`numpy.median`", "`sorted`", 4, "uses sorted, which its exercise bans"),
        ('"example"', "input()", 2, "must have the lines"),
        ('"median"', '"a/b"', 2, "could name a file"),
        ("# The median", "<!-- files: ../x.csv -->", 1, "needs the file"),
        ("# The median", "<!-- files: 实验.ipynb -->", 1, "lists the source itself"),
        ("import numpy as np", "open('实验.ipynb')", 2, "must be listed"),
        ("ordered[n // 2]", "ordered[n]", 4, "raises IndexError on 'an odd count'"),
        ("ordered[n // 2]", "np.random.rand()", 4, "different results"),
        ("    return (ord", "    print(ord", 4, "raises TypeError"),
        ("    return (ord", "    _ = (ord", 4, "gives no result"),
        ("ordered, n =", "ordered n =", 4, "not valid Python"),
        ('"sorted(values)", "values"', '"sort(values)", "values"', 5, "must occur once"),
        (
            '"sorted(values)", "values"',
            '"sorted(values)", "sorted(values[:])"',
            5,
            "from the solution",
        ),
        ('"sorted(values)", "values"', '"(n - 1) // 2", "n >> 1"', 5, "from 'Sort the values"),
        ('{"values": rng.permutation(100)[:4].tolist()}', "None", 5, "never a case"),
        ('{"values": rng.permutation(100)[:4].tolist()}', "[1, 2]", 5, "a dictionary of arguments"),
        ("rng.permutation(100)[:4].tolist()", "object()", 5, "can't hold"),
        ('"an even count"', '"an odd count"', 5, "two groups called"),
        ("rng.permutation", "np.random.permutation", 5, "from rng alone"),
        ("len(values)", "len(values) + lab.seed", 4, "depends on the student's id"),
        ("weight=3", "weight=0", 5, "weight above 0"),
        ("rng.", "np.random.RandomState(1).", 5, "only knows the public results"),
    ],
)
def test_a_faulty_source_is_refused_and_the_cell_is_named(hand_out, tmp_path, old, new, cell, said):
    error = hand_out(edited((old, new)))
    assert f"实验.ipynb, cell {cell} (" in error and said in error
    assert not (tmp_path / "out").exists()


def test_braces_in_code_and_maths_and_a_ban_on_an_absent_package_are_accepted(hand_out):
    braces = "$x^{{n}}$ `f'{{a}}'` {{1}, {2}}\n\n$$\n\\frac{{a}}{{b}}\n$$\n```\n{{name}}\n```"
    assert not hand_out([*edited(("`statistics`", "`xgboost.core`")), markdown(braces)])


def test_a_short_name_in_a_ban_is_understood(hand_out):
    cells = edited(("`numpy.median`", "`np.sort`"), ("= sorted(values)", "= np.sort(values)"))
    assert "uses numpy.sort" in hand_out(cells)


def test_a_handout_is_replaced_only_while_nobody_has_changed_it(hand_out, tmp_path):
    assert not hand_out(guide_cells())
    assert not hand_out(edited(("2.5 marks", "5 marks")))
    handout = tmp_path / "out/实验.ipynb"
    mine = handout.read_text("utf-8").replace("# your code", "# my work")
    assert "There are 6 marks" in mine
    handout.write_text(mine, "utf-8")
    assert "may hold someone's work" in hand_out(guide_cells())
    assert handout.read_text("utf-8") == mine
    assert "holds the source" in hand_out(guide_cells(), ".")
    with pytest.raises(ValueError, match="Is it the students' copy"):
        read_source(write_source(tmp_path / "copy.ipynb", guide_cells()[:2]))


def test_a_lesson_gives_only_checks_and_runs_only_what_its_tasks_need(hand_out, tmp_path):
    cells = [
        code('from knnlab.labs import Practice\npractice = Practice("lesson")'),
        code("def twice(x):\n    return 2 * x\nraise RuntimeError('a slow experiment')"),
        code("def f(x):\n    # BEGIN SOLUTION\n    return twice(x)\n    # END SOLUTION"),
        markdown('<!--\n```python\npractice.define("f").examples("any", {"x": 4})\n```\n-->'),
    ]
    assert "Add --checks-only" in hand_out(cells)
    assert not hand_out(cells, "out", "--checks-only")
    (path,) = (tmp_path / "out").iterdir()
    assert json.loads(path.read_bytes())["checks"][0]["key"]["right"] == [8]
