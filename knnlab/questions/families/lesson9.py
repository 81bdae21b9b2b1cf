"""Questions on two kinds of mistake, and on predicting a number."""

from random import Random
from statistics import fmean, median

import numpy as np

from knnlab.messages import tr, translatable, with_commas
from knnlab.questions.families.parts import added, numbered, shuffled
from knnlab.questions.question import Question, family
from knnlab.search import nearest


@family(translatable("Precision and recall"), lesson=9, section=2)
def precision_and_recall(rng: Random) -> Question:
    tp, fn, fp, tn = rng.randint(8, 60), rng.randint(2, 30), rng.randint(2, 30), rng.randint(20, 90)
    precision = (
        tr("Class A is the positive class. What is the precision, as a share from 0 to 1?"),
        fp,
        tr("The precision divides the true positives by all the rows predicted as positive."),
    )
    recall = (
        tr("Class A is the positive class. What is the recall, as a share from 0 to 1?"),
        fn,
        tr("The recall divides the true positives by all the rows that really are positive."),
    )
    (text, mistakes, rule), (_, others, _) = shuffled([precision, recall], rng)
    answer, n = tp / (tp + mistakes), tp + fn + fp + tn
    wrong = {
        tp / (tp + others): tr("That mixes up precision and recall."),
        (tp + tn) / n: tr("That is the accuracy, which counts the true negatives too."),
        tn / (tn + others): tr("That takes B as the positive class."),
        tp / mistakes: tr("The true positives belong in the denominator too."),
        tp / n: tr("That divides the true positives by all the rows."),
        1 - answer: tr("That counts the mistakes. The right answers are on the diagonal."),
    }
    steps = [rule, f"{tp} / ({tp} + {mistakes}) = {answer:.2f}"]
    heading = [tr("True class"), *[tr("Predicted {label}", label=label) for label in "AB"]]
    table: list[list] = [heading, ["A", tp, fn], ["B", fp, tn]]
    return Question(text, answer, wrong, steps, decimals=2, table=table)


@family(translatable("A threshold and its cost"), lesson=9, section=3)
def cost_of_a_threshold(rng: Random) -> Question:
    threshold, price = rng.choice([0.2, 0.3, 0.7, 0.8]), rng.choice([3, 5, 10])
    shares = sorted([threshold, *[n / 10 for n in rng.choices(range(11), k=9)]])
    labels = ["A" if rng.random() < 0.2 + 0.6 * share else "B" for share in shares]

    def mistakes(limit: float) -> tuple[int, int]:
        alarms = [label for share, label in zip(shares, labels, strict=True) if share >= limit]
        return labels.count("A") - alarms.count("A"), alarms.count("B")

    (fn, fp), strict, majority = mistakes(threshold), mistakes(threshold + 0.05), mistakes(0.55)
    answer = price * fn + fp
    text = tr(
        "Class A is positive. We raise the alarm when a row's vote share for A is at least "
        "{threshold}. A false negative costs {price}, and a false positive costs 1. What is the "
        "total cost on these rows?",
        threshold=threshold,
        price=price,
    )
    wrong = {
        price * fp + fn: tr("That swaps the costs. A false negative is a positive that is missed."),
        price * strict[0] + strict[1]: tr("A share that equals the threshold raises the alarm."),
        price * majority[0] + majority[1]: tr("That is the majority vote. Use the threshold."),
        fn + fp: tr("That counts the mistakes, but the two kinds have different costs."),
        price * fn: tr("The false positives cost something too."),
    }
    steps = [
        tr("The false negatives number {fn}, and the false positives {fp}.", fn=fn, fp=fp),
        f"{fn} × {price} + {fp} × 1 = {answer}",
    ]
    table = numbered(tr("Row"), {tr("Vote share"): shares, tr("True class"): labels})
    return Question(text, answer, wrong, steps, table=table)


@family(translatable("Predicting a number"), lesson=9, section=7)
def regression(rng: Random) -> Question | None:
    *xs, query = rng.sample(range(1, 40), 7)
    xs, ys = sorted(xs), rng.sample(range(5, 40), 6)
    near = [ys[row] for row, _ in nearest(np.array(xs)[:, None], np.array([query]), 3)]
    gaps = sorted(abs(x - query) for x in xs)
    if len(set(gaps[:4])) < 4:
        return None
    answer = fmean(near)
    text = tr(
        "With k = 3 and equal weights, what y does kNN regression predict at x = {x}?", x=query
    )
    wrong = {
        median(near): tr("That is the median of the neighbours' values. Take their mean."),
        near[0]: tr("That uses only the nearest row. The other neighbours count too."),
        fmean(ys): tr("Only the k nearest rows count, not all the rows."),
        fmean(xs[ys.index(y)] for y in near): tr("That is the mean of x. Take the mean of y."),
        sum(near): tr("That is the sum. Divide it to get the mean."),
    }
    steps = [
        tr("The three nearest rows have y = {values}.", values=with_commas(near)),
        f"({added(near)}) / 3 = {answer:.1f}",
    ]
    table = numbered(tr("Row"), {"x": xs, "y": ys})
    return Question(text, answer, wrong, steps, decimals=1, table=table)
