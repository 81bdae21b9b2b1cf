"""Generate a language's lessons, labs and pages from the English and the catalogues."""

import json
import os
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from knnlab.export.cells import lesson_quizzed
from knnlab.messages.language import speaking
from knnteach.handout import handout_files
from knnteach.keys import make_checks
from knnteach.source import read_source
from knnteach.source.translation import (
    read_catalogue,
    translated_cells,
    translated_page,
    with_language_set,
)
from tools.translate.english import PAGES, ROOT, catalogue_path

LINK = re.compile(r"(?<=\]\()(?P<path>[\w./-]*)(?:#(?P<anchor>[\w-]+))?(?=\))")
HEADING = re.compile(r"(?m)^#+ (.+)")
FENCED = re.compile(r"(?ms)^ *```.*?^ *```")


def edition_path(english: Path, language: str) -> Path:
    """Return where the translation of a notebook or a page goes, or else the English path."""
    notebooks = ROOT / "notebooks"
    if english.suffix == ".ipynb" and english.is_relative_to(notebooks):
        return notebooks / language / english.relative_to(notebooks)
    return english.with_suffix(f".{language}.md") if english in PAGES else english


def lesson(english: Path, language: str) -> NotebookNode:
    """Return a lesson in another language. Its outputs are still the English ones."""
    notebook = json.loads(english.read_bytes())
    words = read_catalogue(catalogue_path(english, language))
    notebook["cells"] = translated_cells(notebook["cells"], words)
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for cell in code:
        if cell is code[0] or lesson_quizzed(nbformat.from_dict(cell)):  # a quiz may be run alone
            with speaking(language):
                cell["source"] = with_language_set(cell["source"])
    return nbformat.reads(json.dumps(notebook), 4)


def write_lesson(english: Path, language: str, run: bool) -> None:
    """Write a lesson. Unless `run` is set, it keeps its outputs if its code has not changed."""
    notebook, target = lesson(english, language), edition_path(english, language)
    target.parent.mkdir(exist_ok=True)
    stored = _code_cells(nbformat.read(target, 4)) if target.exists() else []
    if not run and [one.source for one in stored] == [one.source for one in _code_cells(notebook)]:
        for cell, old in zip(_code_cells(notebook), stored, strict=True):
            cell.update(outputs=old.outputs, execution_count=old.execution_count)
    else:
        client = NotebookClient(notebook, record_timing=False, store_widget_state=False)
        client.execute(cwd=target.parent, env=os.environ | {"TQDM_DISABLE": "1"})
    nbformat.write(notebook, target)


def lab(source_path: Path, language: str) -> bytes:
    """Return the handout of a lab in another language."""
    source = read_source(source_path)
    with speaking(language):
        files = handout_files(source, make_checks(source), ROOT / "notebooks/labs")
    return files[source_path.name]


def page(english: Path, language: str) -> str:
    """Return a page in another language, with its links leading to that language's pages."""

    def link(found: re.Match[str]) -> str:
        target = (english.parent / found["path"]).resolve() if found["path"] else english
        if target == edition_path(english, language):  # each of the two links to the other
            return english.name
        path = os.path.relpath(edition_path(target, language), english.parent).replace(os.sep, "/")
        if not found["anchor"]:
            return path
        anchor = found["anchor"]
        if target in PAGES:
            pairs = zip(
                _anchors(target.read_text("utf-8")), _anchors(_text(target, language)), strict=True
            )
            anchor = dict(pairs)[anchor]
        return f"{path if found['path'] else ''}#{anchor}"

    catalogue = catalogue_path(english, language).relative_to(ROOT).as_posix()
    notice = f"<!-- Generated from {english.name} and {catalogue}. See docs/translating.md. -->"
    return f"{notice}\n\n{LINK.sub(link, _text(english, language))}"


def _text(english: Path, language: str) -> str:
    words = read_catalogue(catalogue_path(english, language))
    return translated_page(english.read_text("utf-8"), lambda text: words.get(("", text), text))


def _anchors(markdown: str) -> list[str]:
    """Return the names that a code host gives to a page's headings."""
    headings = HEADING.findall(FENCED.sub("", markdown))
    return [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
