"""An explorer with a query, ★, that the pointer and the arrow keys move among the rows."""

from collections.abc import Collection

import numpy as np

from knnlab.datasets.names import meaning
from knnlab.explorers.base import Explorer
from knnlab.explorers.plane import Plane, step
from knnlab.explorers.space import ScaledPlane
from knnlab.explorers.view import Tip
from knnlab.explorers.words import row_and_label
from knnlab.messages import tr

ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowDown": (0, -1), "ArrowUp": (0, 1)}
MOST_IN_TIP = 4  # of the rows at one place


class StarExplorer(Explorer):
    keys: Collection[str] = (*ARROWS, "n", "p")
    plane: Plane
    space: ScaledPlane
    star: np.ndarray

    def help(self) -> str:
        return tr(
            "Click or drag to move ★, and point at a row to read it. Keys: the arrows move ★ "
            "(farther with Shift); n and p go to the next and previous row, nearest first."
        )

    def touch(self, action: str, place: np.ndarray, reach: np.ndarray) -> None:
        if action == "point":
            self.pointed = self.rows_near(place, reach)
        else:
            self.move_star(place)

    def press_key(self, key: str, shift: bool) -> None:
        if key in ARROWS:
            self.move_star(self.star + self.nudge(key, shift))
        elif len(self.plane.points):
            order = np.argsort(self.space.distances(self.star), kind="stable").tolist()
            if key == "p":
                order.reverse()
            following = order.index(self.pointed[0]) + 1 if self.pointed else 0
            self.pointed = [order[following % len(order)]]

    def move_star(self, place: np.ndarray) -> None:
        self.star, self.pointed, self.stale = self.plane.rounded(place), [], True

    def nudge(self, key: str, shift: bool) -> np.ndarray:
        steps = np.array([step(axis) for axis in self.plane.axes])
        return steps * ARROWS[key] * (10 if shift else 1)

    def rows_near(self, place: np.ndarray, reach: np.ndarray) -> list[int]:
        """Return the row drawn nearest to a place, if it is within reach, and any beneath it."""
        on_screen = np.hypot(*((self.plane.points - place) / reach).T)
        return np.flatnonzero(on_screen == on_screen.min(initial=1)).tolist()

    def tip(self) -> Tip:
        plane, first = self.plane.worded(), self.pointed[0]
        rows = self.pointed[:MOST_IN_TIP]
        lines = [row_and_label(plane.rows[row], plane.classes[plane.labels[row]]) for row in rows]
        if len(self.pointed) > len(rows):
            lines.append(tr("More rows at this place: {n}.", n=len(self.pointed) - len(rows)))
        values = plane.in_words(plane.points[first], plane.missing[first])
        # Translators: a row's features, such as "x1 = 2, x2 = 5", and a full stop.
        lines.append(tr("{values}.", values=values))
        dist, method = self.space.distances(self.star)[first], self.space.preprocess
        if method:
            method = meaning(method)
            lines.append(tr("Distance to ★ after {method}: {dist:.4g}.", method=method, dist=dist))
        else:
            lines.append(tr("Distance to ★: {dist:.4g}.", dist=dist))
        return Tip(plane.points[first], lines)
