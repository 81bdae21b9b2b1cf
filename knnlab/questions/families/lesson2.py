"""Questions on the search, and on what it costs."""

from random import Random

import numpy as np

from knnlab.messages import tr, translatable, with_commas
from knnlab.questions.families.parts import numbered
from knnlab.questions.question import Question, family
from knnlab.search import nearest


@family(translatable("The seven steps"), lesson=2, section=1)
def seven_steps(rng: Random) -> Question:
    gaps, k = rng.sample(range(1, 30), 8), 4
    rows = [row for row, _ in nearest(np.array(gaps)[:, None], np.zeros(1), k)]
    kept = [gaps[row] for row in rows]
    text = tr(
        "The seven steps read the training rows in order, and keep the k = {k} best so far. The "
        "table gives each row's distance to the query. After these rows, what is the distance "
        "that a new row must beat to be kept?",
        k=k,
    )
    wrong = {
        max(gaps[:k]): tr("That was the distance to beat at first. Nearer rows have come since."),
        max(gaps): tr("That is the largest of all the distances. Look only at the kept rows."),
        sorted(gaps)[k]: tr("That keeps one row too many."),
        gaps[max(rows)]: tr("That is the newest of the kept rows. Find the farthest of them."),
        kept[0]: tr("A new row need only beat the farthest of the kept rows, not the nearest."),
        kept[-2]: tr("That keeps one row too few."),
    }
    steps = [
        tr("The kept rows are at distances {gaps}.", gaps=with_commas(kept)),
        tr("A new row must be nearer than the farthest of them, at {gap}.", gap=kept[-1]),
    ]
    return Question(text, kept[-1], wrong, steps, table=numbered(tr("Row"), {tr("Distance"): gaps}))


@family(translatable("What fit and predict do"), lesson=2, section=3)
def distances_measured(rng: Random) -> Question:
    n, q, (m, k) = 10 * rng.randint(4, 12), rng.randint(4, 9), rng.sample([3, 5, 7], 2)
    text = tr(
        "A kNN classifier with k = {k} searches by sorting. We call fit on {n} rows of {m} "
        "features, and then predict on {q} queries. In the two calls together, how many times "
        "does it measure the distance between two rows?",
        k=k,
        n=n,
        m=m,
        q=q,
    )
    lazy = tr("fit measures nothing. There is no query yet, so it only stores the table.")
    wrong = {
        n * (n - 1) // 2 + n * q: lazy,
        n * q * m: tr("That counts the subtractions. One distance uses all the features."),
        n * q * k: tr("A query's distances are measured once, whatever k is."),
        k * q: tr("To find the k nearest rows, the search must measure every row."),
        n: tr("That is for one query. Each query needs its own distances."),
        q: tr("Each query has a distance to every training row, not just one."),
    }
    steps = [lazy, tr("predict measures {q} × {n} = {total} distances.", q=q, n=n, total=n * q)]
    return Question(text, n * q, wrong, steps)


@family(translatable("How the cost grows"), lesson=2, section=5)
def growth_of_cost(rng: Random) -> Question:
    rows, features, queries, k = rng.sample([2, 3, 4, 5, 10], 4)
    answer = rows * features * queries
    text = tr(
        "A search measures the distance from every query to every training row. We multiply the "
        "number of training rows by {rows}, of features by {features} and of queries by {queries}. "
        "We multiply k by {k}. By what number is the work for the distances multiplied?",
        rows=rows,
        features=features,
        queries=queries,
        k=k,
    )
    wrong = {
        answer * k: tr("A query's distances are measured once, whatever k is."),
        answer * rows: tr("The training rows are compared with the queries, not with each other."),
        answer * features: tr("Squaring a difference does not square the work."),
        rows * queries: tr("Each distance needs one subtraction for each feature."),
        rows * features: tr("That is for one query. Each query needs its own distances."),
        rows + features + queries: tr("The three changes multiply. They do not add."),
    }
    steps = [
        tr("The work is in proportion to rows × features × queries, whatever k is."),
        f"{rows} × {features} × {queries} = {answer}",
    ]
    return Question(text, answer, wrong, steps)
