"""Take the quiz as a student does: in an exported page with no network, and in JupyterLab."""

import json
from pathlib import Path
from random import Random

import nbformat
import pytest
import small_bank
from browsers import IDLE, chromium, jupyterlab
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from knnlab.export.document import export_html
from knnlab.questions import cards
from knnlab.questions.progress import FILE

USE_SMALL_BANK = f"""import os, sys
sys.path.append({str(Path(small_bank.__file__).parent)!r})
import small_bank
from knnlab.questions import cards, quiz
cards.FAMILIES = small_bank.FAMILIES
os.chdir("..")
"""
IN_SIGHT = """(text) => [...document.querySelectorAll("h2")].some((heading) => {
    const { x, y, height } = heading.getBoundingClientRect();
    const there = document.elementFromPoint(x + 5, y + height / 2);
    return heading.textContent.startsWith(text) && heading.contains(there);
})"""
VERDICT = """([typed, decimals, back]) => {
    const given = readNumber(typed, decimals), verdict = given.slip ? given : mark(given, back);
    return verdict.slip ?? verdict.reply ?? verdict.right;
}"""
TYPED = {
    "share": {
        True: [
            "0.85",
            ".85",
            " +0.850 ",
            "17/20",
            "17 ／ 20",
            "85%",
            "８５ ％",
            "０．８５",
            "0。85",
        ]
        + ["8.5e-1", "0.84", "0.86", "\u30000.85\u00a0"],
        False: ["0.839", "0.861", "-0.85", "0.85%", "0", "20/17"],
        "That is the error.": ["0.15", "3/20", "15.4%"],
        "percent": ["85", "15", "85.2"],
        "comma": ["0,85", "0，85", "1,250"],
        "number": ["", " ", "about 0.85", "0.8 5", "0.8.5", "1/0", "1/2/3", "10²", "1½", "1e999"],
    },
    "count": {
        True: ["-1200", "−1200", "－ １２００", "-1,200", "-1200.0", "-2400/2"],
        False: ["1200", "-1200.4", "-1201"],
        "noPercent": ["-1200%"],
        "comma": ["-12,00", "1,2"],
    },
}


class Student:
    def __init__(self, page):
        self.page, self.quiz = page, page.locator(".knnlab-quiz")

    def sees(self, text):
        self.quiz.get_by_text(text).first.wait_for()

    def types(self, text):
        self.quiz.get_by_role("textbox").clear()
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        self.page.keyboard.press("Enter")

    def goes_on(self, question):
        self.sees("Next question")
        self.page.wait_for_timeout(650)  # an earlier press would be taken for a double one
        self.page.keyboard.press("Enter")
        self.quiz.locator("fieldset:enabled").get_by_text(question).wait_for()

    def makes_a_mistake_and_reads_the_section(self):
        self.sees("What share?")
        assert "17 / 20" not in self.quiz.inner_html()
        self.types("85")
        self.sees("Did you mean a percentage?")
        self.types("１５％")
        for text in "That is the error.", "The answer is: 0.85", "17 / 20.":
            self.sees(text)
        assert not self.page.evaluate(IN_SIGHT, "2. 交叉验证")
        self.quiz.get_by_role("link", name="section 2").click()
        self.page.wait_for_function(IN_SIGHT, arg="2. 交叉验证")


def write_lesson(path, code):
    cells = [new_markdown_cell("# 第 4 课")]
    for heading in "20. 别的", "2. 交叉验证", "3. 实验":
        cells.append(new_markdown_cell(f"## {heading}"))
        cells += [new_markdown_cell("字\n\n" * 10) for _ in range(12)]
    notebook = new_notebook(cells=[*cells, new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)
    return path


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def reader(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(cards, "FAMILIES", small_bank.FAMILIES)
    lesson = write_lesson(tmp_path / "课.ipynb", "from knnlab.questions import quiz\nquiz(4)")
    page = browser.new_page(offline=True)
    page.goto(export_html(lesson).path.as_uri())
    yield Student(page)
    page.close()


def test_what_is_typed_is_marked_or_else_is_a_slip(reader):
    for family in small_bank.FAMILIES[:2]:
        card = cards.card(family, Random(0))
        for expected, texts in TYPED[family.name].items():
            for typed in texts:
                given = [typed, card["front"]["decimals"], card["back"]]
                assert reader.page.evaluate(VERDICT, given) == expected, typed


def test_a_page_from_a_mistake_to_mastery(reader):
    reader.makes_a_mistake_and_reads_the_section()
    reader.quiz.get_by_role("button", name="Next question").focus()
    for dots in "●○", "●●":
        reader.goes_on("What share?")
        reader.types("a lot")
        reader.types("17/20")
        reader.sees(f"{dots} Share")
        reader.goes_on("How many?")
        reader.types("−1200")
        reader.goes_on("Which <i>one</i>?")
        reader.page.keyboard.press("Enter")
        reader.sees("Choose one")
        reader.quiz.get_by_label("this one").check()
        reader.quiz.get_by_role("button", name="Check").dblclick()
        reader.sees(f"{dots} Words")
    reader.sees("You have mastered this lesson")
    reader.goes_on("What share?")
    reader.types("0.5")
    reader.sees("Compare your working")
    reader.sees("○○ Share")


@pytest.mark.slow
@pytest.mark.parametrize("program", ["jupyterlab", "notebook"])
def test_a_live_notebook(browser, tmp_path, program):
    def command(name):
        page.evaluate("async (name) => { await jupyterapp.commands.execute(name) }", name)

    def to_the_quiz():
        page.evaluate("""() => {
            const notebook = jupyterapp.shell.currentWidget.content;
            return notebook.scrollToItem(notebook.activeCellIndex = 40, "start");
        }""")

    folder = tmp_path / "我的课"
    folder.mkdir()
    write_lesson(folder / "课.ipynb", USE_SMALL_BANK + "quiz(4)")
    with jupyterlab(browser, folder, tmp_path / "settings", program) as open_notebook:
        page = open_notebook("课.ipynb")
        page.set_default_timeout(60_000)
        student = Student(page)
        to_the_quiz()
        command("notebook:run-cell")
        student.sees("What share?")
        assert not page.get_by_text("A quiz on lesson 4").is_visible()
        student.makes_a_mistake_and_reads_the_section()

        to_the_quiz()
        student.quiz.get_by_role("button", name="Next question").focus()
        for key in "mdd":  # which would otherwise change the cell, and delete it
            page.keyboard.press(key)
        student.goes_on("What share?")
        student.types("0.85")
        student.sees("●○ Share")
        assert json.loads((folder / FILE).read_bytes()) == {"share": 1}

        student.goes_on("How many?")
        command("docmanager:save")
        page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        student.types("5")
        student.sees("Python is not answering")
        page.reload()
        page.wait_for_function(IDLE)
        to_the_quiz()
        page.get_by_text("A quiz on lesson 4").wait_for()
        command("notebook:run-cell")
        student.sees("●○ Share")
