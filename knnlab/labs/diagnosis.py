"""Name the mistake behind wrong results when the evidence singles it out, or else describe them."""

import json
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from knnlab.labs.exercise import Check, Clue, Key, Mistake
from knnlab.labs.outcome import Finding
from knnlab.labs.patterns import bias_in, pattern_in, places_in
from knnlab.labs.values import fits, plain, raised, rough_digest, same, unpack, with_numbers

ENOUGH_RESULTS = 3


def hints_for_function(
    check: Check, results: list, wrong: list[int], words: str
) -> tuple[str, ...]:
    """Return the hints for an answer's public results, of which those at `wrong` are wrong.

    A mistake is named if it gives the answer's result on every case. An answer may hold several,
    so one is also named if it alone matches a whole group, in results too varied to be chance.
    """
    cases, key = check.exercise.cases, check.key

    def sole_hint(numbers: Iterable[int]) -> tuple[str, ...]:
        mistakes = _mistakes_giving({at: results[at] for at in numbers}, key, same)
        return _if_only_one(mistake.hint for mistake in mistakes)

    if whole := sole_hint(range(len(results))):
        return whole
    failed = list(dict.fromkeys(cases[at].group for at in wrong))
    hints: list[str] = []
    for group in failed:
        numbers = [at for at in range(len(results)) if cases[at].group == group]
        distinctive = {
            json.dumps(results[at])
            for at in wrong
            if at in numbers and _is_distinctive(results[at])
        }
        if len(distinctive) >= ENOUGH_RESULTS:
            hints += sole_hint(numbers)
    if hints or any(raised(result) for result in results):
        return tuple(dict.fromkeys(hints))
    return _if_only_one(clue.hint for clue in key.clues if _points_to(clue, failed, words))


def hints_for_values(check: Check, given: dict[int, Any], wrong: list[int]) -> tuple[str, ...]:
    """Return the hint for results that one mistake explains, unless a miscount could too."""
    candidates = _mistakes_giving(given, check.key, fits)
    if check.exercise.kind == "personal":
        glaring = any(at in mistake.glaring for mistake in candidates for at in wrong)
        if len(wrong) < 2 or not glaring:
            return ()
    return _if_only_one(mistake.hint for mistake in candidates)


def findings_on_calls(reply: dict[str, Any], tolerance: float) -> list[Finding]:
    """Return what is plainly amiss with a function, whatever its results should have been."""
    findings = []
    if unused := [str(name)[:60] for name in reply.get("unused", [])[:9]]:
        findings.append(Finding("unused", {"names": ", ".join(unused)}))
    first = reply["calls"][0]["result"]
    if not same(again := reply.get("again", first), first, tolerance):
        grew = type(again) is type(first) is list and len(again) > len(first)
        findings.append(Finding("longer" if grew else "unsteady"))
    return findings


def findings_on_error(call: dict[str, Any]) -> list[Finding]:
    """Return what a NameError or an AttributeError says, and the name that she may have meant."""
    name, kind, *near = [str(part)[:60] for part in call.get("unknown", ["", ""])]
    if "'NoneType'" in str(call.get("message")) and "line" in call:
        return [Finding("none_used")]
    if not name:
        return []
    unknown = Finding("unknown_attribute" if kind else "unknown_name", {"name": name, "kind": kind})
    return [unknown, *(Finding("meant", {"name": meant}) for meant in near[:1])]


def findings_on_results(check: Check, results: list, wrong: list[int], shown: int) -> list[Finding]:
    """Return what the public results show. She sees the case at `shown`, which gave a result."""
    cases, key = check.exercise.cases[: len(results)], check.key
    if results[shown] is None:
        return [Finding("returns_none")]
    for group in dict.fromkeys(cases[at].group for at in wrong):
        in_group = [
            result for case, result in zip(cases, results, strict=True) if case.group == group
        ]
        finding = key.variations.get(rough_digest(in_group))
        if finding and finding.values["group"] == group:
            return [finding]
    if len(wrong) > 1 and all(same(result, results[0], 0) for result in results):
        return [Finding("constant")]
    valid = [at for at in wrong if not raised(results[at])]
    for name in cases[shown].arguments if len(valid) > 1 else []:
        if all(results[at] == plain(unpack(cases[at].arguments.get(name))) for at in valid):
            return [Finding("argument", {"name": name})]
    pairs = {at: (results[at], key.right[at]) for at in valid}
    alike = [pair for at, pair in pairs.items() if cases[at].group == cases[shown].group]
    pattern = pattern_in([*pairs.values()], key.tolerance) or pattern_in(alike, key.tolerance)
    bias = bias_in([*pairs.values()], key.tolerance) if valid == wrong else None
    weaker = [places_in(*pairs[shown], key.tolerance), bias]
    return [pattern] if pattern else [finding for finding in weaker if finding]


def is_rounded(check: Check, results: list, wrong: list[int]) -> bool:
    """Say whether the wrong results are the right ones, cut to a few decimal places."""
    given, right = [results[at] for at in wrong], [check.key.right[at] for at in wrong]
    return any(
        same(given, right, 0.51 / 10**places)
        and same(given, with_numbers(given, partial(round, ndigits=places)), 1e-12)
        for places in range(1, 5)
    )


def _mistakes_giving(results: dict[int, Any], key: Key, agrees: Callable) -> list[Mistake]:
    """Return the listed mistakes that give all of these results, which are by case number."""

    def gives(mistake: Mistake, at: int) -> bool:
        (expected,) = mistake.results[at] or [key.right[at]]
        return agrees(results[at], expected, key.tolerance)

    return [mistake for mistake in key.mistakes if all(gives(mistake, at) for at in results)]


def _if_only_one(hints: Iterable[str]) -> tuple[str, ...]:
    different = tuple(set(hints))
    return different if len(different) == 1 else ()


def _is_distinctive(result: Any) -> bool:
    """Say whether a result has too many possible values for two mistakes to agree by chance."""
    if isinstance(result, float):
        return not result.is_integer()
    if isinstance(result, dict):
        return _is_distinctive(list(result.values()))
    return isinstance(result, list) and (len(result) > 2 or any(map(_is_distinctive, result)))


def _points_to(clue: Clue, failed: list[str], words: str) -> bool:
    def has(pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", words))

    if clue.unless and has(clue.unless):
        return False
    return set(failed) <= set(clue.groups) and has(clue.uses)
