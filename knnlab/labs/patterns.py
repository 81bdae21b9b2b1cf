"""Describe how wrong results differ from the right ones, where no listed mistake explains them.

Each finding is a fact about the results, and never a guess at the code. It must hold for every
wrong case that is compared, so that it is no accident of one.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

from knnlab.labs.forms import form
from knnlab.labs.outcome import Finding
from knnlab.labs.values import numbers_in, same
from knnlab.messages import with_commas

Pair = tuple[Any, Any]  # her result, and the right one
ENOUGH_NUMBERS = 3  # different right ones, to show a formula
MOST_PLACES = 6

# Ways in which one list is made from another.
REARRANGEMENTS: dict[str, Callable[[Any, Any], Pair]] = {
    "lacks_first": lambda given, right: (given, right[1:]),
    "lacks_last": lambda given, right: (given, right[:-1]),
    "extra_first": lambda given, right: (given[1:], right),
    "extra_last": lambda given, right: (given[:-1], right),
    "shape": lambda given, right: (_flat(given), _flat(right)),
    "first_item": lambda given, right: (_flat(given), _flat(right[0])),
    "last_item": lambda given, right: (_flat(given), _flat(right[-1])),
    "starts_with_it": lambda given, right: (given[0], right),
    "ends_with_it": lambda given, right: (given[-1], right),
    "transposed": lambda given, right: ([list(row) for row in zip(*given, strict=True)], right),
    "reversed": lambda given, right: (given[::-1], right),
    "sorted": lambda given, right: (given, sorted(right)),
    "reordered": lambda given, right: (sorted(given), sorted(right)),
    "as_text": lambda given, right: (float(given.strip()), right),
}
FUNCTIONS: dict[str, Callable[[float], float]] = {
    "whole": math.trunc,
    "unsigned": abs,
    "squared": lambda x: x * x,
    "root": math.sqrt,
    "reciprocal": lambda x: 1 / x,
}


def pattern_in(pairs: list[Pair], tolerance: float) -> Finding | None:
    """Return the plainest fact that holds for all of these wrong results."""

    def holds(comparison: Callable[[Any, Any], Pair]) -> bool:
        try:
            return all(same(*comparison(*pair), tolerance) for pair in pairs)
        except (TypeError, ValueError, LookupError, AttributeError):
            return False

    has_keys = any(isinstance(result, dict) for pair in pairs for result in pair)
    if not has_keys and (len(pairs) > 1 or len(_flat(pairs[0][1])) > 2):
        for kind, comparison in REARRANGEMENTS.items():
            if holds(comparison):
                return Finding(kind)
    if not holds(lambda given, right: (_outline(given), _outline(right))):
        return _missing_or_extra(pairs)
    given, right = (_flat([pair[side] for pair in pairs]) for side in (0, 1))
    if all(_has_nan_or_inf(*pair) for pair in pairs):
        return Finding("not_finite")
    if all(isinstance(value, bool) for value in right):
        is_opposite = len(set(right)) > 1 and given == [not value for value in right]
        return Finding("opposite") if is_opposite else _places(pairs, tolerance)
    if len(numbers_in(given)) == len(numbers_in(right)) == len(right):
        return next(_formulas(given, right, tolerance), None) or _places(pairs, tolerance)
    return _places(pairs, tolerance)


def bias_in(pairs: list[Pair], tolerance: float) -> Finding | None:
    """Return the direction in which several results err, if they all err the same way."""
    if len(pairs) < ENOUGH_NUMBERS or any(_outline(a) != _outline(b) for a, b in pairs):
        return None
    given, right = (_flat([pair[side] for pair in pairs]) for side in (0, 1))
    if not len(numbers_in(given)) == len(numbers_in(right)) == len(right):
        return None
    signs = {a > b for a, b in zip(given, right, strict=True) if not same(a, b, tolerance)}
    if all(isinstance(value, bool) for value in right):
        kinds = ("false_for_true", "true_for_false") if set(given) <= {0, 1} else None
    else:
        kinds = ("too_small", "too_large")
    return Finding(kinds[signs.pop()]) if kinds and len(signs) == 1 else None


def _formulas(given: list[float], right: list[float], tolerance: float) -> Iterator[Finding]:
    """Yield the simple formulas that turn each right number into hers."""

    def fits(formula: Callable[[float], float]) -> bool:
        try:
            return same(given, [formula(x) for x in right], tolerance)
        except (ValueError, ArithmeticError):
            return False

    if len(set(right)) < ENOUGH_NUMBERS:
        return
    y, x = max(zip(given, right, strict=True), key=lambda pair: abs(pair[1]))
    if fits(lambda value: value + y - x):
        yield Finding("more_by" if y > x else "less_by", {"number": f"{abs(y - x):.6g}"})
    if y and fits(lambda value: value * y / x):
        number = f"{max(y / x, x / y, key=abs):.6g}"
        yield Finding("times" if abs(y) >= abs(x) else "divided", {"number": number})
    if fits(lambda value: y + x - value):
        yield Finding("taken_from", {"number": f"{y + x:.6g}"})
    yield from (Finding(kind) for kind, function in FUNCTIONS.items() if fits(function))


def _missing_or_extra(pairs: list[Pair]) -> Finding | None:
    if not all(isinstance(result, list) for pair in pairs for result in pair):
        return None
    if all(len(given) < len(right) and _is_subsequence(given, right) for given, right in pairs):
        return Finding("some_missing" if any(given for given, _ in pairs) else "no_items")
    if all(len(given) > len(right) and _is_subsequence(right, given) for given, right in pairs):
        return Finding("some_extra")
    return None


def _places(pairs: list[Pair], tolerance: float) -> Finding | None:
    """Return the keys, columns or positions that are wrong, if others never are."""
    kinds = {form(right).kind for _, right in pairs}
    if kinds == {"dictionary"}:
        wrong, *others = [{k for k in b if not same(a[k], b[k], tolerance)} for a, b in pairs]
        is_partly = wrong < pairs[0][1].keys() and all(other == wrong for other in others)
        return Finding("keys", {"places": with_commas(sorted(wrong))}) if is_partly else None
    if not kinds <= {"list", "table"}:
        return None
    views = {"position": pairs}
    if kinds == {"table"}:
        views["column"] = [
            tuple(list(map(list, zip(*t, strict=True))) for t in pair) for pair in pairs
        ]
    for kind, view in views.items():
        wrong_at = [[n for n in range(len(b)) if not same(a[n], b[n], tolerance)] for a, b in view]
        lengths = [len(right) for _, right in view]
        if min(lengths) > 1 and all(at == [0] for at in wrong_at):
            return Finding(f"first_{kind}")
        if min(lengths) > 1 and all(at == [n - 1] for at, n in zip(wrong_at, lengths, strict=True)):
            return Finding(f"last_{kind}")
    return None


def places_in(given: Any, right: Any, tolerance: float) -> Finding | None:
    """Return where one result is wrong, if it is right elsewhere."""
    if not (isinstance(given, list) and isinstance(right, list) and len(given) == len(right)):
        return None
    wrong = [n for n in range(len(right)) if not same(given[n], right[n], tolerance)]
    is_few = len(wrong) < len(right) and len(wrong) <= MOST_PLACES
    return Finding("positions", {"places": with_commas(wrong)}) if is_few else None


def _flat(result: Any) -> list:
    if isinstance(result, dict):
        return _flat([result[key] for key in sorted(result)])
    return (
        [leaf for item in result for leaf in _flat(item)] if isinstance(result, list) else [result]
    )


def _outline(result: Any) -> Any:
    """Return a result's lists and dictionaries, with nothing in place of the values."""
    if isinstance(result, dict):
        return {key: _outline(item) for key, item in result.items()}
    return [_outline(item) for item in result] if isinstance(result, list) else None


def _has_nan_or_inf(given: Any, right: Any) -> bool:
    pairs = zip(_flat(given), _flat(right), strict=True)
    return any(isinstance(a, float) and not math.isfinite(a) and numbers_in(b) for a, b in pairs)


def _is_subsequence(part: list, whole: list) -> bool:
    rest = iter(whole)
    return all(any(same(item, other, 1e-9) for other in rest) for item in part)
