"""Run a job in a child process, and hold its whole process tree to limits from outside."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

import msgspec

from knnlab.messages import tr
from knnteach.outcomes import Layer, NotGraded, Problem, ProblemKind, Stop
from knnteach.running.job import Job, Reply, Start
from knnteach.running.limits import MB, OUTPUT_MB, Limits, Meter, ProcessTree, size_of
from knnteach.running.stand_ins import READY, SERVING, SOCKET

POLL_SECONDS = 0.005
# Collecting garbage while the libraries load would slow each start by a tenth.
PROGRAM = (  # not a message
    "import gc, sys; gc.disable(); from knnteach.running.{} import main; main(*sys.argv[1:])"
)

# What Python and its libraries need. Other variables may hold the instructor's passwords.
KEPT_VARIABLES = (
    "PATH", "HOME", "LANG", "LC_ALL", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH",
    "SYSTEMROOT", "WINDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
)  # fmt: skip
SET_VARIABLES = {
    "KNNLAB_LANG": "en",  # unless her notebook sets another, whatever the teacher's is
    "MPLBACKEND": "module://knnteach.running.backend",
    "JOBLIB_MULTIPROCESSING": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "USER": "student",
}


@dataclass(frozen=True)
class Setup:
    """What every job of a lab shares. The solutions' `program` goes to the stand-ins alone."""

    exercises: dict
    files: Mapping[str, bytes]
    program: list[str]
    limits: Limits
    start: str
    readable: list[str]
    variables: dict[str, str]


@dataclass(frozen=True)
class Child:
    """A process that takes jobs. `stand_ins` holds their process, if it can call them."""

    tree: ProcessTree
    stand_ins: list[ProcessTree]
    folder: Path
    most_bytes: int
    replies: BinaryIO


class Worker:
    """Runs one job at a time. Until `release`, jobs share a process and a scratch folder."""

    def __init__(self, setup: Setup, cancel: threading.Event) -> None:
        self.setup, self.cancel = setup, cancel
        self._scratch = tempfile.TemporaryDirectory(prefix="knnlab-", ignore_cleanup_errors=True)
        self.home = Path(self._scratch.name).resolve()
        shared = (setup.exercises, setup.limits, setup.readable)
        (self.home / "shared").write_bytes(pickle.dumps(shared))
        self.layers: tuple[Layer, ...] = ()  # those that confined the last job
        self._processes: dict[str, subprocess.Popen] = {}
        self._child: Child | None = None
        self._cleanup = ExitStack()

    def run(self, job: Job, files: Mapping[str, bytes]) -> tuple[list[Reply], Stop | None]:
        """Return the replies to the steps that finished, and what stopped the next."""
        (self.home / SERVING).write_text(json.dumps(list(job.replaced)), encoding="ascii")
        is_finished = False
        try:
            child = self._child = self._child or self._launch(files, job.is_retry)
            meter = Meter(
                child.tree, child.stand_ins, self.setup.limits, child.folder, child.most_bytes
            )
            with open(child.folder / "jobs", "ab") as jobs:
                jobs.write(msgspec.json.encode(job) + b"\n")
            shares = [1.0] * len(job.statements) + [step.share for step in job.answers]
            replies, stop = self._watch(child.replies, shares, meter)
            is_finished = stop is None
            return replies, stop
        finally:
            if not is_finished:
                self.release()
                self._end("stand_ins")  # it may be in the middle of an endless call

    def release(self) -> None:
        """End the process that ran the last job, and remove its scratch folder."""
        if self._child:
            self._child.tree.kill()
            if self.setup.start == "spawn":
                with suppress(subprocess.TimeoutExpired):  # quicker than finding its tree again
                    self._processes["child"].wait(1)
                self._end("child")
        self._child = None
        self._cleanup.close()

    def close(self) -> None:
        self.release()
        for module in list(self._processes):
            self._end(module)
        self._scratch.cleanup()

    def _launch(self, files: Mapping[str, bytes], with_stand_ins: bool) -> Child:
        """Start a confined process, in a new scratch folder with the lab's files and hers."""
        scratch = tempfile.TemporaryDirectory(dir=self.home, ignore_cleanup_errors=True)
        folder = Path(self._cleanup.enter_context(scratch))
        _write_files({**self.setup.files, **files}, folder / "work")
        for name in ("jobs", "replies"):
            (folder / name).touch()
        most_bytes = size_of(folder) + OUTPUT_MB * MB
        stand_ins = [self._stand_ins()] if with_stand_ins else []
        try:
            if not self._is_running("child"):
                self._start("child", self.setup.start, str(os.getpid()))
            self._send(
                "child", json.dumps([str(folder), most_bytes, with_stand_ins]).encode() + b"\n"
            )
            start = self._wait_for_start("child", folder / "start")
        except BaseException:
            self._end("child")
            raise
        self.layers = tuple(start.layers)
        replies = self._cleanup.enter_context((folder / "replies").open("rb", buffering=0))
        return Child(ProcessTree(start.pid), stand_ins, folder, most_bytes, replies)

    def _stand_ins(self) -> ProcessTree:
        if not self._is_running("stand_ins"):
            for stale in (READY, SOCKET):
                (self.home / stale).unlink(missing_ok=True)
            _write_files(self.setup.files, self.home / "data")
            self._start("stand_ins", str(os.getpid()))
            given = (self.setup.program, self.home / "data", self.setup.readable)
            self._send("stand_ins", pickle.dumps(given))
        return ProcessTree(self._wait_for_start("stand_ins", self.home / READY).pid)

    def _is_running(self, module: str) -> bool:
        return module in self._processes and self._processes[module].poll() is None

    def _start(self, module: str, *arguments: str) -> None:
        self._end(module)
        kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        self._processes[module] = subprocess.Popen(
            [sys.executable, "-P", "-c", PROGRAM.format(module), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            cwd=self.home,
            env=kept | SET_VARIABLES | self.setup.variables,
            start_new_session=True,  # with the next line, Ctrl+C reaches the grader alone
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def _send(self, module: str, message: bytes) -> None:
        pipe = self._processes[module].stdin
        assert pipe
        pipe.write(message)
        pipe.flush()

    def _end(self, module: str) -> None:
        if process := self._processes.pop(module, None):
            if process.poll() is None:  # on Windows it may be a launcher, with Python as its child
                ProcessTree(process.pid).kill()
            with suppress(OSError):
                process.communicate()

    def _pause(self) -> None:
        if self.cancel.wait(POLL_SECONDS):
            raise KeyboardInterrupt

    def _wait_for_start(self, module: str, path: Path) -> Start:
        deadline = time.monotonic() + self.setup.limits.run_clock
        while not (path.exists() and path.read_bytes().endswith(b"\n")):
            if not self._is_running(module):
                raise OSError(tr("A process that grading needs did not start."))
            if time.monotonic() > deadline:
                raise NotGraded(Problem(ProblemKind.STARVED))
            self._pause()
        return msgspec.json.decode(path.read_bytes(), type=Start)

    def _watch(
        self, file: BinaryIO, shares: list[float], meter: Meter
    ) -> tuple[list[Reply], Stop | None]:
        """Read a reply to each step, and hold each step to its share of the time limit."""
        replies, unfinished = list[Reply](), b""
        while len(replies) < len(shares):
            self._pause()
            # Measured first, so that it counts only if the step is still going.
            stop = meter.overrun(shares[len(replies)])
            *lines, unfinished = (unfinished + file.read(OUTPUT_MB * MB)).split(b"\n")
            if stop and not lines:
                return replies, stop
            for line in lines[: len(shares) - len(replies)]:
                reply = msgspec.json.decode(line, type=Reply)
                if reply.stop:
                    return replies, reply.stop
                replies.append(reply)
                meter.begin_step()
        return replies, None


def _write_files(files: Mapping[str, bytes], folder: Path) -> None:
    """Write files under a folder. Names that point outside it, or can't exist here, are skipped."""
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        relative = PureWindowsPath(name)
        if relative.anchor or ".." in relative.parts:
            continue
        path = folder.joinpath(*relative.parts)
        with suppress(OSError, ValueError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
