"""Find a column that alone gives the class, and so may make a score too good."""

import numpy as np

from knnlab.evaluation.experiment import Experiment
from knnlab.tables.columns import Columns

SAMPLE = 400  # rows, enough to see that a column does not give the class


def find_giveaways(experiment: Experiment) -> list[int]:
    """Return the positions of the columns that alone give the class, unless all of them do."""
    table, labels, rows = experiment.columns, experiment.labels, experiment.separate_rows()
    if table is None or set(experiment.roles.keep) >= set(table.names or [None]):  # as for pixels
        return []
    found = _giving_the_class(table, labels, rows)
    if found and len(rows) < len(labels):
        in_all_rows = _giving_the_class(table, labels, np.arange(len(labels)))
        found = [position for position in found if position in in_all_rows]
    return found if len(found) < len(table.is_text) else []


def _giving_the_class(table: Columns, labels: np.ndarray, rows: np.ndarray) -> list[int]:
    """Return the positions of the columns that alone give the class of nearly all these rows."""
    rows = np.random.default_rng(0).permutation(rows)[: max(SAMPLE, 20 * labels.max())]
    values, labels = np.hstack([table.numbers[rows], table.codes[rows]]).T.copy(), labels[rows]
    shares = np.bincount(labels) / len(labels)
    # Sorted by such a column, the class hardly ever changes from one row to the next.
    order = np.argsort(values, axis=1)
    changes = np.diff(labels[order], axis=1) != 0
    is_equal = np.diff(np.take_along_axis(values, order, 1), axis=1) == 0
    by_chance = 1 - shares @ shares

    def far_fewer(seen: np.ndarray, n_steps: np.ndarray | int) -> np.ndarray:
        return (by_chance * n_steps >= 9) & (seen <= 0.08 * by_chance * n_steps)

    by_thresholds = far_fewer(changes.sum(axis=1) - np.count_nonzero(shares) + 1, len(rows) - 1)
    n_equal = is_equal.sum(axis=1)
    by_categories = far_fewer((changes & is_equal).sum(axis=1), n_equal) & (n_equal > len(rows) / 2)
    gives_class = by_thresholds | by_categories | _one_hot_label(values, labels)
    return table.positions()[gives_class].tolist()


def _one_hot_label(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Say which columns are the label, one-hot encoded: each is 1 for the rows of one class."""
    marked = labels[(values == 1).argmax(axis=1)]
    marks = (values == (labels == marked[:, None])).all(axis=1)
    return marks & (len(labels) >= 20 and len(set(marked[marks])) >= len(set(labels)) - 1 >= 2)
