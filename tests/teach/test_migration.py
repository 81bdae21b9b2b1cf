"""Results folders of earlier releases open with every grade, mark and comment as it stood."""

import shutil
import zipfile
from pathlib import Path

import pytest
from classroom import read_csv

from knnteach.migration import read_record
from knnteach.resolve import resolve
from knnteach.sheets.decisions import read_decisions


class TestAFolderMarkedWithVersion01:
    """The zip holds what that version wrote: five notebooks, and their marked results."""

    MARKS = {"2023001": "2", "2023030": "1.5", "2023004": "1", "007": "0.5"}
    COMMENTS = {"ann": "Good.", "cy": "Which k; and why?", "di": "but right.", "张三": "不错"}

    @pytest.fixture(autouse=True)
    def old(self, room):
        with zipfile.ZipFile(Path(__file__).with_name("marked-with-0.1.0.zip")) as archive:
            archive.extractall(room.folder)
        room.work, room.out = room.folder / "work", room.folder / "results"
        (room.source,) = Path(__file__).parents[2].glob("instructor/lab1_*.ipynb")

    def check(self, room, rows, marks=MARKS):
        rows = {row["student"].strip(): row for row in rows.values()}
        for student, mark in marks.items():
            assert rows[student]["question 1"] == rows[student]["question 2"] == mark
        for name, comment in self.COMMENTS.items():
            assert f"{comment} 1" in room.feedback(name) and f"{comment} 2" in room.feedback(name)
        assert not list(room.out.rglob("*-edited*")) and "Edited" not in room.said

    def test_its_pages_are_kept_as_he_left_them(self, room):
        page = next(room.out.glob("feedback/*"))
        page.write_bytes(b"my own words")
        room.grade()
        assert (room.out / "kept/feedback" / page.name).read_bytes() == b"my own words"
        assert not page.exists()

    def test_it_regrades_with_every_mark_and_comment(self, room):
        before = (room.out / "marks.csv").read_bytes()
        rows = room.grade("--jobs", 1, for_real=True)
        self.check(room, rows)
        assert [row["total"] for row in rows.values()] == ["20", "", "19", "18", "14"]
        assert [path.read_bytes() for path in room.out.glob("marks*")] == [before]

    def test_an_id_is_corrected(self, room):
        path = room.work / "cy.ipynb"
        path.write_bytes(path.read_bytes().replace(b"2023030", b"2023003"))
        shutil.rmtree(room.out / "cache")
        rows = room.grade()
        for edited in room.out.glob("*-edited.csv"):  # with no cache, it can't tell
            edited.unlink()
        self.check(room, rows, {"2023003": "1.5"})

    def test_a_late_notebook_comes_first(self, room):
        late = (room.work / "ann.ipynb").read_bytes().replace(b"2023001", b"2023005")
        room.hand_in({"ed.ipynb": late}, room.folder / "late")
        rows = room.grade(work=room.folder / "late")
        self.check(room, rows)
        assert len(rows) == 6 and rows["ed.ipynb"]["question 1"] == ""
        self.check(room, room.grade())

    def test_it_goes_into_a_gradebook_as_it_is(self, room):
        roster, out = room.file("r.csv", "id\n007\n2023001\n2023009\n"), room.folder / "g.csv"
        assert room.run("gradebook", room.out, "--roster", roster, "--out", out) == 0
        assert [row["lab1"] for row in read_csv(out)] == ["14", "20", "absent"]


class TestAFolderMarkedWithVersion02:
    """The zip holds a model-written term, and under expected/ what that version made of it.

    Each submission is named for what befell it: edited, rewritten, taken out, restored and so on.
    """

    @pytest.fixture(autouse=True)
    def old(self, room):
        with zipfile.ZipFile(Path(__file__).with_name("marked-with-0.2.0.zip")) as archive:
            archive.extractall(room.folder)
        room.work, room.out = room.folder / "work", room.folder / "results"

    def gradebook(self, room, *options):
        roster, out = room.folder / "roster.csv", room.folder / "term.csv"
        assert room.run("gradebook", room.out, "--roster", roster, "--out", out, *options) == 0
        return {row["学号"]: row["lab1"] for row in read_csv(out)}

    def check(self, room):
        expected = room.folder / "expected"
        for name, options in (("automatic", ["--automatic"]), ("term", [])):
            grades = {row["学号"]: row["lab1"] for row in read_csv(expected / f"{name}.csv")}
            assert self.gradebook(room, *options) == grades
        assert "have changed" not in room.said
        record = read_record(room.out)
        marks = [
            [one.name, one.student, question, "" if m.value is None else f"{m.value:g}", m.comment]
            for one in resolve(record, read_decisions(room.out, record))
            for question, m in one.marks.items()
            if one.is_current
        ]
        assert marks == [list(row.values()) for row in read_csv(expected / "marks.csv")]

    def test_it_goes_into_a_gradebook_as_it_is(self, room):
        before = (room.out / "record.json").read_bytes()
        self.check(room)
        assert (room.out / "record.json").read_bytes() == before

    @pytest.mark.parametrize("works", [["work", "late", "work"], ["late/second.ipynb"]])
    def test_it_is_graded_again_with_or_without_the_class(self, room, works):
        def without_status(path):
            return [{**row, "status": "held" in row["status"]} for row in read_csv(path)]

        sheets = sorted(room.out.glob("marks*"))
        for work in works:
            room.grade(work=room.folder / work)
            self.check(room)
            expected = without_status(room.folder / "expected" / "totals.csv")
            assert without_status(room.out / "totals.csv") == expected
        assert sorted(room.out.glob("marks*")) == sheets and not list(room.out.rglob("*-edited*"))
        assert "评语" in room.feedback("edited") and "has changed" in room.page("written")

    def test_the_teacher_can_still_undo_and_settle(self, room):
        owners = (room.out / "owners.csv").read_text(encoding="utf-8")
        more = "second.ipynb,nobody\nlate.ipynb (earlier),s09\nedited.ipynb,s24\n"
        room.decide("owners.csv", owners + more)
        grades = self.gradebook(room)
        assert [grades[one] for one in ("s04", "s09", "s02", "s24")] == ["0.5", "8.5", "1.5", "7.5"]

    def test_a_later_version_that_goes_to_a_classmate_leaves_its_marks_behind(self, room):
        owners = (room.out / "owners.csv").read_text(encoding="utf-8")
        room.decide("owners.csv", f"{owners}second.ipynb,s24\n")
        assert room.totals()["second.ipynb"] == ""
        room.mark("2", name="marks-6.csv")
        totals = room.totals()
        assert (totals["first.ipynb"], totals["second.ipynb"]) == ("0.5", "10")

    def test_a_mark_that_was_carried_over_stays_with_those_words_alone(self, room):
        path = room.work / "edited.ipynb"
        path.write_bytes(path.read_bytes().replace(b'"## Hand in', b'"## Hand in\\n", "'))
        assert room.totals()["edited.ipynb"] == "7.5"
        path.write_bytes(path.read_bytes().replace(b"always", b"seldom"))
        assert room.totals()["edited.ipynb"] == ""

    def test_a_change_to_the_adjustments_is_pointed_out(self, room):
        room.decide("adjustments.csv", "student,change,reason\ns02,-1,late\n")
        assert self.gradebook(room)["s02"] == "6.5"
        assert "again: edited.ipynb, pair.ipynb, plain.ipynb" in room.said
