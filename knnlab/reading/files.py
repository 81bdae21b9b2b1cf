"""Turn a text file or a workbook into one form: delimited text."""

import io
import math
import os
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from knnlab.messages import first_few, option, tr
from knnlab.reading.declared import Declared, from_arff, from_orange
from knnlab.reading.separators import (
    SEPARATORS,
    choose_separator,
    join_rows,
    labelled_sentences,
    split_rows,
    stray_quotes,
)
from knnlab.reading.spelling import position_of
from knnlab.reading.unread import refuse_unread_format

Source = str | os.PathLike[str] | IO[Any]

LARGEST_FILE = 500_000_000  # bytes; a workbook is measured unpacked
MOST_CELLS = 50_000_000  # of a sheet, with the empty ones above and to the left
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how the two kinds of workbook begin


@dataclass
class Delimited:
    """A table as text. Its rows keep the numbers that they have in the file."""

    text: str
    sep: str
    notes: list[str]
    declared: Declared | None = None
    sheets: tuple[str, ...] = ()  # a workbook's visible sheets that aren't empty


def read_cells(source: Source, sheet: str | None = None) -> list[list[str]]:
    """Return every row of a delimited file or a workbook as text, so that 007 stays 007."""
    file = read_delimited(source, sheet)
    return list(split_rows(file.text, file.sep))


def name_of(source: Source) -> str:
    """Return the name of a path or of a file object."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(name).name if isinstance(name, str | os.PathLike) else "table"


def read_delimited(
    source: Source, sheet: Any, sep: str | None = None, encoding: str | None = None, skip: int = 0
) -> Delimited:
    """Read a file of any supported format. Its contents decide the format, not its name."""
    data = _contents(source)
    top = data[:5000] if isinstance(data, bytes) else data[:5000].encode(errors="replace")
    refuse_unread_format(top)
    if isinstance(data, bytes) and data.startswith((ZIP, OLD_EXCEL)):
        file = _from_workbook(data, sheet)
        file.text = without_top(file.text, skip)
    elif sheet is not None:
        raise ValueError(tr("This is a text file, and has no sheets. Don't name one."))
    else:
        file = _from_text(data, sep, encoding, skip)
    if not file.declared and (orange := from_orange(file.text, file.sep)):
        return Delimited(orange[0], ",", [*file.notes, tr("The header is Orange's.")], orange[1])
    return file


def without_top(text: str, count: int) -> str:
    """Empty the first lines. They stay as empty lines, so that later rows keep their numbers."""
    *top, rest = text.split("\n", count)
    return "\n" * count + rest if len(top) == count else ""


def _contents(source: Source) -> bytes | str:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if path.is_dir():
            raise FileNotFoundError(
                tr(
                    "{path} is a folder, not a file. Check the name and the folder.",
                    path=path.absolute(),
                )
            )
        if not path.is_file():
            raise FileNotFoundError(
                tr("{path} does not exist. Check the name and the folder.", path=path.absolute())
            )
        _check_size(path.stat().st_size)
        return path.read_bytes()
    if not hasattr(source, "read"):
        raise TypeError(
            tr("Pass a path or an open file, not a {kind}.", kind=type(source).__name__)
        )
    if not (data := source.read(LARGEST_FILE + 1)) and source.seekable():
        source.seek(0)  # a notebook's cell may run twice on one upload
        data = source.read(LARGEST_FILE + 1)
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise ValueError(
            tr("The limit is {size} MB of data. Save fewer rows.", size=LARGEST_FILE // 10**6)
        )


def _from_text(data: bytes | str, sep: str | None, encoding: str | None, skip: int) -> Delimited:
    text, notes = plain_text(data, encoding)
    if for_excel := re.match(r"sep=(.)(?=\n)", text):
        sep, text = sep or for_excel[1], text[for_excel.end() :]
    text = without_top(text, skip)
    if arff := from_arff(text):
        return Delimited(arff[0], ",", [*notes, tr("The format is ARFF.")], arff[1])
    is_given, sep = sep is not None, choose_separator(text.lstrip("\n"), sep)
    if not is_given and (rows := labelled_sentences(text, sep)):
        return Delimited(join_rows(rows), ",", [*notes, tr("Each line is a label and a sentence.")])
    notes.append(
        tr(SEPARATORS[sep])
        if sep in SEPARATORS
        else tr("Columns are separated by {sep!r}.", sep=sep)
    )
    if sep == "\t" and _quotes_belong_to_sentences(text):
        notes.append(tr("Quotation marks are read as part of the text."))
        return Delimited(join_rows(line.split(sep) for line in text.split("\n")), ",", notes)
    return Delimited(text, sep, notes)


def _quotes_belong_to_sentences(text: str) -> bool:
    """Say whether tab-separated text has stray quotes, and only in cells of several words."""
    if '"' not in text or not stray_quotes(text, "\t"):
        return False
    return all(" " in cell for cell in re.split("[\t\n]", text) if '"' in cell)


def plain_text(data: bytes | str, encoding: str | None) -> tuple[str, list[str]]:
    """Return a file's text with one kind of line ending, and any note on its encoding."""
    text, notes = (data, []) if isinstance(data, str) else _decode(data, encoding)
    if "\0" in text:
        raise ValueError(tr("This isn't plain text: it has NUL bytes. Save it as UTF-8 text."))
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    return newlines.decode(text.removeprefix("\ufeff"), final=True), notes


def _decode(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    if encoding is None:
        usual = ["utf_8", "utf_16", "gb18030", "cp1252"]
        # With no threshold, a table is never refused for looking unlike prose. Valid UTF-8 wins.
        found = from_bytes(data, cp_isolation=usual, threshold=math.inf, preemptive_behaviour=False)
        best = min(found, key=lambda match: match.encoding != "utf_8", default=None)
        encoding = best.encoding.replace("_", "-") if best else "utf-8"
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError):
        raise ValueError(
            tr(
                "This can't be read as {encoding}. Name another encoding, such as gbk, or save it "
                "as UTF-8 text.",
                encoding=encoding,
            )
        ) from None
    return text, [] if encoding == "utf-8" else [tr("Decoded as {encoding}.", encoding=encoding)]


def _from_workbook(data: bytes, sheet: str | int | None) -> Delimited:
    try:
        if data.startswith(ZIP):
            _check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if sheet is not None:
            names = [book.sheet_names[position_of(sheet, book.sheet_names, is_sheet=True)]]
        merges = b"opendocument" not in data[:100]  # calamine can't find merged cells in .ods
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            tr(
                "This can't be opened as a workbook ({error}). If it is a zip file, unpack it. "
                "Otherwise save it as .xlsx, with no password.",
                error=error,
            )
        ) from None
    chosen = max(sheets, key=lambda s: s.height * s.width)
    bottom, right = chosen.end or (0, 0)
    if (bottom + 1) * (right + 1) > MOST_CELLS:
        raise ValueError(
            tr(
                "The limit is {most_cells:,} cells. Copy the table to a new sheet.",
                most_cells=MOST_CELLS,
            )
        )
    rows = chosen.to_python(skip_empty_area=False)
    for (top, column), (last, last_column) in chosen.merged_cell_ranges if merges else ():
        if column == last_column <= right:  # such as one label beside all the rows of its class
            for row in rows[top + 1 : last + 1]:
                row[column] = rows[top][column]
    used = tuple(s.name for s in sheets if s.height)
    note = tr("Read the sheet {name!r}.", name=chosen.name)
    if len(used) > 1:
        note = tr(
            "Read the sheet {name!r}, the largest of {names}. Pass {sheet} for another.",
            name=chosen.name,
            names=first_few(used),
            sheet=option("sheet"),
        )
    cells = ([str(v).removesuffix(".0") if type(v) is float else v for v in row] for row in rows)
    return Delimited(join_rows(cells), ",", [note], sheets=used)
