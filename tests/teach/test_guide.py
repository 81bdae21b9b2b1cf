"""The teaching guide agrees with the commands, the labs and the statuses."""

import re
import shlex
from pathlib import Path

import pytest

from knnlab.cli import make_parser
from knnteach.resolve.grade import Status
from knnteach.source import find_source

FOLDER = Path(__file__).parents[2] / "instructor"


def text_of(page):
    return (FOLDER / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["README.md", "grading.md"])
def test_its_commands_are_ones_that_knnlab_takes(page):
    commands = re.findall(r"(?m)^knnlab (.+)", text_of(page).replace("\\\n", ""))
    assert commands
    for command in commands:
        assert make_parser().parse_args(shlex.split(command)).run


def test_its_table_has_each_labs_marks():
    rows = re.findall(r"(?m)^\| `(lab\d)` .*\| (\d+) \| (\d+) \|$", text_of("README.md"))
    assert len(rows) == len(list(FOLDER.glob("lab*.ipynb")))
    for lab, automatic, written in rows:
        source = find_source(lab, FOLDER)
        assert all(task.text.tags["lesson"].isdigit() for task in source.tasks.values())
        assert (source.max_score, source.max_total) == (
            int(automatic),
            int(automatic) + int(written),
        )


def test_it_explains_each_status():
    assert [one for one in Status if f"`{one}`" not in text_of("grading.md")] == []
