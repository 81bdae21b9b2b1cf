"""Choose the user's language, look a message up in its catalogue, and fill the message in."""

import locale
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from gettext import GNUTranslations, NullTranslations
from typing import Any

from knnlab import bundled_folder

ENGLISH = "en"  # the language of the source, which needs no catalogue
CHOICE = "KNNLAB_LANG"  # an environment variable, so that JupyterLab and its kernels inherit it


def tr(message: str, /, **values: Any) -> str:
    """Return a message in the user's language, with the values in its placeholders."""
    return catalogue().gettext(message).format(**values)


def ntr(singular: str, plural: str, n: int, /, **values: Any) -> str:
    """Return the form of a message that suits the count, which fills the placeholder {n}."""
    return catalogue().ngettext(singular, plural, int(n)).format(n=n, **values)


def translatable(message: str) -> str:
    """Mark a message in a table of constants. It stays English until it is given to `tr`."""
    return message


def translated(text: str, context: str) -> str:
    """Return text that is stored in English, such as a hint. Any other text stays as it is."""
    return catalogue().pgettext(context, text)


def languages() -> list[str]:
    """Return the codes of English and of each language that has a catalogue."""
    catalogues = bundled_folder("translations").glob("*/knnlab.mo")
    return [ENGLISH, *sorted(path.parent.name for path in catalogues)]


def current_language() -> str:
    """Return the chosen language, or else the system's. It is English if that has no catalogue."""
    return _supported(os.environ.get(CHOICE) or _system_locale())


def use_language(language: str) -> None:
    """Make knnlab speak a language, such as "zh" or "en", from now on."""
    if _code_of(language) not in languages():
        known = tr(", ").join(languages())
        raise ValueError(
            tr("There is no language {name!r}. Use {known}.", name=language, known=known)
        )
    os.environ[CHOICE] = _code_of(language)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Make the whole process speak a language until the block ends."""
    before = os.environ.get(CHOICE, "")
    use_language(language)
    try:
        yield
    finally:
        os.environ[CHOICE] = before


def catalogue() -> NullTranslations:
    """Return the translations in force."""
    return _catalogue_of(current_language())


def _code_of(name: str) -> str:
    """Return the language of a locale's name: zh_CN.UTF-8 and zh-Hans are both zh."""
    return re.split(r"[-_.@:]", name.strip().lower())[0]


@cache
def _supported(name: str) -> str:
    return _code_of(name) if _code_of(name) in languages() else ENGLISH


@cache
def _system_locale() -> str:
    # The variables that gettext reads, in its order. Windows sets none of them.
    names = [os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")]
    if sys.platform == "win32":
        from ctypes import windll

        names.append(locale.windows_locale.get(windll.kernel32.GetUserDefaultUILanguage()))
    return next(filter(None, names), ENGLISH)


@cache
def _catalogue_of(language: str) -> NullTranslations:
    if language == ENGLISH:
        return NullTranslations()
    with (bundled_folder("translations") / language / "knnlab.mo").open("rb") as file:
        return GNUTranslations(file)
