"""One search for a whole cross-validation.

Every split of a table searches nearly the same rows under nearly the same scaling. So find each
row's few dozen nearest once. In a split, measure those again, and prove that no other could vote.

The proof: a split stretches each column by a factor from `least` to `most`, so a distance d becomes
at least least * d - drift and at most most * d + drift, where the drift bounds all else that moved.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from knnlab.distances import distance
from knnlab.fast import splits, threads
from knnlab.fast.index import Index
from knnlab.fast.pairs import MOST_PAIRS, Pairs, Space, nearest_pairs
from knnlab.fast.splits import Part, Summary
from knnlab.search import TOLERANCE
from knnlab.voting import Rule

MOST_LISTED = 2**22  # pairs in a shortlist: 50 MB
PAIR_COST = 60  # to measure a listed pair, against scanning one row
SLACK = 1 + 2 * TOLERANCE


def best_width(
    X: np.ndarray, labels: np.ndarray, k: int, share: float, stretch: np.ndarray, most: int,
    rule: Rule,
) -> int:  # fmt: skip
    """Return how many rows to list, up to `most`, or 0 if no list would save time.

    A typical split keeps `share` of a list, and has this `stretch`. Ties, heavy tails and many
    features all need a longer list, so on a large table try some rows first.
    """
    kth = int(k / share + 3 * np.sqrt(k * (1 - share)) / share)  # by then, k are nearly always kept
    shortest, longest = min(kth + 6, most), min(8 * kth + 100, most, MOST_LISTED // len(X))
    if shortest > longest:
        return 0
    least, queries = np.min(stretch), X[:: max(1, len(X) // 64)]
    if len(X) < 4000:
        return shortest if least > 0.8 else 0
    index = Index(X, labels, longest, rule.metric, rule.p)
    lists = index.lines(partial(_first, width=longest), queries)
    stretch = np.maximum(stretch, 1)  # what shrinks in this split may not in the next
    stretched = [
        distance(X[rows] * stretch, query * stretch, rule.metric, rule.p)
        for rows, query in zip(lists["row"], queries, strict=True)
    ]
    usual_kth = np.sort(stretched)[:, [min(int(k / share) + 1, longest - 1)]]
    unproved = np.mean(lists["distance"] * least <= usual_kth * SLACK, axis=0)
    costs = (PAIR_COST * np.arange(longest) + unproved * share * len(X))[shortest - 1 :]
    return shortest + int(costs.argmin()) if costs.min() < 0.8 * share * len(X) else 0


class Shortlist:
    """Each row's `width` nearest in the other folds, as X is scaled."""

    def __init__(
        self, X: np.ndarray, labels: np.ndarray, folds: np.ndarray, width: int, rule: Rule
    ) -> None:
        self.X, self.labels, self.rule = X, labels, rule
        lists = splits.across_folds(X, labels, folds, width, rule, partial(_first, width=width))
        self.rows, self.distances = lists["row"].copy(), lists["distance"].copy()
        self.rounding = 1e-13 * X.shape[1] * np.sqrt(len(X))  # no scaled value passes that root

    def search(
        self, known: np.ndarray, train: np.ndarray, queries: np.ndarray, test: np.ndarray,
        stretch: np.ndarray | None, k: int, summary: Summary,
    ) -> np.ndarray:  # fmt: skip
        """Summarise the k nearest `train` rows of each `test` row, none of them in its own fold.

        `known` and `queries` are those rows as this split prepared them. Its scaling multiplied
        the columns of X by about `stretch`, which is None if the split changed nothing.
        """
        place = np.full(len(self.X), -1, np.int32)  # where each training row is in `known`
        place[train] = np.arange(len(train))
        bounds, measure = np.tile([1.0, 1.0, 0.0], (len(test), 1)), None
        if stretch is not None:
            bounds[:, :2] = stretch.min(), stretch.max()
            bounds[:, 2] = self._drift(known, train, queries, test, stretch)
            space = Space(known, train, self.rule.metric, self.rule.p)

            def measure(query: np.ndarray, row: np.ndarray) -> np.ndarray:
                return space.distances(queries, query, place[row])

        parts, rest = self._proved(test, place >= 0, bounds, measure, k, summary)
        if len(rest):
            afresh = splits.search(known, train, self.labels, queries[rest], k, self.rule, summary)
            parts.append((test[rest], afresh))
        return splits.in_row_order(parts)

    def search_all(
        self, test: np.ndarray, stretch: np.ndarray, k: int, summary: Summary
    ) -> list[Part]:
        """Summarise those `test` rows that can be proved, each with its own row of `stretch`."""

        def measure(query: np.ndarray, row: np.ndarray) -> np.ndarray:
            differences = (self.X[row] - self.X[test[query]]) * stretch[query]
            return distance(differences, 0, self.rule.metric, self.rule.p)

        drift = np.full(len(test), self.rounding)
        bounds = np.column_stack([stretch.min(axis=1), stretch.max(axis=1), drift])
        return self._proved(test, np.ones(len(self.X), bool), bounds, measure, k, summary)[0]

    def _proved(
        self, test: np.ndarray, may_vote: np.ndarray, bounds: np.ndarray,
        measure: Callable[[np.ndarray, np.ndarray], np.ndarray] | None, k: int, summary: Summary,
    ) -> tuple[list[Part], np.ndarray]:  # fmt: skip
        """Return the lines of the rows whose lists suffice, and where in `test` the others are."""
        parts, unproved, width = [], np.ones(len(test), bool), self.rows.shape[1]
        step = max(1, MOST_PAIRS // (width * max(4, self.X.shape[1] // 16)))
        for start in range(0, len(test), step):
            threads.heed_stop()
            block = np.arange(start, min(start + step, len(test)))
            rows, before = self.rows.take(test[block], 0), self.distances.take(test[block], 0)
            (least, most, drift), votes = bounds[block].T, may_vote[rows]
            enough = np.cumsum(votes, axis=1, dtype=np.int32) >= k
            kth = before[np.arange(len(block)), enough.argmax(axis=1)]
            beyond = least * before[:, -1] - drift  # every row off the list is this far, or farther
            hopeful = enough[:, -1] & (beyond > (least * kth - drift) * SLACK) & (beyond > 0)
            if not hopeful.any():
                continue
            reach = np.where(hopeful, ((most * kth + drift) * SLACK + drift) / least, -1)
            pairs = np.flatnonzero(votes & (before <= reach[:, None]))
            query, row = (np.cumsum(hopeful) - 1)[pairs // width], rows.take(pairs).astype(int)
            block = block[hopeful]
            if measure is None:
                found = Pairs(query, row, before.take(pairs), np.ones(len(row)))
            else:
                found = nearest_pairs(query, row, measure(block[query], row), k, nearly_sorted=True)
            proved = found.distance[found.starts() + k - 1] * SLACK < beyond[hopeful]
            parts.append((test[block[proved]], summary(found)[proved]))
            unproved[block[proved]] = False
        return parts, np.flatnonzero(unproved)

    def _drift(
        self, known: np.ndarray, train: np.ndarray, queries: np.ndarray, test: np.ndarray,
        stretch: np.ndarray,
    ) -> np.ndarray:  # fmt: skip
        """Bound what a stretch doesn't explain in each query's distances, such as a new median."""
        origin = self.X[train[0]] * stretch - known[0]

        def moved(prepared: np.ndarray, rows: np.ndarray) -> np.ndarray:
            lengths, step = [], max(1, 2**15 // len(stretch))
            for start in range(0, len(rows), step):
                expected = self.X.take(rows[start : start + step], 0) * stretch - origin
                actual = prepared[start : start + step]
                lengths.append(distance(expected, actual, self.rule.metric, self.rule.p))
            return np.concatenate(lengths)

        return moved(queries, test) + moved(known, train).max() + self.rounding


def stretches(X: np.ndarray, folds: np.ndarray, method: str) -> np.ndarray:
    """Return each fold's stretch of the scaled table X, without scaling X again for each.

    It is NaN for a fold that holds much of a column's spread, as the sums then lose digits.
    """
    sizes = np.bincount(folds)
    if method == "minmax":
        stretch = np.ones((len(sizes), X.shape[1]))
        stretch[folds[X.argmin(axis=0)]] = stretch[folds[X.argmax(axis=0)]] = np.nan
        return stretch
    order, starts = np.argsort(folds, kind="stable"), np.cumsum(sizes) - sizes
    sums, squares = (np.add.reduceat(values, starts) for values in (X[order], X[order] ** 2))
    n_others = (len(X) - sizes)[:, None]
    variance = (squares.sum(axis=0) - squares) / n_others - (
        (sums.sum(axis=0) - sums) / n_others
    ) ** 2
    variance[:, np.ptp(X, axis=0) < 1] = 1  # columns that were constant, and so left unscaled
    return np.where(variance > 0.5, variance, np.nan) ** -0.5


def _first(found: Pairs, width: int) -> np.ndarray:
    """Return each query's first pairs. One that stands for copies ties with the last: no proof."""
    places = found.starts()[:, None] + np.arange(width)
    lists = np.empty(places.shape, [("row", np.int32), ("distance", float)])
    lists["row"], lists["distance"] = found.row[places], found.distance[places]
    return lists
