"""Turn the y that users pass into an array, and refuse one that doesn't line up with X."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from knnlab.messages import is_command_line, option, sentences, tr
from knnlab.tables.arrays import as_numbers, as_rows

MANY_CLASSES = 20


def as_labels(y: Any, n_rows: int | None = None, name: str = "y") -> np.ndarray:
    """Return y as a 1-D array with no missing value, and of `n_rows` values if that is given."""
    if y is None:
        raise ValueError(
            tr("kNN requires y to be passed, but the target y is None. Pass the labels.")
        )
    if isinstance(y, list | tuple) and not any(isinstance(v, list | np.ndarray) for v in y):
        y = pd.Series(y)  # numpy alone would turn [1, "a"] into text, and tuples into rows
    labels = np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or not len(labels):
        raise ValueError(
            tr(
                "{name} must be one value for each row, not of shape {shape}.",
                name=name,
                shape=labels.shape,
            )
        )
    if n_rows is not None and len(labels) != n_rows:
        raise ValueError(
            tr(
                "There are {n_rows} rows, but {name} has {count}. Give one a row.",
                n_rows=n_rows,
                name=name,
                count=len(labels),
            )
        )
    missing = np.flatnonzero(pd.isna(labels))
    if len(missing):
        raise ValueError(
            tr(
                "{name} is missing (NaN) in {count} of its rows, first in row {row} (counting "
                "from 0). Fill those in, or drop the rows.",
                name=name,
                count=len(missing),
                row=missing[0],
            )
        )
    return labels


def as_measurements(y: Any, n_rows: int) -> np.ndarray:
    """Return a copy of y as finite numbers."""
    values = as_labels(y, n_rows)
    try:
        return as_numbers(values[:, None])[:, 0].astype(float)
    except (ValueError, TypeError):
        raise ValueError(
            tr("y must hold a finite number for each row. To predict a class, use KNNClassifier.")
        ) from None


def encode_labels(
    y: Any, n_rows: int | None = None, whole: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes in sorted order, and each row's position among them.

    With `whole`, y holds every label of the table, so the test for a measurement is stricter.
    """
    labels = as_labels(y, n_rows)
    codes, classes = pd.factorize(labels, sort=True)
    declared = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    if not declared and _is_measurement(classes, codes, whole):
        raise ValueError(
            tr(
                "Unknown label type: y has {count} different numbers, so it looks continuous, a "
                "measurement rather than a class. Choose another column, cut it into classes with "
                "pandas.cut, or predict it with KNNRegressor. If they are classes, pass "
                "y.astype(str).",
                count=len(classes),
            )
        )
    return np.asarray(classes, dtype=labels.dtype), codes


def _is_measurement(classes: np.ndarray, codes: np.ndarray, whole: bool) -> bool:
    """Classes are few, or numbered from 0 or 1, or at least have several rows each."""
    if pd.api.types.infer_dtype(classes) not in ("integer", "floating", "mixed-integer-float"):
        return False
    values = classes.astype(float)
    if np.isinf(values).any():
        return True
    if (values % 1).any():
        return len(values) > min(MANY_CLASSES, max(10, len(codes) / 2))
    unused_numbers = values[-1] - values[0] + 1 - len(values)  # a part of a table may lack classes
    are_numbered = values[0] in (0, 1) and unused_numbers <= (0 if whole else len(values) / 2)
    if len(values) <= MANY_CLASSES or are_numbered:
        return False
    sizes = np.bincount(codes)
    return bool(np.median(sizes) < 10 if whole else np.mean(sizes <= 2) >= 0.1)


def check_aligned(**by_name: Any) -> None:
    """Refuse pandas objects whose indexes show that their rows are not in the same order."""
    indexes = {
        name: item.index
        for name, item in by_name.items()
        if isinstance(item, pd.Series | pd.DataFrame)
    }
    for (a, first), (b, second) in combinations(indexes.items(), 2):
        if len(first) != len(second) or first.equals(second):
            continue
        shared = first.to_flat_index().isin(second.to_flat_index())
        renumbered = any(index.equals(pd.RangeIndex(len(index))) for index in (first, second))
        if shared.all() or (shared.any() and not renumbered):
            raise ValueError(
                tr(
                    "The rows of {a} and {b} are in different orders: their indexes differ. Sort, "
                    "shuffle and filter them together, or pass {b}.loc[{a}.index]. If the rows do "
                    "line up as they stand, pass {b}.to_numpy().",
                    a=a,
                    b=b,
                )
            )


def lined_up(X: Any, y: Any, folds: Any) -> tuple[Any, np.ndarray, np.ndarray]:
    """Return a table with an array of labels and an array of fold numbers, one for each row."""
    check_aligned(X=X, y=y, folds=folds)
    X = as_rows(X)
    labels, numbers = as_labels(y, len(X)), as_labels(folds, len(X), "folds")
    if len(pd.unique(numbers)) < 2:
        raise ValueError(tr("Use two folds or more, and three or more to choose k inside each."))
    return X, labels, numbers


def check_label_is_apart(X: Any, y: Any) -> None:
    """Refuse a table that still has the labels among its features."""
    X, labels = as_rows(X), as_labels(y)
    has_names = isinstance(X, pd.DataFrame)
    top = X.iloc[:12].to_numpy(object, na_value=None) if has_names else X[:12]
    for position in np.flatnonzero((top == labels[:12, None].astype(object)).all(axis=0)):
        table = pd.DataFrame(X, copy=False)
        name = table.columns[position]
        same_name = has_names and name == getattr(y, "name", None)
        column = table.iloc[:, position]
        if column.hasnans or not (column.to_numpy() == labels).all():
            continue
        surprising_rows = len(labels) - column.value_counts().max()
        if same_name or (X.shape[1] > 1 and surprising_rows >= 10):
            cause = tr("Column {name!r} is the label itself, so no score is true.", name=name)
            remedy = tr("Leave it out of X.")
            if is_command_line():
                remedy = tr("Pass {drop}.", drop=option("drop", str(name)))
            raise ValueError(sentences(cause, remedy))


def check_comparable(labels: np.ndarray, classes: np.ndarray) -> None:
    """Refuse true labels that no prediction could equal, such as "0" and "1" for 0 and 1."""
    given = pd.unique(labels).tolist()
    if not set(given) & set(classes.tolist()):
        raise ValueError(
            tr(
                "y holds {given}, but the model's classes are {classes}, so no answer could be "
                "right. Write the labels as they were in training: the number 1 is not the text "
                "'1'.",
                given=given[:5],
                classes=classes[:5].tolist(),
            )
        )
