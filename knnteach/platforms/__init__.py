"""Grades in the forms that Canvas, Moodle and Gradescope take."""

from pathlib import Path

from knnlab.messages import tr
from knnteach.platforms import canvas, moodle
from knnteach.platforms.sheet import GradeSheet
from knnteach.sheets.reading import find_tabs
from knnteach.source import Source


def read_sheet(path: Path, source: Source, column: str | None) -> GradeSheet:
    """Read a Canvas gradebook export or a Moodle grading worksheet."""
    for tab in find_tabs(path, *canvas.HEADINGS)[0]:
        titles = [edition.title for edition in source.editions.values()]
        return canvas.read_export(tab, source.name, titles, column)
    for tab in find_tabs(path, *moodle.HEADINGS)[0]:
        return moodle.read_worksheet(tab)
    raise ValueError(
        tr(
            "{path} is not a Canvas gradebook (with the columns ID and Section) or a Moodle "
            "grading worksheet (Identifier and Grade). In Moodle, switch to English, download it "
            "again, and stay in English for the upload.",
            path=path,
        )
    )
