"""What an answer's cell shows: whether it was touched, and why the work in it took no effect."""

import dis
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from types import CodeType
from typing import Any

from knnlab.labs.exercise import Exercise
from knnlab.labs.outcome import Finding, Outcome
from knnlab.labs.watch import codes_of

DEFINED = re.compile(r"(?m)^\s*(?:def|class)\s+(\w+)|^(\w+) *[=＝](?!=)")
CODE_POINT = re.compile(r"U\+([0-9A-F]{4,5})\b")  # as in Python's message on an invalid character


def names_defined(text: str) -> list[str]:
    """Return the names that a cell seems to define. Python need not be able to read it."""
    return ["".join(found) for found in DEFINED.findall(text)]


def is_placeholder(answer: Any, exercise: Exercise) -> bool:
    """Say whether an answer does no more than the one that was handed out."""
    if answer is ... or (type(answer) is list and answer and all(item is ... for item in answer)):
        return True
    if not (codes := codes_of(answer)):
        return False
    given = [_instructions((lambda: None).__code__)]
    with suppress(SyntaxError):  # the cell has a magic
        given += map(_instructions, _codes_within(compile(exercise.stub, "stub", "exec")))
    return all(_instructions(code) in given for code in codes)


def error_message(error: BaseException) -> str:
    """Return an error's message. That of a SyntaxError ends with the line that is at fault."""
    text = str(error)
    if isinstance(error, SyntaxError):
        text = f"{error.msg}\n{(error.text or '').strip()}"
    return text[:300].encode(errors="replace").decode()


def explained(
    outcome: Outcome, exercise: Exercise, text: str, error: str = "", message: str = ""
) -> Outcome:
    """Return an outcome, given the text of the answer's cell and any error that running it gave."""
    if error in ("SyntaxError", "IndentationError", "TabError"):
        problem, _, code = message.partition("\n")
        values: dict[str, Any] = {"name": exercise.name, "code": code}
        if found := CODE_POINT.search(problem):
            values |= {"character": chr(int(found[1], 16)), "number": found[0]}
            return Outcome("missing", findings=(Finding("character", values),))
        return Outcome("missing", findings=(Finding("syntax", values | {"problem": problem}),))
    failure = (Finding("cell_failed", {"error": error, "message": message}),) if error else ()
    if outcome.fault == "blank" and text and _words(text) != _words(exercise.stub or text):
        return Outcome("missing", findings=(*failure, Finding("empty", {"name": exercise.name})))
    if failure and outcome.fault in ("blank", "missing"):
        return Outcome("missing", findings=failure)
    if outcome.fault == "wrong" and exercise.kind != "function":
        return replace(outcome, findings=failure + outcome.findings)
    return outcome


def _words(text: str) -> list[str]:
    return re.sub(r'(?s)""".*?"""|#[^\n]*', "", text).split()


def _instructions(code: CodeType) -> list[tuple]:
    steps = dis.get_instructions(code)
    return [(step.opname, repr(step.argval)) for step in steps if step.opname != "NOP"]


def _codes_within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes_within(constant)
