"""Questions on working back from a paper, and on auditing it."""

from fractions import Fraction
from math import lcm
from random import Random

from knnlab.messages import tr, translatable, with_commas
from knnlab.questions.families.parts import added, find_the_flaw
from knnlab.questions.question import Question, family


@family(translatable("The size of a fold"), lesson=8, section=1)
def size_of_a_fold(rng: Random) -> Question | None:
    size = rng.choice([12, 15, 18, 20, 24, 30, 36, 40])
    right = rng.sample(range(size // 2, size), 3)
    shares = [Fraction(n, size) for n in right]
    sizes = [share.denominator for share in shares]
    if lcm(*sizes) != size or size in sizes:
        return None
    text = tr(
        "A paper used ten folds of equal size. Three of their accuracies, rounded, are {scores}. "
        "What is the smallest number of rows that one fold can have?",
        scores=with_commas(f"{float(share):.3%}" for share in shares),
    )
    wrong = {
        max(sizes): tr("That size fits one of the scores, but it must fit all three."),
        max(right): tr("That is the number of right answers in the best of the three folds."),
        10: tr("That is the number of folds, not of the rows in one."),
        2 * size: tr("That size fits, but so does half of it."),
        10 * size: tr("That is the whole table. The question is about one fold."),
        100: tr("A percentage does not mean that there were 100 rows."),
    }
    steps = [
        tr("As fractions in lowest terms, the scores are {shares}.", shares=with_commas(shares)),
        tr("The least common multiple of the denominators is {n}.", n=size),
    ]
    return Question(text, size, wrong, steps)


@family(translatable("Testing for a label leak"), lesson=8, section=4)
def label_given_away(rng: Random) -> Question:
    counts = [rng.sample([rng.randint(0, 7), rng.randint(8, 30)], 2) for _ in range(3)]
    by_label, best = list(zip(*counts, strict=True)), [max(line) for line in counts]
    n = sum(map(sum, counts))
    answer = sum(best) / n
    text = tr(
        "The table counts rows by their value in one column, and by their label. To test for a "
        "label leak, we predict for each value the commonest label among the rows with that "
        "value. What share of all the rows does this get right, from 0 to 1?"
    )
    wrong = {
        max(map(sum, by_label)) / n: tr("That is the baseline, which ignores the column."),
        sum(map(max, by_label)) / n: tr("Pick a label for each value, not a value for each label."),
        max(best) / n: tr("Add up the right rows for all the values, not only for one."),
        1 - answer: tr("That is the error: the share of predictions that are wrong."),
        1: tr("The rows that lack their value's commonest label are predicted wrongly."),
        max(max(line) / sum(line) for line in counts): tr("That is the best value's share alone."),
        sum(best): tr("That is a number of rows. Divide it to get a share."),
    }
    steps = [
        tr("The right predictions number {sum} = {n}.", sum=added(best), n=sum(best)),
        f"{sum(best)} / {n} = {answer:.2f}",
    ]
    heading = [tr("Value"), *[tr("Label {label}", label=label) for label in "AB"]]
    table: list[list] = [heading, *[["PQR"[i], *counts[i]] for i in range(3)]]
    return Question(text, answer, wrong, steps, decimals=2, table=table)


@family(translatable("An audit"), lesson=8, section=4)
def flaw_in_an_audit(rng: Random) -> Question:
    match = (
        tr(
            "One of 300 settings nearly matches a paper's score. Its authors may have used another."
        ),
        tr("One of 300 settings nearly matches a paper's score. So its authors used that one."),
        tr("Try enough settings and one will come close. A match is evidence, not proof."),
    )
    column = (
        tr("To predict the diagnosis when a patient arrives, we use her pulse on arrival."),
        tr("To predict the diagnosis when a patient arrives, we use a record of her later drugs."),
        tr("A feature must be known for a new case, before its label is."),
    )
    groups = (
        tr("Each patient has ten rows. We test for new patients, with each patient in one fold."),
        tr(
            "Each patient has ten rows. We test for new patients, with rows put in folds at random."
        ),
        tr("Related rows need grouped folds, or a query finds its own patient's other rows."),
    )
    leak = (
        tr("Cross-validation gave 99%. We must still check that no column gives the label away."),
        tr("Cross-validation gave 99%. That is how we know that no column gives the label away."),
        tr("Cross-validation cannot find a label leak, because that column is in every fold."),
    )
    recall = (
        tr("Most patients are well, and the accuracy is 90%. We may miss many who are ill."),
        tr("Most patients are well, and the accuracy is 90%. So we find 90% of those who are ill."),
        tr("Accuracy can hide a small class. Look at the recall of each class."),
    )
    return find_the_flaw(rng, match, column, groups, leak, recall)
