"""The teacher's marks, comments and decisions stay with the work that they were given to."""

import json
import shutil
from pathlib import Path

import pytest
from classroom import cell, read_csv, report_on, write_csv, zipped

WHY = "Doubling adds a number to itself, so the result is always even."
HOW = "Multiply by two, or shift the bits one place to the left."


@pytest.fixture
def marked(room):
    """Li has 6 + 1.5 + 1.5, and Wu has 0 + 1.5 + 1.5."""
    work = {
        "li.ipynb": room.notebook("s01", WHY, HOW),
        "wu.ipynb": room.notebook("s02", right=False),
    }
    room.hand_in(work)
    room.grade()
    room.mark("1.5", "很好")
    return room


@pytest.fixture
def roster(room):
    return "--roster", room.file("roster.csv", "id\ns01\ns02\ns03\n")


@pytest.mark.parametrize("name", ["li.ipynb", "li-final.ipynb"])
@pytest.mark.parametrize("why", [WHY, f"{WHY} \n", WHY.replace(", ", ",\n\n")])
def test_marks_survive_white_space_and_a_new_name(marked, name, why):
    before = (marked.out / "marks.csv").read_bytes()
    marked.hand_in({"li.ipynb": None})
    marked.hand_in({name: marked.notebook("s01", why, HOW)})
    assert marked.totals() == {name: "9", "wu.ipynb": "3"}
    assert "很好" in marked.feedback("li*") and len(marked.pages) == 2
    assert [path.read_bytes() for path in marked.out.glob("marks*")] == [before]


@pytest.mark.parametrize("slip", ["s30", ""])
def test_marks_and_adjustments_survive_a_corrected_id(marked, roster, slip):
    marked.hand_in({"he.ipynb": marked.notebook(slip, "Mine.", "Also mine.")})
    marked.grade(*roster)
    marked.mark("2", name="marks-2.csv")
    marked.decide("adjustments.csv", f"student,change,reason\n{slip or 's03'},-1,late\n")
    marked.hand_in({"he.ipynb": marked.notebook("s03", "Mine.", "Also mine.")})
    assert marked.totals() == {"he.ipynb": "9", "li.ipynb": "9", "wu.ipynb": "3"}


def test_without_a_roster_the_teacher_says_that_an_id_was_corrected(marked):
    marked.hand_in({"li.ipynb": marked.notebook("s10", WHY, HOW)})
    assert marked.totals() == {"li.ipynb": "9", "li.ipynb (earlier)": "9", "wu.ipynb": "3"}
    assert "If an id was corrected" in marked.said
    marked.decide("owners.csv", "submission,student\nli.ipynb (earlier),s10\n")
    assert marked.totals() == {"li.ipynb": "9", "wu.ipynb": "3"}


@pytest.mark.parametrize("start", ["", "很长的回答。" * 400])
def test_a_changed_answer_is_marked_again_beside_what_changed(room, start):
    for verdict, sheet in (("can never", "marks.csv"), ("will always", "marks-2.csv")):
        room.hand_in({"li.ipynb": room.notebook("s01", f"{start}{WHY} It {verdict} win.", HOW)})
        assert room.totals() == {"li.ipynb": ""}
        first = read_csv(room.out / sheet)[0]
        assert ("Cut short" in first["answer"]) == ("cut short" in first["note"]) == bool(start)
        room.mark(*(("1.5", "很好") if sheet == "marks.csv" else ("0",)), name=sheet)
    for words in ("1.5", "很好", "can never", "will always"):
        assert words in first["note"] and words in room.page("written")
    assert room.totals() == {"li.ipynb": "7.5"}
    room.hand_in({"li.ipynb": room.notebook("s01", f"{start}{WHY} It can never win. ", HOW)})
    assert room.totals() == {"li.ipynb": "9"}


@pytest.mark.parametrize("name", ["问答题.docx", "答案.txt", "photo.JPG"])
def test_a_blank_is_marked_again_when_a_document_comes_or_changes(room, name):
    room.hand_in({"li/lab.ipynb": room.notebook("s01", "", HOW)})
    for at, document in enumerate([None, b"one", b"two"]):
        room.hand_in({f"li/{name}": document} if document else {})
        assert room.totals() == {"li/lab.ipynb": ""}
        sheet = f"marks-{at + 1}.csv" if at else "marks.csv"
        rows = read_csv(room.out / sheet)
        assert len(rows) == (1 if at else 2)
        assert (name in rows[0]["note"]) == (name in room.page("written")) == bool(at)
        room.mark("1", name=sheet)
        assert room.totals() == room.totals() == {"li/lab.ipynb": "8"}


def test_a_changed_picture_beside_an_unchanged_notebook_is_marked_again(room):
    room.hand_in({"li.ipynb": room.notebook("s01", "![](plot.png)", HOW)})
    for at, picture in enumerate([None, b"one", b"two"]):
        room.hand_in({"plot.png": picture} if picture else {})
        assert room.totals() == {"li.ipynb": ""}
        assert ("pictures have changed" in room.page("written")) == bool(at)
        room.mark("1", name=f"marks-{at + 1}.csv" if at else "marks.csv")
        assert room.totals() == {"li.ipynb": "8"}


def test_a_blank_answer_is_marked_again_when_the_text_elsewhere_changes(room):
    for text in ("Q1: no idea", "Q1: it is twice as much"):
        room.hand_in({"li.ipynb": room.notebook("s01", "", HOW, last=[cell(text)])})
        assert room.totals() == {"li.ipynb": ""}
        room.mark("0")


def test_her_marks_stay_when_the_first_of_two_files_goes_to_nobody(marked):
    marked.hand_in({"li2.ipynb": marked.notebook("s01", WHY, HOW, right=False)})
    marked.grade()
    marked.decide("owners.csv", "submission,student\nli.ipynb,nobody\n")
    assert marked.totals() == {"li.ipynb": "", "li2.ipynb": "3", "wu.ipynb": "3"}
    assert "很好" in marked.feedback("li2")


@pytest.mark.parametrize("typed", ["", "s03"])
def test_a_file_that_owners_names_is_saved_over(marked, typed):
    marked.hand_in({"x.ipynb": marked.notebook("", "Mine.", "Also mine.")})
    marked.decide("owners.csv", "submission,student\nx.ipynb,s03\n")
    marked.grade()
    marked.mark("2", name="marks-2.csv")
    marked.hand_in({"x.ipynb": marked.notebook(typed, "Mine.", "Also mine.", right=False)})
    totals = marked.totals()
    assert (totals.get("x.ipynb"), totals["x.ipynb (2)"]) == (None if typed else "10", "4")
    marked.decide("owners.csv", "submission,student\nx.ipynb,s03\nx.ipynb (2),nobody\n")
    assert marked.totals()["x.ipynb"] == "10"


@pytest.mark.parametrize(
    ("order", "deleted"),
    [([1, 0, 3, 2], "answer"), ([1, 0, 3, 2], "submission"), ([2, 1, 0, 3], "note")],
)
def test_a_sheet_sorted_without_its_keys_is_refused(marked, order, deleted):
    rows = [{**row, deleted: ""} for row in read_csv(marked.out / "marks.csv")]
    write_csv(marked.out / "marks.csv", [rows[at] for at in order])
    assert marked.totals()["li.ipynb"] == "9"
    moved = [{**rows[at], "key": row["key"]} for at, row in zip(order, rows, strict=True)]
    write_csv(marked.out / "marks.csv", moved)
    assert "Row 2 of marks.csv" in marked.refusal() and "sorted without" in marked.said


def test_an_answer_that_a_spreadsheet_garbled_does_no_harm(marked):
    rows = read_csv(marked.out / "marks.csv")
    write_csv(marked.out / "marks.csv", [{**row, "answer": "#NAME?"} for row in rows])
    assert marked.totals()["li.ipynb"] == "9"


@pytest.mark.parametrize("saved_as", ["marks.txt", "../marks.csv"])
def test_no_name_of_a_sheet_is_used_twice(marked, saved_as):
    (marked.out / "marks.csv").rename(marked.out / saved_as)
    marked.hand_in({"he.ipynb": marked.notebook("s03")})
    marked.grade()
    assert [path.name for path in marked.out.glob("marks*.csv")] == ["marks-2.csv"]


@pytest.mark.parametrize("deleted", [1, 2])
def test_marks_follow_a_question_when_another_is_deleted(marked, deleted):
    rows = read_csv(marked.out / "marks.csv")
    write_csv(marked.out / "marks.csv", [{**row, "mark": row["question"][-1]} for row in rows])
    lab = marked.source.read_bytes()
    book = json.loads(lab.replace(b": 2 -->", b": 1 -->").replace(b"Question 2", b"Question 1"))
    del book["cells"][3 + 2 * deleted : 5 + 2 * deleted]
    again = marked.notebook("s01", WHY, HOW, right=False)
    marked.source.write_text(json.dumps(book), encoding="utf-8")
    marked.hand_in({"li.ipynb": again})
    assert set(marked.totals().values()) == {str(3 - deleted)}
    assert "a deleted question" in marked.said and "mark it again" not in marked.said
    marked.source.write_bytes(lab)
    assert set(marked.totals().values()) == {"3"}


def test_an_edit_to_the_labs_text_is_no_change_of_hers(marked):
    book = json.loads(marked.source.read_bytes())
    marked.source.write_text(json.dumps({**book, "cells": book["cells"][:-1]}), encoding="utf-8")
    assert marked.totals() == {"li.ipynb": "9", "wu.ipynb": "3"}


def test_late_notebooks_join_the_class(marked):
    late = marked.folder / "late"
    for student in ("s03", "s04"):  # each is saved over the last
        marked.hand_in({"li.ipynb": marked.notebook(student)}, late)
        rows = marked.grade(work=late / "li.ipynb")
    shutil.rmtree(marked.out / "cache", ignore_errors=True)
    assert rows == marked.grade()
    assert {row["student"]: row["total"] for row in rows.values()} == {
        "s01": "9",
        "s02": "3",
        "s03": "",
        "s04": "",
    }
    assert len(marked.pages) == 4


@pytest.mark.parametrize(
    ("first", "second"), [("a.ipynb", "a.ipynb"), ("s03.ipynb", "S03/b.ipynb")]
)
def test_the_same_path_or_sender_replaces_for_good(room, roster, first, second):
    room.hand_in({first: room.notebook("s03", right=False)})
    room.grade(*roster)
    again = room.hand_in({second: room.notebook("s03")}, room.folder / "late")
    for work in (again, None, again, None):
        assert [(name, row["score"]) for name, row in room.grade(work=work).items()] == [
            (second, "6")
        ]
        assert f"{second} replaces {first}" in room.said and len(room.pages) == 1


def test_a_late_notebook_with_a_classmates_id_replaces_nothing(marked):
    slip = marked.notebook("s01", "Some other words.", "And more of them.", right=False)
    rows = marked.grade(work=marked.hand_in({"he.ipynb": slip}, marked.folder / "late"))
    assert rows["he.ipynb"]["status"] == rows["li.ipynb"]["status"] == "graded; duplicate id; held"
    assert (rows["he.ipynb"]["total"], rows["li.ipynb"]["total"]) == ("", "9")


def test_of_two_versions_the_one_that_stays_gets_the_marks(marked):
    marked.hand_in({"li2.ipynb": marked.notebook("s01", WHY, HOW, last=[cell("Sorry.")])})
    assert "duplicate id" in marked.grade()["li2.ipynb"]["status"]
    marked.hand_in({"li.ipynb": None})
    assert marked.totals() == {"li2.ipynb": "9", "wu.ipynb": "3"}


def test_a_file_that_is_taken_out_keeps_its_grade(marked):
    marked.hand_in({"wu.ipynb": None, "he.ipynb": marked.notebook("s03")})
    assert marked.totals() == {"he.ipynb": "", "li.ipynb": "9", "wu.ipynb": "3"}


def test_a_zip_downloaded_again_with_only_the_late_work(marked):
    marked.hand_in({"li.ipynb": None, "wu.ipynb": None, "he.ipynb": marked.notebook("s03")})
    assert marked.totals() == {"he.ipynb": "", "li.ipynb": "9", "wu.ipynb": "3"}


def test_another_labs_work_replaces_nothing(marked):
    other = {"cells": [cell('student_id = "s01"', "code")]}
    marked.hand_in({"li.ipynb": other})
    assert marked.totals() == {"li.ipynb (earlier)": "9", "li.ipynb": "", "wu.ipynb": "3"}
    marked.hand_in({"wu.ipynb": other})
    assert "as they were" in marked.refusal()


def test_a_copy_of_a_marked_notebook_gets_none_of_its_marks(marked, roster):
    marked.hand_in({"s03.ipynb": (marked.work / "li.ipynb").read_bytes()})
    marked.decide("adjustments.csv", "student,change,reason\ns01,1,was in hospital\n")
    rows = marked.grade(*roster)
    assert (rows["li.ipynb"]["status"], rows["li.ipynb"]["total"]) == ("graded", "10")
    assert "hospital" not in marked.feedback("s03")
    assert rows["s03.ipynb"]["status"] == "graded; id and sender disagree; held"
    assert rows["s03.ipynb"]["question 1"] == "" and "很好" not in marked.feedback("s03")


def test_a_copy_counts_once_until_it_is_given_to_its_sender(marked):
    marked.hand_in({"chen.ipynb": (marked.work / "li.ipynb").read_bytes()})
    assert marked.totals() == {"li.ipynb": "9", "wu.ipynb": "3"}
    assert "counts once: li.ipynb and chen.ipynb" in marked.said
    marked.decide("owners.csv", "submission,student\nchen.ipynb,s03\n")
    assert marked.totals() == {"chen.ipynb": "", "li.ipynb": "9", "wu.ipynb": "3"}
    assert "很好" not in marked.feedback("chen")


def test_the_class_from_a_zip_and_then_from_its_folder(marked):
    files = {f"all/{path.name}": path.read_bytes() for path in marked.work.iterdir()}
    marked.hand_in({"all.zip": zipped(files)}, marked.folder)
    totals = marked.totals(work=marked.folder / "all.zip")
    assert totals == marked.totals() == {"li.ipynb": "9", "wu.ipynb": "3"}


def test_the_teacher_says_whose_a_submission_is(marked, roster):
    marked.hand_in({"x.ipynb": marked.notebook("s01", "Mine.", "Mine too."), "y.ipynb": b"{"})
    marked.grade(*roster)
    marked.decide("owners.csv", "Submission;Student\nx.ipynb;S03\ny.ipynb;nobody\n")
    rows = marked.grade()
    assert [row["student"] for row in rows.values()] == ["s01", "s02", "s03", ""]
    assert rows["li.ipynb"]["status"] == "graded" and "Missing" not in marked.said
    assert marked.pages == ["li", "wu", "x"]
    marked.decide("owners.csv", "submission,student\nz.ipynb,s03\n")
    assert "Row 2 of owners.csv: 'z.ipynb'" in marked.refusal()


def test_a_changed_maximum(marked):
    marked.set_lab(first_question=3)
    assert marked.totals()["li.ipynb"] == "9"
    assert "was 2, and is now 3" in marked.said
    marked.set_lab(first_question=1)
    assert marked.totals()["li.ipynb"] == ""
    assert "too high" in marked.said and "很好" in marked.feedback("li")


@pytest.mark.parametrize("mark", ["3", "-1", "good", "1/2"])
def test_a_mark_that_cannot_be_right_is_refused(marked, mark):
    marked.mark(mark)
    said = marked.refusal()
    assert "Row 2 of marks.csv" in said and "from 0 to" in said


def test_second_copies(marked):
    rows = read_csv(marked.out / "marks.csv")
    marked.mark("", "")
    write_csv(marked.out / "副本marks.csv", [rows[0], {**rows[2], "mark": ""}])
    (marked.out / "~$marks.xlsx").write_bytes(b"\x05lock")
    row = marked.grade()["li.ipynb"]
    assert (row["question 1"], row["question 2"]) == ("1.5", "")
    assert marked.feedback("li").count("很好") == 2
    write_csv(marked.out / "marks (1).csv", [{**rows[0], "comment": "On second thoughts"}])
    assert "different comment" in marked.refusal()
    write_csv(marked.out / "marks (1).csv", [{**rows[0], "mark": "1"}])
    assert "different mark" in marked.refusal()
    write_csv(marked.out / "marks (1).csv", [{**rows[0], "key": "k0"}])
    marked.grade()
    assert "belong to no answer" in marked.said


def test_adjustments_reach_the_totals_and_the_feedback(marked):
    text = "student,change,reason\nS01,-2,迟交两天\ns01,+0.5,=appeal <b>\ns02,－5,late\n"
    marked.decide("adjustments.csv", text, "gbk")
    for _ in range(2):
        rows = marked.grade()
        assert [row["total"] for row in rows.values()] == ["7.5", "0"]
    assert rows["li.ipynb"]["reason"] == "迟交两天 (-2); =appeal <b> (+0.5)"
    assert "迟交两天" in marked.feedback("li") and "=appeal &lt;b" in marked.feedback("li")
    assert "Total: 7.5 of 10" in marked.feedback("li")
    marked.hand_in({"li.ipynb": marked.notebook("s01", WHY, f"{HOW} ")})
    assert marked.totals()["li.ipynb"] == "7.5"


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("s99,-1,late", "has no submission"),
        ("s01,-10%,late", "number of marks"),
        ("s01,,late", "number of marks"),
        ("s01,-1,5,late", "more cells"),
    ],
)
def test_an_adjustment_in_doubt_is_refused(marked, row, words):
    marked.decide("adjustments.csv", f"student,change,reason\n{row}\n")
    said = marked.refusal()
    assert words in said and "Row 2 of adjustments.csv" in said


def test_a_copy_of_the_adjustments_never_counts_twice(marked):
    for name in ("adjustments.csv", "adjustments - Copy.csv"):
        marked.decide(name, "student,change,reason\ns01,-1,late\n")
    assert marked.totals()["li.ipynb"] == "8"
    marked.decide("adjustments.csv", "student,change,reason\ns01,-2,late\n")
    assert "in one file" in marked.refusal()


def test_edits_to_the_graders_own_files_are_kept(marked):
    marked.decide("totals.csv", "my own sums")
    page = report_on(marked.out, "li")
    page.write_bytes(b"my own words")
    marked.grade()
    marked.grade()
    edited = sorted(marked.out.rglob("*-edited*"))
    assert [path.read_bytes() for path in edited] == [b"my own words", b"my own sums"]


def test_a_sheet_that_is_open_in_excel(marked, monkeypatch):
    def locked(path, target, replace=Path.replace):
        if target.name == "totals.csv":
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        assert "totals.csv" in marked.refusal() and "Close it" in marked.said
    assert "很好" in marked.feedback("li")
    assert marked.totals()["li.ipynb"] == "9"
    assert not list(marked.out.glob("*-edited*"))


def test_everyones_text_stays_text(room):
    script = "<script>alert(1)</script>"
    words = f"=1+1 {script} {WHY} {HOW} {WHY[::-1]}"
    picture = '![](data:image/png;base64,AA"onerror=alert)'
    room.hand_in({"=cmd.ipynb": room.notebook(f"=SUM(1){script}", words, picture)})
    room.hand_in({"@b.ipynb": room.notebook("007", words, "-2+3", last=[cell(script)])})
    room.grade()
    room.mark("1", script)
    room.decide("adjustments.csv", f"student,change,reason\n7,-1,@{script}\n")
    assert room.grade()["'@b.ipynb"]["student"] == "007\t"
    for sheet in ("grades.csv", "totals.csv", "marks.csv"):
        cells = [value for row in read_csv(room.out / sheet) for value in row.values()]
        assert not [value for value in cells if value.startswith(("=", "@", "-2"))]
    for path in room.out.rglob("*.html"):
        page = path.read_text(encoding="utf-8")
        assert "<script" not in page and '"onerror' not in page and "&lt;script" in page


def test_similar_work_is_shown_and_changes_no_mark(room):
    prose = f"{WHY} {HOW} My aunt's abacus does it by sliding each bead over to a spare rod."
    room.hand_in({"a.ipynb": room.notebook("s01", prose, prose[::-1])})
    room.hand_in({"b.ipynb": room.notebook("s02", prose, prose[::-1])})
    room.hand_in({"c.ipynb": room.notebook("s03")})
    rows = room.grade()
    assert {(row["status"], row["score"]) for row in rows.values()} == {("graded", "6")}
    shown = room.page("summary").partition("Similar work</h2>")[2]
    assert "s01 (a.ipynb)" in shown and "s02 (b.ipynb)" in shown and "c.ipynb" not in shown
    assert shown.count("abacus") == 2 and "s02" not in room.feedback("a")


CLASS = "学号,姓名\n2305,刘洋\n2306,周明\n"


@pytest.mark.parametrize("path", ["2217-刘洋.ipynb", "2217-刘洋洋.ipynb", "刘洋洋/lab.ipynb"])
def test_a_newcomer_is_not_taken_for_a_student_with_her_name(room, path):
    room.hand_in({"刘洋.ipynb": room.notebook("2305")})
    room.grade("--roster", room.file("roster.csv", "学号,姓名\n2305,刘洋\n"))
    late = room.hand_in({path: room.notebook("2217", right=False)}, room.folder / "late")
    assert {
        row["student"]: (row["status"], row["score"]) for row in room.grade(work=late).values()
    } == {
        "2305": ("graded", "6"),
        "2217": ("graded; not on the roster", "0"),
    }


@pytest.mark.parametrize(
    ("path", "typed"), [("刘洋-实验一", "2350"), ("刘洋实验一", ""), ("刘洋实验一", "刘洋")]
)
def test_a_name_in_the_path_mends_a_slip_in_the_id(room, path, typed):
    room.hand_in({f"{path}.ipynb": room.notebook(typed)})
    (row,) = room.grade("--roster", room.file("roster.csv", CLASS)).values()
    assert (row["student"], row["status"]) == ("2305", "graded; id taken from the sender")


@pytest.mark.parametrize(
    ("path", "typed"),
    [("2217刘洋洋", ""), ("刘洋洋", "刘洋洋"), ("刘洋", "2217"), ("刘洋", "周明")],
)
def test_work_that_may_be_anothers_replaces_nothing(room, path, typed):
    room.hand_in({"a/刘洋.ipynb": room.notebook("2305")})
    room.grade("--roster", room.file("roster.csv", CLASS))
    late = room.hand_in({f"{path}.ipynb": room.notebook(typed, right=False)}, room.folder / "late")
    rows = room.grade(work=late)
    assert rows["a/刘洋.ipynb"]["score"] == "6" and "replaces" not in room.said
    assert rows[f"{path}.ipynb"]["student"] != "2305" or "held" in rows[f"{path}.ipynb"]["status"]


@pytest.mark.parametrize(
    ("path", "typed", "replaces"),
    [
        ("刘洋洋", "", False),
        ("欧阳刘洋/lab", "", False),
        ("刘洋洋实验一", "", False),
        ("刘洋实验一", "", True),
        ("刘洋-重交", "", True),
        ("2305重交", "", True),
        ("刘洋重交", "刘洋", True),
    ],
)
def test_with_no_id_a_longer_name_replaces_nothing(room, path, typed, replaces):
    room.hand_in({"刘洋实验一.ipynb": room.notebook("2305")})
    room.grade("--roster", room.file("roster.csv", CLASS))
    late = room.hand_in({f"{path}.ipynb": room.notebook(typed, right=False)}, room.folder / "late")
    rows = room.grade(work=late).values()
    assert ("replaces" in room.said) == replaces
    assert sum(row["status"].endswith("held") for row in rows) == (0 if replaces else 2)


@pytest.mark.parametrize(
    ("path", "typed"),
    [
        ("2305刘洋", "2305, 2306"),
        ("lab", "2305、2306"),
        ("2305刘洋_周明", "2305"),
        ("2305", "周明"),
    ],
)
def test_a_partner_is_not_taken_for_absent(room, path, typed):
    room.hand_in({f"{path}.ipynb": room.notebook(typed)})
    (row,) = room.grade("--roster", room.file("roster.csv", CLASS)).values()
    assert row["status"].endswith("held") and "Missing" not in room.said


def test_a_new_roster_takes_no_work_from_its_owner(room):
    room.hand_in({"刘洋.ipynb": room.notebook("2305")})
    room.grade("--roster", room.file("first.csv", CLASS))
    second = room.hand_in(
        {"刘洋.ipynb": room.notebook("2401", right=False)}, room.folder / "second"
    )
    rows = room.grade("--roster", room.file("second.csv", "学号,姓名\n2401,刘洋\n"), work=second)
    assert sorted((row["student"], row["status"], row["score"]) for row in rows.values()) == [
        ("2305", "graded", "6"),
        ("2401", "graded", "0"),
    ]


def test_an_id_that_is_corrected_in_the_roster_is_forgotten(room):
    room.hand_in({"刘洋.ipynb": room.notebook("2350"), "周明.ipynb": room.notebook("2306")})
    room.grade("--roster", room.file("roster.csv", CLASS))
    rows = room.grade("--roster", room.file("roster.csv", CLASS.replace("2305", "2350")))
    assert rows["刘洋.ipynb"]["student"] == "2350" and "Missing" not in room.said


def test_an_unclaimed_file_keeps_its_marks_when_it_is_given_its_owners_name(room):
    room.hand_in({"a.ipynb": (hers := room.notebook("", WHY, HOW))})
    room.grade("--roster", room.file("roster.csv", CLASS))
    room.mark()
    room.hand_in({"a.ipynb": None, "周明.ipynb": hers})
    assert room.totals() == {"周明.ipynb": "10"}


def test_a_roster_that_is_a_web_page_is_named(marked):
    roster = marked.file("名单.xls", "<html><table><tr><td>学号</td></tr></table></html>")
    assert "名单.xls can't be read as it is" in marked.refusal("--roster", roster)
