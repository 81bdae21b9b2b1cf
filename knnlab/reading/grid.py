"""Cut delimited text into named columns, without its titles, comments and footers."""

import re
from dataclasses import dataclass
from itertools import islice, zip_longest

import pandas as pd

from knnlab.messages import ntr, option, sentences, tr
from knnlab.reading import spelling
from knnlab.reading.files import Delimited
from knnlab.reading.layout import TableLayout, top_rows
from knnlab.reading.parsing import check_widths, parse, without_comments
from knnlab.reading.separators import split_rows, stray_quotes
from knnlab.reading.spelling import PADDED, is_number, position_of, row_list, split_unit, tidy
from knnlab.reading.totals import without_footer, without_later_headers, without_totals

THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")  # or a number with three decimals
UNNAMED_INDEX = "Unnamed: 0"  # not a message: it is pandas's name for such a column


@dataclass
class Grid:
    """Cells by column name and by row number in the file. An empty cell is NaN."""

    cells: pd.DataFrame
    has_header: bool
    decimal: str | None
    text: set[str]  # columns that must not be read as numbers
    notes: list[str]


def read_grid(
    file: Delimited, header: bool | None, decimal: str | None, text: list | None, every_row: bool
) -> Grid:
    """Return a file's cells. Columns in `text` keep their spelling; None means all of them.

    With `every_row`, no row is taken for a title, a footer or data that was commented out.
    """
    notes, sep, content = list(file.notes), file.sep, file.text
    if file.declared:
        header, every_row, decimal = True, True, "."
        text = None if text is None else [*text, *file.declared.categories]
    else:
        content = without_comments(content, sep, every_row, notes)
    is_text_file = not (file.declared or file.sheets)
    if is_text_file and '"' in content and (error := stray_quotes(content, sep)):
        raise ValueError(error)
    rows = top_rows(content, sep, header)
    layout = TableLayout(rows)
    top, start = layout.find(header, every_row, sep)
    headings = layout.header_rows(top, start) if top else []
    if above := [number for number in rows if number < start and number not in headings]:
        notes.append(left_out_above(above))
    notes.append(
        ntr(
            "Row {rows} is the header.",
            "Rows {rows} are the header.",
            len(headings),
            rows=row_list(headings),
        )
        if top
        else tr("No header: the columns are x1, x2, ...")
    )
    stacks = zip_longest(*(rows[number] for number in headings), fillvalue="")
    names = _names([stack[-1] or stack[0] for stack in stacks], layout.width)

    body = [row for number, row in rows.items() if number >= start]
    if (mark := decimal or _decimal_mark(body, names, content, file)) == ",":
        notes.append(tr("The decimal mark is a comma."))
    as_text = {names[position_of(column, names)] for column in text or ()}
    columns = list(zip_longest(*body, [""] * len(names), fillvalue=""))
    is_text = [not any(map(is_number, column)) for column in columns]
    # Cells kept as text are slow to convert, and a wide table has its label near one end.
    may_be_label = {*names[:50], *names[-50:], *filter(spelling.is_class_name, names)}
    keep_spelling = [  # some rows may end with a separator, and so have more cells than names
        text is None or name in as_text or no_numbers or _may_be_codes(column, name in may_be_label)
        for name, column, no_numbers in zip_longest(names, columns, is_text)
    ]
    cells = parse(content, sep, start, keep_spelling, mark)
    if top and not file.declared:
        cells = without_later_headers(cells, rows[top][: len(names)], notes)
    if not every_row:
        cells = without_footer(without_totals(cells, notes), is_text[: len(names)], notes)
    check_widths(content, sep, cells, is_text[: len(names)])
    cells = cells.iloc[:, : len(names)].set_axis(names, axis="columns")
    return Grid(cells, top is not None, mark, as_text, notes)


def left_out_above(rows: list[int]) -> str:
    """Return the note on a title, or whatever else stood above the data."""
    return ntr(
        "Left out row {rows}, above the data.",
        "Left out rows {rows}, above the data.",
        len(rows),
        rows=row_list(rows),
    )


def _may_be_codes(cells: tuple[str, ...], may_be_label: bool) -> bool:
    """Say whether the spelling of numbers may matter, as in 007, or in 1.1 beside 1.10."""
    has_few_fractions = len(set(cells)) <= 12 and re.search(r"\.0*[1-9]", " ".join(cells))
    return bool(may_be_label and has_few_fractions) or any(map(PADDED.fullmatch, cells))


def _names(header: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate([*header, *[""] * width][:width]):
        name = tidy(cell) or (
            UNNAMED_INDEX if position == 0 and any(header) else f"x{position + 1}"
        )
        while name in names:
            name += ".1"
        names[name] = None
    return list(names)


def _decimal_mark(rows: list, names: list[str], text: str, file: Delimited) -> str | None:
    """Return the decimal mark that the cells show. Refuse 1.200 where it may mean 1200."""
    if file.sep != ",":  # the first rows may all be whole numbers
        lines = islice(re.finditer(r"(?m)^.*\d[.,]\d.*\n?", text), len(rows) + 20)
        later = split_rows("".join(line[0] for line in lines), file.sep)
        rows = rows + [row for row in later if len(row) == len(rows[-1])][-len(rows) :]
    columns = [set(column) for column in islice(zip_longest(*rows, fillvalue=""), 500)]
    mark = spelling.decimal_mark(set().union(*columns))
    for name, cells in zip(names, columns if mark != "," and not file.sheets else (), strict=False):
        dotted = [cell for cell in cells if "." in cell]
        if dotted and all(THOUSANDS.fullmatch(split_unit(cell)[0]) for cell in dotted):
            hundreds = any(re.fullmatch(r"[+-]?\d{3}", split_unit(cell)[0]) for cell in cells)
            if hundreds or (mark is None and file.sep == ";"):
                raise spelling.two_readings(min(dotted), name)
    return mark


def check_one_value_a_cell(grid: Grid, sep: str, decimal: str | None) -> None:
    """Refuse a file that seems to use one separator in some places and another elsewhere."""
    if grid.cells.shape[1] == 1:
        if all(re.search(r"\w[^\w. -]+\w", str(cell)) for cell in grid.cells.iloc[:20, 0]):
            raise ValueError(
                tr("There is one column. If it has a separator, pass {sep}.", sep=option("sep"))
            )
        raise ValueError(sentences(tr("There is one column."), how_to_join()))
    if sep in " \t" and grid.decimal == "," != decimal and grid.cells.shape[1] == 2:
        raise ValueError(
            tr(
                "The commas may separate values, or mark decimals. Use one separator throughout, "
                "or pass {decimal}.",
                decimal=option("decimal", ","),
            )
        )
    for name, column in grid.cells.head(200).select_dtypes(exclude="number").items():
        cells = [str(cell).strip() for cell in column.dropna()]
        if name in grid.text or not cells or any(" " not in c or is_number(c) for c in cells):
            continue
        all_numbers = all(is_number(part) for cell in cells for part in cell.split())
        lined_up = sep == "\t" and any("  " in cell for cell in cells)
        if all_numbers or (lined_up and all(is_number(cell.split()[-1]) for cell in cells)):
            raise ValueError(_two_values_in_a_cell(str(name), cells[0], sep))


def how_to_join() -> str:
    """Return advice for labels and features that came in two files."""
    return tr(
        "If the labels and the features are in two files, open both in a spreadsheet, paste the "
        "labels as a new column beside the features, row for row, and save that as one file."
    )


def _two_values_in_a_cell(name: str, cell: str, sep: str) -> str:
    cause = tr(
        "Spaces separate two values in column {name!r}, as in {cell!r}.", name=name, cell=cell
    )
    drop = option("drop")
    split = tr("Use one separator to split them, and {drop} one if both give the class.", drop=drop)
    if sep == "\t":
        split = tr(
            "Pass {sep} to split them, and {drop} one if both give the class.",
            sep=option("sep", "space"),
            drop=drop,
        )
    return sentences(
        cause, split, tr("Or pass {text} to keep them together.", text=option("text", name))
    )
