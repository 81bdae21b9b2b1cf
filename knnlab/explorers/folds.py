"""The fold explorer: which rows each fold holds out, and its accuracy."""

import numpy as np

from knnlab.datasets import Dataset
from knnlab.explorers import controls
from knnlab.explorers.base import Explorer
from knnlab.explorers.tables import open_table
from knnlab.explorers.view import (
    Axis,
    Dots,
    Lines,
    Mark,
    Panel,
    Tip,
    View,
    joined,
    upright_line,
)
from knnlab.explorers.words import labelled, listed, row_and_label
from knnlab.folds import SCHEMES, fewest_training_rows
from knnlab.messages import sentences, tr, translatable, with_commas

MOST_ROWS = 3000
MOST_FOLDS = 20
HEADLINES = {
    "stratified": translatable("k = {k}, {n} stratified folds: accuracy {accuracy:.3f}"),
    "shuffled": translatable("k = {k}, {n} shuffled folds: accuracy {accuracy:.3f}"),
    "consecutive": translatable("k = {k}, {n} consecutive folds: accuracy {accuracy:.3f}"),
}


class FoldExplorer(Explorer):
    quick_controls = ("k",)
    keys = ("n", "p")

    def __init__(self, data: str | Dataset, k: int, preprocess: str | None) -> None:
        first = {
            "k": controls.k_slider(k),
            "n_folds": controls.slider(tr("folds"), 10, 2, MOST_FOLDS),
            "seed": controls.slider(tr("seed"), 0, 0, 20),
        }
        second = {
            "data": controls.data_menu(data),
            "scheme": controls.menu(tr("scheme"), controls.choices(SCHEMES)),
            "preprocess": controls.preprocess_menu(preprocess),
        }
        super().__init__(first, second)

    def help(self) -> str:
        return tr("Point at a row to read it. Keys: n and p go to the next and previous row.")

    def prepare(self, changed: str) -> None:
        if changed == "data":
            self.table = open_table(self["data"], MOST_ROWS)
            self.limit("n_folds", self.table.most_folds)
        table = self.table
        self.controls["seed"].disabled = self["scheme"] == "consecutive"
        self.folds = table.folds(self["n_folds"], self["scheme"], self["seed"])
        self.places = np.column_stack([range(len(self.folds)), self.folds])
        self.limit("k", fewest_training_rows(self.folds))
        ks, preprocess = range(1, self.controls["k"].max + 1), controls.method(self["preprocess"])
        result = table.cross_validated(ks, self.folds, preprocess)
        self.correct, self.notes = result.correct, [*table.notes, *result.notes]

    def make_view(self, sharp: bool) -> View:
        table, folds, correct = self.table, self.folds, self.correct[:, self["k"] - 1]
        n_rows, n_folds, sizes = len(folds), self["n_folds"], np.bincount(folds)
        up = Axis(tr("fold"), n_folds - 0.5, -0.5, "categories", [str(n) for n in range(n_folds)])
        title = tr("row (coloured where held out)")
        across = Axis(title, -0.6, n_rows - 0.4, "integers", table.rows)
        ticks = joined(self.places - (0, 0.42), self.places + (0, 0.42))
        rows: dict[str, Mark] = {
            "held": Lines(ticks, np.clip(300 / n_rows, 0.8, 20), table.labels),
            "mistakes": Dots(self.places[~correct], np.clip(110 / n_rows**0.5, 4, 9), "X"),
        }

        n_right = np.bincount(folds, correct).astype(int)
        counts = [f"{right}/{size}" for right, size in zip(n_right, sizes, strict=True)]
        accuracy = np.column_stack([n_right / sizes, range(n_folds)])
        lowest = 0.47 if accuracy[:, 0].min() >= 0.5 else -0.03
        scores: dict[str, Mark] = {
            "pooled": upright_line(up, correct.mean()),
            "scores": Dots(accuracy, 8),
        }

        whole = [
            name
            for label, name in enumerate(table.shown_classes)
            if len(set(folds[table.labels == label])) == 1
        ]
        wrong = listed([table.rows[row] for row in np.flatnonzero(~correct)])
        findings = [
            tr(
                "Each line is one round: the coloured rows are held out, and all the others vote. "
                "The dashed line is the accuracy over all rows, {right}/{total}.",
                right=correct.sum(),
                total=n_rows,
            ),
            sentences(
                tr("Right in each fold: {counts}.", counts=with_commas(counts)),
                tr("Rows that are wrong, marked ✖: {rows}.", rows=wrong),
            ),
            sentences(*self.notes),
        ]
        if whole:
            findings.append(
                tr(
                    "Held out whole, so no row is left to vote for it: {classes}.",
                    classes=listed(whole),
                )
            )
        headline = tr(HEADLINES[self["scheme"]], k=self["k"], n=n_folds, accuracy=correct.mean())
        scale = Axis(tr("accuracy, on all features"), lowest, 1.03)
        counted = up._replace(title=tr("right in the fold"), names=counts)
        panels = [Panel(across, up, rows), Panel(scale, counted, scores)]
        return View(headline, table.shown_classes, findings, panels)

    def touch(self, action: str, place: np.ndarray, reach: np.ndarray) -> None:
        apart = np.where(self.folds == round(place[1]), abs(self.places[:, 0] - place[0]), np.inf)
        self.pointed = [int(apart.argmin())] if apart.min() <= reach[0] else []

    def press_key(self, key: str, shift: bool) -> None:
        row = self.pointed[0] + (1 if key == "n" else -1) if self.pointed else 0
        self.pointed = [row % len(self.folds)]

    def tip(self) -> Tip:
        table, row = self.table, self.pointed[0]
        if self.correct[row, self["k"] - 1]:
            judged = tr("Held out in fold {n}, where its verdict is right.", n=self.folds[row])
        else:
            judged = tr("Held out in fold {n}, where its verdict is wrong.", n=self.folds[row])
        lines = [row_and_label(table.rows[row], table.shown_classes[table.labels[row]]), judged]
        return Tip(self.places[row], lines)

    def settings(self) -> str:
        return with_commas([super().settings(), labelled(tr("seed"), self["seed"])])
