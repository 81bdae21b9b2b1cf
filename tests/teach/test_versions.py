"""Late work takes no one's place unasked, and the teacher can settle every student's grade."""

import re
from dataclasses import replace

import pytest
from classroom import ReadingGrader, cell, read_csv, report_on
from made_up_language import english_in

from knnteach.migration import read_record
from knnteach.outcomes import Concern, Stop
from knnteach.record.roster import Names

WHY = "Doubling adds a number to itself, so the result is always even."
HOW = "Multiply by two, or shift the bits one place to the left."
ROSTER = "学号,姓名\ns01,周明\ns02,吴丽\ns03,何平\ns04,Ann Lee\n"


@pytest.fixture
def room(room):
    """周明 has 9 marks and a comment."""
    room.hand_in({"mine.ipynb": room.notebook("s01", WHY, HOW)})
    room.grade("--roster", room.file("roster.csv", ROSTER))
    room.mark("1.5", "很好")
    return room


def late(room, name, student, *answers, last=()):
    book = room.notebook(student, *answers, last=[cell(text) for text in last])
    return room.grade(work=room.hand_in({name: book}, room.folder / "late") / name)


def grades(room, *options, column="lab1"):
    out, roster = room.folder / "term.csv", room.folder / "roster.csv"
    assert room.run("gradebook", room.out, "--roster", roster, "--out", out, *options) == 0
    return [row[column] for row in read_csv(out)]


def own(room, *lines):
    room.decide("owners.csv", "\n".join(["submission,student", *lines]))


@pytest.mark.parametrize("name", ["何平.ipynb", "实验一何平终稿.ipynb", "lee_ann-lab1.ipynb"])
def test_a_copy_under_a_classmates_name_is_held(room, name):
    rows = late(room, name, "s01", WHY, "Otherwise.")
    assert rows["mine.ipynb"]["total"] == "9"
    assert "disagree; held" in rows[name]["status"] and rows[name]["question 1"] == ""


def test_names_in_paths():
    names = Names({"1": "张伟", "2": "张伟明", "3": "李娜", "4": "李娜", "5": "Al Li", "6": ""})
    assert names.in_path("张伟明.pdf") == {"2"} and names.in_path("a/张 伟/b.pdf") == {"1"}
    assert names.in_path("lial_1.pdf") == {"5"}
    assert not names.in_path("李娜 final list 张/伟.pdf")


@pytest.mark.parametrize("owner", ["s03", "nobody"])
def test_owners_undoes_a_replacement(room, owner):
    assert list(late(room, "mine.ipynb", "s01", "Other words.", "Otherwise.")) == ["mine.ipynb"]
    own(room, f"mine.ipynb,{owner}")
    assert grades(room)[0] == "9"
    for work in (room.folder / "late" / "mine.ipynb", None):
        his = room.grade(work=work)["mine.ipynb (earlier)"]
        assert (his["student"], his["status"], his["total"]) == ("s01", "graded", "9")
        assert sum("很好" in page.read_text("utf-8") for page in room.out.glob("feedback/*")) == 1
    own(room)
    assert grades(room)[0] == "ungraded"


def test_versions_are_undone_one_by_one(room):
    late(room, "s01 v2.ipynb", "s01", WHY, "Otherwise.")
    late(room, "s01 v3.ipynb", "s01", WHY, "Otherwise.", last=["Sorry."])
    own(room, "s01 v3.ipynb,nobody", "mine.ipynb,nobody")
    assert room.grade()["s01 v2.ipynb"]["status"] == "graded"
    own(room, "s01 v3.ipynb,nobody", "s01 v2.ipynb,nobody")
    assert grades(room)[0] == "9"


def test_a_settled_duplicate_stays_settled_when_the_folder_is_emptied(room):
    room.hand_in({"draft.ipynb": room.notebook("s01", WHY, HOW, right=False)})
    room.grade()
    assert grades(room)[0] == "ungraded"
    for name, student in (("draft.ipynb", "s02"), ("mine.ipynb", "s03")):
        room.hand_in({name: None, f"{student}.ipynb": room.notebook(student)})
        room.grade()
        assert grades(room)[0] == "9"


@pytest.mark.parametrize("first", ["s02", ""])
def test_two_students_notebooks_under_one_name_are_both_kept(room, first):
    late(room, "late.ipynb", first, "Mine.", "Also mine.")
    room.mark("2", name="marks-2.csv")
    rows = late(room, "late.ipynb", "s03")
    assert (rows["late.ipynb (earlier)"]["total"], rows["late.ipynb"]["total"]) == ("10", "")
    assert "That includes 2 that" in room.said and "mark it again" not in room.said


def test_a_total_by_hand_that_overrides_a_notebook_is_pointed_out(room):
    room.decide("adjustments.csv", "student,change,reason,total\ns02,,on paper,5\n")
    assert grades(room)[1] == "5" and "overrides" not in room.said
    late(room, "late.ipynb", "s02")
    assert "late.ipynb (5 by hand, 6 earned so far)" in room.said
    assert grades(room)[1] == "5" and "overrides" in room.said


@pytest.mark.parametrize("row", ["s01,-2,late", "s01,-1,very late", ""])
def test_the_gradebook_says_when_her_page_is_out_of_date(room, row):
    room.decide("adjustments.csv", "student,change,reason\ns01,-1,late\n")
    room.grade()
    assert grades(room)[0] == "8" and "up to date" not in room.said
    room.decide("adjustments.csv", f"student,change,reason\n{row}\n")
    grades(room)
    assert "again: mine.ipynb" in room.said


def test_the_reminder_to_mark_stays_until_it_is_done(room):
    late(room, "late.ipynb", "s02")
    room.grade()
    assert "mark them in marks-2.csv," in room.said
    room.mark("0", name="marks-2.csv")
    room.grade()
    assert "Mark the" not in room.said


def test_grades_by_hand(room):
    room.hand_in({"吴丽.pdf": b"%PDF"})
    room.grade()
    assert "Not graded: 吴丽.pdf" in room.said
    penalties = "student,change,reason,total\ns02,-1,late,\ns03,-1,late,\n"
    room.decide("adjustments.csv", penalties)
    assert grades(room) == ["9", "ungraded", "absent", "absent"]
    assert "changes nothing yet" in room.said and "(s02), Row 3" in room.said
    room.decide("adjustments.csv", f"{penalties}s02,,on paper,5\ns04,,copied,0\n")
    assert grades(room) == ["9", "4", "absent", "0"]
    assert grades(room, "--automatic") == ["6", "2", "absent", "0"]
    assert grades(room, column="remarks")[3] == "lab1: copied (total set to 0)"
    assert room.totals() == {"mine.ipynb": "9", "吴丽.pdf": "4", "s04 (by hand)": "0"}
    assert "Total: 4 of 10" in room.feedback("吴丽*") and "on paper" in room.feedback("吴丽*")
    assert "Not graded" not in room.said
    assert report_on(room.out, "s04*").name.startswith("s04")


def test_he_is_told_when_a_changed_lab_moves_earlier_scores(room):
    room.grade()
    assert "have changed since" not in room.said
    room.source.write_bytes(room.source.read_bytes().replace(b"(6 marks)", b"(5 marks)"))
    room.grade()
    assert "have changed since the last run: mine.ipynb (6 → 5)" in room.said


@pytest.mark.parametrize(
    ("rows", "words"),
    [("s02,,a,11", "0 to 10"), ("s02,1,a,2", "both"), ("s02,,a,1\ns02,,b,2", "second total")],
)
def test_a_total_in_doubt_is_refused(room, rows, words):
    room.decide("adjustments.csv", f"student,change,reason,total\n{rows}\n")
    assert words in room.refusal()


def test_the_summary_names_the_exercise_that_a_limit_stopped(room, monkeypatch):
    def stopped(*arguments, grade=ReadingGrader.grade):
        result = grade(*arguments)
        answer = replace(result.answers["double"], stop=Stop.PROCESSOR)
        return replace(result, answers={"double": answer}, concerns=(Concern.LIMIT,))

    monkeypatch.setattr(ReadingGrader, "grade", stopped)
    room.grade()
    assert "Double it: The answer ran past the time limit" in room.page("summary")


def test_what_programs_read_is_the_same_in_another_language(room, request):
    def stored():
        rows = [list(row.items())[:4] for row in read_csv(room.out / "totals.csv")]
        return rows, (room.out / "grades.csv").read_bytes(), read_record(room.out).reported

    room.hand_in({"吴丽.rar": b"Rar!", "何平.ipynb": room.notebook("s04")})
    room.hand_in({"mine.ipynb": room.notebook("s01", HOW, HOW)})
    room.grade()
    in_english = stored()
    request.getfixturevalue("made_up_language")
    room.grade()
    assert stored() == in_english and "Replaced" not in room.said
    names = ["ipynb", "lab", "rar", "csv", "question", "earlier", "mine", "marks", "double"]
    page = re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", room.page("summary"))
    statuses = [row["status"] for row in read_csv(room.out / "grades.csv")]
    assert english_in(page, [*names, *statuses, "Exercise Double it", "Ann Lee"]) == set()


def test_grading_again_changes_no_file(room):
    def files():
        return {path: path.read_bytes() for path in room.out.rglob("[!.]*") if path.is_file()}

    late(room, "mine.ipynb", "s01", HOW, HOW)
    room.grade()
    before = files()
    room.grade()
    assert files() == before


def test_marks_are_matched_by_the_sheets_alone_if_the_record_is_lost(room):
    room.hand_in({"long.ipynb": room.notebook("s02", "很长。" * 800)})
    room.grade()
    room.mark("2", name="marks-2.csv")
    (room.out / "record.json").write_bytes(b"{")
    assert "is damaged" in room.refusal()
    (room.out / "record.json").unlink()
    assert room.totals() == {"long.ipynb": "10", "mine.ipynb": "9"}


def test_the_gradebook_names_a_held_file_beside_the_one_that_counts(room):
    roster = room.file("class.csv", "student id,name\ns1,Ann\ns2,Bo\n")
    room.hand_in({"Ann.ipynb": room.notebook("s1"), "Bo.ipynb": room.notebook("s2")})
    room.grade("--roster", roster)
    room.grade(
        work=room.hand_in({"Ann again.ipynb": room.notebook("s2", "new")}, room.folder / "late")
    )
    book = room.folder / "term.csv"
    assert room.run("gradebook", room.out, "--roster", roster, "--out", book, "--automatic") == 0
    assert "Held until you settle it in owners.csv: Ann again.ipynb" in room.said
    assert [row["remarks"] for row in read_csv(book)] == ["lab1: Ann again.ipynb is held."] * 2


def test_a_worse_replacement_is_named_and_a_pages_name_never_passes_to_a_classmate(room):
    room.grade(work=room.hand_in({"lab1.ipynb": room.notebook("s1")}))
    (first,) = room.out.glob("feedback/unclaimed-lab1*")
    room.grade(work=room.hand_in({"lab1.ipynb": room.notebook("s1", right=False)}))
    assert "earn less than an attempt that they replaced: lab1.ipynb" in room.said
    room.grade(work=room.hand_in({"lab1.ipynb": room.notebook("s2")}))
    assert not first.exists() and len(list(room.out.glob("feedback/unclaimed-lab1*"))) == 2


def test_a_replaced_notebook_that_a_limit_stopped_is_run_again_only_if_it_counts(room, monkeypatch):
    graded, grade = [], ReadingGrader.grade

    def stopped(self, notebook, files):
        graded.append(notebook)
        return replace(grade(self, notebook, files), concerns=(Concern.LIMIT,))

    monkeypatch.setattr(ReadingGrader, "grade", stopped)
    for answer in "first", "second":
        room.grade(work=room.hand_in({"mine.ipynb": room.notebook("s01", answer)}))
    graded.clear()
    room.grade()
    assert len(graded) == 1
    room.decide("owners.csv", "submission,student\nmine.ipynb,nobody\n")
    room.grade()
    assert len(graded) > 2
