"""Read a notebook, lay its cells out as a page or as slides, and write the file."""

import json
import re
from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import nbformat
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from knnlab.export.cells import ShownCell, lesson_quizzed, shown_cell
from knnlab.export.files import unused, write_new
from knnlab.export.markup import Renderer
from knnlab.messages import sentences, tr, with_commas
from knnlab.messages.language import current_language, languages, speaking

TEMPLATES = Environment(
    loader=PackageLoader("knnlab.export"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["tr"] = tr
LANGUAGE_CALL = re.compile(r"""(?m)^use_language\(["'](\w+)""")
LARGEST = 100  # MB
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"


@dataclass
class Slide:
    section: str  # the last heading before it, even one that the slides leave out
    fragments: list[list[ShownCell]]  # which appear one at a time


@dataclass
class Export:
    """The file that was written, and what its author should know about it."""

    path: Path
    notes: list[str]


def export_html(source: Path, out: Path | None = None, slides: bool = False) -> Export:
    """Write the notebook to `out`, or else beside it under a name that is not yet taken."""
    notebook = read_notebook(source)
    target = _target(source, out, slides)
    try:  # rather than nbformat's schema, which refuses files that JupyterLab opens
        widgets = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
        renderer, language = Renderer(source.parent, widgets), _language_of(notebook)
        with speaking(language):
            cells = [shown_cell(cell, renderer) for cell in notebook.cells]
    except (AttributeError, TypeError, RecursionError) as error:
        raise _damaged(source) from error
    deck = slides_of(cells) if slides else []
    with speaking(language):
        page = _render("slides" if slides else "page", source, cells, deck)
    write_new({target: page.encode(errors="replace")})
    return Export(target, [*_not_run(notebook), *dict.fromkeys(renderer.notes)])


def read_notebook(path: Path) -> nbformat.NotebookNode:
    """Return a notebook in the current format, or say why the file is none."""
    if not path.is_file():
        here = with_commas(sorted(found.name for found in path.parent.glob("*.ipynb")))
        raise ValueError(
            tr(
                "There is no notebook {path}. Notebooks in that folder: {names}.",
                path=path,
                names=here or tr("none"),
            )
        )
    if path.stat().st_size > LARGEST * 1_000_000:
        raise ValueError(
            tr(
                "{path} is over {n} MB. Clear its largest outputs, and save it.",
                path=path,
                n=LARGEST,
            )
        )
    contents = path.read_bytes()
    try:
        return nbformat.convert(nbformat.reader.reads(contents.decode("utf-8-sig")), 4)
    except Exception as error:  # nbformat raises whatever a damaged file happens to cause
        raise _damaged(path) from error


def _language_of(notebook: nbformat.NotebookNode) -> str:
    """Return the language that a notebook's code chooses, or else the user's."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    chosen = [name for name in LANGUAGE_CALL.findall(code) if name in languages()]
    return chosen[0] if chosen else current_language()


def _damaged(path: Path) -> ValueError:
    return ValueError(
        tr(
            "{path} is not a notebook, or is damaged. "
            "Give an .ipynb file that JupyterLab can open and has saved.",
            path=path,
        )
    )


def slides_of(cells: list[ShownCell]) -> list[Slide]:
    """Group cells by their slide types. A prediction always ends its slide."""
    if not any(cell.slide_type in ("slide", "subslide") for cell in cells):
        raise ValueError(
            tr(
                "No cell of this notebook starts a slide. In JupyterLab, set each cell's Slide "
                "Type under Common Tools in the right sidebar, and save. Or leave out {option}.",
                option="--slides",
            )
        )
    slides: list[Slide] = []
    slide_is_full, section = True, ""
    for cell in cells:
        if headings := re.findall(r"(?s)<h[23]\b.*?</h[23]>", cell.prose or ""):
            section = Markup(headings[-1]).striptags()
        empty = not (cell.prose or cell.code or cell.outputs)
        if cell.slide_type in ("skip", "notes") or "guess" in cell.tags:
            continue
        if cell.slide_type in ("slide", "subslide"):
            slide_is_full = True
        if empty:
            continue
        if slide_is_full:
            slides.append(Slide(section, [[]]))
        elif cell.slide_type == "fragment":
            slides[-1].fragments.append([])
        slides[-1].fragments[-1].append(cell)
        slide_is_full = "predict" in cell.tags
    return slides


def _render(kind: str, source: Path, cells: list[ShownCell], slides: list[Slide]) -> str:
    scripts = ["page.js", "slides.js"] if kind == "slides" else ["page.js"]
    parts = [TEMPLATES.get_template(name).render() for name in scripts]
    lessons = {cell.quiz for cell in cells if cell.quiz and not slides}
    quizzes: dict[str, Any] = {"decks": {}, "quiz_style": ""}
    if lessons:
        from knnlab.questions import cards  # the whole bank, which few notebooks need

        decks = {lesson: json.dumps(cards.deck(lesson), ensure_ascii=False) for lesson in lessons}
        quizzes = {"decks": decks, "quiz_style": Markup(cards.STYLE)}
        parts += [cards.SCRIPT, TEMPLATES.get_template("quiz-page.js").render()]
    # The page's policy names this one script by its digest, so no script of a notebook can run.
    script = "\n".join(parts)
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return TEMPLATES.get_template(f"{kind}.html").render(
        title=_title(cells) or source.stem,
        cells=cells,
        slides=slides,
        script=Markup(script),
        digest=digest,
        **quizzes,
    )


def _title(cells: list[ShownCell]) -> str:
    for cell in cells:
        if cell.prose and cell.prose.startswith("<h1"):
            return cell.prose.partition(Markup("</h1>"))[0].striptags()
    return ""


def _not_run(notebook: nbformat.NotebookNode) -> list[str]:
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    code = [cell for cell in code if not lesson_quizzed(cell)]  # which needs no running
    waiting = sum(cell.get("execution_count") is None and not cell.outputs for cell in code)
    if not waiting:
        return []
    count = tr("Code cells that had not been run: {n} of {total}.", n=waiting, total=len(code))
    return [sentences(count, tr("For their outputs, run all cells, save, and export again."))]


def _target(source: Path, out: Path | None, slides: bool) -> Path:
    name = f"{source.stem}-slides.html" if slides else f"{source.stem}.html"
    if out is None:
        return unused(source.with_name(name))
    if out.is_dir():
        return unused(out / name)
    if out.exists():
        raise ValueError(
            tr("{path} exists already. Choose another name, or delete that file first.", path=out)
        )
    if out.suffix.lower() not in (".html", ".htm"):
        raise ValueError(
            tr(
                "The export is a web page, so end its name with .html. "
                "For a PDF, print that page from a browser."
            )
        )
    if not out.parent.is_dir():
        raise ValueError(
            tr("There is no folder {path}. Make it, or choose another.", path=out.parent)
        )
    return out
