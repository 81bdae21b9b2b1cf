"""Figures for lessons 1 to 3.

A figure that answers a prediction has its title here, so that the lesson's code gives nothing away.
"""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from knnlab.classifier import KNNClassifier
from knnlab.datasets import load_dataset
from knnlab.datasets.names import context_of, meaning
from knnlab.discretizer import Discretizer
from knnlab.distances import distance
from knnlab.messages import tr, translatable
from knnlab.plots import COLOURS, class_style, plot_points, plot_regions

OFFSET = "offset points"  # not a message
METRIC_NAMES = {
    "euclidean": translatable("Euclidean"),
    "manhattan": translatable("Manhattan"),
    "chebyshev": translatable("Chebyshev"),
    "minkowski": translatable("Minkowski"),
    "cosine": translatable("Cosine"),
    "hamming": translatable("Hamming"),
}


def _panels(count: int, title: str, height: float = 4.1, share: bool = True) -> list[Axes]:
    figure, axes = plt.subplots(1, count, figsize=(11, height), sharey=share, squeeze=False)
    figure.suptitle(title)
    return list(axes[0])


def plot_on_grid(
    X: pd.DataFrame, y: pd.Series, query: tuple[float, float], title: str, radius: float = 0
) -> None:
    """Draw numbered rows on squared paper, with a circle of `radius` round the query."""
    ax = plot_points(X, y, query, title, plt.subplots(figsize=(6.2, 5))[1])
    for number, point in enumerate(X.to_numpy()):
        outwards = (-15 if point[0] < query[0] else 6, -17 if point[1] < query[1] else 5)
        ax.annotate(str(number), point, xytext=outwards, textcoords=OFFSET)
    ax.add_patch(Circle(query, radius, fill=False, linestyle="--", zorder=0.9))
    ax.set(xticks=range(11), yticks=range(11), aspect="equal", axisbelow=True)
    ax.grid(color="0.9")


def plot_close_up(X: pd.DataFrame, y: pd.Series, query: tuple[float, float], title: str) -> None:
    """Draw the rows near the query, with one unit equally long on both axes."""
    ax = plot_points(X, y, query, title, plt.subplots(figsize=(9.5, 4.1))[1])
    for dots in ax.collections[:-1]:
        dots.set(sizes=[90])
    across, up = query
    ax.set(xlim=(across - 0.75, across + 0.75), ylim=(up - 0.35, up + 0.35), aspect="equal")


def plot_regions_by_k(
    X: pd.DataFrame, y: pd.Series, flower: tuple[float, float], ks: Sequence[int], title: str
) -> None:
    """Draw the decision regions for each k, side by side, with an arrow to the reader's flower."""
    arrow = {"arrowstyle": "->", "shrinkB": 0, "relpos": (1, 0.8)}  # a star would hide the island
    to_the_left: dict[str, Any] = {"textcoords": OFFSET, "ha": "right"}  # where there are no rows
    for k, ax in zip(ks, _panels(len(ks), title), strict=True):
        plot_regions(KNNClassifier(k).fit(X, y), X, y, ax, title=f"k = {k}", legend=k == ks[-1])
        ax.annotate(tr("your flower"), flower, (-26, -6), arrowprops=arrow, **to_the_left)
        ax.label_outer()


def plot_accuracies(curve: pd.DataFrame) -> None:
    """Draw the rows "training" and "test" against k, which names the columns."""
    ax = plt.subplots()[1]
    training, test = curve.loc["training"], curve.loc["test"]
    ax.plot(training, "o--", color="0.55", label=tr("training set"))
    ax.plot(test, "s-", color="black", label=tr("test set"))
    best = test.idxmax()
    for k in (1, 5, best, test.index[-1]):
        ax.annotate(f"{test[k]:.0%}", (k, test[k]), (-6, -21), textcoords=OFFSET)
    ax.yaxis.set_major_formatter("{x:.0%}")
    ax.set(xlabel=tr("k (neighbours)"), ylabel=tr("mean accuracy"), ylim=(0.2, 1))
    ax.set_title(tr("Test accuracy is highest at k = {k}, and lower on both sides", k=best))
    ax.legend()


def plot_growth(by_rows: pd.DataFrame, by_features: pd.DataFrame, title: str = "") -> None:
    """Draw times against the number of rows and the number of features, on logarithmic axes."""
    title = title or tr("More rows slow both parts; more features slow only the distances")
    names = (tr("n (training rows)"), tr("m (features)"))
    for times, name, ax in zip((by_rows, by_features), names, _panels(2, title), strict=True):
        for number, part in enumerate(times):
            ax.loglog(times[part], label=part, **class_style(number))
        sizes = times.index.to_numpy()
        slope_one = times.iloc[0, 0] * sizes / sizes[0]
        ax.loglog(sizes, slope_one, "--", color="0.4", label=tr("exactly in proportion"))
        ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
        ax.set(xlabel=name, ylabel=tr("time for one query (ms)"))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
        ax.label_outer()
    ax.legend(loc="upper left")  # not a message


def plot_to_scale(tables: dict[str, pd.DataFrame], y: pd.Series, title: str = "") -> None:
    """Draw tables of two features side by side, with one unit equally long on both axes."""
    title = title or tr("Before scaling, kNN can see only the feature with large numbers")
    for (name, X), ax in zip(tables.items(), _panels(len(tables), title, share=False), strict=True):
        plot_points(X, y, title=name, ax=ax, legend=name == list(tables)[-1])
        ax.set_aspect("equal", adjustable="datalim")


def plot_bins(values: pd.Series, fitted: dict[str, Discretizer], title: str) -> None:
    """Draw the values of one feature in each discretiser's bins, with each bin's count."""
    feature = meaning(values.name, context_of(load_dataset("wine").y))  # the lesson's data
    for (name, bins), ax in zip(fitted.items(), _panels(len(fitted), title, 3.2), strict=True):
        edges = bins.edges().loc[str(values.name)].tolist()
        bars = ax.hist(values, edges, color=COLOURS[7], alpha=0.3, ec="white", lw=2)[2]
        ax.bar_label(bars)  # type: ignore[arg-type]
        ax.plot(values, np.full(len(values), 2), "|", color="black")
        ax.set(title=name, xlabel=feature, ylabel=tr("rows in the bin"))
        ax.margins(y=0.15)
        ax.label_outer()


def plot_unit_circles(metrics: Sequence[str], title: str) -> None:
    """Draw, for each metric, all the points at distance 1 from a query at (0, 0)."""
    angles = np.linspace(0, 2 * np.pi, 361)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    for metric, ax in zip(metrics, _panels(len(metrics), title, 4.5), strict=True):
        ax.plot(*(directions.T / distance(directions, [0, 0], metric)), color=COLOURS[7])
        ax.scatter(0, 0, s=200, marker="*", color="black")
        ax.set(xlabel=tr("difference in feature 1"), ylabel=tr("difference in feature 2"))
        ax.set_title(tr(METRIC_NAMES[metric]))
        ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1], aspect="equal")
        ax.label_outer()
