"""Draw a question, and one student's answer to it with her notebook."""

from pathlib import PurePosixPath
from typing import Any

from markupsafe import Markup

from knnlab.messages import tr
from knnteach.cells import edition_of, handout_cells
from knnteach.intake.written import ELSEWHERE, find_answers
from knnteach.pages.work import DrawnCell, drawn_cells, drawn_text
from knnteach.record.folder import ResultsFolder
from knnteach.resolve.grade import Grade
from knnteach.resolve.notes import describe_change, describe_documents
from knnteach.source import Source


def drawn_question(source: Source, name: str) -> dict[str, Any]:
    question, keys = source.translated.questions[name], source.questions[name].rubric.points
    return {
        "name": name,
        "title": question.title,
        "most": question.marks,
        "text": drawn_text(_asked(source.translated, name)),
        "model": drawn_text(question.model_answer),
        "advice": drawn_text(question.rubric.advice),
        "points": [
            {"text": key, "html": drawn_text(text), "marks": keys[key]}  # a tick is kept by `key`
            for key, text in zip(keys, question.rubric.points, strict=True)
        ],
    }


def drawn_work(grade: Grade, name: str, folder: ResultsFolder, source: Source) -> dict[str, Any]:
    """Return her answer, her cells, where to scroll them to, and all that may say who she is."""
    attempt, record = grade.attempt, grade.record
    words, notes = attempt.written[name], []
    answer, cells = drawn_text(words.text), []
    if folder.has_copy(attempt):
        files = folder.files_beside(attempt)
        cells = drawn_cells(folder.kept(attempt.digest), files)
        read = [one.cell for one in cells]
        source = edition_of(read, source)
        hers = find_answers(read, handout_cells(source), record.question_cells, files)
        if not words.text and hers[ELSEWHERE].text:
            notes.append(
                tr(
                    "Nothing stands under this question, but this was written elsewhere in the "
                    "notebook:"
                )
            )
        numbers = hers[name if words.text else ELSEWHERE].cells
        answer = Markup().join(cells[n - 1].html for n in numbers) or answer
    else:
        notes.append(tr("The results folder has no copy of this notebook. Grade it again."))
    if not words.text and not notes:
        notes.append(tr("(no answer found)"))
    if documents := describe_documents(attempt, name):
        notes.append(documents)
    if cells and not any(one.cell.printed for one in cells):
        notes.append(tr("This notebook was saved with no printed results."))
    if name in grade.earlier:
        notes.insert(0, describe_change(*grade.earlier[name], words))
    ids = {grade.student, attempt.result.student, *attempt.result.ids, *grade.claimants}
    paths = [PurePosixPath(path) for path in [*attempt.paths, *attempt.beside]]
    names = {*ids, *(record.roster.names.get(one) for one in ids), *(one.name for one in paths)}
    return {
        "answer": answer,
        "notes": notes,
        "cells": [one.html for one in cells],
        "evidence": _evidence(cells, source, name),
        "files": [attempt.name, *attempt.beside],
        "names": sorted(filter(None, names), key=len, reverse=True),
    }


def _asked(source: Source, name: str) -> str:
    asking = source.questions[name].cells[0]
    return next(cell.text for cell in handout_cells(source) if cell.id == asking)


def _evidence(cells: list[DrawnCell], source: Source, name: str) -> tuple[int, str]:
    """Return the place of the cell to scroll to, and which end of it.

    That is the exercise that the question names in backticks, or else the last code before it.
    """
    asked, code = _asked(source, name), [one.cell for one in cells if one.cell.type == "code"]
    for exercise, task in source.tasks.items():
        for cell in code:
            if f"`{exercise}`" in asked and cell.id == task.solution.id:
                return cell.number - 1, "start"
    ids, heading = source.questions[name].cells, asked.partition("\n")[0]
    asking = (c.cell.number for c in cells if c.cell.id in ids or c.cell.text.startswith(heading))
    end = next(asking, len(cells) + 1)
    return max((cell.number - 1 for cell in code if cell.number < end), default=0), "end"
