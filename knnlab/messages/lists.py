"""Join values, or whole sentences, with the punctuation of the user's language."""

from collections.abc import Iterable, Sequence
from typing import Any

from knnlab.messages.language import tr


def sentences(*messages: str) -> str:
    """Return whole sentences, one after another. Empty ones are skipped."""
    # Translators: two sentences, with what stands between them.
    return tr("{first} {second}", first="", second="").join(filter(None, messages))


def about(subject: Any, message: Any) -> str:
    """Return a message under the name of the file or the data set that it concerns."""
    return tr("{subject}: {message}", subject=subject, message=message)


def with_detail(name: Any, detail: Any) -> str:
    """Return "name (detail)"."""
    return tr("{name} ({detail})", name=name, detail=detail)


def with_commas(items: Iterable[Any]) -> str:
    """Return "a, b, c"."""
    # Translators: what stands between two items of a list.
    return tr(", ").join(map(str, items))


def listing(items: Iterable[Any]) -> str:
    """Return "a, b and c"."""
    *most, last = list(items) or [""]
    return tr("{most} and {last}", most=with_commas(most), last=last) if most else str(last)


def in_quotes(text: Any) -> str:
    return tr('"{text}"', text=text)


def first_few(items: Sequence[Any], most: int = 8) -> str:
    """Return the start of a list, with its text in quotes."""
    shown = [repr(item) for item in items[:most]]
    return with_commas([*shown, "..."] if len(items) > most else shown)
