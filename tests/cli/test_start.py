"""`knnlab start` writes the student's copy, offers newer lessons, and never loses her work."""

import io
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from knnlab.cli import main, start

SOURCE = Path(__file__).parents[2] / "notebooks"
LESSON = "01_theory.ipynb"
LAB, OTHER_LAB = sorted(path.relative_to(SOURCE) for path in SOURCE.glob("labs/*.ipynb"))[:2]


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def write_older(path, text, **cell):
    """Write a notebook as version 0.1 left it: with no note of its edition."""
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_code_cell(text, **cell)]), path)
    return path.read_bytes()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "我的 课程"


@pytest.fixture
def run(folder, capsys):
    def run(*options):
        assert main(["start", str(folder), "--no-launch", *options]) == 0
        return capsys.readouterr().out

    return run


def test_it_writes_every_lesson_and_lab_with_no_results(folder, run):
    assert "Newer" not in run()
    assert set(files(folder)) == {
        path.relative_to(SOURCE) for path in [*SOURCE.glob("*.ipynb"), *SOURCE.glob("labs/*.ipynb")]
    }
    for name in files(folder):
        assert not [cell for cell in nbformat.read(folder / name, 4).cells if cell.get("outputs")]


@pytest.mark.parametrize("options", [[], ["--update"]])
def test_her_edits_are_kept_and_are_not_taken_for_an_older_lesson(folder, run, options):
    run()
    lesson = nbformat.read(folder / LESSON, 4)
    lesson.cells[0].source = "我的笔记"
    nbformat.write(lesson, folder / LESSON)
    (folder / LAB).write_bytes(b"\xff damaged")
    (folder / OTHER_LAB).write_bytes(b"[]")
    before = files(folder)
    (folder / start.INDEX).unlink()
    assert "newer" not in run(*options).lower()
    assert files(folder) == before


def test_an_older_copy_is_told_and_left_alone(folder, run):
    hers = write_older(folder / LESSON, "mine = 1")
    said = run()
    assert "Newer lessons exist" in said and f'knnlab start "{folder}" --update' in said
    assert (folder / LESSON).read_bytes() == hers


def test_a_lesson_of_another_edition_is_older(folder, run):
    run()
    lesson = nbformat.read(folder / LESSON, 4)
    lesson.metadata.knnlab_edition = "another"
    nbformat.write(lesson, folder / LESSON)
    assert "Newer lessons exist" in run()


def test_each_update_keeps_her_notebook_beside_the_new_one(folder, run):
    first = write_older(folder / LESSON, "mine = 1", execution_count=1)
    assert "01_theory-old.ipynb" in run("--update")
    second = write_older(folder / LESSON, "mine = 2")
    run("--update")
    assert (folder / "01_theory-old.ipynb").read_bytes() == first
    assert (folder / "01_theory-old-2.ipynb").read_bytes() == second
    assert "Your turn" in (folder / LESSON).read_text("utf-8")
    assert "Newer" not in run()


def test_a_lab_that_she_has_begun_keeps_its_name(folder, run):
    begun = write_older(folder / LAB, "answer = 1", execution_count=3)
    not_run = write_older(folder / OTHER_LAB, "answer = ...")
    assert f"You have begun {LAB}" in run("--update")
    assert (folder / LAB).read_bytes() == begun
    assert (folder / OTHER_LAB).read_bytes() != not_run
    assert not_run in files(folder).values()
    assert "Newer" not in run()


def test_a_lab_that_was_typed_in_and_never_run_is_begun(folder, run, monkeypatch):
    def older(path, as_version, read=nbformat.read):
        notebook = read(path, as_version)
        notebook.cells[0].source += "\n\nAn older line."
        return notebook

    with monkeypatch.context() as patch:
        patch.setattr(nbformat, "read", older)
        run()
    typed = (folder / LAB).read_bytes().replace(b"An older line.", b"My answer.")
    (folder / LAB).write_bytes(typed)
    said = run("--update")
    assert f"You have begun {LAB}" in said and (folder / LAB).read_bytes() == typed
    assert f"Your {OTHER_LAB} is now" in said


@pytest.mark.parametrize(("typed", "updated"), [(" Y\n", True), ("\n", False), ("", False)])
def test_at_a_terminal_she_is_asked_before_jupyterlab_opens(folder, monkeypatch, typed, updated):
    class Keyboard(io.StringIO):
        def isatty(self):
            return True

    opened = []
    monkeypatch.setattr("sys.stdin", Keyboard(typed))
    monkeypatch.setattr(start, "launch", lambda folder, index: opened.append(folder))
    hers = write_older(folder / LESSON, "mine = 1")
    assert main(["start", str(folder)]) == 0
    assert opened == [folder.resolve()]
    assert (folder / ("01_theory-old.ipynb" if updated else LESSON)).read_bytes() == hers


def test_it_makes_no_second_course_inside_hers(tmp_path, monkeypatch):
    for where in tmp_path, tmp_path / "my-course":
        monkeypatch.chdir(where)
        assert main(["start", "--no-launch"]) == 0
    assert [path.parent.name for path in tmp_path.rglob("00_index.ipynb")] == ["my-course"]
