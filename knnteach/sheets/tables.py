"""The tables that `knnlab grade` writes."""

from collections.abc import Mapping

from knnlab.messages import sentences, tr
from knnteach.intake.written import ELSEWHERE, WrittenAnswer
from knnteach.record.model import CELL_LENGTH, Attempt, Record
from knnteach.resolve.decisions import NO_ANSWER
from knnteach.resolve.grade import Grade
from knnteach.resolve.notes import describe_adjustments, describe_change, describe_documents
from knnteach.sheets.writing import Table, Value, as_id

WHO = ["submission", "student", "status", "score"]
MARKS = ["key", "submission", "student", "question", "out_of", "mark", "comment", "answer", "note"]


def _who(grade: Grade) -> list[Value]:
    return [grade.name, as_id(grade.student), grade.status, grade.result.score]


def grades_table(grades: list[Grade], record: Record) -> Table:
    """Return the automatic marks."""
    table: list[list[Value]] = [[*WHO, "max_score", *record.exercises]]
    for grade in grades:
        earned = {name: answer.marks for name, answer in grade.result.answers.items()}
        table.append([*_who(grade), record.max_score, *map(earned.get, record.exercises)])
    return table


def totals_table(grades: list[Grade], record: Record) -> Table:
    """Return the automatic score, the written marks, and their total once it is adjusted."""
    headings = [*WHO, *record.questions, "total", "max_total", "adjustment", "reason"]
    table: list[list[Value]] = [list(headings)]
    for grade in grades:
        marks = map(grade.written_marks.get, record.questions)
        change = grade.change if grade.adjustments else None
        reasons = describe_adjustments(grade.adjustments)
        table.append([*_who(grade), *marks, grade.total(), record.max_total, change, reasons])
    return table


def unlisted_answers(
    grades: list[Grade], record: Record, answers: Mapping[Attempt, dict[str, WrittenAnswer]]
) -> Table:
    """Return a row under MARKS for each written answer that no sheet lists yet."""
    rows: dict[str, list[Value]] = {}
    for question, most in record.questions.items():
        for grade in grades:
            mark = grade.marks.get(question)
            if mark and not mark.sheet and mark.value is None and grade.is_current:
                text = _cut(grade.attempt.written[question].text) or NO_ANSWER
                note = _note(grade, question, answers.get(grade.attempt))
                whose = [mark.key, grade.name, as_id(grade.student), question]
                rows.setdefault(mark.key, [*whose, most, "", "", text, note])
    return list(rows.values())


def _cut(text: str) -> str:
    line = " ".join(text.split())
    if len(line) <= CELL_LENGTH:
        return line
    return tr("{text} … [Cut short. The whole answer is in written.html.]", text=line[:CELL_LENGTH])


def _note(grade: Grade, question: str, hers: dict[str, WrittenAnswer] | None) -> str:
    words, notes = grade.attempt.written[question], []
    if question in grade.earlier:
        notes.append(_cut(describe_change(*grade.earlier[question], words)))
    if len(words.in_one_line) > CELL_LENGTH:
        notes.append(tr("The answer is cut short here, so read it in written.html."))
    if words.pictures:
        notes.append(tr("See its picture in written.html."))
    if hers and hers[ELSEWHERE].text and not words.text:
        notes.append(tr("Elsewhere in the notebook: {text}", text=_cut(hers[ELSEWHERE].text)))
    return sentences(*notes, describe_documents(grade.attempt, question))
