"""Find what each answer earns by itself, whatever else is in the notebook.

The notebook first runs as it stands. Each answer that loses marks then has two retries, alone with
what it needs: one with the solutions in place of her earlier answers, and one without. Every trial
faces the same secret cases, so the best one counts.
"""

import builtins
from collections.abc import Collection
from dataclasses import dataclass, replace

from knnteach.outcomes import Answer, Stop
from knnteach.running.statements import STAR, Statement, names_used, support
from knnteach.running.trials import Notebook, NotebookTrial


@dataclass
class Scores:
    """Each exercise's best answer and its trial, and the reused names that cost marks at first."""

    answers: dict[str, Answer]
    trials: dict[str, NotebookTrial]
    reused: dict[Statement, set[str]]

    @property
    def lost(self) -> list[str]:
        return [name for name, answer in self.answers.items() if not answer.right]


def score(notebook: Notebook) -> Scores:
    first = notebook.try_out(notebook.statements, list(notebook.checks))
    scores = Scores(dict(first.answers), dict.fromkeys(first.answers, first), reused={})
    if Stop.CLOCK not in first.all_stops:  # else there will be no score
        # Retries share a process. Going in order keeps an answer's own solution out of it.
        for name in scores.lost:
            _retry(name, notebook, scores)
    return scores


def _retry(name: str, notebook: Notebook, scores: Scores) -> None:
    first, calls = notebook.trials[0], notebook.calls(name)
    clashes = _clashes(name, notebook)
    left_out = clashes.keys() | _drafts(name, notebook)
    statements, overwriting = _as_written(
        name, [s for s in notebook.statements if s not in left_out]
    )
    trials = [notebook.try_out(_alone(name, statements, calls), [name], calls)] if calls else []
    if not any(trial.answers[name].right for trial in trials):
        trials.append(notebook.try_out(_alone(name, statements), [name]))
    # Of equal trials the earliest here is kept, as the solutions show her own mistake most plainly.
    best = max([*trials, first], key=lambda trial: _rank(trial.answers[name]))
    gained = best.answers[name].marks > first.answers[name].marks
    rescued = gained and best is trials[0] and not calls.isdisjoint(scores.lost)
    scores.answers[name], scores.trials[name] = replace(best.answers[name], rescued=rescued), best
    scores.reused |= clashes
    has_star = any(STAR in one.binds for one in notebook.statements)  # which may be the true cause
    # A value was worked out before any later cell ran, so only a function can have been spoilt.
    was_spoilt = gained and not rescued and notebook.checks[name].exercise.kind == "function"
    for statement, helpers in overwriting.items() if was_spoilt and not has_star else ():
        if helpers.isdisjoint(notebook.checks):  # a second version of an answer is fine
            scores.reused[statement] = helpers


def _rank(answer: Answer) -> tuple:
    """Rank by marks, and then by whether the answer ran far enough to show what is wrong."""
    outcome = answer.diagnosis
    return answer.marks, answer.right, not answer.stop, bool(outcome.example and not outcome.error)


def _as_written(
    name: str, statements: list[Statement]
) -> tuple[list[Statement], dict[Statement, set[str]]]:
    """Return the notebook as it was when an answer was written, and what overwrote its helpers.

    That is the cells down to its own, and from later ones only what those had not yet defined.
    """
    last = max((one.cell for one in statements if name in one.sets), default=0)
    above = [one for one in statements if one.cell <= last]
    below = statements[len(above) :]
    known = {STAR}.union(*(one.binds for one in above))
    needed = support([name], above + [one for one in below if known.isdisjoint(one.sets)])
    helpers = known & names_used(needed)
    overwriting = {one: both for one in below if (both := helpers & one.binds - one.imports)}
    return above + [one for one in needed if one.cell > last], overwriting


def _alone(name: str, statements: list[Statement], given: Collection[str] = ()) -> list[Statement]:
    """Return what an answer needs. It needs `import *` only for a name that nothing else gives."""
    needed = support([name], statements)
    unknown = names_used(needed).difference(given, vars(builtins), *(one.binds for one in needed))
    return support([name, STAR], statements) if unknown else needed


def _clashes(name: str, notebook: Notebook) -> dict[Statement, set[str]]:
    """Return the statements that turned a function which an answer needs into a value."""
    is_function = notebook.checks[name].exercise.kind == "function"
    wanted = {name}.union(*(one.uses - one.binds for one in notebook.support[name]))
    return {
        one: both
        for one, reused in notebook.trials[0].reused.items()
        if (both := reused & wanted) and (is_function or name not in one.sets)
    }


def _drafts(name: str, notebook: Notebook) -> set[Statement]:
    """Return second versions of an answer that Jupyter may never have reached, after an error."""
    errors = notebook.trials[0].errors
    versions = [one for one in notebook.support[name] if name in one.binds]
    return {
        version
        for version in versions[1:]
        for failed in errors
        if failed.cell == version.cell and (failed.line < version.line or not failed.readable)
    }
