"""The process that runs a student's notebook. It is given inputs, and never expected values.

It reads the name of a folder from standard input, and confines itself to the `work` within. It says
so in the folder's `start`. Then it does each line of `jobs`, and adds a line to `replies` per step.
With "fork" it forks for each folder, so the libraries are imported once. With "spawn" it takes one.
"""

import builtins
import gc
import json
import os
import pickle
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

import msgspec
import numpy as np
import psutil

import knnlab
from knnlab.labs.attempt import attempt, error_name
from knnlab.labs.cells import error_message
from knnlab.labs.exercise import Exercise
from knnlab.labs.lab import Grading, Lab
from knnteach.outcomes import Stop
from knnteach.running.confinement import audit, confine
from knnteach.running.job import AnswerStep, Job, Reply, Start, StatementStep
from knnteach.running.limits import MB, Limits, end_with, size_of
from knnteach.running.shell import Keyboard, Shell, run_processes_as_threads
from knnteach.running.stand_ins import StandIn, connect


class Session:
    """One run of a notebook."""

    def __init__(self, exercises: dict[str, Exercise], job: Job, link: Any) -> None:
        self.shell, self.exercises, self.job = Shell(), exercises, job
        self.names = self.shell.names
        self.names["student_id"] = ""  # so that the lab opens even if the line that sets it fails
        self.keyboard = Keyboard(job.printed)
        self.grader = Lab.grader = Grading(exercises)
        self.stand_ins = {name: StandIn(link, name) for name in job.replaced}

    def replies(self, folder: Path) -> Iterator[Reply]:
        """Run the statements in the folder, then try each answer that is asked for."""
        _seed()
        steps: list[StatementStep | AnswerStep] = [*self.job.statements, *self.job.answers]
        for step in steps:
            for name, stand_in in self.stand_ins.items():  # her code may have redefined any
                if self.names.get(name) is not stand_in:
                    stand_in.hers, self.names[name] = self.names.get(name), stand_in
            reply = self._run(step) if isinstance(step, StatementStep) else self._try(step)
            if "matplotlib.pyplot" in sys.modules:
                sys.modules["matplotlib.pyplot"].close("all")
            yield replace(reply, denials=audit.take_denials())
            if not Path.cwd().is_relative_to(folder):  # undo her os.chdir: her files are here
                os.chdir(folder)

    def _run(self, step: StatementStep) -> Reply:
        self.keyboard.cell, self.grader.passed = step.cell, step.needed
        known = vars(builtins) | self.names
        tools = [name for name in step.binds if _is_tool(known.get(name))]
        error = self.shell.error_from(step)
        student_id = self.names.get("student_id")
        return Reply(
            error="" if error is None else error_name(error),
            message="" if error is None else error_message(error),
            reused=[name for name in tools if not _is_tool(self.names.get(name, print))],
            student_id=str(student_id) if isinstance(student_id, str | int) else "",
            lab_ids=list(dict.fromkeys(self.grader.ids)),
        )

    def _try(self, step: AnswerStep) -> Reply:
        self.grader.passed = True
        _seed()
        exercise = self.exercises[step.name]
        cases = [case for case in exercise.cases if step.group in (None, case.group)]
        return Reply(attempt=json.dumps(attempt(replace(exercise, cases=cases), self.names)))


def _is_tool(value: Any) -> bool:
    """Say whether a value is a function, a module or the lab, whose name she must not reuse."""
    return callable(value) or isinstance(value, ModuleType | Lab)


def _seed() -> None:
    """Give an answer that draws random numbers the same mark each time."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002


def _sessions(jobs: BinaryIO, exercises: dict, link: Any, work: Path) -> Iterator[Session]:
    """Wait for each job. It gets new variables, her modules afresh, and numpy as it was."""
    libraries = [(vars(module), dict(vars(module))) for module in (builtins, np)]
    while True:
        line = b""
        while not (line := line + jobs.readline()).endswith(b"\n"):
            time.sleep(0.005)
        for names, original in libraries:
            names.update(original)
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(work)):
                del sys.modules[name]
        yield Session(exercises, msgspec.json.decode(line, type=Job), link)


def run_jobs(folder: Path, most_bytes: int, link: Any, shared: tuple, grader_pid: int) -> None:
    """Reply to each step. Memory and output are checked after it, or the next would be blamed."""
    exercises, limits, readable = shared
    me, work = psutil.Process(), folder / "work"
    # Files that are open now stay open, so nothing of the grader's may be among them.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    output = os.open(folder / "output", os.O_WRONLY | os.O_CREAT)
    with open(folder / "jobs", "rb") as jobs, open(folder / "replies", "ab", 0) as replies:
        with open(folder / "start", "wb") as start:
            layers = confine(work, readable, grader_pid)
            os.dup2(output, 1)
            os.dup2(output, 2)
            end_with(grader_pid)
            start.write(msgspec.json.encode(Start(me.pid, layers)) + b"\n")
        for session in _sessions(jobs, exercises, link, work):
            for reply in session.replies(work):
                if os.getpid() != me.pid:  # a copy that the student's code forked
                    os._exit(0)
                written = size_of(work) + os.fstat(output).st_size + replies.tell()
                if me.memory_info().rss > limits.memory * MB:
                    reply = Reply(stop=Stop.MEMORY)
                elif written + len(reply.attempt) > most_bytes:
                    reply = Reply(stop=Stop.OUTPUT)
                replies.write(msgspec.json.encode(reply) + b"\n")
            session.names.clear()  # or its memory would count against the next


def main(start: str, grader_pid: str) -> None:
    shared: tuple[dict[str, Exercise], Limits, list[str]]
    shared = pickle.loads(Path("shared").read_bytes())
    if start == "fork":
        import_module("matplotlib.pyplot")
        import_module("IPython")
        for name in knnlab.__all__:
            getattr(knnlab, name)
    run_processes_as_threads()
    gc.freeze()  # or the first collection in each fork would copy every page
    gc.enable()
    while request := sys.stdin.readline():
        if start == "fork":
            if pid := os.fork():
                os.waitpid(pid, 0)
                continue
            os.setsid()
        try:
            name, most_bytes, with_stand_ins = json.loads(request)
            link = connect() if with_stand_ins else None
            run_jobs(Path(name), most_bytes, link, shared, int(grader_pid))
        finally:
            os._exit(1)
    os._exit(0)  # there is nothing to save, and unloading the libraries is slow
