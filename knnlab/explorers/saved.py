"""From an explorer's saved output to a page that needs no Python.

A picture for every k would make a notebook large. So the k explorer saves what it drew from,
in its output's metadata, and the pictures are worked out when the notebook is exported.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from knnlab.explorers.base import METADATA
from knnlab.explorers.controls import LARGEST_K
from knnlab.explorers.drawing import draw
from knnlab.explorers.plane import Plane
from knnlab.explorers.regions import Curve, regions_view
from knnlab.explorers.space import ScaledPlane
from knnlab.explorers.view import Axis
from knnlab.voting import Rule

LONGEST_RECORD = 1_000_000  # letters; the explorer's 2,000 rows take about a tenth of this


def k_record(
    space: ScaledPlane, curves: dict[str, Curve], notes: Sequence[str], star: np.ndarray, k: int,
    settings: str,
) -> dict[str, str]:  # fmt: skip
    """Return the record as one string, since a notebook gives each item of a list its own line."""
    record = {
        "plane": vars(space.plane),
        "preprocess": space.preprocess,
        "rule": asdict(space.rule),
        "curves": curves,
        "notes": notes,
        "star": star,
        "k": k,
        "settings": settings,
    }
    return {"record": json.dumps(record, default=np.ndarray.tolist, separators=(",", ":"))}


def frames(text: str) -> str:
    """Return a slider, and the recorded picture at every k."""
    record = json.loads(text)
    parts = record["plane"]
    parts["axes"] = [Axis(*axis) for axis in parts["axes"]]
    parts |= {name: np.array(parts[name]) for name in ("points", "labels", "missing")}
    space = ScaledPlane(Plane(**parts), record["preprocess"], Rule(**record["rule"]))
    curves = {mark: Curve(*curve) for mark, curve in record["curves"].items()}
    star, most_k = np.array(record["star"]), min(len(curves["held-out"].scores), LARGEST_K)
    views = [regions_view(space, curves, record["notes"], star, k + 1) for k in range(most_k)]
    return draw("frames", views, record["k"], record["settings"])


def exported(output: Mapping[str, Any]) -> str | None:
    """Return the HTML that a notebook output becomes in an export, or None if it isn't ours."""
    about = output.get("metadata", {}).get(METADATA)
    if about is None:
        return None
    with suppress(LookupError, TypeError, ValueError):  # another explorer, or a damaged record
        if len(about["record"]) <= LONGEST_RECORD:
            return frames(about["record"])
    return "".join(output["data"].get("text/html", ""))
