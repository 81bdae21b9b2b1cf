"""Find all the English that a student or a teacher reads, and the catalogue for each piece."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from babel.messages import extract

from knnlab.datasets import BUNDLED, load_dataset
from knnlab.datasets.cardiotocography import STATES
from knnlab.datasets.emoji import load_emoji
from knnlab.datasets.names import OPTIONS, context_of
from knnlab.explorers.controls import METRICS
from knnlab.explorers.scenes import CLASSES, SCENES
from knnlab.folds import SCHEMES
from knnlab.labs.exercise import read_checks
from knnlab.preprocessing import PREPROCESSING
from knnlab.voting import WEIGHTS
from knnteach.source.translation import catalogue_beside, translated_cell, translated_page

ROOT = Path(__file__).resolve().parents[2]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
LABS = sorted(ROOT.glob("instructor/*.ipynb"))
PAGES = [ROOT / "README.md", ROOT / "docs/installing.md"]
PAGES += sorted(path for path in ROOT.glob("instructor/*.md") if len(path.suffixes) == 1)

MARKERS = {"tr": None, "ntr": (1, 2), "translatable": None}
EXTRACTORS = {".py": "python", ".html": "jinja2.ext:babel_extract"}
# A message belongs to the first catalogue whose files have it.
FILES_OF = {
    "knnlab": ["course.py", "knnlab/*.py", "knnlab/[!q]*/**/*"],
    "questions": ["knnlab/questions/**/*"],
    "knnteach": ["knnteach/**/*"],
}
CODE_OR_MARKUP = re.compile(r"(?s)`[^`]*`|\$\$.*?\$\$|\$[^$]*\$|<[^>]*>|\{[^{}]*\}")
SERIAL = re.compile(r"[Vx][0-9]+|pixel_.*")  # columns that are only numbered
ALSO_READ = re.compile(r"\\text\{|\A[,;] \Z")  # words in a formula, and what joins printed clauses


@dataclass(frozen=True)
class Entry:
    """A piece of English. A lone word in code may be a key or a label, so that one is optional."""

    english: str
    context: str = ""
    plural: str = ""
    optional: bool = False
    place: str = ""
    comments: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        return self.context, self.english


def catalogue_path(source: Path, language: str) -> Path:
    """Return the catalogue of a notebook or a page. One that holds solutions stays beside them."""
    if source.parent.name == "instructor":
        return catalogue_beside(source, language)
    return ROOT / "translations" / language / source.relative_to(ROOT).with_suffix(".po")


def message_entries(language: str) -> dict[Path, list[Entry]]:
    """Return the entries of the catalogues that the package itself reads."""
    folder = ROOT / "translations" / language
    return {folder / f"{name}.po": entries for name, entries in _messages().items()}


def all_entries(language: str) -> dict[Path, list[Entry]]:
    documents = [*LESSONS, *LABS, *PAGES]
    entries = {catalogue_path(path, language): _distinct(_words_of(path)) for path in documents}
    return message_entries(language) | entries


@cache
def _messages() -> dict[str, list[Entry]]:
    found: dict[tuple[str, str], tuple[str, Entry]] = {}
    for name, patterns in FILES_OF.items():
        paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
        for entry in (one for path in paths for one in _messages_in(path)):
            if entry.key not in found or entry.plural:  # plural forms serve `tr` as well
                found[entry.key] = found.get(entry.key, (name,))[0], entry
    messages = {name: [one for its, one in found.values() if its == name] for name in FILES_OF}
    return messages | {"checks": _distinct(_hints()), "names": _distinct(_names())}


def _messages_in(path: Path) -> Iterator[Entry]:
    if path.suffix not in EXTRACTORS:
        return
    place, loud = path.relative_to(ROOT).as_posix(), {"silent": "false"}
    found = extract.extract_from_file(
        EXTRACTORS[path.suffix], path, MARKERS, ["Translators:"], loud
    )
    for _, message, comments, _ in found:
        english, plural = (message, "") if isinstance(message, str) else message
        yield Entry(english, plural=plural, place=place, comments=tuple(comments))


def _hints() -> Iterator[Entry]:
    """Yield the hints and the groups' titles. Checks files store them in English."""
    for path in sorted(ROOT.glob("notebooks/*/*.checks.json")):
        for name, check in read_checks(path).items():
            hints = [one.hint for one in check.key.mistakes] + [one.hint for one in check.key.clues]
            for text in filter(None, [*check.key.weights, *hints]):
                yield Entry(text, "checks", place=f"{path.name}/{name}")


def _names() -> Iterator[Entry]:
    """Yield the names that figures and explorers show the meaning of. See datasets/names.py."""
    options = [*BUNDLED, *PREPROCESSING, "none", *METRICS, *WEIGHTS, *SCHEMES, *SCENES, "query"]
    names = {
        OPTIONS: [*filter(None, options), *load_emoji()["group"]],
        context_of(CLASSES): [axis.title for scene in SCENES.values() for axis in scene.axes],
        context_of(STATES.values()): [*STATES.values()],
    }
    for data in map(load_dataset, BUNDLED):
        categories = data.X.select_dtypes(exclude="number").melt()["value"].dropna()
        classes = [name for name in map(str, data.y.unique()) if len(name) > 1]  # not A or 7
        names[context_of(data.y)] = [*classes, *data.X, *categories]
    for context, its_names in names.items():
        yield from (Entry(name, context) for name in its_names if not SERIAL.fullmatch(name))


def _words_of(path: Path) -> list[Entry]:
    entries: list[Entry] = []

    def note(text: str, context: str = "", is_code: bool = False) -> str:
        if re.search("[A-Za-z]{2}", CODE_OR_MARKUP.sub("", text)) or ALSO_READ.search(text):
            is_word = is_code and bool(re.fullmatch("[a-z0-9_]+", text))
            entries.append(Entry(text, context, optional=is_word))
        return text

    if path.suffix == ".md":
        translated_page(path.read_text("utf-8"), note)
        return entries
    for cell in json.loads(path.read_bytes())["cells"]:
        is_code = cell["cell_type"] == "code"
        lookup = partial(note, context=cell["id"], is_code=is_code)
        translated_cell("".join(cell["source"]), is_code, lookup)
    return entries


def _distinct(entries: Iterable[Entry]) -> list[Entry]:
    return list({entry.key: entry for entry in entries}.values())
