"""A question, and the family that draws it with fresh numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any

from knnlab.messages import tr

N_OPTIONS = 4
MOST_DRAWS = 10_000


@dataclass(frozen=True)
class Question:
    """One draw of a family. All of its text is plain, and in the user's language.

    The `answer` is a number, to be given to `decimals` places, or else the words of an option.
    `wrong` gives each answer that a misconception leads to, with the reply to it. `steps` is the
    worked solution, at one mark a step. A `table`'s first row is its heading.
    """

    text: str
    answer: float | str
    wrong: dict[Any, str]
    steps: list[str]
    decimals: int = 0
    table: list[list[Any]] = field(default_factory=list)
    figure: Any = None

    @property
    def is_number(self) -> bool:
        return not isinstance(self.answer, str)

    @property
    def tolerance(self) -> float:
        """How far a typed number may be from the answer."""
        return 10.0**-self.decimals if self.decimals else 0.0

    def written(self, answer: float | str) -> str:
        """Return an answer as an option shows it."""
        return answer if isinstance(answer, str) else f"{answer:.{self.decimals}f}"

    def options(self, rng: Random) -> list[Any]:
        """Return the answer and three wrong ones, in a random order."""
        options = [self.answer, *rng.sample(list(self.wrong), N_OPTIONS - 1)]
        return rng.sample(options, N_OPTIONS)

    def picture(self) -> bytes | None:
        """Return the figure as a PNG file, if there is one."""
        return self.figure and self.figure.png()


@dataclass(frozen=True)
class Family:
    """A kind of question. Its `generator` returns None to be called again."""

    name: str
    title: str  # in English, to be given to `tr`
    lesson: int
    section: int
    generator: Callable[[Random], Question | None]

    def draw(self, rng: Random) -> Question:
        for _ in range(MOST_DRAWS):
            if question := self.generator(rng):
                return question
        raise ValueError(tr("{name} drew no question in {n} tries.", name=self.name, n=MOST_DRAWS))
