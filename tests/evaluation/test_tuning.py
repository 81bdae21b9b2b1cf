"""Nested cross-validation: against a loop over fitted models, and against scikit-learn."""

import pickle
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnlab import (
    Discretizer,
    KNNClassifier,
    cross_validate,
    load_dataset,
    make_folds,
    nested_cross_validate,
)
from knnlab.evaluation.experiment import make_experiment
from knnlab.evaluation.folding import FoldPlan
from knnlab.evaluation.trial import Trial
from knnlab.fast import splits
from knnlab.fast.routes import LEFT_OUT
from knnlab.fast.shortlist import best_width
from knnlab.preprocessing import Preprocessor
from knnlab.tables.roles import Roles
from knnlab.voting import Rule

WINE = load_dataset("wine")


def with_text_and_missing(X, rng):
    table = pd.DataFrame(np.where(rng.random(X.shape) < 0.1, np.nan, X))
    table["coin"] = rng.choice(["heads", "tails", None], len(X), p=[0.48, 0.48, 0.04])
    return table.assign(rare=["seen once", *["usual"] * (len(X) - 1)])


SHAPES = {
    "normal": lambda X, rng: X * [1, 50, 0.01],
    "heavy tails": lambda X, rng: np.exp(3 * X),
    "ties": lambda X, rng: np.round(X * 2) * 0.1,
    "copies": lambda X, rng: X[rng.integers(len(X) // 30, size=len(X))],
    "timestamps": lambda X, rng: 1.7e9 + np.round(X * 9),
    "nearly constant": lambda X, rng: np.column_stack([X, np.arange(len(X)) == 3]),
    "missing": lambda X, rng: np.where(rng.random(X.shape) < 0.2, np.nan, np.exp(X)),
    "text": with_text_and_missing,
}
RULES = [Rule(), Rule("manhattan", "distance"), Rule("minkowski", ties="first", p=3)]


@pytest.mark.parametrize("method", [None, "standard", "minmax"])
@pytest.mark.parametrize("shape", SHAPES)
def test_one_search_answers_as_a_model_fitted_on_each_split(shape, method):
    rng = np.random.default_rng(len(shape))
    X, y = SHAPES[shape](rng.normal(size=(600, 3)), rng), rng.integers(3, size=600)
    experiment = make_experiment(X, y, Roles(), FoldPlan(np.arange(600) % 4))
    inner = np.where(experiment.folds == 3, LEFT_OUT, experiment.folds)
    for rule in RULES:
        trial = Trial(experiment, method, [rule], [1, 2, 3, 5], None)
        with trial.search.sharing_one_search(np.arange(430)):
            found = trial.verdicts(inner)[0][:, 0]
        for fold in range(3):
            train, test = (
                np.flatnonzero((inner != fold) & (inner >= 0)),
                np.flatnonzero(inner == fold),
            )
            prepare = Preprocessor(method)
            known = prepare.fit_transform(X.take(train, axis=0))
            queries = prepare.transform(X.take(test, axis=0))
            for column, k in enumerate(trial.ks):
                expected = KNNClassifier(k, **vars(rule)).fit(known, y[train]).predict(queries)
                np.testing.assert_array_equal(found[inner[inner >= 0] == fold, column], expected)


def test_few_queries_need_a_search_of_their_own(monkeypatch):
    asked, search = [], splits.search
    monkeypatch.setattr(splits, "search", lambda *a: asked.append(len(a[3])) or search(*a))
    rng = np.random.default_rng(0)
    nested_cross_validate(
        rng.normal(size=(2000, 5)), rng.integers(2, size=2000), preprocess="standard"
    )
    assert 2000 <= sum(asked) < 2200  # sixty searches would ask 20,000


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy"])
def test_lists_match_a_loop_over_every_setting(scoring):
    glass = load_dataset("glass")
    X, y, folds = glass.X.to_numpy(), glass.y.to_numpy(), make_folds(glass.y, 4)
    lists = {"preprocess": [None, "standard"], "metric": ["euclidean", "manhattan"]}
    lists |= {"weights": ["uniform", "distance"], "k": [1, 6]}
    result = nested_cross_validate(X, y, folds=folds, scoring=scoring, **lists)

    def model(method, metric, weights, k):
        return make_pipeline(Preprocessor(method), KNNClassifier(k, metric, weights))

    for fold in range(4):
        train = folds != fold

        def inner_score(setting, train=train):
            split = PredefinedSplit(folds[train])
            found = cross_val_predict(model(*setting), X[train], y[train], cv=split)
            return round(getattr(metrics, f"{scoring}_score")(y[train], found), 12)

        best = max(product(*lists.values()), key=inner_score)
        fitted = model(*best).fit(X[train], y[train])
        assert tuple(result.chosen.loc[fold]) == best
        assert result.predictions[~train].tolist() == fitted.predict(X[~train]).tolist()
        np.testing.assert_allclose(result.probabilities()[~train], fitted.predict_proba(X[~train]))
    found = result.predictions
    assert result.accuracy == pytest.approx(metrics.accuracy_score(y, found))
    assert result.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, found))
    np.testing.assert_array_equal(result.confusion(), metrics.confusion_matrix(y, found))
    np.testing.assert_allclose(result.recall(), metrics.recall_score(y, found, average=None))
    assert result.baseline == 76 / 214
    again = cross_validate(X, y, folds=folds, scoring=scoring, **result.best | {"k": lists["k"]})
    assert again.best_k == result.best["k"] and again.summary.equals(result.flat.summary)


def test_balanced_accuracy_chooses_another_k():
    rng = np.random.default_rng(0)
    y = np.arange(400) < 40
    X = rng.normal(size=(400, 2)) + y[:, None]
    assert cross_validate(X, y, [1, 41]).best_k == 41
    balanced = cross_validate(X, y, [1, 41], scoring="balanced_accuracy")
    assert (balanced.best_k, balanced.accuracy) == (1, balanced.summary["accuracy"][1])


@pytest.mark.parametrize("n_folds", [2, 3, 7])
def test_inner_folds_keep_groups_whole(n_folds):
    # One neighbour from a row's own group is always right. Without that leak, more are better.
    rng, groups = np.random.default_rng(0), np.arange(900) // 3
    centres = rng.normal(size=(300, 1))
    y = ((centres[:, 0] > 0) ^ (rng.random(300) < 0.25))[groups]
    X = centres[groups] + rng.normal(size=(900, 1)) * 1e-6
    assert set(nested_cross_validate(X, y, [1, 45], n_folds, groups=groups).chosen_k) == {45}


def test_probabilities_match_scikit_learn_and_survive_saving():
    result = pickle.loads(
        pickle.dumps(cross_validate(WINE.X, WINE.y, [3, 8], preprocess="standard"))
    )
    peer, split = (
        make_pipeline(StandardScaler(), KNeighborsClassifier(8)),
        PredefinedSplit(result.folds),
    )
    expected = cross_val_predict(peer, WINE.X, WINE.y, cv=split, method="predict_proba")
    np.testing.assert_allclose(result.probabilities(8), expected)
    assert list(result.probabilities()) == sorted(set(WINE.y))


def test_probabilities_never_come_from_a_table_that_has_changed():
    X = np.array(WINE.X, order="C")
    result = cross_validate(X, WINE.y, 3)
    X[:] = X[::-1]
    with pytest.raises(ValueError, match="X has been changed"):
        result.probabilities()


def test_the_power_belongs_to_minkowski_alone():
    both = nested_cross_validate(WINE.X, WINE.y, metric=["euclidean", "minkowski"], p=1)
    assert both.best["metric"] == "minkowski"
    assert both.flat.accuracy == cross_validate(WINE.X, WINE.y, metric="manhattan").accuracy
    with pytest.raises(ValueError, match="pass the list to nested_cross_validate"):
        cross_validate(WINE.X, WINE.y, weights=["uniform", "distance"])


def test_a_grid_search_tunes_the_preprocessor():
    penguins = load_dataset("penguins")
    grid = [{"preprocessor__method": [None, "standard"]}]
    grid += [{"preprocessor__method": [Discretizer()], "preprocessor__method__bins": [3]}]
    folds = make_folds(penguins.y, 3)
    model = make_pipeline(Preprocessor(), KNNClassifier())
    search = GridSearchCV(model, grid, cv=PredefinedSplit(folds)).fit(penguins.X, penguins.y)
    ours = [
        cross_validate(penguins.X, penguins.y, 5, folds, way)
        for way in (None, "standard", Discretizer(3))
    ]
    expected = [result.summary["fold_mean"][5] for result in ours]
    assert search.cv_results_["mean_test_score"].tolist() == pytest.approx(expected)
    assert search.feature_names_in_.tolist() == list(penguins.X)


@pytest.mark.parametrize("ties", ["fair", "first"])
def test_folds_of_mixed_sizes_share_a_search_and_keep_their_answers(ties):
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(700, 2)), rng.integers(3, size=700)
    folds = rng.permutation(np.minimum(np.arange(700) // 20, 25))
    result = cross_validate(X, y, [1, 4], folds, ties=ties)
    for k in result.ks:
        expected = cross_val_predict(KNNClassifier(k, ties=ties), X, y, cv=PredefinedSplit(folds))
        assert result.predictions[k].tolist() == expected.tolist()


@pytest.mark.parametrize("method", ["standard", "minmax"])
@pytest.mark.parametrize("shape", list(SHAPES)[:6])
def test_many_folds_are_scaled_at_once_and_keep_their_answers(shape, method, monkeypatch):
    rng = np.random.default_rng(0)
    X, y = SHAPES[shape](rng.normal(size=(90, 3)), rng), rng.integers(3, size=90)
    for rule, folds in zip(
        RULES, [np.arange(90), np.arange(90) % 40, np.arange(90) // 2], strict=True
    ):
        run = partial(cross_validate, X, y, [1, 2, 5], folds, method, **vars(rule))
        with monkeypatch.context() as patch:
            patch.setattr("knnlab.fast.routes.MANY_FOLDS", 100)
            expected = run().predicted
        np.testing.assert_array_equal(run().predicted, expected)


def test_a_shortlist_is_made_only_where_it_can_prove_something():
    X, y = np.random.default_rng(0).normal(size=(4000, 4)), np.zeros(4000, int)
    spread_out, repeated = (
        best_width(rows, y, 10, 0.8, 0.98, 3600, Rule()) for rows in (X, np.sign(X[:, :2]))
    )
    assert 13 < spread_out < 40 and repeated == 0


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy"])
def test_a_result_names_the_score_that_chose(scoring):
    result = nested_cross_validate(WINE.X, WINE.y, scoring=scoring)
    words = scoring.replace("_", " ")
    assert f"Nested {words} {getattr(result, scoring):.4f}" in repr(result)
    assert f"with {words} {getattr(result.flat, scoring):.4f}" in repr(result.flat)


def test_the_smallest_tables_that_can_be_tuned():
    X, y = np.arange(4.0)[:, None] ** 2, list("abab")
    assert nested_cross_validate(X, y, 1, 2).chosen_k.tolist() == [1, 1]


def test_the_error_names_the_k_that_is_too_large_and_ten_needs_no_note():
    X, y = np.random.default_rng(0).normal(size=(20, 2)), np.arange(20) % 2
    with pytest.raises(ValueError, match="k = 11 is too large"):
        cross_validate(X, y, [10, 11], 2)
    assert "k stops at" not in repr(cross_validate(X, y, folds=2))


def test_no_shortlist_is_made_where_a_split_stretches_some_columns_far():
    X, y = np.random.default_rng(0).normal(size=(4000, 20)), np.zeros(4000, int)
    even, uneven = np.full(20, 0.98), np.repeat([0.98, 5], 10)
    assert best_width(X, y, 10, 0.8, even, 3600, Rule()) > 0
    assert best_width(X, y, 10, 0.8, uneven, 3600, Rule()) == 0
