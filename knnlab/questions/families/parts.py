"""What several families share."""

from collections.abc import Iterable
from itertools import combinations
from random import Random
from typing import Any

from knnlab.messages import sentences, tr
from knnlab.questions.question import Question


def shuffled(items: Iterable[Any], rng: Random) -> list[Any]:
    items = list(items)
    return rng.sample(items, len(items))


def added(numbers: Iterable[float]) -> str:
    """Return "1 + 2 + 3"."""
    return " + ".join(f"{number:g}" for number in numbers)


def numbered(heading: str, lines: dict[str, list[Any]]) -> list[list[Any]]:
    """Return a table with a line for each list, and its columns numbered from 0."""
    table = [[name, *values] for name, values in lines.items()]
    return [[heading, *range(len(table[0]) - 1)], *table]


def two_findings(
    options: dict[tuple[Any, Any], str], truth: tuple[Any, Any], reasons: list[str]
) -> tuple[str, dict[str, str], list[str]]:
    """Return the answer, the wrong answers and the steps, where an option states two findings.

    The reply to a wrong option is the reason for each finding that it gets wrong.
    """
    wrong = {
        option: sentences(*[reasons[i] for i in (0, 1) if findings[i] != truth[i]])
        for findings, option in options.items()
        if findings != truth
    }
    return options[truth], wrong, [reasons[0], sentences(reasons[1], options[truth])]


def find_the_flaw(rng: Random, *notes: tuple[str, str, str]) -> Question:
    """Return a question on three notes from a report, of which one or none has a mistake.

    Each note is given in a sound form, then in a flawed form, with the rule that decides. They
    keep their order, or a question from the exam could be in the bank with its notes shuffled.
    """
    chosen, flawed = rng.choice(list(combinations(notes, 3))), rng.choice([1, 2, 3, None])
    lines = [tr("Here are three notes from students' reports. Which one, if any, has a mistake?")]
    none = tr("No note has a mistake.")
    answer, wrong, reason = none, {}, sentences(*[rule for _, _, rule in chosen])
    for n, (sound, flaw, rule) in enumerate(chosen, 1):
        lines.append(f"({n}) {flaw if n == flawed else sound}")
        option = tr("Note {n} has a mistake.", n=n)
        if n == flawed:
            answer, reason = option, rule
            wrong[none] = sentences(option, rule)
        else:
            wrong[option] = sentences(tr("Note {n} is sound.", n=n), rule)
    return Question("\n".join(lines), answer, wrong, [sentences(reason, answer)])
