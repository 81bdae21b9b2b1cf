"""Turn a submission into a result, whatever it holds."""

import re
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from queue import LifoQueue
from typing import Self

from knnteach.cells import Cell, handout_cells, notebook_cells
from knnteach.keys import make_checks
from knnteach.outcomes import Concern, NotGraded, Problem, ProblemKind, Result, Stop
from knnteach.running.cache import Cache, secret_seed
from knnteach.running.confinement.readable import library_variables, readable_paths
from knnteach.running.limits import Limits
from knnteach.running.review import denials_of, review
from knnteach.running.scoring import score
from knnteach.running.trials import ID_LENGTH, Notebook
from knnteach.running.worker import Setup, Worker
from knnteach.source import Source

MOST_CODE = 500_000
TYPED_ID = re.compile(r"""(?m)^student_id *= *(?:"([^"\n]+)"|'([^'\n]+)'|(\d\w*))""")
FIXABLE_CONCERNS = {Concern.NEEDS_PACKAGE, Concern.OUTSIDE_FAILURE}  # the teacher may fix these


class Grader:
    """Grades up to `jobs` submissions at once, one for each thread that calls `grade`.

    `out` is the results folder. `start` is "fork" or "spawn".
    """

    def __init__(self, source: Source, out: Path, limits: Limits, jobs: int, start: str) -> None:
        checks = make_checks(source, secret_seed(out, source.name))
        self._source, self._checks = source, checks
        self._marks = {name: task.marks for name, task in source.tasks.items()}
        self._cache = Cache(out / "cache", [source.fingerprint, checks, limits, start])
        self._setup = Setup(
            exercises={name: check.exercise for name, check in checks.items()},
            files={name: path.read_bytes() for name, path in source.files.items()},
            program=source.program(),
            limits=limits,
            start=start,
            readable=readable_paths(private=[source.path, out]),
            variables=library_variables(),
        )
        self._limits_are_fair = False
        self._cancel, self._idle, self._stack = threading.Event(), LifoQueue[Worker](), ExitStack()
        for _ in range(jobs):
            self._idle.put(worker := Worker(self._setup, self._cancel))
            self._stack.callback(worker.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._stack.close()

    def cancel(self) -> None:
        """End the notebooks that are running. Their calls of `grade` raise KeyboardInterrupt."""
        self._cancel.set()

    def grade(self, notebook: bytes, files: Mapping[str, bytes]) -> Result:
        """Return the result for a notebook and the files beside it, by their relative paths."""
        key = self._cache.key(notebook, files)
        if saved := self._cache.get(key):
            return saved
        cells: list[Cell] = []
        worker = self._idle.get()
        try:
            cells = notebook_cells(notebook)
            result, is_repeatable = self._run(cells, files, worker)
        except NotGraded as error:
            return _without_score(error.problem, cells)
        except Exception as error:  # whatever one submission does, the others are still graded
            detail = f"{type(error).__name__}: {str(error)[:100]}"
            return _without_score(Problem(ProblemKind.GRADER_FAILED, detail), cells)
        finally:
            worker.release()
            self._idle.put(worker)
        if is_repeatable:
            self._cache.put(key, result)
        return result

    def _run(
        self, cells: list[Cell], files: Mapping[str, bytes], worker: Worker
    ) -> tuple[Result, bool]:
        """Return a result, and whether another run would be sure to give the same."""
        code = "\n".join(cell.text for cell in cells if cell.type == "code")
        if len(code) > MOST_CODE:
            detail = f"over {MOST_CODE:,} characters of code"  # not a message
            raise NotGraded(Problem(ProblemKind.TOO_LARGE, detail))
        if self._checks.keys().isdisjoint(re.findall(r"\w+", code)):
            raise NotGraded(Problem(ProblemKind.WRONG_LAB))
        notebook = Notebook(cells, files, self._checks, self._marks, worker)
        try:
            result = review(notebook, score(notebook))
            if Concern.LIMIT in result.concerns:
                self._require_fair_limits()
        except NotGraded as error:
            result = _without_score(error.problem, cells)
        incidents = (*denials_of(notebook), *result.incidents)
        result = replace(result, incidents=incidents, layers=worker.layers)
        was_stopped = any(trial.all_stops for trial in notebook.trials)
        is_fixable = FIXABLE_CONCERNS.intersection(result.concerns)
        return result, not (was_stopped or is_fixable or result.problem)

    def _require_fair_limits(self) -> None:
        """Let a limit cost marks only if, on this machine, the solutions need under half of it."""
        if self._limits_are_fair:
            return
        handout = handout_cells(self._source)
        solutions = [
            Cell(number, "", "code", task.code)
            for number, task in enumerate(self._source.tasks.values(), len(handout) + 1)
        ]
        halved = replace(self._setup.limits, seconds=self._setup.limits.seconds / 2)
        worker = Worker(replace(self._setup, limits=halved), self._cancel)
        try:
            notebook = Notebook(handout + solutions, {}, self._checks, self._marks, worker)
            trial = notebook.try_out(notebook.statements, list(self._checks))
        finally:
            worker.close()
        if Stop.CLOCK in trial.all_stops:
            raise NotGraded(Problem(ProblemKind.STARVED))
        if trial.all_stops:
            raise NotGraded(Problem(ProblemKind.TIGHT_LIMITS))
        self._limits_are_fair = True


def _without_score(problem: Problem, cells: list[Cell]) -> Result:
    """Return a result that still says whose it is, if the id is there to be read."""
    typed = [
        found for cell in cells if cell.type == "code" for found in TYPED_ID.findall(cell.text)
    ]
    ids = tuple(dict.fromkeys("".join(found).strip()[:ID_LENGTH] for found in reversed(typed)))
    return Result(student=ids[0] if ids else "", ids=ids, problem=problem)
