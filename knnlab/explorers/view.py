"""What an explorer shows, as plain data. Places are (across, up), in the units of the axes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np


class Axis(NamedTuple):
    """`names`, where given, stand for the places 0, 1, 2, ... Every category gets its tick."""

    title: str
    start: float
    end: float
    kind: Literal["numbers", "integers", "categories"] = "numbers"
    names: Sequence[str] = ()

    def share(self, places: np.ndarray) -> np.ndarray:
        """Return how far along the axis each place lies, from 0 to 1."""
        return (places - self.start) / (self.end - self.start)

    def place(self, shares: np.ndarray) -> np.ndarray:
        return self.start + shares * (self.end - self.start)


class Dots(NamedTuple):
    """Markers. With `labels`, each has its class's shape and colour. `size` is in pixels."""

    places: np.ndarray
    size: float
    shape: str = "o"
    labels: np.ndarray | None = None


class Lines(NamedTuple):
    """Each item of `places` is a line through several places."""

    places: np.ndarray
    width: float = 1
    labels: np.ndarray | None = None


class Texts(NamedTuple):
    places: np.ndarray
    texts: Sequence[str]


class Regions(NamedTuple):
    """The class at each point of a square grid that spans the axes, lowest line first. -1: none."""

    labels: np.ndarray


Mark = Dots | Lines | Texts | Regions


@dataclass
class Panel:
    """A pair of axes. `marks` are drawn in order, and web/panel.css gives each name its look."""

    across: Axis
    up: Axis
    marks: dict[str, Mark]
    key: dict[str, str] = field(default_factory=dict)  # what some of the lines mean
    votes: Sequence[float] = ()  # for each class
    to_scale: bool = False  # a unit is as long across as up


class Thumbnail(NamedTuple):
    """A row as an image, with ink from 0 (white) to 1: in grey, or in three colours."""

    ink: np.ndarray
    label: int
    caption: Sequence[str]


class Tip(NamedTuple):
    """Words about the rows at a place in the first panel."""

    place: np.ndarray
    lines: Sequence[str]


@dataclass
class View:
    """One picture, with everything that it shows also in `findings`, as sentences."""

    headline: str
    classes: Sequence[str] = ()
    findings: Sequence[str] = ()
    panels: Sequence[Panel] = ()
    thumbnails: Sequence[Thumbnail] = ()
    table: Sequence[Sequence[str]] = ()  # headings first


def level_line(across: Axis, height: float) -> Lines:
    return Lines(np.array([[(across.start, height), (across.end, height)]]))


def upright_line(up: Axis, place: float) -> Lines:
    return Lines(np.array([[(place, up.start), (place, up.end)]]))


def joined(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return a straight line from each start to its end. Either may be a single place."""
    return np.stack(np.broadcast_arrays(starts, ends), axis=1)
