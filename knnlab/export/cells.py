"""Decide what each cell of a notebook shows, as pieces of HTML for the templates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from knnlab.export.markup import Renderer, stored_picture
from knnlab.export.solutions import blanked, has_solution, worked
from knnlab.messages import tr
from knnlab.questions import LESSONS, QUIZ_METADATA

WIDGET = "application/vnd.jupyter.widget-view+json"
PASSING = "knnlab-passing"  # in the metadata of a temporary output, which exports leave out
NBVAL_COMMENT = re.compile(r"^[ \t]*# *NBVAL_\w+.*\n?|[ \t]+# *NBVAL_\w+ *$", re.MULTILINE)
PROGRESS_BAR = re.compile(r"\[[\d:]+(<[\d:?]+)?, +[\d.?]+ ?(\w+/s|s/\w+)[^\]]*\]")  # tqdm's times
PROGRESS_WIDGET = re.compile(rf"Progress\(|{PROGRESS_BAR.pattern}")
INTERACTIVE = re.compile(r"application/vnd\.")  # the media types of widgets, Plotly, Vega, ...
QUIZ_CALL = re.compile(r"(?m)^quiz\( *(?:lesson *= *)?(\d\d?) *\)")
ANSI = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")  # a terminal's colours and movements
VISIBLE = re.compile(r"<img|<svg|(?<!<style)(^|>)\s*[^<\s]")
PRINTED = Markup('<pre class="{}">{}</pre>')  # not a message
BLOCK = Markup('<div class="{}">{}</div>')  # not a message
PICTURE = Markup('<img class="figure" alt="{}"{} src="{}">')  # not a message


@dataclass
class ShownCell:
    """What a reader sees of one cell."""

    prose: Markup | None
    code: Markup | None
    blank: Markup | None  # a task's code, with its answer taken out
    outputs: list[Markup]
    tags: list[str]
    slide_type: str
    quiz: int | None  # the lesson whose quiz a page shows under the cell


def shown_cell(cell: NotebookNode, renderer: Renderer) -> ShownCell:
    """Return what a cell shows."""
    prose = code = blank = None
    outputs: list[Markup | None] = []
    if cell.cell_type == "markdown":
        prose = renderer.markdown(cell.source, cell.get("attachments"))
    elif cell.cell_type == "code":
        code = _highlighted(worked(cell.source), renderer)
        blank = _highlighted(blanked(cell.source), renderer) if has_solution(cell.source) else None
        outputs = [*_shown_outputs(cell.outputs, renderer)]
    else:
        outputs = [_text(cell.source)]
    tags = cell.metadata.get("tags", [])
    slide_type = cell.metadata.get("slideshow", {}).get("slide_type") or "-"
    shown = [output for output in outputs if output]
    return ShownCell(prose, code, blank, shown, tags, slide_type, lesson_quizzed(cell))


def lesson_quizzed(cell: NotebookNode) -> int | None:
    """Return the lesson whose quiz a cell holds: by its code, or else by its output."""
    if cell.cell_type != "code":
        return None
    called = QUIZ_CALL.findall(cell.source) if "knnlab.questions" in cell.source else []
    stored = [output.get("metadata", {}).get(QUIZ_METADATA) for output in cell.outputs]
    return next((lesson for lesson in [*map(int, called), *stored] if lesson in LESSONS), None)


def _highlighted(code: str, renderer: Renderer) -> Markup | None:
    code = NBVAL_COMMENT.sub("", code)
    if not code.strip():
        return None
    if not renderer.takes(code):
        return Markup.escape(code)
    return _coloured(code)


@lru_cache(maxsize=512)  # a class's notebooks share most of their code
def _coloured(code: str) -> Markup:
    return Markup(highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)))


def _shown_outputs(outputs: list[NotebookNode], renderer: Renderer) -> Iterator[Markup | None]:
    for stream, run in groupby(outputs, lambda output: output.get("name")):
        if stream:  # printed text, in the pieces in which it happened to arrive
            yield _text("".join(output.text for output in run))
            continue
        for output in run:
            model = output.get("data", {}).get(WIDGET, {}).get("model_id")
            if captured := _captured(model, renderer):
                yield from _shown_outputs(captured, renderer)
            else:
                yield _shown_output(output, renderer)


def _captured(model: str | None, renderer: Renderer) -> list[NotebookNode]:
    """Return the outputs that a widget and those inside it had captured."""
    state = renderer.widgets.get(model, {}).get("state", {})
    inside = [child.removeprefix("IPY_MODEL_") for child in state.get("children", [])]
    theirs = [output for child in inside for output in _captured(child, renderer)]
    return state.get("outputs", []) + theirs


def _shown_output(output: NotebookNode, renderer: Renderer) -> Markup | None:
    if output.output_type == "error":
        error = ANSI.sub("", f"{output.ename}: {output.evalue}")
        return PRINTED.format("output error", error)  # not a message
    if PASSING in output.metadata or QUIZ_METADATA in output.metadata:
        return None
    if output.metadata:
        from knnlab.explorers.saved import exported  # which takes seconds, so only when needed

        if (explorer := exported(output)) is not None:
            return BLOCK.format("explorer", renderer.html(explorer)) if explorer else None
    return _richest(output.data, output.metadata, renderer)


def _richest(data: dict[str, Any], metadata: dict[str, Any], renderer: Renderer) -> Markup | None:
    """Choose among the forms in which an output was stored."""
    if url := stored_picture(data):
        width = metadata.get("image/png", {}).get("width")
        size = Markup(' width="{}"').format(width) if width else ""
        return PICTURE.format(data.get("text/plain", ""), size, url)
    if "text/html" in data:
        html = renderer.html(data["text/html"])
        is_drawn_by_script = "<script" in data["text/html"] and not VISIBLE.search(html)
        return _left_out(renderer) if is_drawn_by_script else BLOCK.format("output", html)
    for media_type in "text/markdown", "text/latex":
        if media_type in data:
            return BLOCK.format("output", renderer.markdown(data[media_type]))
    text = data.get("text/plain", "")
    if "application/javascript" in data or (WIDGET in data and PROGRESS_WIDGET.search(text)):
        return None  # its text is only the name of an object
    return _left_out(renderer) if any(map(INTERACTIVE.match, data)) else _text(text)


def _left_out(renderer: Renderer) -> Markup:
    note = tr("A widget or an interactive chart is left out. Draw it as an ordinary figure too.")
    return BLOCK.format("output", renderer.stand_in(tr("An interactive output is left out."), note))


def _text(printed: str) -> Markup | None:
    """Return text as a terminal would leave it, without progress bars."""
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in ANSI.sub("", printed).split("\n")]
    text = "\n".join(line for line in lines if not PROGRESS_BAR.search(line))
    return PRINTED.format("output", text.strip("\n")) if text.strip() else None
