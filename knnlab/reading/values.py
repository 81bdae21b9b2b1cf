"""Make a column of cells into numbers or into categories, with NaN for a missing value."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from knnlab.messages import first_few, option, sentences, tr, with_commas
from knnlab.reading import spelling
from knnlab.reading.spelling import MISSING, PADDED, folded, readings, split_unit, tidy
from knnlab.tables.columns import MEASUREMENT, are_measurements
from knnlab.tables.identifiers import MOST_CATEGORIES

CODE = re.compile(r"[a-z]{1,2}[^a-z]*|(([a-z])\2++[^a-z]*+)+")  # case may matter, as in Aa or AaBb

Kind = Literal["numbers", "text", "either", "labels"]
Readings = dict[str, dict[str, float]]  # each cell's value under each decimal mark


def is_numeric(column: pd.Series) -> bool:
    """Say whether a column holds numbers."""
    return column.dtype.kind in "iuf"


def is_whole(column: pd.Series) -> bool:
    """Say whether a column's values are all whole numbers."""
    return is_numeric(column) and not np.less(np.floor(column.values), column.values).any()


def gives_the_class(column: pd.Series, y: pd.Series) -> bool:
    """Say whether a column is the label in other words, give or take a spelling."""
    for rows in slice(200), slice(None):  # the first rows clear most columns quickly
        (codes, values), (labels, classes) = (pd.factorize(c.values[rows]) for c in (column, y))
        if not len(pd.unique(codes * len(classes) + labels)) <= len(values) <= len(classes) + 1:
            return False
    return len(classes) > 1


@dataclass
class Converter:
    """Converts columns, and adds what it decides to `notes`."""

    notes: list[str]
    decimal: str | None = None
    missing: Collection[str] = ("?",)
    match_case: bool | None = None
    text: Collection[str] = ()  # columns of categories, whatever they look like
    exact: Collection[str] = ()  # columns whose categories the file declares, so none is a typo
    units: dict[str, str] = field(default_factory=dict)  # those removed so far, by column

    def convert(self, column: pd.Series, kind: Kind) -> pd.Series:
        """Return a column as numbers or as text. For "either" and "labels", its cells decide."""
        name = str(column.name)
        if is_numeric(column):
            return self._checked(column)
        if name in self.exact:
            return column.mask(column.isin({*self.missing} - {"?"})).astype("category")
        # Each spelling is looked at once, however many rows have it. NaN has the code -1.
        spelt = pd.Categorical(column)
        codes, cells = spelt.codes, [*map(tidy, map(str, spelt.categories.tolist())), ""]
        counts = Counter[str]()
        for cell, count in zip(cells, spelt.value_counts().tolist(), strict=False):
            if count and cell and {cell, cell.replace("？", "?")}.isdisjoint(self.missing):
                counts[cell] += count

        numbers = None if kind == "text" or name in self.text else self._numbers(name, counts, kind)
        if numbers is None:
            meanings = self._categories(name, counts, kind)
            merged = pd.Categorical([meanings.get(cell) for cell in cells])
            return pd.Series(merged.take(codes), column.index, name=name)
        if not all(numbers.values()):
            first = np.array([numbers.get(cell) == {} for cell in cells])[codes].argmax()
            raise self._no_number(column.index[first], cells[codes[first]], name, kind)
        if not self.decimal and (both := [c for c in numbers if "," in c and len(numbers[c]) > 1]):
            raise spelling.two_readings(both[0], name)
        worth = {cell: v.get(self.decimal or ".", max(v.values())) for cell, v in numbers.items()}
        by_code = np.array([worth.get(cell, np.nan) for cell in cells])
        return self._checked(pd.Series(by_code[codes], column.index, name=name))

    def trial_labels(self, column: pd.Series) -> pd.Series:
        """Return a column as it would be if it were the label, with no note and no error."""
        if column.head(2000).nunique() > 1000:
            return column.head(2000)  # too varied to be the label
        try:
            return replace(self, notes=[]).convert(column, "labels")
        except ValueError:
            return column

    def key(self, cell: str) -> str:
        """Return what two spellings of one category have in common."""
        return cell if self.match_case else folded(cell).removesuffix(".").removesuffix("。")

    def _numbers(self, name: str, counts: Counter[str], kind: Kind) -> Readings | None:
        """Return each cell's readings as a number, or None if the column holds categories."""
        missing = MISSING - {"none", "-"} if kind == "labels" else MISSING
        found = {cell: readings(cell) for cell in counts if folded(cell) not in missing}
        odd = [cell for cell in found if not found[cell]]
        measures = {cell: parts for cell in odd if (parts := split_unit(cell))[1]}
        units = {unit for _, unit in measures.values()}
        if len(units) == 1 and len(measures) == len(found) and kind != "labels":
            self.units[name] = units.pop()
            self.notes.append(
                tr(
                    "Read {name!r} as numbers, without the unit {unit!r}.",
                    name=name,
                    unit=self.units[name],
                )
            )
            return {cell: readings(number) for cell, (number, _) in measures.items()}
        if kind != "labels" and are_measurements(odd):
            return found
        if kind == "labels" or (len(measures) <= 10 and "." not in "".join(measures)):
            measures = {}  # 1st, 2nd and 3rd are categories

        texts = [counts[cell] for cell in odd if cell not in measures]
        n_numbers, n_rows = len(found) - len(texts), sum(counts[cell] for cell in found)
        mostly_text = 2 * sum(texts) > n_rows and n_numbers <= max(10, len(texts))
        # A scale such as 2, 4, more has few numbers, and words that recur.
        is_scale = texts and n_numbers <= 10 and min(texts) >= max(3, n_rows / 20)
        coded = len(texts) > max(10, n_rows / 10)  # ticket numbers, some with letters
        is_text = mostly_text or is_scale or coded or (kind == "labels" and _are_codes(found))
        return None if is_text and kind != "numbers" else found

    def _no_number(self, row: int, cell: str, name: str, kind: Kind) -> ValueError:
        cause = tr(
            "Row {row} has {cell!r} in column {name!r}, not a number.",
            row=row,
            cell=cell,
            name=name,
        )
        missing = option("missing", [*self.missing, cell])
        advice = [
            tr("Fix the cell or, if it marks a missing value, pass {missing}.", missing=missing)
        ]
        if split_unit(cell)[1]:
            advice = [tr("Fix the cell, or give the whole column one unit.")]
        elif MEASUREMENT.fullmatch(cell):
            advice = [tr("Convert it to one number, or give each number a column of its own.")]
        if kind != "numbers":
            advice.append(
                tr("If the column holds categories, pass {text}.", text=option("text", name))
            )
        if kind != "numbers" and MEASUREMENT.fullmatch(cell):
            advice.append(tr("To leave it out, pass {drop}.", drop=option("drop", name)))
        return ValueError(sentences(cause, *advice))

    def _checked(self, column: pd.Series) -> pd.Series:
        """Refuse infinity, and blank out any numbers that mark a missing value, such as -999."""
        if column.dtype.kind == "f" and (infinite := np.isinf(column.to_numpy())).any():
            raise ValueError(
                tr(
                    "Row {row} has an infinite number in column {name!r}. Fix the cell, or empty "
                    "it.",
                    row=column.index[infinite.argmax()],
                    name=column.name,
                )
            )
        marks = [value for mark in self.missing for value in readings(mark).values()]
        return column.mask(column.isin(marks)) if marks else column

    def _categories(self, name: str, counts: Counter[str], kind: Kind) -> dict[str, str]:
        """Map each cell to the commonest spelling of the same word."""
        missing = _missing_among(counts) if kind == "either" else set()
        words = defaultdict(list)
        for cell in sorted(counts.keys() - missing, key=lambda cell: (-counts[cell], cell)):
            words[self.key(cell)].append(cell)
        apart = option("match_case", True)
        may_ask = self.match_case is None and len(words) <= MOST_CATEGORIES
        for word, spellings in words.items():
            is_a_typo = sum(counts[cell] for cell in spellings[1:] if cell[-1] not in ".。") <= 1
            if may_ask and not is_a_typo and CODE.fullmatch(word) and word != "no":
                raise ValueError(
                    tr(
                        "Column {name!r} has {spellings}. Pass {apart} to keep them apart, or "
                        "{merged} to merge them.",
                        name=name,
                        spellings=first_few(spellings),
                        apart=apart,
                        merged=option("match_case", False),
                    )
                )
        usual = {cell: spellings[0] for spellings in words.values() for cell in spellings}
        if merged := [(cell, word) for cell, word in usual.items() if cell != word][:9]:
            # Translators: an item of the list {readings}, in the next message.
            pairs = [tr("{cell!r} as {word!r}", cell=cell, word=word) for cell, word in merged]
            self.notes.append(
                tr(
                    "In {name!r}, read {readings}. Pass {apart} to keep them apart.",
                    name=name,
                    readings=with_commas(pairs),
                    apart=apart,
                )
            )
        return usual


def _are_codes(labels: Readings) -> bool:
    """Say whether labels would lose something as numbers: 007, or 1.1 beside 1.10."""
    fractions = [v for worth in labels.values() if (v := min(worth.values(), default=0)) % 1]
    return not labels or any(map(PADDED.fullmatch, labels)) or len({*fractions}) < len(fractions)


def _missing_among(words: Collection[str]) -> set[str]:
    """Return the words that mark a missing value. Beside codes such as EU or APAC, NA doesn't."""
    missing = {word for word in words if folded(word) in spelling.NOT_AVAILABLE}
    others = {word for word in words if word.lower() not in spelling.YES_OR_NO} - missing
    among_codes = any(re.fullmatch("(?!MALE)[A-Z]{2,5}", word) for word in others)
    return missing - {"NA"} if among_codes else missing
