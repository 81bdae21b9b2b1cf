"""Questions on distances, votes, ties and the choice of k."""

from itertools import product
from math import hypot, sqrt
from random import Random

import numpy as np

from knnlab.distances import distance
from knnlab.messages import tr, translatable, with_commas
from knnlab.questions.families.parts import added, numbered, shuffled, two_findings
from knnlab.questions.figure import Figure
from knnlab.questions.question import Question, family
from knnlab.search import Neighbour, nearest
from knnlab.voting import Rule, leaders, tally, votes_on


@family(translatable("Euclidean distance"), lesson=1, section=2)
def euclidean_distance(rng: Random) -> Question:
    a, b = tuple(rng.sample(range(10), 3)), tuple(rng.sample(range(10), 3))
    gaps = [abs(x - y) for x, y in zip(a, b, strict=True)]
    squares = [gap**2 for gap in gaps]
    answer = float(distance(a, b))
    text = tr("What is the Euclidean distance between the rows {a} and {b}?", a=a, b=b)
    wrong = {
        sum(gaps): tr("That is the Manhattan distance. Square, add, and take the root."),
        sum(squares): tr("That is the sum of the squares. Take its square root."),
        sqrt(sum(gaps)): tr("Square each difference before you add them."),
        hypot(*gaps[:2]): tr("That uses only two features. The third counts too."),
        max(gaps): tr("That is only the largest difference. Every feature counts."),
        hypot(*np.add(a, b)): tr("Subtract one row from the other. Do not add them."),
    }
    steps = [
        tr("The squared differences add up to {sum} = {n}.", sum=added(squares), n=sum(squares)),
        tr("The square root of that is {answer:.2f}.", answer=answer),
    ]
    return Question(text, answer, wrong, steps, decimals=2)


@family(translatable("A vote in a picture"), lesson=1, section=3)
def vote_in_a_picture(rng: Random) -> Question | None:
    grid, k = list(range(9)), rng.choice([3, 5])
    query = rng.randint(3, 5), rng.randint(3, 5)
    points = rng.sample(list(product(grid, grid)), 8)
    found = nearest(np.array(points), np.array(query), len(points))
    gaps, points = [row.distance for row in found], [points[row.row] for row in found]
    if gaps[0] == 0 or gaps[0] == gaps[1] or gaps[k - 1] == gaps[k]:
        return None
    # The verdicts are drawn first, so that all four pairs are equally common.
    first, (winner, loser) = rng.choice("AB"), shuffled("AB", rng)
    voters = [winner] * (k // 2 + (first == loser)) + [loser] * (k // 2 - (first == loser))
    labels = [first, *shuffled(voters, rng), *shuffled(["A", "B", loser, loser, winner], rng)]
    a, b = ([p for p, label in zip(points, labels, strict=False) if label == c] for c in "AB")
    text = tr(
        "Circles are class A, triangles are class B, and the cross is the query. With Euclidean "
        "distance and a majority vote, which class wins at k = 1, and which at k = {k}?",
        k=k,
    )
    options = {
        (x, y): tr("Class {x} wins at k = 1, and class {y} at k = {k}.", x=x, y=y, k=k)
        for x, y in product("AB", "AB")
    }
    reasons = [
        tr("At k = 1 only the nearest row votes: {row}, of class {x}.", row=points[0], x=first),
        tr(
            "At k = {k} the rows {rows} have one vote each, and class {y} gets {n} of them.",
            k=k,
            rows=with_commas(points[:k]),
            y=winner,
            n=labels[:k].count(winner),
        ),
    ]
    figure = Figure(grid, grid, sorted(a), sorted(b), [query])
    return Question(text, *two_findings(options, (first, winner), reasons), figure=figure)


@family(translatable("A weighted vote"), lesson=1, section=4)
def weighted_vote(rng: Random) -> Question | None:
    gaps, labels = rng.sample([0.2, 0.4, 0.5, 1, 2, 2.5, 4, 5, 10], 6), shuffled("AAABBB", rng)
    votes = votes_on(np.array(gaps)[:, None], np.zeros(1), 4, Rule(weights="distance"))
    near = [gaps[voter.row] for voter in votes if labels[voter.row] == "A"]
    if len(near) != 2:
        return None
    totals = tally(votes, np.array(["AB".index(label) for label in labels]))
    answer, other = totals[0], totals[1]
    every = sum(1 / gap for gap, label in zip(gaps, labels, strict=True) if label == "A")
    text = tr(
        "The table gives each row's distance to a query. With k = 4, and 1 / distance as each "
        "neighbour's vote, what do the votes for class A add up to?"
    )
    wrong = {
        len(near): tr("That counts the voters. Each vote is 1 / distance."),
        sum(near): tr("That adds the distances, so a far row would count for more."),
        every: tr("Only the k nearest rows count, not all the rows."),
        1 / sum(near): tr("Work out 1 / distance for each voter, and then add."),
        1 / near[0]: tr("That uses only the nearest row. The other neighbours count too."),
        other: tr("That is the total for class B."),
    }
    steps = [
        tr("The voters of class A are at distances {gaps}.", gaps=with_commas(near)),
        tr("Their votes add up to {sum} = {x:.2f}.", sum=added(1 / gap for gap in near), x=answer),
    ]
    table = numbered(tr("Row"), {tr("Distance"): gaps, tr("Class"): labels})
    return Question(text, answer, wrong, steps, decimals=2, table=table)


@family(translatable("Two kinds of tie"), lesson=1, section=4)
def kinds_of_tie(rng: Random) -> Question:
    voters = rng.choice([[0, 1, 2], [0, 0, 1], [0, 0, 1, 1, 2], [0, 0, 0, 1, 2]])
    k, names = len(voters), shuffled("ABC", rng)
    classes = [*shuffled(voters, rng), *rng.sample([1, 2], 2)]
    gaps, labels = sorted(rng.sample(range(1, 20), k + 2)), [names[c] for c in classes]
    gaps[k] = rng.choice(gaps[k - 1 : k + 1])
    votes = {Neighbour(row, gaps[row]): 1.0 for row in range(k)}
    truth = gaps[k - 1] == gaps[k], len(leaders(tally(votes, np.array(classes)))) > 1
    text = tr(
        "The table lists the rows nearest to a query, and k = {k}. If rows tie for the last place, "
        "the earlier one votes. Each voter has one vote. Which kinds of tie occur?",
        k=k,
    )
    options = {
        (False, False): tr("There is no tie of either kind."),
        (True, False): tr("Rows tie for the last place, but one class has the most votes."),
        (False, True): tr("Classes tie for the most votes, but no rows tie for the last place."),
        (True, True): tr("Rows tie for the last place, and classes tie for the most votes."),
    }
    reasons = [
        tr(
            "Distances can tie at any k. The last voter is at {last}, and the next row at {next}.",
            last=gaps[k - 1],
            next=gaps[k],
        ),
        tr(
            "Three classes can tie even when k is odd. Here the votes are {votes}.",
            votes=with_commas(sorted(labels[:k])),
        ),
    ]
    table = numbered(tr("Row"), {tr("Distance"): gaps, tr("Class"): labels})
    return Question(text, *two_findings(options, truth, reasons), table=table)


@family(translatable("Choosing k from two curves"), lesson=1, section=6)
def two_curves(rng: Random) -> Question:
    ks = [1, *sorted(rng.sample(range(3, 50, 2), 6))]
    peak, top = rng.randint(1, 5), rng.choice([75, 80, 85, 90])
    test = {k: top - 5 * abs(i - peak) for i, k in enumerate(ks)}
    training = {k: max(test[later] for later in ks[i:]) + 5 for i, k in enumerate(ks)} | {1: 100}
    text = tr(
        "Circles show the accuracy on the training set, and triangles the accuracy on the test "
        "set, in per cent. Which k should you choose for new rows?"
    )
    wrong = {1: tr("Its training accuracy is highest only because each training row finds itself.")}
    for k in ks[:peak:-1]:
        wrong[k] = tr("More voters can underfit. That k scores {n}% on the test set.", n=test[k])
    for k in ks[1:peak]:
        wrong[k] = tr("Too few voters overfit. That k scores {n}% on the test set.", n=test[k])
    steps = [tr("Judge by the test set. It scores best, {n}%, at k = {k}.", n=top, k=ks[peak])]
    circles, triangles, ys = list(training.items()), list(test.items()), list(range(50, 101, 5))
    figure = Figure(ks, ys, circles, triangles, lines=[circles, triangles], axes=("k", "%"))
    return Question(text, ks[peak], wrong, steps, figure=figure)
