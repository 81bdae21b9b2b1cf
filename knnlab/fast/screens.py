"""Screens: cheap scores that prove most rows too far away to be neighbours.

A screen promises that a row within `radius` of a query scores at most `limit(queries, radius)`.
It may let any number of other rows through as well. That costs time, never a wrong answer.
"""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from knnlab.distances import ROUNDING, unit_length
from knnlab.fast.pairs import Space

FEATURES_FOR_AXES = 256  # from so many, try screening on the main axes alone


class Screen(Protocol):
    """Built from the rows `X[order]`. `scores` has a row for each of those in the `tile`."""

    tiles: int  # taken at once: more where the work on a score outweighs the cache

    def prepare(self, queries: np.ndarray) -> np.ndarray: ...
    def scores(self, prepared: np.ndarray, tile: slice) -> np.ndarray: ...
    def limit(self, prepared: np.ndarray, radius: np.ndarray) -> np.ndarray: ...


def screens_for(space: Space, many_queries: bool) -> list[Callable[[Space, np.ndarray], Screen]]:
    """Return makers of the screens that suit this search, from the quickest to the sharpest."""
    n_rows, n_features = space.X.shape
    if space.metric in ("manhattan", "chebyshev", "hamming"):
        return [GridScreen, DirectScreen] if n_rows >= 1000 else [DirectScreen]
    screens: list[Callable] = [ProductScreen, partial(ProductScreen, dtype=np.float64)]
    if many_queries and FEATURES_FOR_AXES <= n_features <= min(2048, n_rows / 10):
        screens.insert(0, partial(ProductScreen, n_axes=n_features // 3))
    is_wide = n_features >= max(1024, n_rows) or is_sparse(space.X)
    if is_wide and space.metric == "euclidean" and space.X.dtype == float:
        screens.insert(0, WideScreen)
    return screens


def is_sparse(X: np.ndarray) -> bool:
    """Say whether a table is nearly all zeros, as the words of sentences are."""
    sample = X[:: 1 + len(X) // 32]
    return X.shape[1] >= FEATURES_FOR_AXES and int(np.count_nonzero(sample)) < sample.size / 25


def in_pieces(prepare: Callable, X: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Return `prepare(X[order])`, without holding a float64 copy of the whole table."""
    step = max(1, 2**17 // (X.shape[1] + 64))
    first = prepare(X[order[:step]])
    result = np.empty((len(order), first.shape[1]), first.dtype)
    result[:step] = first
    for start in range(step, len(order), step):
        result[start : start + step] = prepare(X.take(order[start : start + step], axis=0))
    return result


class DirectScreen:
    """scipy's own distances, which differ from ours only by rounding."""

    tiles = 1

    def __init__(self, space: Space, order: np.ndarray) -> None:
        self.X, self.order = space.X, order
        self.metric = "cityblock" if space.metric == "manhattan" else space.metric

    def prepare(self, queries: np.ndarray) -> np.ndarray:
        return queries.astype(float)

    def scores(self, prepared: np.ndarray, tile: slice) -> np.ndarray:
        from scipy.spatial.distance import cdist

        return in_pieces(lambda rows: cdist(rows, prepared, self.metric), self.X, self.order[tile])

    def limit(self, prepared: np.ndarray, radius: np.ndarray) -> np.ndarray:
        return radius * (1 + 1e-9)


class GridScreen:
    """Distances between values rounded to a grid: 16-bit sums, many to an instruction.

    Rounding two values lengthens their difference by at most one step, and never parts equal ones.
    """

    STEPS = 2047  # 32 differences of this size fit in 16 bits
    tiles = 3

    def __init__(self, space: Space, order: np.ndarray) -> None:
        self.metric, sample = space.metric, space.X[order[:1024]].astype(float)
        self.origin, self.span = sample.min(axis=0), np.ptp(sample, axis=0).max() or 1.0
        self.columns = in_pieces(self.prepare, space.X, order).T.copy()

    def prepare(self, queries: np.ndarray) -> np.ndarray:
        shares = np.clip(queries - self.origin, 0, self.span) / self.span
        return (shares * self.STEPS).astype(np.int16)

    def scores(self, prepared: np.ndarray, tile: slice) -> np.ndarray:
        columns = self.columns[:, tile]
        combine = np.maximum if self.metric == "chebyshev" else np.add
        scores = np.zeros((len(prepared), columns.shape[1]), np.float32)
        for first in range(0, len(columns), 32):
            slab = columns[first : first + 32].copy()
            step = max(1, 2**19 // slab.size)
            for start in range(0, len(prepared), step):
                apart = slab - prepared[start : start + step, first : first + 32, None]
                if self.metric == "hamming":
                    sizes = apart != 0
                else:
                    sizes = np.abs(apart, out=apart).view("u2")
                total = scores[start : start + step]
                combine(total, combine.reduce(sizes, axis=1, dtype=np.uint16), out=total)
        return scores.T

    def limit(self, prepared: np.ndarray, radius: np.ndarray) -> np.ndarray:
        n_features = prepared.shape[1]
        if self.metric == "hamming":
            return radius * n_features + 0.5
        steps = np.minimum(radius, self.span * n_features) / self.span * self.STEPS
        steps += n_features if self.metric == "manhattan" else 1
        return steps * (1 + 1e-8 * (n_features + 32))  # a float32 total is rounded once a slab


class WideScreen:
    """`ProductScreen`'s product and allowance, on the float64 table as it stands.

    With more columns than rows, to centre and copy the table costs more than the search. So it
    does with few values that aren't zero, and then only those are multiplied.
    """

    tiles = 100

    def __init__(self, space: Space, order: np.ndarray) -> None:
        self.X, self.order = space.X, order
        self.kept = 1 - (2 * self.X.shape[1] + 8) * ROUNDING  # of a square, after its allowance
        self.squares = self.kept * np.vecdot(self.X, self.X)
        if is_sparse(self.X):
            from scipy.sparse import csr_array

            cells = np.divmod(np.flatnonzero(self.X != 0), self.X.shape[1])
            self.X = csr_array((self.X[cells], cells), self.X.shape)

    def prepare(self, queries: np.ndarray) -> np.ndarray:
        return queries.astype(float, copy=False)

    def scores(self, prepared: np.ndarray, tile: slice) -> np.ndarray:
        scores = (self.X @ prepared.T).take(self.order[tile], axis=0)
        scores *= -2
        scores += self.squares[self.order[tile], None]
        scores += self.kept * np.vecdot(prepared, prepared)
        return scores

    def limit(self, prepared: np.ndarray, radius: np.ndarray) -> np.ndarray:
        return radius**2 * (1 + 1e-9) + 1e-290  # which covers underflow


class ProductScreen:
    """Squared distances from one matrix product: |a - b|^2 = |a|^2 + |b|^2 - 2 a.b.

    The product loses digits, so each score is lowered by the most that rounding could have
    added. Write u for the rounding unit (eps / 2), m for the number of columns, and S for
    |a|^2 + |b|^2. Then, to first order in u, whatever the order of summation:

    - storing a and b moves a - b by at most u (|a| + |b|), and so its square by 4 u S;
    - the two squared lengths are off by (m + 2) u S between them;
    - the product sums m + 1 terms whose sizes total at most 2 S, so is off by 2 (m + 1) u S.

    That makes (3 m + 8) u S, and we allow (4 m + 16) u S. The spare covers the higher orders
    and the float64 steps before. The allowance belongs to each pair, so one outlier blunts the
    screen for nobody else, and centring keeps S small. Clipping, and keeping only the main axes
    of wide data, can only shorten a distance, so the promise survives both.
    """

    def __init__(
        self, space: Space, order: np.ndarray, dtype: type = np.float32, n_axes: int = 0
    ) -> None:
        X, self.dtype, self.cosine, self.axes = space.X, dtype, space.metric == "cosine", None
        # Above p = 2, Euclidean distance can exceed Minkowski distance by this factor.
        self.stretch = X.shape[1] ** max(0, 1 / 2 - 1 / space.p)
        self.tiles = 1
        self.allowance = (2 * X.shape[1] + 8) * float(np.finfo(dtype).eps)

        sample = unit_length(X[order[:64]]) if self.cosine else X[order[:64]].astype(float)
        self.centre = np.sort(sample, axis=0)[len(sample) // 2]
        self.unit = np.sort(np.abs(sample - self.centre).max(axis=1))[len(sample) // 2] or 1.0
        if n_axes:
            sample = self._centred(X[order[: 4 * X.shape[1]]])
            spreads, axes = np.linalg.eigh(sample.T @ sample)
            if spreads[-n_axes:].sum() > 0.85 * spreads.sum():  # or too little would be ruled out
                self.axes, self.tiles = axes[:, -n_axes:].copy(), 4
        self.rows = in_pieces(self.prepare, X, order)

    def _centred(self, rows: np.ndarray) -> np.ndarray:
        rows = np.subtract(unit_length(rows) if self.cosine else rows, self.centre, dtype=float)
        np.clip(rows, -1e12 * self.unit, 1e12 * self.unit, out=rows)  # squares must fit float32
        rows /= self.unit
        return rows

    def prepare(self, queries: np.ndarray) -> np.ndarray:
        """Return the points, each followed by its squared length less its allowance."""
        points = self._centred(queries)
        squares = np.vecdot(points, points)
        allowance = self.allowance * squares
        if self.axes is not None:
            points = points @ self.axes
            squares = np.vecdot(points, points)
        return np.concatenate([points, (squares - allowance)[:, None]], axis=1, dtype=self.dtype)

    def scores(self, prepared: np.ndarray, tile: slice) -> np.ndarray:
        rows = self.rows[tile]
        if len(rows) > 100 * rows.shape[1]:  # tall products are quicker in cache-sized pieces
            rows = rows.reshape(8, -1, rows.shape[1])
        return (rows @ self.left(prepared).T).reshape(-1, len(prepared))

    def left(self, prepared: np.ndarray) -> np.ndarray:
        """Return the factor that gives |b|^2 - 2 a.b. `limit` accounts for |a|^2."""
        left = -2 * prepared
        left[:, -1] = 1
        return left

    def limit(self, prepared: np.ndarray, radius: np.ndarray) -> np.ndarray:
        return self.reach(radius) ** 2 * (1 + 1e-9) + 1e-30 - prepared[:, -1]  # 1e-30: underflow

    def reach(self, radius: np.ndarray) -> np.ndarray:
        """Return a radius as a Euclidean distance between prepared points."""
        radius = np.sqrt(2 * (radius + ROUNDING)) if self.cosine else radius * self.stretch
        return np.minimum(radius, 1e18 * self.unit) / self.unit
