"""Turn the X that users pass into an array, or say what is wrong with it and how to fix it.

A few messages hold phrases that scikit-learn's estimator checks look for.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from knnlab.messages import tr

LARGEST_VALUE = 1e150  # its square, summed over a million features, still fits a float64


def as_rows(X: Any) -> Any:
    """Return X as a DataFrame or a 2-D array with at least one row and one column."""
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(X):
        raise TypeError(tr("X is sparse, and knnlab needs a dense table. Pass X.toarray()."))
    if not isinstance(X, pd.DataFrame) and (names := column_names(X)):  # polars or pyarrow
        X = pd.DataFrame({name: X[name].to_numpy() for name in names})
    elif not isinstance(X, pd.DataFrame):
        try:
            rows = np.asarray(X)
            X = np.asarray(X, object) if rows.dtype.kind in "US" else rows  # numbers stay numbers
        except ValueError:
            raise ValueError(
                tr("The rows of X differ in length. Give each every feature.")
            ) from None
    if X.shape[:1] == (0,):
        raise ValueError(tr("X has no rows. Check the filter or the file that it came from."))
    if X.ndim != 2:
        raise ValueError(
            tr(
                "X must be a table of rows, but its shape is {shape}. Reshape your data: [[1, 2]] "
                "is one row with two features, and [[1], [2]] is two rows with one.",
                shape=X.shape,
            )
        )
    if X.shape[1] == 0:
        raise ValueError(
            tr(
                "X has 0 feature(s) (shape={shape}) while a minimum of 1 is required. Check which "
                "columns you selected.",
                shape=X.shape,
            )
        )
    return X


def as_numbers(X: Any, allow_missing: bool = False, copy: bool = False) -> np.ndarray:
    """Return X as a 2-D array of finite numbers. Narrow types stay narrow, to save memory."""
    X = as_rows(X)
    names = column_names(X) or range(X.shape[1])
    values = np.asarray(X)
    if values.dtype.kind == "c":
        raise ValueError(tr("Complex data not supported. Give the two parts as two features."))
    kinds = [dtype.kind for dtype in X.dtypes] if values.dtype == object and X is not values else []
    for name, kind in zip(names, kinds or [values.dtype.kind], strict=False):
        if kind in "mM":
            raise ValueError(
                tr(
                    "Column {name!r} holds dates or durations. Drop it, or turn it into numbers.",
                    name=name,
                )
            )
    if values.dtype.kind not in "iuf":
        columns = [_as_floats(column, name) for column, name in zip(values.T, names, strict=True)]
        values = np.column_stack(columns)
    with np.errstate(all="ignore"):  # one quick pass clears nearly every table
        looks_fine = values.dtype.kind != "f" or float(np.einsum("ij,ij", values, values)) < 1e300
    if not looks_fine:
        sizes = np.abs(values, dtype=float)
        bad = sizes > LARGEST_VALUE if allow_missing else ~(sizes <= LARGEST_VALUE)
        if bad.any():
            row, column = divmod(int(bad.argmax()), values.shape[1])
            cell = {"row": row, "column": names[column]}
            if np.isnan(values[row, column]):
                raise ValueError(
                    tr(
                        "X has a missing value (NaN) in row {row} (counting from 0), column "
                        "{column!r}. Fill it or drop the row.",
                        **cell,
                    )
                )
            raise ValueError(
                tr(
                    "X has {value} in row {row} (counting from 0), column {column!r}, too large "
                    "to measure distances with. Keep values within {limit:g} of zero: fix the "
                    "cell, or change units.",
                    value=values[row, column],
                    limit=LARGEST_VALUE,
                    **cell,
                )
            )
    return np.array(values, order="C") if copy else values


def _as_floats(column: np.ndarray, name: Any) -> np.ndarray:
    try:
        return np.where(pd.isna(column), np.nan, column.astype(object)).astype(float)
    except (ValueError, TypeError) as error:
        raise type(error)(
            tr(
                "Column {name!r} of X is not all numbers ({error}). Drop it, or encode it with "
                "knnlab.preprocessing.Preprocessor; cross_validate does that for you.",
                name=name,
                error=error,
            )
        ) from None


def column_names(X: Any) -> list[Any] | None:
    """Return the names of X's columns, if it has any."""
    if isinstance(X, pd.Series):
        return None
    if not isinstance(X, pd.DataFrame) and hasattr(X, "column_names"):
        return list(X.column_names)
    return list(X.columns) if hasattr(X, "columns") else None


def note_columns(estimator: Any, X: Any, n_features: int) -> None:
    """Record the columns that an estimator is fitted on, under scikit-learn's names too."""
    names = column_names(X)
    estimator._columns, estimator.n_features_in_ = names, n_features
    vars(estimator).pop("feature_names_in_", None)
    if names and all(isinstance(name, str) for name in names):
        estimator.feature_names_in_ = np.array(names, dtype=object)


def with_columns(X: Any, estimator: Any) -> Any:
    """Return X with the columns that were noted in fitting, matched by name where it can."""
    X, names, n_features = as_rows(X), estimator._columns, estimator.n_features_in_
    given = column_names(X)
    if names is not None and given is not None and given != names:
        if not len(names) == len(given) == len(set(given) & set(names)):
            raise ValueError(
                tr(
                    "X has the columns {given}, but the training table had {names}. Pass those "
                    "columns, each once, in any order.",
                    given=given,
                    names=names,
                )
            )
        X = X[names]
    if X.shape[1] != n_features:
        raise ValueError(
            tr(
                "X has {count} features, but {name} is expecting {n_features} features as input. "
                "Give the same columns as in training.",
                count=X.shape[1],
                name=type(estimator).__name__,
                n_features=n_features,
            )
        )
    return X
