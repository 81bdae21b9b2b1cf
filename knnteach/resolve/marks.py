"""Rule 4: a written mark belongs to the exact words and pictures that earned it.

It counts wherever they return, in her attempts or at the same path. Where a sheet and the screen
differ, neither counts until the teacher chooses on the screen, or clears the sheet's cell.
"""

from collections.abc import Iterator
from dataclasses import replace

from knnlab.messages import tr
from knnteach.record.model import Record, Words
from knnteach.record.roster import grouped
from knnteach.record.screen import ScreenMark
from knnteach.resolve.decisions import Decisions, Mark
from knnteach.resolve.grade import Grade


def give_marks(grades: list[Grade], record: Record, decisions: Decisions) -> None:
    """Give each grade its marks and, for an answer that has changed since, the earlier mark."""
    newest_first = sorted(grades, key=lambda grade: -grade.attempt.run)
    by_student = grouped(newest_first, lambda grade: grade.identities)
    by_path = grouped(newest_first, lambda grade: grade.attempt.paths)
    replaced = grouped(newest_first, lambda grade: [grade.latest])
    for grade in grades:
        run = grade.attempt.run
        versions = [grade, *replaced[grade]]
        hers = [one for who in sorted(grade.identities, key=str) for one in by_student[who]]
        at_path = [one for p in grade.attempt.paths for one in by_path[p] if one.attempt.run < run]
        others = [] if grade.is_set_aside else hers + at_path
        before = [*versions, *(one for one in hers if one.attempt.run < run)]
        for question in record.questions:
            if not (words := grade.attempt.written.get(question)):
                continue
            own = _marks_for(words, question, versions, decisions)
            marks = own + _marks_for(words, question, others, decisions)
            mark = min(marks, key=lambda one: (one.value is None, not one.sheet), default=Mark(""))
            comment = next((one.comment for one in [mark, *own] if one.comment), "")
            _check_range(mark, record.questions[question])
            on_screen = next(filter(None, (decisions.on_screen.get(m.key) for m in marks)), None)
            mark = grade.marks[question] = _final_mark(replace(mark, comment=comment), on_screen)
            if mark.value is None and (earlier := _old_mark(words, question, before, decisions)):
                grade.earlier[question] = earlier


def _final_mark(typed: Mark, screen: ScreenMark | None) -> Mark:
    """Return the mark that counts, of the sheets' and the screen's.

    The screen's overrules a sheet's only if the screen was showing that one when it was given.
    """
    if not screen:
        return typed
    mark = replace(typed, on_screen=screen, typed=typed)
    seen_value, seen_comment = screen.seen
    if screen.value is not None:
        mark.value, mark.out_of = screen.value, screen.out_of
        mark.is_disputed = typed.value not in (None, seen_value, screen.value)
    if screen.comment or typed.comment == seen_comment:
        mark.comment = screen.comment
        mark.is_disputed |= typed.comment not in ("", seen_comment, screen.comment)
    return replace(mark, value=None, comment="") if mark.is_disputed else mark


def _sheet_marks(question: str, grade: Grade, decisions: Decisions) -> Iterator[tuple[Words, Mark]]:
    for key, words in reversed(grade.attempt.keys.get(question, [])):
        yield words, decisions.typed.get(key) or Mark(key)


def _marks_for(
    words: Words, question: str, grades: list[Grade], decisions: Decisions
) -> list[Mark]:
    listed = (pair for grade in grades for pair in _sheet_marks(question, grade, decisions))
    return [mark for marked, mark in listed if marked.is_same(words)]


def _old_mark(
    now: Words, question: str, grades: list[Grade], decisions: Decisions
) -> tuple[Words, Mark] | None:
    """Return the last other answer of hers that was marked, with its mark."""
    for grade in grades:
        for words, typed in _sheet_marks(question, grade, decisions):
            mark = _final_mark(typed, decisions.on_screen.get(typed.key))
            # A key for other text in the same file belongs to a question that has been deleted.
            is_same_question = words.text == grade.attempt.written.get(question, words).text
            if mark.is_filled and is_same_question and not words.is_same(now):
                return words, mark
    return None


def _check_range(mark: Mark, most: float) -> None:
    """Refuse a mark that was too high when it was typed. The maximum may have changed since."""
    if mark.value is not None and mark.value > max(most, mark.out_of or 0):
        raise ValueError(
            tr(
                "{place}: the mark is {mark:g}. Give a number from 0 to {most:g}.",
                place=mark.place,
                mark=mark.value,
                most=most,
            )
        )
