"""An outcome in words, for the instant check and for the feedback page."""

import ast
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from knnlab.labs.exercise import Case
from knnlab.labs.findings_text import finding_text, from_checks
from knnlab.labs.forms import OTHER, SET, contrast, stored_form
from knnlab.labs.outcome import Finding, Outcome
from knnlab.labs.values import unpack, with_numbers
from knnlab.messages import in_quotes, listing, sentences, tr
from knnlab.messages.width import text_width, wrapped

WIDTH = 88
LONGEST_RESULT = 500


def headline(outcome: Outcome) -> str:
    """Say in a few sentences what is wrong with an answer."""
    failed = quoted(group for group, passed in outcome.groups.items() if not passed)
    reused = [
        tr(
            "The name {name} has been reused for a variable, so it is no longer a function. Rename "
            "that variable, restart the kernel and run the cells again.",
            name=name,
        )
        for name in outcome.reused
    ]
    match outcome.fault:
        case "" if outcome.returns_list:
            return tr(
                "It returns a list. Later answers will expect an array, so use np.array(...)."
            )
        case "":
            return tr("Right.")
        case "blank" if outcome.example:  # as version 0.2 stored it
            return finding_text(Finding("never_returns"))
        case "blank":
            return tr("There is no answer yet.")
        case "banned":
            return tr(
                "This answer uses {tools}, which the exercise bans. "
                "A ready-made version earns nothing: the task is to write your own.",
                tools=listing(outcome.banned),
            )
        case "secret":
            return tr(
                "It is right for the check's inputs, but not for further ones in {groups}.",
                groups=failed,
            )
    said = [*map(finding_text, outcome.findings), *map(from_checks, outcome.hints), *reused]
    if outcome.rounded:
        said.append(tr("The results are rounded. Return them as they are."))
    if outcome.error:
        said.insert(0, tr("The answer stops with {error}.", error=outcome.error))
    if failed and len(outcome.groups) > 1 and not any(outcome.groups.values()):
        said.append(tr("It fails every group of cases."))
    elif failed:
        said.append(tr("It fails on {groups}.", groups=failed))
    return sentences(*said) or tr("That is not the right answer.")


def details(outcome: Outcome) -> list[str]:
    """Return lines that show the smallest case that went wrong."""
    example = outcome.example
    if example is None:
        return []
    forms = [contrast(*map(stored_form, example.forms))] if example.forms else []
    if example.number:
        return [
            tr("For your case {n}, you gave {value}", n=example.number, value=example.given),
            *forms,
        ]
    if not example.right:
        return [tr("You gave {value}", value=example.given), *forms]
    lines = [tr('The smallest failing case of "{group}":', group=from_checks(example.group))]
    lines += _indented(example.code)
    lines += _labelled(tr("Right result: "), example.right)
    if outcome.error:
        lines += _labelled(tr("Your error:   "), f"{outcome.error}: {example.message}")
    else:
        lines += _labelled(tr("Your result:  "), example.given)
    if example.line:
        function, n, code = example.line
        lines += _indented(
            tr("in {function}, line {n} of its cell: {code}", function=function, n=n, code=code)
        )
    lines += forms
    if example.changed:
        lines.append(
            tr("Your answer also changed its argument {names}.", names=listing(example.changed))
        )
    if example.printed.strip():
        lines += [tr("It printed:"), *_indented(example.printed)]
    return lines


def quoted(groups: Iterable[str]) -> str:
    return listing(in_quotes(from_checks(group)) for group in groups)


def case_text(case: Case) -> str:
    """Write a case as code that, unless it is large, can be pasted into a cell.

    It is a function, so that its variables replace none of the notebook's.
    """
    *steps, last = map(ast.unparse, ast.parse(case.call).body)
    lines = [_assignment(name, unpack(data)) for name, data in case.arguments.items()]
    body = "\n".join([*lines, *steps, f"return {last}"])  # not a message
    return "\n".join(["def failing_case():", *_indented(body), "failing_case()"])  # not a message


def result_text(result: Any) -> str:
    if isinstance(result, dict) and OTHER in result:
        return f"<{result[OTHER]}>"[:LONGEST_RESULT]
    if isinstance(result, dict) and SET in result:
        return f"set({result_text(result[SET])})"
    text = repr(with_numbers(result, lambda x: float(f"{x:.8g}") if isinstance(x, float) else x))
    return text if len(text) <= LONGEST_RESULT else f"{text[:LONGEST_RESULT]} ..."


def _assignment(name: str, value: Any) -> str:
    start = f"{name} = "
    if isinstance(value, np.ndarray):
        options: dict[str, Any] = {"threshold": 200, "edgeitems": 3, "precision": 12}
        with np.printoptions(**options, linewidth=WIDTH - len(start) - 3):
            rows = f"np.{value!r}".replace("\n", "\n   ").splitlines()
        if value.ndim == 2:  # several rows to a line
            rows = _filled([row.strip() for row in rows], len(start))
        text = re.sub(r",\s+dtype='<U\d+'", "", "\n".join(rows))
        text = re.sub(r"dtype=(?!object)(?=\w)", "dtype=np.", text)
    elif isinstance(value, list):
        text = "\n".join(_filled(re.split(r"(?<=[\])],) ", repr(value)), len(start)))
    else:
        text = repr(value)
    if not isinstance(value, str):
        text = re.sub(r"(?<![\w'\"])(nan|inf)(?![\w'\"])", r"np.\1", text)
    return start + text.replace("\n", "\n" + " " * len(start))


def _filled(pieces: list[str], indent: int) -> list[str]:
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if indent + len(lines[-1]) + len(piece) < WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines.append(f" {piece}")
    return lines


def _labelled(label: str, text: str) -> list[str]:
    return wrapped(label + text, WIDTH + 8, " " * text_width(label))


def _indented(text: str) -> list[str]:
    return [f"    {line}" for line in text.rstrip().splitlines()]
