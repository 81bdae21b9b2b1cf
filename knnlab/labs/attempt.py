"""Run an answer on an exercise's cases. The instant checks and the grader share this."""

import ast
import builtins
import io
import json
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from difflib import get_close_matches
from functools import cache
from linecache import getline
from traceback import walk_tb
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from knnlab.labs.cells import error_message, is_placeholder
from knnlab.labs.exercise import Case, Exercise
from knnlab.labs.values import ERROR, pack, plain, unpack
from knnlab.labs.watch import CALL, Watch, names_by_line
from knnlab.messages import tr

MOST_PRINTED = 600


def attempt(exercise: Exercise, namespace: dict[str, Any]) -> dict[str, Any]:
    """Return, as JSON data, what the answer among a notebook's variables does.

    `calls` has the result of each case, `banned` the bans that it broke, `words` the names in its
    code, and `unused` the arguments that it ignores. `again` is the first result, made once more.
    An answer that is not a function has only its `value`, and one that is `absent` only the reason.
    """
    if exercise.name not in namespace:
        return {"absent": "missing"}
    answer = namespace[exercise.name]
    if is_placeholder(answer, exercise):
        return {"absent": "blank"}
    if exercise.kind != "function":
        try:
            return {"value": plain(answer)}
        except (RecursionError, OverflowError, ValueError, TypeError) as error:
            return {"value": {ERROR: error_name(error)}}
    if not callable(answer):
        return {"value": None}
    watch = Watch(namespace, exercise.name, exercise.earlier)
    calls, watched = [], set()
    for case in exercise.cases:
        # Watching is slow, and one secret case of a group shows what the others would.
        watching = not (case.secret and case.group in watched)
        if case.secret:
            watched.add(case.group)
        calls.append(_call(exercise, case, watch, watching))
    return {
        "calls": calls,
        "banned": watch.broken(exercise.bans),
        "words": watch.words(),
        "unused": _unused_parameters(answer, exercise.cases[0]),
        "again": _call(exercise, exercise.cases[0], watch, False)["result"],
    }


def results_of(exercise: Exercise, namespace: dict[str, Any]) -> list:
    """Return the plain result of each case, without watching the answer."""
    watch = Watch(namespace, exercise.name, [])
    return [_call(exercise, case, watch, False)["result"] for case in exercise.cases]


def error_name(error: BaseException) -> str:
    """Return the name of the built-in kind of an error, such as "IndexError"."""
    return next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")


def _unused_parameters(answer: Any, case: Case) -> list[str]:
    """Return the parameters that a case fills, and that no line of a plain function reads."""
    if not isinstance(answer, FunctionType):
        return []
    code = answer.__code__
    read = {dotted[0] for line in names_by_line(code).values() for dotted in line}
    given = code.co_varnames[: min(code.co_argcount, len(case.arguments))]
    return [name for name in given if name not in read and name not in code.co_cellvars]


def _call(exercise: Exercise, case: Case, watch: Watch, watching: bool) -> dict[str, Any]:
    arguments = {name: unpack(data) for name, data in case.arguments.items()}
    names = {"np": np, exercise.name: watch.answer, **arguments}
    steps, last = _compiled(case.call)
    printed = _Printed()
    call: dict[str, Any]
    try:
        with redirect_stdout(printed), _quietly(), watch.on() if watching else nullcontext():
            exec(steps, names)
            result = eval(last, names)
        call = {"result": plain(result), "listed": isinstance(result, list | tuple)}
    except (Exception, SystemExit) as error:
        # Without its numbers, one mistake's message is the same on every case.
        pattern = re.sub(r"[\d.]+", "0", str(error)[:60])
        call = {"result": {ERROR: error_name(error), "pattern": pattern}}
        call |= _error_details(error, exercise, watch)
    if case.secret:
        return {"result": call["result"]}
    changed = [name for name in arguments if _was_changed(arguments[name], case.arguments[name])]
    return {**call, "printed": printed.getvalue(), "changed": changed}


@cache
def _compiled(call: str) -> tuple[CodeType, CodeType]:
    """Return a call's first statements, and the expression that ends it."""
    *steps, last = ast.parse(call).body
    if not isinstance(last, ast.Expr):
        raise ValueError(
            tr("The call must end with an expression that gives the result: {call}", call=call)
        )
    return (
        compile(ast.Module(steps, []), CALL, "exec"),
        compile(ast.Expression(last.value), CALL, "eval"),
    )


def _error_details(error: BaseException, exercise: Exercise, watch: Watch) -> dict[str, Any]:
    """Return an error's message, the last line of hers that ran, and the names at fault on it."""
    found: dict[str, Any] = {"message": error_message(error)}
    steps = list(walk_tb(error.__traceback__))
    # Keep only the first sentence of knnlab's own errors. The rest is advice on data files.
    if re.match(r"knnlab\.(?!labs)", steps[-1][0].f_globals.get("__name__", "")):
        found["message"] = re.split(r"(?<=\.) |(?<=。)", found["message"])[0]
    hers = [(frame, line) for frame, line in steps if watch.is_hers(frame.f_globals)]
    if not hers:
        return found
    frame, line = hers[-1]
    code = frame.f_code
    found["line"] = [code.co_name, line, getline(code.co_filename, line).strip()[:200]]
    values = {**frame.f_globals, **frame.f_locals}
    if isinstance(error, NameError | AttributeError) and error.name:
        is_attribute = isinstance(error, AttributeError)
        owner = getattr(error, "obj", None)
        known = dir(owner) if is_attribute else [*values, *dir(builtins)]
        near = get_close_matches(error.name, [name for name in known if name[0] != "_"], 1, 0.7)
        found["unknown"] = [error.name, type(owner).__name__ if is_attribute else "", *near]
    if isinstance(error, TypeError) and hers[-1] == steps[-1]:
        found["reused"] = [
            name
            for name, *_ in names_by_line(code).get(line, [])
            if name in exercise.earlier or callable(getattr(builtins, name, None))
            if f"'{type(values.get(name, print)).__name__}'" in str(error).replace("numpy.", "")
            if not callable(values.get(name, print))
        ]
    return found


def _was_changed(argument: Any, packed: Any) -> bool:
    try:
        return json.dumps(pack(argument)) != json.dumps(packed)
    except (TypeError, RecursionError):
        return True


class _Printed(io.StringIO):
    """Keeps the start of what is printed."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)


@contextmanager
def _quietly() -> Iterator[None]:
    """Show none of the warnings and plots that an answer makes, and leave no figures open."""
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    figures = set(pyplot.get_fignums()) if pyplot else set()
    show = pyplot and pyplot.show
    if show:
        pyplot.show = lambda *_, **__: None
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        if show:
            pyplot.show = show
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for figure in set(pyplot.get_fignums()) - figures:
                pyplot.close(figure)
