"""Read and write PO files, and compile those that the package reads."""

import io
from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from tools.translate.english import Entry, message_entries

HEADER = "# knnlab. These translations are model-translated. See docs/translating.md."


def read(path: Path, language: str) -> Catalog:
    if not path.is_file():
        return Catalog(language, fuzzy=False)
    with path.open("rb") as file:
        return pofile.read_po(file, language, abort_invalid=True)


def write(path: Path, catalogue: Catalog) -> None:
    """Write a catalogue with no dates or line numbers, so that it changes only with its words."""
    entries = io.BytesIO()
    pofile.write_po(entries, catalogue, width=0, omit_header=True, include_lineno=False)
    fields = [f"Language: {catalogue.locale}", f"Plural-Forms: {catalogue.plural_forms}"]
    fields.append("Content-Type: text/plain; charset=utf-8")
    header = [HEADER, 'msgid ""', 'msgstr ""', *(f'"{field}\\n"' for field in fields), "", ""]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("\n".join(header).encode() + entries.getvalue())


def updated(catalogue: Catalog, entries: list[Entry]) -> Catalog:
    """Return a catalogue with these entries. A changed one keeps its old translation, as fuzzy."""
    template = Catalog()
    for entry in entries:
        context = entry.context or None
        if not entry.optional or catalogue.get(entry.english, context):
            english = (entry.english, entry.plural) if entry.plural else entry.english
            places = [(entry.place, 0)] if entry.place else []
            template.add(english, None, places, auto_comments=entry.comments, context=context)
    catalogue.update(template)
    catalogue.obsolete.clear()
    for message in catalogue:
        message.flags &= {"fuzzy"}  # Babel would take "5% of" for a placeholder
    return catalogue


def compiled(language: str) -> bytes:
    """Return one MO file for all the messages. Python reads that at once, and without Babel."""
    fixed = datetime(2000, 1, 1, tzinfo=UTC)  # so that the file changes only with its words
    merged = Catalog(language, fuzzy=False, creation_date=fixed)
    for path in message_entries(language):
        for message in read(path, language):
            if message.id:
                merged[message.id] = message
    file = io.BytesIO()
    mofile.write_mo(file, merged)
    return file.getvalue()
