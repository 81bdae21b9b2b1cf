"""The title and the marks in a heading such as "Ties (2.5 marks)", in any language."""

import re
import unicodedata

from knnlab.messages import tr
from knnteach.source.cells import TAG, SourceCell

HEADING = re.compile(r"(?m)^#+ +(?P<title>.*?) *[(（](?P<marks>[^()（）\n]*)[)）] *$")
MARKS = re.compile(r"(\D*?)(\d+(?:[.,]\d+)?)(?:/([1-9]\d*))?(\D*)")


def read_marks(text: str) -> tuple[float, str] | None:
    """Return the number and the word for marks in text such as "2.5 marks" or "1/2 分"."""
    found = MARKS.fullmatch(unicodedata.normalize("NFKC", text).replace("⁄", "/"))
    if not found or found[1].endswith(("-", ".", "−")):
        return None
    marks = float(found[2].replace(",", ".")) / int(found[3] or 1)
    word = (found[1] + found[4]).strip().removesuffix("s")
    return int(marks) if marks.is_integer() else marks, word


def _heading(cell: SourceCell) -> tuple[str, float, str] | None:
    """Return the title, the marks and the word for marks of a cell's first heading to have them."""
    for heading in HEADING.finditer(TAG.sub("", cell.text)):
        if marks := read_marks(heading["marks"]):
            return heading["title"], *marks
    return None


def title_and_marks(cell: SourceCell) -> tuple[str, float]:
    heading = _heading(cell)
    if not heading or not heading[1]:
        raise cell.fault(
            tr("It needs a heading that ends with its marks, as in ## Title (2.5 marks).")
        )
    return heading[:2]


def check_headings(cells: list[SourceCell]) -> None:
    """Refuse a heading that promises marks, in the same word as the others, but has no tag."""
    headings = {cell: _heading(cell) for cell in cells if not cell.is_code}
    tagged = [cell for cell in headings if cell.tags.keys() & {"exercise", "question"}]
    words = {heading[2] for cell in tagged if (heading := headings[cell])} - {""}
    for cell, heading in headings.items():
        if heading and heading[2] in words and cell not in tagged and "instructor" not in cell.tags:
            raise cell.fault(
                tr("It has marks, but no <!-- exercise: name --> or <!-- question: 1 -->.")
            )
