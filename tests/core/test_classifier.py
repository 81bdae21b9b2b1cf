import pickle

import numpy as np
import pandas as pd
import pytest
from oracle import loop_knn
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from knnlab import Discretizer, KNNClassifier, KNNRegressor, load_dataset
from knnlab.distances import METRICS


def expected_failures(estimator):
    if getattr(estimator, "ties", None) != "fair" or isinstance(estimator, KNNRegressor):
        return {}
    reason = "on a tied vote, the nearest voter wins, not the first maximum of predict_proba"
    return {"check_classifiers_train": reason}


@parametrize_with_checks(
    [KNNClassifier(), KNNClassifier(ties="first"), KNNRegressor(), Discretizer()],
    expected_failed_checks=expected_failures,
)
@pytest.mark.parametrize("language", ["en", "zh"])  # some checks look for English in an error
def test_estimator_checks(estimator, check, language, monkeypatch):
    monkeypatch.setenv("KNNLAB_LANG", language)
    check(estimator)


@pytest.mark.parametrize("ties", ["fair", "first"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", METRICS)
def test_agrees_with_a_plain_loop_on_data_full_of_ties(metric, weights, ties):
    rng = np.random.default_rng(1)
    options = {
        "metric": metric,
        "weights": weights,
        "ties": ties,
        "p": 3 if metric == "minkowski" else 2,
    }
    for n_rows, n_features, k in [(9, 1, 9), (40, 3, 4), (60, 8, 7), (600, 2, 2)]:
        X, Q = (rng.integers(-1, 3, size=(n, n_features)) * 0.1 for n in (n_rows, 12))
        y = rng.choice(list("abc"), n_rows)
        verdicts, shares = zip(*(loop_knn(X, y, q, k, **options) for q in Q), strict=True)
        model = KNNClassifier(k, **options).fit(X, y)
        assert model.predict(Q).tolist() == list(verdicts)
        assert [model.explain(q).verdict for q in Q] == list(verdicts)
        np.testing.assert_allclose(model.predict_proba(Q), shares, atol=1e-12)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", METRICS[:-1])
def test_agrees_with_scikit_learn_where_nothing_ties(metric, weights):
    rng = np.random.default_rng(2)
    X, y, Q = rng.normal(size=(700, 9)), rng.integers(2, size=700), rng.normal(size=(50, 9))
    options = {"metric": metric, "weights": weights, "p": 1.5 if metric == "minkowski" else 2}
    ours, theirs = (
        KNNClassifier(7, **options).fit(X, y),
        KNeighborsClassifier(7, **options).fit(X, y),
    )
    np.testing.assert_array_equal(ours.predict(Q), theirs.predict(Q))
    np.testing.assert_allclose(ours.predict_proba(Q), theirs.predict_proba(Q))
    for queries in (Q, None):
        np.testing.assert_allclose(ours.kneighbors(queries), theirs.kneighbors(queries))


def test_kneighbors_lists_tied_rows_in_row_order():
    model = KNNClassifier(3).fit([[0.1], [0.9], [0.3], [0.2], [0.1]], list("abcde"))
    assert model.kneighbors([[0.2]])[1].tolist() == [[3, 0, 2]]
    assert KNNClassifier(2).fit([[5], [-5], [1]], list("abc")).kneighbors([[0]])[1].tolist() == [
        [2, 0]
    ]


def test_explain_shows_every_voter_and_keeps_labels_as_text():
    points = load_dataset("ten_points")
    explanation = KNNClassifier(4).fit(points.X, points.y.replace("A", "<b>")).explain([5, 5])
    assert explanation.voters["row"].tolist() == [7, 3, 0, 2, 5]
    assert explanation.voters["vote"].tolist() == [1, 1, 1, 0.5, 0.5]
    assert explanation.tally.to_dict() == {"<b>": 2.5, "B": 1.5}
    assert "<b>" not in explanation._repr_html_()
    assert "nearest voter" in repr(KNNClassifier(2).fit(points.X, points.y).explain([5, 5]))


@pytest.mark.parametrize(
    "labels", [["好", "坏"], [True, False], [2.5, 0.5], [1, "1"], [(1, 2), (0, 3)], [10**12, -1]]
)
def test_any_type_of_label(labels):
    model = KNNClassifier(1).fit([[0], [1]], labels)
    assert model.predict([[0.1], [0.9]]).tolist() == labels
    assert model.explain([0.1]).verdict == labels[0]
    assert model.score([[0.1], [0.2]], labels) == 0.5


def test_cosine_of_zero_and_parallel_vectors():
    model = KNNClassifier(3, "cosine").fit([[0.1, 0.7], [0, 0], [0.3, 2.1]], list("abc"))
    assert model.kneighbors([[1, 7], [0, 0]])[0].tolist() == [[0, 0, 1], [1, 1, 1]]


def test_in_a_pipeline_and_a_grid_search():
    wine, ks = load_dataset("wine"), [1, 3, 9]
    scores = [
        GridSearchCV(make_pipeline(StandardScaler(), model), {name: ks}).fit(wine.X, wine.y)
        for model, name in [
            (KNNClassifier(ties="first"), "knnclassifier__k"),
            (KNeighborsClassifier(), "kneighborsclassifier__n_neighbors"),
        ]
    ]
    np.testing.assert_allclose(*(search.cv_results_["mean_test_score"] for search in scores))


def test_a_fitted_model_follows_its_settings_and_not_the_callers_array():
    X = np.array([[0.0], [2], [3]])
    model = KNNClassifier(1).fit(X, list("abb"))
    X[0] = 99
    assert model.predict([[0]]) == ["a"]
    assert pickle.loads(pickle.dumps(model)).set_params(k=3).predict([[0]]) == ["b"]


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({"k": 0}, [[1]], [1], "k must be a whole number, 1 or more"),
        ({"k": 1.5}, [[1]], [1], "k must be a whole number"),
        ({"metric": "Euclidian"}, [[1]], [1], "Did you mean 'euclidean'"),
        ({"weights": "distances"}, [[1]], [1], "Did you mean 'distance'"),
        ({"ties": "frist"}, [[1]], [1], "Did you mean 'first'"),
        ({"metric": "minkowski", "p": 0}, [[1]], [1], "p must be"),
        ({"p": 1}, [[1]], [1], "Use metric='minkowski'"),
        ({}, [], [], "no rows"),
        ({}, [1, 2], [1, 2], "Reshape your data"),
        ({}, [[1], [2, 3]], [1, 2], "differ in length"),
        ({}, [[1], [2]], [1], "2 rows, but y has 1"),
        ({}, [[1], [2]], ["a", None], "first in row 1"),
        ({}, [[1], [1e200]], [1, 2], "too large"),
        ({}, pd.DataFrame({"sex": ["male"]}), [1], "Column 'sex' of X is not all numbers"),
        ({}, pd.DataFrame({"mass": pd.array([None], "Int64")}), [1], "column 'mass'"),
        ({}, np.ones((30, 1)), np.linspace(0, 1, 30), "continuous"),
    ],
)
def test_bad_input_says_what_to_do(options, X, y, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(**{"k": 1, **options}).fit(X, y)


def test_bad_queries_say_what_to_do():
    with pytest.raises(NotFittedError, match=r"Call model.fit"):
        KNNClassifier().predict([[1]])
    with pytest.raises(ValueError, match="X has 1 features, but KNNClassifier is expecting 2"):
        KNNClassifier(1).fit([[1, 2]], [1]).predict([[1]])


def test_score_weighs_rows_and_refuses_labels_of_another_type():
    model = KNNClassifier(1).fit([[0], [1]], [0, 1])
    assert model.score([[0], [1]], [0, 0], sample_weight=[3, 1]) == 0.75
    with pytest.raises(ValueError, match="the number 1 is not the text"):
        model.score([[0], [1]], ["0", "1"])


class OtherFrame(dict):
    """A table from another library, such as polars: named columns, and no index."""

    columns = property(list)

    def __array__(self, *_, **__):
        return np.column_stack(list(self.values()))


def test_columns_are_matched_by_name_in_any_kind_of_table():
    iris = load_dataset("iris")
    model = KNNClassifier().fit(OtherFrame(iris.X), iris.y)
    assert model.feature_names_in_.tolist() == list(iris.X)
    assert model.score(OtherFrame(iris.X.iloc[:, ::-1]), iris.y) == model.score(iris.X, iris.y)
    assert not hasattr(model.fit(iris.X.to_numpy(), iris.y), "feature_names_in_")


def test_explain_lists_tied_rows_by_number_and_the_largest_tally_first():
    explanation = KNNClassifier(3).fit([[0.1], [0.3], [0.5], [9]], list("zazq")).explain([0.2])
    assert explanation.voters["row"].tolist() == [0, 1, 2]  # though 0.3 - 0.2 rounds lower
    assert explanation.lines() == ("Votes: z 2, a 1", "Verdict: z")
