"""Find the rows that are nearly copies of each other: rounded, say, or from one subject.

Standardise the table, and list each row's nearest. Its clump is those before the last place where
the distance jumps. Two rows are near-copies if each is in the other's clump.
"""

from dataclasses import replace

import numpy as np

from knnlab import fast
from knnlab.evaluation.experiment import Experiment
from knnlab.preprocessing import Recipe
from knnlab.tables.columns import Columns, split_columns
from knnlab.tables.copies import equal_rows, find_copies, joined, linked

MOST_LEVELS = 10  # of a number column that is more like a category than a measurement
NEAREST = 32  # rows that are listed, so a clump has fewer
JUMP = 1.5  # the least ratio of a distance to the one before it that ends a clump
LUCK = 0.01  # the greatest chance of such a jump among rows that are spread evenly
CLUMPS_IN_A_CLASS = 5  # at least. A larger clump is taken for a real cluster
FEW = 0.05  # a share of the rows that is too small to move a score
SAMPLE = 200  # rows, enough to see that few are in clumps


def find_near_copies(experiment: Experiment) -> np.ndarray | None:
    """Number the sets of near-copies. Return None if too few are not yet kept together."""
    table, labels = experiment.table, experiment.labels
    largest = np.bincount(labels)[labels] // CLUMPS_IN_A_CLASS  # for the set that holds each row
    if table.words:
        wording = split_columns(
            experiment.X[list(experiment.roles.words)], words=experiment.roles.words
        )
        equal: np.ndarray | None
        clumps, equal = _clumps(wording, largest), equal_rows(wording)
    else:
        clumps, equal = _among_numbers(table, labels, largest)
    if clumps is None and equal is None:
        return None

    sets = joined(len(labels), clumps, equal)
    sets = _broken_up(sets, np.isin(sets, sets[np.bincount(sets)[sets] > largest]))
    n_before = experiment.clusters.max() + 1
    n_after = joined(len(labels), experiment.clusters, sets).max() + 1
    are_few = n_before - n_after < FEW * len(labels) / 2  # a pair of rows makes one cluster fewer
    return None if are_few or n_after < CLUMPS_IN_A_CLASS else sets


def _among_numbers(
    table: Columns, labels: np.ndarray, largest: np.ndarray
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Return the clumps, and the sets of rows that are equal but for a timestamp."""
    in_order = np.sort(table.numbers, axis=0)
    n_values = 1 + np.count_nonzero(in_order[1:] > in_order[:-1], axis=0)
    most = n_values.max(initial=0)
    # Beside measurements, equal categories are no sign of a copy, even if written as numbers.
    measurements = table.numbers[:, n_values > MOST_LEVELS] if most > MOST_LEVELS else table.numbers
    rest = replace(table, numbers=table.numbers[:, n_values < most])  # a timestamp has the most
    return (
        _clumps(split_columns(measurements), largest) if measurements.size else None,
        find_copies(rest, labels) if rest.numbers.size else None,
    )


def _broken_up(sets: np.ndarray, which: np.ndarray) -> np.ndarray:
    """Number the sets again, with each of the rows that `which` marks in a set by itself."""
    alone = len(sets) + np.arange(len(sets))
    return np.unique(np.where(which, alone, sets), return_inverse=True)[1]


def _clumps(table: Columns, largest: np.ndarray) -> np.ndarray | None:
    """Number the sets of rows that are in each other's clumps, unless few rows are in any."""
    equal = equal_rows(table)
    distinct = np.unique(equal, return_index=True)[1]  # `find_copies` judges the equal ones
    n_nearest = min(NEAREST, len(distinct) - 1)
    if n_nearest < 2 * CLUMPS_IN_A_CLASS:
        return None
    X = Recipe("standard").learn(table.take(distinct))
    index = fast.Index(X, np.zeros(len(X), int), n_nearest + 1)

    def nearest(queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        blocks = index.map(lambda found: fast.exactly(found, n_nearest + 1), queries)
        distances, rows = (np.vstack(part)[:, 1:] for part in zip(*blocks, strict=True))
        return distances, rows

    sample = np.random.default_rng(0).permutation(len(X))[:SAMPLE]
    distances = nearest(X[sample])[0]
    # In d dimensions, twice as many rows lie within 2 ** (1 / d) times the distance.
    growth = np.median(distances[:, -1] / distances[:, n_nearest // 2 - 1].clip(1e-12))
    dimensions = max(1, np.log(2) / np.log(max(growth, 1.01)))
    if np.mean(_clump_sizes(distances, dimensions, largest[distinct][sample]) > 0) < FEW:
        return None

    distances, rows = nearest(X)
    sizes = _clump_sizes(distances, dimensions, largest[distinct])
    in_clump = np.arange(n_nearest) < sizes[:, None]
    row, other = np.nonzero(in_clump)[0], rows[in_clump]
    is_mutual = np.isin(row * len(X) + other, other * len(X) + row)
    sets = linked(len(X), row[is_mutual], other[is_mutual])
    has_no_partner = np.bincount(sets)[sets] == 1
    return _broken_up(sets[equal], has_no_partner[equal])


def _clump_sizes(distances: np.ndarray, dimensions: float, largest: np.ndarray) -> np.ndarray:
    """Return how many of each row's nearest lie before its last jump."""
    n_before = np.arange(1, distances.shape[1])
    # Among evenly spread rows, a ratio r after the j-th nearest has the chance r ** -(j * d).
    least_ratio = np.maximum(JUMP, LUCK ** (-1 / (n_before * dimensions)))
    jumps = (distances[:, 1:] > least_ratio * distances[:, :-1]) & (n_before < largest[:, None])
    return (jumps * n_before).max(axis=1)
