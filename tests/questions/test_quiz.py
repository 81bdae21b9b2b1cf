"""Python's half of the quiz: the cards, the record, the index's table and the export."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import nbformat
import pytest
import small_bank
from bs4 import BeautifulSoup
from made_up_language import english_in, shown_text
from nbformat.v4 import new_code_cell, new_notebook, new_output

from knnlab.export.document import export_html
from knnlab.questions import QUIZ_METADATA, cards, mastery, quiz
from knnlab.questions.progress import FILE, Progress
from knnlab.questions.question import Family, Question

CELL = "from knnlab.questions import quiz\n\nquiz(4)"


@pytest.fixture(autouse=True)
def her_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("knnlab.questions.progress.get_ipython", lambda: None)
    monkeypatch.setattr(cards, "FAMILIES", small_bank.FAMILIES)


def exported(cell, slides=False):
    nbformat.write(new_notebook(cells=[cell]), "课.ipynb")
    export = export_html(Path("课.ipynb"), slides=slides)
    return export.path.read_text("utf-8"), export.notes


@pytest.mark.parametrize("lesson", [0, 11, -1, "4", 4.5, True, None, [4]])
def test_a_bad_lesson_is_refused(lesson):
    with pytest.raises(ValueError, match="from 1 to 10"):
        quiz(lesson)


def test_the_answer_is_held_back_and_looking_writes_nothing(tmp_path):
    widget = quiz(4)
    dealt = widget.reply({"id": 1, "draw": "count"})
    assert "-1200" not in json.dumps([dealt, widget.outline])
    assert widget.reply({"id": 2, "turn": dealt["number"]})["back"]["answer"] == -1200
    assert "No quiz has been answered" in repr(mastery())
    assert list(tmp_path.iterdir()) == []


def test_the_tolerance_is_about_the_rounded_answer_as_in_a_papers_key():
    question = Question("?", 53 / 83, {0.111: "No.", 0.3: "No.", 0.9: "No."}, ["So."], 2)
    back = cards.card(Family("mine", "Mine", 1, 1, lambda rng: question), Random(0))["back"]
    assert (back["answer"], back["tolerance"]) == (0.64, 0.01)
    assert sorted(number for number, _ in back["wrong"]) == [0.11, 0.3, 0.9]


def test_notebooks_that_write_at_once_lose_nothing(monkeypatch):
    monkeypatch.setattr("knnlab.questions.progress.PATIENCE", 60)
    streaks = {f"family{n}": n for n in range(20)}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda item: Progress().record(*item), streaks.items()))
    assert json.loads(Path(FILE).read_bytes()) == streaks


@pytest.mark.parametrize("damage", [b"", b'{"share": 2', b"[]", b'{"share": "2"}', b"\xff\xfe{"])
def test_a_damaged_file_is_left_alone_and_her_answers_wait(damage):
    Path(FILE).write_bytes(damage)
    progress = Progress()
    progress.record("count", 1)
    streaks, note = progress.read()
    assert streaks == {"count": 1} and "can't be read" in note and note == repr(mastery())
    assert Path(FILE).read_bytes() == damage

    Path(FILE).unlink()
    progress.record("words", 2)
    assert Progress().read() == progress.read() == ({"count": 1, "words": 2}, "")


@pytest.mark.parametrize("step", ["os.fsync", "knnlab.questions.progress.FileLock"])
def test_a_failed_write_keeps_the_old_file_and_the_quiz_goes_on(step, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    progress = Progress()
    progress.record("share", 2)
    monkeypatch.setattr(step, refuse)
    progress.record("count", 1)
    streaks, note = progress.read()
    assert streaks == {"share": 2, "count": 1} and "can't be written" in note
    assert json.loads(Path(FILE).read_bytes()) == {"share": 2}


def test_the_index_shows_mastery_by_lesson():
    Path(FILE).write_text('{"share": 3, "count": 1, "retired": 2}', "utf-8-sig")
    rows = BeautifulSoup(mastery()._repr_html_(), "html.parser").select("tr")
    shown = [cell.get_text(" ") for cell in rows[4].select("td")]
    assert shown == ["4", "1 / 3", "✓ Share", "Count Words"]
    assert repr(mastery()) == "Topics mastered: 1 of 3."


def test_no_english_is_left_in_another_language(made_up_language):
    Path(FILE).write_text('{"share": 2}', "utf-8")
    outline = cards.outline(4)
    texts = [*outline["words"].values(), outline["topics"][0]["advice"], cards.deck(4)["note"]]
    texts += [repr(quiz(4)), shown_text(mastery()._repr_html_())]
    assert english_in(" ".join(texts), ["Share Count Words"]) == set()


def test_a_page_finds_the_quiz_by_its_code_or_by_its_output():
    page, notes = exported(new_code_cell(CELL))
    assert "What share?" in page and notes == []
    output = new_output("display_data", {"text/plain": "A quiz"}, metadata={QUIZ_METADATA: 4})
    assert exported(new_code_cell(CELL, outputs=[output])) == (page, [])
    outputs = [new_output("stream", text="her own words"), output]
    page, _ = exported(new_code_cell("quiz(n)", outputs=outputs))
    assert "What share?" in page and "her own words" in page
    assert not Path(FILE).exists()


@pytest.mark.parametrize("code", ["quiz(4)", CELL.replace("4", "44"), CELL.replace("\nq", "\n# q")])
def test_other_pages_carry_nothing_of_the_quiz(code):
    assert "knnlab-quiz" not in exported(new_code_cell(code))[0]


def test_slides_carry_nothing_of_the_quiz():
    cell = new_code_cell(CELL, metadata={"slideshow": {"slide_type": "slide"}})
    assert "knnlab-quiz" not in exported(cell, slides=True)[0]


def test_the_package_alone_loads_neither_the_bank_nor_the_widget():
    code = "import sys, knnlab.questions; print([m for m in sys.modules if 'questions.' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_second_language_shares_her_record_but_another_folder_does_not(tmp_path, monkeypatch):
    (tmp_path / "00_index.ipynb").touch()
    Progress().record("gain", 2)
    for name, streaks in ("zh", {"gain": 2}), ("mine", {}):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        assert Progress().read() == (streaks, "")
