"""The neighbours of many queries as one list of pairs: measuring them, and keeping the nearest."""

from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

import numpy as np

from knnlab.distances import distance
from knnlab.search import TOLERANCE

MOST_PAIRS = 2**18  # held at once by a thread; a block of queries that has more is halved


class Pairs(NamedTuple):
    """The k nearest rows of each query, with every row that ties with the k-th.

    Ties give some queries more neighbours than others, so this is one long list: training row
    `row[i]` lies at `distance[i]` from query number `query[i]`. It is sorted by query, then
    distance. `copies[i]` is 1, unless the row also stands for identical rows.
    """

    query: np.ndarray
    row: np.ndarray
    distance: np.ndarray
    copies: np.ndarray

    def starts(self) -> np.ndarray:
        """Return the position at which each query's neighbours begin."""
        return np.flatnonzero(np.concatenate([[True], self.query[1:] != self.query[:-1]]))

    def select(self, which: np.ndarray) -> "Pairs":
        """Return the pairs picked by a mask or a list of positions."""
        return Pairs(*(column[which] for column in self))


class Pile:
    """Collects the pairs of many small searches, as one vote on them all is quicker than many."""

    def __init__(self) -> None:
        self.parts: list[Pairs] = []
        self.n_queries, self.lock = 0, Lock()

    def add(self, found: Pairs) -> np.ndarray:
        """Keep the pairs, and return the numbers that their queries have in the pile."""
        with self.lock:
            first = self.n_queries
            self.parts.append(found._replace(query=found.query + first))
            self.n_queries += found.query[-1] + 1
            return np.arange(first, self.n_queries)

    def pairs(self) -> Pairs:
        """Return all that has been added."""
        return Pairs(*map(np.concatenate, zip(*self.parts, strict=True)))


@dataclass(frozen=True)
class Space:
    """The training table, the rows of it to search, and the metric."""

    X: np.ndarray
    rows: np.ndarray
    metric: str
    p: float

    def distances(self, queries: np.ndarray, query: np.ndarray, row: np.ndarray) -> np.ndarray:
        """Return the true distance of each (query, row) pair, a cache's worth at a time."""
        result, step = np.empty(len(row)), max(1, 2**16 // self.X.shape[1])
        if step <= 8:  # rows so long that it pays not to repeat the query for each
            for number in np.unique(query):
                own = np.flatnonzero(query == number)
                for some in np.array_split(own, 1 + len(own) // 16):
                    rows = self.X.take(row[some], axis=0)
                    result[some] = distance(rows, queries[number], self.metric, self.p)
            return result
        for start in range(0, len(row), step):
            piece = slice(start, start + step)
            a, b = self.X.take(row[piece], axis=0), queries.take(query[piece], axis=0)
            result[piece] = distance(a, b, self.metric, self.p)
        return result


def too_many(n_pairs: int, queries: np.ndarray) -> bool:
    """Say whether to halve the block. One query alone can't have more pairs than there are rows."""
    return n_pairs > MOST_PAIRS and len(queries) > 1


def nearest_pairs(
    query: np.ndarray, row: np.ndarray, distances: np.ndarray, k: int, nearly_sorted: bool = False
) -> Pairs:
    """Sort the pairs, and keep each query's k nearest with their ties."""
    if nearly_sorted:  # complex numbers sort by their real part first, and this sort finds runs
        order = np.argsort(query + 1j * distances, kind="stable")
    else:
        order = np.argsort(distances)
        order = order[np.argsort(query.astype(np.uint16)[order], kind="stable")]  # a radix sort
    counts = np.bincount(query)
    radius = distances[order[np.cumsum(counts) - counts + k - 1]] * (1 + TOLERANCE)
    order = order[distances[order] <= radius.repeat(counts)]
    return Pairs(query[order], row[order], distances[order], np.ones(len(order)))
