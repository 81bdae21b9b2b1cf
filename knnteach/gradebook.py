"""Join several labs' results onto the teacher's own roster."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import zip_longest
from pathlib import Path

from knnlab.labs.exercise import normalised_id
from knnlab.messages import about, sentences, tr, with_detail
from knnteach.intake.files import describe_problem
from knnteach.migration import graded_record
from knnteach.record.model import Record, digest
from knnteach.record.roster import Roster
from knnteach.resolve import resolve
from knnteach.resolve.grade import Grade
from knnteach.resolve.notes import describe_adjustments, listed, notes_on
from knnteach.sheets.decisions import read_decisions
from knnteach.sheets.reading import Grid, as_number
from knnteach.sheets.roster import ClassList, class_lists, names_on
from knnteach.sheets.workbook import OwnWorkbook, Place, address
from knnteach.sheets.writing import Table, Value, as_id, marks_text, typed_cell

CHINESE_NUMERALS = str.maketrans("一二三四五六七八九", "123456789")


class NoGrade(StrEnum):
    ABSENT = auto()  # nothing was handed in, which counts as 0 in the total
    UNGRADED = auto()  # something was, and there is no total until it has a grade


@dataclass(frozen=True)
class Entry:
    value: float | NoGrade
    remark: str = ""


@dataclass
class Column:
    """One lab's grades, by the student's id as `normalised_id` spells it."""

    lab: str
    out_of: float
    grades: dict[str, Entry]
    absent: Entry

    def of(self, student: str) -> Entry:
        return self.grades.get(normalised_id(student), self.absent)


@dataclass
class Gradebook:
    """The roster's tabs and the labs' columns. With `weights`, the total is out of 100.

    `headings` name columns of his own to fill: one for each lab, and perhaps one for the total.
    """

    lists: dict[str, ClassList]
    columns: list[Column]
    weights: Sequence[float] | None
    notes: list[str]
    headings: Sequence[str] = ()
    overwrite: bool = False

    @property
    def students(self) -> list[str]:
        return list(names_on(self.lists.values()))

    def total(self, student: str) -> float | NoGrade:
        grades = [column.of(student).value for column in self.columns]
        weights = self.weights or [column.out_of for column in self.columns]
        counted = [grade for grade, weight in zip(grades, weights, strict=True) if weight]
        if NoGrade.UNGRADED in counted:
            return NoGrade.UNGRADED
        if set(counted) == {NoGrade.ABSENT}:
            return NoGrade.ABSENT
        total = 0.0
        for grade, weight, column in zip(grades, weights, self.columns, strict=True):
            if not isinstance(grade, NoGrade):
                total += weight * grade / column.out_of
        return round(100 * total / sum(weights) if self.weights else total, 2)

    def tables(self, for_csv: bool) -> dict[str, Table]:
        """Return each tab of the roster as plain cells, with the grades in it."""
        tables: dict[str, Table] = {}
        for tab, one in self.lists.items():
            if one.header is None:
                one = _with_header(one)
            rows: list[list[Value]] = [
                [cell if for_csv else typed_cell(cell) for cell in row] for row in one.grid
            ]
            for at, student in one.students.items():
                rows[at][one.column] = as_id(student) if for_csv else student
            values = self._values(tab, one, len(rows[0]))
            width = max([len(rows[0]), *(column + 1 for _, column in values)])
            tables[tab] = rows = [row + [""] * (width - len(row)) for row in rows]
            for (row, column), value in values.items():
                rows[row][column] = value
        return tables

    def workbook(self, roster: Path) -> bytes | None:
        """Return his .xlsx roster with the grades in it, or None if that can't be done."""
        book = None
        if all(one.header is not None for one in self.lists.values()):
            with suppress(Exception):  # openpyxl raises whatever an odd file happens to cause
                book = OwnWorkbook(roster)
        if not book:
            self.notes.append(
                tr(
                    "Only the roster's values are kept. To keep its formatting, put a heading "
                    "above the ids, and save it from Excel as .xlsx."
                )
            )
            return None
        for tab, one in self.lists.items():
            width = max([len(one.grid[0]), *(column + 1 for _, column in book.locked(tab))])
            book.fill(tab, self._values(tab, one, width, book), width)
        self.notes += book.notes
        return book.as_bytes()

    def _cells(self, student: str) -> list[Value]:
        grades = {column.lab: column.of(student) for column in self.columns}
        remarks = [about(lab, grade.remark) for lab, grade in grades.items() if grade.remark]
        return [*(one.value for one in grades.values()), self.total(student), " | ".join(remarks)]

    def _values(
        self, tab: str, one: ClassList, width: int, book: OwnWorkbook | None = None
    ) -> dict[Place, Value]:
        """Return what to write in a tab, and note each cell of his that holds something else.

        In his own `book`, a column is filled if it has the heading that a new one would get. One
        that is just as an earlier run left it holds nothing of his, and is filled afresh.
        """
        values: dict[Place, Value] = {}
        header, columns, left, replaced = one.header or 0, [], [], []
        taken = set(map(normalised_id, one.grid[header]))
        own = [*(column.lab for column in self.columns), "total", "remarks"]
        for heading, given in zip_longest(own, self.headings):
            given = book.chosen_heading(heading, given) if book else given
            new = f"{heading} (new)" if normalised_id(heading) in taken else heading
            at = his = _headed(one, given, normalised_id) if given else None
            # What an earlier run added comes first, and a Total of his own is never filled.
            if at is None:
                places = [_headed(one, name, str) for name in (f"{heading} (new)", heading)]
                places += [] if heading in own[-2:] else [_headed(one, heading, _as_lab)]
                at = next((place for place in places if place is not None), None)
            if at is None or (his is None and not book):
                at = width + len(values)
                values[header, at] = new
            if at in columns:
                raise ValueError(
                    tr("Give {option} a different heading for each.", option="--column")
                )
            columns.append(at)
        locked = book.locked(tab) if book else {}
        cells = [self._cells(student) for student in one.students.values()]
        for column, grades in zip(columns, zip(*cells, strict=True), strict=True):
            found = ["".join(one.grid[row][column : column + 1]) for row in one.students]
            is_ours = bool(book and book.has_digest(_digest(one, found)))
            if book:
                book.keep_digest(_digest(one, grades))
            for (row, student), old, value in zip(one.students.items(), found, grades, strict=True):
                place, text = (row, column), _as_text(value)
                old = locked.get(place, old)
                change = with_detail(f"{student} {tab}!{address(place)}", f"{old} → {text}")
                is_free = is_ours or old in ("", text, *NoGrade) or as_number(old) == value
                is_old_remark = column == columns[-1] and old.startswith(tuple(own[:-2]))
                if place in locked or not (is_free or is_old_remark or self.overwrite):
                    left.append(change)
                else:
                    values[place] = value
                    replaced += [] if is_free else [change]
        why_left = tr(
            "These cells keep what they held, though the grade differs. --overwrite replaces "
            "values, but no formula or merged cell"
        )
        notes = [listed(why_left, left), listed(tr("These cells were overwritten"), replaced)]
        self.notes[:0] = filter(None, notes)
        return values

    def check_headings(self) -> None:
        if len(self.headings) - len(self.columns) not in (0, 1):
            raise ValueError(
                tr(
                    "Give --column one heading for each results folder, in their order, and "
                    "perhaps one more for the total."
                )
            )
        for heading in self.headings:
            if all(_headed(one, heading, normalised_id) is None for one in self.lists.values()):
                raise ValueError(
                    tr("The roster needs one column, and only one, headed {name!r}.", name=heading)
                )


def _as_text(value: Value) -> str:
    return str(value) if isinstance(value, str) else marks_text(value or 0)


def _digest(one: ClassList, column: Sequence[Value]) -> str:
    """Return a digest of each student's cell in a column, whatever the order of the rows."""
    texts = [_as_text(cell if (n := as_number(str(cell))) is None else n) for cell in column]
    return digest(ascii(sorted(zip(one.students.values(), texts, strict=True))), 12)


def _with_header(one: ClassList) -> ClassList:
    first = min(one.students)
    header = ["student" if at == one.column else "" for at in range(len(one.grid[0]))]
    students = {row + 1: student for row, student in one.students.items()}
    return ClassList([*one.grid[:first], header, *one.grid[first:]], one.column, first, students)


def _headed(one: ClassList, heading: str, spelling: Callable[[str], str]) -> int | None:
    """Return the column under a heading, which may be on a second row of headings."""
    rows = one.grid[one.header or 0 : min(one.students)]
    found = {
        at for row in rows for at, cell in enumerate(row) if spelling(cell) == spelling(heading)
    }
    found.discard(one.column)
    return found.pop() if len(found) == 1 else None


def _as_lab(heading: str) -> str:
    """Return lab1 for Lab 1, 实验1 and 实验一 alike."""
    return re.sub("^(实验|實驗)", "lab", normalised_id(heading)).translate(CHINESE_NUMERALS)


def make_gradebook(
    folders: Sequence[Path],
    roster: dict[str, Grid],
    weights: Sequence[float] | None,
    written: bool,
) -> Gradebook:
    """Return the gradebook, from the teacher's sheets as they are now.

    Without `written`, a lab's grade is its automatic marks alone.
    """
    records = [graded_record(folder) for folder in folders]
    if twice := [lab for lab, n in Counter(one.lab for one in records).items() if n > 1]:
        raise ValueError(
            tr("Two of the folders hold {lab}. Grade all of its work into one.", lab=twice[0])
        )
    lists = class_lists(roster, [one for record in records for one in record.attempts])
    for students in lists.values():
        counts = Counter(map(normalised_id, students.students.values()))
        if twice := [one for one in students.students.values() if counts[normalised_id(one)] > 1]:
            raise ValueError(
                tr("The roster has the id {id} more than once. Correct it.", id=twice[0])
            )

    names = names_on(lists.values())
    known = set(map(normalised_id, names))
    columns, notes = [], []
    for record, folder in zip(records, folders, strict=True):
        decisions = read_decisions(folder, record)
        # The lab may have been graded with other classes, whose students are then no strangers.
        others = {
            s: name for s, name in record.roster.names.items() if normalised_id(s) not in known
        }
        record.roster = Roster(names | others, record.roster.accounts)
        grades = resolve(record, decisions)
        current = [grade for grade in grades if grade.is_current]
        strangers = _strangers(current, record)
        columns.append(_column(current, record, written, bool(strangers)))
        whose = tr(
            "These are from no one on the roster, so a student may be wrongly absent. Say whose "
            "each is in {path}",
            path=folder / "owners.csv",
        )
        outdated = tr(
            "Your sheets have changed for these since totals.csv and the feedback pages were "
            "written. Run `knnlab grade` again"
        )
        found = [*notes_on(grades, record, decisions), listed(whose, strangers)]
        held = [one.name for one in current if one.held]
        found.append(listed(tr("Held until you settle it in owners.csv"), held))
        found.append(listed(outdated, [one.name for one in grades if _is_outdated(one)]))
        notes += [about(record.lab, note) for note in found if note]
    return Gradebook(lists, columns, weights, notes)


def _is_outdated(grade: Grade) -> bool:
    """Say whether a student's page tells her something else. Earlier releases noted only totals."""
    whose, (total, details) = grade.as_reported()
    reported = grade.record.reported.get(whose, (None, ""))
    return not grade.replaced_by and reported not in [(total, details), (total, "")]


def _strangers(grades: list[Grade], record: Record) -> list[str]:
    """Return the submissions that point to no one on the roster."""
    strangers = [one for one in grades if record.roster.names.keys().isdisjoint(one.claimants)]
    if len(strangers) == len(grades) > 1:
        raise ValueError(
            tr(
                "No submission of {lab} has an id that is on this roster. They have ids such as "
                "{id!r}. Check that it is the right list.",
                lab=record.lab,
                id=grades[0].student,
            )
        )
    return [with_detail(one.name, one.student) if one.student else one.name for one in strangers]


def _column(grades: list[Grade], record: Record, written: bool, has_strangers: bool) -> Column:
    out_of = record.max_total if written else record.max_score
    if not out_of:
        raise ValueError(tr("{lab} has no marks to count. Leave it out.", lab=record.lab))
    entries: dict[str, Entry] = {}  # work that counts comes last, after any of hers that is held
    for grade in sorted(grades, key=lambda grade: not grade.held):
        for student in grade.claimants:
            entry, held = _entry(grade, written), entries.get(normalised_id(student))
            remarks = sentences(held.remark if held else "", entry.remark)
            entries[normalised_id(student)] = Entry(entry.value, remarks)
    remark = tr("A submission that has no owner yet may be hers.") if has_strangers else ""
    return Column(record.lab, out_of, entries, Entry(NoGrade.ABSENT, remark))


def _entry(grade: Grade, written: bool) -> Entry:
    if grade.held:
        return Entry(NoGrade.UNGRADED, tr("{name} is held.", name=grade.name))
    total, reasons = grade.total(written), describe_adjustments(grade.adjustments)
    if total is not None:
        return Entry(total, reasons)
    problem = grade.result.problem
    why = describe_problem(problem) if problem else tr("A written answer has no mark.")
    waiting = reasons and tr("Not counted yet: {reasons}", reasons=reasons)
    return Entry(NoGrade.UNGRADED, sentences(why, waiting))
