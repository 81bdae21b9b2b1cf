"""The tuned search against the plain one, on data chosen to upset it."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest

from knnlab import KNNClassifier, search
from knnlab.distances import METRICS, distance
from knnlab.fast import Index, Pairs, cells, exactly, index, pairs, scan, vote
from knnlab.fast import threads as threads_module
from knnlab.fast.screens import screens_for
from knnlab.voting import Rule

SHAPES = {
    "normal": lambda X, rng: X,
    "float32": lambda X, rng: X.astype(np.float32),
    "bytes": lambda X, rng: (X * 40).astype(int).astype(np.uint8),
    "discrete": lambda X, rng: np.round(X) * 0.1,
    "duplicates": lambda X, rng: X[rng.integers(7, size=len(X))],
    "constant": lambda X, rng: X * 0 + 0.1,
    "timestamps": lambda X, rng: 1.7e9 + np.round(X * 5),
    "outlier": lambda X, rng: X * np.where(np.arange(len(X)) % 400 == 30, 1e140, 1)[:, None],
    "scales": lambda X, rng: X * np.logspace(-8, 8, X.shape[1]),
    "clusters": lambda X, rng: X + rng.integers(3, size=(len(X), 1)) * 1e7,
    "tiny": lambda X, rng: X * 1e-200,
    "huge": lambda X, rng: X * 1e140,
    "sparse": lambda X, rng: X * (rng.random(X.shape) < 1 / X.shape[1]),
    "sphere": lambda X, rng: (
        X / np.linalg.norm(X, axis=1, keepdims=True) * (np.arange(len(X)) > 3)[:, None]
    ),
}


def table(shape, n_rows, n_features, seed=0):
    rng = np.random.default_rng(seed)
    X = SHAPES[shape](rng.normal(size=(n_rows + 40, n_features)), rng)
    return X[40:], rng.integers(3, size=n_rows), X[:45]


def plain_search(X, Q, *settings):
    pairs = [(i, *one, 1.0) for i, q in enumerate(Q) for one in search.nearest(X, q, *settings)]
    return Pairs(*map(np.array, zip(*pairs, strict=True)))


def outcome(found, labels, k):
    totals = [
        vote(found, labels, 3, k, Rule(weights="distance", ties=ties))[1]
        for ties in ("fair", "first")
    ]
    return np.hstack([*exactly(found, k), *totals])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("shape", SHAPES)
def test_same_answers_as_the_plain_search(shape, metric, monkeypatch):
    monkeypatch.setattr(scan.Scan, "block", 16)  # many blocks, tiles and halvings on a small table
    monkeypatch.setattr(scan, "TILE", 2**13)
    monkeypatch.setattr(pairs, "MOST_PAIRS", 2**10)
    monkeypatch.setattr(index, "WORTH_THREADS", 0)
    monkeypatch.setattr(index, "SMALL_JOB", 6000)
    p = 7 if metric == "minkowski" else 2
    for n_rows, n_features, k in [
        (40, 3, 5),
        (33, 25, 33),
        (700, 3, 4),
        (1500, 24, 1),
        (900, 9, 60),
    ]:
        X, labels, Q = table(shape, n_rows, n_features)
        blocks = Index(X, labels, k, metric, p).map(lambda f, k=k, y=labels: outcome(f, y, k), Q)
        expected = outcome(plain_search(X, Q, k, metric, p), labels, k)
        np.testing.assert_allclose(np.vstack(blocks), expected, rtol=1e-11)


@pytest.mark.parametrize("n_features", [2, 24])
@pytest.mark.parametrize("shape", ["normal", "duplicates", "discrete", "constant"])
def test_leave_one_out_equals_deleting_each_row(shape, n_features):
    X, labels, _ = table(shape, 520, n_features)
    found = np.vstack(Index(X, labels, 3).map(lambda found: outcome(found, labels, 3)))
    for row in range(0, len(X), 3):
        others = plain_search(np.delete(X, row, axis=0), X[[row]], 3)
        others = others._replace(row=others.row + (others.row >= row))
        np.testing.assert_allclose(found[[row]], outcome(others, labels, 3), rtol=1e-11)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "chebyshev", "hamming"])
@pytest.mark.parametrize("shape", SHAPES)
def test_no_screen_turns_away_a_row_at_the_radius(shape, metric):
    for n_rows, n_features in [(1024, 1), (1024, 7), (2560, 256)]:
        X, _, Q = table(shape, n_rows, n_features, seed=n_features)
        if n_features == 256 and X.dtype == float:  # wide data needs main axes to be projected
            X, Q = (rows * np.logspace(0, -3, n_features) for rows in (X, Q))
        true = distance(Q[:, None], X[:64], metric)
        space = pairs.Space(X, np.arange(n_rows), metric, 2)
        for make in screens_for(space, many_queries=True):
            screen = make(space, space.rows)
            prepared = screen.prepare(Q)
            limits = np.column_stack([screen.limit(prepared, radius) for radius in true.T])
            assert (limits >= screen.scores(prepared, slice(0, 64)).T).all()


@pytest.mark.parametrize(("rank", "n_features"), [(10, 256), (256, 256), (2, 12), (12, 12)])
def test_many_queries_bring_in_the_main_axes_or_the_race(rank, n_features):
    rng = np.random.default_rng(3)
    Q, X = np.split(rng.normal(size=(12_000, rank)) @ rng.normal(size=(rank, n_features)), [5000])
    rows = KNNClassifier(5).fit(X, np.zeros(len(X))).kneighbors(Q)[1]
    np.testing.assert_array_equal(rows[::200], exactly(plain_search(X, Q[::200], 5), 5)[1])


@pytest.mark.parametrize("n_features", [3, 24])
def test_memory_stays_bounded_when_every_row_ties(n_features, monkeypatch):
    monkeypatch.setattr(threads_module, "MOST", 2)
    X, labels, _ = table("sphere", 20_000, n_features)
    model, Q = KNNClassifier(5).fit(X, labels), np.zeros((200, n_features))
    tracemalloc.start()
    shares = model.predict_proba(Q)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(shares, [np.bincount(labels) / len(labels)] * len(Q))
    assert peak < 128e6  # listing all 4 million pairs once would take 128 MB


def test_an_interrupt_abandons_the_blocks_that_remain(monkeypatch):
    monkeypatch.setattr(threads_module, "MOST", 2)
    X, labels, _ = table("normal", 40_000, 24)
    searched = []

    def interrupt(found):
        searched.append(found)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Index(X, labels, 3).map(interrupt)
    assert len(searched) < len(X) / scan.Scan.block / 2


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "minkowski"])
@pytest.mark.parametrize("shape", SHAPES)
def test_skipping_cells_changes_no_answer(shape, metric, monkeypatch):
    monkeypatch.setattr(cells, "ROWS_A_CELL", 24)
    X, labels, Q = table(shape, 700, 3)
    p = 7 if metric == "minkowski" else 2
    method = cells.Cells(scan.Scan(pairs.Space(X, np.arange(len(X)), metric, p), False)).fill()
    expected = outcome(plain_search(X, Q, 4, metric, p), labels, 4)
    np.testing.assert_allclose(outcome(method.search(Q, 4), labels, 4), expected, rtol=1e-11)


def test_cells_are_used_where_rows_cluster_and_not_elsewhere():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(7000, 20))
    for apart, method in [(0, scan.Scan), (3, cells.Cells)]:
        rows = X + apart * X[rng.integers(20, size=len(X))]
        tuned = Index(rows, np.zeros(len(X), int), 5)
        found = np.vstack(tuned.map(lambda found: exactly(found, 5)[1], rows))
        assert type(tuned.methods[True]) is method
        np.testing.assert_array_equal(
            found[::300], exactly(plain_search(rows, rows[::300], 5), 5)[1]
        )


@pytest.mark.parametrize("shape", SHAPES)
def test_tables_wider_than_they_are_long(shape):
    X, labels, Q = table(shape, 20, 8200)
    found = Index(X, labels, 3).map(lambda found: outcome(found, labels, 3), Q[-9:])
    np.testing.assert_allclose(np.vstack(found), outcome(plain_search(X, Q[-9:], 3), labels, 3))


@pytest.mark.parametrize("shape", SHAPES)
def test_tables_that_are_nearly_all_zeros(shape):
    X, labels, Q = table(shape, 400, 300)
    kept = np.random.default_rng(1).random((445, 300)) < 0.02
    X, Q = X * kept[:400], Q * kept[400:]
    found = Index(X, labels, 3).map(lambda found: outcome(found, labels, 3), Q)
    np.testing.assert_allclose(np.vstack(found), outcome(plain_search(X, Q, 3), labels, 3))


def test_a_finished_search_lets_go_of_its_table_at_once():
    X, labels, Q = table("normal", 3000, 24)
    gc.disable()
    try:
        tuned = Index(X, labels, 3)
        tuned.map(len, Q)
        alive = weakref.ref(tuned)
        del tuned
        assert alive() is None
    finally:
        gc.enable()
