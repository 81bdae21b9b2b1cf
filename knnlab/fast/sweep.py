"""The verdict at every k, from one search and one running tally."""

from collections.abc import Sequence

import numpy as np

from knnlab.fast.index import Index
from knnlab.fast.pairs import MOST_PAIRS, Pairs
from knnlab.fast.votes import nearness, vote
from knnlab.search import TOLERANCE
from knnlab.voting import Rule


def verdicts(
    X: np.ndarray, labels: np.ndarray, queries: np.ndarray | None, ks: Sequence[int], rule: Rule
) -> np.ndarray:
    """Return the winning classes, with a row for each query and a column for each k.

    With no queries, each training row is judged by the others.
    """
    index, n_classes = Index(X, labels, max(ks), rule.metric, rule.p), labels.max() + 1
    return index.lines(lambda found: at_every_k(found, labels, n_classes, ks, rule), queries)


def at_every_k(
    found: Pairs, labels: np.ndarray, n_classes: int, ks: Sequence[int], rule: Rule
) -> np.ndarray:
    """Add the votes one place at a time, and recount in full only where a tie could matter."""
    if max(ks) > 8 * len(ks) or len(ks) == 1:
        return np.column_stack([vote(found, labels, n_classes, k, rule)[0] for k in ks])
    starts, label, columns = found.starts(), labels[found.row], np.asarray(ks) - 1
    winners = np.tile(label[starts], (len(ks), 1))
    contested = np.flatnonzero(np.bincount(found.query, label != label[starts][found.query]))
    if not len(contested):
        return winners.T

    places = starts[contested] + np.arange(max(ks))[:, None]  # down the places, across the queries
    size = np.ones(places.shape)
    if rule.weights == "distance":
        size = nearness(found.distance[places], found.distance[places[0]])
    leader, most, second = _running_tally(label[places], size, n_classes, rule.ties)
    winners[:, contested] = leader[columns]

    follows = np.zeros(len(label) + 1, bool)  # whether a pair ties with the one before it
    follows[1:-1] = found.distance[1:] <= found.distance[:-1] * (1 + 2 * TOLERANCE)
    follows[starts] = False
    mixed, at_stake = _ties_between_classes(follows, label, places)
    in_doubt = most - second <= 2 * at_stake * size + 4 * TOLERANCE * most
    if rule.weights == "uniform":  # the tally settles equal counts rightly, unless distances tie
        in_doubt &= np.logical_or.accumulate(mixed)
    column, query = np.nonzero(in_doubt[columns])
    query, k = contested[query], columns[column] + 1
    winners[column, query] = _recount(found, follows, labels, n_classes, query, k, rule)
    return winners.T


def _running_tally(
    label: np.ndarray, size: np.ndarray, n_classes: int, ties: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the leader after each place, its total, and the runner-up's total."""
    n_places, n_queries = label.shape
    cell = label + n_classes * np.arange(n_queries)
    totals, own_total = np.zeros(n_classes * n_queries), np.empty(label.shape)
    for place in range(n_places):
        own_total[place] = totals[cell[place]] = totals[cell[place]] + size[place]
    most = np.maximum.accumulate(own_total)

    # Of the classes that reach a total, the one with the least rank leads.
    rank = label
    if ties == "fair":
        for place in reversed(range(n_places)):
            totals[cell[place]] = place
        rank = totals[cell].astype(int)
    level = np.cumsum(np.diff(most, axis=0, prepend=0) > 0, axis=0)
    n_ranks = max(n_places, n_classes)
    merit = np.where(own_total == most, level * n_ranks - rank, 0)
    best_rank = level * n_ranks - np.maximum.accumulate(merit)
    leader = np.take_along_axis(label, best_rank, 0) if ties == "fair" else best_rank

    challenge = np.where(label[1:] == leader[:-1], 0, np.minimum(own_total[1:], most[:-1]))
    second = np.zeros(label.shape)
    np.maximum.accumulate(challenge, out=second[1:])
    return leader, most, second


def _ties_between_classes(
    follows: np.ndarray, label: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Say which places tie with a row of another class, and count the votes to be shared."""
    clashes = np.flatnonzero(follows[1:-1] & (label[1:] != label[:-1]))
    if not len(clashes):
        return np.zeros(places.shape, bool), np.zeros(places.shape)
    first_of_tie = np.maximum.accumulate(np.arange(len(follows)) * ~follows)
    is_mixed = np.zeros(len(label), bool)
    is_mixed[first_of_tie[clashes]] = True
    first = first_of_tie[places]
    mixed = is_mixed[first]
    return mixed, (places - first + 1) * (mixed & follows[places + 1])


def _recount(
    found: Pairs, follows: np.ndarray, labels: np.ndarray, n_classes: int,
    query: np.ndarray, k: np.ndarray, rule: Rule,
) -> np.ndarray:  # fmt: skip
    """Return the verdict on each of the queries at its own k, by the full rule."""
    starts = found.starts()[query]
    ends = np.flatnonzero(~follows)[np.cumsum(~follows)[starts + k - 1]]  # of the k-th's tie
    lengths = ends - starts
    step = max(1, MOST_PAIRS // max(n_classes, lengths.max(initial=1)))
    winners = np.empty(len(query), int)
    for start in range(0, len(query), step):
        piece = slice(start, start + step)
        number = np.arange(len(query[piece])).repeat(lengths[piece])
        shift = starts[piece] + lengths[piece] - np.cumsum(lengths[piece])
        voters = found.select(np.arange(len(number)) + shift[number])._replace(query=number)
        winners[piece] = vote(voters, labels, n_classes, k[piece], rule)[0]
    return winners
