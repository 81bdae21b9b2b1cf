"""The families, in the order of the lessons."""

from random import Random

from knnlab.messages import tr, translatable
from knnlab.questions.question import Family, Question


def _folds(rng: Random) -> Question:
    size = rng.randint(11, 40)
    return Question(
        tr("A table has {n} rows. In ten-fold testing, how many train each model?", n=10 * size),
        9 * size,
        {n * size: tr("Each model leaves out one fold.") for n in (1, 5, 10)},
        [tr("Nine folds of {size} rows make {n}.", size=size, n=9 * size)],
    )


FAMILIES = [Family("training_rows", translatable("Rows that train"), 4, 2, _folds)]
