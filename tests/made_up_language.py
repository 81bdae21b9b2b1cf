"""A language without Latin letters, in which any English that escaped the catalogue stands out."""

import re
import string
from base64 import b64decode

import pytest
from babel.messages import Catalog, mofile
from bs4 import BeautifulSoup

from knnlab.messages import language
from tools.translate.english import message_entries

CYRILLIC = "абцдефгхийклмнопщрстувшжыз"
LETTERS = str.maketrans(string.ascii_letters, CYRILLIC + CYRILLIC.upper())
PLACEHOLDER = re.compile(r"({{|}}|{[^{}]*}|%(?:\(\w+\))?[sr])")  # argparse fills in the last kind


def translated(message):
    """Return a message in the made-up language, with its placeholders as they were."""
    parts = PLACEHOLDER.split(message)
    parts[::2] = [text.translate(LETTERS) for text in parts[::2]]
    return "".join(parts)


def made_up_catalogue():
    catalogue = Catalog(fuzzy=False)
    for entries in message_entries("xx").values():
        for one in entries:
            if one.plural:
                catalogue.add(
                    (one.english, one.plural), (translated(one.english), translated(one.plural))
                )
            else:
                catalogue.add(one.english, translated(one.english), context=one.context or None)
    return catalogue


@pytest.fixture(scope="session")
def made_up_translations(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made-up") / "translations"
    (folder / "xx").mkdir(parents=True)
    with (folder / "xx" / "knnlab.mo").open("wb") as file:
        mofile.write_mo(file, made_up_catalogue())
    return folder


@pytest.fixture
def made_up_language(made_up_translations, monkeypatch):
    """Make knnlab speak the made-up language, in this process."""
    language._supported.cache_clear()
    monkeypatch.setattr(language, "bundled_folder", lambda name: made_up_translations)
    monkeypatch.setenv("KNNLAB_LANG", "xx")
    yield
    language._supported.cache_clear()


def english_in(text, allowed=()):
    """Return the words of two or more Latin letters in a text, less those of the allowed texts."""
    words = re.compile("[A-Za-z]{2,}").findall
    return set(words(text)) - set(words(" ".join(allowed)))


def shown_text(html):
    """Return what a page shows or says to a screen reader, with the text in its SVG pictures."""
    page = BeautifulSoup(html, "html.parser")
    texts = [page.get_text(" ")]
    for tag in page.find_all():
        texts += [tag.get(name, "") for name in ("alt", "aria-label", "title", "lang")]
        kind, _, picture = tag.get("src", "").partition(";base64,")
        if kind == "data:image/svg+xml":
            texts.append(shown_text(b64decode(picture).decode()))
    return " ".join(texts)
