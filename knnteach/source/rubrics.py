"""A question's rubric, which follows <!-- rubric --> in the cell of its model answer."""

import re
from dataclasses import dataclass, field
from math import isclose

from knnlab.messages import tr
from knnteach.source.cells import TAG, SourceCell
from knnteach.source.headings import read_marks

BULLET = r"(?:[-*+]|\d+[.)]) +"
POINT = re.compile(r"(?P<text>.+?) *[(（](?P<marks>[^()（）]*)[)）][.。]?")


@dataclass
class Rubric:
    """The marks for each point that an answer may make, and advice such as what is not enough."""

    points: dict[str, float] = field(default_factory=dict)
    advice: str = ""


def model_answer_and_rubric(cell: SourceCell, marks: float) -> tuple[str, Rubric]:
    """Read the cell that answers a question of so many marks."""
    tag = next((one for one in TAG.finditer(cell.text) if one[1].lower() == "rubric"), None)
    if not tag:
        return TAG.sub("", cell.text).strip(), Rubric()
    model, text = (TAG.sub("", part).strip() for part in cell.text.split(tag[0]))
    # The list ends at the first line that is neither an item nor indented.
    items, *advice = re.split(rf"(?m)^(?!{BULLET})(?=\S)", text, maxsplit=1)
    points = dict(_point(item, cell) for item in re.split(rf"(?m)^{BULLET}", items)[1:])
    total = sum(points.values())
    if not isclose(total, marks):
        raise cell.fault(
            tr(
                "The points of its rubric add up to {total:g}, but the question has {marks:g}. "
                "List each point once, straight after <!-- rubric -->, with marks that add up.",
                total=total,
                marks=marks,
            )
        )
    return model, Rubric(points, "".join(advice))


def _point(item: str, cell: SourceCell) -> tuple[str, float]:
    line = " ".join(item.split())
    if (point := POINT.fullmatch(line)) and (marks := read_marks(point["marks"])):
        return point["text"], marks[0]
    raise cell.fault(
        tr(
            "The rubric's point {point!r} must end with its marks, as in (1 mark). Indent any "
            "further lines of a point.",
            point=line,
        )
    )
