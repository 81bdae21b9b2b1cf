"""The lab report's assignment: several data sets, each prepared in several ways."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from knnlab import significance
from knnlab.datasets import Dataset, load_dataset
from knnlab.evaluation.experiment import make_experiment
from knnlab.evaluation.folding import FoldPlan
from knnlab.evaluation.leaks import honest_results
from knnlab.evaluation.results import HeldOut, NestedCrossValidation
from knnlab.evaluation.rivals import check_model, score_model
from knnlab.evaluation.settings import make_grid
from knnlab.evaluation.tuning import nest
from knnlab.messages import about, tr, with_commas
from knnlab.messages.arguments import as_list, check_count, suggests_argument_names
from knnlab.messages.display import Displayed
from knnlab.messages.progress import with_progress
from knnlab.preprocessing import PREPROCESSING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@suggests_argument_names
def compare(
    datasets: Any,
    preprocess: Any = PREPROCESSING,
    k: int | Iterable[int] | None = None,
    n_folds: int | None = None,
    seed: int = 0,
    *,
    models: Any = None,
    metric: str | Iterable[str] = "euclidean",
    weights: str | Iterable[str] = "uniform",
    ties: str = "fair",
    p: float = 2,
    edit: Callable | None = None,
    inner_folds: int = 5,
    scoring: str = "accuracy",
) -> "Comparison":
    """Run nested cross-validation for every data set and preprocessing, on shared folds.

    Parameters
    ----------
    datasets : a list of names and `Dataset`s.
    preprocess : a list of `cross_validate`'s choices, or a dict that names them.
    n_folds, seed : for the stratified folds (by default 10), which keep groups and copies whole.
    models : a dict that names scikit-learn classifiers, to score on the same folds.
    k, metric and the rest : as in `nested_cross_validate`.
    """
    given = [datasets] if isinstance(datasets, pd.DataFrame) else as_list("datasets", datasets)
    if any(isinstance(one, pd.DataFrame) for one in given):
        raise ValueError(tr("compare needs labelled data sets. Pass Dataset('name', X, y)."))
    loaded = [one if isinstance(one, Dataset) else load_dataset(one) for one in given]
    tables = _named(loaded, [dataset.name for dataset in loaded])
    k = list(k) if isinstance(k, Iterable) else k
    grids = {
        name: make_grid(k, method, metric, weights, ties, p, edit, scoring)
        for name, method in _by_name("preprocess", preprocess).items()
    }
    rivals = _by_name("models", models) if models is not None and models != {} else {}
    for name, model in rivals.items():
        check_model(name, model)
        if name in grids:
            raise ValueError(
                tr("{name!r} names a preprocessing too. Give the model another name.", name=name)
            )
    check_count("inner_folds", inner_folds, 2)
    if n_folds is not None:
        check_count("n_folds", n_folds, 2)
    own_encoder = all(grid.has_own_encoder() for grid in grids.values())

    results: dict[tuple[str, str], HeldOut] = {}
    methods = [partial(nest, grid, n_inner=inner_folds, seed=seed) for grid in grids.values()]
    for name, data in with_progress(tables.items(), len(tables), tr("Comparing")):
        try:
            plan = FoldPlan(n_folds, seed=seed)
            experiment = make_experiment(data.X, data.y, data.roles, plan, own_encoder)
            tuned, experiment = honest_results(methods, experiment)
            others = [score_model(model, experiment) for model in rivals.values()]
            results.update(zip(product([name], [*grids, *rivals]), [*tuned, *others], strict=True))
        except ValueError as error:
            raise ValueError(about(name, error)) from None
    return Comparison(results)


def _by_name(argument: str, methods: Any) -> dict[str, Any]:
    if isinstance(methods, Mapping):
        return {name: methods[name] for name in as_list(argument, methods)}
    methods = as_list(argument, methods)
    return _named(methods, ["none" if m is None else " ".join(str(m).split()) for m in methods])


def _named(items: list[Any], names: list[str]) -> dict[str, Any]:
    """Number repeated names, so that two files called data.csv both get a row."""
    named: dict[str, Any] = {}
    for position, (name, item) in enumerate(zip(names, items, strict=True), 1):
        named[f"{name} ({position})" if name in named else name] = item
    return named


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Displayed):
    """The result of `compare`. `results[data set, method]` holds each run in full."""

    results: dict[tuple[str, str], HeldOut]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each run: nested accuracy, its 95% margin, the baseline and the best k.

        `gain` is the share of the baseline's mistakes that are avoided. It describes a data set
        against its own baseline, where raw accuracies of different tasks can't be compared.
        """
        table = self._by_run(
            [
                {
                    "accuracy": run.accuracy,
                    "margin": run.margin,
                    "balanced_accuracy": run.balanced_accuracy,
                    "baseline": (baseline := run.baseline),
                    "gain": (run.accuracy - baseline) / (1 - baseline) if baseline < 1 else np.nan,
                    "best_k": run.flat.best_k if isinstance(run, NestedCrossValidation) else pd.NA,
                }
                for run in self.results.values()
            ]
        )
        return table.astype({"best_k": "Int64" if table["best_k"].hasnans else int})

    @property
    def notes(self) -> list[str]:
        """What to know about each data set's scores. A note on one method alone names it."""
        methods_of: dict[tuple[str, str], list[str]] = {}
        for (name, method), run in self.results.items():
            for note in run.notes:
                methods_of.setdefault((name, note), []).append(method)
        n_tuned = sum(isinstance(run, NestedCrossValidation) for run in self.results.values())
        n_tuned //= len({name for name, _ in self.results})
        notes = []
        for (name, note), methods in methods_of.items():
            subject = name if len(methods) >= n_tuned else f"{name} ({with_commas(methods)})"
            notes.append(about(subject, note))
        return notes

    @property
    def accuracy(self) -> pd.DataFrame:
        """The nested accuracies, with data sets down and methods across."""
        runs = self._by_run([{"accuracy": run.accuracy} for run in self.results.values()])
        wide = runs.pivot(index="dataset", columns="preprocess", values="accuracy")
        return wide.loc[runs["dataset"].unique(), runs["preprocess"].unique()]

    @property
    def timings(self) -> pd.DataFrame:
        """Seconds for one cross-validation over every k, and for the nested one."""
        return self._by_run(
            [
                {"seconds": run.flat.seconds, "nested_seconds": run.seconds}
                if isinstance(run, NestedCrossValidation)
                else {"seconds": run.seconds}
                for run in self.results.values()
            ]
        )

    @property
    def pairwise(self) -> pd.DataFrame:
        """Corrected t-tests between methods, with Holm's correction within each data set."""
        accuracy, rows = self.accuracy, []
        for name, (a, b) in product(accuracy.index, combinations(accuracy.columns, 2)):
            first, second = self.results[name, a], self.results[name, b]
            differences = first.scores["accuracy"] - second.scores["accuracy"]
            # A few folds can agree by luck, so the rows on which the two differ must agree too.
            wins = int(np.sum(first.correct & ~second.correct))
            losses = int(np.sum(second.correct & ~first.correct))
            p = max(
                significance.corrected_t_test(differences), significance.sign_test(wins, losses)
            )
            rows.append((name, a, b, differences.mean(), p))
        table = pd.DataFrame(rows, columns=["dataset", "a", "b", "difference", "p"])
        table["p_holm"] = table.groupby("dataset")["p"].transform(significance.holm)
        return table.assign(significant=table["p_holm"] < 0.05)

    @property
    def friedman(self) -> "Friedman":
        """Friedman's test of whether the methods rank alike across the data sets."""
        ranks = self.accuracy.rank(axis=1, ascending=False)
        if min(ranks.shape) < 2:
            raise ValueError(tr("Friedman's test needs two or more data sets, and of methods too."))
        return Friedman(ranks, *significance.friedman(ranks))

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw each accuracy with its interval, beside the baseline."""
        from knnlab.plots import plot_comparison

        return plot_comparison(self.table, ax=ax, **options)

    def _by_run(self, rows: list[dict[str, Any]]) -> pd.DataFrame:
        runs = pd.DataFrame(list(self.results), columns=["dataset", "preprocess"])
        return runs.join(pd.DataFrame(rows))

    def _parts(self) -> tuple[pd.DataFrame, Sequence[str]]:
        return self.table, [
            *tr(
                "accuracy is nested; margin is half its 95% interval; baseline is the commonest "
                "class;\ngain is the share of the baseline's mistakes avoided. See also .timings "
                "and .pairwise."
            ).splitlines(),
            *self.notes,
        ]


@dataclass(frozen=True, repr=False, eq=False)
class Friedman(Displayed):
    """Each method's rank on each data set (1 is best), and the test of their means."""

    ranks: pd.DataFrame
    statistic: float
    p: float

    def _parts(self) -> tuple[pd.DataFrame, Sequence[str]]:
        lines = [
            tr(
                "Friedman's statistic {statistic:.2f}, p = {p:.3f}.",
                statistic=self.statistic,
                p=self.p,
            )
        ]
        if len(self.ranks) < 6:
            lines.append(tr("With so few data sets, that p-value is only a rough guide."))
        return self.ranks.mean().rename("mean_rank").reset_index(), lines
