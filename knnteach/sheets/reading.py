"""Read sheets whose headings we know. The headings settle the separator, so nothing is guessed."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from knnlab.messages import about, first_few, sentences, tr
from knnlab.reading import read_cells
from knnteach.sheets.encoding import read_text

Grid = list[list[str]]

LARGEST_MB = 50
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".et", ".numbers")
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
SEPARATORS = ",;\t|，"
SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|N/A)|Err:\d+")


@dataclass(frozen=True)
class SheetRow:
    """One row under the headings. `place` says where a teacher finds it."""

    place: str
    cells: dict[str, str]

    def __getitem__(self, heading: str) -> str:
        """Return a cell as it was typed, unless the spreadsheet has made an error of it."""
        cell = self.as_typed(heading)
        if SPREADSHEET_ERROR.fullmatch(cell):
            raise self.fault(
                tr(
                    "There is {cell} under {heading!r}: the spreadsheet took the text for a "
                    "formula. Type it again, with an apostrophe before it.",
                    cell=cell,
                    heading=heading,
                )
            )
        return cell

    def as_typed(self, heading: str) -> str:
        """Return a cell, or "" if the sheet has no such column."""
        return re.sub(r"^'(?=\s*[=+\-@])", "", self.cells.get(heading, "").strip())

    def fault(self, *messages: str) -> ValueError:
        return ValueError(about(self.place, sentences(*messages)))


@dataclass(frozen=True)
class Tab:
    """A file, or one tab of a workbook, cut at its headings."""

    place: str
    header: list[str]
    rows: Grid
    first_row: int

    @property
    def headings(self) -> list[str]:
        return [as_heading(cell) for cell in self.header]

    @property
    def filled_rows(self) -> Grid:
        return [row for row in self.rows if any(map(str.strip, row))]

    def named_rows(self) -> Iterator[SheetRow]:
        """Yield the rows that hold anything, except repeats of the headings."""
        headings = self.headings
        for number, cells in enumerate(self.rows, self.first_row):
            if any(map(str.strip, cells)) and cells != self.header:
                place = tr("Row {number} of {sheet}", number=number, sheet=self.place)
                row = SheetRow(place, dict(zip(headings, cells, strict=False)))
                if any(map(str.strip, cells[len(headings) :])):
                    raise row.fault(
                        tr("There are more cells than headings."),
                        tr("Put text that holds a comma between quotation marks."),
                    )
                yield row


def as_heading(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def as_number(text: str) -> float | None:
    """Read 1.5, -2 or 1,5, in full-width characters too. Anything else gives None."""
    text = unicodedata.normalize("NFKC", text).strip()
    text = text.translate(str.maketrans(",。−–", "..--"))
    return float(text) if re.fullmatch(r"[+-]?(\d*\.?\d+|\d+\.)([eE][+-]\d\d)?", text) else None


def plain_id(cell: str) -> str:
    """Return an id without what spreadsheets add to a number: 12.0, '007, ="007" or 1,234,567."""
    cell = cell.strip()
    if re.fullmatch(r"\d{1,3}([.,]\d{3}){2,}", cell):
        return re.sub(r"\D", "", cell)
    return re.sub(r"""^(?:'|=")?(\d+)(?:\.0+|")?$""", r"\1", cell)


def sheets_named(folder: Path, word: str, headings: tuple[str, ...]) -> list[Path]:
    """Return the sheets whose names start with a word, and copies such as "副本marks.xlsx"."""
    sheets = []
    for path in sorted(folder.glob("*")):
        name = path.name.lower()
        is_lock = name.startswith(("~", "."))  # of a sheet that is open
        is_candidate = word in name and path.suffix.lower() in SUFFIXES and not is_lock
        if is_candidate and (name.startswith(word) or find_tabs(path, *headings)[0]):
            sheets.append(path)
    return sheets


def workbook_tabs(path: Path, hidden_too: bool = True) -> dict[str, Grid] | None:
    """Return a workbook's tabs by name, or None if the file is text."""
    if not path.is_file():
        raise ValueError(tr("There is no file {path}. Check the name and the folder.", path=path))
    if path.stat().st_size > LARGEST_MB * 2**20:
        raise ValueError(
            tr("{path} is larger than {mb} MB. Save the table alone.", path=path, mb=LARGEST_MB)
        )
    data = path.read_bytes()
    if not data.startswith(WORKBOOK_STARTS):
        return None
    try:
        tabs = CalamineWorkbook.from_filelike(io.BytesIO(data)).sheets_metadata
        names = [t.name for t in tabs if hidden_too or t.visible == SheetVisibleEnum.Visible]
        return {name: read_cells(path, name) for name in names}
    except CalamineError:
        raise ValueError(
            tr("{path} can't be opened. Save it as .xlsx, with no password.", path=path)
        ) from None
    except ValueError as error:
        raise ValueError(about(path, error)) from None


def find_tabs(path: Path, *headings: str) -> tuple[list[Tab], dict[str, Grid]]:
    """Return the tabs that have these headings, and a workbook's other tabs by their place."""
    if (tabs := workbook_tabs(path)) is not None:
        grids = {
            tr("{file} (tab {name})", file=path.name, name=name): grid
            for name, grid in tabs.items()
        }
        found = {place: _under(headings, grid, place) for place, grid in grids.items()}
        others = {place: grids[place] for place, tab in found.items() if not tab}
        return [tab for tab in found.values() if tab], others
    text = read_text(path)
    for separator in SEPARATORS:
        if tab := _under(headings, _split(text, separator, strict=False), path.name):
            try:
                _split(text, separator, strict=True)
            except csv.Error:
                raise ValueError(
                    tr(
                        "A quotation mark in {path} is out of place, and may hide rows. Open the "
                        "file in a spreadsheet, check it, and save it again.",
                        path=path,
                    )
                ) from None
            return [tab], {}
    return [], {}


def read_rows(path: Path, *headings: str) -> list[SheetRow]:
    """Return the rows under these headings, from every tab. No row is passed over in silence."""
    tabs, others = find_tabs(path, *headings)
    for tab in tabs:
        if twice := [one for one in tab.headings if one and tab.headings.count(one) > 1]:
            raise ValueError(
                tr(
                    "{sheet} has two columns called {name!r}. Rename one.",
                    sheet=tab.place,
                    name=twice[0],
                )
            )
    rows = [row for tab in tabs for row in tab.named_rows()]
    known = {row[headings[0]] for row in rows} - {""}
    unread = [] if tabs else [str(path)]
    for place, grid in others.items():
        if any(
            cell in known or re.fullmatch(r"k[0-9a-f]{12}", cell) for row in grid for cell in row
        ):
            unread.append(place)
    if unread:
        raise ValueError(
            tr(
                "{sheet} needs the headings {headings}. Put them back, or move it elsewhere.",
                sheet=unread[0],
                headings=first_few(headings),
            )
        )
    return rows


def _split(text: str, separator: str, strict: bool) -> Grid:
    csv.field_size_limit(LARGEST_MB * 2**20)  # Moodle's worksheet holds whole essays
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict))


def _under(headings: tuple[str, ...], grid: Grid, place: str) -> Tab | None:
    for at, row in enumerate(grid):
        if set(headings) <= set(map(as_heading, row)):
            rows = [below + [""] * (len(row) - len(below)) for below in grid[at + 1 :]]
            return Tab(place, row, rows, at + 2)
    return None
