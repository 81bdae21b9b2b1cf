"""Put a notebook's words into another language, and leave its code as it is.

An entry of a catalogue is a paragraph, a comment or the inside of a string. Its context is the id
of its cell. Whatever has no entry, such as a paragraph that a teacher has changed, stays.
"""

import re
from collections.abc import Callable
from pathlib import Path

from knnlab.export.solutions import MARKER, is_definition
from knnlab.messages import tr
from knnlab.messages.language import ENGLISH, current_language

Lookup = Callable[[str], str]
Words = dict[tuple[str, str], str]  # translations, by their context and their English

BLOCK = re.compile(
    r"""(?msx)
    (?P<fenced> ^[ ]*```.*?^[ ]*``` )
    | ^<!--[^\n]*-->$
    | (?P<paragraph> ^[^\n]*\S .*? (?= \n[ ]*\n | \n[ ]*``` | \n?\Z ) )
    """
)
PIECE_OF_CODE = re.compile(
    r"""(?sx)
    (?<!\S) \#+[ ] (?P<comment> [^\n]* )
    | (?P<quote> \"\"\" | ''' | " | ' ) (?P<string> (?: \\. | [^\\] )*? ) (?P=quote)
    """
)
COMMENT = re.compile(r"(?<!\S)#+ (?P<comment>[^\n]*)")


def translated_cells(cells: list[dict], words: Words) -> list[dict]:
    """Return the cells of a notebook file, with the translations that `words` has."""

    def source_of(cell: dict) -> str:
        text, is_code = "".join(cell["source"]), cell["cell_type"] == "code"
        return translated_cell(text, is_code, lambda one: words.get((cell.get("id", ""), one), one))

    return [cell | {"source": source_of(cell)} for cell in cells]


def translated_cell(text: str, is_code: bool, lookup: Lookup) -> str:
    """Return a cell's text. A definition stays English, since its titles seed its cases."""
    if is_definition(text) and (is_code or text.startswith("<!--")):
        return text
    return _code(text, PIECE_OF_CODE, lookup) if is_code else translated_page(text, lookup)


def translated_page(markdown: str, lookup: Lookup) -> str:
    def block(found: re.Match[str]) -> str:
        if found["fenced"]:
            return _code(found[0], COMMENT, lookup)
        return lookup(found[0]) if found["paragraph"] else found[0]

    return BLOCK.sub(block, markdown)


def _code(text: str, pieces: re.Pattern[str], lookup: Lookup) -> str:
    def piece(found: re.Match[str]) -> str:
        name = found.lastgroup or ""
        if MARKER.match(found[0]):
            return found[0]
        start, end = found.span(name)
        return text[found.start() : start] + lookup(found[name]) + text[end : found.end()]

    return pieces.sub(piece, text)


def with_language_set(code: str) -> str:
    """Return a notebook's first code, made to speak the current language wherever it is run."""
    if current_language() == ENGLISH:
        return code
    comment = tr("knnlab's messages and figures follow this notebook's language")
    start = "from knnlab.messages import use_language"  # not a message
    return f'{start}\n\nuse_language("{current_language()}")  # {comment}\n\n{code}'


def catalogue_beside(source: Path, language: str) -> Path:
    """Return the catalogue of a lab's source. It holds solutions, so it is not in the package."""
    return source.parent / language / f"{source.stem}.po"


def read_catalogue(path: Path) -> Words:
    """Return the finished translations in a PO file, if there is one."""
    if not path.is_file():
        return {}
    from babel.messages.pofile import read_po

    with path.open("rb") as file:
        entries = [one for one in read_po(file) if one.string and not one.fuzzy]
    return {(one.context or "", str(one.id)): str(one.string) for one in entries}
