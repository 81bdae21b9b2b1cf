"""Questions on baselines, margins of error and differences."""

from math import sqrt
from random import Random

from knnlab.messages import listing, tr, translatable
from knnlab.questions.families.parts import find_the_flaw, shuffled
from knnlab.questions.question import Question, family

# Student's t for 95% confidence, by the number of folds. With ten folds the margin is nearly equal
# to the standard deviation, so a student who confused the two would be marked right.
STUDENTS_T = {4: 3.182, 5: 2.776, 6: 2.571}


@family(translatable("Gain over the baseline"), lesson=5, section=2)
def gain(rng: Random) -> Question:
    largest, smallest = rng.randrange(50, 81, 5), rng.randint(3, 9)
    counts = shuffled([largest, smallest, 100 - largest - smallest], rng)
    right = rng.randint(largest + 3, 97)
    accuracy, baseline = right / 100, largest / 100
    answer = (accuracy - baseline) / (1 - baseline)
    text = tr(
        "A table's three classes have {counts} rows. In cross-validation, kNN is right on {n} "
        "rows. The baseline always predicts the largest class. What share of the baseline's "
        "mistakes does kNN avoid, from 0 to 1?",
        counts=listing(counts),
        n=right,
    )
    wrong = {
        accuracy: tr("That is the accuracy. Whether it is good depends on the baseline."),
        (accuracy - 1 / 3) / (2 / 3): tr("The baseline is the commonest class's share, not 1/3."),
        accuracy - baseline: tr("That is the lead. Divide it by the baseline's error."),
        accuracy / baseline - 1: tr("Divide by the baseline's error, not by its accuracy."),
        1 - answer: tr("That is the share of the baseline's mistakes that remain."),
    }
    steps = [
        tr("The commonest class gives a baseline of {baseline:.2f}.", baseline=baseline),
        f"({accuracy:.2f} - {baseline:.2f}) / (1 - {baseline:.2f}) = {answer:.2f}",
    ]
    return Question(text, answer, wrong, steps, decimals=2)


@family(translatable("The margin of error"), lesson=5, section=3)
def margin_of_error(rng: Random) -> Question:
    score, s, n = rng.randint(60, 75) / 100, rng.randint(5, 10) / 100, rng.choice([*STUDENTS_T])
    t, error = STUDENTS_T[n], s * sqrt(1 / n + 1 / (n - 1))
    answer = t * error
    text = tr(
        "The accuracies of {n} equal folds have a mean of {score:.2f} and a standard deviation of "
        "s = {s:.2f}. The corrected standard error is s × √(1 / folds + r), where r is one "
        "round's test rows divided by its training rows. With t = {t}, what is the margin of "
        "error, which is half the width of the confidence interval?",
        n=n,
        score=score,
        s=s,
        t=t,
    )
    wrong = {
        t * s / sqrt(n): tr("That leaves out r, as if the folds were separate tests."),
        error: tr("That is the standard error. Multiply it by t."),
        t * error**2 / s: tr("That leaves out the square root."),
        s: tr("That is the spread of single folds. Work out the standard error of their mean."),
        t * s: tr("That is the margin of one fold. The mean of the folds is steadier."),
        2 * answer: tr("That is the width of the confidence interval. The margin is half of it."),
        score + answer: tr("That is the top of the confidence interval, not the margin."),
        error / n: tr("The formula already allows for the number of folds. Do not divide again."),
    }
    steps = [
        tr("Here r = 1/{rest}, so the standard error is {error:.4f}.", rest=n - 1, error=error),
        f"{t} × {error:.4f} = {answer:.2f}",
    ]
    return Question(text, answer, wrong, steps, decimals=2)


@family(translatable("What a comparison shows"), lesson=5, section=4)
def flaw_in_comparing(rng: Random) -> Question:
    small, large = rng.randint(1, 9) / 1000, rng.randint(30, 70) / 100
    lead = translatable(
        "Scaling gained 3 points, with p = {p}. That is good evidence that it helps."
    )
    winner = (
        tr(lead, p=small),
        tr(lead, p=large),
        tr("A higher score is evidence only if luck would rarely give it: p below 0.05."),
    )
    equal = (
        tr("A test of two accuracies gave p = {p}. So they were not shown to differ.", p=large),
        tr("A test of two accuracies gave p = {p}. So they were shown to be equal.", p=large),
        tr("A large p means that no difference was shown. There may just be too few rows."),
    )
    score = translatable(
        "The largest class has {n}% of the rows. kNN gets 90% of the held-out rows right, which "
        "is far above the baseline."
    )
    baseline = (
        tr(score, n=rng.randint(25, 40)),
        tr(score, n=rng.randint(90, 92)),
        tr("A score is good only if it is well above the baseline, the largest class's share."),
    )
    size = (
        tr("A gain in accuracy had p = 0.001. Even so, it may be too small to matter."),
        tr("A gain in accuracy had p = 0.001. So it must be large enough to matter."),
        tr("A small p is evidence that there is a difference, not that it is large."),
    )
    many = (
        tr("We compared 40 pairs of methods. The smallest p was 0.04, which could well be luck."),
        tr("We compared 40 pairs of methods. The smallest p was 0.04, which can hardly be luck."),
        tr("Many tests give luck many chances, so their p-values need a correction."),
    )
    return find_the_flaw(rng, winner, equal, baseline, size, many)
