"""`knnlab cv`."""

import argparse
import io
import json
import re
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knnlab.cli._options import add_shared_arguments, load, read_preprocess
from knnlab.cli._output import as_typed, check_free, interval_line, print_table, save, settings_line
from knnlab.messages import at_command_line, sentences, tr, with_commas

if TYPE_CHECKING:
    from knnlab.datasets import Dataset
    from knnlab.evaluation.results import NestedCrossValidation

PLOT_FORMATS = (".png", ".pdf", ".svg", ".jpg", ".jpeg")
LISTS = ("preprocess", "metric", "weights")


def k_ranges(text: str) -> list[range]:
    """Read 2-10, 5 or 1,3,5."""
    ranges = []
    for part in re.split("[,，、]", text):
        ends = re.fullmatch(r"(\d+)(?:-(\d+))?", part.strip())
        if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]):
            raise argparse.ArgumentTypeError(
                tr("write 2-10, 5 or 1,3,5, from 1 up, not {text!r}", text=text)
            )
        ranges.append(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
    return ranges


def summary() -> str:
    return tr("Choose k by cross-validation, as the paper does, and find the accuracy to report.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-k", type=k_ranges, help=tr("the counts of neighbours to try: 2-10 (default), 5 or 1,3,5"))
    add("--folds", type=int, metavar="N", help=tr("the number of folds (default: 10)"))
    add("--scheme", default="stratified", help=tr("stratified (default), shuffled or consecutive"))
    add("--seed", type=int, default=0, help=tr("fixes the shuffle (default: 0)"))
    add(
        "--scoring",
        default="accuracy",
        help=tr("what chooses: accuracy (default) or balanced_accuracy"),
    )
    add("--json", action="store_true", help=tr("print one JSON object instead of tables"))
    add(
        "--plot",
        type=Path,
        metavar="FILE",
        help=tr("save accuracy against k, as .png, .pdf or .svg"),
    )
    add_shared_arguments(parser)
    parser.epilog = tr(
        "--preprocess, --metric and --weights take lists too, such as none,standard."
    )


@at_command_line()
def run(args: argparse.Namespace) -> None:
    from knnlab.evaluation.validate import nested_cross_validate

    if args.plot:
        if args.plot.suffix.lower() not in PLOT_FORMATS:
            raise ValueError(
                tr("End the plot's name with one of {endings}.", endings=with_commas(PLOT_FORMATS))
            )
        check_free(args.plot, args)
    options: dict[str, Any] = {
        name: re.split(r"\s*[,，]\s*", getattr(args, name).lower()) for name in LISTS
    }
    options["preprocess"] = [read_preprocess(word) for word in options["preprocess"]]
    scoring = args.scoring.lower().replace("-", "_")
    options |= {"ties": args.ties.lower(), "p": args.p, "scoring": scoring}
    options |= {"scheme": args.scheme.lower(), "seed": args.seed}
    data = load(args)
    if len(data.y) < 3:
        raise ValueError(tr("Choosing k needs at least 3 rows. Add more to the file."))

    ks = args.k and chain(*args.k)
    result = nested_cross_validate(
        data.X,
        data.y,
        ks,
        args.folds,
        groups=data.groups,
        keep=data.keep,
        words=data.words,
        **options,
    )
    settings: dict[str, Any] = {"k": result.flat.ks, "folds": len(result.chosen)}
    settings |= {name: options[name] for name in ("scheme", "seed", *LISTS, "ties", "p", "scoring")}
    settings |= {name: options[name][0] for name in LISTS if len(options[name]) == 1}
    if args.plot:
        from knnlab.plots import styled

        save(args.plot, styled(picture)(result, data.name, args.plot.suffix[1:].lower()), args)
    if args.json:
        print(json.dumps(as_json(data, result, settings), indent=2))
    else:
        print(data, settings_line(_briefly(settings)), "", sep="\n")
        report(result)


def _briefly(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings with a run of ks as a range, and without the usual scoring."""
    shown, ks = dict(settings), settings["k"]
    if len(ks) > 1 and ks[-1] - ks[0] == len(ks) - 1:
        shown["k"] = f"{ks[0]}-{ks[-1]}"
    if shown["scoring"] == "accuracy":
        del shown["scoring"]
    return shown


def report(result: "NestedCrossValidation") -> None:
    """Print the score at each k, the paper's Table 1 for the best k, and the two accuracies."""
    flat, tuned = result.flat, list(result.best)
    if len(tuned) > 1:
        print(tr("What each fold chose, without seeing its own rows:"))
        choices = result.chosen[tuned].map(as_typed).to_numpy()
        print_table([tr("fold"), *tuned], ([fold, *row] for fold, row in enumerate(choices, 1)))
        best = with_commas(f"{name} {as_typed(value)}" for name, value in result.best.items())
        print(
            "",
            tr("All the rows together choose {best}. With those settings, by k:", best=best),
            sep="\n",
        )
    print_table(
        ["k", tr("accuracy"), tr("fold mean"), tr("fold std"), tr("balanced")],
        ([k, *(f"{score:.3%}" for score in row)] for k, row in flat.summary.iterrows()),
    )
    print("", tr("Best k = {k}, by fold:", k=flat.best_k), sep="\n")
    by_fold = flat.table().rename(index={"mean": tr("mean")})
    print_table(
        [tr("fold"), tr("accuracy"), tr("error")],
        ([fold, *(f"{score:.3%}" for score in row)] for fold, row in by_fold.iterrows()),
    )
    bias = tr("This score chose k, so it has an optimistic bias.")
    if len(flat.ks) == 1 and len(tuned) == 1:
        bias = tr("No other k was tried.")
    chosen = tr("Accuracy at k = {k}: {score:.3%}.", k=flat.best_k, score=flat.accuracy)
    print("", sentences(chosen, bias), sep="\n")
    advice = (
        tr("Read the first note below.") if result.giveaways else tr("This is the one to report.")
    )
    nested = tr("Nested accuracy: {score:.3%}.", score=result.accuracy)
    if flat.scoring == "accuracy":
        print(sentences(nested, advice))
    else:
        balanced = tr("Nested balanced accuracy: {score:.3%}.", score=result.balanced_accuracy)
        print(sentences(balanced, advice), nested, sep="\n")
    print(interval_line(result.accuracy, result.margin))
    print(tr("Always answering the commonest class scores {score:.3%}.", score=flat.baseline))
    for note in result.notes:
        print(f"- {note}")


def as_json(
    data: "Dataset", result: "NestedCrossValidation", settings: dict[str, Any]
) -> dict[str, Any]:
    """Return the same report for a program to read."""
    flat = result.flat
    key = f"nested_{flat.scoring}"
    advice = tr("accuracy is the score that chose k. {key} is the one to report.", key=key)
    return {
        "name": data.name,
        "n_rows": len(data.y),
        "n_features": data.X.shape[1],
        "features": list(data.X),
        "label": data.y.name,
        "groups": getattr(data.groups, "name", None),
        "class_counts": data.y.value_counts().sort_index().to_dict(),
        # JSON has no infinity, and p may be infinite.
        "settings": {n: "inf" if v == float("inf") else v for n, v in settings.items()},
        "accuracy_by_k": flat.summary["accuracy"].to_dict(),
        "best_k": flat.best_k,
        "best": result.best,
        "chosen": result.chosen.to_dict("records"),
        "fold_accuracies": flat.table()["accuracy"].tolist()[:-1],
        "accuracy": flat.accuracy,
        "nested_accuracy": result.accuracy,
        "nested_balanced_accuracy": result.balanced_accuracy,
        "margin": result.margin,
        "baseline": flat.baseline,
        "notes": [*data.notes, *result.notes, advice],
    }


def picture(result: "NestedCrossValidation", name: str, file_format: str) -> bytes:
    """Draw accuracy against k, with no need of a screen."""
    from matplotlib.figure import Figure

    figure, file = Figure(), io.BytesIO()
    values = {"name": name, "k": result.flat.best_k}
    title = tr("{name}: accuracy is highest at k = {k}", **values)
    if result.flat.scoring == "balanced_accuracy":
        title = tr("{name}: balanced accuracy is highest at k = {k}", **values)
    result.plot(figure.subplots(), title=title)
    figure.savefig(file, format=file_format, dpi=150)
    return file.getvalue()
