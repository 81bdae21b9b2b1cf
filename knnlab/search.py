"""Step 2 of kNN: measure every distance, sort, and keep the nearest. Read `voting.py` next.

`knnlab.fast` finds the same rows sooner, and is tested against this file.
"""

from typing import NamedTuple

import numpy as np

from knnlab.distances import distance

TOLERANCE = 1e-9  # two distances, or two vote totals, this close in ratio are a tie


class Neighbour(NamedTuple):
    """A training row's number, and its distance from the query."""

    row: int
    distance: float


def nearest(
    X: np.ndarray, query: np.ndarray, k: int, metric: str = "euclidean", p: float = 2
) -> list[Neighbour]:
    """Return the query's k nearest rows, nearest first, and any more that tie with the k-th."""
    distances = distance(X, query, metric, p)
    order = np.argsort(distances, kind="stable")
    radius = distances[order[k - 1]] * (1 + TOLERANCE)
    neighbours = []
    for row in order:
        if distances[row] > radius:
            break
        neighbours.append(Neighbour(int(row), float(distances[row])))
    return neighbours


class NeighbourTable(NamedTuple):
    """Training row `row[i]` lies at `distance[i]` from query number `query[i]`."""

    query: np.ndarray
    row: np.ndarray
    distance: np.ndarray


def plain_search(
    X: np.ndarray, queries: np.ndarray, k: int, metric: str = "euclidean", p: float = 2
) -> NeighbourTable:
    """Return the neighbours of several queries, with a line for each neighbour."""
    lines = []
    for number, query in enumerate(queries):
        for neighbour in nearest(X, query, k, metric, p):
            lines.append((number, neighbour.row, neighbour.distance))
    columns = zip(*lines, strict=True)
    return NeighbourTable(*map(np.array, columns))
