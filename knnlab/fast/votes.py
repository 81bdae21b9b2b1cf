"""The rule of `knnlab.voting`, for the neighbours of many queries at once."""

import numpy as np

from knnlab.fast.pairs import Pairs
from knnlab.search import TOLERANCE
from knnlab.voting import Rule


def shares(found: Pairs, k: int | np.ndarray, ties: str) -> np.ndarray:
    """Return how much of the k places each neighbour holds. k may differ from query to query."""
    starts = found.starts()
    kth = found.distance[starts + k - 1][found.query]
    nearer = found.distance < kth * (1 - TOLERANCE)
    tied = np.flatnonzero(~nearer & (found.distance <= kth * (1 + TOLERANCE)))
    share = nearer.astype(float)
    query = found.query[tied]
    places_left = k - np.add.reduceat(share, starts).astype(int)
    if ties == "fair":
        copies = found.copies[tied]
        share[tied] = places_left[query] * copies / np.bincount(query, copies)[query]
    else:
        turn = query * (int(found.row.max()) + 1) + found.row[tied]  # by query, then by row
        last_turn = np.sort(turn)[np.searchsorted(tied, starts) + places_left - 1]
        share[tied] = turn <= last_turn[query]
    return share


def nearness(distance: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Return each neighbour's weight, given the distance of its query's nearest."""
    exact = distance == 0
    return np.where(least == 0, exact, 1 / np.where(exact, 1, distance))


def vote_sizes(found: Pairs, k: int | np.ndarray, rule: Rule) -> np.ndarray:
    """Return the size of each neighbour's vote."""
    share = shares(found, k, rule.ties)
    if rule.weights == "uniform":
        return share
    return share * nearness(found.distance, found.distance[found.starts()][found.query])


def vote(
    found: Pairs, labels: np.ndarray, n_classes: int, k: int | np.ndarray, rule: Rule
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's winning class, and its total for every class."""
    starts, label = found.starts(), labels[found.row]
    size = vote_sizes(found, k, rule)
    cell = found.query * n_classes + label
    totals = np.bincount(cell, size, minlength=len(starts) * n_classes)

    class_total = totals[cell]
    most = np.maximum.reduceat(class_total, starts)[found.query]
    leading = (size > 0) & (class_total >= most * (1 - TOLERANCE))
    if rule.ties == "fair":
        nearest = np.minimum.reduceat(np.where(leading, found.distance, np.inf), starts)
        leading &= found.distance <= nearest[found.query] * (1 + TOLERANCE)
    winners = np.minimum.reduceat(np.where(leading, label, n_classes), starts)
    return winners, totals.reshape(-1, n_classes)


def vote_shares(found: Pairs, labels: np.ndarray, n_classes: int, k: int, rule: Rule) -> np.ndarray:
    """Return each class's share of each query's vote."""
    totals = vote(found, labels, n_classes, k, rule)[1]
    return totals / totals.sum(axis=1, keepdims=True)


def mean_values(found: Pairs, values: np.ndarray, k: int, rule: Rule) -> np.ndarray:
    """Return the mean of each query's neighbours' values, weighted by their votes."""
    size = vote_sizes(found, k, rule)
    size /= np.bincount(found.query, size)[found.query]
    return np.bincount(found.query, size * values[found.row])


def exactly(found: Pairs, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances and rows of exactly k neighbours: nearest first, tied rows by number."""
    found = found.select(shares(found, k, "first") > 0)
    farther = found.distance > np.roll(found.distance, 1) * (1 + TOLERANCE)
    turn = (found.query + np.cumsum(farther)) * (int(found.row.max()) + 1) + found.row
    order = np.argsort(turn, kind="stable").reshape(-1, k)
    return found.distance[order], found.row[order]
