"""Pictures with controls. Call one as the last line of a notebook cell."""

from pathlib import Path
from typing import Any

from knnlab.datasets import Dataset
from knnlab.explorers.digits import DigitExplorer
from knnlab.explorers.emoji import EmojiExplorer
from knnlab.explorers.folds import FoldExplorer
from knnlab.explorers.k import KExplorer
from knnlab.explorers.playground import Playground
from knnlab.explorers.saved import exported
from knnlab.explorers.steps import StepExplorer

__all__ = [
    "explore_digits",
    "explore_emoji",
    "explore_folds",
    "explore_k",
    "explore_playground",
    "explore_steps",
    "exported",
]


def explore_k(
    data: str | Dataset = "iris",
    k: int = 5,
    features: Any = None,
    preprocess: str | None = None,
    query: Any = None,
) -> KExplorer:
    """Show the decision regions of two features, one query's voters, and accuracy against k.

    Parameters
    ----------
    data : the name of a bundled data set, or a Dataset.
    k : where the slider starts. It goes up to 30, or to a larger k given here (200 at most).
    features : the names of the two columns to draw first.
    preprocess : None, "standard", "minmax" or "discretize".
    query : where the star starts, with a value for each feature drawn.
    """
    return KExplorer(data, k, features, preprocess, query)


def explore_playground(scene: str | Path = "outlier", k: int = 1) -> Playground:
    """Show training points that you can change. The result's `dataset()` returns them.

    `scene` is "outlier", "small class", "two scales", "empty", or a file that "Keep scene" wrote.
    """
    return Playground(scene, k)


def explore_steps(
    data: str | Dataset = "ten_points", point: Any = None, k: int = 3, features: Any = None
) -> StepExplorer:
    """Play lesson 2's seven steps. `point` has a value for each of the two `features`."""
    return StepExplorer(data, point, k, features)


def explore_folds(
    data: str | Dataset = "iris", k: int = 5, preprocess: str | None = None
) -> FoldExplorer:
    """Show which rows each fold holds out, and how accurately they are predicted."""
    return FoldExplorer(data, k, preprocess)


def explore_digits(
    data: str | Dataset = "digits", k: int = 5, preprocess: str | None = None
) -> DigitExplorer:
    """Show a held-out image beside its nearest. Rows that are not images are shown as a table."""
    return DigitExplorer(data, k, preprocess)


def explore_emoji(query: str = "hot dog", k: int = 5) -> EmojiExplorer:  # not a message
    """Show the neighbours of an emoji's English or Chinese name, under three kinds of feature."""
    return EmojiExplorer(query, k)
