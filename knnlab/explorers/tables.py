"""Get a data set ready to explore, with the same guard against leaks as `cross_validate` has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from knnlab.datasets import Dataset, load_dataset
from knnlab.datasets.names import glossed_classes
from knnlab.evaluation.experiment import make_experiment
from knnlab.evaluation.folding import FoldPlan, deal
from knnlab.evaluation.leaks import resolve_doubts, with_giveaways
from knnlab.evaluation.results import CrossValidation
from knnlab.evaluation.settings import make_grid
from knnlab.evaluation.tuning import sweep
from knnlab.messages import tr
from knnlab.tables.columns import is_text
from knnlab.tables.roles import Roles


@dataclass(frozen=True)
class Table:
    """The rows on show, without their id columns."""

    X: pd.DataFrame
    y: np.ndarray
    labels: np.ndarray  # positions in `classes`
    classes: list[str]
    rows: list[str]  # what the data set's own index calls each row
    clusters: np.ndarray  # copies of a row, and the rows of a group, have the same number
    notes: list[str]
    roles: Roles  # of the columns alone, since the groups are in `clusters`

    @property
    def shown_classes(self) -> list[str]:
        return glossed_classes(self.classes)

    @property
    def most_folds(self) -> int:
        return len(np.unique(self.clusters))

    def folds(self, n_folds: int, scheme: str = "stratified", seed: int = 0) -> np.ndarray:
        """Return each row's fold, with fewer folds if the table is tiny. Clusters stay whole."""
        return deal(self.labels, self.clusters, min(n_folds, self.most_folds), scheme, seed)

    def cross_validated(
        self,
        ks: Sequence[int],
        folds: np.ndarray,
        preprocess: Any,
        metric: str = "euclidean",
        weights: str = "uniform",
    ) -> CrossValidation:
        grid = make_grid(ks, preprocess, metric, weights)
        keep_all = replace(self.roles, keep=tuple(self.X.columns))  # `open_table` settled the ids
        experiment = make_experiment(self.X, self.y, keep_all, FoldPlan(folds))
        experiment = replace(experiment, roles=self.roles)
        return with_giveaways(lambda experiment: [sweep(grid, experiment)], experiment)[0]


def as_dataset(data: str | Dataset) -> Dataset:
    if not isinstance(data, str | Dataset):
        raise TypeError(
            tr(
                "{option} must be a name such as 'iris' or a Dataset, not a {type}. Use "
                "read_dataset(path) for a file, or Dataset('mine', X, y) for a table.",
                option="data",
                type=type(data).__name__,
            )
        )
    return load_dataset(data) if isinstance(data, str) else data


def open_table(data: str | Dataset, most_rows: int) -> Table:
    """Check a data set, and take a sample if it has more rows than can be drawn quickly."""
    data = as_dataset(data)
    grids = [make_grid(None, method) for method in (None, "standard")]
    evaluate = cache(lambda experiment: [sweep(grid, experiment) for grid in grids])
    experiment, doubts = resolve_doubts(
        evaluate, make_experiment(data.X, data.y, data.roles, FoldPlan())
    )
    two_folds = replace(experiment, plan=FoldPlan(2))  # an explorer chooses its own count
    n_rows, notes = len(experiment.labels), doubts + two_folds.notes
    rows = np.sort(np.random.default_rng(0).permutation(n_rows)[:most_rows])
    if n_rows > most_rows:
        sampled = tr(
            "A random sample of {count} of the {total} rows.", count=most_rows, total=n_rows
        )
        notes = [*notes, sampled]
    X = pd.DataFrame(experiment.X).iloc[rows].reset_index(drop=True)
    for position in np.flatnonzero(is_text(X)):  # text in the whole table is text in every part
        X.isetitem(position, X.iloc[:, position].astype("category"))
    present, labels = np.unique(experiment.labels[rows], return_inverse=True)
    classes, names = experiment.classes[present], [str(name) for name in experiment.index[rows]]
    return Table(
        X,
        classes[labels],
        labels,
        [*map(str, classes)],
        names,
        experiment.clusters[rows],
        notes,
        Roles(keep=data.keep, words=experiment.roles.words),
    )
