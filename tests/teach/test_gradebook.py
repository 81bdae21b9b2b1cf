"""Several labs become one sheet, on the teacher's own roster."""

import csv

import openpyxl
import pytest
from classroom import Classroom, read_csv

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
