"""Questions on kd-trees and editing."""

from math import hypot
from random import Random
from statistics import fmean, median

from knnlab.messages import tr, translatable, with_commas
from knnlab.questions.families.parts import find_the_flaw, numbered, shuffled, two_findings
from knnlab.questions.figure import Figure
from knnlab.questions.question import Question, family


@family(translatable("Building a kd-tree"), lesson=7, section=1)
def kd_tree_cuts(rng: Random) -> Question | None:
    columns = {name: rng.sample(range(1, 20), 8) for name in ("x1", "x2")}
    rows, cuts = list(range(8)), []
    for _ in range(2):
        part = {name: sorted(column[row] for row in rows) for name, column in columns.items()}
        spans = {name: values[-1] - values[0] for name, values in part.items()}
        if spans["x1"] == spans["x2"]:
            return None
        narrow, wide = sorted(spans, key=spans.__getitem__)
        cuts.append((wide, median(part[wide])))
        rows = [row for row in rows if columns[wide][row] < cuts[-1][1]]
    (first, value), (_, answer) = cuts
    text = tr(
        "A kd-tree cuts each part on the feature with the largest range (maximum - minimum) in "
        "that part. The cut lies halfway between the two middle values. The first cut divides "
        "these rows into a low half and a high half. At what value is the low half then cut?"
    )
    wrong = {
        median(part[narrow]): tr("That cuts the feature with the smaller range in the low half."),
        value: tr("That is the first cut. Now cut the low half."),
        (part[wide][0] + part[wide][-1]) / 2: tr("That halves the range, not the rows."),
        fmean(part[wide]): tr("That is the mean. Use the two middle values."),
        part[wide][2]: tr("That is one of the two middle values. Cut halfway between them."),
    }
    steps = [
        tr("The first cut is at {x} = {value:.1f}.", x=first, value=value),
        tr("The low half is widest in {x}, with {values}.", x=wide, values=with_commas(part[wide])),
        f"({part[wide][1]} + {part[wide][2]}) / 2 = {answer:.1f}",
    ]
    return Question(text, answer, wrong, steps, decimals=1, table=numbered(tr("Row"), columns))


@family(translatable("Backtracking"), lesson=7, section=1)
def backtracking(rng: Random) -> Question:
    x, y, grid = rng.randint(5, 6), rng.randint(5, 6), list(range(12))
    across, up = shuffled([rng.randint(1, 3), rng.randint(1, 2)], rng)
    radius, (right, above) = hypot(across, up), rng.choices([-1, 1], k=2)
    truth = rng.random() < 0.5, rng.random() < 0.5
    a, b = (
        rng.choice([gap for gap in range(1, 5) if (gap < radius) == crosses]) for crosses in truth
    )
    cut_x, cut_y = x + right * a, y + above * b
    rows = [(x - right * across, y - above * up), (x - right * (across + 1), y - above * (up + 2))]
    lines = [[(cut_x, 0), (cut_x, 11)], [(cut_x, cut_y), (0 if right > 0 else 11, cut_y)]]
    text = tr(
        "A kd-tree looks for the row nearest to the cross, by Euclidean distance. The thick lines "
        "are its cuts. So far it has measured only the query's leaf, whose rows are the two "
        "circles. Beyond which cuts could there be a nearer row?"
    )
    options = {
        (False, False): tr("Beyond neither cut."),
        (True, False): tr("Only beyond the vertical cut."),
        (False, True): tr("Only beyond the horizontal cut."),
        (True, True): tr("Beyond both cuts."),
    }
    verdicts = {
        True: translatable(
            "The cut {x} = {cut} is {gap} away, less than the best distance, {d:.2f}."
        ),
        False: translatable(
            "The cut {x} = {cut} is {gap} away, more than the best distance, {d:.2f}."
        ),
    }
    reasons = [
        tr(verdicts[truth[0]], x="x1", cut=cut_x, gap=a, d=radius),
        tr(verdicts[truth[1]], x="x2", cut=cut_y, gap=b, d=radius),
    ]
    figure = Figure(grid, grid, rows, crosses=[(x, y)], lines=lines)
    return Question(text, *two_findings(options, truth, reasons), figure=figure)


@family(translatable("Faster, but still right?"), lesson=7, section=1)
def flaw_in_speeding_up(rng: Random) -> Question:
    tree = translatable(
        "Our 10,000 rows have {n} independent features, so a kd-tree skips most rows."
    )
    dimension = (
        tr(tree, n=rng.randint(2, 3)),
        tr(tree, n=100 * rng.randint(2, 5)),
        tr("A kd-tree skips most rows with a few features. With many, it visits nearly all."),
    )
    exact = (
        tr("Our kd-tree crosses each cut that is nearer than the best row, so it is exact."),
        tr("Our kd-tree measures every row in the query's own leaf and stops, so it is exact."),
        tr("The nearest row may lie just across a cut, so an exact search must backtrack."),
    )
    editing = (
        tr("In each round, we removed the training rows that other training rows outvote."),
        tr("We removed the rows that their neighbours outvote, and then cut the folds."),
        tr("Editing reads the labels. It must not remove hard rows from the test folds."),
    )
    time = (
        tr("Our kd-tree measures fewer distances than brute force. Yet it may be slower."),
        tr("Our kd-tree measures fewer distances than brute force. So it must be faster."),
        tr("Fewer distances do not always mean less time. Walking through a tree takes time too."),
    )
    root = (
        tr("We left the square root out of the Euclidean distance. The nearest row is the same."),
        tr("We left the square root out of the Euclidean distance. The nearest row may change."),
        tr("The row with the smallest squared distance is also the nearest."),
    )
    return find_the_flaw(rng, dimension, exact, editing, time, root)
