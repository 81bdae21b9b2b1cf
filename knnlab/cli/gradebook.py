"""Join several labs' results onto your roster, as one sheet.

Each student gets a grade, "absent" or "ungraded" for each lab, and a total.
"""

import argparse
import math
import re
from collections import Counter
from pathlib import Path

from knnlab.cli.grade import printable
from knnlab.messages import ntr, tr


def summary() -> str:
    return tr("Join several labs' results onto your roster, as one sheet.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", metavar="RESULTS", type=Path, nargs="+", help=tr("each lab's results folder"))
    add("--roster", metavar="FILE", type=Path, required=True, help=tr("your list of the class"))
    add("--out", metavar="FILE", type=Path, required=True, help=tr("the sheet: .csv or .xlsx"))
    add(
        "--weights",
        metavar="W",
        nargs="+",
        help=tr("one for each folder, for a total out of 100 (default: add up the marks)"),
    )
    add(
        "--column",
        metavar="HEADING",
        nargs="+",
        help=tr("the roster's columns to fill: one for each folder, then perhaps the total's"),
    )
    add("--overwrite", action="store_true", help=tr("replace other values in those columns"))
    add("--automatic", action="store_true", help=tr("count the automatic marks alone"))


def run(args: argparse.Namespace) -> None:
    from knnlab.export.files import replace_file, unused
    from knnteach.gradebook import NoGrade, make_gradebook
    from knnteach.sheets.roster import read_roster
    from knnteach.sheets.writing import csv_bytes, xlsx_bytes

    out = args.out
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise ValueError(tr("Give --out a name that ends in .csv or .xlsx."))
    roster = read_roster(args.roster)
    weights = args.weights and read_weights(args.weights, len(args.results))
    book = make_gradebook(args.results, roster, weights, written=not args.automatic)
    book.headings, book.overwrite = args.column or (), args.overwrite
    if args.column:
        book.check_headings()

    is_xlsx = out.suffix.lower() == ".xlsx"
    content = (
        book.workbook(args.roster) if is_xlsx and args.roster.suffix.lower() == ".xlsx" else None
    )
    if not content and out.exists() and out.samefile(args.roster):
        raise ValueError(tr("{out} is the roster. Give --out another name.", out=out))
    if not is_xlsx:
        content = csv_bytes(row for table in book.tables(for_csv=True).values() for row in table)
    elif not content:
        content = xlsx_bytes(book.tables(for_csv=False))
    try:
        if out.exists() and out.read_bytes() != content:
            earlier = out.rename(unused(out.with_stem(f"{out.stem}-earlier")))
            book.notes.append(
                tr("The {name} that was there is kept as {copy}.", name=out.name, copy=earlier.name)
            )
        if not out.exists():
            replace_file(out, content)
    except PermissionError:
        raise PermissionError(
            tr("{out} can't be written. If it is open in Excel, close it and try again.", out=out)
        ) from None

    most = 100 if weights else sum(column.out_of for column in book.columns)
    print(
        ntr(
            "Wrote {out}: {n} student, with a total out of {most:g}.",
            "Wrote {out}: {n} students, with totals out of {most:g}.",
            len(book.students),
            out=out,
            most=most,
        )
    )
    for column in book.columns:
        counts = Counter(column.of(student).value for student in book.students)
        absent, ungraded = counts[NoGrade.ABSENT], counts[NoGrade.UNGRADED]
        graded = len(book.students) - absent - ungraded
        print(
            tr(
                "{lab}, out of {most:g}: {graded} graded, {absent} absent, {ungraded} ungraded.",
                lab=column.lab,
                most=column.out_of,
                graded=graded,
                absent=absent,
                ungraded=ungraded,
            )
        )
    for note in book.notes:
        print(printable(note))


def read_weights(words: list[str], n_labs: int) -> list[float]:
    """Read weights such as 20 30 50, 0.2,0.3,0.5 or 20% 30% 50%."""
    try:
        weights = [float(one.rstrip("%")) for one in re.findall(r"[^\s,，]+", " ".join(words))]
    except ValueError:
        weights = []
    if len(weights) != n_labs or min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise ValueError(
            tr(
                "Give --weights one number for each results folder, in their order: {n} in all. "
                "None may be below 0, and one must be above it.",
                n=n_labs,
            )
        )
    return weights
