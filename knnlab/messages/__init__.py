"""What knnlab says to its users, in their language.

A message is a whole sentence, with a named placeholder for each value:

    tr("There is no column {name!r}. Pass {label}.", name=name, label=option("label"))

`tr` translates the sentence, and then fills it in. docs/contributing.md has the rules.
"""

from knnlab.messages.language import ntr, tr, translatable, use_language
from knnlab.messages.lists import (
    about,
    first_few,
    in_quotes,
    listing,
    sentences,
    with_commas,
    with_detail,
)
from knnlab.messages.options import at_command_line, is_command_line, option

__all__ = [
    "about",
    "at_command_line",
    "first_few",
    "in_quotes",
    "is_command_line",
    "listing",
    "ntr",
    "option",
    "sentences",
    "tr",
    "translatable",
    "use_language",
    "with_commas",
    "with_detail",
]
