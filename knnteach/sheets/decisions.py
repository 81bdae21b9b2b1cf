"""Read the teacher's own sheets: owners, marks and adjustments. The grader never rewrites one."""

import re
from collections import defaultdict
from itertools import chain
from pathlib import Path

from knnlab.labs.exercise import normalised_id
from knnlab.messages import listing, tr
from knnteach.record.model import CELL_LENGTH, Record, without_spaces
from knnteach.record.screen import read_screen_marks
from knnteach.resolve.decisions import NO_ANSWER, NOBODY, Adjustment, Decisions, Mark
from knnteach.sheets.reading import SheetRow, as_number, plain_id, read_rows, sheets_named

HEADINGS = {
    "owners": ("submission", "student"),
    "marks": ("key", "mark"),
    "adjustments": ("student", "change", "reason"),
}


def read_decisions(folder: Path, record: Record) -> Decisions:
    rows = rows_of(folder, "marks")
    _check_order([row for sheet in rows.values() for row in sheet], record)
    owners, marks = read_owners(folder), read_marks(rows)
    adjustments = _adjustments(rows_of(folder, "adjustments"))
    return Decisions(owners, marks, adjustments, read_screen_marks(folder))


def rows_of(folder: Path, kind: str) -> dict[str, list[SheetRow]]:
    """Return the rows of each sheet of a kind, in the order marks, marks-2, ... marks-10."""
    paths = sheets_named(folder, kind, HEADINGS[kind])
    paths.sort(key=lambda path: (len(path.stem), path.stem))
    return {path.name: read_rows(path, *HEADINGS[kind]) for path in paths}


def next_sheet_of_marks(folder: Path, record: Record) -> int:
    """Return a number that no sheet of marks has had, whatever it has since been saved as."""
    names = " ".join(path.name for path in sheets_named(folder, "marks", HEADINGS["marks"]))
    numbers = [int(n or 1) for n in re.findall(r"(?i)marks(?:-(\d{1,3})\b)?", names)]
    return 1 + max([record.sheets_of_marks, *numbers])


def read_owners(folder: Path) -> dict[str, dict[str, str]]:
    owners: dict[str, dict[str, str]] = {}
    for rows in rows_of(folder, "owners").values():
        for row in rows:
            student = plain_id(row["student"])
            if not student:
                raise row.fault(tr("There is no student. Give an id, or the word nobody."))
            student = NOBODY if normalised_id(student) == NOBODY else student
            owners.setdefault(row["submission"].replace("\\", "/"), {})[student] = row.place
    return owners


def _check_order(rows: list[SheetRow], record: Record) -> None:
    """Refuse a key that stands beside another's submission or answer, as after sorting without it.

    A cell that fits no key at all has only been edited, or garbled by a spreadsheet.
    """
    keys_by_name, keys_by_answer, known, legacy = defaultdict(set), defaultdict(set), set(), set()
    for attempt in record.attempts:
        for key, words in chain(*attempt.keys.values()):
            keys_by_name[attempt.name].add(key)
            keys_by_name[attempt.path].add(key)
            keys_by_answer[_start_of(words.text or NO_ANSWER)].add(key)
            known.add(key)
            if attempt.legacy:  # it may have had another name when it was listed
                legacy.add(key)
    for row in rows:
        key = row["key"].lower()
        fits_name = key in legacy or key in keys_by_name.get(row.as_typed("submission"), known)
        fits_answer = key in keys_by_answer.get(_start_of(row.as_typed("answer")), known)
        if key in known and not (fits_name and fits_answer):
            raise row.fault(
                tr(
                    "The key belongs to another row, as if the rows had been sorted without the "
                    "key column. Undo that. Or move the sheet out of the folder, run this again, "
                    "and copy your marks into the new sheet."
                )
            )


def _start_of(answer: str) -> str:
    """Return a part of an answer that every sheet shows, however long the whole is."""
    return without_spaces(answer)[: CELL_LENGTH // 2]


def read_marks(sheets: dict[str, list[SheetRow]]) -> dict[str, Mark]:
    """Return what is typed under each key that a sheet lists. Copies of a row must not disagree."""
    marks: dict[str, Mark] = {}
    commented_at: dict[str, str] = {}
    for sheet, row in ((sheet, row) for sheet, rows in sheets.items() for row in rows):
        key, comment = row["key"].lower(), row["comment"]
        if not key:
            if row["mark"] and any(map(row.as_typed, ["submission", "student", "answer"])):
                raise row.fault(tr("There is a mark but no key. Put the key back."))
            continue  # such as a sum under the column
        mark = marks.setdefault(key, Mark(key, sheet, row.place))
        if row["mark"]:
            value = _mark(row)
            if mark.value not in (None, value):
                raise _disagreement(
                    row, tr("{place} gives this answer a different mark.", place=mark.place)
                )
            mark.place, mark.value, mark.out_of = row.place, value, as_number(row["out_of"])
        if comment:
            if mark.comment and mark.comment.split() != comment.split():
                place = commented_at[key]
                raise _disagreement(
                    row, tr("{place} gives this answer a different comment.", place=place)
                )
            mark.comment, commented_at[key] = comment, row.place
    return marks


def _disagreement(row: SheetRow, what: str) -> ValueError:
    remedy = tr("Clear the one that is out of date, or move the older sheet out of the folder.")
    return row.fault(what, remedy)


def _mark(row: SheetRow) -> float:
    value = as_number(row["mark"].removesuffix("分"))
    if value is None or value < 0:
        raise row.fault(
            tr(
                "The mark is {mark!r}. Give a number from 0 to the row's out_of, and put any "
                "words under 'comment'.",
                mark=row["mark"],
            )
        )
    return value


def _adjustments(sheets: dict[str, list[SheetRow]]) -> list[Adjustment]:
    """Return the rows of the one sheet of adjustments. Adding up two copies would count twice."""
    filled = {name: tuple(map(_adjustment, rows)) for name, rows in sheets.items() if rows}
    if len(set(filled.values())) > 1:
        raise ValueError(
            tr(
                "{names} hold different adjustments. Keep them all in one file.",
                names=listing(filled),
            )
        )
    return list(next(iter(filled.values()), []))


def _adjustment(row: SheetRow) -> Adjustment:
    if row["change"] and row["total"]:
        raise row.fault(tr("There is both a change and a total. Give each its own row."))
    typed = row["total"] or row["change"]
    if not typed:
        raise row.fault(tr("There is no number of marks. Give each value a cell of its own."))
    marks = as_number(typed.removesuffix("分"))
    if marks is None:
        raise row.fault(tr("{typed!r} is not a number of marks, such as -2 or 1.5.", typed=typed))
    change, total = (0, marks) if row["total"] else (marks, None)
    return Adjustment(plain_id(row["student"]), change, row["reason"], total, row.place)
