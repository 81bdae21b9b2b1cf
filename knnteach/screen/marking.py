"""The answers of a results folder as the screen shows them, and the saving of their marks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from knnlab.messages import about, tr
from knnteach.batch import open_graded
from knnteach.record.model import digest, without_spaces
from knnteach.record.screen import SCREEN, ScreenMark, read_screen_marks, write_screen_marks
from knnteach.resolve import resolve
from knnteach.resolve.decisions import Mark
from knnteach.resolve.grade import Grade, current_attempts
from knnteach.resolve.notes import describe_difference
from knnteach.screen.drawing import drawn_question, drawn_work
from knnteach.sheets.decisions import read_decisions
from knnteach.sheets.writing import marks_text


@dataclass
class Change:
    """What the teacher gave an answer, when the screen showed this `version` of its mark.

    It `follows` a mark and a comment of the same tab's, if those were still being saved.
    """

    version: str
    value: float | None
    comment: str
    ticks: dict[str, float]
    follows: tuple[float | None, str] | None = None


class Marking:
    """One results folder. Sheets, other screens and `knnlab grade` may change it at any time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamps: object = None
        self._read()

    def questions(self) -> list[dict[str, Any]]:
        """Return each question, with all its answers and their marks as they are now."""
        self._read()
        return [
            drawn_question(self.source, name)
            | {
                "answers": [
                    _shown(k, grade, q) for k, (grade, q) in self.answers.items() if q == name
                ]
            }
            for name in self.source.questions
        ]

    def work(self, key: str) -> dict[str, Any]:
        """Return an answer and its notebook, drawn."""
        if key not in self.answers:
            raise ValueError(tr("This answer no longer counts. Reload the page."))
        return drawn_work(*self.answers[key], self.folder, self.source)

    def save(self, changes: dict[str, Change]) -> dict[str, Any]:
        """Save each change, unless it would overwrite a mark that the teacher has not seen.

        Return the keys of those that are refused, and the new version of each answer.
        """
        # Not the folder's own lock, which `knnlab grade` may hold for minutes.
        with FileLock(self.path / ".screen.lock", timeout=5):
            self._read()
            marks, refused = dict(self.decisions.on_screen), []
            for key, change in changes.items():
                grade, question = self._with_replaced.get(key, (None, ""))
                if not grade or not _may_change(grade.marks[question], change):
                    refused.append(key)
                    continue
                typed = grade.marks[question].typed or grade.marks[question]
                most = self.source.questions[question].marks
                if not 0 <= (change.value or 0) <= most:  # the maximum has just been lowered
                    refused.append(key)
                    continue
                seen = (typed.value, typed.comment)
                marks[key] = ScreenMark(change.value, change.comment, change.ticks, most, seen)
            write_screen_marks(self.path, marks)
            self._read()
        shown = [_shown(key, *self.answers[key]) for key in changes if key in self.answers]
        return {"refused": refused, "answers": shown}

    def _read(self) -> None:
        """Resolve the marks afresh. The record and the sheets are read only if they changed."""
        files = [one for one in self.path.glob("[!.~]*.*") if one.name != SCREEN]
        stamps = {one.name: (one.stat().st_mtime_ns, one.stat().st_size) for one in files}
        if stamps != self._stamps:
            self.folder = open_graded(self.path)
            self.source = self.folder.kept_source()
            self.decisions = read_decisions(self.path, self.folder.record)
            self._stamps = stamps
        self.decisions = replace(self.decisions, on_screen=read_screen_marks(self.path))
        grades = resolve(self.folder.record, self.decisions)
        self.answers = _by_key([one for one in current_attempts(grades) if one.by_hand is None])
        # Late work may replace an attempt while it is on the screen.
        self._with_replaced = _by_key(grades) | self.answers


def _by_key(grades: list[Grade]) -> dict[str, tuple[Grade, str]]:
    """Return each answer's grade and question, by its key and not that of an identical answer."""
    answers = {}
    for grade in grades:
        for question, mark in grade.marks.items():
            words, keys = grade.attempt.written[question], grade.attempt.keys.get(question, [])
            own = (key for key, listed in reversed(keys) if listed.is_same(words))
            answers[next(own, mark.key)] = grade, question
    return answers


def _version(mark: Mark) -> str:
    """Return a digest that changes with the mark or the comment, on the screen or in a sheet."""
    parts = [mark.typed or mark, mark.on_screen]
    return digest(ascii([one and (one.value, one.comment) for one in parts]), 12)


def _may_change(mark: Mark, change: Change) -> bool:
    """Say whether the teacher had seen the present mark, or gave it himself from the same tab.

    The page sends a change again if the reply was lost, so it may have been made already.
    """
    is_own = (mark.value, mark.comment) in ((change.value, change.comment), change.follows)
    return is_own or change.version == _version(mark)


def _shown(key: str, grade: Grade, question: str) -> dict[str, Any]:
    mark, words = grade.marks[question], grade.attempt.written[question]
    roster = grade.record.roster
    answer = without_spaces(words.text), words.pictures, words.elsewhere or ""
    disputed = [one.comment for one in (mark.on_screen, mark.typed) if one and mark.is_disputed]
    return {
        "key": key,
        "version": _version(mark),
        "who": " ".join([grade.student, roster.names.get(grade.student, "")]).strip() or grade.name,
        "words": digest(ascii([*answer, *sorted(grade.attempt.documents.values())])),
        "value": grade.written_marks.get(question),
        "comment": mark.comment or next(filter(None, disputed), ""),
        "ticks": mark.on_screen.ticks if mark.on_screen else {},
        "notes": _notes(mark, grade.record.questions[question]),
    }


def _notes(mark: Mark, most: float) -> list[str]:
    """Say where a mark comes from, if that is not this screen and this maximum."""
    notes, typed = [describe_difference(mark)], mark.typed or mark
    if mark.is_disputed and mark.on_screen:
        notes = [tr("A sheet and this screen differ. Give the mark that is to count.")]
        notes.append(_given(tr("This screen"), mark.on_screen))
    if typed.is_filled:
        notes.append(_given(typed.place, typed))
    if mark.value is not None and mark.out_of not in (None, most):
        notes.append(tr("You gave {mark:g} out of {most:g}.", mark=mark.value, most=mark.out_of))
    return list(filter(None, notes))


def _given(place: str, mark: Mark | ScreenMark) -> str:
    value = "" if mark.value is None else marks_text(mark.value)
    return about(place, f"{value} {mark.comment}".strip())
