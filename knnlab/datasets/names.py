"""What the names in the bundled data mean, in the reader's language. In English they stay.

A table is known by its classes. Its names have meanings only if it has exactly the classes of a
bundled data set, so a column "K" is potassium only beside the six kinds of glass.
"""

from collections.abc import Iterable
from typing import Any

from knnlab.messages import tr
from knnlab.messages.language import translated

OPTIONS = "options"  # the context of names that knnlab itself offers, such as "standard"


def context_of(classes: Iterable[Any]) -> str:
    """Return the context under which a catalogue keeps the names of a table with these classes."""
    return " ".join(sorted({str(label) for label in classes}))


def meaning(name: Any, context: str = OPTIONS) -> str:
    """Return what a name means, or else the name."""
    return translated(str(name), context)


def glossed(name: Any, context: str = OPTIONS) -> str:
    """Return a name after its meaning, for a reader who will meet it in code."""
    words = meaning(name, context)
    # Translators: what a name means, and then the name as code spells it.
    return words if words == str(name) else tr("{meaning} ({name})", meaning=words, name=name)


def glossed_classes(classes: Iterable[Any]) -> list[str]:
    """Return all of a table's classes, each after its meaning."""
    context = context_of(classes := list(classes))
    return [glossed(label, context) for label in classes]
