"""Score any scikit-learn classifier on kNN's folds."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from knnlab.evaluation.experiment import Experiment
from knnlab.evaluation.results import HeldOut
from knnlab.messages import tr
from knnlab.preprocessing import Recipe
from knnlab.tables.transformers import encodes_text, fills_missing, for_encoder, unfitted


def check_model(name: str, model: Any) -> None:
    """Refuse what is not a classifier."""
    from sklearn.base import is_regressor

    if isinstance(model, type):
        raise ValueError(
            tr("The model {name!r} needs brackets: write {kind}().", name=name, kind=model.__name__)
        )
    predicts = hasattr(model, "fit") and hasattr(model, "predict")
    if not predicts or (hasattr(model, "__sklearn_tags__") and is_regressor(model)):
        raise ValueError(
            tr("The model {name!r} is not a classifier. Try DecisionTreeClassifier().", name=name)
        )


def score_model(model: Any, experiment: Experiment) -> HeldOut:
    """Fit a fresh copy of the model on each training fold, and predict the fold held out."""
    started, classes = time.perf_counter(), pd.Index(experiment.classes, tupleize_cols=False)
    predicted = np.empty(len(experiment.labels), int)
    gives_shares = hasattr(model, "predict_proba")
    shares = np.zeros((len(predicted), len(classes))) if gives_shares else None
    for fold in range(experiment.n_folds):
        held_out = experiment.folds == fold
        train, test = np.flatnonzero(~held_out), np.flatnonzero(held_out)
        known, queries = _prepared(model, experiment, train, test)
        fitted = unfitted(model)
        fitted.fit(known, experiment.classes[experiment.labels[train]])
        predicted[test] = classes.get_indexer(fitted.predict(queries))
        if shares is not None:
            seen = classes.get_indexer(fitted.classes_)  # the training rows may lack a rare class
            shares[np.ix_(test, seen)] = fitted.predict_proba(queries)
    if (predicted < 0).any():
        raise ValueError(
            tr("{model} gave answers that are not classes of y. Use a classifier.", model=model)
        )
    return HeldOut(
        **experiment.result_fields(),
        predicted=predicted,
        seconds=time.perf_counter() - started,
        notes=experiment.notes,
        find_shares=partial(_kept, shares),
    )


def _prepared(
    model: Any, experiment: Experiment, train: np.ndarray, test: np.ndarray
) -> tuple[Any, Any]:
    """Fill missing values and encode text, unless the model does so itself. Nothing is scaled."""
    if experiment.columns is None or encodes_text(model):
        return (
            for_encoder(model, experiment.X.take(train, axis=0)),
            for_encoder(model, experiment.X.take(test, axis=0)),
        )
    recipe, table = Recipe(None), experiment.columns
    if fills_missing(model):
        table = replace(table, may_be_missing=False)
    return recipe.learn(table.take(train)), recipe.apply(table.take(test))


def _kept(shares: np.ndarray | None) -> np.ndarray:
    if shares is None:
        raise ValueError(tr("This model has no predict_proba, so it gives no probabilities."))
    return shares
