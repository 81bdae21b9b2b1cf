"""Find the columns that say which row or which subject this is, and so are no features.

`find_identifiers` acts on what a table says: a column's name, a first column that counts 1, 2, 3,
or a column of names. Values alone can't tell a row number from a dose, so `find_suspects` only
lists the columns that may be ids, and cross-validation finds out whether that matters.
"""

import re
import unicodedata
from collections.abc import Collection, Hashable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knnlab.tables.columns import Columns, are_measurements
from knnlab.tables.words import holds_sentences

SUBJECT = r"(patient|subject|participant|person|user|speaker|患者|病人|病例|受试者|被试)"
ID_NAME = re.compile(
    rf"(.* )?(uu)?id( ?\d)?|id .*|unnamed 0|.*([编序学考证籍工]号|[^a-z]id)"
    rf"|{SUBJECT} ?(id|no|number|号)|.*code number"
)
SUBJECT_NAME = re.compile(rf"{SUBJECT} ?(id|no|number|code|name|.?号)?|name|姓名")
# These may name a measurement too, as "acid" and "refractive index" do.
COUNTER_NAME = re.compile(r"|.*(id|号)|(.* )?(no|nr|num|number|index|idx|row|sample)|样本")
CODE_NAME = re.compile(r".*(号|号码|电话|手机|phone|phone (no|number))")  # if the numbers are long
FEW_ROWS = 20  # among so few, x = 1, 2, 3 may well be a measurement
MANY_SUBJECTS = 10  # fewer values are more likely categories
MOST_CATEGORIES = 100  # text with more values is not a category


class Identifiers(NamedTuple):
    """The columns to leave out of the features."""

    row_ids: list[Any]  # they only number or name the rows
    subject: Any  # its repeats mark rows that belong in one fold; None if there is no such column

    def names(self) -> list[Any]:
        return self.row_ids + ([] if self.subject is None else [self.subject])


def find_identifiers(X: pd.DataFrame, y: Any = None, has_names: bool = True) -> Identifiers:
    """Return the columns that the table itself shows to be ids. Without `y`, fewer are found."""
    labels = None if y is None else pd.factorize(np.asarray(y).ravel())[0]
    ids, priorities = [], {}
    for position, (name, dtype) in enumerate(X.dtypes.items()):
        words = name_words(name)
        kinds = ID_NAME, SUBJECT_NAME, COUNTER_NAME, CODE_NAME
        is_named = any(kind.fullmatch(words) for kind in kinds)
        if not (is_named or position == 0 or dtype.kind == "O"):
            continue
        column = IdEvidence(X.iloc[:, position], words, labels)
        leads = position == 0 and X.shape[1] > (1 if len(X) > FEW_ROWS else 2)
        if column.is_id() or (leads and column.is_leading_id(has_names)):
            ids.append(name)
            if column.gives_groups():
                priorities[name] = column.priority()
    subject = max(priorities, key=priorities.__getitem__, default=None)
    return Identifiers([name for name in ids if name != subject], subject)


def find_suspects(
    table: Columns, trusted: Collection[Any], labels: np.ndarray, separate_rows: np.ndarray
) -> tuple[list[int], list[int]]:
    """Return the positions of the columns that may be row numbers, and that may be subjects.

    Repeats are looked for in `separate_rows`, of which no two are known to belong together.
    """
    row_ids, subjects = [], []
    rows = np.random.default_rng(0).permutation(separate_rows)
    columns = [*table.numbers.T, *table.codes.T]
    for position, values in zip(table.positions().tolist(), columns, strict=True):
        if len(values) <= FEW_ROWS or table.name(position) in trusted or _has_fractions(values):
            continue
        if not table.is_text[position] and counts_rows(values[~np.isnan(values)]):
            row_ids.append(position)
        elif ClassChanges.along(values[rows], labels[rows]).suggest_subjects():
            subjects.append(position)
    return row_ids, subjects


def sole_sentences(X: pd.DataFrame, ids: Collection[Any]) -> tuple[Any, ...]:
    """Return the column of sentences, if that is all that X offers as a feature.

    Sentences all differ, so they may be among its `ids`.
    """
    filled = X.columns[2 * X.count() > len(X)]  # a few sentences may spill into further columns
    features = [n for n in filled if n not in ids] or [n for n in filled if not is_id_name(n)]
    if len(features) > 1 and not set(features) <= set(ids):
        return ()
    found = tuple(name for name in features if holds_sentences(X[name]))
    return found if len(found) == 1 else ()


def as_groups(column: pd.Series) -> pd.Series:
    """Return a subject id as groups. A row whose id is missing is a group by itself."""
    if not column.hasnans:
        return column
    alone = pd.Series([f"(none {row})" for row in range(len(column))], column.index)
    return column.astype(str).mask(column.isna(), alone)


def name_words(name: Hashable) -> str:
    """Return a column's name as words: PassengerId and passenger_id are "passenger id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", str(name)))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def is_id_name(name: Hashable) -> bool:
    """Say whether a column is plainly named as an id."""
    return bool(ID_NAME.fullmatch(name_words(name)))


def _has_fractions(values: np.ndarray) -> bool:
    return any((np.floor(some) < some).any() for some in (values[:FEW_ROWS], values))


def could_be_groups(sizes: np.ndarray) -> bool:
    """Say whether values with so many rows each are many, and could fill folds about evenly."""
    return len(sizes) >= MANY_SUBJECTS and bool(sizes.max() <= sizes.sum() / 5)


def counts_rows(values: np.ndarray) -> bool:
    """Say whether whole numbers are in order, or fill their range, with hardly a tie.

    A measurement that filled its range would have ties, and one in order thins out at an end.
    """
    if len(values) < 2 or len(pd.unique(values)) < 0.95 * len(values):
        return False
    steps = np.diff(values.astype(float))
    if np.ptp(values.astype(float)) < 2 * len(values):
        return True
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    gaps, tail = np.abs(steps), len(steps) // 10
    return not tail or max(gaps[:tail].mean(), gaps[-tail:].mean()) <= 2 * gaps[tail:-tail].mean()


class ClassChanges(NamedTuple):
    """How often the class changes from one row to the next, once a column has sorted the rows."""

    n_repeats: int  # steps to a row with the same value
    at_repeats: int
    at_new_values: int
    sizes: np.ndarray  # the number of rows with each value
    class_shares: np.ndarray

    @classmethod
    def along(cls, values: np.ndarray, labels: np.ndarray) -> "ClassChanges":
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]  # NaN sorts last
        repeats, changes = np.diff(values[order]) == 0, np.diff(labels[order]) != 0
        sizes = np.diff(np.flatnonzero(np.r_[True, ~repeats, True]))
        counts = int(repeats.sum()), int((changes & repeats).sum()), int((changes & ~repeats).sum())
        return cls(*counts, sizes, np.bincount(labels) / len(labels))

    def keep_to_one_class(self) -> bool:
        """Say whether rows with one value nearly always have one class, beyond what luck gives."""
        by_chance = self.n_repeats * (1 - self.class_shares @ self.class_shares)
        return bool(by_chance >= 7 and self.at_repeats <= by_chance / 5)

    def suggest_subjects(self) -> bool:
        """Say whether many values each keep to a class, and look like ids, not measurements.

        Along a measurement, the class changes at a few thresholds. Along an id it changes at
        random, unless the subjects were numbered class by class, each with as many rows.
        """
        if not (could_be_groups(self.sizes) and self.keep_to_one_class()):
            return False
        by_chance = len(self.sizes) * (1 - self.class_shares @ self.class_shares)
        is_erratic = self.at_new_values > max(by_chance / 2, 2 * len(self.class_shares))
        return bool(is_erratic or np.ptp(self.sizes) == 0)


class IdEvidence:
    """What a column's name and values say about its being an id."""

    def __init__(self, column: pd.Series, words: str, labels: np.ndarray | None) -> None:
        codes, distinct = pd.factorize(column.values)
        self.words, self.sizes = words, np.bincount(codes[codes >= 0], minlength=1)
        self.n_rows, self.n_values = int(self.sizes.sum()), len(distinct)
        values = np.asarray(distinct, object)
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        is_whole = column.dtype.kind in "iufO" and all(map(float.is_integer, numbers))
        self.whole_numbers = numbers[codes[codes >= 0]] if is_whole else np.empty(0)
        self.texts = values[np.isnan(numbers)]
        # Numbers with a typo among them are not names, though they are stored as text.
        are_many = len(self.texts) >= min(self.n_values / 2, max(10, self.n_rows / 10))
        self.is_text = column.dtype.kind == "O" and (is_whole or are_many)
        self.codes, self.labels = codes, labels

    @cached_property
    def keeps_to_one_class(self) -> bool:
        if self.labels is None or self.n_values == self.n_rows:
            return False
        rows = np.random.default_rng(0).permutation(np.flatnonzero(self.codes >= 0))
        return ClassChanges.along(self.codes[rows], self.labels[rows]).keep_to_one_class()

    def is_id(self) -> bool:
        """Say whether the column is named as an id, or holds names."""
        if not (self.is_text or len(self.whole_numbers)):
            return False
        if ID_NAME.fullmatch(self.words) or (self.is_text and self._holds_names()):
            return True
        if SUBJECT_NAME.fullmatch(self.words):  # but a school's "subject" is a category
            return self.n_values >= MANY_SUBJECTS or self.keeps_to_one_class
        if CODE_NAME.fullmatch(self.words) and self._has_long_codes():
            return True
        return bool(COUNTER_NAME.fullmatch(self.words)) and counts_rows(self.whole_numbers)

    def is_leading_id(self, has_names: bool) -> bool:
        """Say whether a first column counts 1, 2, 3, or has long codes and no name to go by."""
        numbers = self.whole_numbers
        if len(numbers) <= FEW_ROWS:
            return numbers[:5].tolist() in ([0, 1, 2, 3, 4], [1, 2, 3, 4, 5])
        start = numbers.min() // 100 * 100  # a count may begin at 1001
        if counts_rows(numbers) and numbers.max() - start <= 1.25 * len(numbers):
            return True
        return not has_names and self.n_values > 0.9 * self.n_rows and self._has_long_codes()

    def gives_groups(self) -> bool:
        """Say whether an id's repeats can be kept together, in folds that are about even."""
        if not 3 <= self.n_values < self.n_rows:
            return False
        if SUBJECT_NAME.fullmatch(self.words):
            return True
        if ID_NAME.fullmatch(self.words):
            return self.n_values >= MANY_SUBJECTS or self.keeps_to_one_class
        return could_be_groups(self.sizes)

    def priority(self) -> tuple[bool, bool, int]:
        """Among several ids, prefer one that would leak the class, then the largest groups."""
        is_subject = bool(SUBJECT_NAME.fullmatch(self.words))
        return self.keeps_to_one_class, is_subject, self.n_rows - self.n_values

    def _has_long_codes(self) -> bool:
        return bool(2 * np.count_nonzero(self.whole_numbers >= 100_000) > self.n_rows)

    def _holds_names(self) -> bool:
        if are_measurements(self.texts):
            return False
        if self.n_values < 2 * MANY_SUBJECTS:
            return self.n_values == self.n_rows > 3
        has_many = self.n_values > min(MOST_CATEGORIES, self.n_rows / 2)
        return has_many or (self.keeps_to_one_class and could_be_groups(self.sizes))
