"""Compare what an answer did with the key: which groups pass, and what share of the marks."""

import builtins
import json
from collections import Counter
from typing import Any

from knnlab.labs.diagnosis import (
    findings_on_calls,
    findings_on_error,
    findings_on_results,
    hints_for_function,
    hints_for_values,
    is_rounded,
)
from knnlab.labs.exercise import Check
from knnlab.labs.forms import form, stored_form
from knnlab.labs.outcome import Example, Finding, Outcome
from knnlab.labs.values import fits, raised, same
from knnlab.labs.wording import case_text, result_text
from knnlab.messages import tr

# Secret cases are there to catch answers that only know the public ones. A few may fail, so that
# a rare input, which one seed draws and another doesn't, can't move an honest answer's mark.
SECRET_SLACK = 0.25


def judge(check: Check, reply: dict[str, Any], student_id: str) -> Outcome:
    """Return the outcome for a reply from `attempt`."""
    name = check.exercise.name
    try:
        if reply.get("absent") == "blank":
            return Outcome("blank")
        if "absent" in reply:
            return Outcome("missing", findings=(Finding("undefined", {"name": name}),))
        if check.exercise.kind != "function":
            return _judge_values(check, reply["value"], student_id)
        if "value" not in reply:
            return _judge_function(check, reply)
        return Outcome("not callable", reused=(name,))  # not a message
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(tr("The reply for {name} is malformed.", name=name)) from error


def known_error(name: str) -> str:
    """Return the name of a built-in error. Other text from her code might carry secret inputs."""
    return name if isinstance(getattr(builtins, name, None), type) else "Exception"


def guessable(check: Check, group: str) -> bool:
    """Say whether a table of the public results, and one guess for the rest, would pass a group."""
    pairs = list(zip(check.exercise.cases, check.key.right, strict=True))
    known = [case.arguments for case, _ in pairs if not case.secret]
    secret = [(case, right) for case, right in pairs if case.secret and case.group == group]
    unknown = Counter(json.dumps(right) for case, right in secret if case.arguments not in known)
    missed = unknown.total() - max(unknown.values(), default=0)
    return missed <= SECRET_SLACK * len(secret)


def _judge_function(check: Check, reply: dict[str, Any]) -> Outcome:
    exercise, key = check.exercise, check.key
    if banned := tuple(ban for ban in exercise.bans if ban in reply["banned"]):
        return Outcome("banned", banned=banned)
    cases, calls = exercise.cases, reply["calls"]
    results = [call["result"] for call in calls]
    pairs = enumerate(zip(results, key.right, strict=True))
    wrong = [at for at, (result, right) in pairs if not same(result, right, key.tolerance)]
    groups = {group: _passes(check, group, wrong) for group in key.weights}
    if all(groups.values()):
        listed = key.feeds_array and bool(calls[0].get("listed"))
        return Outcome(share=1.0, groups=groups, returns_list=listed)
    shown = [at for at in wrong if not cases[at].secret]
    if not shown:
        return Outcome("secret", _share(check, groups), groups)

    # A result of None shows less than any other, and must not hide an error.
    informative = [at for at in shown if results[at] is not None] or shown
    first_group = [at for at in informative if cases[at].group == cases[informative[0]].group]
    smallest = min(first_group, key=lambda at: len(str(cases[at].arguments)))
    call = calls[smallest]
    example = _example(check, smallest, call)
    public = [result for case, result in zip(cases, results, strict=True) if not case.secret]
    error = raised(call["result"])
    hints = hints_for_function(check, public, shown, str(reply["words"]))
    rounded = is_rounded(check, public, shown)
    findings = findings_on_calls(reply, key.tolerance)
    if error:
        findings += findings_on_error(call)
    elif all(result is None for result in public):
        hints, findings = (), [Finding("never_returns")]
    elif not (hints or rounded):
        findings += findings_on_results(check, public, shown, smallest)
    return Outcome(
        "wrong",
        _share(check, groups),
        groups,
        hints,
        reused=tuple(dict.fromkeys(str(name)[:60] for name in call.get("reused", [])[:5])),
        error=error and known_error(error),
        example=example,
        findings=tuple(findings),
        rounded=rounded,
    )


def _passes(check: Check, group: str, wrong: list[int]) -> bool:
    cases = check.exercise.cases
    failed = [cases[at] for at in wrong if cases[at].group == group]
    n_secret = sum(case.secret and case.group == group for case in cases)
    return all(case.secret for case in failed) and len(failed) <= SECRET_SLACK * n_secret


def _share(check: Check, groups: dict[str, bool]) -> float:
    """Return the weight of the groups that pass, if any of them takes more than a guess."""
    passed = [group for group in groups if groups[group]]
    if all(guessable(check, group) for group in passed):
        return 0.0
    weights = check.key.weights
    return sum(weights[group] for group in passed) / sum(weights.values())


def _example(check: Check, at: int, call: dict[str, Any]) -> Example:
    case, result, right = check.exercise.cases[at], call["result"], check.key.right[at]
    line = call.get("line")
    alike = raised(result) or result is None or form(result) == form(right)
    return Example(
        given=result_text(result),
        right=result_text(right),
        group=case.group,
        code=case_text(case),
        forms=() if alike else (form(result), form(right)),
        printed=str(call["printed"])[:1000],
        message=str(call.get("message", ""))[:300],
        line=(str(line[0])[:60], int(line[1]), str(line[2])[:200]) if line else None,
        changed=tuple(name for name in case.arguments if name in call["changed"]),
    )


def _judge_values(check: Check, value: Any, student_id: str) -> Outcome:
    """Judge typed or computed results. They earn all or nothing, since one may be a lucky guess."""
    personal = check.exercise.kind == "personal"
    picks = check.exercise.picks(student_id)
    results = value if personal else [value]
    if not isinstance(results, list) or len(results) != len(picks):
        forms = (form(value), form([None] * len(picks)))
        return Outcome("wrong", example=Example(result_text(value), forms=forms))
    given = dict(zip(picks, results, strict=True))
    right, tolerance = check.key.right, check.key.tolerance
    wrong = [at for at in picks if not fits(given[at], right[at], tolerance)]
    if not wrong:
        return Outcome(share=1.0)
    forms = (form(given[wrong[0]]), stored_form(right[wrong[0]]["form"]))
    example = Example(
        result_text(given[wrong[0]]),
        number=picks.index(wrong[0]) + 1 if personal else 0,
        forms=forms if forms[0] != forms[1] else (),
    )
    return Outcome("wrong", hints=hints_for_values(check, given, wrong), example=example)
