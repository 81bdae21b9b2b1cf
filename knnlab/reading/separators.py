"""Find what separates the cells of a row, and split rows there."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from knnlab.messages import option, tr, translatable
from knnlab.reading.spelling import is_number
from knnlab.tables.labels import MANY_CLASSES
from knnlab.tables.words import holds_sentences

# Where two fit a file equally well, the earlier wins. A space stands for any run of white space.
SEPARATORS = {
    "\t": translatable("Columns are separated by tabs."),
    ";": translatable("Columns are separated by semicolons."),
    "|": translatable("Columns are separated by bars."),
    ",": translatable("Columns are separated by commas."),
    "，": translatable("Columns are separated by full-width commas."),
    " ": translatable("Columns are separated by white space."),
}
SPELT_OUT = {"tab": "\t", r"\t": "\t", "space": " ", r"\s+": " "}
LABEL = re.compile(r"[+-]?\w[\w-]*")  # such as -1, or fastText's __label__pos
LONGEST_LINE = 1_000_000  # characters


def split_rows(text: str, sep: str, strip: bool = True) -> Iterator[list[str]]:
    """Yield each row's cells, without their quotes and stray spaces."""
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    if sep == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    try:
        for row in csv.reader(lines, delimiter=sep, skipinitialspace=True):
            yield [cell.strip() for cell in row] if strip else row
    except csv.Error as error:
        raise ValueError(
            tr("A cell is too long ({error}). Look for an unclosed quote.", error=error)
        ) from None


def join_rows(rows: Iterable[Iterable[Any]]) -> str:
    """Return rows as CSV. Every cell is in quotes, so that none is taken for a comment."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def stray_quotes(text: str, sep: str) -> str:
    """Return the error for two stray quotes that make one cell of the rows between them, if any."""
    width = usual_width(list(split_rows(first_lines(text.lstrip("\n")), sep)))
    for number, row in enumerate(split_rows(text, sep, strip=False), 1):
        lines = [line for line in sep.join(row).split("\n") if line]
        if len(lines) > 1 and all(line.count(sep) == width - 1 > 0 for line in lines):
            return tr(
                'A quote (") in row {row} joins {count} rows into one. Remove the stray quotes.',
                row=number,
                count=len(lines),
            )
    return ""


def first_lines(text: str) -> str:
    """Return enough of the text to judge its form: 200 lines, or fewer if they are long."""
    end = 0
    for count in range(200):
        start, end = end, text.find("\n", end) + 1 or len(text)
        if end - start > LONGEST_LINE:
            raise ValueError(
                tr(
                    "Row {row} is over the limit of {limit:,} characters.",
                    row=count + 1,
                    limit=LONGEST_LINE,
                )
            )
        if count > 8 and count * end > 3_000_000 and not text.startswith(("#", "%"), start):
            break
    return text[:end]


def usual_width(rows: list[list[str]]) -> int:
    """Return the commonest number of cells in a row. Lone cells, such as titles, count last."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (width > 1, counts[width]), default=0)


def choose_separator(text: str, given: str | None) -> str:
    """Return the separator that cuts the most rows into the same number of cells."""
    if given is not None:
        if len(given := SPELT_OUT.get(given, given)) != 1:
            raise ValueError(
                tr(
                    "{sep} takes one character, tab or space, not {given!r}.",
                    sep=option("sep"),
                    given=given,
                )
            )
        return given
    sample = re.sub(r"(?m)^([#%]( .*)?|\s*)\n", "", first_lines(text))
    splits = {}
    for sep in SEPARATORS:
        with suppress(ValueError):  # the wrong separator can make one huge cell of a row
            rows = list(split_rows(sample, sep))
            if 2 * sum(len(row) > 1 for row in rows) > len(rows):
                splits[sep] = rows
    if "," in splits and any(_commas_are_in_numbers(splits[s]) for s in splits if s != ","):
        del splits[","]
    if splits.keys() - {"\t", " "}:
        splits.pop(" ", None)  # the spaces are within cells, or pad them

    def fit(sep: str) -> tuple[int, int]:
        rows, width = splits[sep], usual_width(splits[sep])
        numbers = sum(is_number(cell) for row in rows[-5:] for cell in row) if sep != " " else 0
        return sum(len(row) == width for row in rows), numbers

    return max(splits, key=fit, default=",")


def labelled_sentences(text: str, sep: str) -> list[list[str]] | None:
    """Return the rows, if `sep` cuts them unevenly and each is a label, a space and a sentence."""
    widths = [len(row) for row in split_rows(first_lines(text.lstrip("\n")), sep) if row]
    if not widths or max(Counter(widths).values()) > 0.9 * len(widths):
        return None
    found: dict[int, list[list[str]]] = {}
    for split, at in (str.split, 0), (str.rsplit, -1):
        rows = [split(line.strip(), None, 1) for line in text.split("\n")]
        labels, rest = {row[at] for row in rows if row}, [row[-1 - at] for row in rows if row]
        are_few = 1 < len(labels) <= min(MANY_CLASSES, len(rest) / 3)
        if are_few and all(map(LABEL.fullmatch, labels)) and holds_sentences(pd.Series(rest)):
            found.setdefault(len(labels), rows)
    return found[min(found)] if found else None  # a sentence's first or last word varies more


def _commas_are_in_numbers(rows: list[list[str]]) -> bool:
    cells = [cell for row in rows[-20:] for cell in row if "," in cell]
    return 2 * sum(map(is_number, cells)) > len(cells)
