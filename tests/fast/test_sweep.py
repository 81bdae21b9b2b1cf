"""The running tally against the plain vote, on tables full of ties."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knnlab.fast import sweep, verdicts
from knnlab.fast.splits import narrowed
from knnlab.voting import Rule, votes_on, winner

SHAPES = {
    "no ties": lambda X: X,
    "some ties": lambda X: X.round(1),
    "many ties": lambda X: X.round() * 0.1,
    "chains of near ties": lambda X: np.where(np.arange(len(X))[:, None] < 25, 3e8, X),
}


@pytest.mark.parametrize("ties", ["fair", "first"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_k_agrees_with_the_plain_vote(shape, weights, ties, monkeypatch):
    monkeypatch.setattr(sweep, "MOST_PAIRS", 2**9)
    rng, rule = np.random.default_rng(0), Rule("manhattan", weights, ties)
    for n_rows, n_classes, ks in [(14, 2, range(1, 15)), (70, 3, [9, 2, 4]), (600, 9, range(1, 9))]:
        queries, X = np.split(SHAPES[shape](rng.normal(size=(40 + n_rows, 2))), [40])
        labels = rng.integers(n_classes, size=n_rows)
        expected = [[winner(votes_on(X, q, k, rule), labels, ties) for k in ks] for q in queries]
        assert verdicts(X, labels, queries, ks, rule).tolist() == expected


@pytest.mark.parametrize("ties", ["fair", "first"])
@pytest.mark.parametrize("values", ["two", "three", "heavy tails"])
def test_a_table_that_is_scanned_in_one_tile_agrees_with_the_plain_vote(values, ties):
    rng, rule, ks = np.random.default_rng(1), Rule(ties=ties), range(2, 11)
    X = rng.standard_cauchy((4300, 18))
    X = {"two": np.sign(X), "three": X.round().clip(-1, 1) * 0.1}.get(values, X)
    queries, X, labels = X[:400], X[400:], rng.integers(4, size=3900)
    expected = [[winner(votes_on(X, q, k, rule), labels, ties) for k in ks] for q in queries[::20]]
    assert verdicts(X, labels, queries, ks, rule)[::20].tolist() == expected


def test_merging_the_columns_that_no_query_uses_changes_no_distance():
    rng = np.random.default_rng(0)
    known, queries = (rng.random((n, 400)) * (rng.random((n, 400)) < 0.02) for n in (50, 5))
    narrow_known, narrow_queries = narrowed(known, queries)
    assert narrow_known.shape[1] < 100
    np.testing.assert_allclose(cdist(narrow_queries, narrow_known), cdist(queries, known))
