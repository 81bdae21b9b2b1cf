"""Grade a class's lab notebooks.

Writes grades.csv, a marked report for each student, a class summary, and the written answers for
marking. Run it again to carry on after an interruption, or to merge in the written marks.
"""

import argparse
import os
import sys
from pathlib import Path

from knnlab.messages import tr
from knnlab.messages.language import speaking

LONGEST_NOTE = 400


def summary() -> str:
    return tr("Grade a class's lab notebooks.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lab", metavar="LAB", help=tr("the name of the lab, such as lab1, or its source notebook"))
    add("submissions", metavar="SUBMISSIONS", type=Path, help=tr("a folder, a zip or one notebook"))
    add("--out", metavar="DIR", type=Path, required=True, help=tr("the folder for the results"))
    add(
        "--solutions",
        metavar="DIR",
        type=Path,
        default=Path("instructor"),
        help=tr("the folder of the labs' sources (default: ./instructor)"),
    )
    add(
        "--roster",
        metavar="FILE",
        type=Path,
        help=tr("your list of the class, with a column of ids"),
    )
    add("--teacher", metavar="NAME", help=tr("your name, for the covers of the reports"))
    add("--pdf", action="store_true", help=tr("print the reports through Edge or Chrome"))
    add(
        "--sheet",
        metavar="FILE",
        type=Path,
        help=tr("a Canvas or Moodle grade sheet to fill a copy of"),
    )
    add("--column", metavar="NAME", help=tr("the assignment's name in a Canvas sheet"))
    add(
        "--gradescope", metavar="FILE", type=Path, help=tr("write one notebook's results.json here")
    )
    add(
        "--time-limit",
        metavar="SECONDS",
        type=float,
        default=15.0,
        help=tr("of processor time, for one statement or one exercise (default: 15)"),
    )
    add(
        "--memory-limit",
        metavar="MB",
        type=int,
        default=1024,
        help=tr("for a notebook (default: 1024)"),
    )
    add(
        "--jobs",
        metavar="N",
        type=int,
        default=min(os.cpu_count() or 1, 4),
        help=tr("notebooks to run at once (default: one for each core, up to 4)"),
    )
    add(
        "--start-method",
        choices=["fork", "spawn"] if hasattr(os, "fork") else ["spawn"],
        default="fork" if sys.platform == "linux" else "spawn",
        help=tr("how each notebook's process is made (default: fork on Linux, else spawn)"),
    )


def run(args: argparse.Namespace) -> None:
    from knnteach import batch, platforms
    from knnteach.intake.files import BadWork
    from knnteach.platforms import gradescope
    from knnteach.resolve.grade import current_attempts
    from knnteach.running.limits import Limits
    from knnteach.sheets.roster import read_roster
    from knnteach.source import find_source

    if not (args.jobs >= 1 and args.time_limit > 0 and args.memory_limit >= 300):
        raise ValueError(
            tr("Give --jobs 1 or more, --time-limit above 0 and --memory-limit 300 or more.")
        )
    source = find_source(args.lab, args.solutions)
    roster = args.roster and read_roster(args.roster)
    sheet = args.sheet and platforms.read_sheet(args.sheet, source, args.column)
    settings = batch.Settings(
        Limits(args.time_limit, args.memory_limit), args.jobs, args.start_method
    )
    try:
        report = batch.grade_class(
            source, args.submissions, args.out, settings, roster, sheet, args.teacher, args.pdf
        )
    except BadWork as error:
        if not args.gradescope:
            raise
        gradescope.write(args.gradescope, gradescope.not_graded(str(error)))
        return

    if args.gradescope:
        upload = [grade for grade in report.grades if grade.attempt in report.present]
        edition = report.edition_of(upload[0].attempt) if upload else report.source
        with speaking(edition.language):
            gradescope.write(args.gradescope, gradescope.results_of(upload, edition))
    current = current_attempts(report.grades)
    graded = sum(grade.result.score is not None for grade in current)
    print(
        tr(
            "Graded {graded} of {all}. See grades.csv and summary.html in {out}.",
            graded=graded,
            all=len(current),
            out=args.out,
        )
    )
    if earlier := sum(grade.attempt not in report.present for grade in current):
        print(tr("That includes {n} that earlier runs graded into this folder.", n=earlier))
    for note in map(printable, report.notes):
        if len(note) > LONGEST_NOTE:
            note = tr("{start}... (the rest is in summary.html)", start=note[:LONGEST_NOTE])
        print(note)
    if report.not_printed:
        raise RuntimeError(report.not_printed)
    if args.pdf:
        print(tr("The PDF files are in {path}.", path=args.out / "pdf"))


def printable(note: str) -> str:
    """Return a note without the control characters that students' text may hold."""
    return "".join(letter if letter.isprintable() else "?" for letter in note)
