"""The view of the k explorer and the playground: regions and voters, beside accuracy against k."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knnlab.explorers.space import ScaledPlane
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
    upright_line,
)
from knnlab.explorers.words import labelled, listed, outcome, star_is_at, with_semicolons
from knnlab.messages import sentences, tr


class Curve(NamedTuple):
    """The accuracy at k = 1, 2, 3, ..."""

    name: str
    scores: list[float]

    @classmethod
    def of(cls, name: str, correct: np.ndarray) -> "Curve":
        """`correct` has a line for each row, and a column for each k."""
        return cls(name, correct.mean(axis=0).tolist())


def regions_view(
    space: ScaledPlane, curves: dict[str, Curve], notes: Sequence[str], star: np.ndarray, k: int,
    sharp: bool = True,
) -> View:  # fmt: skip
    plane, vote = space.plane.worded(), space.vote(star, k)
    rows, dots = vote.voters["row"].to_numpy(), plane.dots()
    rings, counts = np.unique(plane.points[rows], axis=0, return_counts=True)
    grid = space.regions(k, sharp)
    marks: dict[str, Mark] = {
        "regions": Regions(grid),
        "spokes": Lines(joined(star, rings), 0.8),
        "rows": dots,
        "voters": Dots(rings, dots.size + 6),
        "stacked": Texts(rings[counts > 1], [f"×{count}" for count in counts[counts > 1]]),
        "star": Dots(star[None], 22, "*"),
    }
    votes = np.bincount(vote.voters["label"], vote.voters["vote"]).tolist()

    names = listed([plane.rows[n] for n in rows])
    voters = tr("Rows that vote, ringed, nearest first: {rows}.", rows=names)
    if len(rings) < len(rows):
        stacked = tr("A ring marked × holds that many voters, on top of each other.")
        voters = sentences(voters, stacked)
    findings = [
        sentences(star_is_at(plane.in_words(star)), outcome(vote, plane.classes, k)),
        voters,
    ]
    areas = np.bincount(grid.ravel(), minlength=len(plane.classes))
    if lost := [plane.classes[label] for label in np.unique(plane.labels) if not areas[label]]:
        findings.append(
            tr("Classes with no region in the picture: {classes}.", classes=listed(lost))
        )
    panels = [Panel(plane.axes[0], plane.axes[1], marks, votes=votes)]
    if curves:
        if k > len(curves["held-out"].scores):
            score = tr("With a row held out, too few are left to score k = {k}.", k=k)
        else:
            scores = [labelled(name, f"{scores[k - 1]:.3f}") for name, scores in curves.values()]
            score = tr("Accuracy at k = {k}, {scores}.", k=k, scores=with_semicolons(scores))
        findings.append(score)
        findings.append(peak(curves["held-out"].scores))
        panels.append(curves_panel(curves, k))
    headline = tr("k = {k}: ★ is {label}", k=k, label=plane.classes[vote.verdict])
    return View(headline, plane.classes, [*findings, sentences(*notes)], panels)


def peak(scores: list[float]) -> str:
    k = int(np.argmax(scores)) + 1
    if k == len(scores):
        where = tr("The solid curve peaks at k = {k}, the last tried.", k=k)
    else:
        where = tr("The solid curve peaks at k = {k}.", k=k)
    return sentences(where, tr("A score picked from a peak has an optimistic bias."))


def curves_panel(curves: dict[str, Curve], k: int) -> Panel:
    heights = np.array([curve.scores for curve in curves.values()])
    ks = np.arange(1, heights.shape[1] + 1)
    across = Axis(tr("k (neighbours)"), 0.5, max(ks[-1], k) + 0.5, "integers")
    up = Axis(tr("accuracy"), max(-0.01, heights.min() - 0.04), 1.01)
    marks: dict[str, Mark] = {"chosen-k": upright_line(up, k)}
    for mark, scores in zip(curves, heights, strict=True):
        marks[mark] = Lines(np.column_stack([ks, scores])[None], 2.5)
    if k in ks:
        marks["scores"] = Dots(np.array([(k, score) for score in heights[:, k - 1]]), 7)
    return Panel(across, up, marks, key={mark: curve.name for mark, curve in curves.items()})
