"""Solve each family's questions from what the student sees, and compare with the key.

An oracle has its family's name. It takes the question, the numbers in its text, and the function
with which a student rounds what she writes down on the way.
"""

import math
import re
from collections import Counter
from fractions import Fraction
from itertools import count, product
from random import Random

import numpy as np
import pytest
from scipy import spatial, stats
from sklearn import metrics

from knnlab import Discretizer
from knnlab.questions.families import FAMILIES


def numbers_in(text):
    found = re.findall(r"(?<![\w.])\d+(?:\.\d+)?", text)
    return [float(number) if "." in number else int(number) for number in found]


def lines(q):
    """Return the table without its heading and its first column."""
    return [line[1:] for line in q.table[1:]]


def truth_and_predictions(q):
    counts = np.array(lines(q))
    return [np.repeat(index.ravel(), counts.ravel()) for index in np.indices(counts.shape)]


def euclidean_distance(q, numbers, jot):
    return math.dist(numbers[:3], numbers[3:])


def vote_in_a_picture(q, numbers, jot):
    (query,) = q.figure.crosses
    rows = [(p, "A") for p in q.figure.circles] + [(p, "B") for p in q.figure.triangles]
    verdicts = set()
    for order in rows, rows[::-1]:  # so that a rule for ties would show
        labels = [label for _, label in sorted(order, key=lambda row: math.dist(row[0], query))]
        verdicts.add(tuple(Counter(labels[:k]).most_common(1)[0][0] for k in numbers))
    ((first, second),) = verdicts
    return f"Class {first} wins at k = 1, and class {second} at k = {numbers[1]}."


def weighted_vote(q, numbers, jot):
    voters = sorted(zip(*lines(q), strict=True))[: numbers[0]]
    return sum(jot(1 / gap) for gap, label in voters if label == "A")


def kinds_of_tie(q, numbers, jot):
    (k,), rows = numbers, sorted(zip(*lines(q), strict=True), key=lambda row: row[0])
    (_, most), (_, next_most) = Counter(label for _, label in rows[:k]).most_common(2)
    return [
        ["There is no tie of either kind.", "Classes tie for the most votes, but no rows"],
        ["Rows tie for the k-th place, but one", "Rows tie for the k-th place, and classes"],
    ][rows[k - 1][0] == rows[k][0]][most == next_most]


def two_curves(q, numbers, jot):
    (k,) = [k for k, score in q.figure.triangles if score == max(dict(q.figure.triangles).values())]
    return k


def seven_steps(q, numbers, jot):
    kept = [math.inf] * numbers[0]
    for gap in lines(q)[0]:
        if gap < max(kept):
            kept[kept.index(max(kept))] = gap
    return max(kept)


def distances_measured(q, numbers, jot):
    _, n_rows, n_features, n_queries = numbers
    rows, queries = np.zeros((n_rows, n_features)), np.zeros((n_queries, n_features))
    return spatial.distance.cdist(queries, rows).size


def growth_of_cost(q, numbers, jot):
    rows, features, queries, _ = numbers
    return (np.zeros((queries, 1, features)) - np.zeros((rows, features))).size


def units_and_importance(q, numbers, jot):
    *features, labels = map(np.array, lines(q))
    if "Euclidean" in q.text:
        return f"x{np.var(features, axis=1).argmax() + 1}"
    sides = [(x[labels == "A"], x[labels == "B"]) for x in features]
    (apart,) = [i for i, (a, b) in enumerate(sides) if max(a) < min(b) or max(b) < min(a)]
    return f"x{apart + 1}"


def standardising(q, numbers, jot):
    *train, x, _ = numbers
    return (x - jot(np.mean(train))) / jot(np.std(train, ddof=0))


def effect_of_scaling(q, numbers, jot):
    spreads = {name: spread for name, _, spread in q.table[1:]}
    noise = spreads.pop(re.match(r"Feature (x\d) says nothing", q.text)[1])
    (useful,) = set(spreads.values())
    return {
        0: "The formula divides by zero.",
        0.01: "The accuracy probably falls.",
        1: "The neighbours stay the same.",
        100: "The accuracy probably rises.",
    }[round(noise / useful, 6)]


def bins_and_ties(q, numbers, jot):
    *values, k, query = numbers
    column = np.array([*values, query])[:, None]
    *bins, own = Discretizer(4).fit(column[:-1]).transform(column).ravel()
    gaps = sorted(abs(number - own) for number in bins)
    return sum(gap <= gaps[k - 1] for gap in gaps)


def training_rows(q, numbers, jot):
    _, n_folds, n_rows = numbers
    return np.concatenate(np.split(np.arange(n_rows), n_folds)[1:]).size


def table_of_folds(q, numbers, jot):
    sizes, right = np.array(lines(q))
    return np.average(right / sizes, weights=sizes)


def balanced_accuracy(q, numbers, jot):
    return np.mean([jot(line[i] / sum(line)) for i, line in enumerate(lines(q))])


def gain(q, numbers, jot):
    *counts, right, _, _ = numbers
    mistakes_of_baseline, mistakes = sum(counts) - max(counts), sum(counts) - right
    return 1 - mistakes / mistakes_of_baseline


def margin_of_error(q, numbers, jot):
    n_folds, _, s, _, t = numbers
    assert t == pytest.approx(T_VALUES[n_folds], abs=0.0005)
    return t * s * jot(math.sqrt(jot(1 / n_folds) + jot(1 / (n_folds - 1))))


T_VALUES = {n: stats.t.ppf(0.975, n - 1) for n in range(2, 11)}


def one_neighbour(q, numbers, jot):
    return sum(numbers[i] * numbers[j] for i, j in product(range(3), repeat=2) if i != j)


def irrelevant_features(q, numbers, jot):
    useful, random, *_ = numbers
    table = np.random.default_rng(0).random((6, useful + random))
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    squares = (table[:, None] - table) ** 2
    return squares[..., :useful].sum() / squares.sum()


def small_class(q, numbers, jot):
    worst_order = "A" * numbers[0] + "B" * numbers[1]
    return next(k for k in count(1) if worst_order[:k].count("B") > k / 2)


def kd_tree_cuts(q, numbers, jot):
    rows = np.array(lines(q)).T
    for _ in range(2):
        (feature,) = np.flatnonzero(np.ptp(rows, axis=0) == np.ptp(rows, axis=0).max())
        rows, high = np.split(rows[rows[:, feature].argsort()], 2)
        assert rows[-1, feature] < high[0, feature]
    return (rows[-1, feature] + high[0, feature]) / 2


def backtracking(q, numbers, jot):
    (query,), inside = q.figure.crosses, {}
    radius = min(math.dist(query, row) for row in q.figure.circles)
    for start, end in q.figure.lines:
        axis = 0 if start[0] == end[0] else 1
        for row in q.figure.circles:  # they are in the query's leaf
            assert (row[axis] - start[axis]) * (query[axis] - start[axis]) > 0
        gap = np.linalg.norm(np.linspace(start, end, 200) - query, axis=1).min()
        assert abs(gap - radius) > 0.1
        inside[axis] = bool(gap < radius)
    return [
        ["Beyond neither cut.", "Only beyond the horizontal cut."],
        ["Only beyond the vertical cut.", "Beyond both cuts."],
    ][inside[0]][inside[1]]


def size_of_a_fold(q, numbers, jot):
    for size in count(1):
        if set(numbers) <= {round(100 * right / size, 3) for right in range(size + 1)}:
            return size


def label_given_away(q, numbers, jot):
    values, labels = truth_and_predictions(q)
    commonest = np.array([np.bincount(labels[values == value]).argmax() for value in range(3)])
    return np.mean(commonest[values] == labels)


def precision_and_recall(q, numbers, jot):
    score = metrics.precision_score if "precision" in q.text else metrics.recall_score
    return score(*truth_and_predictions(q), pos_label=0)


def cost_of_a_threshold(q, numbers, jot):
    threshold, miss, false_alarm = numbers
    costs = {("A", False): miss, ("B", True): false_alarm}
    rows = zip(*lines(q), strict=True)
    return sum(costs.get((label, share >= threshold), 0) for share, label in rows)


def regression(q, numbers, jot):
    (k, x), (xs, ys) = numbers, np.array(lines(q))
    gaps, rows = spatial.KDTree(xs[:, None]).query([x], k + 1)
    assert gaps[k - 1] < gaps[k]
    return ys[rows[:k]].mean()


def cosine_similarity(q, numbers, jot):
    a, b = lines(q)
    return math.fsum(np.multiply(a, b)) / (jot(math.hypot(*a)) * jot(math.hypot(*b)))


def recall_of_a_search(q, numbers, jot):
    k, rows = numbers[0], sorted(zip(*lines(q), strict=True))
    opened = re.search(r"clusters (.) and (.),", q.text).groups()
    returned = [row for row in rows if row[1] in opened][:k]
    assert len(returned) == k
    return Fraction(len(set(returned) & set(rows[:k])), k)


# A pattern for each note that has a mistake, from reading the notes beside the lessons.
MISTAKES = re.compile(
    r"""Before cutting the folds, we kept|whole table's median|standardised the whole table
sorted by class.*consecutive|expect the top score|report the highest
p = 0\.[1-9]\d*\. That is good evidence|shown to be equal|has 9\d% .* 90% .* far above
\d{3} independent features, so|own leaf and stops|removed the rows.*then cut the folds
So its authors used|her later drugs|new patients, with rows put in folds at random
no word.*similarity is high|they are very close|only replacing kNN
itself has learnt Chinese|train on each query's translation|must be what the user wanted
edges from the whole|copies of its rows, and then|that same test set|scored it on the training
must be large enough|smallest p.*hardly be luck|must be faster|nearest row may change
That is how we know|So we find 90%|IDF is high|original is 0\.5|an unrelated one
meanings get two points""".replace("\n", "|")
)


def flaw(q, numbers, jot):
    flawed = [note[1] for note in q.text.split("\n")[1:] if MISTAKES.search(note)]
    return f"Note {' and '.join(flawed)} has a mistake." if flawed else "No note has a mistake."


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_the_key_agrees_with_the_oracle(family):
    oracle, rng = flaw if family.name.startswith("flaw") else globals()[family.name], Random(0)
    for q in [family.draw(rng) for _ in range(500)]:
        numbers, roundings = numbers_in(q.text), []
        answer = oracle(q, numbers, lambda x, seen=roundings: seen.append(x) or x)
        if not q.is_number:
            assert [o for o in [q.answer, *q.wrong] if o.startswith(answer)] == [q.answer], q
            continue
        assert q.answer == pytest.approx(float(answer)), q
        if roundings:  # a student who keeps two decimal places throughout is still right
            rough = round(oracle(q, numbers, lambda x: round(x, 2)), q.decimals)
            assert abs(rough - q.answer) <= q.tolerance + 1e-9, q
