"""Run a source's solutions and typical mistakes, to make the key of each exercise."""

import math
import re
from dataclasses import replace
from types import ModuleType
from typing import Any

from knnlab.export.solutions import blanked
from knnlab.labs.attempt import attempt, results_of
from knnlab.labs.definition import Definition
from knnlab.labs.exercise import Check, Exercise, Key, Mistake
from knnlab.labs.forms import OTHER
from knnlab.labs.judging import guessable
from knnlab.labs.values import numbers_in, plain, raised, same, seal, with_numbers
from knnlab.messages import tr
from knnlab.messages.language import speaking
from knnteach.source import Source, Task
from knnteach.source.cells import python_in
from knnteach.source.execution import Author, blaming, run, run_cells, students_folder
from knnteach.variations import variations


def make_checks(source: Source, secret: str = "") -> dict[str, Check]:
    """Return each exercise's cases and key. Without a secret, they are the public ones alone."""
    author = Author()
    names: dict[str, Any] = {"__name__": "solutions", "display": print}
    checks: dict[str, Check] = {}
    with students_folder(source):
        solved = run_cells(source, names, author)
        for name, task in source.tasks.items():
            earlier = [other for other in checks if checks[other].exercise.kind == "function"]
            with blaming(task.definition):
                exercise = author.definitions[name].exercise(secret)
            bans = [_full_name(ban, names) for ban in task.bans]
            with speaking(source.language):  # one file of checks serves every edition
                stub = blanked(task.code, name)
            exercise = replace(exercise, bans=bans, earlier=earlier, stub=stub)
            # A function is tried among the final variables, as a student's is.
            variables = names if exercise.kind == "function" else solved[name]
            key = _key(source, task, author.definitions[name], exercise, variables)
            checks[name] = Check(exercise, key)
            if secret and task.marks and exercise.kind == "function":
                _refuse_guessable(task, checks[name])
    return checks


def public_part(check: Check) -> Check:
    n_public = sum(not case.secret for case in check.exercise.cases)
    exercise = replace(check.exercise, cases=check.exercise.cases[:n_public])
    return Check(exercise, replace(check.key, right=check.key.right[:n_public]))


def _full_name(ban: str, names: dict[str, Any]) -> str:
    """Spell out the notebook's short name for a module: np.sort is numpy.sort."""
    first, *rest = ban.split(".")
    module = names.get(first)
    return ".".join([module.__name__, *rest]) if isinstance(module, ModuleType) else ban


def _results(exercise: Exercise, names: dict[str, Any]) -> list:
    """Return each case's result, cut to digits that every processor agrees on."""
    if exercise.kind == "function":
        results = results_of(exercise, names)
    else:
        value = plain(names.get(exercise.name))
        results = value if exercise.kind == "personal" else [value]
    return with_numbers(results, lambda x: _rounded(x) if isinstance(x, float) else x)


def _rounded(number: float) -> float:
    return float(f"{round(number, 12):.11g}") + 0.0


def _key(
    source: Source, task: Task, definition: Definition, exercise: Exercise, names: dict[str, Any]
) -> Key:
    is_function, tolerance = exercise.kind == "function", definition.tolerance
    if not (isinstance(tolerance, int | float) and 1e-10 <= tolerance < math.inf):
        raise task.definition.fault(tr("It needs a tolerance of at least 1e-10."))
    if callable(names.get(task.name)) != is_function:
        raise task.definition.fault(
            tr(
                "It must have groups of cases if {name} is a function or a class, and only then.",
                name=task.name,
            )
        )
    if task.bans and not is_function:
        raise task.solution.fault(
            tr("It is not a function, so its exercise's bans can't be checked.")
        )
    with blaming(task.definition):
        right = _results(exercise, names)
    _refuse_wrong_solution(task, exercise, names, right)
    public = replace(exercise, cases=[case for case in exercise.cases if not case.secret])
    mistakes = _mistakes(task, definition, public, names, right)
    for clue in definition.clues:
        if unknown := set(clue.groups) - definition.groups.keys():
            raise task.definition.fault(
                tr("It has a clue for {name!r}, which is not a group.", name=min(unknown))
            )
        with blaming(task.definition):
            re.compile(f"(?:{clue.uses})(?:{clue.unless})")
    groups = definition.groups
    heaviest = max(groups, key=lambda title: (groups[title].weight, groups[title].n), default="")
    return Key(
        right if is_function else [seal(result, tolerance) for result in right],
        {title: group.weight for title, group in groups.items()},
        tolerance,
        mistakes,
        definition.clues,
        is_function and _feeds_array(source, task, public, names),
        variations(public, heaviest, names) if is_function else {},
    )


def _refuse_wrong_solution(task: Task, exercise: Exercise, names: dict, right: Any) -> None:
    if not isinstance(right, list) or len(right) != len(exercise.cases):
        raise task.solution.fault(
            tr('It must give a result for each case of lab.mine("{name}").', name=task.name)
        )
    for case, result in zip(exercise.cases, right, strict=True):
        if raised(result):
            shown = replace(exercise, cases=[replace(case, secret=False)])
            message = attempt(shown, names)["calls"][0].get("message")
            raise task.solution.fault(
                tr(
                    "It raises {error} on {group!r}: {message}.",
                    error=raised(result),
                    group=case.group,
                    message=message,
                )
            )
        if OTHER in str(result):
            raise task.solution.fault(
                tr("It must give numbers, text, lists, arrays or dictionaries.")
            )
    if all(result is None for result in right):
        raise task.solution.fault(tr("It gives no result. A function must return one."))
    if exercise.kind == "function":
        one_per_group = list({case.group: at for at, case in enumerate(exercise.cases)}.values())
        reply = attempt(
            replace(exercise, cases=[exercise.cases[at] for at in one_per_group]), names
        )
        if reply["banned"]:
            raise task.solution.fault(
                tr("It uses {tool}, which its exercise bans.", tool=reply["banned"][0])
            )
        again = [call["result"] for call in reply["calls"]]
        if not same(again, [right[at] for at in one_per_group], 1e-9):
            raise task.solution.fault(tr("It gives different results when it is run again."))


def _refuse_guessable(task: Task, check: Check) -> None:
    if all(guessable(check, group) for group in check.key.weights):
        raise task.definition.fault(
            tr(
                "It would give its marks to an answer that only knows the public results. "
                "Add a @cases.group whose inputs and results vary."
            )
        )


def _feeds_array(source: Source, task: Task, exercise: Exercise, names: dict[str, Any]) -> bool:
    later = [one for one in source.tasks.values() if one.solution.number > task.solution.number]
    if not any(one.solution.calls(task.name) for one in later):
        return False
    (call,) = attempt(replace(exercise, cases=exercise.cases[:1]), names)["calls"]
    return isinstance(call["result"], list) and not call["listed"]


def _mistakes(
    task: Task, definition: Definition, exercise: Exercise, names: dict[str, Any], right: list
) -> list[Mistake]:
    tolerance, fault = definition.tolerance, task.definition.fault
    tried: list[tuple[str, list]] = []
    for hint, piece, written in definition.mistakes:
        if piece and task.code.count(piece) != 1:
            times = task.code.count(piece)
            raise fault(
                tr(
                    "It replaces {piece!r}, which must occur once in the solution, not {times}.",
                    piece=piece,
                    times=times,
                )
            )
        code = task.code.replace(piece, written) if piece else written
        wrong_names = dict(names)
        try:
            run(python_in(code), wrong_names)
        except Exception as error:
            raise fault(
                tr(
                    "It has a mistake that can't be run ({written!r}): {error!r}.",
                    written=written,
                    error=error,
                )
            ) from None
        results = _results(exercise, wrong_names)
        if not isinstance(results, list) or len(results) != len(exercise.cases):
            raise fault(
                tr(
                    "It has a mistake that gives no result for each case: {written!r}.",
                    written=written,
                )
            )
        if same(results, right[: len(results)], tolerance):
            raise fault(
                tr(
                    "It has no case that tells {written!r} from the solution. Add one.",
                    written=written,
                )
            )
        for other, its_results in tried:
            if other != hint and same(results, its_results, tolerance):
                raise fault(
                    tr(
                        "It has no case that tells {hint!r} from {other!r}. Add one.",
                        hint=hint,
                        other=other,
                    )
                )
        tried.append((hint, results))
    return [_mistake(hint, results, right, exercise, tolerance) for hint, results in tried]


def _mistake(
    hint: str, results: list, right: list, exercise: Exercise, tolerance: float
) -> Mistake:
    stored: list[list | None] = [None] * len(results)
    glaring = []
    for at, result in enumerate(results):
        if same(result, right[at], tolerance):
            continue
        stored[at] = [result if exercise.kind == "function" else seal(result, tolerance)]
        is_slip = same(result, right[at], 1) and all(x == int(x) for x in numbers_in(result))
        if exercise.kind == "personal" and not is_slip:
            glaring.append(at)
    return Mistake(hint, stored, glaring)
