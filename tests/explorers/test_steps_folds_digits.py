"""The other three explorers' views, against scikit-learn and arithmetic."""

import numpy as np
import pandas as pd
import pytest
from exploring import blobs, dataset, grid_places, mark, move, places, pointer, press, words
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnlab import KNNClassifier, load_dataset, make_folds
from knnlab.explorers import explore_digits, explore_folds, explore_steps
from knnlab.explorers.layout import Layout


def test_steps_keep_the_k_best_as_the_radius_shrinks():
    X = load_dataset("ten_points").X.to_numpy()
    explorer, steps = explore_steps(point=(4.1, 4.75)), []
    far = np.hypot(*(X - (4.1, 4.75)).T)
    for moment in range(explorer.controls["moment"].max + 1):
        steps.append(int(explorer.view.headline.split()[1]))
        seen = min(moment // 3, 10)
        best = np.argsort(far[:seen])[:3]
        assert places(explorer, "voters") == sorted(map(tuple, X[best]))
        if steps[-1] in (2, 3, 4):
            assert tuple(X[(moment - 1) // 3]) in places(explorer, "spokes")
        if seen >= 3:
            assert places(explorer, "radius")[0][1] == pytest.approx(far[best].max())
            grid, shaded = grid_places(explorer, "inside")
            reach = np.hypot(*(grid[shaded == 0] - (4.1, 4.75)).T).max()
            assert reach == pytest.approx(far[best].max(), abs=0.02)
        explorer.controls["next"].click()
    assert steps == [1, *[2, 3, 4] * 10, 5, 6, 7]
    assert "Verdict: A" in words(explorer)
    explorer.play.value = 1
    assert f"Row 0 is at dist = {far[0]:.4g}." in words(explorer)


def test_steps_evict_the_latest_of_equally_far_rows_and_show_the_tie():
    explorer = explore_steps(dataset({"x": [5, -5, 1]}, "abc"), point=0, k=2)
    move(explorer, moment=12)
    assert places(explorer, "voters") == [(1, 2), (5, 0)]
    assert places(explorer, "tied") == [(-5, 1)]
    assert "Verdict: a" in explorer.view.findings[0]
    assert "Verdict: c" in explorer.view.findings[2]


def test_steps_end_with_the_classifiers_neighbours():
    iris, explorer = load_dataset("iris"), explore_steps("iris", point=(6, 3))
    for k in 1, 4, 13, 30:  # one decimal place makes many ties, and rounding hides some
        move(explorer, k=k)
        model = KNNClassifier(k, ties="first").fit(iris.X.iloc[:, :2], iris.y)
        assert sorted(explorer.moments[-1].best) == sorted(model.kneighbors([[6, 3]])[1][0])


def test_a_sampled_row_keeps_its_number():
    data = blobs(300)
    explorer = explore_steps(data, point=data.sample(200).X.iloc[-1, :2], k=1)
    move(explorer, moment=602)
    last = data.sample(200).X.index[-1]
    assert last > 200
    assert f"marked ▼: {last}." in words(explorer)
    assert "sample of 200" in words(explorer)


@pytest.mark.parametrize("scheme", ["stratified", "shuffled", "consecutive"])
def test_folds_show_the_held_out_rows_and_their_accuracy(scheme):
    data, explorer = blobs(), explore_folds(blobs())
    move(explorer, scheme=scheme, n_folds=4, seed=3, preprocess="standard", k=1)
    folds = make_folds(data.y, 4, scheme, 3)
    assert mark(explorer, "held").places.mean(axis=1)[:, 1] == pytest.approx(folds)

    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
    right = cross_val_predict(peer, data.X, data.y, cv=PredefinedSplit(folds)) == data.y
    wrong = np.flatnonzero(~right)
    assert places(explorer, "mistakes") == [(row, folds[row]) for row in wrong]
    assert mark(explorer, "scores").places[:, 0] == pytest.approx(right.groupby(folds).mean())
    assert f"accuracy {right.mean():.3f}" in explorer.view.headline
    pointer(explorer, "point", wrong[0], folds[wrong[0]])
    assert explorer.tip().lines[0] == f"Row {wrong[0]}: {data.y[wrong[0]]}."
    assert "wrong" in explorer.tip().lines[1]
    press(explorer, "n")
    assert explorer.tip().lines[0].startswith(f"Row {wrong[0] + 1}:")


def test_three_consecutive_folds_of_iris_get_nothing_right():
    explorer = explore_folds()
    move(explorer, scheme="consecutive", n_folds=3)
    assert len(places(explorer, "mistakes")) == 150
    assert "vote for it: setosa, versicolor, virginica." in words(explorer)
    scores = Layout(explorer.view.panels[1], 450)
    assert (min(scores.across_ticks), max(scores.across_ticks)) == (0, 1)
    assert [*scores.up_ticks.values()] == ["0/50"] * 3


def test_digits_show_the_nearest_images_and_jump_round_the_mistakes():
    digits, explorer = load_dataset("digits"), explore_digits(k=1)
    X, y, held_out = digits.X.to_numpy(), digits.y.to_numpy(), make_folds(digits.y, 5) == 0
    peer = KNeighborsClassifier(1).fit(X[~held_out], y[~held_out])
    mistakes = np.flatnonzero(peer.predict(X[held_out]) != y[held_out]).tolist()
    for expected in [*mistakes, mistakes[0]]:
        explorer.controls["next"].click()
        assert explorer["image"] == expected
        assert explorer.view.headline.endswith(": wrong")
    explorer.controls["previous"].click()
    assert explorer["image"] == mistakes[-1]

    move(explorer, k=3, image=17)
    row = np.flatnonzero(held_out)[17]
    nearest = np.flatnonzero(~held_out)[peer.kneighbors(X[[row]], 3)[1][0]]
    for tile, shown in zip(explorer.view.thumbnails, [row, *nearest], strict=True):
        assert tile.ink.ravel() == pytest.approx(X[shown] / 16)
        assert tile.caption[:2] == [str(y[shown]), f"row {shown}"]


def test_rows_that_are_not_images_are_shown_by_their_named_values():
    penguins, explorer = load_dataset("penguins"), explore_digits("penguins")
    headings, *lines = explorer.view.table
    assert headings[3:] == list(penguins.X.columns)
    for label, row, _, *values in lines:
        own = penguins.X.loc[int(row.removeprefix("row "))]
        assert label == penguins.y[own.name]
        assert values[0] == own.iloc[0]
        assert pd.to_numeric(values[1:5]).tolist() == own.iloc[1:5].tolist()
