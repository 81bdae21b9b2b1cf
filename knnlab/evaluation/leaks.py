"""When in doubt, score both ways.

No rule can tell a row number from a dose, or a patient's visits from rows that happen to be close.
A second score can tell whether the difference matters.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from knnlab.evaluation import cautions
from knnlab.evaluation.experiment import Experiment
from knnlab.evaluation.giveaways import find_giveaways
from knnlab.evaluation.near_copies import find_near_copies
from knnlab.evaluation.results import CrossValidation, HeldOut
from knnlab.tables.columns import are_measurements
from knnlab.tables.identifiers import MOST_CATEGORIES, as_groups, find_suspects
from knnlab.tables.roles import with_ids_restored

Result = TypeVar("Result", bound=CrossValidation | HeldOut)
Evaluate = Callable[[Experiment], Sequence[CrossValidation | HeldOut]]  # a result for each method


class Gap(NamedTuple):
    """A method's accuracy under two experiments, which differ by more than their margin."""

    first: float
    second: float


def honest_results(
    methods: Sequence[Callable[[Experiment], Result]], experiment: Experiment
) -> tuple[list[Result], Experiment]:
    """Return each method's result, with notes on any leak, and the experiment that they share."""

    @cache
    def evaluate(experiment: Experiment) -> list[Result]:
        return [method(experiment) for method in methods]

    experiment, notes = resolve_doubts(evaluate, experiment)
    notes += _about_ids(evaluate, experiment)
    for result in evaluate(experiment):
        result.notes[:0] = notes
    return with_giveaways(evaluate, experiment), experiment


def with_giveaways(
    evaluate: Callable[[Experiment], list[Result]], experiment: Experiment
) -> list[Result]:
    """Evaluate the experiment. If a column alone gives the class, note the score without it too."""
    results = evaluate(experiment)
    if positions := find_giveaways(experiment):
        names = [experiment.table.name(position) for position in positions]
        without = experiment.without(positions)
        if (sets := find_near_copies(without)) is not None:  # they would keep the score high
            without = without.keeping_together(sets)
        for result, other in zip(results, evaluate(without), strict=True):
            result.giveaways.extend(names)
            result.notes[:0] = cautions.about_giveaways(names, other.accuracy)
    return results


def resolve_doubts(evaluate: Evaluate, experiment: Experiment) -> tuple[Experiment, list[str]]:
    """Return the experiment to report, and notes. Stop at a column that may be an id, and matters.

    Nothing is evaluated unless there is a doubt.
    """
    notes = []
    if (sets := find_near_copies(experiment)) is not None:
        together = experiment.keeping_together(sets)
        if gap := _widest_gap(evaluate, experiment, together, only_falls=True):
            n_rows = int(np.sum(np.bincount(sets)[sets] > 1))
            notes = cautions.about_near_copies(n_rows, *gap, experiment.plan.is_given())
            experiment = experiment if experiment.plan.is_given() else together
    return experiment, notes + _about_suspects(evaluate, experiment)


def _about_suspects(evaluate: Evaluate, experiment: Experiment) -> list[str]:
    """Score the columns that may be ids as ids too, and go on only if the scores agree."""
    table = experiment.columns
    if table is None or table.names is None:
        return []  # every column of an array is a feature
    trusted = {*experiment.roles.keep, *experiment.roles.words}
    row_ids, subjects = find_suspects(table, trusted, experiment.labels, experiment.separate_rows())
    names = [table.name(position) for position in row_ids + subjects]
    if not 0 < len(names) < len(table.names):
        return []
    without = experiment.without(row_ids + subjects)
    as_ids = {
        table.name(at): without.keeping_together(as_groups(experiment.X.iloc[:, at]).factorize()[0])
        for at in subjects
    }
    for subject, other in (as_ids or {None: without}).items():
        if gap := _widest_gap(evaluate, experiment, other):
            raise ValueError(cautions.id_or_measurement(names, subject, *gap))
    return cautions.about_suspects(names)


def _about_ids(evaluate: Evaluate, experiment: Experiment) -> list[str]:
    """Give the score of the table as it came, if leaving its ids out has moved the score."""
    ids, groups = experiment.roles.ids, experiment.roles.groups
    if ids is None or experiment.own_encoder or experiment.roles.words:
        return []
    usable = [name for name, column in ids.items() if _could_be_a_feature(column)]
    gave_groups = getattr(groups, "name", None) in ids
    if not (usable or gave_groups):
        return []
    X, roles = with_ids_restored(experiment.X, experiment.roles, usable)
    with_ids = replace(
        experiment, X=X, roles=replace(roles, groups=None if gave_groups else groups)
    )
    gap = _widest_gap(evaluate, experiment, with_ids)
    subject = groups.name if gave_groups else None
    return cautions.about_ids(usable, subject, *gap) if gap else []


def _could_be_a_feature(column: pd.Series) -> bool:
    if column.dtype.kind in "iuf":
        return True
    texts = column.dropna().unique()
    if len(texts) > min(MOST_CATEGORIES, len(column) / 2) or are_measurements(texts):
        return False
    return bool(pd.to_numeric(column.astype(object), errors="coerce").isna().all())


def _widest_gap(
    evaluate: Evaluate, first: Experiment, second: Experiment, only_falls: bool = False
) -> Gap | None:
    """Return the accuracies of the method that differs most, unless all agree within the margin."""
    gaps = []
    for pair in zip(evaluate(first), evaluate(second), strict=True):
        a, b = (result.at() if isinstance(result, CrossValidation) else result for result in pair)
        fall = a.accuracy - b.accuracy
        if (fall if only_falls else abs(fall)) > max(a.margin, b.margin):
            gaps.append(Gap(a.accuracy, b.accuracy))
    return max(gaps, key=lambda gap: abs(gap.first - gap.second), default=None)
