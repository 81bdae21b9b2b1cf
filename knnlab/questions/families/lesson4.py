"""Questions on cross-validation, and on tests that are not fair."""

from math import lcm
from random import Random
from statistics import fmean

from knnlab.messages import tr, translatable, with_commas
from knnlab.questions.families.parts import added, find_the_flaw, numbered
from knnlab.questions.question import Question, family


@family(translatable("Folds and neighbours"), lesson=4, section=2)
def training_rows(rng: Random) -> Question | None:
    folds, k = rng.choice([4, 5, 6, 8, 10]), rng.choice([3, 7, 9, 15])
    n = lcm(folds, k) * rng.randint(3, 9)
    size = n // folds
    if size == k:  # two mistakes would give one number
        return None
    text = tr(
        "We test kNN with k = {k} by {folds}-fold cross-validation, on a table of {n} rows. The "
        "folds are of equal size. How many training rows does each round have?",
        k=k,
        folds=folds,
        n=n,
    )
    wrong = {
        n - n // k: tr("That cuts the table into k folds. The k of kNN counts neighbours."),
        size: tr("That is the fold that is held out. All the other folds train."),
        n: tr("The held-out fold must not be among the training rows."),
        n - 1: tr("That is leave-one-out. Here a whole fold is held out."),
        n - 2 * size: tr("Each round holds out one fold, not two."),
        k: tr("Only k rows vote on a query, but they are chosen from all the training rows."),
    }
    steps = [
        tr("A fold has {n} / {folds} = {size} rows.", n=n, folds=folds, size=size),
        tr("The other folds train: {n} - {size} = {rest} rows.", n=n, size=size, rest=n - size),
    ]
    return Question(text, n - size, wrong, steps)


@family(translatable("A table of folds"), lesson=4, section=2)
def table_of_folds(rng: Random) -> Question:
    sizes = rng.sample([10, 10, 20, 40, 50], 4)
    right = [rng.randint(size // 5, size) for size in sizes]
    scores = [r / size for r, size in zip(right, sizes, strict=True)]
    answer = sum(right) / sum(sizes)
    text = tr(
        "The table gives the results of a cross-validation with unequal folds. What share of all "
        "the held-out predictions is right, from 0 to 1?"
    )
    wrong = {
        fmean(scores): tr("That is the mean of the folds' scores. Large folds must count more."),
        1 - answer: tr("That is the error: the share of predictions that are wrong."),
        max(scores): tr("That is the best fold alone. Every fold counts."),
        min(scores): tr("That is the worst fold alone. Every fold counts."),
    }
    steps = [
        tr("The right predictions number {sum} = {n}.", sum=added(right), n=sum(right)),
        f"{sum(right)} / ({added(sizes)}) = {answer:.2f}",
    ]
    table = numbered(tr("Fold"), {tr("Rows held out"): sizes, tr("Right predictions"): right})
    return Question(text, answer, wrong, steps, decimals=2, table=table)


@family(translatable("Balanced accuracy"), lesson=4, section=4)
def balanced_accuracy(rng: Random) -> Question:
    sizes, matrix = rng.sample([10, 20, 50], 3), []
    for i, size in enumerate(sizes):
        right = rng.randint(size // 10, size)
        mistaken = rng.randint(0, size - right)
        matrix.append([mistaken, size - right - mistaken])
        matrix[i].insert(i, right)
    recalls = [matrix[i][i] / sizes[i] for i in range(3)]
    precisions = [matrix[i][i] / sum(line[i] for line in matrix) for i in range(3)]
    answer, accuracy = fmean(recalls), sum(matrix[i][i] for i in range(3)) / sum(sizes)
    text = tr("What is the balanced accuracy of this confusion matrix, as a share from 0 to 1?")
    wrong = {
        accuracy: tr("That is the plain accuracy, in which a large class counts for more."),
        fmean(precisions): tr("Divide by the rows that are in a class, not those predicted as it."),
        sum(recalls): tr("That is the sum. Divide it to get the mean."),
        min(recalls): tr("That is the recall of one class. Take the mean of all three."),
        1 - answer: tr("That counts the mistakes. The right answers are on the diagonal."),
    }
    fractions = [f"{matrix[i][i]} / {sizes[i]} = {recalls[i]:.2f}" for i in range(3)]
    steps = [
        tr("The recalls are {recalls}.", recalls=with_commas(fractions)),
        tr("Their mean is {mean:.2f}.", mean=answer),
    ]
    heading = [tr("True class"), *[tr("Predicted {label}", label=label) for label in "ABC"]]
    table: list[list] = [heading, *[["ABC"[i], *matrix[i]] for i in range(3)]]
    return Question(text, answer, wrong, steps, decimals=2, table=table)


@family(translatable("Find the leak"), lesson=4, section=5)
def flaw_in_preparing(rng: Random) -> Question:
    selecting = (
        tr("Before cutting the folds, we changed every mass from grams to kilograms."),
        tr("Before cutting the folds, we kept the 20 features most related to the label."),
        tr("A step may come before the folds only if it learns nothing from the rows."),
    )
    imputing = (
        tr("For each test fold, we filled missing values with the training rows' median."),
        tr("For each test fold, we filled missing values with the whole table's median."),
        tr("A median must be learnt without the held-out rows, or they leak into the model."),
    )
    scaling = (
        tr("We standardised the held-out rows with the training rows' mean and spread."),
        tr("We standardised the whole table once, and then cut it into ten folds."),
        tr("Scaling learns from data, so it must learn from each round's training rows alone."),
    )
    binning = (
        tr("In each round, we cut a feature into bins with edges from the training rows."),
        tr("In each round, we cut a feature into bins with edges from the whole table."),
        tr("Edges are learnt from data, so the held-out rows must have no part in them."),
    )
    copying = (
        tr("To help a rare class, we made copies of its rows in each round's training part."),
        tr("To help a rare class, we made copies of its rows, and then cut random folds."),
        tr("A held-out row must have no copy among the training rows, or it votes for itself."),
    )
    return find_the_flaw(rng, selecting, imputing, scaling, binning, copying)


@family(translatable("An honest score"), lesson=4, section=6)
def flaw_in_testing(rng: Random) -> Question:
    folds = (
        tr("The file is sorted by class. We dealt its rows into ten stratified folds."),
        tr("The file is sorted by class. Our folds are ten consecutive blocks of it."),
        tr("Each fold needs its share of each class. In a sorted file, a block of rows lacks it."),
    )
    choice = (
        tr("We chose among 15 values of k on inner folds, and report the outer folds' score."),
        tr("We cross-validated 15 values of k, and expect the top score on new rows too."),
        tr("A score that chose k was picked for being high. Report one that took no part."),
    )
    seeds = (
        tr("We ran the test with 20 seeds, and report the mean score as typical."),
        tr("We ran the test with 20 seeds, and report the highest score as typical."),
        tr("Luck cancels in a mean, but the highest of many scores has an optimistic bias."),
    )
    test_set = (
        tr("We chose k on a validation set, and report its score on a separate test set."),
        tr("We chose k on the test set, and report its score on that same test set."),
        tr("Rows that helped to choose k cannot also give an honest score."),
    )
    training = (
        tr("To estimate how well k = 1 will do on new rows, we scored it on held-out rows."),
        tr("To estimate how well k = 1 will do on new rows, we scored it on the training rows."),
        tr("A training row is its own nearest neighbour. Only held-out rows stand for new ones."),
    )
    return find_the_flaw(rng, folds, choice, seeds, test_set, training)
