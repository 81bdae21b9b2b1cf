"""A class that hands in both editions of a lab."""

import json
import re
import shutil

import pytest
from lab_support import LABS, ROOT, grade, read_csv, save, solutions

from knnlab.cli import main
from knnlab.export.solutions import worked
from knnlab.labs import Lab
from knnlab.messages.language import speaking
from knnteach.batch import renew_results
from knnteach.platforms import read_sheet
from knnteach.screen.marking import Marking

HAN = re.compile("[\u4e00-\u9fff]")
NO_ROOT = "def distances_to(X, point, p=2):\n    return (abs(1.0 * X - point) ** p).sum(axis=1)"


def answered(language, student, lab="lab1", written=None, ids=True, **answers):
    """Return the notebook that `knnlab start` gives her, with the solutions typed into it."""
    source = solutions(lab)
    folder = ROOT / "notebooks" / language.replace("en", "") / "labs"
    book = json.loads((folder / source.path.name).read_bytes())
    tasks = {task.solution.id: task for task in source.tasks.values()}
    first = next(iter(source.questions.values())).cells[1]
    for cell in book["cells"]:
        text = "".join(cell["source"]).replace('student_id = ""', f'student_id = "{student}"')
        if task := tasks.get(cell["id"]):
            text = answers.get(task.name, worked(task.code))
        cell["source"] = f"{text}\n\n{written}" if written and cell["id"] == first else text
        if not ids:
            del cell["id"]
    return book


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("both")
    files = {
        "a.ipynb": answered("en", "101", written="Mine.", distances_to=NO_ROOT),
        "b.ipynb": answered("zh", "102", written="我的答案。", distances_to=NO_ROOT),
        "c.ipynb": answered("zh", "103", ids=False),
    }
    grade(save(folder / "work", files), folder / "out")
    return folder / "out"


def test_the_same_answers_earn_the_same_marks(results):
    a, b, c = read_csv(results / "grades.csv")
    assert list(a.values())[2:] == list(b.values())[2:] and a["status"] == "graded"
    assert float(a["score"]) < float(c["score"]) == solutions().max_score


def test_no_word_of_either_handout_is_taken_for_her_answer(results):
    rows = read_csv(results / "marks.csv")
    assert [row["answer"] for row in rows] == ["Mine.", "我的答案。", *["(no answer found)"] * 4]
    assert [row["note"] for row in rows] == [""] * 6


def test_each_report_is_in_her_language_and_his_pages_are_in_his(results):
    def pages():
        return {
            path.name: path.read_text("utf-8")
            for path in results.rglob("*.*")
            if path.suffix in (".html", ".csv")
        }

    before = pages()
    assert "The root is missing" in before["101.html"] and 'lang="en"' in before["101.html"]
    assert "The root is missing" not in before["102.html"] and 'lang="zh-CN"' in before["102.html"]
    assert "练习 2" in before["102.html"] and "Exercise" not in before["102.html"]
    assert "Exercise 2" in before["summary.html"]
    with speaking("zh"):
        renew_results(results)
    after = pages()
    assert {name for name in after if after[name] != before[name]} == {
        "summary.html",
        "written.html",
    }
    assert "练习 2" in after["summary.html"] and "The root is" not in after["summary.html"]
    renew_results(results)


def test_the_screen_has_his_language_and_the_same_ticks(results):
    english = Marking(results).questions()[0]
    with speaking("zh"):
        chinese = Marking(results).questions()[0]
    assert all(
        HAN.search(text)
        for text in [chinese["text"], chinese["model"], chinese["points"][0]["html"]]
    )
    assert [one["text"] for one in chinese["points"]] == [one["text"] for one in english["points"]]


def test_a_source_that_has_lost_its_catalogue_still_finds_her_answer(tmp_path):
    source = shutil.copy(solutions().path, tmp_path)
    work = save(tmp_path / "work", {"b.ipynb": answered("zh", "102", written="我的答案。")})
    assert main(["grade", str(source), str(work), "--out", str(tmp_path / "out")]) == 0
    answers = [row["answer"] for row in read_csv(tmp_path / "out/marks.csv")]
    assert answers == ["我的答案。", "(no answer found)"]


def test_a_catalogue_may_not_change_the_marks(tmp_path, capsys):
    source = solutions().path
    catalogue = (source.parent / "zh" / source.name).with_suffix(".po")
    changed = catalogue.read_text("utf-8").replace("（3 分）", "（4 分）")
    save(tmp_path, {f"zh/{catalogue.name}": changed.encode(), source.name: source.read_bytes()})
    assert main(["handout", str(tmp_path / source.name), "--out", str(tmp_path / "out")]) == 1
    assert "changes the lab's marks" in capsys.readouterr().err


def test_a_check_gives_its_hint_and_her_data_in_either_language(capsys):
    said, data = {}, {}
    for language in "en", "zh":
        names = {"Lab": Lab}
        with speaking(language):
            exec(f"lab = Lab('lab1', '102')\n{NO_ROOT}\nlab.check('distances_to')", names)
        said[language], data[language] = capsys.readouterr().out, names["lab"].mine("third_nearest")
    assert data["en"] == data["zh"] and "fractions, and a row" not in said["zh"]
    assert not re.search("[a-z]+ [a-z]+ [a-z]+", said["zh"].partition("def failing_case")[0])


@pytest.mark.slow
@pytest.mark.parametrize("lab", LABS)
def test_in_chinese_the_solutions_earn_full_marks_and_blanks_are_no_mistakes(lab, tmp_path):
    source = solutions(lab)
    untouched = (ROOT / "notebooks/zh/labs" / source.path.name).read_bytes()
    files = {"a.ipynb": answered("zh", "102", lab), "b.ipynb": untouched}
    files["c.ipynb"] = answered("zh", "103", lab, **dict.fromkeys(source.tasks, ""))
    right, *blanks = grade(save(tmp_path / "work", files), tmp_path / "out", lab=lab).values()
    assert (right["status"], float(right["score"])) == ("graded", source.max_score)
    assert [row["score"] for row in blanks] == ["0", "0"]
    summary = (tmp_path / "out/summary.html").read_text("utf-8")
    assert "Commonest mistakes" not in summary and summary.count("2 blank") == len(source.tasks)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_canvas_assignment_may_have_either_editions_title(tmp_path, language):
    source, path = solutions(), tmp_path / "export.csv"
    heading = f"{source.editions[language].title} (77)"
    lines = [f'Student,ID,Section,Quiz (55),"{heading}"', "Points Possible,,,5,20", "Ann,11,A,,"]
    path.write_text("\n".join(lines), "utf-8")
    assert read_sheet(path, source, None).table[0][-1] == heading
