"""Find the rows that are copies of others, which must stay in their originals' fold."""

import numpy as np
import pandas as pd

from knnlab.tables.columns import Columns

NEVER = 1e-9  # an expected number of pairs so small that chance explains none


def find_copies(table: Columns, labels: np.ndarray) -> np.ndarray | None:
    """Number the sets of equal rows, if they are copies. Return None if chance explains them.

    In a table of a few categories many rows are equal, and a new row will have its equals too.
    So count the equal pairs of one class, against the count if its columns were independent.
    """
    sets = equal_rows(table)
    if sets.max() + 1 == len(sets):
        return None
    chance, seen = _pairs_by_chance(table, labels, 0.01), _equal_pairs(sets, labels).sum()
    if chance <= len(labels) and seen > 4 * chance + 3 * np.sqrt(chance):
        return sets
    # Nobody writes the same sentence or draws the same picture by chance, even if a whole class is
    # that one row.
    is_unlikely = table.words or _pairs_by_chance(table, np.zeros_like(labels), NEVER) < NEVER
    return sets if is_unlikely else None


def _pairs_by_chance(table: Columns, labels: np.ndarray, enough: float) -> float:
    """Return how many equal pairs of one class independent columns would give, down to `enough`."""
    sizes = np.bincount(labels)
    expected = sizes * (sizes - 1) / 2
    for column in (*table.numbers.T, *table.codes.T):
        expected *= (2 * _equal_pairs(column, labels) + sizes) / sizes**2
        if expected.sum() < enough:
            break
    return float(expected.sum())


def joined(n_rows: int, *partitions: np.ndarray | None) -> np.ndarray:
    """Number the sets of rows that any of the partitions ties together, directly or in a chain."""
    given = [sets for sets in partitions if sets is not None]
    if len(given) < 2:
        return given[0] if given else np.arange(n_rows)
    rows = np.tile(np.arange(n_rows), len(given))
    return linked(n_rows, rows, np.concatenate([first_in_set(sets) for sets in given]))


def linked(n_rows: int, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Number the sets of rows that are connected, when each of `rows` is linked to its other."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(rows)), (rows, others)), (n_rows, n_rows))
    return pd.factorize(connected_components(links, directed=False)[1])[0]


def first_in_set(sets: np.ndarray) -> np.ndarray:
    """Return, for each row, the first row of its set. The sets are numbered from 0."""
    return np.unique(sets, return_index=True)[1][sets]


def equal_rows(table: Columns) -> np.ndarray:
    """Number the sets of equal rows."""
    return pd.factorize(_fingerprints(table))[0]


def _fingerprints(table: Columns) -> np.ndarray:
    """Return 64 bits for each row, which are the same for equal rows."""
    width = table.numbers.shape[1] + table.codes.shape[1]
    mix, step = pd.util.hash_array(np.arange(width)) | np.uint64(1), max(1, 2**16 // width)
    pieces = []
    for start in range(0, len(table.numbers), step):
        rows = np.hstack([table.numbers[start : start + step], table.codes[start : start + step]])
        rows = np.where(np.isnan(rows), np.inf, rows + np.float64(0))  # one NaN, and no -0.0
        pieces.append(pd.util.hash_array(rows.ravel()).reshape(rows.shape) @ mix)
    return np.concatenate(pieces)


def _equal_pairs(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Count, in each class, the pairs of rows with equal values."""
    n_classes = labels.max() + 1
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    cells, counts = np.unique(codes * n_classes + labels, return_counts=True)
    return np.bincount(cells % n_classes, counts * (counts - 1) / 2, n_classes)
