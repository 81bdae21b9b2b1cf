"""A teacher's own list of the class, in whatever form he keeps it."""

import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from knnlab.labs.exercise import normalised_id
from knnlab.messages import tr
from knnlab.reading import read_cells
from knnteach.record.model import Attempt
from knnteach.record.roster import Ids, Roster, grouped
from knnteach.sheets.encoding import read_text
from knnteach.sheets.reading import Grid, plain_id, workbook_tabs

# Headings, normalised as ids are. The first kind is surely an id; the second may be a count.
STUDENT_ID = re.compile(
    r"\D{0,8}(学号|学工号|學號|学籍号|学生编号)\D{0,16}|(student|sisuser)[_.-]?(id|number|no\.?)|idnumber"
)
ANY_ID = re.compile(r"(sislogin|user)?[_.-]?(id|number|no\.?)|username|工号|考号|账号")
NAME = re.compile(r"(学生)?(姓名|名字)|(student|full|first|last|given|family|sur)?[_-]?name")
SECTION = re.compile(
    r"(学生|所在|所属|专业|專業|行政|自然|教学|教學)?班(级|級|别|号)?(名称|名稱)?|(class|section)[_-]?(name)?"
)
SECTION_TAB = re.compile(r"(?i).*(班|\b(class|section)\W*(\d+|[a-z])\b).*")
DEFAULT_TAB = re.compile(r"(?i)(sheet|table|工作表|表) ?\d*")
ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+")


@dataclass
class ClassList:
    """One tab of a roster. `students` holds each id by the number of its row, from 0."""

    grid: Grid
    column: int
    header: int | None
    students: dict[int, str]

    def headed(self, heading: re.Pattern[str]) -> list[int]:
        """Return the columns that have such a heading."""
        return [at for at, cell in enumerate(self.headings) if heading.fullmatch(cell)]

    @property
    def headings(self) -> list[str]:
        """The row that has the ids' heading, even if a row of units or notes lies below it."""
        above = self.grid[: 0 if self.header is None else self.header + 1]
        rows = [[*map(normalised_id, row)] for row in reversed(above)]
        return next(
            iter([row for row in rows if STUDENT_ID.fullmatch(row[self.column])] or rows), []
        )


def read_roster(path: Path) -> dict[str, Grid]:
    """Return a roster's tabs, in rows of one length."""
    tabs = workbook_tabs(path, hidden_too=False)
    if tabs is None:
        text = io.StringIO(read_text(path))
        try:
            tabs = {"Grades": read_cells(text)}
        except ValueError:  # such as a web page that a registry exports as .xls
            raise ValueError(
                tr("{path} can't be read as it is. Open it, and save it as .xlsx.", path=path)
            ) from None
    for grid in tabs.values():
        width = max(map(len, grid), default=0)
        grid[:] = [row + [""] * (width - len(row)) for row in grid]
    return tabs


def class_lists(tabs: dict[str, Grid], attempts: list[Attempt]) -> dict[str, ClassList]:
    """Find the students in each tab. Typed ids, and long numbers in paths, show their column."""
    claimed = {one.result.student for one in attempts}
    claimed |= {number for one in attempts for number in re.findall(r"\d{5,}", one.place)}
    found = {name: _class_list(grid, claimed, len(tabs) == 1) for name, grid in tabs.items()}
    lists = {name: one for name, one in found.items() if one and one.students}
    if not lists:
        raise ValueError(
            tr(
                "No column of the roster holds the students' ids. Check the file, or put the "
                "heading 'student id' or '学号' above the ids."
            )
        )
    return lists


def with_students(roster: Roster, lists: Mapping[str, ClassList], earlier: list[Attempt]) -> Roster:
    """Return a roster of these tabs' students, and of its own who sent any `earlier` attempt."""
    tabs_of = grouped(lists, lambda tab: set(lists[tab].students.values()))
    is_split = len(lists) > 1 and all(len(tabs) == 1 for tabs in tabs_of.values())
    sections: dict[str, str] = {}
    for tab, one in lists.items():
        # A teaching class (教学班) may join several of the classes by which work is archived.
        columns = sorted(one.headed(SECTION), key=lambda at: "教" in one.headings[at])
        is_section = SECTION_TAB.fullmatch(tab) or (is_split and not DEFAULT_TAB.fullmatch(tab))
        for row, student in one.students.items():
            if columns and one.grid[row][columns[0]]:
                sections[student] = one.grid[row][columns[0]]
            elif is_section and not columns:
                sections.setdefault(student, tab)
    new = replace(roster, names=names_on(lists.values()), sections=sections)
    kept = {
        student: roster.names[student]
        for one in earlier
        if not new.has(one.result.student)
        for student in {roster.spelling(one.result.student), *roster.sender_of(one.place).students}
        if student in roster.names and not new.has(student)
    }
    sections |= {student: roster.sections.get(student, "") for student in kept}
    return replace(new, names=new.names | kept, sections=sections)


def names_on(lists: Iterable[ClassList]) -> dict[str, str]:
    """Return each student's name, by her id."""
    names: dict[str, str] = {}
    for one in lists:
        columns = _name_columns(one)
        for row, student in one.students.items():
            name = " ".join(one.grid[row][at] for at in columns).strip()
            names[student] = names.get(student) or name
    return names


def _name_columns(one: ClassList) -> list[int]:
    """Return the columns headed as names, or else the first whose words differ from row to row."""
    if headed := one.headed(NAME):
        return headed
    for at, cells in enumerate(zip(*(one.grid[row] for row in one.students), strict=True)):
        words = {cell for cell in cells if cell and not re.search(r"[\d@]", cell)}
        if at not in [one.column, *one.headed(SECTION)] and len(words) > max(len(cells) / 2, 1):
            return [at]
    return []


def _class_list(grid: Grid, claimed: set[str], is_only_tab: bool) -> ClassList | None:
    columns = [
        [normalised_id(plain_id(cell)) for cell in cells] for cells in zip(*grid, strict=True)
    ]
    claims = Ids(claimed)

    def fit(column: list[str]) -> tuple[int, bool, bool]:
        is_count = [cell for cell in column if cell.isdigit()][:3] == ["1", "2", "3"]
        is_student_id = any(map(STUDENT_ID.fullmatch, column))
        matches = sum(claims.find(cell) is not None for cell in set(column))
        if (is_count or any(map(NAME.fullmatch, column))) and not is_student_id:
            matches = 0
        return matches, is_student_id, any(map(ANY_ID.fullmatch, column)) and not is_count

    fits = [fit(column) for column in columns]
    if not any(map(any, fits)) and not (is_only_tab and len(columns) == 1):
        return None
    at = fits.index(max(fits))
    column = columns[at]
    rows = _id_rows(column, claims)
    for row in rows:
        if ROUNDED.fullmatch(column[row]):
            raise ValueError(
                tr(
                    "Row {number} of the roster has the id {id}: a spreadsheet has rounded it. "
                    "Use the original list, or an .xlsx file.",
                    number=row + 1,
                    id=grid[row][at],
                )
            )
    above = [row for row in range(min(rows, default=0)) if column[row]]
    if above and len(columns) > 1 and sum(map(bool, grid[above[-1]])) == 1:
        above = []  # a title, with no headings under it
    return ClassList(grid, at, max(above, default=None), {r: plain_id(grid[r][at]) for r in rows})


def _id_rows(column: list[str], claims: Ids) -> list[int]:
    """Return the rows that hold an id, and not a title, a heading or a line for a signature."""
    headings = [
        row
        for row, cell in enumerate(column)
        if STUDENT_ID.fullmatch(cell) or ANY_ID.fullmatch(cell)
    ]
    rows = range(min(headings, default=-1) + 1, len(column))
    filled = [row for row in rows if column[row] and row not in headings]
    sure = [row for row in filled if claims.find(column[row]) or _is_numbered(column[row])]
    if 2 * sum(_is_numbered(column[row]) for row in filled) <= len(filled):
        return filled  # the ids are names or addresses
    words = [row for row in filled if row > sure[0] and re.fullmatch(r"[a-z._-]+", column[row])]
    return sorted({*sure, *words})


def _is_numbered(cell: str) -> bool:
    return bool(re.fullmatch(r"[\w.,@+/-]+", cell, re.ASCII) and re.search(r"\d", cell))
