"""Choose the quickest route to the neighbours of a cross-validation's held-out rows.

The plain route prepares each split of the table, and searches it. Three others give the same
neighbours where a split only rescales the table: one search across all the folds, if nothing is
learnt; one shortlist for all the splits of a nested cross-validation; and, for very many folds, one
shortlist with each fold's scaling worked out from sums.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from knnlab.fast import shortlist, splits, threads
from knnlab.fast.pairs import Pile
from knnlab.fast.shortlist import Shortlist
from knnlab.fast.splits import Part, Summary
from knnlab.folds import fewest_training_rows
from knnlab.messages import tr
from knnlab.preprocessing import Recipe
from knnlab.tables.columns import Columns
from knnlab.voting import Rule

LEFT_OUT = -1  # as a fold number: the row takes no part
MOST_PILED = 700  # rows: even if they all tie, their pairs are few
MANY_FOLDS = 30  # as in leave-one-out, where to scale the table for each would take too long


class Split(NamedTuple):
    """The training rows and the held-out rows, as numbers that are ready to measure."""

    known: np.ndarray
    train: np.ndarray  # the table's number for each row of `known`
    queries: np.ndarray
    recipe: Recipe | None  # None if a transformer took the table as it is


@dataclass(eq=False)
class FoldSearch:
    """Finds the k nearest training rows of every held-out row.

    `prepare` makes a `Split` from the numbers of the training rows and of the held-out ones.
    `table` is None where nothing can be assumed of that, as with the user's own code or a
    vocabulary. Otherwise `prepare` applies the preprocessing named `method` to it.
    """

    prepare: Callable[[np.ndarray, np.ndarray], Split]
    table: Columns | None
    method: str | None
    labels: np.ndarray
    folds: np.ndarray
    k: int
    rule: Rule
    _shared: tuple[Shortlist, Recipe] | None = None

    def all_folds(self, folds: np.ndarray, summary: Summary) -> tuple[np.ndarray, np.ndarray]:
        """Return the summary of each held-out row's neighbours, and each fold's count of voters."""
        if len(folds) > MOST_PILED:
            return self._by_quickest_route(folds, summary)
        pile = Pile()
        places, n_voters = self._by_quickest_route(folds, pile.add)
        return summary(pile.pairs())[places], n_voters

    def one_fold(self, folds: np.ndarray, fold: int, summary: Summary) -> tuple[Part, int]:
        """Return one fold's rows, the summary of their neighbours, and the count of voters."""
        test = np.flatnonzero(folds == fold)
        training_rows = np.flatnonzero((folds != fold) & (folds != LEFT_OUT))
        known, train, queries, recipe = self.prepare(training_rows, test)
        if self._shared is None or recipe is None:
            if self.rule.metric == "euclidean":
                known, queries = splits.narrowed(known, queries)
            found = splits.search(known, train, self.labels, queries, self.k, self.rule, summary)
        else:
            listed, whole = self._shared
            stretch = None if self._learns_nothing() else _stretch(whole, recipe, known.shape[1])
            found = listed.search(known, train, queries, test, stretch, self.k, summary)
        return (test, found), len(train)

    @contextmanager
    def sharing_one_search(self, train: np.ndarray) -> Iterator[None]:
        """Search once, for all the splits that train on about as many rows as `train`."""
        if self._only_rescales() and self.folds.max() > 1:
            self._shared = self._shortlist(train)
        try:
            yield
        finally:
            self._shared = None

    def n_threads(self) -> int:
        """Return how many splits to work on at once. Users' own code runs in one thread."""
        if self.table is None:
            return 1
        width = self.table.numbers.shape[1] + sum(map(len, self.table.categories))
        return splits.threads_for(len(self.labels), width)

    def _by_quickest_route(
        self, folds: np.ndarray, summary: Summary
    ) -> tuple[np.ndarray, np.ndarray]:
        sizes, parts = np.bincount(folds[folds != LEFT_OUT]), list[Part]()
        to_do, n_voters = np.arange(len(sizes)), sizes.sum() - sizes
        if folds is self.folds and self.table and self._only_rescales() and self._is_clean():
            if self.method is None and not self._shared:
                rows = (self.table.numbers, self.labels, folds)
                return splits.across_folds(*rows, self.k, self.rule, summary), n_voters
            if self.method is not None and len(sizes) > MANY_FOLDS:
                parts, to_do = self._scale_all_at_once(self.method, summary)

        search = partial(self.one_fold, folds, summary=summary)
        searched = threads.run(search, to_do.tolist(), self.n_threads(), tr("Folds"))
        n_voters[to_do] = [count for _, count in searched]
        return splits.in_row_order(parts + [part for part, _ in searched]), n_voters

    def _scale_all_at_once(self, method: str, summary: Summary) -> tuple[list[Part], np.ndarray]:
        """Return the lines that one search settles, and the folds that need their own."""
        folds = self.folds
        settled, parts = np.zeros(len(folds), bool), list[Part]()
        if shared := self._shared or self._shortlist(np.flatnonzero(folds != 0)):
            stretch = shortlist.stretches(shared[0].X, folds, method)
            test = np.flatnonzero(~np.isnan(stretch).any(axis=1)[folds])
            parts = shared[0].search_all(test, stretch[folds[test]], self.k, summary)
        for rows, _ in parts:
            settled[rows] = True
        return parts, np.unique(folds[~settled])

    def _shortlist(self, train: np.ndarray) -> tuple[Shortlist, Recipe] | None:
        """Return the whole table's shortlist and scaling, unless that would save no time."""
        assert self.table is not None
        whole, split = Recipe(self.method), Recipe(self.method)
        split.learn(self.table.take(train))
        X = whole.learn(self.table.take(np.arange(len(self.labels))))
        most = fewest_training_rows(self.folds)
        share, stretch = min(1, len(train) / most), _stretch(whole, split, X.shape[1])
        width = shortlist.best_width(X, self.labels, self.k, share, stretch, most, self.rule)
        return (Shortlist(X, self.labels, self.folds, width, self.rule), whole) if width else None

    def _only_rescales(self) -> bool:
        """Say whether a split's distances are nearly the whole table's, as `Shortlist` needs."""
        if self.table is None or self.method not in (None, "standard", "minmax"):
            return False
        return self.rule.metric not in ("cosine", "hamming") or self._learns_nothing()

    def _is_clean(self) -> bool:
        """Say whether the table has numbers alone, and none of them is missing."""
        return self.table is not None and not (self.table.may_be_missing or self.table.categories)

    def _learns_nothing(self) -> bool:
        return self.method is None and self._is_clean()


def _stretch(whole: Recipe, split: Recipe, n_columns: int) -> np.ndarray:
    """Return how much longer each column is in a split than in the whole table."""
    stretch = np.ones(n_columns)
    if split.scales:
        stretch[: len(split.unit)] = np.where(split.varies, whole.unit / split.unit, 1)
    return stretch
