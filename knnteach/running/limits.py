"""The limits on a student's code, and how the use of a process tree is measured."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from knnteach.outcomes import NotGraded, Problem, ProblemKind, Stop

MB = 2**20
OUTPUT_MB = 20  # printed text, new files in the scratch folder and results, together
CLOCK_PER_SECOND = 10
LEAST_CLOCK = 30
STEPS_PER_RUN = 8  # a whole run may take this many times the limits on one step
MEASURE_SECONDS = 0.1


@dataclass(frozen=True)
class Limits:
    """Processor seconds for one statement or exercise, and megabytes for the process tree."""

    seconds: float = 15
    memory: int = 1024

    @property
    def clock(self) -> float:
        """Seconds to wait for a step. It ends code that hangs, and never decides a mark."""
        return max(CLOCK_PER_SECOND * self.seconds, LEAST_CLOCK)

    @property
    def run_clock(self) -> float:
        """Seconds to wait for a whole run, or for its process to start."""
        return STEPS_PER_RUN * self.clock


class ProcessTree:
    """A process and all that it started, even those whose own parent has since ended."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.root: psutil.Process | None = None
        with suppress(psutil.Error):
            self.root = psutil.Process(pid)
        self.members = {self.root} if self.root else set()
        self._seconds: dict[psutil.Process, float] = {}

    def running(self) -> bool:
        with suppress(psutil.Error):
            return self.root is not None and self.root.status() != psutil.STATUS_ZOMBIE
        return False

    def refresh(self) -> None:
        with suppress(psutil.Error):
            self.members.update(self.root.children(recursive=True) if self.root else [])
        for pid in psutil.pids() if hasattr(os, "getsid") else []:
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self.pid:
                    self.members.add(psutil.Process(pid))
        self.members = {process for process in self.members if process.is_running()}

    def seconds(self) -> float:
        """Return the processor time so far, that of members which have ended included."""
        for process in self.members:
            with suppress(psutil.Error):
                times = process.cpu_times()
                self._seconds[process] = (times.user + times.system) * seconds_per_unit()
        return sum(self._seconds.values())

    def holds_more_than(self, megabytes: float) -> bool:
        """Say whether the tree's memory passes a size, counting shared pages once."""
        for measure in (_resident, _unshared):  # the first is quick, and never too small
            total = 0
            for process in self.members:
                with suppress(psutil.Error):
                    total += measure(process)
            if total <= megabytes * MB:
                return False
            if len(self.members) == 1:
                break
        return True

    def kill(self) -> None:
        self.refresh()
        if self.members and hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
        for process in self.members:
            with suppress(psutil.Error):
                process.kill()


class Meter:
    """Compares one run with the limits. Work that the `stand_ins` do for it counts as its own."""

    def __init__(
        self,
        tree: ProcessTree,
        stand_ins: list[ProcessTree],
        limits: Limits,
        folder: Path,
        most_bytes: int,
    ) -> None:
        self.tree, self.stand_ins, self.limits = tree, stand_ins, limits
        self.folder, self.most_bytes = folder, most_bytes
        self._began = self._step_began = self._measured = time.monotonic()
        self._seconds_before = self._seconds()
        self._seconds_before_step: float | None = None

    def begin_step(self) -> None:
        self._step_began, self._seconds_before_step = time.monotonic(), None

    def overrun(self, share: float) -> Stop | None:
        """Return the limit that the present step has passed, given its share of processor time."""
        now, limits = time.monotonic(), self.limits
        if now - self._measured < MEASURE_SECONDS:
            return None
        self._measured = now
        if not all(tree.running() for tree in [self.tree, *self.stand_ins]):
            return Stop.CRASH
        self.tree.refresh()
        seconds = self._seconds()
        if self._seconds_before_step is None:  # taken late, so no step pays for the one before
            self._seconds_before_step = seconds
        if seconds - self._seconds_before > STEPS_PER_RUN * limits.seconds:
            raise NotGraded(Problem(ProblemKind.TOO_SLOW))
        if now - self._began > limits.run_clock:
            raise NotGraded(Problem(ProblemKind.STARVED))
        if seconds - self._seconds_before_step > share * limits.seconds:
            return Stop.PROCESSOR
        if any(tree.holds_more_than(limits.memory) for tree in [self.tree, *self.stand_ins]):
            return Stop.MEMORY
        if size_of(self.folder) > self.most_bytes:
            return Stop.OUTPUT
        return Stop.CLOCK if now - self._step_began > limits.clock else None

    def _seconds(self) -> float:
        return sum(tree.seconds() for tree in [self.tree, *self.stand_ins])


@cache
def seconds_per_unit() -> float:
    """Return what turns psutil's processor times into seconds, by Python's own measure of ours.

    It is 1, except under Rosetta, where psutil's are 42 times too low (its issue 2411).
    """
    times = psutil.Process().cpu_times()
    return max(round(time.process_time() / max(times.user + times.system, 1e-3)), 1)


def _resident(process: psutil.Process) -> int:
    return process.memory_info().rss


def _unshared(process: psutil.Process) -> int:
    """Only Linux is asked for more. On macOS the question can hang (psutil's issue 2885)."""
    return process.memory_full_info().pss if sys.platform == "linux" else _resident(process)


def end_with(grader_pid: int) -> None:
    """Start a thread that ends this process, and any that it started, if the grader is killed."""

    def watch() -> None:
        grader = ProcessTree(grader_pid)
        while grader.running():
            time.sleep(0.5)
        if hasattr(os, "killpg"):
            os.killpg(0, signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def size_of(folder: Path) -> int:
    """Return the bytes under a folder, counting each file as one disk block at least."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += max(os.lstat(os.path.join(parent, name)).st_size, 4096)
    return total
