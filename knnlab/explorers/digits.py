"""The digit explorer: a held-out image beside the training images that vote on it."""

from math import isqrt
from typing import Any

import numpy as np
import pandas as pd

from knnlab.datasets import Dataset
from knnlab.datasets.dataset import PictureFormat
from knnlab.datasets.names import context_of, meaning
from knnlab.explanation import explain
from knnlab.explorers import controls
from knnlab.explorers.base import Explorer
from knnlab.explorers.tables import as_dataset, open_table
from knnlab.explorers.view import Thumbnail, View
from knnlab.explorers.words import listed, number, outcome
from knnlab.folds import fewest_training_rows
from knnlab.messages import sentences, tr
from knnlab.preprocessing import Preprocessor
from knnlab.tables.columns import is_text
from knnlab.voting import Rule

MOST_ROWS = 5000
MOST_VOTERS, MOST_FEATURES, MOST_CHARACTERS = 60, 40, 200  # that are shown


class DigitExplorer(Explorer):
    quick_controls = ("k", "image")

    def __init__(self, data: str | Dataset, k: int, preprocess: str | None) -> None:
        data = as_dataset(data)
        self.table = table = open_table(data, MOST_ROWS)
        self.folds = table.folds(5)
        held_out = self.folds == 0
        self.train, self.test = np.flatnonzero(~held_out), np.flatnonzero(held_out)
        self.images = as_images(table.X, data.picture)
        self.are_files = data.X.index.name == "file"

        first = {"k": controls.k_slider(k), "preprocess": controls.preprocess_menu(preprocess)}
        second = {
            "image": controls.slider(tr("held out"), 0, 0, len(self.test) - 1),
            "previous": controls.button(tr("Previous mistake"), lambda: self.jump(-1)),
            "next": controls.button(tr("Next mistake"), lambda: self.jump(1)),
        }
        super().__init__(first, second)

    def jump(self, direction: int) -> None:
        """Go to the next mistake (1) or the previous one (-1), wrapping round at the ends."""
        if len(self.mistakes):
            steps = (direction * (self.mistakes - self["image"]) - 1) % len(self.test)
            self.controls["image"].value = self.mistakes[steps.argmin()]

    def prepare(self, changed: str) -> None:
        X, preprocessor = self.table.X, Preprocessor(controls.method(self["preprocess"]))
        self.known = preprocessor.fit_transform(X.iloc[self.train])
        self.queries = preprocessor.transform(X.iloc[self.test])
        self.limit("k", fewest_training_rows(self.folds))
        ks = range(1, self.controls["k"].max + 1)
        self.result = self.table.cross_validated(ks, self.folds, preprocessor.method)

    def make_view(self, sharp: bool) -> View:
        table, k, image = self.table, self["k"], self["image"]
        self.mistakes = np.flatnonzero(~self.result.correct[self.test, k - 1])
        self.controls["previous"].disabled = self.controls["next"].disabled = not self.mistakes.size
        vote = explain(self.known, table.labels[self.train], self.queries[[image]], k, Rule())
        row, voters = self.test[image], self.train[vote.voters["row"]]
        label, verdict = table.shown_classes[table.labels[row]], table.shown_classes[vote.verdict]
        truth = tr("Row {row} is labelled {label}.", row=table.rows[row], label=label)
        if self.are_files:
            truth = tr("{file} is labelled {label}.", file=table.rows[row], label=label)
        if image in self.mistakes:
            judged = tr("At k = {k} the verdict is {verdict}: wrong", k=k, verdict=verdict)
        else:
            judged = tr("At k = {k} the verdict is {verdict}: right", k=k, verdict=verdict)
        view = View(sentences(truth, judged), table.shown_classes)
        wrong = [table.rows[row] for row in self.test[self.mistakes]]
        findings = [
            outcome(vote, table.shown_classes, k),
            tr(
                "Mistakes at k = {k}: {n} of the {total} held-out rows ({rows}).",
                k=k,
                n=len(wrong),
                total=len(self.test),
                rows=listed(wrong),
            ),
            sentences(*table.notes, *self.result.notes),
        ]
        most = k if table.roles.words else MOST_VOTERS  # all that share no word with it tie
        if table.roles.words:
            findings.append(tr("A distance of 1.41 means that two texts share no word."))
        if len(voters) > most:
            findings.append(tr("Only the first {n} voters are shown.", n=most))

        captions = map(voter_caption, vote.voters["distance"], vote.voters["vote"])
        shown = {row: tr("held out"), **dict(zip(voters[:most], captions, strict=False))}
        if self.images is None:
            view.table = self._as_table(shown)
            findings.append(tr("These rows are not images, so their values are shown."))
        else:
            images = self.images
            view.thumbnails = [
                Thumbnail(images[n], table.labels[n], self._caption_lines(n, shown[n]))
                for n in shown
            ]
        if self.images is None and table.X.shape[1] > MOST_FEATURES:
            findings.append(
                tr("Only the first {n} features are shown, but all count.", n=MOST_FEATURES)
            )
        view.findings = findings
        return view

    def _caption_lines(self, row: int, caption: str) -> list[str]:
        table = self.table
        name = table.rows[row] if self.are_files else tr("row {row}", row=table.rows[row])
        return [table.shown_classes[table.labels[row]], name, caption]

    def _as_table(self, shown: dict[int, str]) -> list[list[str]]:
        X = self.table.X.iloc[[*shown], :MOST_FEATURES]
        names = [meaning(name, context_of(self.table.classes)) for name in X.columns]
        lines = [[tr("label"), tr("row"), tr("distance"), *names]]
        for row, values in zip(shown, X.itertuples(index=False, name=None), strict=True):
            lines.append([*self._caption_lines(row, shown[row]), *map(cell, values)])
        return lines


def as_images(X: pd.DataFrame, picture: PictureFormat | None) -> np.ndarray | None:
    """Return each row as ink from 0 (white) to 1, or None if the rows are not images."""
    if picture:
        ink = X.to_numpy() if picture.mode == "1" else 1 - X.to_numpy() / 255
        colours = (3,) if picture.mode == "RGB" else ()
        return ink.reshape(len(X), *picture.size[::-1], *colours)
    side = isqrt(X.shape[1])
    if side < 5 or side**2 != X.shape[1] or is_text(X).any():
        return None
    values = Preprocessor().fit_transform(X).astype(float)
    values = values - values.min(initial=0)
    return (values / (values.max() or 1)).reshape(-1, side, side)


def voter_caption(distance: float, share: float) -> str:
    rounded = number(float(f"{distance:.3g}"))  # 6780, and not 6.78e+03
    if share == 1:
        return tr("{distance} away", distance=rounded)
    return tr("{distance} away, {share:.2g} vote", distance=rounded, share=share)


def cell(value: Any) -> str:
    if pd.isna(value):
        return tr("missing")
    text = number(value) if isinstance(value, float) else str(value)
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…"
