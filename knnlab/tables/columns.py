"""Split a table into its numbers and its text, and number the text's categories, once."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from knnlab.messages import is_command_line, option, sentences, tr
from knnlab.tables.arrays import as_numbers, as_rows, column_names
from knnlab.tables.words import MOST_SENTENCES, WordCounts, count_words, without_punctuation

MISSING, UNSEEN = -1, -2  # codes that stand for no category
MOST_ONE_HOT = 1000  # in one column
MOST_CELLS = 25_000_000  # of one-hot columns, once there are over 100 of them: 200 MB
MISSING_MARKS = {"", "?", "-", "--", "na", "n/a", "nan", "null", "unknown", "missing"}
NUMBER = r"\d{1,3}([.,]\d+)?"
MEASUREMENT = re.compile(
    r"[-+$¥€£]{0,2}\d{1,6}([.,]\d{3})*([.,]\d+)? ?(?![.,])\D{0,8}"  # 1,5 or 89.5 cm
    rf"|{NUMBER} ?[:：/±'′’分米] ?{NUMBER} ?\D{{0,3}}"  # 4:10, 120/80 or 1米65
    rf"|{NUMBER}\D?[-~～]{NUMBER}\D{{1,8}}"  # 10-15K
)


@dataclass(frozen=True, eq=False)
class Columns:
    """A table's number columns, with NaN where a value is missing, and its text columns."""

    numbers: np.ndarray
    codes: np.ndarray  # for each text column, each row's position in `categories`
    categories: list[pd.Index]  # for each text column, its values, commonest first
    is_text: np.ndarray  # for each column of the table
    names: list[Any] | None
    may_be_missing: bool  # whether the numbers need imputing
    words: dict[int, WordCounts] = field(default_factory=dict)  # of the text columns of sentences

    def take(self, rows: np.ndarray) -> "Columns":
        """Return a copy of some rows."""
        return replace(self, numbers=self.numbers.take(rows, 0), codes=self.codes.take(rows, 0))

    def positions(self) -> np.ndarray:
        """Return where in the table each column came from: the numbers, then the text."""
        return np.argsort(self.is_text, kind="stable")

    def name(self, position: int) -> Any:
        """Return the name of a column of the table, or its position if it has none."""
        return int(position) if self.names is None else self.names[position]


def split_columns(X: Any, like: Columns | None = None, words: Collection[Any] = ()) -> Columns:
    """Return X as `Columns`, with the kinds and categories of `like` if that is given.

    The columns named in `words` hold sentences. Each different sentence is a category.
    """
    names, X = column_names(X), with_text_apart(X)
    has_sentences = X.columns.isin(words) if words else False
    text = is_text(X) | has_sentences if like is None else like.is_text
    if not text.any():
        numbers, no_codes = as_numbers(X, allow_missing=True), np.empty((len(X), 0), int)
        return Columns(numbers, no_codes, [], text, names, _has_nan(numbers))

    X = pd.DataFrame(X)
    numbers = np.empty((len(X), 0))
    if not text.all():
        numbers = as_numbers(X.loc[:, ~text], allow_missing=True)
    codes, categories, counted = [], [], {}
    for number, position in enumerate(np.flatnonzero(text)):
        column = X.iloc[:, position]
        found, values = pd.factorize(column)
        cells = [_as_text(value) for value in values.tolist()]
        if number in like.words if like else column.name in words:
            _check_length(column)
            cells = [*map(without_punctuation, cells)]
            categories.append(pd.Index(sorted(set(cells)), object))
            known = like.words[number] if like else None
            counted[number] = count_words(column.name, list(categories[-1]), known)
        elif like is None:
            counts = Counter[str]()
            for cell, count in zip(cells, np.bincount(found[found >= 0]).tolist(), strict=True):
                counts[cell] += count
            _check_categories(column, counts)
            categories.append(pd.Index(sorted(counts, key=lambda w: (-counts[w], w)), object))
        else:
            categories.append(like.categories[number])
        places = categories[-1].get_indexer(pd.Index(cells, object))
        codes.append(np.append(np.where(places < 0, UNSEEN, places), MISSING)[found])
    if like is None:
        sizes = [0 if n in counted else len(values) for n, values in enumerate(categories)]
        _check_width(X.columns[text], sizes, len(X))
    all_codes = np.column_stack(codes)
    return Columns(numbers, all_codes, categories, text, names, _has_nan(numbers), counted)


def as_codes(X: Any) -> Columns:
    """Return any table with its values numbered, which is enough to see which rows are alike."""
    table = pd.DataFrame(X)
    text = np.array([dtype.kind not in "iuf" for dtype in table.dtypes])
    numbers = table.loc[:, ~text].to_numpy(float, na_value=np.nan)
    codes = [pd.factorize(column)[0] for _, column in table.loc[:, text].items()]
    by_row = np.array(codes, int).reshape(len(codes), len(table)).T
    return Columns(numbers, by_row, [], text, None, _has_nan(numbers))


def with_text_apart(X: Any) -> Any:
    """Return X as an array of numbers, or as a DataFrame in which only text is not numeric."""
    table = as_rows(X)
    if not isinstance(table, pd.DataFrame):
        if table.dtype.kind != "O":
            return table
        table = pd.DataFrame(table)
    if table.columns.dtype.kind == "i":  # or a message would name column 6 as np.int64(6)
        table = table.set_axis(table.columns.astype(object), axis="columns")
    return table.infer_objects() if np.dtype(object) in table.dtypes.tolist() else table


def is_text(X: Any) -> np.ndarray:
    """Return which columns hold categories rather than numbers."""
    if not isinstance(X, pd.DataFrame):
        return np.zeros(X.shape[1], dtype=bool)
    return np.array([dtype.kind in "OUS" for dtype in X.dtypes])


def are_measurements(texts: Collection[Any]) -> bool:
    """Say whether different texts, none a plain number, are too many to be bands such as 1-2 h."""
    some = [str(text).strip() for text in islice(texts, 1000)]
    return len(some) >= 20 and sum(bool(MEASUREMENT.fullmatch(t)) for t in some) > 0.9 * len(some)


def _has_nan(numbers: np.ndarray) -> bool:
    return bool(np.isnan(numbers.min(initial=0)))


def _as_text(value: Any) -> str:
    """One missing value turns a column's 2 into 2.0, which is still the same category."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def _check_categories(column: pd.Series, counts: Counter[str]) -> None:
    """Refuse numbers that a typo, or a word for "missing", has turned into text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return
    as_floats = pd.to_numeric(np.array(list(counts), object), errors="coerce").astype(float)
    words = [word for word, value in zip(counts, as_floats, strict=True) if np.isnan(value)]
    n_numbers = len(counts) - len(words)
    if are_measurements(words):
        raise ValueError(
            tr(
                "Column {name!r} holds numbers written as text, such as {word!r}. Convert each to "
                "one plain number, which read_dataset does for a unit or a decimal comma. Or drop "
                "the column, or mark it as categories with .astype('category').",
                name=column.name,
                word=words[0],
            )
        )
    only_marks = words and all(word.strip().lower() in MISSING_MARKS for word in words)
    mostly_numbers = len(words) <= 3 or sum(counts[word] for word in words) <= counts.total() / 2
    if (n_numbers > 10 and mostly_numbers) or (n_numbers > 1 and only_marks):
        cause = tr("Column {name!r} holds numbers stored as text.", name=column.name)
        if words:
            cause = tr(
                "Column {name!r} holds numbers apart from {word!r}.",
                name=column.name,
                word=words[0],
            )
        remedy = tr(
            "Convert it with pandas.to_numeric(column, errors='coerce'), which makes the other "
            "cells missing values, or mark it as categories with .astype('category')."
        )
        if is_command_line():
            remedy = tr("Fix those cells, or pass {text}.", text=option("text", str(column.name)))
        raise ValueError(sentences(cause, remedy))


def _check_length(sentences: pd.Series) -> None:
    if len(sentences) > MOST_SENTENCES:
        raise ValueError(
            tr(
                "Column {name!r} has {count:,} sentences, and the limit is {limit:,}. Use a "
                "sample of the rows.",
                name=sentences.name,
                count=len(sentences),
                limit=MOST_SENTENCES,
            )
        )


def _check_width(names: pd.Index, sizes: list[int], n_rows: int) -> None:
    if max(sizes) > MOST_ONE_HOT or (sum(sizes) > 100 and sum(sizes) * n_rows > MOST_CELLS):
        name = names[np.argmax(sizes)]
        cause = tr(
            "The text column {name!r} has {count} different values, too many for one-hot encoding.",
            name=name,
            count=max(sizes),
        )
        remedy = tr("Drop it, or merge its rare values.")
        if is_command_line():
            remedy = tr("Pass {drop}, or merge its rare values.", drop=option("drop", str(name)))
        raise ValueError(sentences(cause, remedy))
