"""The lessons keep the conventions that the student's copy and the slides are made from."""

import re
from pathlib import Path

import nbformat
import pytest

from knnlab.cli._copy import student_copy
from knnlab.export.cells import lesson_quizzed
from knnlab.export.solutions import has_solution, is_definition
from knnlab.questions.cards import families_of

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
INDEX = nbformat.read(NOTEBOOKS / "00_index.ipynb", 4)
PATHS = sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))[1:]  # after the index
ENDING = ["## What to remember", "## Questions", "## Quiz", "## New terms", "## Going further"]

each_lesson = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


def cells_of(path):
    return [cell for cell in nbformat.read(path, 4).cells if not is_definition(cell.source)]


def main_path(path):
    cells = cells_of(path)
    starts = [cell.source.partition("\n")[0] for cell in cells]
    return cells[: starts.index(ENDING[-1])]


@each_lesson
def test_a_lesson_is_stored_run_and_tidy(path):
    """nbval compares nothing in a cell that was never run."""
    cells = [cell for cell in cells_of(path) if cell.cell_type == "code"]
    outputs = [output for cell in cells for output in cell.outputs]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not [o for o in outputs if o.get("name") == "stderr" or o.output_type == "error"]
    assert not [cell.source for cell in cells if re.search(r"NBVAL|\.flat\b", cell.source)]


@each_lesson
def test_the_main_path_fits_the_time(path):
    starts = [cell.source.partition("\n")[0] for cell in cells_of(path)]
    assert [start for start in starts if start in ENDING] == ENDING
    text = " ".join(cell.source for cell in main_path(path) if cell.cell_type == "markdown")
    words = [piece for piece in text.split() if any(map(str.isalpha, piece))]
    assert len(words) <= 2300


@each_lesson
def test_each_prediction_is_answered_by_code_and_then_discussed(path):
    cells = cells_of(path)
    assert 4 <= sum(tagged(cell, "predict") for cell in main_path(path)) <= 6
    for place, cell in enumerate(cells):
        assert tagged(cell, "predict") == cell.source.startswith("**Predict.**"), cell.source
        if tagged(cell, "predict"):
            assert cells[place + 1].cell_type == "code", cell.source
            prose = next(later for later in cells[place + 1 :] if later.cell_type == "markdown")
            assert tagged(prose, "discussion"), cell.source
        if tagged(cell, "discussion"):
            assert not re.search(r"(?m)^#|<details", cell.source), cell.source


@each_lesson
def test_a_lesson_has_two_tasks_or_more(path):
    assert sum(tagged(cell, "task") for cell in main_path(path)) >= 2
    for cell in cells_of(path):
        assert tagged(cell, "task") == has_solution(cell.source), cell.source
        if tagged(cell, "task"):
            assert ".check(" in cell.source


@each_lesson
def test_a_lesson_has_its_own_quiz_whose_links_lead_to_its_sections(path):
    lesson, cells = int(path.name[:2]), cells_of(path)
    (cell,) = filter(lesson_quizzed, cells)
    assert lesson_quizzed(cell) == lesson and cell.metadata.slideshow.slide_type == "skip"
    assert cell.outputs[-1].data["text/plain"].startswith(f"A quiz on lesson {lesson}.")
    # JupyterLab scrolls to a cell, so a section's heading must open one.
    sections = {int(n) for cell in cells for n in re.findall(r"\A## (\d+)\. ", cell.source)}
    assert set() < {family.section for family in families_of(lesson)} <= sections


@each_lesson
def test_a_lecture_has_15_to_25_slides_and_no_answer_beside_its_prediction(path):
    cells = cells_of(path)
    kinds = [cell.metadata.slideshow.slide_type for cell in cells]
    assert 15 <= kinds.count("slide") <= 25
    for place, cell in enumerate(main_path(path)):
        if tagged(cell, "predict"):
            assert kinds[place] != "skip" and kinds[place + 1] == "slide", cell.source


@each_lesson
def test_the_index_agrees_with_the_lesson_on_title_time_and_what_is_next(path):
    rows = re.findall(r"(?m)^\| \[(.+?)\]\((.+?)\).*\| (\d+) \|$", INDEX.cells[0].source)
    links = [link for _, link, _ in rows]
    place = links.index(path.name)
    title, _, minutes = rows[place]
    text = "\n".join(cell.source for cell in main_path(path))
    assert text.startswith(f"# {title}\n")
    assert f"**Time:** about {minutes} minutes" in text
    if links[place + 1 :]:
        assert re.search(r"\*\*Next:\*\*.*?\]\((.+?)\)", text)[1] == links[place + 1]


@each_lesson
def test_her_copy_gives_nothing_away(path):
    lesson = nbformat.read(path, 4)
    copy = student_copy(lesson)
    nbformat.validate(copy)
    assert lesson == nbformat.read(path, 4)
    assert not [cell for cell in copy.cells if cell.get("outputs") or cell.get("execution_count")]
    assert not re.search(r"(?i)nbval|(BEGIN|END) SOLUTION|\.define\(", nbformat.writes(copy))

    whole = "\n".join(cell.source for cell in copy.cells)
    in_sight = re.sub(r"(?s)<details>.*?</details>", "", whole)
    for cell in lesson.cells:
        if tagged(cell, "discussion"):
            assert cell.source in whole and cell.source not in in_sight
    for cell, following in zip(copy.cells, copy.cells[1:], strict=False):
        assert tagged(cell, "predict") == tagged(following, "guess")
        assert tagged(cell, "task") == tagged(following, "answer")
        assert not (tagged(cell, "guess") and cell.source)  # a click would land inside any text
    assert re.search(r"## What to remember\s+## Questions", in_sight)  # it answers the predictions


@each_lesson
def test_slides_speak_of_nothing_that_they_leave_out(path):
    shown, left_out = [], []
    for cell in cells_of(path):
        hidden = cell.metadata.slideshow.slide_type == "skip" or tagged(cell, "output-only")
        (left_out if hidden else shown).append(cell)
    prose = " ".join(cell.source for cell in shown if cell.cell_type == "markdown")
    code = " ".join(cell.source for cell in shown if cell.cell_type == "code")
    assert not re.findall(
        r"(?i)going further|section \d|(?:next|this|the) cell|our function", prose
    )
    defined = re.findall(r"(?m)^def (\w+)", "\n".join(cell.source for cell in left_out))
    called = [name for name in defined if re.search(rf"(?<![\w.]){name}\(", code)]
    assert [name for name in called if f"`{name}" not in prose and f"def {name}" not in code] == []
