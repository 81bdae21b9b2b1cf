"""The lab report's running k best, for a block of queries and a tile of rows at a time."""

from threading import Lock

import numpy as np

from knnlab.fast import threads
from knnlab.fast.pairs import Pairs, Space, nearest_pairs, too_many
from knnlab.fast.screens import Screen, screens_for
from knnlab.search import TOLERANCE

TILE = 1_000_000  # scores held at once by a thread: few enough to stay in the cache
GROUP = 32  # the most scores that are dismissed together, when their minimum is too high
BUILDING = Lock()


class Scan:
    block = 400  # queries searched together; a power of two would clash in the cache

    def __init__(self, space: Space, many_queries: bool) -> None:
        self.space = space
        # Shuffled, every tile is a fair sample of the table, even of a sorted one.
        # Repeats of the first rows pad it to whole groups.
        shuffled = np.random.default_rng(0).permutation(space.rows)
        self.order = np.resize(shuffled, -(-len(shuffled) // GROUP) * GROUP)
        # One tile needs one round of measuring, so take fewer queries if all the rows then fit.
        fitting = int(1.4 * TILE / len(self.order)) // 8 * 8
        if fitting >= 64 + space.X.shape[1]:  # or the product would be too thin to be quick
            self.block = min(self.block, fitting)
        self.makers = screens_for(space, many_queries)
        self.screens: list[Screen] = [self.makers[0](space, self.order)]

    def search(self, queries: np.ndarray, k: int, level: int = 0) -> Pairs | None:
        """Return the neighbours, or None if there are too many to hold."""
        with BUILDING:
            if level == len(self.screens):
                self.screens.append(self.makers[level](self.space, self.order))
        screen, n_rows = self.screens[level], len(self.space.rows)
        prepared, best = screen.prepare(queries), RunningBest(self.space, queries, k)
        n_tiles = max(1, round(n_rows / max(TILE * screen.tiles // len(queries), GROUP * k)))
        width = -(-n_rows // (n_tiles * GROUP)) * GROUP

        for start in range(0, n_rows, width):
            scores = screen.scores(prepared, slice(start, start + width))
            scores[n_rows - start :] = np.inf  # the padding
            tile = Tile(scores, k)
            seen = np.full(len(queries), -np.inf, scores.dtype)  # picked up to this score
            # The first tile has two rounds: its best scorers give each query its first radius.
            for first_round in [True, False] if start == 0 else [False]:
                if first_round:  # a little past the k-th, so that the second has seldom any work
                    kth, following = np.sort(tile.minima.T).T[[k - 1, min(k, n_rows - 1)]]
                    limit = kth + (following - kth) / 2
                elif best.n_waiting >= k * len(queries) / 2:  # enough to shrink the radius
                    found = best.neighbours()
                    radius = found.distance[found.starts() + k - 1]
                    limit = screen.limit(prepared, radius * (1 + TOLERANCE))
                    limit = np.nextafter(limit.astype(scores.dtype), np.inf)  # never rounded down
                n_passed = tile.pick(seen, limit)
                too_blunt = n_passed > scores.size / 64 + 8 * k * len(queries)
                if too_blunt and level + 1 < len(self.makers):
                    return self.search(queries, k, level + 1)
                threads.heed_stop()
                if too_many(n_passed + len(best.found.row), queries):
                    return None
                position, query = tile.picked()
                best.offer(query, self.order[start + position])
                seen = limit
        return best.neighbours()


class RunningBest:
    """The nearest rows so far. New candidates wait, and are measured many at a time."""

    def __init__(self, space: Space, queries: np.ndarray, k: int) -> None:
        self.space, self.queries, self.k = space, queries, k
        self.found = Pairs(np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0))
        self.waiting: list[tuple[np.ndarray, np.ndarray]] = []
        self.n_waiting = 0

    def offer(self, query: np.ndarray, row: np.ndarray) -> None:
        self.waiting.append((query, row))
        self.n_waiting += len(row)

    def neighbours(self) -> Pairs:
        if self.n_waiting:
            query, row = map(np.concatenate, zip(*self.waiting, strict=True))
            new = (query, row, self.space.distances(self.queries, query, row))
            query, row, distances = map(np.concatenate, zip(self.found[:3], new, strict=True))
            self.found = nearest_pairs(query, row, distances, self.k)
            self.waiting, self.n_waiting = [], 0
        return self.found


class Tile:
    """Scores, rows down and queries across, in groups that one look at the minimum dismisses."""

    def __init__(self, scores: np.ndarray, k: int) -> None:
        size = min(GROUP, 2 ** int(np.log2(max(1, len(scores) / k)) / 2))  # leaves k groups or more
        self.groups = scores.reshape(size, -1, scores.shape[1])
        self.minima = self.groups.min(axis=0)

    def pick(self, low: np.ndarray, high: np.ndarray) -> int:
        """Pick each score above its query's `low` and at most its `high`, and count them."""
        places = np.flatnonzero(self.minima <= np.where(high > low, high, -np.inf))
        self.group, self.query = np.divmod(places, len(high))
        if self.groups.flags.c_contiguous:  # the same scores, gathered in the order of memory
            scores = self.groups.reshape(len(self.groups), -1).take(places, axis=1)
        else:
            scores = self.groups[:, self.group, self.query]
        self.passed = (scores <= high[self.query]) & (scores > low[self.query])
        return int(np.count_nonzero(self.passed))

    def picked(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the row and the query of each picked score."""
        member, which = np.divmod(np.flatnonzero(self.passed), len(self.query) or 1)
        return member * len(self.minima) + self.group[which], self.query[which]
