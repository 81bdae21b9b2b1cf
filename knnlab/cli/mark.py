"""Mark a class's written answers on a screen in the browser, and then renew the results."""

import argparse
from contextlib import suppress
from pathlib import Path

from knnlab.cli.grade import printable
from knnlab.messages import tr


def summary() -> str:
    return tr("Mark a graded lab's written answers, beside each student's work.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", metavar="RESULTS", type=Path, help=tr("the --out folder of `knnlab grade`"))
    add("--hide-names", action="store_true", help=tr("start with names and ids hidden"))
    add("--no-launch", action="store_true", help=tr("print the address, but open no browser"))


def run(args: argparse.Namespace) -> None:
    import asyncio

    from knnteach.batch import renew_results
    from knnteach.screen.marking import Marking
    from knnteach.screen.server import serve

    marking = Marking(args.results)
    if not marking.answers:
        raise ValueError(tr("{path} has no written answers to mark.", path=args.results))
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(marking, args.hide_names, opens_browser=not args.no_launch))
    print(tr("Your marks are saved. Bringing the totals and the feedback up to date."), flush=True)
    report = renew_results(args.results)
    print(tr("totals.csv and the feedback in {path} are up to date.", path=args.results))
    for note in report.notes:
        print(printable(note))
