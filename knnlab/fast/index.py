"""Choose between the tree and the scan, and share blocks of queries among the cores."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

import numpy as np

from knnlab.distances import POWERS, simplest_name
from knnlab.fast import threads
from knnlab.fast.cells import Cells
from knnlab.fast.direct import SMALL_JOB, Direct
from knnlab.fast.duplicates import stand_ins
from knnlab.fast.pairs import MOST_PAIRS, Pairs, Space
from knnlab.fast.scan import Scan
from knnlab.fast.screens import FEATURES_FOR_AXES
from knnlab.fast.tree import Tree
from knnlab.messages import tr

Result = TypeVar("Result")
Method = Direct | Tree | Scan | Cells
Barred = Callable[[np.ndarray, np.ndarray], np.ndarray]

WORTH_THREADS = 2**20  # distances
CELLS_COST = 0.5  # as a share of the scan: cells pay where they can skip more than this


class Index:
    """The training rows, arranged for finding the k nearest. `labels` are class numbers."""

    def __init__(
        self, X: np.ndarray, labels: np.ndarray, k: int, metric: str = "euclidean", p: float = 2
    ) -> None:
        self.X, self.k = X, k
        self.stand_in = stand_ins(X, labels, k + 1)
        self.copies = np.bincount(self.stand_in, minlength=len(X)).astype(float)
        metric = simplest_name(metric, p)
        self.space = Space(X, np.flatnonzero(self.copies), metric, POWERS.get(metric, p))
        self.methods: dict[bool, Method] = {}  # for few queries and for many, once built

    def lines(self, function: Callable[[Pairs], np.ndarray], queries: Any = None) -> np.ndarray:
        """Join the line that `function` gives for each query. Equal queries share one search."""
        if queries is None or len(self.space.rows) == len(self.X):  # no row repeats much
            return np.concatenate(self.map(function, queries))
        same = stand_ins(queries, np.zeros(len(queries), int), 1)
        distinct, place = np.unique(same, return_inverse=True)
        return np.concatenate(self.map(function, queries[distinct]))[place]

    def map(
        self, function: Callable[[Pairs], Result], queries: Any = None, barred: Barred | None = None
    ) -> list[Result]:
        """Return `function` of the neighbours of each block of queries, in order.

        With no queries, each training row is a query, and is left out of its own neighbours.
        `barred` takes pairs, as query numbers and rows, and says which of them to leave out.
        """
        leave_one_out = queries is None
        queries = self.X if leave_one_out else queries
        k, work = self.k + leave_one_out, len(queries) * len(self.space.rows)
        many = len(queries) >= 1000 and work >= 2**25
        method = self._method_for(queries, k, many)
        is_large = work * max(1, self.X.shape[1] // 128) >= WORTH_THREADS
        n_threads = min(threads.available(), len(queries) // 16) if is_large else 1
        size = Tree.block if len(self.space.rows) <= 1024 else method.block
        size = max(1, min(size, MOST_PAIRS // (4 * k), -(-len(queries) // max(1, n_threads))))
        starts = range(0, len(queries), size)

        def search_block(first: int) -> list[Result]:
            # A loop, since a function that calls itself would keep the table alive in a cycle.
            results, to_do = [], [(first, min(first + size, len(queries)))]
            while to_do:
                start, end = to_do.pop()
                found = method.search(queries[start:end], k)
                if found is None:  # too many ties to hold at once
                    to_do += [((start + end) // 2, end), (start, (start + end) // 2)]
                    continue
                copies = self.copies[found.row]
                if leave_one_out:
                    copies -= found.row == self.stand_in[start + found.query]
                if barred is not None:
                    copies[barred(start + found.query, found.row)] = 0
                results.append(function(found._replace(copies=copies).select(copies > 0)))
            return results

        blocks = threads.run(search_block, starts, n_threads, tr("Searching"))
        return [result for block in blocks for result in block]

    def _method_for(self, queries: np.ndarray, k: int, many: bool) -> Method:
        """Return the method that is already built, or build one if the job repays that."""
        if many not in self.methods:
            is_small = len(queries) * self.X.size <= SMALL_JOB and len(self.X) <= 2048
            if is_small and self.space.metric in POWERS:
                return Direct(self.space)
            finds_axes = many and self.X.shape[1] >= FEATURES_FOR_AXES  # worth BLAS's threads
            with nullcontext() if finds_axes else threads.serial_blas():
                self.methods[many] = self._quickest_method(queries, k, many)
        return self.methods[many]

    def _quickest_method(self, queries: np.ndarray, k: int, many: bool) -> Method:
        """Take the tree for few features and the scan for many. On a large job, try them first."""
        n_features = self.X.shape[1] if self.space.metric in POWERS else np.inf
        if n_features <= 6:
            return Tree(self.space)
        scan = Scan(self.space, many)
        if not many:
            return scan
        may_suit_tree = n_features <= 15
        trial = queries[:: len(queries) // (64 if may_suit_tree else 16)]
        started, found = time.perf_counter(), scan.search(trial, k)
        seconds, cells, share = time.perf_counter() - started, None, 1.0
        if found is not None and Cells.suits(scan, k):
            cells = Cells(scan)
            share = CELLS_COST + cells.share_to_scan(trial, found.distance[found.starts() + k - 1])
        if may_suit_tree:
            tree, started = Tree(self.space), time.perf_counter()
            tree.search(trial, k)
            if time.perf_counter() - started < seconds * min(1, share):
                return tree
        return cells.fill() if cells and share < 1 else scan
