"""Split the rows into cells with pandas, drop the comments, and check each row's width."""

import io
import re

import pandas as pd

from knnlab.messages import tr
from knnlab.reading.separators import first_lines, split_rows, usual_width
from knnlab.reading.spelling import is_number

COMMON_MARKS = ["", "?", "NA", "N/A", "NaN", "nan", "null", "NULL"]  # of a missing value
COMMENT = re.compile(r"^ *((?:[#%]|```).*)", re.MULTILINE)


def parse(
    text: str, sep: str, start: int, keep_spelling: list[bool], mark: str | None
) -> pd.DataFrame:
    """Return the rows from `start` on. A column stays as text where `keep_spelling` is true."""
    if not sep.isascii():  # pandas takes one-byte separators only
        text, sep = text.replace(sep, "\x1f"), "\x1f"
    if sep == " ":
        text = text.replace("\u3000", " ").replace("\xa0", " ")
    try:
        cells = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if sep == " " else sep,
            skiprows=start - 1,
            names=range(len(keep_spelling)),
            dtype={i: str for i, keep in enumerate(keep_spelling) if keep},
            na_values={i: [""] if keep else COMMON_MARKS for i, keep in enumerate(keep_spelling)},
            keep_default_na=False,
            decimal=mark or ".",
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        ).copy()  # joins the columns into blocks, on which pandas works far faster
    except pd.errors.ParserError as error:
        reason = str(error).split(": ")[-1].strip()
        raise ValueError(
            tr(
                "The rows can't be split into equal cells ({reason}). Look for a stray separator "
                "or an unclosed quote.",
                reason=reason,
            )
        ) from None
    cells.index += start
    return cells.dropna(how="all") if cells[0].hasnans else cells


def check_widths(text: str, sep: str, cells: pd.DataFrame, is_text: list[bool]) -> None:
    """Refuse a row with too many cells or too few, which pandas would pad."""
    width = len(is_text)
    if not cells[width - 1].hasnans and cells.iloc[:, width:].isna().all(axis=None):
        return
    for number, row in enumerate(split_rows(text, sep), 1):
        if (len(row) < width or any(row[width:])) and any(row) and number in cells.index:
            lacks_only_a_label = len(row) == width - 1 and is_text[-1] and is_number(row[-1])
            if not lacks_only_a_label:
                raise ValueError(
                    tr(
                        "Row {row} should have {width} cells, but has {length}. Write ? for a "
                        "missing value, and quote a cell that holds the separator.",
                        row=number,
                        width=width,
                        length=len(row),
                    )
                )


def without_comments(text: str, sep: str, every_row: bool, notes: list[str]) -> str:
    """Empty the lines that start with # or %, unless they are rows such as "#,name,class"."""
    if not any(mark in text for mark in "#%`") or not COMMENT.search(text):
        return text
    sample = COMMENT.sub("", text[:5_000_000]).strip() or text
    others = [row for row in split_rows(first_lines(sample), sep) if any(row)]
    width, starts_with_numbers = usual_width(others), bool(others) and is_number(others[-1][0])

    def replacement(line: re.Match[str]) -> str:
        row = re.sub(r"^[#%] ", "", line[1])
        cells = next(split_rows(row, sep), [""])
        if not any(map(is_number, cells)) and line.start() == 0 and len(cells) == width:
            return row  # a header, as numpy writes one
        if every_row and len(cells) > 1 and (row == line[1] or len(cells) == width):
            return line[1]
        commented_out = row != line[1] or (starts_with_numbers and is_number(cells[0][1:]))
        return line[1] if len(cells) == width and not commented_out else ""

    kept = COMMENT.sub(replacement, text)
    if len(text) - len(kept) > len("# "):
        notes.append(tr("Left out the comments, which start with # or %."))
    return kept
