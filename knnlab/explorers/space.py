"""A plane with a way to measure and vote in it: a query's voters, and the decision regions."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from knnlab.distances import distance
from knnlab.explanation import Explanation, explain
from knnlab.explorers.plane import Plane
from knnlab.fast import verdicts
from knnlab.preprocessing import Preprocessor
from knnlab.voting import Rule

COARSEST, FINEST = 49, 385  # points along each side of the grid
QUICK, SHARP = 45_000, 600_000  # the most neighbours that one halving may search for


def verdicts_on_copies(
    known: np.ndarray, labels: np.ndarray, queries: np.ndarray, ks: Sequence[int], rule: Rule
) -> np.ndarray:
    """Return the winning classes by query and k, with one vote for all the copies of a query."""
    distinct, position = np.unique(queries, axis=0, return_inverse=True)
    return verdicts(known, labels, distinct, ks, rule)[position.ravel()]


class ScaledPlane:
    def __init__(self, plane: Plane, preprocess: str | None, rule: Rule) -> None:
        self.plane, self.preprocess, self.rule = plane, preprocess, rule
        self.preprocessor = Preprocessor(preprocess)
        self.known = self.preprocessor.fit_transform(plane.values_at(plane.points))
        self.grids: dict[int, np.ndarray] = {}  # the finest regions so far, for each k

    def queries(self, places: Any) -> np.ndarray:
        return self.preprocessor.transform(self.plane.values_at(places))

    def distances(self, place: np.ndarray) -> np.ndarray:
        """Return the distance from a place to every row."""
        return distance(self.known, self.queries([place]), self.rule.metric)

    def vote(self, place: np.ndarray, k: int, rule: Rule | None = None) -> Explanation:
        """Return the vote at a place. Its labels are positions in the plane's `classes`."""
        return explain(self.known, self.plane.labels, self.queries([place]), k, rule or self.rule)

    def start_grids(self, ks: Sequence[int]) -> None:
        """Search the coarsest grid, once for all these values of k that have none yet."""
        if ks := [k for k in ks if k not in self.grids]:
            winners = self._winners(np.ones((COARSEST, COARSEST), dtype=bool), ks)
            self.grids.update(zip(ks, winners.reshape(-1, COARSEST, COARSEST), strict=True))

    def regions(self, k: int, sharp: bool) -> np.ndarray:
        """Return the winning class at each point of a grid, lowest line first.

        A fine grid is too slow to search whole. So a coarse one is searched, and then only the
        cells that hold a border or a row are halved, for as long as that is quick.
        """
        self.start_grids([k])
        grid = self.grids[k]
        while len(grid) < FINEST:
            unsure = self._unsure(grid)
            if unsure.sum() * (k + 5) > (SHARP if sharp else QUICK):
                break
            grid = grid.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
            grid[unsure] = self._winners(unsure, [k])[0]
        self.grids[k] = grid
        return grid

    def _unsure(self, grid: np.ndarray) -> np.ndarray:
        """Return which points of a grid twice as fine can't be told from this one."""
        cells, corner = len(grid) - 1, grid[:-1, :-1]
        mixed = (corner != grid[1:, :-1]) | (corner != grid[:-1, 1:]) | (corner != grid[1:, 1:])
        (across, up), points = self.plane.axes, self.plane.points
        lines = (cells * up.share(points[:, 1])).astype(int).clip(0, cells - 1)
        columns = (cells * across.share(points[:, 0])).astype(int).clip(0, cells - 1)
        mixed[lines, columns] = True  # a row may have an island round it
        if (up.names and not across.names) or self.plane.n_features == 1:  # or a whole stripe
            mixed[:, columns] = True
        elif across.names and not up.names:
            mixed[lines] = True
        unsure = np.zeros((2 * cells + 1, 2 * cells + 1), dtype=bool)
        for line, column in product(range(3), repeat=2):
            unsure[line::2, column::2][:cells, :cells] |= mixed
        unsure[::2, ::2] = False
        return unsure

    def _winners(self, wanted: np.ndarray, ks: Sequence[int]) -> np.ndarray:
        queries = self.queries(self.plane.places(wanted))
        # A few bins make nearly all the grid's points copies.
        search = verdicts_on_copies if self.preprocess == "discretize" else verdicts
        return search(self.known, self.plane.labels, queries, ks, self.rule).T.astype(np.int16)
