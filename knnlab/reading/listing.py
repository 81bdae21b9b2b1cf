"""List the files of a folder that become rows, and leave out the stray ones."""

import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from knnlab.messages import first_few, ntr, tr
from knnlab.reading.files import LARGEST_FILE
from knnlab.reading.unread import PICTURE

MOST_FILES = 100_000
STRAY = re.compile(
    r"(^|/)(\.|__MACOSX/|~\$|readme[^/]*$|(licen[cs]e|说明)(\.\w+)?$)", re.IGNORECASE
)
PICTURE_ENDING = re.compile(r"\.(png|jpe?g|jfif|bmp|gif|p[bgpn]m|tiff?|webp|hei[cf]|avif)")
TABLE_ENDING = re.compile(r"\.(csv|tsv|data|xlsx?|ods|arff|tab)")
TEXT_ENDING = re.compile(r"\.(txt|text|md|eml)")
ANY_ENDING = re.compile(r"\.[a-z]\w{0,4}")  # the end of mail.0001 is part of its name
BITMAP = re.compile(rb"\s*([01]{4,}|[01]([ \t,][01]){3,})[ \t,]*[\r\n]\s*[01]")
# A bitmap is ASCII digits, whichever byte-order mark and UTF-16 padding Notepad saved it with.
PADDING = b"\xef\xbb\xbf\xff\xfe\0"


def kind_of(path: Path) -> str:
    """Return "picture", "bitmap", "document" or "table", or "" for any other file."""
    ending = path.suffix.lower()
    if PICTURE_ENDING.fullmatch(ending):
        return "picture"
    if TABLE_ENDING.fullmatch(ending):
        return "table"
    with path.open("rb") as file:
        top = file.read(5000)
    if re.match(PICTURE, top, re.DOTALL):
        return "picture"
    if not top.strip() or (ANY_ENDING.fullmatch(ending) and not TEXT_ENDING.fullmatch(ending)):
        return ""
    if BITMAP.match(top.translate(None, PADDING)):
        return "bitmap"
    return "table" if re.fullmatch(rb"[-+.,;\deE\s]+", top) else "document"


def files_by_kind(path: Path) -> dict[str, dict[str, Path]]:
    """Return the files of each kind by their names within a folder, in one order on any system."""
    paths = list(islice(_walk(path), MOST_FILES + 1)) if path.is_dir() else [path]
    if len(paths) > MOST_FILES:
        raise ValueError(tr("The limit is {most:,} files. Use fewer.", most=MOST_FILES))
    folder = path if path.is_dir() else path.parent
    kinds: dict[str, dict[str, Path]] = {
        kind: {} for kind in ("picture", "bitmap", "table", "document", "")
    }
    for name, file in sorted((_name(file, folder), file) for file in paths):
        kinds["" if STRAY.search(name) or not file.is_file() else kind_of(file)][name] = file
    return kinds


def chosen_files(
    kinds: dict[str, dict[str, Path]], wanted: list[str], notes: list[str]
) -> dict[str, Path]:
    """Return the files of the wanted kinds, and note the others."""
    files = dict(sorted(item for kind in wanted for item in kinds[kind].items()))
    # Those that the user may have meant to include are named first.
    if others := [name for kind in kinds if kind not in wanted for name in kinds[kind]]:
        notes.append(
            ntr(
                "Left out {n} stray file: {names}.",
                "Left out {n} stray files: {names}.",
                len(others),
                names=first_few(others, 5),
            )
        )
    if sum(files[name].stat().st_size for name in files.keys() - kinds["picture"]) > LARGEST_FILE:
        raise ValueError(
            tr("The limit is {size} MB of text. Use fewer files.", size=LARGEST_FILE // 10**6)
        )
    return files


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield every file. A hidden folder, such as .git, or a link back up counts as one file."""
    above = (*above, folder.resolve())
    for path in folder.iterdir():
        if path.is_dir() and not path.name.startswith(".") and path.resolve() not in above:
            yield from _walk(path, above)
        else:
            yield path


def _name(file: Path, folder: Path) -> str:
    """Return a file's place in a folder as printable text, spelt alike on every system."""
    name = os.fsencode(file.relative_to(folder).as_posix()).decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name)
