"""Questions on units, scaling and bins."""

from random import Random
from statistics import mean, pstdev, stdev

from knnlab.messages import sentences, tr, translatable, with_commas
from knnlab.questions.families.parts import numbered, shuffled
from knnlab.questions.question import Question, family


@family(translatable("Large numbers and useful features"), lesson=3, section=1)
def units_and_importance(rng: Random) -> Question:
    labels, (wide, useful, high, narrow) = list("ABABAB"), shuffled(["x1", "x2", "x3", "x4"], rng)
    # Sorted values alternate between the classes, so they say nothing of the class.
    columns: dict[str, list] = {
        wide: sorted(rng.sample(range(100, 1000, 100), 6)),
        useful: [rng.randint(1, 2) if label == "A" else rng.randint(8, 9) for label in labels],
        high: sorted(rng.sample(range(2001, 2010), 6)),
        narrow: [tenths / 10 for tenths in sorted(rng.sample(range(1, 10), 6))],
    }
    replies = {
        wide: tr(
            "{x} has the largest differences, so it controls the distance. That comes from its "
            "unit, and does not make it important: its values mix the classes.",
            x=wide,
        ),
        useful: tr("{x} alone tells the classes apart, but its differences are small.", x=useful),
        high: tr("{x} has large values, but they differ little and mix the classes.", x=high),
        narrow: tr("{x} has the smallest differences, and its values mix the classes.", x=narrow),
    }
    asked = {
        wide: tr("With no scaling, which feature counts most in the Euclidean distance?"),
        useful: tr("Which feature says the most about a row's class?"),
    }
    answer, order = rng.choice([wide, useful]), shuffled(range(6), rng)
    lines = {**dict(sorted(columns.items())), tr("Class"): labels}
    table = numbered(tr("Row"), {name: [line[i] for i in order] for name, line in lines.items()})
    steps = [replies.pop(answer)]
    return Question(asked[answer], answer, replies, steps, table=table)


@family(translatable("Standardising"), lesson=3, section=2)
def standardising(rng: Random) -> Question | None:
    *train, x = rng.sample(range(1, 16), 5)
    centre, spread, every = mean(train), pstdev(train), [*train, x]
    if centre % 1 or spread < 2.5 or not 0 < abs(x - centre) < 2 * spread:
        return None
    answer = (x - centre) / spread
    text = tr(
        "A feature has the training values {train}. Standardise the test value {x}. For the "
        "standard deviation, divide by the number of values n, not by n - 1.",
        train=with_commas(train),
        x=x,
    )
    wrong = {
        (x - mean(every)) / pstdev(every): tr("That learns from the test values: a leak."),
        answer / spread: tr("That divides by the variance. Divide by its square root."),
        (x - centre) / stdev(train): tr("That standard deviation divides by n - 1."),
        x - centre: tr("That only subtracts the mean. Divide by the standard deviation too."),
        x / spread: tr("Subtract the mean before you divide."),
        -answer: tr("Subtract the mean from the value, not the value from the mean."),
    }
    steps = [
        tr("The mean of the training values is {mean}.", mean=centre),
        tr("Their standard deviation is √{variance:g} = {sd:.3f}.", variance=spread**2, sd=spread),
        f"({x} - {centre}) / {spread:.3f} = {answer:.2f}",
    ]
    return Question(text, answer, wrong, steps, decimals=2)


@family(translatable("When scaling helps"), lesson=3, section=2)
def effect_of_scaling(rng: Random) -> Question:
    names, spread, noise = ["x1", "x2", "x3"], rng.randint(2, 9), rng.randrange(3)
    outcomes = {  # by the standard deviation of the noise
        100 * spread: tr("The accuracy probably rises."),
        spread / 100: tr("The accuracy probably falls."),
        spread: tr("The neighbours stay the same."),
        0: tr("The formula divides by zero."),
    }
    reasons = [
        tr("Its large spread controlled the distance, until standardising shrank it."),
        tr("Scaling can do harm: it inflates a feature that was nearly constant."),
        tr("All three have the same spread, so every distance shrinks by the same factor."),
        tr("It has the same value in every row."),
    ]
    actual, reason = rng.choice(list(zip(outcomes, reasons, strict=True)))
    answer = outcomes.pop(actual)
    text = tr(
        "Feature {x} says nothing about the class. The other two tell the classes apart. What "
        "happens to kNN if we standardise all three, as (x - mean) / standard deviation?",
        x=names[noise],
    )
    why = sentences(tr("The standard deviation of {x} is {sd}.", x=names[noise], sd=actual), reason)
    wrong = {
        option: sentences(
            tr("That would be so if the useless feature had a spread of {sd}.", sd=sd), why
        )
        for sd, option in outcomes.items()
    }
    table: list[list] = [[tr("Feature"), tr("Mean"), tr("Standard deviation")]]
    for i, name in enumerate(names):
        table.append([name, 10 * rng.randint(1, 90), actual if i == noise else spread])
    return Question(text, answer, wrong, [sentences(why, answer)], table=table)


@family(translatable("Bins and ties"), lesson=3, section=3)
def bins_and_ties(rng: Random) -> Question | None:
    width, low, k = rng.choice([5, 10, 20]), 10 * rng.randint(1, 5), rng.randint(2, 3)
    start = low + width * rng.randint(1, 2)
    end, high, query = start + width, low + 4 * width, start + rng.randrange(1, width)
    values = sorted([low, high, rng.choice([start, end]), *rng.choices(range(low, high), k=9)])
    answer = sum(start <= x < end for x in values)
    if answer <= k:
        return None
    text = tr(
        "The only feature has the training values {values}. We cut their range into four bins of "
        "equal width, and replace each value by its bin's number. A value on an inner edge goes in "
        "the bin above. With k = {k}, rows that tie for the last place share the votes that are "
        "left. How many rows get a vote on the query {query}?",
        values=with_commas(values),
        k=k,
        query=query,
    )
    wrong = {
        k: tr("Bins make ties common. All the rows in the query's bin tie, so all of them vote."),
        1: tr("After discretising, no row in the query's bin is nearer than another."),
        sum(start < x <= end for x in values): tr("A value on an edge goes in the bin above."),
        sum(abs(x - query) < width for x in values): tr("A bin is not centred on the query."),
        len(values): tr("Only the k nearest rows count, not all the rows."),
    }
    steps = [
        tr("The edges are {edges}.", edges=with_commas(range(low, high + 1, width))),
        tr("The query's bin runs from {start} to just below {end}.", start=start, end=end),
        tr("All its rows are at distance 0, so the number that vote is {n}.", n=answer),
    ]
    return Question(text, answer, wrong, steps)
