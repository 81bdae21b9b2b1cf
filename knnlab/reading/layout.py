"""Find the header and the first row of data, from the top of a table.

Each cell votes. A number among numbers, or a word that recurs below, looks like data. A word
among numbers, or a word that is alone in a column of repeats, looks like a name.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from knnlab.messages import option, tr
from knnlab.reading.separators import first_lines, split_rows, usual_width
from knnlab.reading.spelling import MISSING, folded, is_class_name, is_number

Rows = dict[int, list[str]]  # the rows that aren't empty, by their number in the file, from 1
DATA, NAME = 1, -1
MOST_COLUMNS = 25_000


def top_rows(text: str, sep: str, header: bool | None) -> Rows:
    """Return the first rows, with one cell for each column in the header that they may have."""
    sample = text.lstrip("\n")
    numbered = enumerate(split_rows(first_lines(sample), sep), len(text) - len(sample) + 1)
    if not (rows := {number: row for number, row in numbered if any(row)}):
        raise ValueError(tr("There are no rows. Save or download the file again."))
    if (width := usual_width(list(rows.values()))) > MOST_COLUMNS:
        raise ValueError(
            tr(
                "There are {width:,} columns, and the limit is {most_columns:,}.",
                width=width,
                most_columns=MOST_COLUMNS,
            )
        )
    first, *body = rows.values()
    if len(first) == 1 and sep != " " and len(names := next(split_rows(first[0], sep))) == width:
        first[:] = names  # a spreadsheet put the whole header in one pair of quotes
    # R writes a name or a number for each row, and no heading above them.
    ids = {row[0] for row in body}
    if header is not False and 1 < len(first) == width - 1 and len(ids) == len(body):
        like_ids = all(name.isdecimal() and int(name) < 10 * len(ids) + 1000 for name in ids)
        like_ids = len(ids) > 2 and (like_ids or not any(map(is_number, ids)))
        if re.match(r'".*\n+"', sample) or (like_ids and not any(map(is_number, first))):
            first.insert(0, "")
    return rows


class ColumnProfile:
    """What the cells of one column look like."""

    def __init__(self, cells: Iterable[str]) -> None:
        self.counts = Counter(cell for cell in map(folded, cells) if cell not in ("", "?"))
        values = [(cell, count) for cell, count in self.counts.items() if cell not in MISSING]
        numbers = sum(count for cell, count in values if is_number(cell))
        self.numeric = numbers > 0 and 2 * numbers >= sum(count for _, count in values)
        self.repetitive = 3 * len(self.counts) <= 2 * self.counts.total() + 1

    def vote(self, cell: str) -> int:
        """Return DATA, NAME, or 0 if there is no telling."""
        cell = folded(cell)
        if self.numeric:
            return 0 if cell in MISSING else DATA if is_number(cell) else NAME
        if self.counts[cell] > 1:
            return DATA
        return NAME if self.counts[cell] and self.repetitive else 0


class TableLayout:
    """The top rows of a table, and the questions to ask of each."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.width = min(usual_width(list(rows.values())), max(map(_length, rows.values())))
        self.full = [n for n, row in rows.items() if _length(row) <= self.width <= len(row)]
        sample = [rows[n] for n in self.full]
        if any(is_number(cell) for row in sample[1:2] for cell in row):
            # A header that comes again would make its names look like data.
            sample[1:] = [r for r in sample[1:] if r[1:] != sample[0][1:] or any(map(is_number, r))]
        self.columns = [ColumnProfile(row[i] for row in sample) for i in range(self.width)]
        self.used = sum(bool(column.counts) for column in self.columns)

    def find(self, header: bool | None, every_row: bool, sep: str) -> tuple[int | None, int]:
        """Return the number of the header's row, if there is one, and of the first row of data."""
        numbers = list(self.rows)
        if every_row and len(numbers) > bool(header):
            return (numbers[0], numbers[1]) if header else (None, numbers[0])
        filled = [n for n in self.full if 2 * self._filled(n) > self.used] or numbers
        if header is False:
            return None, next(n for n in numbers if n in filled or not self._is_caption(n, False))
        names = list(filter(self._is_names, takewhile(lambda n: not self._is_data(n), filled)))
        if not any(column.numeric for column in self.columns):
            names = names[:1]  # among words alone, a rare row of data can look like names too
        top = max(names, key=self._header_score, default=filled[0] if header else None)
        below = (n for n in numbers if n > (top or 0))
        start = next((n for n in below if not self._is_caption(n, top is not None)), None)
        if start is None:
            raise ValueError(tr("There are no rows of data, only a header. Save the file again."))
        if top is None and len(self.rows) > 8 and self._may_be_numbered_names(start):
            raise ValueError(
                tr(
                    "Row {row} could be data, or a header of numbers. Pass {header} or "
                    "{no_header}.",
                    row=start,
                    header=option("header", True),
                    no_header=option("header", False),
                )
            )
        if top is None and (above := [n for n in numbers if n < max(start, filled[0])]):
            self._check_title(above[-1], above[-1] >= start, sep)
        return top, start

    def header_rows(self, top: int, start: int) -> list[int]:
        """Return the header's row, or two if each names a column that the other leaves blank."""
        for other in top + 1, top - 1:
            if other < start and other in self.full and self._filled(other) > 1:
                pairs = zip(self.rows[top], self.rows[other], strict=False)
                if {(True, False), (False, True)} <= {(bool(a), bool(b)) for a, b in pairs}:
                    return sorted([top, other])
        return [top]

    def _check_title(self, n: int, has_numbers: bool, sep: str) -> None:
        """Refuse a line of counts above the data, or what may be a header that doesn't fit it."""
        length = len(self.rows[n])
        may_be_names = 1 < self._filled(n) == length and (sep != " " or length == self.width - 1)
        if length != self.width and (has_numbers or may_be_names):
            raise ValueError(
                tr(
                    "Row {row} has {length} cells, but the rows below have {width}. Give it one "
                    "for each column. If it is neither header nor data, pass {skip}.",
                    row=n,
                    length=length,
                    width=self.width,
                    skip=option("skip", n),
                )
            )

    def _votes(self, n: int) -> tuple[list[int], list[int]]:
        """Return a row's votes from the columns of numbers, and from the columns of words."""
        pairs = list(zip(self.columns, self.rows[n], strict=False))
        numbers = [column.vote(cell) for column, cell in pairs if column.numeric]
        return numbers, [column.vote(cell) for column, cell in pairs if not column.numeric]

    def _filled(self, n: int) -> int:
        return sum(map(bool, self.rows[n]))

    def _header_score(self, n: int) -> tuple[int, bool]:
        """A header has more different names than a title, a row of groups or a row of units."""
        return len({*self.rows[n]} - {""}), self._names_the_class(n)

    def _names_the_class(self, n: int) -> bool:
        pairs = zip(self.columns, self.rows[n], strict=False)
        return any(column.counts[folded(c)] == 1 and is_class_name(c) for column, c in pairs)

    def _counts_the_columns(self, n: int) -> bool:
        """Say whether a row is 0, 1, 2, ..., which pandas writes for columns with no names."""
        *cells, last = self.rows[n][self.rows[n][0] == "" : self.width] or [""]
        counts = len(cells) > 1 and cells == [str(i) for i in range(len(cells))]
        ends = last == str(len(cells)) or self.columns[-1].vote(last) == NAME
        fractions = any("." in cell for column in self.columns[:-1] for cell in column.counts)
        return counts and ends and len(self.rows) > 20 and (fractions or len(cells) > 4)

    def _is_names(self, n: int) -> bool:
        numbers, words = self._votes(n)
        if self._names_the_class(n) or self._counts_the_columns(n) or not any(numbers + words):
            return True
        if DATA in words:  # among few rows, a word that is alone says little
            return sum(numbers) + (sum(words) if len(self.rows) > 20 else words.count(DATA)) < 0
        return sum(numbers) < 0 or (NAME in words and (NAME in numbers or not any(numbers)))

    def _is_data(self, n: int) -> bool:
        return 3 * self._filled(n) > 2 * self.used and not self._is_names(n)

    def _is_caption(self, n: int, below_header: bool) -> bool:
        """Say whether a row gives a title or units: it has words where the numbers should be."""
        numbers, words = self._votes(n)
        row = self.rows[n]
        if below_header and {*row} <= {"-", ""}:  # no column has a unit
            return True
        if DATA in numbers + words and (below_header or n in self.full):
            return False
        if re.match(r"[+-]?\d", row[0]):
            return False  # a row of data, perhaps with the wrong separator
        return NAME in numbers or (not below_header and self._filled(n) == 1 < self.width - 1)

    def _may_be_numbered_names(self, n: int) -> bool:
        """Say whether a row is one new word, and numbers that rise as years or wavelengths do."""
        values = [float(cell) for cell in self.rows[n] if re.fullmatch(r"\d+(\.\d+)?", cell)]
        rising = len(values) > 1 and values == sorted(set(values))
        numbers, words = self._votes(n)
        return rising and NAME in numbers + words and DATA not in words


def _length(row: list[str]) -> int:
    """Return the number of cells up to the last that isn't empty: rows may end in a comma."""
    return next(i for i in range(len(row), 0, -1) if row[i - 1])
