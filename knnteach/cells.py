"""The cells of a notebook that was handed in."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from knnteach.outcomes import NotGraded, Problem, ProblemKind
from knnteach.source import Source


@dataclass(frozen=True)
class Cell:
    """One cell. `number` counts from 1, and `printed` is the text that was saved below it."""

    number: int
    id: str
    type: str
    text: str
    printed: str = ""
    attachments: dict[str, dict[str, Any]] = field(default_factory=dict)


def notebook_cells(notebook: bytes) -> list[Cell]:
    """Return the cells of a notebook file, or raise NotGraded."""
    try:
        stored = json.loads(notebook)["cells"]
        return [_cell(number, cell) for number, cell in enumerate(stored, 1)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise NotGraded(Problem(ProblemKind.DAMAGED)) from None


@lru_cache(maxsize=8)
def handout_cells(source: Source) -> list[Cell]:
    return [_cell(number, cell) for number, cell in enumerate(source.handout()["cells"], 1)]


def edition_of(cells: list[Cell], source: Source) -> Source:
    """Return the edition with most lines in her notebook. A tie goes to the teacher's language."""
    hers = {line for cell in cells for line in cell.text.splitlines()}

    def lines_shared(edition: Source) -> int:
        given = {line for cell in handout_cells(edition) for line in cell.text.splitlines()}
        return len(hers & given)

    return max([source.translated, *source.editions.values()], key=lines_shared)


def handout_for(cells: list[Cell], source: Source) -> list[Cell]:
    """Return the cells that a student was given, in her own language."""
    return handout_cells(edition_of(cells, source))


def _cell(number: int, stored: dict) -> Cell:
    streams = [one for one in stored.get("outputs") or [] if one.get("name") == "stdout"]
    return Cell(
        number,
        id=str(stored.get("id", "")),
        type=str(stored["cell_type"]),
        text=_text(stored["source"]),
        printed="".join(_text(stream["text"]) for stream in streams),
        attachments=dict(stored.get("attachments") or {}),
    )


def _text(stored: str | list[str]) -> str:
    """Return text that a notebook stores whole or as lines, less half characters."""
    return "".join(stored).replace("\r\n", "\n").encode(errors="replace").decode()
