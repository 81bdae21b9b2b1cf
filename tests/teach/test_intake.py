"""Work as it arrives: folders, zips in zips, ids in paths, and files that can't be read."""

import base64

import pytest
from classroom import as_bytes, cell, read_csv, zipped

from knnteach.intake import files, submissions
from knnteach.intake.senders import Platform
from knnteach.intake.submissions import find_submissions
from knnteach.record.roster import Account, Roster

ROSTER = "序号,学号/工号,姓名\n" + "".join(f"{n},20230101{n:02},学生{n}\n" for n in range(1, 9))


def students(rows):
    return {name: (row["student"], row["score"]) for name, row in rows.items()}


def test_zips_inside_zips_and_folders(room):
    inner = zipped({"deep.zip": zipped({"c.ipynb": room.notebook("c")})})
    whole = zipped({"a.zip": zipped({"lab/a.ipynb": room.notebook("a")}), "c.ZIP": inner})
    room.hand_in({"b/b.zip": zipped({"b.ipynb.json": room.notebook("b")})})
    room.hand_in({"class.zip": whole}, room.folder)
    room.grade()
    assert students(room.grade(work=room.folder / "class.zip")) == {
        "a.zip/lab/a.ipynb": ("a", "6"),
        "b/b.zip/b.ipynb.json": ("b", "6"),
        "c.ZIP/deep.zip/c.ipynb": ("c", "6"),
    }


def test_a_folder_is_no_level_of_zips(room):
    hers = zipped({"work.zip": zipped({"a.ipynb": room.notebook("a")})})
    room.hand_in({"class.zip": zipped({"a.zip": hers})})
    assert students(room.grade()) == {"class.zip/a.zip/work.zip/a.ipynb": ("a", "6")}


def test_one_bad_zip_stops_no_one_else(room, monkeypatch):
    monkeypatch.setattr(files, "INNER_ZIP_MB", 1)
    deep = as_bytes(room.notebook("x"))
    for name in ("x.ipynb", "3.zip", "2.zip"):
        deep = zipped({name: deep})
    work = {
        "fine.ipynb": room.notebook("a"),
        "deep.zip": deep,
        "large.zip": zipped({"a.ipynb": b" " * 2**21}),
        "unsafe.zip": zipped({"../a.ipynb": b"{}"}),
        "cut.zip": zipped({"a.ipynb": b"{}"})[:30],
        "other.rar": b"Rar!",
    }
    room.hand_in({"class.zip": zipped(work)})
    rows = room.grade(work=room.work / "class.zip")
    assert rows.pop("fine.ipynb")["score"] == "6"
    reasons = ["not a readable zip", "inside too many", "too large", "unpack it", "unsafe path"]
    for row, reason in zip(rows.values(), reasons, strict=True):
        assert reason in row["status"] and row["score"] == ""


@pytest.mark.parametrize("name", ["../a.ipynb", "/a.ipynb", "C:/a.ipynb", "b\\..\\..\\a.ipynb"])
def test_a_zip_with_an_unsafe_path_is_refused(room, name):
    room.hand_in({"s.zip": zipped({name: b"{}"})})
    assert "unsafe path" in room.refusal(work=room.work / "s.zip")
    assert not room.out.exists()


def test_limits_on_size(room, monkeypatch):
    room.hand_in({"s.zip": zipped({"a.ipynb": b" " * 2**21})})
    monkeypatch.setattr(submissions, "NOTEBOOK_MB", 1)
    assert "too large" in room.grade()["s.zip/a.ipynb"]["status"]
    monkeypatch.setattr(files, "ALL_ZIPS_MB", 1)
    assert "unpacks to over 1 MB" in room.refusal()


def test_a_zip_made_on_chinese_windows(room):
    book = room.notebook("a")
    data = zipped({"WXYZ|a.ipynb": book, "WXYZ|.ipynb_checkpoints|a-checkpoint.ipynb": book})
    data = data.replace(b"WXYZ|", "张三\\".encode("gbk")).replace(b"points|", b"points\\")
    room.hand_in({"s.zip": data})
    rows = room.grade(work=room.work / "s.zip")
    assert {name: row["status"] for name, row in rows.items()} == {"张三/a.ipynb": "graded"}


def test_a_zip_beside_its_unpacked_files_counts_once(room):
    book = room.notebook("a")
    room.hand_in({"s.zip": zipped({"a.ipynb": book}), "s/a.ipynb": book})
    assert list(room.grade()) == ["s/a.ipynb"]


def test_ids_in_paths_and_unreadable_against_absent(room):
    work = {
        "计科2301_2023010101_赵六_实验二.ipynb": room.notebook(""),
        "2023010102孙七/lab1.ipynb": room.notebook("孙七"),
        "2023010103.pdf": b"%PDF",
        "2023010104 lab.ipynb": b"{",
        "cut.ipynb": as_bytes(room.notebook("2023010105"))[:-40],
        "2023010106.zip": zipped({"report.docx": b"PK"}),
        "20230101071.ipynb": room.notebook(""),
        "2023010101.pdf": b"%PDF",
        "2023010102孙七/data.rar": b"Rar!",
    }
    room.hand_in(work)
    assert students(room.grade("--roster", room.file("名单.csv", ROSTER, "gbk"))) == {
        "计科2301_2023010101_赵六_实验二.ipynb": ("2023010101", "6"),
        "2023010102孙七/lab1.ipynb": ("2023010102", "6"),
        "2023010102孙七/data.rar": ("2023010102", ""),
        "2023010103.pdf": ("2023010103", ""),
        "2023010104 lab.ipynb": ("2023010104", ""),
        "cut.ipynb": ("2023010105", ""),
        "2023010106.zip": ("2023010106", ""),
        "20230101071.ipynb": ("", "6"),
    }
    assert "Missing: 2023010107 学生7, 2023010108 学生8\n" in room.said
    assert "not read: 2023010101.pdf\n" in room.said and "held" not in room.said


def test_each_notebook_gets_its_own_files(room, tmp_path):
    def using(name):
        return room.notebook("a", last=[cell(f"open('{name}')", "code")])

    work = {
        "ann/lab.ipynb": using("nothing"),
        "ann/data/x.csv": b"ann",
        "bo.ipynb": using("bo.csv"),
        "bo.csv": b"bo",
        "cy.ipynb": using("x.csv"),
        "di_11_901_lab.ipynb": using("x.csv"),
        "di_11_902_x.csv": b"di",
        "Ed_5_assignsubmission_file_lab.ipynb": using("x.csv"),
        "Ed_5_assignsubmission_file_x.csv": b"ed",
    }
    found, _ = find_submissions(room.hand_in(work), room.out, tmp_path)
    assert [{n: f.path.read_bytes() for n, f in one.beside.items()} for one in found] == [
        {"x.csv": b"ed"},
        {"data/x.csv": b"ann"},
        {"bo.csv": b"bo"},
        {},
        {"x.csv": b"di"},
    ]
    (alone,), _ = find_submissions(room.work / "bo.ipynb", room.out, tmp_path)
    assert list(alone.beside) == ["bo.csv"]


@pytest.mark.parametrize(
    ("path", "number"),
    [
        ("leeann_11_901_lab1-2.ipynb", "11"),
        ("leeann_11_901_of_12_5_lab.ipynb", "11"),
        ("all_2026_10_08/张三_LATE_12_902_2023_1_实验.ipynb", "12"),
        ("lee_13_903_work.zip/lab.ipynb", "13"),
        ("शर्माप्रिया_11_901_lab.ipynb", "11"),
        ("สมศักดิ์_LATE_12_901_lab.ipynb", "12"),
        ("2023010104_13_901_lab.ipynb", "13"),
        ("group_1_12_99_lab.ipynb", "12"),
        ("group_11_LATE_12_99_lab.ipynb", "12"),
        ("lab1_2026_10_08.ipynb", None),
        ("2301_2023010104_赵六.ipynb", None),
    ],
)
def test_canvas_names_are_matched_against_the_sheet(path, number):
    roster = Roster(accounts=tuple(Account(Platform.CANVAS, n) for n in ("11", "12", "13")))
    assert [one.number for one in roster.sender_of(path).accounts] == ([number] if number else [])
    assert not Roster().sender_of(path).label


def test_a_canvas_name_with_two_readings_needs_the_typed_id():
    roster = Roster(accounts=tuple(Account(Platform.CANVAS, n, ids=(f"s{n}",)) for n in "123"))
    assert roster.sender_of("group_1_2_99_lab.ipynb", "s2").accounts == roster.accounts[1:2]
    assert roster.sender_of("group_1_2_99_lab.ipynb", "s3").is_unlisted


@pytest.mark.parametrize("name", ["helper.py", "air_2026_10_08.csv", "lab1_2026_10_09.csv", "数据"])
def test_a_dated_notebook_keeps_its_files(room, name):
    book = room.notebook("a", last=[cell(f"import helper\nopen('{name}')", "code")])
    room.hand_in({"lab1_2026_10_08.ipynb": book, name: b"hers", "b.ipynb": room.notebook("b")})
    (other, hers), _ = find_submissions(room.work, room.out, room.folder)
    assert name in hers.beside and not other.beside
    assert list(room.grade()) == ["b.ipynb", "lab1_2026_10_08.ipynb"]


def test_pictures_and_stray_answers(room):
    pasted = room.notebook("a", "![image.png](attachment:image.png)", "See ![](my%20plot.png)")
    pasted["cells"][5]["attachments"] = {"image.png": {"image/png": ["AAAA", "BBBB"]}}
    at_end = room.notebook("b", "", "![](gone.png)", last=[cell("Q1: it is <b>twice</b>")])
    no_ids = room.notebook("c", "One.", "")
    no_ids["cells"].insert(6, cell("Two."))
    no_ids["cells"][7]["source"].append("\nTyped under the question.")
    for one in no_ids["cells"]:
        one.pop("id", None)
    room.hand_in({"a/a.ipynb": pasted, "a/my plot.png": b"PNG", "b.ipynb": at_end})
    room.hand_in({"c.ipynb": no_ids})
    room.grade()
    for page in (room.page("written"), room.feedback("a_a")):
        assert 'src="data:image/png;base64,AAAABBBB"' in page
        assert base64.b64encode(b"PNG").decode() in page and "attachment:" not in page
    assert "elsewhere in the notebook:" in room.page("written")
    assert "it is <b>twice</b>" in room.page("written")
    assert "gone.png was not handed in" in room.page("written")
    sheet = read_csv(room.out / "marks.csv")
    assert "picture" in sheet[0]["note"] and "it is <b>twice" in sheet[1]["note"]
    assert [sheet[2]["answer"], sheet[5]["answer"]] == ["One. Two.", "Typed under the question."]


def test_a_pictures_place_is_named_in_the_teachers_language(room):
    room.hand_in({"a.ipynb": room.notebook("a", "见 ![](plot.png)")})
    room.grade("--lang", "zh")
    assert "见 [图片]" in room.page("written")
    assert read_csv(room.out / "marks.csv")[0]["answer"] == "见 [picture]"


def test_mistakes_in_the_command_are_explained(room):
    room.hand_in({"b.csv": b"a,b\n1,2"})
    assert "There is no" in room.refusal(work=room.folder / "nowhere")
    assert "readable zip" in room.refusal(work=room.work / "b.csv")
    assert "no notebooks" in room.refusal()
    assert "not a Canvas gradebook" in room.refusal("--sheet", room.work / "b.csv")
    room.hand_in({"a.ipynb": room.notebook("a")})
    assert "No column of the roster" in room.refusal("--roster", room.file("r.csv", "x,y\nz,w"))
    room.grade()
    room.lab = "lab2"
    room.set_lab()
    assert "own --out" in room.refusal()
