"""The k explorer: two features of a data set, and how the vote and the accuracy change with k."""

from typing import Any

import numpy as np

from knnlab.datasets import Dataset
from knnlab.datasets.names import context_of, meaning
from knnlab.explorers import controls
from knnlab.explorers.base import REST
from knnlab.explorers.plane import NO_FEATURE, Plane, chosen_features, drawable
from knnlab.explorers.regions import Curve, regions_view
from knnlab.explorers.saved import k_record
from knnlab.explorers.space import ScaledPlane, verdicts_on_copies
from knnlab.explorers.star import StarExplorer
from knnlab.explorers.tables import open_table
from knnlab.explorers.view import View
from knnlab.folds import fewest_training_rows
from knnlab.messages import tr, with_commas
from knnlab.preprocessing import Recipe
from knnlab.tables.columns import split_columns
from knnlab.voting import Rule

MOST_ROWS = 2000


class KExplorer(StarExplorer):
    quick_controls = ("k",)

    def __init__(
        self, data: str | Dataset, k: int, features: Any, preprocess: str | None, query: Any
    ) -> None:
        what = {
            "data": controls.data_menu(data),
            # Translators: the menu of the feature on the horizontal axis.
            "across": controls.menu(tr("across")),
            # Translators: the menu of the feature on the vertical axis.
            "up": controls.menu(tr("up")),
        }
        self.arguments = {what["data"].value: (features, query)}
        super().__init__(what, controls.distance_menus(preprocess), {"k": controls.k_slider(k)})

    def prepare(self, changed: str) -> None:
        query = self._open() if changed == "data" else None
        if changed in ("data", "across", "up"):
            plane = Plane.of(self.table, self["across"], self["up"])
            self.plane, self.star = plane.with_query(query)
        rule = Rule(self["metric"], self["weights"])
        self.space = ScaledPlane(self.plane, controls.method(self["preprocess"]), rule)
        self._score()

    def make_view(self, sharp: bool) -> View:
        return regions_view(self.space, self.curves, self.notes, self.star, self["k"], sharp)

    def receive(self, events: list[dict[str, Any]]) -> None:
        super().receive(events)
        if REST in events and not self.failed:  # use the pause to get ready for the k slider
            self.space.start_grids(self.ks)

    def record(self) -> dict[str, Any]:
        settings = with_commas(self.menus())
        return k_record(self.space, self.curves, self.notes, self.star, self["k"], settings)

    def _open(self) -> Any:
        """Open the chosen data set, and return the query that was asked for in it, if any."""
        self.table = table = open_table(self["data"], MOST_ROWS)
        self.folds = table.folds(10)
        self.limit("k", fewest_training_rows(self.folds))
        self.ks = range(1, self.controls["k"].max + 1)
        features, query = self.arguments.get(self["data"], (None, None))
        context = context_of(table.classes)
        columns = [(meaning(table.X.columns[n], context), n) for n in drawable(table.X)]
        across, up = self.controls["across"], self.controls["up"]
        across.options, up.options = columns, [*columns, (tr("(no second feature)"), NO_FEATURE)]
        across.value, up.value = chosen_features(table, features)
        return query

    def _score(self) -> None:
        """Work out the curves of accuracy, and the notes that must stand beside them."""
        table, space, n_drawn = self.table, self.space, self.plane.n_features
        if n_drawn == 2:
            training_name = tr("training, on the 2 features drawn")
            held_out_name = tr("cross-validated, on the 2 features drawn")
        else:
            training_name = tr("training, on the feature drawn")
            held_out_name = tr("cross-validated, on the feature drawn")
        training = verdicts_on_copies(space.known, table.labels, space.known, self.ks, space.rule)
        result = table.cross_validated(
            self.ks, self.folds, space.preprocess, space.rule.metric, space.rule.weights
        )
        n_features = table.X.shape[1]
        correct = self._correct_on_drawn() if n_features > n_drawn else result.correct
        self.curves = {
            "training": Curve.of(training_name, training == table.labels[:, None]),
            "held-out": Curve.of(held_out_name, correct),
        }
        self.notes = [*table.notes, self.plane.note()]
        if n_features > n_drawn:
            name = tr("cross-validated, on all {n} features", n=n_features)
            self.curves["all-features"] = Curve.of(name, result.correct)
            self.notes.append(
                tr(
                    "The curves share the whole table's folds. Given only what is drawn, "
                    "cross_validate may see other copies or groups, and so give another score."
                )
            )
            if result.notes:
                # Translators: whole sentences follow.
                self.notes.append(
                    tr(
                        "About the dotted curve, on all {n} features, and not the solid one:",
                        n=n_features,
                    )
                )
        self.notes += result.notes

    def _correct_on_drawn(self) -> np.ndarray:
        """Cross-validate on the features drawn, in which most rows may be copies of others."""
        positions = [self["across"], self["up"]][: self.plane.n_features]
        columns = split_columns(self.table.X.iloc[:, positions], words=self.table.roles.words)
        labels = self.table.labels
        predicted = np.empty((len(labels), len(self.ks)), int)
        for fold in np.unique(self.folds):
            train, test = np.flatnonzero(self.folds != fold), np.flatnonzero(self.folds == fold)
            recipe = Recipe(self.space.preprocess)
            known, queries = recipe.learn(columns.take(train)), recipe.apply(columns.take(test))
            predicted[test] = verdicts_on_copies(
                known, labels[train], queries, self.ks, self.space.rule
            )
        return predicted == labels[:, None]
