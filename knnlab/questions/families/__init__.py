"""The families, in the order of the lessons. Each lesson has a module."""

from importlib import import_module

from knnlab.questions.question import Family

FAMILIES = [
    value
    for lesson in range(1, 11)
    for value in vars(import_module(f"{__name__}.lesson{lesson}")).values()
    if isinstance(value, Family)
]
