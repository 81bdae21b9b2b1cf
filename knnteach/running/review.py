"""Decide whether a notebook's marks can stand, and what the student and teacher should be told."""

import builtins
from dataclasses import replace

from knnlab.labs.cells import explained, names_defined
from knnlab.labs.outcome import Finding, Outcome
from knnteach.outcomes import (
    Answer,
    Concern,
    Incident,
    NotGraded,
    Problem,
    ProblemKind,
    Result,
    Stop,
)
from knnteach.running.scoring import Scores
from knnteach.running.statements import Statement, is_python, names_used, support
from knnteach.running.trials import Notebook

MACHINE_ERRORS = (OSError, ImportError, EOFError, MemoryError)  # these say little about her code
MOST_INCIDENTS = 10
LINE_LENGTH = 60


def review(notebook: Notebook, scores: Scores) -> Result:
    """Return a notebook's result, or raise NotGraded if a lost mark may not be her doing."""
    first, ids = notebook.trials[0], notebook.ids
    if scores.lost:
        _require_certainty(notebook, scores)
    answers = scores.answers | {name: _explained(name, notebook, scores) for name in scores.lost}
    errors = {one: error for one, error in first.errors.items() if not one.readable}
    for name in scores.lost:
        failed = scores.trials[name].errors
        errors |= {one: failed[one] for one in notebook.support[name] if one in failed}
    # Failures that no wrong answer accounts for, and which may have cost her marks.
    outside = {
        one: error
        for one, error in (first.errors | errors).items()
        if scores.lost and (_is_machine_error(error) or not _follows_from_an_answer(one, notebook))
    }
    stops = {
        one: stop
        for one, stop in first.stops.items()
        if stop != Stop.CLOCK and one.sets.isdisjoint(scores.answers)  # an Answer has its own stop
    }
    denied = {"PermissionError"} if notebook.denials else set()  # already listed as denials
    incidents = [
        *(_incident(one, reused=min(names)) for one, names in scores.reused.items()),
        *(_incident(one, stop=stop) for one, stop in stops.items()),
        *(_incident(one, error=error) for one, error in errors.items() if error not in denied),
    ]
    asides = [
        _incident(one, error=error)
        for one, error in outside.items()
        if one not in errors and error not in denied
    ]
    raised = [scores.answers[name].diagnosis.error for name in scores.lost]
    failures = [*outside.values(), *filter(_is_machine_error, raised)]
    applies = {
        Concern.SEVERAL_IDS: len(ids) > 1,
        Concern.NEEDS_PACKAGE: "ModuleNotFoundError" in failures,
        Concern.OUTSIDE_FAILURE: set(failures) - {"ModuleNotFoundError"},
        Concern.LIMIT: scores.lost and any(trial.all_stops for trial in notebook.trials),
        Concern.REUSED_NAME: scores.lost and scores.reused,
    }
    return Result(
        student=ids[0] if ids else "",
        ids=ids,
        answers=answers,
        incidents=tuple(incidents[:MOST_INCIDENTS]),
        asides=tuple(asides[:MOST_INCIDENTS]),
        concerns=tuple(concern for concern, holds in applies.items() if holds),
    )


def denials_of(notebook: Notebook) -> list[Incident]:
    """Return the first denial on each line. Only the fields that a denial has are believed."""
    found: dict[tuple[int, str], Incident] = {}
    for one in filter(lambda one: one.denied, notebook.denials):
        denial = Incident(one.cell, one.line[:LINE_LENGTH], denied=one.denied, path=one.path[:200])
        found.setdefault((one.cell, one.line), denial)
    return list(found.values())[:MOST_INCIDENTS]


def _explained(name: str, notebook: Notebook, scores: Scores) -> Answer:
    """Return a lost answer with what her cells show, if her work on it never took effect."""
    answer, trial = scores.answers[name], scores.trials[name]
    is_absent = answer.diagnosis.fault in ("blank", "missing")
    cells = [cell for cell in notebook.cells if name in names_defined(cell.text)]
    if is_absent and (prose := [c for c in cells if c.type != "code" and is_python(c.text)]):
        finding = Finding("markdown", {"cell": prose[-1].number, "name": name})
        return replace(answer, diagnosis=Outcome("missing", findings=(finding,)))
    for cell in [cell for cell in cells if cell.type == "code" and not answer.stop][-1:]:
        failed = [one for one in trial.errors if one.cell == cell.number]
        failed = [one for one in failed if name in one.sets] or (failed if is_absent else [])
        error = [trial.errors[failed[0]], trial.messages[failed[0]]] if failed else []
        exercise = notebook.checks[name].exercise
        return replace(answer, diagnosis=explained(answer.diagnosis, exercise, cell.text, *error))
    return answer


def _require_certainty(notebook: Notebook, scores: Scores) -> None:
    """Raise NotGraded if the clock, a stopped statement or a failed set-up may have cost marks."""
    for trial in notebook.trials:
        waiting = [_first_line(one) for one, stop in trial.stops.items() if stop == Stop.CLOCK]
        waiting += [name for name, answer in trial.answers.items() if answer.stop == Stop.CLOCK]
        if waiting:
            raise NotGraded(Problem(ProblemKind.STARVED, waiting[0]))
    first = notebook.trials[0]
    id_failed = not notebook.ids and any("student_id" in one.binds for one in first.errors)
    for name in scores.lost:
        for statement in scores.trials[name].stops:
            if statement in notebook.support[name] and name not in statement.sets:
                raise NotGraded(Problem(ProblemKind.UNDECIDED, _first_line(statement)))
        personal = notebook.checks[name].exercise.kind == "personal"
        if personal and (id_failed or not notebook.lab_ids):
            raise NotGraded(Problem(ProblemKind.NO_SETUP))


def _follows_from_an_answer(statement: Statement, notebook: Notebook) -> bool:
    """Say whether a statement is part of an answer that failed, or depends on one."""
    faulty = {name for name, answer in notebook.trials[0].answers.items() if not answer.right}
    behind = support(statement.uses - statement.binds, notebook.statements)
    return bool(faulty & (statement.sets | names_used([statement, *behind])))


def _is_machine_error(error: str) -> bool:
    kind = getattr(builtins, error, None)
    return isinstance(kind, type) and issubclass(kind, MACHINE_ERRORS)


def _incident(
    statement: Statement, error: str = "", stop: Stop | None = None, reused: str = ""
) -> Incident:
    return Incident(statement.cell, _first_line(statement), error, stop, reused)


def _first_line(statement: Statement) -> str:
    return statement.code.strip().partition("\n")[0][:LINE_LENGTH]
