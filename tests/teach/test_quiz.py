"""`knnlab quiz`. Its files are read back without the libraries that wrote them."""

import base64
import errno
import io
import re
import shlex
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from xml.dom import minidom

import openpyxl
import pytest
from bs4 import BeautifulSoup
from made_up_language import english_in
from PIL import Image

from knnlab.cli import main, make_parser
from knnlab.questions import families
from knnlab.questions.question import Family, Question
from knnteach.quiz.drawing import draw_exam

ROOT = Path(__file__).parents[2]
AWKWARD = "=1+1 <b>&amp; {mlang} $$ \\( _____ (n) 50%"
REAL = families.FAMILIES


@dataclass(frozen=True)
class Bar:
    width: int

    def png(self):
        Image.new("L", (self.width, 30)).save(file := io.BytesIO(), "png")
        return file.getvalue()


def quotient(rng):
    a, b = rng.randint(10, 99), rng.choice([3, 7, 9])
    wrong = {round(a / b + n, 2): f"多了 {n}" for n in (1, 2, 3, -1, -2, -3)}
    table = [["甲", "乙"], [a, b]]
    return Question("甲 ÷ 乙 = ?", round(a / b, 2), wrong, ["读表", "相除"], 2, table)


def bar(rng):
    width = rng.randint(40, 90)
    wrong = {width + n: f"多了 {n}" for n in (1, 2, 3, -1, -2, -3)}
    return Question("图有多宽？", width, wrong, ["看", "量", "写"], figure=Bar(width))


def successor(rng, most=500):
    n = rng.randint(1, most)
    wrong = {f"-{n + more}号": f"多了 {more - 1}" for more in (2, 3, 4, 5)}
    return Question(f"{AWKWARD} {n} 之后？", f"-{n + 1}号", wrong, ["加一"])


FAMILIES = [
    Family("商", "除/法", 1, 1, quotient),
    Family("宽", "读图", 1, 2, bar),
    Family("后继", "后继", 4, 1, successor),
    Family("少", "很少", 5, 1, lambda rng: successor(rng, 2)),
]


def solve(text):
    """Answer one of those questions from its words and its table."""
    if found := re.search(r"(\d+) 之后", text):
        return f"-{int(found[1]) + 1}号"
    a, b = re.search(r"\?.*?乙\D+(\d+)\D+(\d+)", text, re.S).groups()
    return f"{int(a) / int(b):.2f}"


@pytest.fixture(autouse=True)
def small_bank(monkeypatch, tmp_path):
    monkeypatch.setattr(families, "FAMILIES", FAMILIES)
    monkeypatch.chdir(tmp_path)


def quiz(options="", out="试卷"):
    assert main(["quiz", "--out", out, *options.split()]) == 0
    return Path(out)


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def text_of(path, part="word/document.xml"):
    """Return a Word file's paragraphs, a line each."""
    xml = parts_of(path)[part].decode().replace("</w:p>", "\n").replace("<w:tab/>", "\t")
    return BeautifulSoup(re.sub(r"<[^>]+>", "", xml), "html.parser").get_text()


def questions_in(path):
    """Return each question's marks and the text that follows them."""
    pieces = re.split(r"(?m)^\d+\.\t\((\d+) marks?\) ", text_of(path))
    return list(zip(map(int, pieces[1::2]), pieces[2::2], strict=True))


def answer_table(key):
    """Return each question's answer, tolerance and marks, from the tables that open a key."""
    page, found = BeautifulSoup(parts_of(key)["word/document.xml"], "xml"), []
    for table in page("w:tbl"):
        rows = [[cell.get_text() for cell in row("w:tc")] for row in table("w:tr")]
        if len(rows) == 4 and rows[2][0] == "±":
            found += [column[1:] for column in zip(*rows, strict=True)][1:]
    return [(answer, tolerance, int(marks)) for answer, tolerance, marks in found]


def moodle_questions(folder):
    found = {}
    for node in minidom.parse(str(folder / "moodle.xml")).getElementsByTagName("question"):
        if node.getAttribute("type") == "category":
            category = found.setdefault(field(node, "text"), [])
        else:
            category.append(node)
    return found


def field(node, *path):
    for tag in path:
        node = node.getElementsByTagName(tag)[0]
    return "".join(child.data for child in node.childNodes)


def shown(html):
    return BeautifulSoup(html, "html.parser").get_text("\n")


def test_the_key_agrees_with_the_paper_and_neighbours_share_no_answer():
    folder, answers = quiz("--lessons 4 1 --versions 3 --seed 1"), []
    for version in "ABC":
        paper, key = folder / f"paper-{version}.docx", folder / f"key-{version}.docx"
        table = answer_table(key)
        [(letter, _, _), (number, tolerance, _), (width, _, _)] = table
        [(_, choice), (_, division), _] = questions_in(paper)
        assert AWKWARD in choice and f"\n{letter}.\t{solve(choice)}\n" in choice
        assert re.findall(r"(?m)^([A-Z])\.\t", choice) == list("ABCD")
        assert (number, tolerance) == (solve(division), "0.01") and "2 decimal places" in division
        picture = parts_of(paper)["word/media/image1.png"]
        assert width == str(Image.open(io.BytesIO(picture)).width)
        for document in paper, key:
            assert [marks for marks, _ in questions_in(document)] == [1, 2, 3]
            assert "Total: 6 marks" in text_of(document)
        assert [marks for *_, marks in table] == [1, 2, 3]
        assert [text.count("[1]") for _, text in questions_in(key)] == [0, 2, 3]
        assert text_of(key).count("多了") == 3 + 6 + 6
        assert not re.search("多了|相除|加一", text_of(paper))
        answers += [letter, solve(choice), number, width]
    assert len(set(answers)) == 12


def test_a_question_stays_on_one_a4_page_in_a_chinese_font():
    parts = parts_of(quiz("--versions 1") / "paper-A.docx")
    styles, body = (minidom.parseString(parts[f"word/{one}.xml"]) for one in ("styles", "document"))
    kept = {
        style.getAttribute("w:styleId")
        for style in styles.getElementsByTagName("w:style")
        if "<w:keepNext/>" in style.toxml()
    }
    used = [style.getAttribute("w:val") for style in body.getElementsByTagName("w:pStyle")]
    assert [style for style in used[3:] if style not in kept] == ["Working"] * 4
    assert b'w:w="11906" w:h="16838"' in parts["word/document.xml"]
    assert 'w:eastAsia="宋体"' in parts["word/styles.xml"].decode()
    assert b'w:instr="PAGE"' in parts["word/footer1.xml"]
    assert not re.search(rb"python-docx|Macintosh|creator|ja-JP", b"".join(parts.values()))


def test_the_seed_is_in_the_key_alone_and_its_command_makes_the_same_files(capsys):
    folder = quiz("--lessons 1 4 --minutes 20 --versions 1")
    [command] = re.findall(r"(?m)^knnlab (quiz .+)", text_of(folder / "key-A.docx"))
    seed = command.split()[-1]
    assert int(seed) > 2**32 and seed not in "".join(capsys.readouterr())
    assert main(shlex.split(command)) == 0
    for path in folder.iterdir():
        read = Path.read_bytes if path.suffix == ".xml" else parts_of
        assert read(path) == read(Path("again", path.name))
        assert (seed in str(read(path))) == (path.name == "key-A.docx")
    assert seed not in text_of(quiz("--versions 1", "other") / "key-A.docx")


def test_moodle_has_the_right_answers_and_none_of_the_papers_questions(capsys):
    folder = quiz("--seed 2")
    bank = moodle_questions(folder)
    top = "$course$/top/kNN/Lesson "
    assert list(bank) == [top + "1/除//法", top + "1/读图", top + "4/后继"]
    assert "every variant: 很少." in capsys.readouterr().out
    printed = {answer for v in "AB" for answer, *_ in answer_table(folder / f"key-{v}.docx")}
    for marks, nodes in zip([2, 3, 1], bank.values(), strict=True):
        assert len({node.getElementsByTagName("questiontext")[0].toxml() for node in nodes}) == 20
        for node in nodes:
            stem = field(node, "questiontext", "text")
            assert not re.search(r"[{$\\]|_____|<b>|\(n\)", stem)
            assert field(node, "defaultgrade") == str(marks)
            assert field(node, "generalfeedback", "text").count("<p>") == marks
            answers = node.getElementsByTagName("answer")
            [right] = [one for one in answers if one.getAttribute("fraction") == "100"]
            wrong = [one for one in answers if one.getAttribute("fraction") == "0"]
            assert len(wrong) >= 3 and all("多了" in field(a, "feedback", "text") for a in wrong)
            if "@@PLUGINFILE@@/figure.png" in stem:
                width = Image.open(io.BytesIO(base64.b64decode(field(node, "file")))).width
                assert (field(right, "text"), field(right, "tolerance")) == (str(width), "0")
                assert str(width) not in printed
            else:
                assert shown(field(right, "text")) == solve(shown(stem))
                is_choice = node.getAttribute("type") == "multichoice"
                assert AWKWARD in shown(stem) if is_choice else field(right, "tolerance") == "0.01"


def test_chaoxing_has_the_right_letters_and_no_formula(capsys):
    tab = openpyxl.load_workbook(quiz("--seed 3") / "chaoxing.xlsx")["课程题库"]
    assert "no figures: 读图." in capsys.readouterr().out
    assert {cell.data_type for row in tab for cell in row if cell.value} == {"s"}
    headings, *rows = tab.values
    rows = [dict(zip(headings, row, strict=True)) for row in rows]
    folders = Counter(row["目录"] for row in rows)
    assert folders == {"/kNN/Lesson 1/除／法": 20, "/kNN/Lesson 4/后继": 20}
    for row in rows:
        assert row["选项" + row["正确答案"]] == solve(row["大题题干"])
        assert len({row[f"选项{letter}"] for letter in "ABCD"}) == int(row["选项数"])
    assert {row["正确答案"] for row in rows} == set("ABCD")


@pytest.mark.parametrize("seed", range(10))
def test_lessons_take_turns_within_the_time(seed):
    many = [Family(str(n), "", n % 3, 1, [quotient, bar, successor][n % 4 % 3]) for n in range(18)]
    minutes = 10 + 3 * seed
    exam = draw_exam(many, minutes, 5, seed)
    paper = exam.papers["A"]
    assert minutes - 6 < 2 * sum(one.marks for one in paper) <= minutes == exam.minutes
    counts = Counter(one.family.lesson for one in paper)
    assert max(counts.values()) - min(counts[lesson] for lesson in range(3)) <= 2
    for slot in zip(*exam.papers.values(), strict=True):
        assert len({one.family for one in slot}) == 1
        assert len({one.question.answer for one in slot}) == 5
        assert len({one.letter for one in slot[:4]}) == 4 and slot[3].letter != slot[4].letter


def test_a_family_whose_marks_vary_is_refused():
    varying = Family("mine", "", 1, 1, lambda rng: rng.choice([bar, quotient])(rng))
    with pytest.raises(ValueError, match="mine must have as many steps"):
        draw_exam([varying], 10, 2, 0)


def test_lessons_that_cannot_fill_the_time_give_a_shorter_paper(capsys):
    folder = quiz("--lessons 1 --minutes 120 --versions 1")
    assert "Time: 10 minutes. Total: 5 marks." in text_of(folder / "paper-A.docx")
    assert "A longer paper needs more" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("--lessons 0", "Use 1, 4, 5"),
        ("--lessons 1 11", "no lesson 11"),
        ("--lessons 4 1 4", "each lesson once"),
        ("--versions 0", "1 or more"),
        ("--versions 500", "The most is 26"),
        ("--seed -1", "0 or more"),
        ("--minutes -30", "10 or more"),
        ("--out mine/chaoxing.xlsx", "Give --out a folder"),
        ("--out mine/chaoxing.xlsx/inner", "Give --out a folder"),
        ("--out mine", "exists already"),
    ],
)
def test_a_bad_option_writes_nothing(options, remedy, capsys):
    Path("mine").mkdir()
    Path("mine/chaoxing.xlsx").write_bytes(b"edited")
    assert main(["quiz", "--out", "new", "--versions", "1", *options.split()]) == 1
    assert remedy in capsys.readouterr().err
    assert sorted(path.name for path in Path().rglob("*")) == ["chaoxing.xlsx", "mine"]
    assert Path("mine/chaoxing.xlsx").read_bytes() == b"edited"


def test_a_full_disk_leaves_no_half_set(monkeypatch):
    real_open = Path.open

    def failing_open(path, *args, **kwargs):
        if path.name == "moodle.xml":
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return real_open(path, *args, **kwargs)

    monkeypatch.setattr(Path, "open", failing_open)
    assert main(["quiz", "--out", "new", "--versions", "1"]) == 1
    assert list(Path("new").iterdir()) == []


def test_another_language_has_the_same_answers_and_no_english(request, capsys):
    english = quiz("--seed 4", "en")
    capsys.readouterr()
    request.getfixturevalue("made_up_language")
    folder = quiz("--seed 4")
    said = [capsys.readouterr().out, *(text_of(folder / f"{n}-A.docx") for n in ("paper", "key"))]
    said += [text_of(folder / "key-A.docx", "word/footer1.xml")]
    typed = "knnlab quiz out again lessons minutes versions lang xx seed paper key docx moodle xml"
    assert not english_in(" ".join(said), [AWKWARD, typed, "chaoxing xlsx"])
    assert answer_table(english / "key-A.docx") == answer_table(folder / "key-A.docx") != []


def test_the_course_fills_a_two_hour_exam(monkeypatch):
    monkeypatch.setattr(families, "FAMILIES", REAL)
    folder = quiz("--minutes 120 --versions 1 --seed 5")
    questions, table = questions_in(folder / "paper-A.docx"), answer_table(folder / "key-A.docx")
    assert [marks for marks, _ in questions] == [marks for *_, marks in table]
    total = sum(marks for marks, _ in questions)
    assert f"Time: 120 minutes. Total: {total} marks." in text_of(folder / "paper-A.docx")
    assert len(moodle_questions(folder)) == len(REAL)


def test_the_guides_commands_are_ones_that_knnlab_takes():
    commands = re.findall(r"(?m)^knnlab (.+)", (ROOT / "instructor/papers.md").read_text("utf-8"))
    assert commands and all(make_parser().parse_args(line.split()).run for line in commands)
