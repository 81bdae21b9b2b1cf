"""argparse, with short errors, and with its own words in the user's language."""

import argparse
from typing import Any, NoReturn

from knnlab.messages import tr, translatable
from knnlab.messages.language import catalogue
from knnlab.messages.width import wrapped

# What our commands can make argparse say. It is listed so that it reaches the catalogues.
ARGPARSE_MESSAGES = (
    translatable("usage: "),
    translatable("positional arguments"),
    translatable("options"),
    translatable("show this help message and exit"),
    translatable("argument %(argument_name)s: %(message)s"),
    translatable("the following arguments are required: %s"),
    translatable("unrecognized arguments: %s"),
    translatable("ambiguous option: %(option)s could match %(matches)s"),
    translatable("not allowed with argument %s"),
    translatable("ignored explicit argument %r"),
    translatable("expected one argument"),
    translatable("expected at least one argument"),
    translatable("invalid %(type)s value: %(value)r"),
    translatable("invalid choice: %(value)r (choose from %(choices)s)"),
)
# argparse looks its messages up through its name `_`, and offers no way to give it a catalogue.
vars(argparse)["_"] = lambda message: catalogue().gettext(message)


class HelpFormatter(argparse.HelpFormatter):
    """Wraps help by its width on the screen."""

    def _split_lines(self, text: str, width: int) -> list[str]:
        return wrapped(text, width)

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        return "\n".join(wrapped(indent + text, width, indent))


class Parser(argparse.ArgumentParser):
    """A parser whose errors are two lines long, without the whole usage text."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=HelpFormatter, **settings)

    def error(self, message: str) -> NoReturn:
        advice = tr("See `{command} --help`.", command=self.prog)
        self.exit(2, f"{self.prog}: {message}\n{advice}\n")
