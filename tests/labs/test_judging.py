"""The rules of marking and of evidence, on keys that are written out."""

import pytest

from knnlab.labs.exercise import Case, Check, Clue, Exercise, Key, Mistake
from knnlab.labs.forms import Form, form, stored_form
from knnlab.labs.judging import guessable, judge
from knnlab.labs.values import seal

ERROR = {"!error": "TypeError"}


def function_check(public, secret=(), mistake=None, clues=(), feeds_array=False):
    """Each case is a pair: its group and its right result."""
    pairs = [*public, *secret]
    cases = [Case(pair[0], {"x": at}, "f(x)", at >= len(public)) for at, pair in enumerate(pairs)]
    weights = {group: 1 for group, _ in pairs}
    mistakes = [Mistake("hint", [[result] for result in mistake])] if mistake else []
    key = Key([right for _, right in pairs], weights, 1e-5, mistakes, list(clues), feeds_array)
    return Check(Exercise("f", "function", cases), key)


def outcome(check, results, listed=False):
    calls = [{"result": one, "printed": "", "changed": [], "listed": listed} for one in results]
    return judge(check, {"calls": calls, "banned": [], "words": "f"}, "")


@pytest.mark.parametrize(
    ("secret", "expected"),
    [([1, 1, 1, 2], True), ([1, 1, 2, 2], False), ([1, 2, 3, 4], False), ([], True)],
)
def test_a_group_is_guessable_if_one_result_would_pass_its_secret_cases(secret, expected):
    check = function_check([("a", 0)] * 9, [("a", result) for result in secret])
    assert guessable(check, "a") == expected


def test_only_a_groups_own_secret_cases_count_against_it():
    check = function_check([("a", 0), ("b", 0)], [("a", 1), ("a", 2), ("b", 1), ("b", 2)])
    judged = outcome(check, [0, 0, 1, 2, 0, 0])
    assert (judged.groups, judged.share) == ({"a": True, "b": False}, 0.5)
    check = function_check([("a", 0), ("b", 0)], [("a", n) for n in range(8)] + [("b", 1)])
    assert outcome(check, [0, 0, *range(7), 0, 0]).groups == {"a": True, "b": False}


@pytest.mark.parametrize(
    ("results", "kinds"),
    [
        ([None, None], ["never_returns"]),
        ([None, ERROR], []),
        ([None, 2], ["returns_none"]),
        ([ERROR] * 2, []),
    ],
)
def test_an_answer_that_gives_no_result_is_wrong_and_not_blank(results, kinds):
    judged = outcome(function_check([("a", 1), ("b", 2)]), results)
    assert (judged.fault, judged.example.forms) == ("wrong", ())
    assert [finding.kind for finding in judged.findings] == kinds


@pytest.mark.parametrize(
    ("results", "kinds"),
    [
        ([{"a": 9, "b": 2}, {"a": 8, "b": 4}], ["keys"]),
        ([{"a": 9, "b": 2}, {"a": 3, "b": 8}], []),
    ],
)
def test_a_dictionary_is_described_by_the_keys_that_are_always_wrong(results, kinds):
    check = function_check([("a", {"a": 1, "b": 2}), ("a", {"a": 3, "b": 4})])
    assert [finding.kind for finding in outcome(check, results).findings] == kinds


def test_only_lists_of_one_length_are_called_a_table():
    assert form([[1, 2], [3, 4], 5]) == form([[1, 2], [3], [4, 5]]) == Form("list", 3)
    assert form([[1, 2]] * 3) == stored_form("3 rows of 2 values") == Form("table", 3, 2)


@pytest.mark.parametrize(("feeds", "listed"), [(True, False), (False, True), (True, True)])
def test_a_list_is_remarked_on_only_where_a_later_answer_needs_an_array(feeds, listed):
    judged = outcome(function_check([("a", [1])], feeds_array=feeds), [[1]], listed)
    assert judged.passed and judged.returns_list == (feeds and listed)


@pytest.mark.parametrize(
    ("results", "named"),
    [
        ([0.5, 1.5, 2.5], True),
        ([0.5, 1.5, 1.5], False),
        ([1.0, 2.0, 3.0], False),
        (["x", "y", "z"], False),
        ([[1, n, 1] for n in range(3)], True),
        ([[1, n] for n in range(3)], False),
        ([[0.5, n] for n in range(3)], True),
        ([{"n": n + 0.5} for n in range(3)], True),
        ([{"n": n} for n in range(3)], False),
    ],
)
def test_one_group_names_a_mistake_only_by_three_results_that_chance_would_not_give(results, named):
    check = function_check([("a", 9)] * 3 + [("b", 9)] * 3, mistake=[*results, 8, 8, 8])
    assert outcome(check, [*results, 7.1, 7.2, 7.3]).hints == (("hint",) if named else ())
    assert outcome(check, [*results, 9, 9, 9]).hints == (("hint",) if named else ())


def test_a_clue_needs_no_exception():
    check = function_check([("a", 1)], clues=[Clue("hint", ["a"], "f", "")])
    assert outcome(check, [2]).hints == ("hint",)


@pytest.mark.parametrize(("given", "rounded"), [(0.33, True), (0.34, False), (0.33401, False)])
def test_rounding_is_told_from_other_small_errors(given, rounded):
    assert outcome(function_check([("a", 1 / 3)]), [given]).rounded == rounded


def personal(results):
    """Judge results for cases whose right ones are 10, 20 and 30. A mistake gives 10, 21 and 35."""
    exercise = Exercise("mine", "personal", [Case("", {})] * 3)
    mistakes = [
        Mistake("hint", [None, [seal(21, 1e-5)], [seal(35, 1e-5)]], glaring=[2]),
        Mistake("once", [None, None, [seal(50, 1e-5)]], glaring=[2]),
    ]
    key = Key([seal(right, 1e-5) for right in (10, 20, 30)], {"": 1}, 1e-5, mistakes, [])
    if isinstance(results, tuple):
        results = [results[at] for at in exercise.picks("s")]
    return judge(Check(exercise, key), {"value": results}, "s")


def test_a_personal_mistake_must_show_in_two_cases():
    assert personal((10, 20, 30)).share == 1
    assert personal((10, 21, 35)).hints == ("hint",)
    assert personal((10, 20, 50)).hints == ()


@pytest.mark.parametrize("value", [None, [], 7])
def test_a_personal_answer_of_another_form_is_told_so(value):
    assert personal(value).example.forms == (form(value), Form("list", 3))
