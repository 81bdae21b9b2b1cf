"""Share work among the cores, and abandon it quickly on an interrupt."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from knnlab.messages.progress import with_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST = min(8, os.cpu_count() or 1)
controller = cache(ThreadpoolController)
worker = threading.local()  # has `stop` in our own threads


def available() -> int:
    """Return how many threads new work may take: a thread of ours starts no others."""
    return 1 if hasattr(worker, "stop") else MOST


def heed_stop() -> None:
    """Give up, if this is a thread of ours whose work is no longer wanted."""
    if hasattr(worker, "stop") and worker.stop.is_set():
        raise CancelledError


def serial_blas() -> AbstractContextManager:
    """Keep BLAS's own threads asleep. They would fight ours, and spin long after their last job."""
    is_already = hasattr(worker, "stop")
    return nullcontext() if is_already else controller().limit(limits=1, user_api="blas")


def run(
    function: Callable[[Item], Result], items: Sequence[Item], n_threads: int, description: str
) -> list[Result]:
    """Return `function` of each item, in order."""
    if hasattr(worker, "stop"):
        return [function(item) for item in items]
    with serial_blas():
        if min(n_threads, MOST, len(items)) <= 1:
            return list(with_progress(map(function, items), len(items), description))
        stop = threading.Event()
        pool = ThreadPoolExecutor(min(n_threads, MOST), "knnlab", setattr, (worker, "stop", stop))
        try:
            return list(with_progress(pool.map(function, items), len(items), description))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
