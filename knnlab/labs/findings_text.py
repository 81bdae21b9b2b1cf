"""A sentence for each kind of finding."""

from knnlab.labs.outcome import Finding
from knnlab.messages import tr, translatable
from knnlab.messages.language import translated

SENTENCES = {
    # What the answer's cell shows.
    "undefined": translatable(
        "Nothing called {name} is defined. Check its spelling, and that its cell is a code cell "
        "which has been run."
    ),
    "empty": translatable("Its cell has been changed, but {name} itself is still empty."),
    "markdown": translatable(
        "The code for {name} is in cell {cell}, which is a Markdown or raw cell, so it never ran."
    ),
    "character": translatable(
        "Python can't read the cell of {name}, because of the character {character} ({number}) in "
        '"{code}". Type it again with your keyboard set to English.'
    ),
    "syntax": translatable('Python can\'t read the cell of {name}: {problem}, at "{code}".'),
    "cell_failed": translatable("Its cell stopped with {error}: {message}"),
    # What its code does.
    "shadowed": translatable(
        "An import such as `from {module} import *` has replaced Python's own {names}, and that "
        "breaks this answer. Write `import {module}` instead, restart the kernel and run the "
        "cells again."
    ),
    "unknown_name": translatable("Nothing called {name} is defined at that line."),
    "unknown_attribute": translatable("An object of type {kind} has no {name}."),
    "meant": translatable("Did you mean {name}?"),
    "none_used": translatable(
        "A value on that line is None, which is what sort, append and a function with no "
        "return give."
    ),
    "unused": translatable("The function never uses {names}."),
    "longer": translatable(
        "Called again with the same arguments, it gives a longer result. So it keeps something "
        "from one call to the next."
    ),
    "unsteady": translatable("Called again with the same arguments, it gives another result."),
    "never_returns": translatable(
        "The function returns nothing. It must return its result: printing or storing it is not "
        "enough."
    ),
    "returns_none": translatable(
        "In the case below it returns None, as a function does that ends without reaching a return."
    ),
    "constant": translatable("It gives the same result for every case."),
    "argument": translatable("In the case below, the result is just the argument {name}."),
    # What the right answer gives for other arguments.
    "without_first_item": translatable(
        'On "{group}", its results would be right if the first row or item of {names} were '
        "left out."
    ),
    "without_last_item": translatable(
        'On "{group}", its results would be right if the last row or item of {names} were left out.'
    ),
    "only_first_item": translatable(
        'On "{group}", its results would be right for just the first row or item of {names}.'
    ),
    "only_last_item": translatable(
        'On "{group}", its results would be right for just the last row or item of {names}.'
    ),
    "without_first_column": translatable(
        'On "{group}", its results would be right if the first column of {names} were left out.'
    ),
    "without_last_column": translatable(
        'On "{group}", its results would be right if the last column of {names} were left out.'
    ),
    "only_first_column": translatable(
        'On "{group}", its results would be right for just the first column of {names}.'
    ),
    "only_last_column": translatable(
        'On "{group}", its results would be right for just the last column of {names}.'
    ),
    "one_more": translatable('On "{group}", its results would be right if {name} were 1 larger.'),
    "one_less": translatable('On "{group}", its results would be right if {name} were 1 smaller.'),
    "in_turn": translatable(
        'On "{group}", its results would be right if the values of {name} went round by row number.'
    ),
    "in_order": translatable('On "{group}", its results would be right if {name} were sorted.'),
    "swapped": translatable(
        'On "{group}", its results would be right if {name} and {other} changed places.'
    ),
    # How its results differ from the right ones.
    "lacks_first": translatable("In the case below it is right, but the first item is missing."),
    "lacks_last": translatable("In the case below it is right, but the last item is missing."),
    "extra_first": translatable("In the case below it is right, but for an extra first item."),
    "extra_last": translatable("In the case below it is right, but for an extra last item."),
    "some_missing": translatable("In the case below its items are right, but some are missing."),
    "some_extra": translatable("In the case below it has the right items, and others besides."),
    "no_items": translatable("In the case below, the result has no items."),
    "shape": translatable("In the case below, the values are right but their shape is not."),
    "first_item": translatable("In the case below, it gives only the right result's first item."),
    "last_item": translatable("In the case below, it gives only the right result's last item."),
    "starts_with_it": translatable("In the case below, its first item alone is the right result."),
    "ends_with_it": translatable("In the case below, its last item alone is the right result."),
    "transposed": translatable("In the case below, its rows and columns have changed places."),
    "reversed": translatable("In the case below, it has the right values in reverse order."),
    "sorted": translatable("In the case below it has the right values, but they have been sorted."),
    "reordered": translatable("In the case below, it has the right values in the wrong places."),
    "as_text": translatable("In the case below, it gives the right number as text."),
    "not_finite": translatable(
        "In the case below it gives nan or inf, as dividing by zero or a missing value can."
    ),
    "opposite": translatable("In the case below, True and False are the wrong way round."),
    "more_by": translatable("In the case below, each number is too large by {number}."),
    "less_by": translatable("In the case below, each number is too small by {number}."),
    "times": translatable("In the case below, each number is the right one times {number}."),
    "divided": translatable("In the case below, each number is the right one divided by {number}."),
    "taken_from": translatable("In the case below, each number is {number} minus the right one."),
    "whole": translatable("In the case below, the numbers have lost their fractions."),
    "unsigned": translatable("In the case below, the numbers have lost their minus signs."),
    "squared": translatable("In the case below, each number is the square of the right one."),
    "root": translatable("In the case below, each number is the square root of the right one."),
    "reciprocal": translatable("In the case below, each number is 1 divided by the right one."),
    "keys": translatable("In the case below, it is right but for these keys: {places}."),
    "first_position": translatable("In the case below, it is right but for row or item 0."),
    "last_position": translatable("In the case below, it is right but for the last row or item."),
    "first_column": translatable("In the case below, it is right but for column 0."),
    "last_column": translatable("In the case below, it is right but for the last column."),
    "positions": translatable(
        "In the case below, it is right but for these positions, counted from 0: {places}."
    ),
    "too_small": translatable("In the check's cases, every wrong number is too small."),
    "too_large": translatable("In the check's cases, every wrong number is too large."),
    "false_for_true": translatable(
        "In the check's cases, every error is a False that should be True."
    ),
    "true_for_false": translatable(
        "In the check's cases, every error is a True that should be False."
    ),
}


def finding_text(finding: Finding) -> str:
    group = from_checks(str(finding.values.get("group", "")))
    return tr(SENTENCES[finding.kind], **finding.values | {"group": group})


def from_checks(text: str) -> str:
    """Return a hint, or the title of a group of cases, in the user's language."""
    return translated(text, "checks")
