"""Under another language, the explorers show no English but what a user types."""

import numpy as np
import pandas as pd
import pytest
from exploring import move, pointer, press, rest
from made_up_language import english_in, shown_text

from knnlab import Dataset
from knnlab.datasets import BUNDLED
from knnlab.datasets.emoji import load_emoji
from knnlab.explorers import (
    explore_digits,
    explore_emoji,
    explore_folds,
    explore_k,
    explore_playground,
    explore_steps,
    exported,
)
from knnlab.explorers.controls import METRICS
from knnlab.explorers.scenes import SCENES
from knnlab.folds import SCHEMES
from knnlab.preprocessing import PREPROCESSING
from knnlab.voting import WEIGHTS

pytestmark = pytest.mark.usefixtures("made_up_language")

OPTION_VALUES = [*BUNDLED, *METRICS, *SCENES, *SCHEMES, *WEIGHTS, *filter(None, PREPROCESSING)]


def table(n_rows=40, n_features=3, n_classes=2):
    """Few different values, so that rows lie on top of each other and votes are tied."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 4, (n_rows, n_features)) + 0.5).add_prefix("χ")
    return Dataset("δ", X, pd.Series([f"λ{row * n_classes // n_rows}" for row in range(n_rows)]))


def english_shown_by(explorer, *allowed):
    rest(explorer)
    output = explorer.saved_output()
    pages = [explorer.picture.frame, *explorer.picture.parts.values(), exported(output)]
    texts = [repr(explorer), output["data"]["text/plain"], *map(shown_text, pages)]
    for control in explorer.controls.values():
        texts += [getattr(control, "description", ""), *getattr(control, "_options_labels", [])]
    return english_in(" ".join(texts), [*OPTION_VALUES, *allowed, "xx"])  # in lang="xx"


@pytest.mark.parametrize("n_features", [1, 3])
def test_the_k_explorer(n_features):
    explorer = explore_k(table(12, n_features), preprocess="standard")
    move(explorer, weights="distance")
    press(explorer, "n")
    assert explorer.pointed
    assert english_shown_by(explorer) == set()


def test_the_playground():
    playground = explore_playground("empty")
    assert english_shown_by(playground) == set()
    move(playground, tool="add B")
    pointer(playground, "press", 2, 2)
    press(playground, "a", "n")
    assert list(playground.dataset().y) == ["B", "A"]
    assert english_shown_by(playground) == set()


def test_every_step():
    explorer = explore_steps(table(8), k=2)
    for moment in range(explorer.controls["moment"].max + 1):
        move(explorer, moment=moment)
        assert english_shown_by(explorer, 'ties="fair"') == set()


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_folds(scheme):
    explorer = explore_folds(table(n_features=9))
    move(explorer, scheme=scheme, n_folds=2)
    press(explorer, "n")
    assert english_shown_by(explorer) == set()


@pytest.mark.parametrize(("n_features", "n_classes"), [(25, 61), (41, 2)])
def test_the_digits(n_features, n_classes):
    explorer = explore_digits(table(305, n_features, n_classes), k=61)
    assert english_shown_by(explorer) == set()


def test_the_emoji():
    explorer = explore_emoji("小提琴")
    move(explorer, trained_in="english")
    assert english_shown_by(explorer, *load_emoji().to_numpy().ravel()) == set()


@pytest.mark.parametrize(
    "arguments",
    [{"k": 201}, {"features": "χ9"}, {"features": []}, {"query": [1]}, {"query": [1, "ω"]}],
)
def test_refusals(arguments):
    with pytest.raises(ValueError) as refusal:
        explore_k(table(), **arguments)
    assert english_in(str(refusal.value), ["features"]) == set()
