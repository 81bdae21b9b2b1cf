"""Several labs become one sheet, on the teacher's own roster."""

import csv
import io

import openpyxl
import pytest
from classroom import Classroom, read_csv
from openpyxl.chart import BarChart
from openpyxl.styles import Font

from knnteach.sheets.workbook import OwnWorkbook

ROSTER = """\
2023级 机器学习 成绩登记表,,
序号,姓名,学号
1,赵六,202301010004
2,=张三,007
3,李四,202301010002
4,王五,202301010003
5,孙七,202301010005
任课教师：,,
"""
ZHAO, LI, WANG = "202301010004", "202301010002", "202301010003"


@pytest.fixture
def term(room, capsys):
    second = Classroom(room.folder, capsys, "实验二")
    first_work = {
        "a.ipynb": room.notebook(ZHAO),
        "b.ipynb": room.notebook("007", right=False),
        f"{LI}.pdf": b"%PDF",
        f"{WANG}_王五.ipynb": room.notebook(""),
    }
    room.hand_in(first_work)
    second.hand_in({"a.ipynb": second.notebook(ZHAO), "c.ipynb": second.notebook(LI)})
    for lab, mark in ((room, "0"), (second, "2")):
        lab.grade()
        lab.mark(mark)
    second.decide("adjustments.csv", f"student,change,reason\n{ZHAO},-1,迟交\n")
    return room, second


def gradebook(labs, *options, name="term.csv", roster=ROSTER, status=0):
    room = labs[0]
    words = [*(lab.out for lab in labs), "--roster", room.file("名单.csv", roster, "gbk")]
    assert room.run("gradebook", *words, "--out", room.folder / name, *options) == status, room.said
    return room.folder / name


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_absent_ungraded_and_zero_on_the_rosters_own_rows(term):
    table = cells(gradebook(term))
    assert [row[:6] for row in table] == [
        ["2023级 机器学习 成绩登记表", "", "", "", "", ""],
        ["序号", "姓名", "学号", "lab1", "实验二", "total"],
        ["1", "赵六", f"{ZHAO}\t", "6", "9", "15"],
        ["2", "'=张三", "007\t", "0", "absent", "0"],
        ["3", "李四", f"{LI}\t", "ungraded", "10", "ungraded"],
        ["4", "王五", f"{WANG}\t", "6", "absent", "6"],
        ["5", "孙七", "202301010005\t", "absent", "absent", "absent"],
        ["任课教师：", "", "", "", "", ""],
    ]
    assert table[2][6] == "实验二: 迟交 (-1)" and "No notebook" in table[4][6]
    assert "lab1, out of 10: 3 graded, 1 absent, 1 ungraded" in term[0].said


@pytest.mark.parametrize("weights", [["1", "3"], ["25%,75%"], ["0.25", "0.75"]])
def test_weights_and_a_workbook(term, weights):
    tab = openpyxl.load_workbook(gradebook(term, "--weights", *weights, name="t.xlsx")).active
    assert [one.value for one in tab[3]][:6] == [1, "赵六", ZHAO, 6, 9, 25 * 0.6 + 75 * 0.9]
    assert [(one.value, one.data_type) for one in tab[4]][1:3] == [("=张三", "s"), ("007", "s")]


@pytest.mark.parametrize("weights", ["1", "1,-1", "0,0", "1,nan", "a,b"])
def test_bad_weights(term, weights):
    assert not gradebook(term, "--weights", weights, status=1).exists()
    assert "2 in all" in term[0].said


def test_work_that_is_unmarked_held_or_no_ones(room):
    work = {"a.ipynb": room.notebook("s1"), "x.ipynb": room.notebook("typo")}
    room.hand_in(work | {"b.ipynb": room.notebook("s2"), "c.ipynb": room.notebook("s2", "Or.")})
    room.grade()

    def column(*options):
        return [row["lab1"] for row in read_csv(gradebook([room], *options, roster="s1\ns2\ns3"))]

    assert column() == ["ungraded", "ungraded", "absent"]
    assert "x.ipynb (typo)" in room.said
    assert column("--automatic") == ["6", "ungraded", "absent"]
    room.mark("1")
    room.decide("owners.csv", "submission,student\nx.ipynb,s3\nb.ipynb,nobody\n")
    assert column() == ["8", "8", "8"]


@pytest.mark.parametrize("name", ["term.csv", "term.xlsx"])
def test_no_file_is_lost(term, name):
    path = gradebook(term, name=name)
    gradebook(term, name=name)
    path.write_bytes(b"my edits")
    gradebook(term, name=name)
    assert [one.read_bytes() for one in path.parent.glob("term-*")] == [b"my edits"]
    gradebook(term, name="名单.csv", status=1)


def test_mistakes_are_explained(term):
    room = term[0]
    gradebook([room, room], status=1)
    assert "Two of the folders hold lab1" in room.said
    gradebook(term, roster=ROSTER.replace(WANG, LI), status=1)
    assert f"{LI} more than once" in room.said
    gradebook(term, name="term.xls", status=1)
    gradebook(term, roster="学号\n901\n902\n", status=1)
    assert "the right list" in room.said
    room.out = room.work
    gradebook([room], status=1)
    assert "holds no results" in room.said


@pytest.fixture
def workbook(term):
    """His own form: a merged title, two rows of headings, formulas and a second tab."""
    book = openpyxl.Workbook()
    tab = book.active
    for row in [
        [],
        [None, "成绩登记表"],
        [None, "学号", "姓名", "实验成绩", None, "总评"],
        [None, None, None, "实验一", "报告"],
        [None, int(ZHAO), "赵六", None, None, "=D5+E5"],
        [None, "007", "张三", 5, "=1+1", "=D6+E6"],
        [None, LI, "李四", None, None, "=D7+E7"],
    ]:
        tab.append(row)
    for cells in "B2:F2", "B3:B4", "C3:C4", "D3:E3", "F3:F4":
        tab.merge_cells(cells)
    tab["D5"].font, tab.column_dimensions["B"].width = Font(bold=True), 31
    book.create_sheet("说明")["A1"] = "=Sheet!F5"
    book.save(term[0].folder / "form.xlsx")
    return term[0].folder / "form.xlsx"


def filled(term, roster, *options, name="term.xlsx", status=0):
    room, out = term[0], roster.with_name(name)
    words = [*(lab.out for lab in term), "--roster", roster, "--out", out, *options]
    assert room.run("gradebook", *words) == status, room.said
    return None if status else openpyxl.load_workbook(out)


def values(book, cells):
    return [[one.value for one in row] for row in book.active[cells]]


def test_his_workbook_keeps_its_form_and_his_column_is_filled(term, workbook):
    before = workbook.read_bytes()
    filled(term, workbook)
    book = filled(term, workbook)
    assert values(book, "D4:H7") == [
        ["实验一", "报告", None, "实验二", "total"],
        [6, None, "=D5+E5", 9, 15],
        [5, "=1+1", "=D6+E6", "absent", 0],
        ["ungraded", None, "=D7+E7", 10, "ungraded"],
    ]
    tab = book.active
    assert tab["D5"].font.bold and tab.column_dimensions["B"].width == 31
    assert len(tab.merged_cells.ranges) == 5 and book["说明"]["A1"].value == "=Sheet!F5"
    assert "Sheet!D6 (5 → 0)" in term[0].said and "charts" not in term[0].said
    assert workbook.read_bytes() == before and not list(workbook.parent.glob("*-earlier*"))


@pytest.mark.parametrize("more", [["lab1"], ["Lab 1"], ["total", "total (new)"]])
def test_alike_headings_add_no_column_at_each_run(term, workbook, more):
    book = openpyxl.load_workbook(workbook)
    for at, heading in enumerate(more, 7):
        book.active.cell(3, at, heading)
    book.save(workbook)
    widths = [filled(term, workbook, name=workbook.name).active.max_column for _ in range(3)]
    assert len(set(widths)) == 1


def test_named_columns_and_overwriting_in_place(term, workbook):
    before = workbook.read_bytes()
    options = ["--column", "实验一", "报告", "--overwrite"]
    book = filled(term, workbook, *options, name=workbook.name)
    assert values(book, "D5:E6") == [[6, 9], [0, "=1+1"]]
    assert "overwritten: 007 Sheet!D6 (5 → 0)" in term[0].said and "E6 (=1+1 →" in term[0].said
    assert workbook.with_stem("form-earlier").read_bytes() == before
    assert filled(term, workbook, *options, name=workbook.name).active.max_column == 8
    for headings in ["实验一"], ["实验一", "无"], ["报告", "报告"], ["学号", "报告"]:
        filled(term, workbook, "--column", *headings, status=1)


def test_a_named_column_is_renewed_without_being_named_again(term, workbook):
    first = filled(term, workbook, "--column", "实验一", "报告", name=workbook.name)
    term[1].decide("adjustments.csv", f"student,change,reason\n{ZHAO},-2,Late")
    book = filled(term, workbook, "--overwrite", name=workbook.name)
    assert (first.active["E5"].value, book.active["E5"].value) == (9, 8)
    assert book.active.max_column == first.active.max_column


@pytest.mark.parametrize(("area", "after"), [("A1:F9", "$A$1:$I$9"), ("A1:B9", "$A$1:$B$9")])
def test_a_print_area_that_reached_the_last_column_still_does(term, workbook, area, after):
    book = openpyxl.load_workbook(workbook)
    book.active.print_area = area
    book.save(workbook)
    assert filled(term, workbook).active.print_area == f"'Sheet'!{after}"


def test_a_tab_without_the_named_column_gains_columns_only_once(term, workbook):
    book = openpyxl.load_workbook(workbook)
    for row in ["学号", "第1周"], [ZHAO, "到"]:
        (book["考勤"] if "考勤" in book else book.create_sheet("考勤")).append(row)
    book.save(workbook)
    options = ["--column", "实验一", "报告"]
    tabs = [filled(term, workbook, *options, name=workbook.name)["考勤"] for _ in range(3)]
    assert len({tab.max_column for tab in tabs}) == 1


def test_he_is_told_of_a_chart_and_text_stays_text(term, workbook):
    book = openpyxl.load_workbook(workbook)
    book.active.add_chart(BarChart(), "K1")
    book.save(workbook)
    own = OwnWorkbook(workbook)
    own.fill("Sheet", {(4, 6): "=1+1\x07"}, 6)
    cell = openpyxl.load_workbook(io.BytesIO(own.as_bytes())).active["G5"]
    assert (cell.value, cell.data_type) == ("=1+1", "s") and "has charts" in own.notes[0]


def test_a_named_column_of_a_csv_roster(term):
    roster = f"学号,甲,乙,平时\n{ZHAO},,,\n"
    table = cells(gradebook(term, "--column", "乙", "甲", "平时", roster=roster))
    assert table[1][1:4] == ["9", "6", "15"]


def test_a_column_that_we_filled_follows_an_appeal_until_he_types_in_it(term, workbook):
    def appeal(change):
        term[1].decide("adjustments.csv", f"student,change,reason\n{ZHAO},{change},Appeal")
        return filled(term, workbook, name=workbook.name)

    assert values(appeal(-0.5), "G5:H5") == [[9.5, 15.5]]
    book = appeal(0)
    assert values(book, "G5:H5") == [[10, 16]] and "G5" not in term[0].said
    book.active["G5"] = 7
    book.save(workbook)
    assert values(appeal(-1), "G5:H5") == [[7, 15]]
    assert f"{ZHAO} Sheet!G5 (7 → 9)" in term[0].said
