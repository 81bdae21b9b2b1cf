"""Draw a student's notebook as HTML that is safe in a teacher's page. `work.css` styles it.

It runs no script, fetches nothing, links nowhere and has no styles or classes of her choosing.
Each cell stays inside a frame, so a page should put the teacher's words outside the frames.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import nbformat
import nh3
from markupsafe import Markup
from nbformat.v4.rwbase import rejoin_lines

from knnlab.export.cells import PASSING, shown_cell
from knnlab.export.document import TEMPLATES
from knnlab.export.markup import INLINE_PICTURE, PICTURES, Bundle, Renderer
from knnlab.messages import tr
from knnteach.cells import Cell, notebook_cells
from knnteach.intake.written import DATA_URL
from knnteach.outcomes import NotGraded

LONGEST_TEXT = 20_000  # characters of a cell or of an output, pictures aside
LONGEST_TABLE = 200_000  # characters of an HTML output
MOST_CELLS, MOST_TAGS = 2_000, 100_000  # in a notebook. What comes later is left plain
MOST_FORMATTED = 300_000  # characters of Markdown and code in a notebook. The rest is left plain
MOST_OUTPUTS = 200  # of a cell
LARGEST = 30_000_000  # characters in a notebook, with its pictures
MATHML = {"math", "merror", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot"}
MATHML |= {"mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd"}
MATHML |= {"mtext", "mtr", "munder", "munderover"}
LAYOUT = {"colspan", "rowspan", "start", "display", "displaystyle", "mathvariant", "columnalign"}
LAYOUT |= {"accent", "fence", "form", "linethickness", "lspace", "rspace", "stretchy", "width"}
ALLOWED: dict[str, Any] = {
    "tags": (nh3.ALLOWED_TAGS | MATHML) - {"a", "area", "map", "details", "summary"},
    "clean_content_tags": {"script", "style", "svg"},
    "attributes": {"*": LAYOUT, "img": {"src", "alt"}},
}
# Python's own parser takes minutes over some broken HTML, so it gets only what this has mended.
TIDIER = nh3.Cleaner(**ALLOWED, url_schemes={"attachment", "data", "file", "http", "https"})
SANITISER = nh3.Cleaner(
    **ALLOWED,
    attribute_filter=lambda _, name, value: (
        None if name == "src" and not DATA_URL.fullmatch(value) else value
    ),
    allowed_classes={"span": {"missing"}},
    url_schemes={"data"},
)
MAY_HOLD_PICTURE = re.compile(r"(?i)!\[|<img")
FRAME = Markup('<div class="work">{}</div>')  # not a message
NOTE = Markup('<p class="missing">{}</p>')  # not a message


@dataclass(frozen=True)
class DrawnCell:
    cell: Cell
    html: Markup


@dataclass
class WorkRenderer(Renderer):
    """Sanitises what it converts, and takes pictures from her own files, never from the disk."""

    folder: Path = Path()
    widgets: Mapping[Any, Any] = field(default_factory=dict)
    deepest: float = 100  # levels of nested HTML
    files: Mapping[str, bytes] = field(default_factory=dict)
    size: int = 0  # of what has been drawn
    tags: int = 0

    def markdown(self, text: str, attachments: Mapping[str, Bundle] | None = None) -> Markup:
        if not MAY_HOLD_PICTURE.search(text):
            return _without_pictures(text) if self.takes(text) else _plain(text)
        return Markup(SANITISER.clean(super().markdown(text, attachments)))

    def html(self, html: str) -> Markup:
        return Markup(SANITISER.clean(super().html(html)))

    def tidied(self, html: str) -> str:
        self.tags += html.count("<")
        if self.tags > MOST_TAGS:
            raise ValueError
        return TIDIER.clean(html)

    def picture(self, address: str, attachments: Mapping[str, Bundle]) -> str:
        if self.size > LARGEST:  # she may show one large picture many times
            raise ValueError
        url = super().picture(address, attachments)
        self.size += len(url)
        return url

    def read(self, path: Path) -> bytes:
        if path.as_posix() not in self.files:
            raise FileNotFoundError
        return self.files[path.as_posix()]


@lru_cache(maxsize=512)
def _without_pictures(text: str) -> Markup:
    """Draw Markdown that has no picture. It is cached, since a whole class has the same cells.

    No translated message can be in it, as only a missing picture adds one.
    """
    return Markup(SANITISER.clean(Renderer.markdown(WorkRenderer(), text)))


def drawn_cells(notebook: bytes, files: Mapping[str, bytes]) -> list[DrawnCell]:
    """Return each cell with its saved outputs. What is damaged or too long is cut, with a note."""
    try:
        cells = notebook_cells(notebook)
    except NotGraded:
        return [DrawnCell(Cell(1, "", "raw", ""), FRAME.format(_cut_note()))]
    renderer, drawn = WorkRenderer(files=files, room=MOST_FORMATTED), []
    for cell, stored in zip(cells, json.loads(notebook)["cells"], strict=True):
        size = renderer.size
        html = _drawn(cell, stored.get("outputs"), renderer) if cell.number <= MOST_CELLS else None
        if html is None or size + len(html) > LARGEST:
            html = _plain(cell.text) + _cut_note()
        renderer.size = max(renderer.size, size + len(html))
        drawn.append(DrawnCell(cell, FRAME.format(html) if html else html))
    return drawn


def drawn_text(markdown: str) -> Markup:
    """Return Markdown, such as a question or an answer, with its formulas drawn."""
    html = _drawn(Cell(1, "", "markdown", markdown), [], WorkRenderer())
    return FRAME.format(_plain(markdown) if html is None else html)


def _drawn(cell: Cell, outputs: Any, renderer: WorkRenderer) -> Markup | None:
    """Return a cell's HTML, or None if it can't be drawn."""
    stored = {"cell_type": cell.type, "source": cell.text, "attachments": cell.attachments}
    try:
        stored |= {"metadata": {}, "outputs": outputs or []}
        (node,) = rejoin_lines(nbformat.from_dict({"cells": [stored]})).cells
        cuts = [_cut(node, "source"), len(node.outputs) > MOST_OUTPUTS]
        del node.outputs[MOST_OUTPUTS:]
        for output in node.outputs:
            # An explorer's metadata would have its every picture worked out again.
            output.metadata = dict.fromkeys({PASSING} & set(output.get("metadata", {})))
            texts = output.get("data", {}).keys() - PICTURES.values()
            cuts += [_cut(output.data, media_type) for media_type in texts]
            cuts += [_cut(output, "text"), _cut(output, "evalue")]
        shown = shown_cell(node, renderer)
        parts: Any = TEMPLATES.get_template("parts.html").module
        html = parts.prose(shown) + parts.code(shown.code) + parts.outputs(shown)
    except Exception:  # a file made by hand can hold anything, anywhere
        return None
    html = Markup(html.encode(errors="replace").decode().strip())
    return html + _cut_note() if any(cuts) else html


def _cut(holder: dict[str, Any], key: str) -> bool:
    """Shorten a text in place if it is too long, and say whether it was."""
    text, longest = holder.get(key), LONGEST_TABLE if key == "text/html" else LONGEST_TEXT
    if not isinstance(text, str) or len(words := INLINE_PICTURE.sub("", text)) <= longest:
        return False
    holder[key] = words[:longest]
    return True


def _plain(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text[:LONGEST_TEXT])


def _cut_note() -> Markup:
    return NOTE.format(tr("Part of this is too long or damaged, and is not shown."))
