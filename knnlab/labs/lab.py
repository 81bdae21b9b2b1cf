"""The `lab` object at the top of each lab notebook, and the lessons' `practice`."""

import builtins
import sys
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from traceback import walk_stack
from typing import Any, ClassVar

from knnlab.labs.attempt import attempt, results_of
from knnlab.labs.cell_watcher import CellWatcher
from knnlab.labs.cells import explained
from knnlab.labs.definition import Definition
from knnlab.labs.exercise import (
    Check,
    Exercise,
    bundled_checks,
    checks_name,
    normalised_id,
    read_checks,
    seeded,
)
from knnlab.labs.judging import judge
from knnlab.labs.outcome import Finding, Outcome
from knnlab.labs.values import raised, unpack
from knnlab.labs.wording import details, headline
from knnlab.messages import listing, sentences, tr, with_commas
from knnlab.messages.width import wrapped


@dataclass
class Grading:
    """What the grader sets before it runs a notebook. It has its own tests, so checks do nothing.

    `ids` collects the student id from each `Lab(...)`. `lab.passed` returns `passed`.
    """

    exercises: dict[str, Exercise]
    ids: list[str] = field(default_factory=list)
    passed: bool = False


class Lab:
    """One student's data for a lab, and the checks of their answers.

    `checks` names the file that came with the notebook. The course's own labs need none.
    """

    grader: ClassVar[Grading | None] = None

    def __init__(self, name: str, student_id: str | int, checks: str = "") -> None:
        self.name = name
        self.student_id = str(student_id).strip()
        self.seed = int(seeded(normalised_id(self.student_id)).randint(1_000_000))
        self._notebook = _callers_variables()
        self._outcomes: dict[str, Outcome] = {}
        self._definitions: dict[str, Definition] = {}
        if self.grader:
            self.grader.ids.append(self.student_id)
            return
        self._path = Path(checks).absolute() if checks else bundled_checks(name)
        if checks:
            _ = self._checks  # a missing file is reported at once
        if not self.student_id:
            print(tr("Type your student id between the quotes above, then run this cell again."))
        self._cells = CellWatcher.of(self._notebook, Lab).cells

    def mine(self, name: str) -> list[tuple]:
        """Return the cases that your student id picks for an exercise."""
        if name in self._definitions:
            exercise = self._definitions[name].exercise()
        elif self.grader:
            exercise = self.grader.exercises[name]
        else:
            exercise = self._check(name).exercise
        cases = [exercise.cases[number] for number in exercise.picks(self.student_id)]
        return [tuple(map(unpack, case.arguments.values())) for case in cases if not case.secret]

    def check(self, name: str) -> None:
        """Try your answer to an exercise, and say what is wrong with it."""
        if self.grader:
            return
        if isinstance(name, str) and name in self._definitions:
            print(self._try_solution(name))
            return
        outcome, causes = self._examine(name)
        if causes and outcome.groups:  # a hint might blame it for the earlier answer's mistake
            outcome = replace(outcome, hints=(), findings=())
        if not outcome.passed:
            said = [tr("NOT YET  {name}.", name=name), *causes, headline(outcome)]
        else:
            said = [
                tr("PASSED  {name}.", name=name),
                headline(outcome) if outcome.returns_list else "",
            ]
        if outcome.fault == "blank":
            said.append(tr("If you have written one, run its cell, which must be a code cell."))
        print(*wrapped(sentences(*said), 96), *details(outcome), sep="\n")

    def passed(self, *names: str) -> bool:
        """Say whether these exercises passed when they were last checked."""
        if self.grader:
            return self.grader.passed
        return all(name in self._outcomes and self._outcomes[name].passed for name in names)

    def check_all(self) -> None:
        """List which exercises pass their checks."""
        if self.grader:
            return
        for name in self._definitions:
            print(self._try_solution(name))
        for name in [] if self._definitions else self._checks:
            passed = self._examine(name)[0].passed
            print(tr("PASSED   {name}", name=name) if passed else tr("NOT YET  {name}", name=name))
        print(tr("Grading uses further inputs of the same kinds, and a teacher reads your text."))
        if self.student_id:
            print(tr("Student id: {id}", id=self.student_id))
        else:
            print(tr("Student id: MISSING. Type it in the first code cell."))

    def export(self, notebook: str | Path | None = None) -> None:
        """Write this notebook to one HTML file beside it."""
        if not self.grader:
            from knnlab.export.report import export_report

            export_report(notebook)

    def define(self, name: str, call: str = "", tolerance: float = 1e-5) -> Definition:
        """Begin an exercise's cases and typical mistakes, in the instructor's notebook."""
        self._definitions[name] = Definition(name, call, tolerance)
        return self._definitions[name]

    @cached_property
    def _checks(self) -> dict[str, Check]:
        if self._path is None:
            raise ValueError(
                tr(
                    "There are no checks for {name!r}. If you are writing it, run the cell that "
                    "defines the exercise first. If you were given {file}, add "
                    'checks="{file}" to Lab(...).',
                    name=self.name,
                    file=checks_name(self.name),
                )
            )
        if not self._path.is_file():
            raise ValueError(
                tr(
                    "There is no {file} in {folder}. It came with this "
                    "notebook. Put it in the notebook's folder, and run this cell again.",
                    file=self._path.name,
                    folder=self._path.parent,
                )
            )
        return read_checks(self._path)

    def _check(self, name: str) -> Check:
        if not isinstance(name, str) or name not in self._checks:
            names = with_commas(f'"{known}"' for known in self._checks)
            raise ValueError(tr("Give the name of an exercise, in quotes: {names}.", names=names))
        return self._checks[name]

    def _examine(self, name: str) -> tuple[Outcome, list[str]]:
        """Return an answer's outcome, and sentences on earlier answers that may have spoilt it."""
        check = self._check(name)
        reply = attempt(check.exercise, self._notebook)
        outcome = judge(check, reply, self.student_id)
        outcome = self._outcomes[name] = explained(
            outcome, check.exercise, *self._cells.get(name, [""])
        )
        if outcome.fault != "wrong":
            return outcome, []
        if check.exercise.kind != "function":  # only its cell says what worked it out
            text = self._cells[name][0] if name in self._cells else " ".join(self._outcomes)
            checked = [other for other in check.exercise.earlier if other in self._outcomes]
            wrong = [other for other in checked if self._outcomes[other].fault == "wrong"]
            wrong = [other for other in wrong if other in text]
            advice = tr("If it uses {names}, fix that first.", names=listing(wrong))
            return outcome, [advice] if wrong else []
        if finding := self._harmful_import(check, outcome.share):
            return Outcome("wrong", findings=(finding,)), []
        called = [other for other in check.exercise.earlier if other in reply["words"].split()]
        failing, causes = [], []
        for other in called:
            earlier, its_causes = self._examine(other)
            causes += its_causes
            if not earlier.passed and not its_causes and other not in outcome.reused:
                failing.append(other)
            if earlier.passed and self._gains_by_copying(check, other, outcome.share):
                causes.append(
                    tr(
                        "It calls {name}, which changes its arguments: make that work on a copy.",
                        name=other,
                    )
                )
            if earlier.returns_list and outcome.error:
                causes.append(
                    tr(
                        "It needs {name}, which returns a list: make that an array first.",
                        name=other,
                    )
                )
        if failing:
            causes.append(tr("It needs {names}, which must pass first.", names=listing(failing)))
        return outcome, list(dict.fromkeys(causes))

    def _gains_by_copying(self, check: Check, other: str, share: float) -> bool:
        """Say whether an answer does better if an earlier one gets copies of its arguments."""
        hers = self._notebook[other]
        self._notebook[other] = lambda *given, **named: hers(*deepcopy(given), **deepcopy(named))
        try:
            return judge(check, attempt(check.exercise, self._notebook), "").share > share
        finally:
            self._notebook[other] = hers

    def _harmful_import(self, check: Check, share: float) -> Finding | None:
        """Find imports over Python's own names, such as numpy's max, that cost an answer marks."""
        modules = {
            name: str(getattr(value, "__module__", type(value).__module__)).partition(".")[0]
            for name, value in self._notebook.items()
            if callable(value) and value is not getattr(builtins, name, value)
        }
        imported = {name for name in modules if modules[name] not in ("__main__", "IPython", "io")}

        def share_without(names: set[str]) -> float:
            hidden = {name: self._notebook.pop(name) for name in names}
            try:
                return judge(check, attempt(check.exercise, self._notebook), "").share
            finally:
                self._notebook.update(hidden)

        if not imported or (best := share_without(imported)) <= share:
            return None
        harmful = sorted(name for name in imported if share_without(imported - {name}) < best)
        blamed = harmful or sorted(imported)
        return Finding("shadowed", {"module": modules[blamed[0]], "names": listing(blamed)})

    def _try_solution(self, name: str) -> str:
        """Run the instructor's own solution, for which there is no key to compare with."""
        exercise = self._definitions[name].exercise()
        results = results_of(exercise, self._notebook) if exercise.kind == "function" else []
        self._outcomes[name] = Outcome("wrong" if any(map(raised, results)) else "")
        for case, result in zip(exercise.cases, results, strict=False):
            if raised(result):
                return tr(
                    'NOT YET  {name}. The solution raises {error} on "{group}".',
                    name=name,
                    error=raised(result),
                    group=case.group,
                )
        return tr("PASSED  {name}. The solution runs.", name=name)


class Practice(Lab):
    """The checks of a lesson's tasks. They need no id, and earn no marks."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "practice")


def _callers_variables() -> dict[str, Any]:
    frames = (frame for frame, _ in walk_stack(sys._getframe()))
    return next(frame.f_globals for frame in frames if frame.f_globals is not globals())
