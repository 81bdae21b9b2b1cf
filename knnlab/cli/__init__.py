"""The `knnlab` command.

Each subcommand is a module here with `summary()`, `add_arguments(parser)` and `run(args)`. It
imports numpy and the like only once it runs, so `--help` is quick.
"""

import errno
import io
import os
import pkgutil
import stat
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module

from knnlab.cli._parser import Parser
from knnlab.messages import sentences, tr
from knnlab.messages.language import current_language, languages, speaking


def make_parser() -> Parser:
    """Return the parser for `knnlab` and all its subcommands."""
    parser = Parser(
        prog="knnlab", description=tr("A course on k-nearest-neighbour classification.")
    )
    commands = parser.add_subparsers(title=tr("commands"), metavar="COMMAND", required=True)
    add_language(parser)
    for found in pkgutil.iter_modules(__path__):
        if not found.name.startswith("_"):
            module = import_module(f"{__name__}.{found.name}")
            summary = module.summary()
            command = commands.add_parser(found.name, help=summary, description=summary)
            command.set_defaults(run=module.run)
            module.add_arguments(command)
            add_language(command)
    return parser


def add_language(parser: Parser) -> None:
    explanation = tr("the language (default: KNNLAB_LANG, or else the system's)")
    parser.add_argument("--lang", metavar="|".join(languages()), help=explanation)


def language_in(arguments: Sequence[str]) -> tuple[str, list[str]]:
    """Return the language and the other arguments. It is needed first, to word the rest."""
    parser = Parser(prog="knnlab", add_help=False, allow_abbrev=False)
    add_language(parser)
    chosen, others = parser.parse_known_args(arguments)
    return chosen.lang or current_language(), others


def describe(error: Exception) -> str:
    """Return an error as one line."""
    if isinstance(error, OSError) and error.filename:
        message = tr(
            "{path}: {reason}.", path=error.filename2 or error.filename, reason=error.strerror
        )
        if isinstance(error, PermissionError):  # which is all that Windows says of a file in use
            message = sentences(
                message, tr("If it is open in Excel or another program, close it and try again.")
            )
    elif isinstance(error, MemoryError):
        message = tr("There is not enough memory. Close other programs, or use fewer rows.")
    elif isinstance(error, OSError | ValueError | TypeError | RuntimeError):
        message = str(error)
    else:
        message = f"{type(error).__name__}: {error}"
    return " ".join(message.splitlines())


def is_closed_pipe(error: Exception) -> bool:
    """Say whether the error means that a reader of the output, such as `head`, has seen enough."""
    if os.name == "nt" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and stat.S_ISFIFO(os.fstat(1).st_mode)
    return isinstance(error, BrokenPipeError)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every console can show Chinese
    scope = ExitStack()  # keeps the language in force until any error has been printed
    try:
        language, arguments = language_in(sys.argv[1:] if argv is None else argv)
        scope.enter_context(speaking(language))
        args = make_parser().parse_args(arguments or ["--help"])
        args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("\nknnlab:", tr("Stopped."), file=sys.stderr)
        return 130
    except Exception as error:
        if is_closed_pipe(error):  # Python would flush again as it exits, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        print("knnlab:", describe(error), file=sys.stderr)
        return 1
    finally:
        scope.close()
    return 0
