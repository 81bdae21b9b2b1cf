"""The arguments that `classify` and `cv` share, and the data that they name."""

import argparse
from functools import partial
from inspect import getfullargspec
from pathlib import Path
from typing import TYPE_CHECKING

from knnlab import bundled_folder
from knnlab.messages import tr, with_commas

if TYPE_CHECKING:
    from knnlab.datasets import Dataset


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    """Add DATA, the classifier's settings and the reader's overrides."""
    parser.usage = tr("%(prog)s DATA [options]")
    parser.add_argument(
        "data", metavar="DATA", help=tr("a file, a folder, or a bundled name such as iris")
    )
    parser.add_argument(
        "--overwrite", action="store_true", help=tr("replace an existing output file")
    )
    add = parser.add_argument_group(tr("the classifier")).add_argument
    add("--preprocess", default="none", help=tr("none (default), standard, minmax or discretize"))
    add(
        "--metric",
        default="euclidean",
        help=tr("euclidean (default), manhattan, chebyshev, minkowski, cosine or hamming"),
    )
    add("-p", type=float, default=2.0, help=tr("the power of the Minkowski distance (default: 2)"))
    add("--weights", default="uniform", help=tr("uniform (default) or distance"))
    add("--ties", default="fair", help=tr("fair (default), or first as in the lab report"))
    add = parser.add_argument_group(
        tr("reading a file"), tr("A column or a sheet is a name, or a position counting from 0.")
    ).add_argument
    add_list = partial(add, metavar="COLUMN", nargs="+", action="extend")
    add_switch = partial(add, action=argparse.BooleanOptionalAction)
    add("--label", metavar="COLUMN", help=tr("the column of classes"))
    add("--groups", metavar="COLUMN", help=tr("the subject id, whose rows stay in one fold"))
    add_list("--drop", help=tr("columns to leave out"))
    add_list("--keep", help=tr("columns to use although they look like ids"))
    add_list("--text", help=tr("columns that hold categories, even if written as numbers"))
    add_list("--words", help=tr("columns of sentences, to compare by their words"))
    add_switch("--header", help=tr("whether a row gives the names"))
    add("--skip", metavar="N", type=int, help=tr("lines to ignore at the top"))
    add("--sep", help=tr("the separator: a character, tab or space"))
    add("--decimal", metavar="MARK", help=tr("the decimal mark: a point or a comma"))
    add_list("--missing", metavar="MARK", help=tr("what marks a missing value (default: ?)"))
    add_switch("--match-case", help=tr("whether Aa and aa differ"))
    add("--encoding", help=tr("the text's encoding, such as gbk"))
    add("--sheet", help=tr("the workbook's sheet (default: the largest)"))


def read_preprocess(word: str) -> str | None:
    """Return a word of --preprocess as the library takes it, or refuse it."""
    from knnlab.messages.arguments import check_option
    from knnlab.preprocessing import PREPROCESSING

    word = word.lower()
    check_option("--preprocess", word, [name or "none" for name in PREPROCESSING])
    return None if word == "none" else word


def load(args: argparse.Namespace) -> "Dataset":
    """Return the file that DATA names, or else the bundled data set."""
    from knnlab.datasets import BUNDLED, NAMES, load_dataset
    from knnlab.reading import read_dataset

    options = getfullargspec(read_dataset).kwonlyargs
    overrides = {name: getattr(args, name) for name in options if getattr(args, name) is not None}
    path = Path(args.data).expanduser()
    if args.data.lower() in NAMES and not path.is_file() and not _holds_pictures(path):
        name = args.data.lower()
        if not overrides:
            return load_dataset(name)
        if name not in BUNDLED:
            if overrides != {"groups": "recording"}:
                raise ValueError(
                    tr("The only reading option for {name} is --groups recording.", name=name)
                )
            return load_dataset(name, extra=["recording"])
        path = next(bundled_folder("data").glob(f"{name}.*"))
    if not path.exists():
        raise ValueError(
            tr(
                "There is no file {path}. Give a file, a folder, or one of {names}.",
                path=path,
                names=with_commas(NAMES),
            )
        )
    return read_dataset(path, **overrides)


def _holds_pictures(path: Path) -> bool:
    """Tell a folder of one's own digits from a project's folder, with a plot or two in it."""
    from knnlab.reading.listing import files_by_kind

    kinds = files_by_kind(path)
    return len(kinds["picture"]) + len(kinds["bitmap"]) >= 4
