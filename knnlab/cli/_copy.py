"""Make a student's copy of a lesson. docs/contributing.md describes the cell tags."""

from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from knnlab.export.solutions import blanked, has_solution, is_definition, worked
from knnlab.messages import tr


def student_copy(lesson: NotebookNode) -> NotebookNode:
    """Return the lesson with no results, blank tasks, room for guesses, and folded discussions."""
    cells = []
    for cell in lesson.cells:
        if is_definition(cell.source):
            continue
        if cell.cell_type == "code":
            cells.extend(_unrun(cell))
        elif _has_tag(cell, "predict"):
            # A raw cell takes typing at one click, and any text in it is safe to run.
            cells += [deepcopy(cell), new_raw_cell(id=f"{cell.id}-guess", metadata=_added("guess"))]
            prompt = tr("Click in the empty box below, then type your guess.")
            cells[-2].source += f"\n\n*{prompt}*"  # without the click, keys are shortcuts
        elif _has_tag(cell, "discussion") and _has_tag(cells[-1], "discussion"):
            cells[-1].source += f"\n\n{cell.source}"  # split only to fit the slides
        else:
            cells.append(deepcopy(cell))

    for cell in cells:
        if _has_tag(cell, "discussion"):
            cell.source = _folded(
                tr("What happened, and why (run the cell above first)"), cell.source
            )
    metadata = {"kernelspec": lesson.metadata.kernelspec, "language_info": {"name": "python"}}
    return new_notebook(cells=cells, metadata=metadata)


def _unrun(cell: NotebookNode) -> list[NotebookNode]:
    """Return a code cell without its results. A task becomes a blank, and a folded answer."""
    metadata = deepcopy(cell.metadata)
    if "tags" in metadata:
        metadata.tags = [tag for tag in metadata.tags if not tag.startswith("nbval-")]
    if not has_solution(cell.source):
        return [new_code_cell(cell.source, id=cell.id, metadata=metadata)]
    answer = _folded(
        tr("A worked answer (try it yourself first)"), f"```python\n{worked(cell.source)}\n```"
    )
    return [
        new_code_cell(blanked(cell.source), id=cell.id, metadata=metadata),
        new_markdown_cell(answer, id=f"{cell.id}-answer", metadata=_added("answer")),
    ]


def _has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def _added(tag: str) -> dict:
    """Return the metadata of a cell that only the student's copy has."""
    return {"tags": [tag], "slideshow": {"slide_type": "skip"}}


def _folded(summary: str, markdown: str) -> str:
    return f"<details><summary><b>{summary}</b></summary>\n\n{markdown}\n\n</details>"
