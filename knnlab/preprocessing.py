"""Make a table ready for distances, learning only from the training rows."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from knnlab.messages import tr
from knnlab.messages.arguments import check_option
from knnlab.tables.arrays import note_columns, with_columns
from knnlab.tables.columns import MISSING, Columns, split_columns, with_text_apart
from knnlab.tables.roles import sentence_columns
from knnlab.tables.transformers import (
    HasMethod,
    dense,
    encodes_text,
    fills_missing,
    fit_transform,
    for_encoder,
    unfitted,
)
from knnlab.tables.words import Vocabulary

PREPROCESSING = (None, "standard", "minmax", "discretize")


class Preprocessor(HasMethod):
    """Fill missing values, rescale the number columns, and one-hot encode the text columns.

    A missing number becomes the training median. A text column becomes a 0-or-1 column for
    each of its training values, after the numbers and unscaled; missing text becomes the
    commonest value, and a value never seen in training sets none of the columns.

    The columns named in `words` hold sentences, as does a table's only column if it looks so. Each
    becomes the TF-IDF of the training rows' 2,000 commonest words.

    `method` is None, "standard", "minmax", "discretize", or any transformer. A transformer gets
    the filled number columns, unless it has its own imputer (then missing values stay) or its
    own encoder or ColumnTransformer (then it gets the table as it is).
    """

    def __init__(self, method: Any = None, words: Any = ()) -> None:
        self.method = method
        self.words = words

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the fillings, the scale and the categories from X."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Learn from X, and return it as an array of numbers."""
        check_method(self.method)
        if encodes_text(self.method):
            self._whole = unfitted(self.method)
            prepared = fit_transform(self._whole, for_encoder(self._whole, with_text_apart(X)), y)
        else:
            words = sentence_columns(X, self.words)
            # Learn the medians even of a full table, since later rows may have missing values.
            table = replace(split_columns(X, words=words), may_be_missing=True)
            self._whole, self._recipe = None, Recipe(self.method)
            self._layout = table.take(np.arange(0))
            prepared = self._recipe.learn(table.take(np.arange(len(table.numbers))), y)
        note_columns(self, X, with_text_apart(X).shape[1])
        return prepared

    def transform(self, X: Any) -> np.ndarray:
        """Return X as an array of numbers, treated as the training rows were."""
        if not hasattr(self, "n_features_in_"):
            raise ValueError(tr("This Preprocessor has seen no rows yet. Call fit(X) first."))
        X = with_columns(X, self)
        if self._whole is not None:
            return dense(self._whole.transform(for_encoder(self._whole, X)))
        table = replace(split_columns(X, like=self._layout), names=self._layout.names)
        return self._recipe.apply(table)

    @property
    def categories(self) -> list[pd.Index]:
        """The values of each text column, in the order of their 0-or-1 columns."""
        return self._layout.categories


def check_method(method: Any) -> None:
    """Refuse a misspelt preprocessing."""
    if not (hasattr(method, "fit") and hasattr(method, "transform")):
        check_option("preprocess", method, PREPROCESSING)
    elif isinstance(method, type):
        raise ValueError(tr("preprocess needs brackets: write {name}().", name=method.__name__))


class Recipe:
    """What `Preprocessor` learns. Cross-validation learns one from each set of training rows."""

    def __init__(self, method: Any) -> None:
        self.method = method
        self.scales = method in ("standard", "minmax")
        self.transformer = None
        if method == "discretize":
            from knnlab.discretizer import Discretizer

            self.transformer = Discretizer()
        elif hasattr(method, "fit"):
            self.transformer = unfitted(method)

    def learn(self, training: Columns, y: Any = None) -> np.ndarray:
        """Learn from the training rows, and return them as numbers. This uses `training` up."""
        self.medians = None
        if training.may_be_missing and not fills_missing(self.method):
            self.medians = medians(training.numbers)
        self.counts = [
            np.bincount(codes[codes >= 0], minlength=max(1, len(categories)))
            for codes, categories in zip(training.codes.T, training.categories, strict=True)
        ]
        self.vocabularies = {
            column: Vocabulary(words.counts[training.codes[:, column]])
            for column, words in training.words.items()
        }
        numbers = self._filled(training)
        if self.scales:
            numbers = self._learn_scale(numbers.astype(float, copy=False))
        elif self.transformer is not None and numbers.size:
            numbers = fit_transform(self.transformer, self._named(numbers, training), y)
        return self._with_text(numbers, training)

    def apply(self, table: Columns) -> np.ndarray:
        """Return other rows as numbers, treated as the training rows were."""
        numbers = self._filled(table)
        if self.scales:
            numbers = numbers - self.least
            numbers -= self.middle
            numbers /= self.unit
        elif self.transformer is not None and numbers.size:
            numbers = dense(self.transformer.transform(self._named(numbers, table)))
        return self._with_text(numbers, table)

    def _learn_scale(self, numbers: np.ndarray) -> np.ndarray:
        # Subtracting first keeps the digits of timestamps, which scikit-learn's MinMaxScaler loses.
        self.least = numbers.min(axis=0)
        numbers -= self.least
        if self.method == "standard":
            self.middle = np.einsum("ij->j", numbers) / len(numbers)
            numbers -= self.middle
            spread = np.sqrt(np.einsum("ij,ij->j", numbers, numbers) / len(numbers))
        else:
            self.middle = np.zeros(numbers.shape[1])
            spread = numbers.max(axis=0)
        self.varies = spread > 4 * np.spacing(np.abs(self.least + self.middle))  # beyond rounding
        self.unit = np.where(self.varies, spread, 1)
        numbers /= self.unit
        return numbers

    def _filled(self, table: Columns) -> np.ndarray:
        if self.medians is None or not (is_missing := np.isnan(table.numbers)).any():
            return table.numbers
        return np.where(is_missing, self.medians, table.numbers)

    def _named(self, numbers: np.ndarray, table: Columns) -> Any:
        if table.names is None or self.method == "discretize":
            return numbers
        return pd.DataFrame(numbers, columns=pd.Index(table.names)[~table.is_text])

    def _with_text(self, numbers: np.ndarray, table: Columns) -> np.ndarray:
        if not self.counts:
            return numbers
        blocks = [numbers] if numbers.shape[1] else []
        for column, codes in enumerate(table.codes.T):
            if column in self.vocabularies:
                blocks.append(self.vocabularies[column].vectors(table.words[column].counts[codes]))
            else:
                blocks.append(one_hot(codes, self.counts[column], table.categories[column]))
        return np.hstack(blocks, dtype=float) if len(blocks) > 1 else np.asarray(blocks[0], float)


def one_hot(codes: np.ndarray, counts: np.ndarray, categories: pd.Index) -> np.ndarray:
    """Return a 0-or-1 column for each category. `counts` says how many training rows have it."""
    commonest = np.flatnonzero(counts == counts.max())
    if len(commonest) > 1:
        commonest = commonest[np.argsort(np.asarray(categories)[commonest])]
    filled = np.where(codes == MISSING, commonest[0], codes)
    return (filled[:, None] == np.arange(len(counts))) & (counts > 0)


def medians(numbers: np.ndarray) -> np.ndarray:
    """Return the median of the values that each column has, or 0 if it has none."""
    in_order, columns = np.sort(numbers, axis=0), np.arange(numbers.shape[1])  # NaN sorts last
    counts = np.count_nonzero(~np.isnan(numbers), axis=0)
    low, high = in_order[(counts - 1) // 2, columns], in_order[counts // 2, columns]
    return np.where(counts > 0, np.add(low, high, dtype=float) / 2, 0)
