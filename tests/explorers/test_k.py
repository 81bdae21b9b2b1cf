"""The k explorer's view, against scikit-learn and arithmetic."""

import numpy as np
import pandas as pd
import pytest
from exploring import (
    blobs,
    curve,
    dataset,
    grid_places,
    mark,
    move,
    places,
    pointer,
    press,
    rest,
    words,
)
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knnlab import Discretizer, KNNClassifier, cross_validate, load_dataset, make_folds
from knnlab.explorers import explore_k
from knnlab.preprocessing import Preprocessor

SCALERS = {"none": "passthrough", "standard": StandardScaler(), "minmax": MinMaxScaler()}


@pytest.mark.parametrize("k", [1, 7, 30])
def test_the_regions_are_scikit_learns(k):
    data = blobs()
    explorer = explore_k(data, features=["f2", "f0"])
    move(explorer, weights="distance", k=k)
    peer = KNeighborsClassifier(k, weights="distance").fit(data.X.to_numpy()[:, [2, 0]], data.y)
    rest(explorer)
    grid, labels = grid_places(explorer)
    assert len(grid) == 385**2
    assert np.mean(peer.predict(grid[::7]) == labels[::7]) > 0.999


def test_an_island_smaller_than_a_coarse_cell_is_found():
    ring = [(5.03 + 0.1 * np.cos(turn), 5.05 + 0.1 * np.sin(turn)) for turn in range(6)]
    explorer = explore_k(dataset([(0, 0), (10, 10), *ring, (5.03, 5.05)], "aaaaaaaab"), k=1)
    grid, labels = grid_places(explorer)
    assert grid[labels == 1].mean(axis=0) == pytest.approx([5.03, 5.05], abs=0.02)


@pytest.mark.parametrize(
    ("preprocess", "metric"),
    [("none", "euclidean"), ("standard", "manhattan"), ("minmax", "chebyshev"), ("none", "cosine")],
)
def test_voters_tally_and_curves_follow_the_controls(preprocess, metric):
    data = blobs()
    X, y = data.X.to_numpy(), data.y.to_numpy()
    explorer = explore_k(data, k=9, features=["f1", "f2"], preprocess="minmax")
    move(explorer, preprocess=preprocess, metric=metric, weights="distance")
    pointer(explorer, "press", 1.5, 2.5)
    star, two = (1.5, 2.5), X[:, 1:]
    knn = KNeighborsClassifier(9, weights="distance", metric=metric)
    peer = make_pipeline(SCALERS[preprocess], knn).fit(two, y)

    (far,), (rows,) = knn.kneighbors(peer[:-1].transform([star]))
    assert explorer.controls["preprocess"].label == preprocess
    assert places(explorer, "star") == [star]
    assert places(explorer, "voters") == sorted(map(tuple, two[rows]))
    assert ", ".join(map(str, rows)) in words(explorer)
    assert explorer.view.headline == f"k = 9: ★ is {peer.predict([star])[0]}"
    assert explorer.view.panels[0].votes == pytest.approx(np.bincount(y[rows], 1 / far))

    split = PredefinedSplit(make_folds(y))
    expected = {
        "training": peer.score(two, y),
        "held-out": np.mean(cross_val_predict(peer, two, y, cv=split) == y),
        "all-features": np.mean(cross_val_predict(peer, X, y, cv=split) == y),
    }
    for name, score in expected.items():
        assert curve(explorer, name)[8] == pytest.approx(score)
        assert f"{explorer.view.panels[1].key[name]}: {score:.3f}" in words(explorer)


@pytest.mark.parametrize("preprocess", [None, "standard", "discretize"])
def test_the_curves_are_exact_where_most_drawn_rows_are_copies(preprocess):
    rng = np.random.default_rng(0)
    columns = {"size": rng.choice([1, 2, 4, np.nan], 90), "kind": rng.choice(["p", "q", "r"], 90)}
    data = dataset({**columns, "noise": rng.normal(size=90)}, rng.choice(list("abc"), 90))
    explorer = explore_k(data, features=list(columns), preprocess=preprocess)
    two, split = data.X[list(columns)], PredefinedSplit(explorer.folds)
    for k in 1, 12, 30:
        model = make_pipeline(Preprocessor(preprocess), KNNClassifier(k))
        held_out = np.mean(cross_val_predict(model, two, data.y, cv=split) == data.y)
        assert curve(explorer, "held-out")[k - 1] == pytest.approx(held_out)
        training = model.fit(two, data.y).score(two, data.y)
        assert curve(explorer, "training")[k - 1] == pytest.approx(training)


def test_the_star_starts_at_the_query_and_moves_by_pointer_and_keys():
    explorer = explore_k(query=(5.937, 9))
    assert places(explorer, "star") == [(5.937, 9)]
    assert explorer.view.panels[0].up.end > 9
    move(explorer, metric="manhattan", k=3)
    assert places(explorer, "star") == [(5.937, 9)]
    pointer(explorer, "press", 5.0001, 3)
    press(explorer, "ArrowRight", "ArrowRight", "ArrowDown")
    assert places(explorer, "star") == [(5.1, 2.9)]
    pointer(explorer, "drag", 100, 3)
    assert 7.9 < explorer.star[0] <= explorer.view.panels[0].across.end


def test_a_query_with_names_is_matched_by_them():
    data = blobs()
    for query in data.X.iloc[4], data.X.iloc[[4]], data.X.iloc[4].to_dict():
        explorer = explore_k(data, features=["f2", "f0"], query=query)
        assert places(explorer, "star") == [tuple(data.X.iloc[4, [2, 0]])]


def test_new_data_starts_the_star_afresh():
    explorer = explore_k("ionosphere")
    move(explorer, data="sonar")
    assert places(explorer, "star") == places(explore_k("sonar"), "star")


def test_pointing_names_a_row_as_her_table_does():
    X = pd.DataFrame({"x": [0, 3, np.nan, 8], "y": [0, 4, 9, 9]}, index=[70, 50, 30, 10])
    explorer = explore_k(dataset(X, "abab"), k=1, query=(0, 0))
    pointer(explorer, "point", 3.05, 4)
    assert explorer.tip().lines == ["Row 50: b.", "x = 3, y = 4.", "Distance to ★: 5."]
    press(explorer, "n")
    assert explorer.tip().lines[:2] == ["Row 30: a.", "x = missing, filled with 3, y = 9."]
    pointer(explorer, "point", 6, 1)
    assert explorer.picture.parts["spoken"] == ""


def test_voters_that_are_not_k_are_explained():
    cross = dataset({"x": [1, -1, 0, 0, 3, 3], "y": [0, 0, 1, -1, 3, 3]}, "aaabbb")
    explorer = explore_k(cross, k=2, query=(0, 0))
    assert places(explorer, "voters") == [(-1, 0), (0, -1), (0, 1), (1, 0)]
    assert explorer.view.panels[0].votes == [1.5, 0.5]
    assert "4 rows vote" in words(explorer)

    move(explorer, weights="distance", k=5)
    pointer(explorer, "press", 3, 3)
    assert places(explorer, "stacked") == [(3, 3)]
    assert mark(explorer, "stacked").texts == ["×2"]
    assert "exact match" in words(explorer)
    assert "on top of each other" in words(explorer)


def test_text_and_missing_values_are_drawn_as_the_classifier_sees_them():
    columns = {"size": [1, 2, np.nan, 9], "colour": ["red", "blue", None, "red"]}
    explorer = explore_k(dataset(columns, "abab"), k=1, query=(1, "blue"))
    assert explorer.view.panels[0].up.names == ["blue", "red"]
    assert mark(explorer, "rows").places.tolist() == [[1, 1], [2, 0], [2, 1], [9, 1]]
    assert places(explorer, "voters") == [(2, 0)]  # (1, red) is √2 away, and (2, blue) is 1
    press(explorer, "ArrowUp", "ArrowUp")
    assert "size = 1, colour = red" in words(explorer)


def test_with_one_feature_the_height_has_no_effect():
    explorer = explore_k(blobs(n_features=1))
    labels = mark(explorer, "regions").labels
    assert (labels == labels[0]).all()
    assert list(explorer.view.panels[1].key) == ["training", "held-out"]


def test_one_change_sends_one_picture_and_coming_back_gives_the_first():
    explorer, sent = explore_k("wine", k=20, features=["proline", "hue"]), []
    first = explorer.picture.parts
    explorer.picture.observe(sent.append, "parts")
    move(explorer, data="ten_points")  # which moves three other controls
    assert (len(sent), explorer["k"]) == (1, 9)
    move(explorer, data="wine", k=20)
    rest(explorer)
    assert explorer.picture.parts == first


def test_regions_in_bins_are_the_classifiers():
    data = blobs()
    explorer = explore_k(data, k=4, preprocess="discretize")
    peer = make_pipeline(Discretizer(), KNNClassifier(4)).fit(data.X.to_numpy()[:, :2], data.y)
    grid, labels = grid_places(explorer)
    assert (peer.predict(grid[::97]) == labels[::97]).all()


@pytest.mark.parametrize("features", [["f0", "kind"], ["kind", "f0"]])
def test_a_stripe_runs_through_the_whole_of_its_category(features):
    data = blobs(240)
    table = {"f0": data.X["f0"], "kind": [*"pq"] * 120}
    labels = mark(explore_k(dataset(table, data.y), 1, features), "regions").labels
    band = (labels if features[1] == "kind" else labels.T)[: len(labels) // 2]
    assert (band == band[0]).all()


@pytest.mark.parametrize("missing", [np.nan, None, pd.NA])
def test_a_querys_missing_values_are_filled_as_the_rows_are(missing):
    table = {"size": [1.5, 2.5, 9, 4.5, np.nan, 30], "kind": ["p", "q", "q", "r", None, "q"]}
    data = dataset(table, "ABABAB")
    for query in data.X.iloc[4], data.X.iloc[[4]], (missing, missing):
        assert "★ is at size = 4.5, kind = q." in words(explore_k(data, k=1, query=query))


def test_k_comes_back_after_a_table_too_small_for_it():
    explorer = explore_k("iris", k=20)
    move(explorer, data="ten_points")
    assert explorer["k"] == 9
    move(explorer, data="iris")
    assert explorer["k"] == 20


def test_the_curve_of_the_features_drawn_is_on_the_whole_tables_folds_and_says_so():
    glass = load_dataset("glass")
    explorer = explore_k(glass, features=["RI", "Na"], preprocess="standard")
    folds = cross_validate(glass.X, glass.y, 5).folds
    result = cross_validate(glass.X[["RI", "Na"]], glass.y, 5, folds, "standard")
    assert curve(explorer, "held-out")[4] == pytest.approx(result.accuracy)
    assert "share the whole table's folds" in words(explorer)
