"""Run a solution on altered arguments, to recognise slips that no teacher has listed.

An answer that skips the last column gives what the solution gives for a table without it.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, count
from typing import Any

import numpy as np

from knnlab.labs.attempt import results_of
from knnlab.labs.exercise import Exercise
from knnlab.labs.outcome import Finding
from knnlab.labs.values import pack, raised, rough_digest, unpack

PARTS = {
    "without_first": slice(1, None),
    "without_last": slice(-1),
    "only_first": slice(1),
    "only_last": slice(-1, None),
}
MOST_LINES = 2_000_000  # of the solution, which may never end on arguments that it wasn't meant for
Arguments = list[dict[str, Any]]  # those of each case


class Endless(BaseException):
    """Ends a solution's run, whatever errors the solution catches."""


def variations(exercise: Exercise, group: str, names: dict[str, Any]) -> dict[str, Finding]:
    """Return what to say of a group's public results, by their digest."""
    cases = [case for case in exercise.cases if case.group == group]
    if len({tuple(case.arguments) for case in cases}) > 1:
        return {}
    right = results_of(replace(exercise, cases=cases), names)
    given = [{name: unpack(data) for name, data in case.arguments.items()} for case in cases]
    found: dict[str, Finding] = {}
    for finding, changes in _changes(given):
        altered = [
            replace(case, arguments=case.arguments | {k: pack(v) for k, v in change.items()})
            for case, change in zip(cases, changes, strict=True)
        ]
        with suppress(Endless):
            results = _bounded_results(replace(exercise, cases=altered), names)
            pairs = zip(results, right, strict=True)
            # Results that are few, or all alike, could as well come from another slip.
            changed = {repr(a) for a, b in pairs if rough_digest([a]) != rough_digest([b])}
            if len(changed) > 1 and not any(map(raised, results)):
                finding.values["group"] = group
                found.setdefault(rough_digest(results), finding)
    return found


def _changes(given: Arguments) -> Iterator[tuple[Finding, Arguments]]:
    """Yield each slip, with the arguments that it changes in each case."""
    shapes = {name: [_shape(case[name]) for case in given] for name in given[0]}
    axes: dict[tuple, dict[str, int]] = {}  # those that are always equally long are cut together
    for name, each in shapes.items():
        for axis in range(min(map(len, each))):
            axes.setdefault(tuple(shape[axis] for shape in each), {})[name] = axis
    for together in axes.values():
        tables = [name for name, axis in together.items() if axis]
        for kind, part in PARTS.items():
            values: dict[str, Any] = {"names": ", ".join(tables or together)}
            cut = [{k: _cut(case[k], axis, part) for k, axis in together.items()} for case in given]
            yield Finding(f"{kind}_{'column' if tables else 'item'}", values), cut
    for name in shapes:
        if all(type(case[name]) is int for case in given):
            for kind, step in [("one_more", 1), ("one_less", -1)]:
                yield Finding(kind, {"name": name}), [{name: case[name] + step} for case in given]
    for name in (name for name, each in shapes.items() if all(len(shape) == 1 for shape in each)):
        arrays = [np.array(case[name], dtype=object) for case in given]
        if all(isinstance(item, int) for array in arrays for item in array):  # such as folds
            in_turn = [np.resize(np.unique(case[name]), len(case[name])) for case in given]
            yield Finding("in_order", {"name": name}), [{name: np.sort(c[name])} for c in given]
            yield Finding("in_turn", {"name": name}), [{name: one} for one in in_turn]
    for name, other in combinations(shapes, 2):
        if all(type(case[name]) is type(case[other]) for case in given):
            swapped = [{name: case[other], other: case[name]} for case in given]
            yield Finding("swapped", {"name": name, "other": other}), swapped


def _shape(value: Any) -> tuple[int, ...]:
    is_sequence = isinstance(value, list | tuple | np.ndarray)
    return np.array(value, dtype=object).shape[:2] if is_sequence else ()


def _cut(value: Any, axis: int, part: slice) -> Any:
    if axis == 0:
        return value[part]
    return value[:, part] if isinstance(value, np.ndarray) else [row[part] for row in value]


def _bounded_results(exercise: Exercise, names: dict[str, Any]) -> list:
    lines, before = count(), sys.gettrace()

    def trace(frame: Any, event: str, argument: Any) -> Any:
        if next(lines) > MOST_LINES:
            raise Endless
        return trace if frame.f_globals is names else None

    sys.settrace(trace)
    try:
        return results_of(exercise, names)
    finally:
        sys.settrace(before)
