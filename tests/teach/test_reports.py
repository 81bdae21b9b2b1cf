"""The marked reports, their PDF files, and the summary of who needs help."""

import datetime
import re
import sys
from unittest import mock

import openpyxl
import pytest
from browsers import chromium
from bs4 import BeautifulSoup
from classroom import LAB, cell

from knnteach.pages import pdf

ROSTER = "学号,姓名,专业班级\ns1,张三,计科/1班\ns2,李四,计科2班\ns3,王五,计科2班\ns4,赵六,\n"
FIRST, SECOND = "pdf/计科_1班/s1-张三.pdf", "pdf/计科2班/s2-李四.pdf"


def soup(room, name):
    return BeautifulSoup(room.page(name), "html.parser")


def cover(room, name):
    return [one.text for one in soup(room, f"feedback/{name}").select(".cover td")]


def names(room, pattern="feedback/*"):
    return sorted(path.relative_to(room.out).as_posix() for path in room.out.glob(pattern))


def on(day):
    return mock.patch("knnteach.reports.date", today=lambda: datetime.date(2026, 3, day))


@pytest.fixture
def marked(room):
    room.hand_in({"a.ipynb": room.notebook("s1", "First."), "b.ipynb": room.notebook("s2")})
    with on(1):
        room.grade("--roster", room.file("名单.csv", ROSTER), "--teacher", "王老师")
        room.mark("1.5", "很好")
        room.grade()
    return room


def test_the_cover_and_its_date(marked):
    marked.decide("adjustments.csv", "student,change,reason\ns2,-1,late\n")
    with on(9):
        marked.grade()
    first = ["Lab 1: Sums and means", "张三", "s1", "计科/1班", "王老师", "2026-03-01", "9 of 10"]
    assert cover(marked, "s1-张三") == first
    assert cover(marked, "s2-李四")[-2:] == ["2026-03-09", "8 of 10"]
    assert not re.search("model answer|Like this|s2s2|李四", marked.feedback("a"))


def test_each_mark_follows_its_answer_wherever_that_is(room):
    moved = room.notebook("s1", "First.", last=[cell("def double(x):\n    return 2 * x", "code")])
    moved["cells"] = [one for one in moved["cells"] if one.get("id") not in ("c7", "c8")]
    for one in moved["cells"]:
        one.pop("id", None)
    room.grade(work=room.hand_in({"a.ipynb": moved}))
    room.mark("1", "Seen")
    room.grade()
    marks = soup(room, "feedback/s1").select(".mark")
    assert [(one.find_previous_sibling().text.split()[0], one.h3.text) for one in marks] == [
        ("First.", "Question 1: Why? 1 of 2"),
        ("def", "Exercise 1: Double it 6 of 6"),
        ("Other", "Question 2: How? 1 of 2"),
    ]
    assert marks[1].find_previous_sibling().find_next_sibling(class_="work") is None
    assert cover(room, "s1")[1:5] == ["", "s1", "", ""]


def test_file_names_are_safe_and_distinct(room):
    ids = {"a": "CON", "b": "x/1", "c": "X:1", "d": "", "e": "twin", "f": "twin", "team": "t1"}
    room.hand_in({f"{name}.ipynb": room.notebook(id, name) for name, id in ids.items()})
    room.grade()
    room.decide("owners.csv", "submission,student\nteam.ipynb,t1\nteam.ipynb,t2\n")
    room.grade()
    found = [re.sub(r"^feedback/|(-\w{6})?\.html", "", name) for name in names(room)]
    assert found == ["CON_", "X_1", "held-e", "held-f", "t1", "t2", "unclaimed-d", "x_1"]
    assert len({name.lower() for name in names(room)}) == 8
    assert cover(room, next(room.out.glob("feedback/held-e*")).stem)[1:4] == ["", "", ""]


@pytest.mark.parametrize(
    ("tabs", "section"),
    [(["1班"], "1班"), (["名单"], ""), (["计科", "软件"], "计科"), (["Sheet1", "Sheet2"], "")],
)
def test_a_tabs_name_is_a_class_only_if_it_plainly_is(room, tabs, section):
    book = openpyxl.Workbook(write_only=True)
    for number, name in enumerate(tabs, 1):
        tab = book.create_sheet(name)
        tab.append(["Student ID", "Name"])
        tab.append([f"s{number}", "Ann"])
    book.save(room.folder / "class.xlsx")
    room.hand_in({"a.ipynb": room.notebook("s1")})
    room.grade("--roster", room.folder / "class.xlsx")
    assert cover(room, "s1-Ann")[3] == section


def test_a_platforms_sheet_gives_what_no_roster_does(room):
    sheet = "Student,ID,SIS User ID,Section,Lab 1 (7)\nPoints Possible,,,,10\nAnn Lee,11,s1,CS 2,\n"
    room.hand_in({"a.ipynb": room.notebook("s1")})
    room.grade("--sheet", room.file("export.csv", sheet))
    assert cover(room, "s1-Ann_Lee")[1:4] == ["Ann Lee", "s1", "CS 2"]


def test_the_summary_opens_with_who_needs_help(room, monkeypatch):
    monkeypatch.setattr("classroom.LAB", [*LAB[:2], f"<!-- lesson: 3 -->\n{LAB[2]}", *LAB[3:]])
    room.set_lab()
    work = {"a": room.notebook("s1"), "b": room.notebook("s2", right=False)}
    work |= {"c": room.notebook("s3"), "d": room.notebook("s3", "Again.")}
    room.hand_in({f"{name}.ipynb": one for name, one in work.items()})
    room.grade("--roster", room.file("名单.csv", ROSTER))
    page = soup(room, "summary")
    helped, hard = ([td.text for td in one.select("td")] for one in page.select("table")[:2])
    assert helped == ["计科2班", "s2 李四", "0 of 6", "1"]
    assert hard == ["计科2班", "Exercise 1: Double it", "0%", "1 of 1", "Lesson 3"]
    assert "s4 赵六" in page.text and "Missing: s4 赵六" in room.said
    assert "median score is 3 of 6" in page.text and "Commonest" not in page.text


class TestPrinting:
    @pytest.fixture
    def printer(self, monkeypatch):
        printer = mock.Mock(side_effect=lambda page, browser: b"%PDF" + page)
        monkeypatch.setattr("knnteach.printing.printed", printer)
        monkeypatch.setattr("knnteach.printing.find_browser", lambda: "edge")
        return printer

    def test_only_what_changed_or_was_deleted_is_printed_again(self, marked, printer):
        marked.grade("--pdf")
        marked.grade("--pdf")
        assert names(marked, "pdf/*/*") == sorted([FIRST, SECOND]) and printer.call_count == 2
        (marked.out / SECOND).unlink()
        marked.mark("2", only=["a.ipynb"])
        marked.grade("--pdf")
        assert b"10 of 10" in (marked.out / FIRST).read_bytes() and printer.call_count == 4

    def test_an_outdated_pdf_goes_but_his_edits_stay(self, marked, printer):
        marked.grade("--pdf")
        (marked.out / FIRST).write_bytes(b"signed")
        marked.grade("--pdf")
        assert (marked.out / FIRST).read_bytes() == b"signed"
        marked.mark("2")
        marked.grade()
        assert "2 PDF files were out of date" in marked.said
        assert [one.read_bytes() for one in marked.out.glob("pdf/*/*")] == [b"signed"]

    def test_he_is_told_where_his_own_pdf_went_even_if_another_fails(self, marked, printer):
        marked.hand_in({FIRST: b"signed"}, marked.out)
        printer.side_effect = lambda page, browser: b"%PDF" if "张三".encode() in page else None
        said = marked.refusal("--pdf")
        assert SECOND in said and "kept as s1-张三-edited.pdf" in said

    @pytest.mark.parametrize(("browser", "said"), [(None, "neither"), (sys.executable, "did not")])
    def test_all_else_is_saved_without_a_browser(self, marked, monkeypatch, browser, said):
        monkeypatch.setattr("knnteach.printing.find_browser", lambda: browser)
        marked.mark("2")
        assert said in marked.refusal("--pdf")
        assert cover(marked, "s1-张三")[-1] == "10 of 10" and not names(marked, "pdf/*")

    def test_a_browser_that_hangs_is_ended(self, monkeypatch):
        monkeypatch.setattr(pdf, "OPTIONS", ["-c", "import time; time.sleep(600)"])
        monkeypatch.setattr(pdf, "TIME_LIMIT", 0.1)
        assert pdf.printed(b"", sys.executable) is None

    def test_edge_is_found_where_windows_keeps_it(self, tmp_path, monkeypatch):
        edge = tmp_path / "Microsoft/Edge/Application/msedge.exe"
        edge.parent.mkdir(parents=True)
        edge.touch(0o755)
        monkeypatch.setenv("PROGRAMFILES(X86)", str(tmp_path))
        assert edge.samefile(pdf.find_browser())

    @pytest.mark.slow
    def test_a_real_browser_prints_on_a4(self, marked, monkeypatch):
        with chromium():  # which skips the test where there is none
            monkeypatch.setattr("tempfile.tempdir", str(marked.out / "临时 #1"))
            (marked.out / "临时 #1").mkdir()
            marked.grade("--pdf")
        content = (marked.out / FIRST).read_bytes()
        assert len(re.findall(rb"/MediaBox \[0 0 59[45]\.\d+ 84[12]\.", content)) >= 2
