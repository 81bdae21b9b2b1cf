"""The course's figures. Each function draws on `ax`, or on a new figure, and returns the axes."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from knnlab import bundled_folder
from knnlab.datasets import BUNDLED, load_dataset
from knnlab.datasets.names import context_of, glossed, glossed_classes, meaning
from knnlab.messages import tr
from knnlab.messages.language import current_language
from knnlab.tables.arrays import as_numbers, column_names
from knnlab.tables.labels import encode_labels

if TYPE_CHECKING:
    from knnlab.evaluation.results import CrossValidation

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#C9BC1F"]
COLOURS += ["#555555", "#882255", "#332288"]
MARKERS = "os^DvP<X>ph"  # eleven, against ten colours: 110 classes before a pair repeats
FONT_SIZE = 14  # points, in lessons. On a slide that is 20 px, in a figure of up to 11 x 4.1 inches
CHINESE_FONTS = (  # not a message
    *("Microsoft YaHei", "SimHei", "SimSun"),  # Windows
    *("PingFang SC", "Hiragino Sans GB", "Heiti TC", "Arial Unicode MS"),  # macOS
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Micro Hei"),
    *("WenQuanYi Zen Hei", "Droid Sans Fallback"),
)


@cache
def style() -> dict[Any, Any]:
    """Return the matplotlib settings of the course."""
    installed = {font.name for font in fontManager.ttflist}
    chinese = [font for font in CHINESE_FONTS if font in installed]
    bundled = []  # they hold the usual characters, and the system's font adds the rare ones
    for path in sorted(bundled_folder("translations").glob("*/font.otf")):
        fontManager.addfont(path)
        font = fontManager.ttflist[-1]
        fontManager.ttflist.append(replace(font, weight=700))  # or bold text prints a warning
        bundled.append(font.name)
    return {
        "font.family": ["DejaVu Sans", *bundled, *chinese[:1]],  # not a message
        "text.parse_math": False,  # a $ in a label stays a dollar sign
        "axes.prop_cycle": mpl.rcsetup.cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "figure.titlesize": "medium",
        "figure.figsize": (8.5, 4.1),
        "figure.constrained_layout.use": True,
        "legend.frameon": False,
        "legend.handletextpad": 0.4,
    }


def use_style() -> None:
    """Give a notebook's own figures the course's colours and fonts, and all figures large text."""
    # Unlike ours, they may have logarithmic axes, whose labels are written as mathematics.
    mpl.rcParams.update({**style(), "text.parse_math": True, "font.size": FONT_SIZE})
    if (bundled_folder("translations") / current_language() / "font.otf").exists():
        plain, own, *others = style()["font.family"]  # text with a formula tries only the first
        mpl.rc("font", family=[own, plain, *others])


def _add_fonts(ax: Axes) -> None:
    """Axes that were passed in have the user's font, which may have no Chinese. Add ours."""
    for text in ax.findobj(Text):
        text.set_fontfamily([*dict.fromkeys([*text.get_fontfamily(), *style()["font.family"]])])


def styled(draw: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run a drawing function under the course's settings, and leave the user's as they were."""

    @wraps(draw)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        before = {key: mpl.rcParams[key] for key in style()}
        mpl.rcParams.update(style())  # rc_context would also undo a notebook's inline set-up
        try:
            drawn = draw(*args, **kwargs)
            if isinstance(drawn, Axes):
                _add_fonts(drawn)
            return drawn
        finally:
            mpl.rcParams.update(before)

    return wrapper


def class_style(number: int) -> dict[str, Any]:
    """Return the colour and marker of the class at this position in sorted order."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def legend_beside(ax: Axes, handles: list[Any], names: Any) -> None:
    """Put a legend where it hides no data."""
    # matplotlib skips a label that starts with an underscore, so such a one gets a space first.
    labels = [f" {name}" if str(name).startswith("_") else str(name) for name in names]
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}  # not a message
    ax.legend(handles, labels, ncols=1 + (len(labels) - 1) // 14, **beside)


@styled
def plot_points(
    X: Any, y: Any, query: Any = None, title: str = "", ax: Axes | None = None, legend: bool = True
) -> Axes:
    """Scatter two features, with a colour and a marker for each class, and a star for `query`."""
    points = as_numbers(X, allow_missing=True).astype(float)
    if points.shape[1] != 2:
        raise ValueError(
            tr("A plot has two axes, but X has {n} features. Pick two.", n=points.shape[1])
        )
    classes, labels = encode_labels(y, len(points))
    ax = ax or plt.subplots()[1]
    (across, up), size = points.T, np.clip(6500 / len(points), 16, 90)
    rim: dict[str, Any] = {"edgecolor": "white", "linewidth": 0.4}
    handles = [
        ax.scatter(across[labels == n], up[labels == n], size, **rim, **class_style(n))
        for n in range(len(classes))
    ]
    if query is not None:
        across, up = np.ravel(query)
        handles.append(ax.scatter(across, up, 200, marker="*", color="black", zorder=4))
    if legend:
        legend_beside(ax, handles, [*glossed_classes(classes), meaning("query")][: len(handles)])
    names = column_names(X) or (tr("feature 0"), tr("feature 1"))
    x_name, y_name = (meaning(name, context_of(classes)) for name in names)
    ax.set(xlabel=x_name, ylabel=y_name, title=title)
    return ax


@styled
def plot_regions(
    model: Any, X: Any, y: Any, ax: Axes | None = None, resolution: int = 300, **options: Any
) -> Axes:
    """Shade the plane by a fitted model's verdict, under `plot_points` and with its options."""
    ax = plot_points(X, y, ax=ax, **options)
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    middles = (np.arange(resolution) + 0.5) / resolution
    across, up = np.meshgrid(left + middles * (right - left), bottom + middles * (top - bottom))
    grid = np.column_stack([across.ravel(), up.ravel()])
    verdicts = model.predict(pd.DataFrame(grid, columns=X.columns) if column_names(X) else grid)
    classes = pd.Index(encode_labels(y)[0], tupleize_cols=False)
    pale = 0.75 + 0.25 * np.array([to_rgb(class_style(n)["color"]) for n in range(len(classes))])
    picture = pale[classes.get_indexer(verdicts).reshape(across.shape)]
    ax.imshow(picture, extent=(left, right, bottom, top), origin="lower", aspect=ax.get_aspect())
    return ax


@styled
def plot_curve(
    result: "CrossValidation",
    nested_accuracy: float | None = None,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the cross-validated score against k, in a band of the folds' spread."""
    ax = ax or plt.subplots()[1]
    ks, scores, spread = result.ks, result.summary[result.scoring], result.summary["fold_std"]
    ax.plot(ks, scores, marker="o", markersize=4, label=tr("all held-out rows"))
    if result.scoring == "accuracy":
        low, high = (scores - spread).clip(0, 1), (scores + spread).clip(0, 1)
        label = tr("± the folds' standard deviation")
        ax.fill_between(ks, low, high, alpha=0.15, lw=0, label=label)
        name, finding = tr("accuracy"), tr("Accuracy is highest at k = {k}", k=result.best_k)
    else:
        name = tr("balanced accuracy")
        finding = tr("Balanced accuracy is highest at k = {k}", k=result.best_k)
    best = scores[result.best_k]
    label = tr("{score:.3f}, which chose k", score=best)
    ax.plot(result.best_k, best, "ko", markersize=11, fillstyle="none", label=label)
    if nested_accuracy is not None:
        label = tr("{score:.3f}, nested: the score to report", score=nested_accuracy)
        ax.axhline(nested_accuracy, color=COLOURS[5], linestyle="--", label=label)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel=tr("k (neighbours)"), ylabel=name, title=title or finding)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2)  # not a message
    return ax


@styled
def plot_confusion(counts: pd.DataFrame, title: str = "", ax: Axes | None = None) -> Axes:
    """Draw a confusion matrix, shaded by the share of each true class."""
    import seaborn as sns

    side = np.clip(0.28 * mpl.rcParams["font.size"] + 0.3 * len(counts), 4, 10)
    ax = ax or plt.subplots(figsize=(side, side))[1]
    # Translators: the axes of a confusion matrix: the true class, and the predicted class.
    titles = {"true": tr("true"), "predicted": tr("predicted")}
    shares = counts.div(counts.sum(axis=1), axis=0).rename_axis(index=titles, columns=titles)
    context = context_of(counts.index)
    names = {name: words for name in counts if (words := meaning(name, context)) != str(name)}
    shares = shares.rename(index=names, columns=names)
    numbers = counts.astype(str).replace("0", "") if len(counts) <= 30 else False
    look = {"cmap": "Blues", "vmin": 0, "vmax": 1, "cbar": False, "square": True, "linewidths": 0.5}
    font = {"size": "medium" if len(counts) <= 12 else "x-small"}
    _add_fonts(ax)  # now, since seaborn measures the labels
    sns.heatmap(shares, annot=numbers, fmt="", annot_kws=font, ax=ax, **look)
    ax.tick_params(axis="y", rotation=0)
    total = counts.to_numpy().sum()
    wrong = total - np.trace(counts)
    ax.set_title(title or tr("{n} of {total} rows are misclassified", n=wrong, total=total))
    return ax


@styled
def plot_comparison(table: pd.DataFrame, title: str = "", ax: Axes | None = None) -> Axes:
    """Draw a comparison's accuracies and intervals, with a bar at each data set's baseline."""
    baselines = table.groupby("dataset", sort=False)["baseline"].first()
    methods, places = table["preprocess"].unique(), np.arange(len(baselines))
    names = [*map(_dataset_name, baselines.index, baselines)]
    if len(places) == 1:
        return _plot_methods(table, title or names[0], ax)
    size = (0.75 * mpl.rcParams["font.size"], 1.4 + len(places) * (0.15 + 0.12 * len(methods)))
    ax = ax or plt.subplots(figsize=size)[1]
    handles: list[Any] = []
    for number, method in enumerate(methods):
        runs = table[table["preprocess"] == method]
        heights = places + 0.75 * ((number + 0.5) / len(methods) - 0.5)
        look = {"ls": "", "markersize": 4, "elinewidth": 1, **class_style(number)}
        handles.append(ax.errorbar(runs["accuracy"], heights, xerr=_reach(runs), **look))
    handles.append(ax.scatter(baselines, places, marker="|", s=250, color="black"))
    for place in places[::2]:
        ax.axhspan(place - 0.5, place + 0.5, color="0.95", zorder=0)
    legend_beside(ax, handles, [*map(glossed, methods), tr("baseline")])
    ax.set_yticks(places, names)
    ax.set(xlim=(0, 1.02), ylim=(len(places) - 0.5, -0.5))
    ax.set_xlabel(tr("held-out accuracy, with its 95% interval"))
    ax.set_title(title or tr("Each data set against its own baseline"))
    return ax


def _dataset_name(name: str, baseline: float) -> str:
    """Put its meaning before the name of a bundled data set, or of a sample of one.

    A comparison's table lists no classes, so the baseline tells it from a user's of that name.
    """
    code = re.split(r"\W", str(name))[0]
    if code not in BUNDLED or meaning(code) == code:
        return str(name)
    commonest = load_dataset(code).y.value_counts(normalize=True).max()
    return f"{meaning(code)} {name}" if abs(commonest - baseline) < 0.02 else name


def _reach(table: pd.DataFrame) -> np.ndarray:
    """Return how far each interval goes to the left and to the right. It ends at 0 and at 1."""
    accuracy, margin = table[["accuracy", "margin"]].to_numpy().T
    return np.minimum(margin, [accuracy, 1 - accuracy])


def _plot_methods(table: pd.DataFrame, title: str, ax: Axes | None) -> Axes:
    """Draw one data set's comparison, with a line for each method."""
    ax = ax or plt.subplots(figsize=(7.5, 1.3 + 0.35 * len(table)))[1]
    for place, accuracy in enumerate(table["accuracy"]):
        reach = _reach(table)[:, [place]]
        ax.errorbar([accuracy], [place], xerr=reach, ls="", elinewidth=1, **class_style(place))
    legend_beside(ax, [ax.axvline(table["baseline"].iloc[0], color="black")], [tr("baseline")])
    ax.set_yticks(range(len(table)), table["preprocess"].map(glossed))
    ax.set(xlim=(0, 1.02), ylim=(len(table) - 0.5, -0.5), title=title)
    ax.set_xlabel(tr("held-out accuracy, with its 95% interval"))
    return ax
