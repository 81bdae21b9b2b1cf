"""Rubrics, and the marks of the marking screen in the record, without a browser."""

import json
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from classroom import cell, read_csv
from lab_support import LABS, solutions
from made_up_language import english_in, shown_text

from knnteach.batch import renew_results
from knnteach.record.folder import locked
from knnteach.screen.marking import Change, Marking
from knnteach.screen.server import TEMPLATES
from knnteach.source import read_source

RUBRIC = "- Names the cause (1.5 marks)\n- Gives an\n  example（0.5 分）\n\nNot enough: a guess."


def set_rubric(room, text=RUBRIC, at=6):
    room.set_lab()
    book = json.loads(room.source.read_bytes())
    book["cells"][at]["source"] += f"\n\n<!-- rubric -->\n{text}"
    room.source.write_text(json.dumps(book), encoding="utf-8")
    return read_source(room.source)


def shown(marking, student="s01", question=0):
    answers = marking.questions()[question]["answers"]
    return next(one for one in answers if one["who"] == student)


def give(marking, answer, value, comment="", ticks=None):
    """Save a mark, and say whether it was taken."""
    change = Change(answer["version"], value, comment, ticks or {})
    return not marking.save({answer["key"]: change})["refused"]


def first_marks(room):
    return {name: row["question 1"] for name, row in room.grade().items()}


@pytest.fixture
def marking(room):
    room.hand_in({"li.ipynb": room.notebook("s01", "Mine."), "wu.ipynb": room.notebook("s02")})
    room.grade()
    return Marking(room.out)


@pytest.mark.parametrize("text", [RUBRIC, RUBRIC.replace("- ", "1. ").replace("\n\n", "\n")])
def test_a_rubric_changes_nothing_but_itself(room, text):
    plain, source = read_source(room.source), set_rubric(room, text)
    question = source.questions["question 1"]
    assert question.rubric.points == {"Names the cause": 1.5, "Gives an example": 0.5}
    assert question.rubric.advice == "Not enough: a guess."
    assert question.model_answer == "Because of the model answer."
    assert (source.handout(), source.fingerprint) == (plain.handout(), plain.fingerprint)


@pytest.mark.parametrize(
    ("text", "at", "error"),
    [
        ("- One (1 mark)", 6, "add up to 1, but the question has 2"),
        ("- One (1)\n- One (1)", 6, "each point once"),
        ("- One (3)\n- Two (-1)", 6, "must end with its marks"),
        ("- One\n- Two (2)", 6, "'One' must end with its marks"),
        (RUBRIC, 5, "belongs in the cell of the model answer"),
    ],
)
def test_a_faulty_rubric_is_refused(room, text, at, error):
    with pytest.raises(ValueError, match=f"cell {at + 1}.*{error}"):
        set_rubric(room, text, at)


@pytest.mark.parametrize("lab", LABS)
def test_each_question_of_the_course_has_a_rubric(lab):
    for question in solutions(lab).questions.values():
        assert len(question.rubric.points) == question.marks
        assert "Not enough" in question.rubric.advice


def test_written_html_shows_the_rubric(room):
    set_rubric(room)
    room.hand_in({"li.ipynb": room.notebook("s01")})
    room.grade()
    assert "Names the cause (1.5)" in room.page("written") and "a guess" in room.page("written")


def test_marks_reach_totals_feedback_and_gradebook_from_the_folder_alone(room):
    set_rubric(room)
    room.hand_in({"li.ipynb": room.notebook("s01")})
    room.grade()
    sheet = (room.out / "marks.csv").read_bytes()
    shutil.rmtree(room.work)
    room.source.unlink()
    marking = Marking(room.out)
    assert give(marking, shown(marking), 1.5, "很好", {"Names the cause": 1.5})
    assert give(marking, shown(marking, question=1), 0)
    roster, book = room.file("roster.csv", "id\ns01\n"), room.folder / "term.csv"
    assert room.run("gradebook", room.out, "--roster", roster, "--out", book) == 0
    renew_results(room.out)
    assert read_csv(book)[0]["lab1"] == read_csv(room.out / "totals.csv")[0]["total"] == "7.5"
    (page,) = (path.read_text("utf-8") for path in room.out.glob("feedback/**/*.html"))
    assert "很好" in page and "the cause" not in page and "model answer" not in page
    assert (room.out / "marks.csv").read_bytes() == sheet


def test_an_edited_rubric_leaves_the_marks(room, marking):
    give(marking, shown(marking), 1.5, ticks={"Names the cause": 1.5})
    set_rubric(room, "- Anything (2)")
    assert first_marks(room)["li.ipynb"] == "1.5" and shown(marking)["value"] == 1.5
    assert [point["text"] for point in marking.questions()[0]["points"]] == ["Anything"]


def test_the_screen_overrules_only_what_it_showed(room, marking):
    room.mark("1", "Thin.", only=["li.ipynb"])
    answer = shown(marking)
    assert (answer["value"], answer["comment"]) == (1, "Thin.")
    give(marking, answer, 2)
    assert first_marks(room)["li.ipynb"] == "2" and "You overruled a sheet" in room.said

    room.mark("0.5", only=["li.ipynb"])
    assert first_marks(room)["li.ipynb"] == "" and "differ, so neither counts" in room.said
    answer = shown(marking)
    assert answer["value"] is None
    assert answer["notes"][1:] == ["This screen: 2", "Row 2 of marks.csv: 0.5"]
    give(marking, answer, 0.5)
    assert first_marks(room)["li.ipynb"] == "0.5" and "sheet" not in room.said


@pytest.mark.parametrize(
    ("mark", "comment", "counts"),
    [("", "", "2"), ("2", "Good.", "2"), ("0", "", ""), ("", "Poor.", "")],
)
def test_a_sheet_that_is_filled_in_later_must_agree(room, marking, mark, comment, counts):
    give(marking, shown(marking), 2, "Good.")
    room.mark(mark, comment, only=["li.ipynb"])
    assert first_marks(room)["li.ipynb"] == counts
    assert ("differ" in room.said) == (not counts)


def test_a_mark_belongs_to_its_words(room, marking):
    give(marking, shown(marking), 1.5, "很好")
    room.hand_in({"li.ipynb": room.notebook("s01", "Another's.")})
    assert first_marks(room)["li.ipynb"] == ""
    note, unrun = marking.work(shown(marking)["key"])["notes"]
    assert "no printed results" in unrun
    assert all(part in note for part in ("1.5", "很好", "Mine.", "Another's."))
    room.hand_in({"li.ipynb": room.notebook("s01", " Mine.\n")})
    assert first_marks(room)["li.ipynb"] == "1.5"
    # The new attempt has a key of its own, and the sheet has the first one's.
    give(marking, shown(marking), 2)
    room.mark("1", only=["li.ipynb"])
    assert first_marks(room)["li.ipynb"] == "" and "differ" in room.said


def test_a_mark_given_while_its_attempt_is_replaced_is_kept(room, marking):
    answer = shown(marking)
    room.hand_in({"li.ipynb": room.notebook("s01", "Mine.", "More.")})
    room.grade()
    with locked(room.out):
        assert give(marking, answer, 2)
    assert first_marks(room)["li.ipynb"] == "2"


def test_no_unseen_mark_is_overwritten(room, marking):
    li, wu = shown(marking), shown(marking, "s02")
    assert give(Marking(room.out), li, 1)
    room.mark("0.5", only=["wu.ipynb"])
    assert not give(marking, li, 2) and not give(marking, wu, 2)
    assert give(marking, li, 1) and not give(marking, shown(marking), 2.5)
    assert first_marks(room) == {"li.ipynb": "1", "wu.ipynb": "0.5"}


def test_screens_that_save_at_once_lose_nothing(room):
    marks = {f"s{n}": n / 4 for n in range(8)}
    room.hand_in({f"{student}.ipynb": room.notebook(student) for student in marks})
    room.grade()
    screens = [Marking(room.out) for _ in marks]
    answers = [shown(screens[0], student) for student in marks]
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(give, screens, answers, marks.values()))
    assert list(map(float, first_marks(room).values())) == list(marks.values())


def test_a_blank_answer_shows_what_stands_elsewhere(room):
    work = {f"{one}.ipynb": room.notebook(one, "") for one in ("s01", "s02")}
    room.hand_in(work | {"s03.ipynb": room.notebook("s03", "", last=[cell("Down here.")])})
    room.grade()
    marking = Marking(room.out)
    first, second, third = marking.questions()[0]["answers"]
    assert first["words"] == second["words"] != third["words"]
    assert "Down here." in marking.work(third["key"])["answer"]


def test_a_damaged_file_of_marks_stops_the_grader(room, marking):
    room.decide("screen.json", '{"k')
    assert "screen.json is damaged" in room.refusal()


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_an_older_folder_opens_once_it_is_graded_again(room, version):
    zipfile.ZipFile(Path(__file__).with_name(f"marked-with-{version}.zip")).extractall(room.folder)
    room.work, room.out = room.folder / "work", room.folder / "results"
    if version == "0.1.0":
        room.source = solutions().path
    assert room.run("mark", room.out) == 1
    assert f'knnlab grade LAB SUBMISSIONS --out "{room.out}"' in room.said

    before = {mark for mark in first_marks(room).values() if mark}
    marking = Marking(room.out)
    answers = marking.questions()[0]["answers"]
    assert {f"{one['value']:g}" for one in answers if one["value"] is not None} == before
    assert all(marking.work(one["key"])["cells"] for one in answers)
    changes = {one["key"]: Change(one["version"], 0.25, "", {}) for one in answers}
    assert not marking.save(changes)["refused"]
    assert set(first_marks(room).values()) - {""} == {"0.25"}


def test_the_page_is_in_the_teachers_language(made_up_language):
    page = TEMPLATES.get_template("screen.html").render(title="", hide_names=0, nonce="", xsrf="")
    said = json.loads(re.search(r"const SAY = (.*);", page)[1]).values()
    assert english_in(" ".join([shown_text(page), *said]), ["Enter all mark most"]) == set()


def test_a_wrong_path_is_refused_and_not_made(room):
    assert room.run("mark", room.out) == 1 and "holds no results" in room.said
    assert not room.out.exists()


def test_a_change_that_follows_one_whose_reply_was_lost_is_taken(room):
    room.hand_in({"li.ipynb": room.notebook("s01")})
    room.grade()
    marking = Marking(room.out)
    answer = marking.questions()[0]["answers"][0]
    assert give(marking, answer, 1, "Half typ")
    for follows, refused in ((1, "Another tab's"), [answer["key"]]), ((1, "Half typ"), []):
        change = Change(answer["version"], 1, "Half typed", {}, follows)
        assert marking.save({answer["key"]: change})["refused"] == refused


def test_a_blank_answer_that_came_with_a_document_is_marked_apart(room):
    room.hand_in({f"{one}/lab.ipynb": room.notebook(one, "", "") for one in ("s01", "s02", "s03")})
    room.hand_in({"s01/手写.JPG": b"photo", "s02/helper.py": b""})
    room.grade()
    marking = Marking(room.out)
    first, second, third = marking.questions()[0]["answers"]
    assert first["words"] != second["words"] == third["words"]
    assert any("手写.JPG" in note for note in marking.work(first["key"])["notes"])
    assert ["手写.JPG" in row["note"] for row in read_csv(room.out / "marks.csv")[:2]] == [
        True,
        False,
    ]
