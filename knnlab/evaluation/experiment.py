"""A checked table, its labels, and folds that don't leak."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from knnlab.evaluation.folding import FoldPlan, given_folds, own_folds
from knnlab.folds import SCHEMES
from knnlab.messages import option, sentences, tr
from knnlab.messages.arguments import check_option
from knnlab.tables.arrays import column_names
from knnlab.tables.columns import Columns, as_codes, split_columns, with_text_apart
from knnlab.tables.copies import find_copies, joined
from knnlab.tables.identifiers import as_groups, find_identifiers, is_id_name, sole_sentences
from knnlab.tables.labels import as_labels, check_aligned, check_label_is_apart, encode_labels
from knnlab.tables.roles import Roles, with_ids_restored
from knnlab.tables.words import holds_sentences, left_out_sentences


@dataclass(frozen=True, eq=False)
class Experiment:
    """What is to be predicted, and how its rows are held out. The rest follows from the fields."""

    X: Any  # the features
    classes: np.ndarray
    labels: np.ndarray  # each row's class, as a position in `classes`
    index: pd.Index
    roles: Roles
    plan: FoldPlan
    own_encoder: bool  # whether the user's own encoder takes X as it is
    column_notes: list[str]
    also_together: np.ndarray | None = None  # further sets of rows to keep in one fold

    @cached_property
    def table(self) -> Columns:
        """X as numbers and codes. Text that the user's own encoder will read needs no checks."""
        if self.own_encoder:
            return as_codes(self.X)
        table = split_columns(self.X, words=self.roles.words)
        return replace(table, numbers=np.ascontiguousarray(table.numbers))

    @property
    def columns(self) -> Columns | None:
        """The table, unless a transformer takes X as it is."""
        return None if self.own_encoder else self.table

    @cached_property
    def copies(self) -> np.ndarray | None:
        return find_copies(self.table, self.labels)

    @cached_property
    def groups(self) -> np.ndarray | None:
        if self.roles.groups is None:
            return None
        return pd.factorize(as_labels(self.roles.groups, len(self.labels), "groups"))[0]

    @cached_property
    def clusters(self) -> np.ndarray:
        """A number for each row. Rows with one number belong in one fold."""
        return joined(len(self.labels), self.groups, self.copies, self.also_together)

    @cached_property
    def _folding(self) -> tuple[np.ndarray, list[str]]:
        if self.plan.is_given():
            return given_folds(self.plan.folds, self.copies, self.groups, len(self.labels))
        return own_folds(self.labels, self.clusters, self.copies, self.groups, self.plan)

    @property
    def folds(self) -> np.ndarray:
        return self._folding[0]

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    @property
    def notes(self) -> list[str]:
        return self.column_notes + self._folding[1]

    def separate_rows(self) -> np.ndarray:
        """Return one row of each cluster."""
        return np.unique(self.clusters, return_index=True)[1]

    def result_fields(self) -> dict[str, Any]:
        """Return what every result holds of its experiment."""
        fields = {name: getattr(self, name) for name in ("classes", "labels", "index", "folds")}
        return fields | {"n_independent": int(self.clusters.max()) + 1}

    def without(self, positions: list[int]) -> "Experiment":
        """Return the same experiment, on the same folds, with some columns left out."""
        X = self.X.take(np.delete(np.arange(self.X.shape[1]), positions), axis=1)
        return replace(self, X=X, plan=self.plan._replace(folds=self.folds))

    def keeping_together(self, sets: np.ndarray) -> "Experiment":
        """Return the same experiment, on as many new folds, which keep these sets whole too."""
        count = self.n_folds if self.plan.is_given() else self.plan.folds
        if self.groups is not None and self.plan.is_given():
            count = min(self.n_folds, self.groups.max() + 1)
        sets = joined(len(sets), self.also_together, sets)
        return replace(self, also_together=sets, plan=self.plan._replace(folds=count))


def make_experiment(
    X: Any, y: Any, roles: Roles, plan: FoldPlan, own_encoder: bool = False
) -> Experiment:
    """Check the table, and leave out its ids unless the user's own encoder is to take it."""
    check_option("scheme", plan.scheme, SCHEMES)
    check_aligned(X=X, y=y, groups=roles.groups, folds=plan.folds)
    X = X.to_frame() if isinstance(X, pd.Series) else X
    has_names, X = column_names(X) is not None, with_text_apart(X)
    classes, labels = encode_labels(y, len(X), whole=True)
    if len(labels) > 20 and len(classes) == len(labels):
        raise ValueError(tr("Every row has a class of its own, so y is an id or a measurement."))
    if np.all(pd.isna(X)):
        raise ValueError(tr("Every value of X is missing. Check how it was read or converted."))
    check_label_is_apart(X, y)
    X, roles = with_ids_restored(X, roles, [*roles.keep, *roles.words])
    index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(X))
    features, notes = X, list[str]()
    if has_names:
        features, roles, notes = _set_ids_apart(X, labels, roles)
    elif isinstance(X, pd.DataFrame):  # an array that holds text
        roles = replace(roles, words=sole_sentences(X, ()))
    if own_encoder:
        features, notes = X, []
    return Experiment(features, classes, labels, index, roles, plan, own_encoder, notes)


def _set_ids_apart(
    X: pd.DataFrame, labels: np.ndarray, roles: Roles
) -> tuple[pd.DataFrame, Roles, list[str]]:
    """Return the features, the roles of the other columns, and notes on what was left out."""
    named_groups = {getattr(roles.groups, "name", None)} & set(X.columns) - set(roles.keep)
    others = X.loc[:, ~X.columns.isin([*roles.keep, *roles.words])]
    found = find_identifiers(others, labels, has_names=X.columns.inferred_type != "integer")
    words = roles.words or sole_sentences(X, {*found.names(), *named_groups})
    ids = [name for name in found.names() if name not in {*words, *named_groups}]
    subjects = [*named_groups, *{found.subject} & set(ids)]
    notes = [_left_out_note(X[name], name in subjects) for name in [*ids, *named_groups]]
    if not notes:
        return X, replace(roles, words=words), []
    if ids:
        notes.append(
            tr("To use such a column as a feature, name it with {keep}.", keep=option("keep"))
        )
    features = X.drop(columns=[*ids, *named_groups])
    if features.empty:
        raise ValueError(sentences(tr("X has ids, and no features."), *notes))
    groups = as_groups(X[subjects[0]]) if subjects and roles.groups is None else roles.groups
    left_out = X[ids] if roles.ids is None else X[ids].assign(**roles.ids.set_axis(X.index))
    return features, Roles(groups, roles.keep, words, left_out), notes


def _left_out_note(column: pd.Series, gives_groups: bool) -> str:
    if holds_sentences(column) and not is_id_name(column.name):
        return left_out_sentences(column.name)
    if gives_groups:
        return tr("Left out {name!r}, which names each row's group.", name=column.name)
    return tr("Left out {name!r}, which only tells the rows apart.", name=column.name)
