"""The seven steps of kNN, as lesson 2 gives them, one at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np

from knnlab.datasets import Dataset
from knnlab.distances import distance
from knnlab.explorers import controls
from knnlab.explorers.plane import Plane, chosen_features
from knnlab.explorers.space import ScaledPlane
from knnlab.explorers.star import StarExplorer
from knnlab.explorers.tables import open_table
from knnlab.explorers.view import (
    Axis,
    Dots,
    Lines,
    Mark,
    Panel,
    Regions,
    Texts,
    View,
    joined,
    level_line,
)
from knnlab.explorers.words import listed, outcome, star_is_at
from knnlab.messages import option, sentences, tr, translatable
from knnlab.search import TOLERANCE
from knnlab.voting import Rule

MOST_ROWS, MOST_NAMED = 200, 30
SIDE = 300  # points along each side of the shading
STEPS = {
    # Translators: the names of the seven steps. dist and maxdist are variables of the lab report.
    1: translatable("start with every distance at its maximum"),
    2: translatable("measure dist, from ★ to the next row"),
    3: translatable("find maxdist, the largest distance among the k best"),
    4: translatable("keep the row if dist < maxdist"),
    5: translatable("repeat steps 2 to 4 until every row is measured"),
    6: translatable("count the labels of the k best"),
    7: translatable("answer with the commonest label"),
}


class Moment(NamedTuple):
    """The state after one step: the row under test, the k best rows so far, and their radius."""

    step: int
    row: int | None
    best: list[int]
    radius: float
    message: str  # worded only when shown, since a drag works out hundreds of moments
    values: dict[str, Any]


def k_best(distances: np.ndarray, k: int, names: Sequence[str]) -> Iterator[Moment]:
    """Run steps 1 to 5."""
    best: list[int] = []
    radius = np.inf
    message = translatable("All {k} places are empty, so maxdist is infinite.")
    yield Moment(1, None, best, radius, message, {"k": k})
    for row, dist in enumerate(distances):
        values = {"row": names[row], "dist": dist, "maxdist": radius}
        yield Moment(
            2, row, best, radius, translatable("Row {row} is at dist = {dist:.4g}."), values
        )
        if len(best) < k:
            message = translatable("A place is still empty, so maxdist is infinite.")
            yield Moment(3, row, best, radius, message, values)
            best, message = [*best, row], translatable("Row {row} takes an empty place.")
        else:  # of several equally far rows, the latest is the first to go
            worst = max(kept for kept in best if distances[kept] >= radius * (1 - TOLERANCE))
            values["worst"] = names[worst]
            message = translatable("Row {worst} is at maxdist = {maxdist:.4g}.")
            yield Moment(3, row, best, radius, message, values)
            message = translatable(
                "{dist:.4g} is not less than {maxdist:.4g}, so row {row} is passed over."
            )
            if dist < radius * (1 - TOLERANCE):
                best = [kept for kept in best if kept != worst] + [row]
                message = translatable(
                    "{dist:.4g} < {maxdist:.4g}, so row {row} replaces row {worst}."
                )
        radius = distances[best].max() if len(best) == k else np.inf
        yield Moment(4, row, best, radius, message, values)
    message = translatable("All {n} rows are measured.")
    yield Moment(5, None, best, radius, message, {"n": len(distances)})


class StepExplorer(StarExplorer):
    quick_controls = ("moment", "k")

    def __init__(self, data: str | Dataset, point: Any, k: int, features: Any) -> None:
        self.table = open_table(data, MOST_ROWS)
        plane = Plane.of(self.table, *chosen_features(self.table, features))
        self.plane, self.star = plane.with_query(point)
        self.space = ScaledPlane(self.plane, None, Rule(ties="first"))
        self.grid = self.space.queries(self.plane.places(np.ones((SIDE, SIDE), dtype=bool)))

        last = 3 * len(plane.points) + 3
        moment = controls.slider(tr("progress"), 0, 0, last)
        moment.readout = False  # its number is not that of a step
        self.play = widgets.Play(max=last, interval=900 if last < 100 else 150)
        widgets.link((self.play, "value"), (moment, "value"))
        player = {
            "moment": moment,
            "back": controls.button(tr("Back"), lambda: setattr(moment, "value", moment.value - 1)),
            "next": controls.button(tr("Next"), lambda: setattr(moment, "value", moment.value + 1)),
            "player": widgets.Box([self.play]),
        }
        super().__init__({"k": controls.k_slider(k)}, player)

    def prepare(self, changed: str) -> None:
        self.limit("k", len(self.plane.points))

    def make_view(self, sharp: bool) -> View:
        return self._view_at(self["moment"])

    def view_to_save(self) -> View:
        """Step 1 shows little, so an unused explorer saves the last change to the k best."""
        if self.ever_changed:
            return self.view
        best = [moment.best for moment in self.moments]
        return self._view_at(best.index(best[-1]))

    def _view_at(self, position: int) -> View:
        plane, k, distances = self.plane.worded(), self["k"], self.space.distances(self.star)
        vote, fair = self.space.vote(self.star, k), self.space.vote(self.star, k, Rule())
        search = list(k_best(distances, k, plane.rows))
        self.moments = [*search, search[-1]._replace(step=6), search[-1]._replace(step=7)]
        moment = self.moments[position]
        if moment.step == 6:
            counted = listed([plane.classes[label] for label in vote.voters["label"]])
            words = tr("Their labels are {labels}.", labels=counted)
        elif moment.step == 7:
            words = outcome(vote, plane.classes, k)
        else:
            words = tr(moment.message, **moment.values)

        tie, extra = "", []
        if moment.step > 4 and (len(fair.voters) > k or vote.tied):
            extra = [row for row in fair.voters["row"] if row not in moment.best]
            tie = sentences(
                tr("There is a tie."),
                tr("The default rule, {ties}, settles it like this.", ties=option("ties", "fair")),
                outcome(fair, plane.classes, k),
            )
        if extra:
            rows = listed([plane.rows[row] for row in extra])
            tie = sentences(tie, tr("In diamonds: rows {rows}.", rows=rows))
        best = listed([plane.rows[row] for row in sorted(moment.best)])
        step = {"n": moment.step, "name": tr(STEPS[moment.step])}
        findings = [
            sentences(tr("Step {n}: {name}.", **step), words),
            sentences(
                star_is_at(plane.in_words(self.star)),
                tr("The k best rows so far, ringed and marked ▼: {rows}.", rows=best),
                tr("The shading and the dashed line show maxdist."),
            ),
            tie,
            sentences(*self.table.notes, plane.note()),
        ]
        panels = [self._map(moment, extra), self._bars(moment, distances)]
        return View(tr("Step {n} of 7: {name}", **step), plane.classes, findings, panels)

    def _map(self, moment: Moment, extra: list[int]) -> Panel:
        plane = self.plane.worded()
        dots, (across, up) = plane.dots(), plane.axes
        marks: dict[str, Mark] = {}
        if np.isfinite(moment.radius):
            inside = distance(self.grid, self.space.queries([self.star])) <= moment.radius
            marks["inside"] = Regions(np.where(inside, 0, -1).reshape(SIDE, SIDE))
        if moment.row is not None:
            marks["spokes"] = Lines(joined(self.star, plane.points[[moment.row]]), 2)
        marks["rows"] = dots
        marks["voters"] = Dots(plane.points[moment.best], dots.size + 8)
        marks["tied"] = Dots(plane.points[extra], dots.size + 8, "D")
        if len(plane.points) <= MOST_NAMED:
            marks["names"] = Texts(plane.points, plane.rows)
        marks["star"] = Dots(self.star[None], 22, "*")
        shape = (up.end - up.start) / (across.end - across.start)
        return Panel(across, up, marks, to_scale=1 / 3 < shape < 3)  # so that a circle is round

    def _bars(self, moment: Moment, distances: np.ndarray) -> Panel:
        n_rows = len(distances)
        across = Axis(tr("row"), -0.7, n_rows - 0.3, "integers", self.plane.rows)
        up = Axis(tr("dist, on the features drawn"), 0, 1.08 * distances.max() or 1)
        tops = np.column_stack([range(n_rows), distances])
        n_measured = n_rows if moment.step > 4 else 0
        if moment.row is not None:
            n_measured = moment.row + 1
        bars = joined(tops * (1, 0), tops)[:n_measured]
        marks: dict[str, Mark] = {
            "bars": Lines(bars, min(16, 220 / n_rows), self.plane.labels[:n_measured]),
            "kept": Dots(tops[moment.best], 9, "v"),
        }
        if np.isfinite(moment.radius):
            marks["radius"] = level_line(across, moment.radius)
        return Panel(across, up, marks)
