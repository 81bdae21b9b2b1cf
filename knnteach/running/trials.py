"""One trial of a notebook: run it until each answer has a mark, leaving out what stops it."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

from knnlab.labs.exercise import Check, Exercise, normalised_id
from knnlab.labs.judging import judge, known_error
from knnlab.labs.outcome import Outcome
from knnlab.labs.values import ERROR
from knnteach.cells import Cell
from knnteach.outcomes import Answer, Incident, NotGraded, Problem, ProblemKind, Stop
from knnteach.running.job import AnswerStep, Job, Reply, StatementStep
from knnteach.running.statements import Statement, names_used, statements_of, support
from knnteach.running.worker import Worker

RESTARTS = 5
ID_LENGTH = 100


@dataclass
class NotebookTrial:
    """The marks from one way of running a notebook, and which statements failed or stopped."""

    answers: dict[str, Answer] = field(default_factory=dict)
    errors: dict[Statement, str] = field(default_factory=dict)
    messages: dict[Statement, str] = field(default_factory=dict)
    stops: dict[Statement, Stop] = field(default_factory=dict)
    reused: dict[Statement, set[str]] = field(default_factory=dict)

    @property
    def all_stops(self) -> set[Stop]:
        return {*self.stops.values(), *(one.stop for one in self.answers.values() if one.stop)}


class Notebook:
    """A submission that can be tried in several ways. The first trial finds its ids."""

    def __init__(
        self,
        cells: list[Cell],
        files: Mapping[str, bytes],
        checks: dict[str, Check],
        marks: dict[str, float],
        worker: Worker,
    ) -> None:
        self.cells, self.files, self.worker = cells, files, worker
        self.checks, self.marks = checks, marks
        self.statements = statements_of(cells)
        self.printed = {cell.number: cell.printed for cell in cells if "input" in cell.text}
        self.support = {name: support([name], self.statements) for name in checks}
        self.student_id = ""
        self.lab_ids: list[str] = []
        self.denials: list[Incident] = []
        self.trials: list[NotebookTrial] = []
        self._by_group: set[str] = set()  # answers that were stopped when tried as a whole

    @property
    def ids(self) -> tuple[str, ...]:
        """The different ids that the notebook gives, the value of `student_id` first."""
        spellings: dict[str, str] = {}
        for given in filter(None, [self.student_id, *self.lab_ids]):
            spellings.setdefault(normalised_id(given), given)
        return tuple(spellings.values())

    def calls(self, name: str) -> set[str]:
        """Return the earlier exercises that her answer to this one may call."""
        return names_used(self.support[name]).intersection(self.checks[name].exercise.earlier)

    def try_out(
        self, statements: list[Statement], names: list[str], replaced: Collection[str] = ()
    ) -> NotebookTrial:
        """Run some statements and try some answers, with solutions in place of `replaced` ones."""
        trial, statements = NotebookTrial(), list(statements)
        self.trials.append(trial)
        done: dict[AnswerStep, str | Stop] = {}
        while steps := [
            step for name in names for step in self._answer_steps(name) if step not in done
        ]:
            replies, stop = self.worker.run(self._job(statements, steps, replaced), self.files)
            self._record_replies(trial, statements, replies)
            if stop and len(replies) < len(statements):
                trial.stops[statements.pop(len(replies))] = stop
                if len(trial.stops) > RESTARTS:
                    starved = Stop.CLOCK in trial.all_stops
                    kind = ProblemKind.STARVED if starved else ProblemKind.TOO_MANY_STOPS
                    raise NotGraded(Problem(kind))
                continue
            attempts = [reply.attempt for reply in replies[len(statements) :]]
            done.update(zip(steps, attempts, strict=False))
            if stop:
                stopped, *later = steps[len(attempts) :]
                # Answers that call this one would stop too, so they wait for its stand-in.
                callers = [step for step in later if stopped.name in self.calls(step.name)]
                done |= dict.fromkeys([stopped, *callers], stop)
                if stop != Stop.CLOCK and self.checks[stopped.name].exercise.kind == "function":
                    self._by_group.add(stopped.name)
        if trial is self.trials[0]:  # the retries get a process that no later cell has touched
            self.worker.release()
        for name in names:
            parts = {step.group: done[step] for step in self._answer_steps(name)}
            trial.answers[name] = self._answer(name, parts, trial)
        return trial

    def _answer_steps(self, name: str) -> list[AnswerStep]:
        groups = self.checks[name].key.weights
        by_group = [AnswerStep(name, group, 1 / len(groups)) for group in groups]
        return by_group if name in self._by_group else [AnswerStep(name)]

    def _job(
        self, statements: list[Statement], steps: list[AnswerStep], replaced: Collection[str]
    ) -> Job:
        needed = {statement for step in steps for statement in self.support[step.name]}
        to_run = [
            StatementStep(one.cell, one.line, one.code, one.binds, one in needed)
            for one in statements
        ]
        return Job(to_run, steps, frozenset(replaced), len(self.trials) > 1, self.printed)

    def _record_replies(
        self, trial: NotebookTrial, statements: list[Statement], replies: list[Reply]
    ) -> None:
        self.denials += [denial for reply in replies for denial in reply.denials]
        for statement, reply in zip(statements, replies, strict=False):
            if reply.error:
                trial.errors[statement] = known_error(reply.error)
                trial.messages[statement] = reply.message[:300]
            if reused := statement.binds.intersection(reply.reused):
                trial.reused[statement] = set(reused)
            if trial is self.trials[0]:
                self.student_id = reply.student_id.strip()[:ID_LENGTH]
                self.lab_ids = [given.strip()[:ID_LENGTH] for given in reply.lab_ids]

    def _answer(self, name: str, parts: dict[Any, str | Stop], trial: NotebookTrial) -> Answer:
        """Judge an answer. Personal data may come from any id that she opened the lab with."""
        check = self.checks[name]
        stops = {group: part for group, part in parts.items() if isinstance(part, Stop)}
        stop = Stop.CLOCK if Stop.CLOCK in stops.values() else next(iter(stops.values()), None)
        if len(stops) == len(parts):
            return Answer(0.0, False, Outcome("stopped"), stop)
        attempts = {group: json.loads(part) for group, part in parts.items() if group not in stops}
        attempt = attempts[None] if None in attempts else _joined(check.exercise, attempts)
        ids = [*self.ids, *self.lab_ids] if check.exercise.kind == "personal" else []
        outcomes = [judge(check, attempt, given) for given in dict.fromkeys(ids or [""])]
        best = max(outcomes, key=lambda outcome: outcome.share)
        for statement, its_stop in trial.stops.items():
            if name in statement.sets and not best.passed:
                return Answer(0.0, False, Outcome("stopped"), its_stop)
        if stop and best.groups:
            best = Outcome("stopped", best.share, best.groups)
        marks = best.marks(self.marks[name])
        return Answer(marks, best.passed, best, stop, stopped_in=tuple(stops))


def _joined(exercise: Exercise, attempts: dict[str, dict]) -> dict:
    """Return one attempt from those on single groups. A group that has none fails."""
    for attempt in attempts.values():
        if "calls" not in attempt:  # this trial defined no such function
            return attempt
    failed = repeat({"result": {ERROR: "TimeoutError"}, "printed": "", "changed": []})
    calls = {group: iter(attempt["calls"]) for group, attempt in attempts.items()}
    return {
        "calls": [next(calls.get(case.group, failed)) for case in exercise.cases],
        "banned": [ban for attempt in attempts.values() for ban in attempt["banned"]],
        "words": " ".join(attempt["words"] for attempt in attempts.values()),
    }
