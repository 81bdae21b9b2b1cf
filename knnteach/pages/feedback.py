"""A student's own report, marked. It shows no secret input, solution or model answer."""

import re
import unicodedata
from collections import Counter, defaultdict

from knnlab.labs.wording import details, headline
from knnlab.messages import sentences
from knnteach.cells import Cell
from knnteach.intake.written import WrittenAnswer
from knnteach.outcomes import Answer
from knnteach.pages import render
from knnteach.pages.work import DrawnCell
from knnteach.record.model import digest
from knnteach.record.roster import Student
from knnteach.resolve.grade import Grade
from knnteach.source import Source
from knnteach.wording import describe

WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


def owner(grade: Grade) -> Student:
    """Return whose a grade is, or an empty Student while that is in doubt."""
    return grade.who if grade.has_owner and not grade.held else Student()


def safe_name(text: str) -> str:
    """Return text as a short name that any system allows for a file or a folder."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", text)).strip("_")[:28]
    return f"{name}_" if WINDOWS_DEVICE.fullmatch(name) else name


def report_names(grades: list[Grade]) -> dict[Grade, str]:
    """Return a file name for each grade, without a suffix. No two differ in case alone."""
    names = {}
    for grade in grades:
        student = owner(grade)
        parts = [student.id, student.name]
        if not any(parts):
            parts = ["held" if grade.held else "unclaimed", grade.name.removesuffix(".ipynb")]
        names[grade] = "-".join(filter(None, map(safe_name, parts)))
    uses = Counter(name.upper().casefold() for name in names.values())
    for grade, name in names.items():
        # A submission's name can pass to a classmate's later file, but her page's must not.
        if not safe_name(owner(grade).id) or uses[name.upper().casefold()] > 1:
            names[grade] = f"{name}-{digest(grade.name + grade.student, 6)}"
    return names


def comment_on(answer: Answer) -> tuple[str, list[str]]:
    """Return what to tell a student of an exercise, and the lines that show where it failed."""
    if answer.stop:
        return describe(answer), []
    return sentences(headline(answer.diagnosis), describe(answer)), details(answer.diagnosis)


def feedback_page(
    grade: Grade,
    source: Source,
    answers: dict[str, WrittenAnswer],
    work: list[DrawnCell],
    date: str,
) -> bytes:
    """Return a cover, her marks at a glance, and her work with each mark below its answer."""
    cells = [one.cell for one in work]
    # By the number of the cell that they follow. Those under 0 have no cell, and come last.
    exercises: dict[int, list[str]] = defaultdict(list)
    questions: dict[int, list[str]] = defaultdict(list)
    for name in grade.result.answers:
        given = _last([source.tasks[name].solution.id], cells)
        exercises[_defining(name, cells) or given].append(name)
    for name in grade.marks if answers else []:
        asked = _last(source.questions[name].cells, cells)
        questions[max(answers[name].cells, default=asked)].append(name)
    return render(
        "feedback.html",
        grade=grade,
        student=owner(grade),
        date=date,
        source=source,
        answers=answers,
        work=work,
        exercises=exercises,
        questions=questions,
        comment_on=comment_on,
    )


def _defining(name: str, cells: list[Cell]) -> int:
    """Return the number of the last cell that defines or assigns a name, or 0."""
    definition = re.compile(rf"(?m)^((def|class) +{name}\b|{name} *[:=](?!=))")
    found = [cell.number for cell in cells if cell.type == "code" and definition.search(cell.text)]
    return max(found, default=0)


def _last(ids: list[str], cells: list[Cell]) -> int:
    return max((cell.number for cell in cells if cell.id in ids), default=0)
