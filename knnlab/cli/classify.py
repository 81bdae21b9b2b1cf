"""`knnlab classify`."""

import argparse
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from knnlab.cli import _options
from knnlab.cli._output import check_free, save, settings_line
from knnlab.export.spreadsheet import stay_text
from knnlab.messages import about, at_command_line, option, tr

if TYPE_CHECKING:
    import pandas as pd

    from knnlab.datasets import Dataset
    from knnlab.voting import Rule

Answer = TypeVar("Answer")
DEFAULT_K = 5  # as in KNNClassifier
OTHER_FORMATS = {".xlsx", ".xls", ".xlsm", ".ods", ".tsv", ".tab", ".arff", ".json", ".parquet"}
CODE = re.compile(r"0\d+|\d+([-/:]\d+)+")


def summary() -> str:
    return tr(
        "Classify a point and show the working, as the lab report's program does, or label a file."
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-k", type=int, help=tr("the number of neighbours (default: ask, or 5)"))
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--point",
        nargs="+",
        metavar="VALUE",
        help=tr("a value for each feature; ? for a missing one"),
    )
    add(
        "--queries",
        type=Path,
        metavar="PATH",
        help=tr(
            "label a table's rows or a folder's files, as CSV, and score them if they have classes"
        ),
    )
    parser.add_argument(
        "--queries-sheet", metavar="SHEET", help=tr("the sheet of queries to label")
    )
    parser.add_argument(
        "--all", action="store_true", help=tr("print the distance to every row too")
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help=tr("save the CSV here"))
    _options.add_shared_arguments(parser)
    # Left to itself, argparse takes a value such as -1e-3 or -1,2 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")


@at_command_line()
def run(args: argparse.Namespace) -> None:
    from knnlab.cli._point import read_point, show_working
    from knnlab.reading.values import Converter
    from knnlab.voting import Rule

    at_terminal = bool(sys.stdin and sys.stdin.isatty())
    check_arguments(args, at_terminal)
    preprocess = _options.read_preprocess(args.preprocess)
    rule = Rule(args.metric.lower(), args.weights.lower(), args.ties.lower(), args.p)
    data = _options.load(args)
    converter = Converter([], args.decimal, args.missing or ["?"], args.match_case)

    k = min(DEFAULT_K, len(data.y)) if args.k is None else args.k
    if args.k is None and at_terminal:
        k = ask(tr("k (Enter for {k}): ", k=k), lambda typed: checked_k(typed or str(k), data))
    k = checked_k(str(k), data)
    cautions = checked_features(data, k, preprocess, rule)
    options = {name: getattr(rule, name) for name in ("metric", "weights", "ties", "p")}
    settings = "\n".join([settings_line({"k": k, "preprocess": preprocess} | options), *cautions])

    if args.queries:
        from knnlab.cli._score import report_score
        from knnlab.reading.queries import read_queries

        queries = read_queries(args.queries, data, converter, args.queries_sheet)
        notes = [about(args.queries.name, note) for note in queries.notes]
        labels = predict(data, queries.X, preprocess, k, rule)
        print(data, settings, *notes, sep="\n", file=sys.stderr)  # the CSV has stdout to itself
        write_csv(queries.cells, labels, args)
        sys.stdout.flush()
        with redirect_stdout(sys.stderr):
            report_score(data, queries, labels)
        return
    if data.picture:
        raise ValueError(
            tr("These are pictures. Name one to classify, or a folder, with --queries.")
        )
    if args.point:
        point = read_point(args.point, data, converter)
    else:
        question = tr("Point ({names}): ", names=" ".join(data.X))
        point = ask(question, lambda line: read_point([line], data, converter))
    print(data, settings, *converter.notes, sep="\n")
    show_working(data, point, preprocess, k, rule, args.all)


def check_arguments(args: argparse.Namespace, at_terminal: bool) -> None:
    """Refuse options that don't go together, before the work starts."""
    if not (args.point or args.queries or at_terminal):
        raise ValueError(
            tr("Give a point, as in --point 1.0 2.5, or a file of them with --queries.")
        )
    if ((args.out or args.queries_sheet) and not args.queries) or (args.all and args.queries):
        raise ValueError(tr("--out and --queries-sheet go with --queries, and --all with --point."))
    if args.out and args.out.suffix.lower() in OTHER_FORMATS:
        out = option("out", str(args.out.with_suffix(".csv")))
        raise ValueError(tr("The labels are saved as CSV, which Excel opens. Pass {out}.", out=out))
    if args.out:
        check_free(args.out, args)


def checked_features(data: "Dataset", k: int, preprocess: str | None, rule: "Rule") -> list[str]:
    """Return the cautions on the features. Stop if the accuracy hangs on one that may be an id."""
    import numpy as np

    from knnlab.evaluation.cautions import about_scale
    from knnlab.evaluation.validate import cross_validate
    from knnlab.tables.columns import split_columns
    from knnlab.tables.identifiers import find_suspects

    table, labels = split_columns(data.X, words=data.words), data.y.factorize()[0]
    if any(find_suspects(table, data.keep + data.words, labels, np.arange(len(labels)))):
        roles: dict[str, Any] = {"groups": data.groups, "keep": data.keep, "words": data.words}
        cross_validate(
            data.X, data.y, min(k, len(labels) // 2), None, preprocess, **vars(rule), **roles
        )
    return about_scale(table, preprocess, rule.metric)


def ask(question: str, read: Callable[[str], Answer]) -> Answer:
    """Ask until the answer can be used."""
    while True:
        print(question, end="", file=sys.stderr, flush=True)
        try:
            return read(input().strip())
        except EOFError:
            raise ValueError(tr("No answer was given. Pass -k and --point instead.")) from None
        except ValueError as error:
            print(error, file=sys.stderr)


def checked_k(typed: str, data: "Dataset") -> int:
    """Return k as a number that the table can serve."""
    from knnlab.messages.arguments import AT_MOST_ROWS, check_count

    k = int(typed) if typed.removeprefix("-").isdecimal() else typed
    check_count("k", k, 1, len(data.y), AT_MOST_ROWS)
    return int(k)


def predict(
    data: "Dataset", queries: "pd.DataFrame", preprocess: str | None, k: int, rule: "Rule"
) -> list[Any]:
    """Return a label for each query. The preprocessing is fitted to the training rows alone."""
    from knnlab.classifier import KNNClassifier
    from knnlab.preprocessing import Preprocessor

    preprocessor = Preprocessor(preprocess, data.words)
    model = KNNClassifier(k, **vars(rule))
    model.fit(preprocessor.fit_transform(data.X), data.y)
    return model.predict(preprocessor.transform(queries)).tolist()


def write_csv(cells: "pd.DataFrame", labels: list[Any], args: argparse.Namespace) -> None:
    """Print or save the queries as they were typed, with each one's label after it."""
    table = cells.astype(object).fillna("").copy()  # in one block, or pandas warns of a wide one
    name = "predicted"
    while name in table:
        name += "_again"
    # A spreadsheet would also turn the label 1-2 into a date, and 007 into 7.
    table[name] = [f"'{label}" if CODE.fullmatch(str(label)) else str(label) for label in labels]
    text = table.map(stay_text).rename(columns=stay_text).to_csv(index=False, lineterminator="\n")
    if args.out:
        # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        save(args.out, text.encode("ascii" if text.isascii() else "utf-8-sig"), args)
    elif sys.stdout.isatty():
        print(text, end="")
    else:
        sys.stdout.buffer.write(text.encode())
