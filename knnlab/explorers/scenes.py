"""The points that the playground starts from. Each scene shows one way in which kNN can fail."""

from itertools import count
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from knnlab.explorers.view import Axis
from knnlab.messages import tr

SUFFIX = ".scene"
Label = Literal["A", "B", "C"]
CLASSES: tuple[Label, ...] = ("A", "B", "C")
SQUARE = (Axis("x1", 0, 10), Axis("x2", 0, 10))


class Scene(msgspec.Struct):
    """A kept scene's file holds this, as JSON."""

    axes: tuple[Axis, Axis]
    points: list[tuple[tuple[float, float], Label]]
    star: tuple[float, float]


def cloud(n_points: int, middle: tuple[float, float], radius: tuple[float, float]) -> np.ndarray:
    """Return points spread evenly over an ellipse, as the seeds of a sunflower are."""
    order = np.arange(n_points)
    angle, reach = order * np.pi * (3 - 5**0.5), np.sqrt((order + 0.5) / n_points)
    return middle + np.column_stack([np.cos(angle), np.sin(angle)]) * reach[:, None] * radius


def scene(axes: tuple[Axis, Axis], star: tuple[float, float], *classes: np.ndarray) -> Scene:
    labelled = zip(classes, CLASSES, strict=False)
    return Scene(axes, [(at, label) for places, label in labelled for at in places.tolist()], star)


# Scenes are option values, and their axes name the columns of `Playground.dataset()`.
SCENES = {  # not a message
    "outlier": scene(
        SQUARE,
        (3.2, 4.7),
        cloud(15, (3, 4), (2.4, 3.2)),
        np.vstack([cloud(14, (7.7, 6), (1.8, 3.2)), [(2.9, 4.7)]]),
    ),
    "small class": scene(
        SQUARE,
        (3.3, 8.1),
        cloud(18, (2.7, 4), (2.1, 3.2)),
        cloud(18, (7.5, 3.4), (2, 2.8)),
        cloud(4, (3.2, 8.4), (0.9, 0.9)),
    ),
    "two scales": scene(
        (Axis("age (years)", 15, 75), Axis("income (dollars)", 10_000, 100_000)),
        (26, 56_500),
        cloud(16, (31, 53_000), (11, 38_000)),
        cloud(16, (58, 57_000), (11, 38_000)),
    ),
    "empty": scene(SQUARE, (5, 5)),
}


def write_scene(scene: Scene, folder: Path) -> Path:
    """Write a scene under the first name that is not taken, and return its path."""
    numbered = (folder / f"playground-{number}{SUFFIX}" for number in count(1))
    path = next(path for path in numbered if not path.exists())
    with path.open("xb") as file:
        file.write(msgspec.json.encode(scene))
    return path


def read_scene(path: Path) -> Scene:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=Scene)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise ValueError(
            tr("{path} is missing or damaged. Choose a file that 'Keep scene' wrote.", path=path)
        ) from error
