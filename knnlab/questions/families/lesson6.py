"""Questions on noise, irrelevant features and small classes."""

from math import sqrt
from random import Random

from knnlab.messages import listing, tr, translatable
from knnlab.questions.families.parts import added
from knnlab.questions.question import Question, family


@family(translatable("The error of one neighbour"), lesson=6, section=3)
def one_neighbour(rng: Random) -> Question:
    first, second = sorted(rng.sample(range(1, 10), 2))
    chances = [first / 10, (second - first) / 10, (10 - second) / 10]
    squares, best = [chance**2 for chance in chances], max(chances)
    same = sum(squares)
    text = tr(
        "At one place, three classes have the probabilities {chances}. A query and its nearest "
        "row are both there, and each draws its own label with these chances. What is the "
        "probability that kNN with k = 1 is wrong?",
        chances=listing(chances),
    )
    wrong = {
        best: tr("That is the chance that the likeliest class is right."),
        1 - best: tr("That is the Bayes error. One neighbour may not have the likeliest label."),
        same: tr("That is the chance that the two labels are the same."),
        2 * (1 - best): tr("Twice the Bayes error is only an upper bound."),
        1 - best**2: tr("The two labels can also agree on a class that is not the likeliest."),
        0: tr("However near the neighbour is, its label can differ from the query's."),
    }
    steps = [
        tr("The labels are the same with a chance of {sum} = {x:.2f}.", sum=added(squares), x=same),
        f"1 - {same:.2f} = {1 - same:.2f}",
    ]
    return Question(text, 1 - same, wrong, steps, decimals=2)


@family(translatable("Irrelevant features"), lesson=6, section=4)
def irrelevant_features(rng: Random) -> Question:
    useful, random = rng.randint(2, 13), rng.randint(5, 40)
    answer = useful / (useful + random)
    text = tr(
        "A table has {useful} useful features. We add {random} columns of random numbers, and "
        "standardise every column. What share of the mean squared Euclidean distance between "
        "rows now comes from the useful features?",
        useful=useful,
        random=random,
    )
    wrong = {
        1: tr("More features can hurt. kNN cannot tell which are random, so they all count."),
        1 - answer: tr("That is the share of the random columns."),
        useful / random: tr("Divide by all the columns, not only by the random ones."),
        sqrt(answer): tr("The question is about squared distances, so take no root."),
        answer**2: tr("Each column adds one squared difference. Do not square their number."),
        answer / useful: tr("That is the share of a single column."),
        0: tr("The useful differences are still there, though the random ones hide them."),
    }
    steps = [
        tr("After standardising, every column adds the same amount, on average."),
        f"{useful} / ({useful} + {random}) = {answer:.2f}",
    ]
    return Question(text, answer, wrong, steps, decimals=2)


@family(translatable("A small class"), lesson=6, section=5)
def small_class(rng: Random) -> Question:
    small, large = rng.randint(3, 14), rng.randrange(60, 200, 10)
    answer = 2 * small + 1
    text = tr(
        "The training rows are {small} of class A and {large} of class B. Each neighbour has one "
        "vote. What is the smallest k at which B is sure to get more votes than A, wherever the "
        "rows and the query lie?",
        small=small,
        large=large,
    )
    wrong = {
        small + 1: tr("At that k, B is sure of one vote, but A may have all the others."),
        2 * small: tr("At that k, the two classes can still tie."),
        small: tr("At that k, all the neighbours can be of class A."),
        small + large: tr("B wins when every row votes, but a much smaller k is enough."),
        large: tr("B does not need all its rows. It only needs more votes than A has rows."),
        (small + large) // 2 + 1: tr("B needs most of the k votes, not most of the table."),
    }
    steps = [
        tr("A has at most {n} votes, so B is sure to win with {more}.", n=small, more=small + 1),
        f"k = {small} + {small + 1} = {answer}",
    ]
    return Question(text, answer, wrong, steps)
