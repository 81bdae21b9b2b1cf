"""Figures for lesson 9: vote shares, ROC curves and regression."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import roc_auc_score, roc_curve

from knnlab.datasets import load_dataset
from knnlab.datasets.names import context_of, glossed, glossed_classes, meaning
from knnlab.messages import tr
from knnlab.plots import COLOURS, class_style, legend_beside, styled

FIRST_LINE_COLOUR = 2  # the first two colours stand for classes


@styled
def plot_shares(shares: pd.Series, y: pd.Series, positive: str, title: str) -> None:
    """Count the rows of each true class by their vote share for the positive class."""
    ax = plt.subplots(figsize=(11, 4.1))[1]
    classes = sorted(y.unique())
    groups = [shares[y == label] for label in classes]
    ax.hist(groups, bins=10, range=(0, 1), color=COLOURS[: len(classes)])
    all_bars: list[Any] = list(ax.containers)
    for bars in all_bars:
        ax.bar_label(bars, fmt=lambda count: f"{count:.0f}" if count else "")
    names = [tr("truly {label}", label=label) for label in glossed_classes(classes)]
    legend_beside(ax, all_bars, names)
    positive = glossed(positive, context_of(classes))
    ax.set(xticks=np.linspace(0, 1, 11), xlabel=tr("vote share of {label}", label=positive))
    ax.set(ylabel=tr("rows"), title=title)


@styled
def plot_roc(is_positive: pd.Series, shares: dict[str, pd.Series], title: str) -> None:
    """Draw a ROC curve for each named set of vote shares, with its AUC in the legend."""
    ax = plt.subplots()[1]
    names = []
    for number, (name, share) in enumerate(shares.items(), FIRST_LINE_COLOUR):
        false_rate, true_rate, _ = roc_curve(is_positive, share, drop_intermediate=False)
        ax.plot(false_rate, true_rate, markersize=5, clip_on=False, **class_style(number))
        names.append(tr("{name}: AUC {auc:.3f}", name=name, auc=roc_auc_score(is_positive, share)))
    ax.plot([0, 1], [0, 1], color="0.5", linestyle="--")
    legend_beside(ax, list(ax.lines), [*names, tr("guessing: AUC 0.5")])
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set(xlabel=tr("false positive rate"), ylabel=tr("recall (true positive rate)"))
    ax.set_title(title, pad=12)


@styled
def plot_fits(
    models: dict[str, Any], X: pd.DataFrame, y: pd.Series, span: tuple[float, float], title: str
) -> None:
    """Fit each regressor on the one feature of X, and draw its predictions across `span`."""
    figure, axes = plt.subplots(1, len(models), figsize=(11, 3.8), sharey=True)
    feature, context = X.columns[0], context_of(load_dataset("penguins").y)  # the lesson's data
    queries = pd.DataFrame({feature: np.linspace(*span, 300)})
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        ax.scatter(X[feature], y, s=8, color="0.7")
        ax.plot(queries[feature], clone(model).fit(X, y).predict(queries), color=COLOURS[5])
        ax.set(title=name, xlabel=meaning(feature, context))
    axes[0].set_ylabel(meaning(y.name or "", context))
    figure.suptitle(title)
