"""`knnlab handout`."""

import argparse
from pathlib import Path

from knnlab.messages import tr


def summary() -> str:
    return tr("Turn a lab's source notebook into what students get.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE.ipynb", type=Path, help=tr("the instructor's notebook"))
    add("--out", metavar="DIR", type=Path, required=True, help=tr("the folder to give to students"))
    add("--checks-only", action="store_true", help=tr("write only the checks, as for a lesson"))


def run(args: argparse.Namespace) -> None:
    from knnteach.handout import write_handout
    from knnteach.source import read_source

    source = read_source(args.source)
    for path in write_handout(source, args.out, args.checks_only):
        print(tr("Wrote {path}", path=path))
    if source.max_total:
        print(
            tr(
                "{lab} has {total:g} marks: {exercises:g} for exercises, "
                "and {written:g} for written answers.",
                lab=source.name,
                total=source.max_total,
                exercises=source.max_score,
                written=source.max_total - source.max_score,
            )
        )
