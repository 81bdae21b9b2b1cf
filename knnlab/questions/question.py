"""A question, and the family that draws it with fresh numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from knnlab.messages import tr
from knnlab.questions.figure import Figure

N_OPTIONS = 4
MOST_DRAWS = 10_000
MOST_DRAWS_FOR_RANK = 500


@dataclass(frozen=True)
class Question:
    """One draw of a family. All of its text is plain, and in the user's language.

    The `answer` is a number, to be given to `decimals` places, or else the words of an option.
    `wrong` gives each answer that a misconception leads to, with the reply to it, the most telling
    first. `steps` is the worked solution, at one mark a step. A `table`'s first row is its heading.
    """

    text: str
    answer: float | str
    wrong: dict[Any, str]
    steps: list[str]
    decimals: int = 0
    table: list[list[Any]] = field(default_factory=list)
    figure: Figure | None = None

    def __post_init__(self) -> None:
        if self.is_number and not self.decimals and round(float(self.answer), 9) % 1:
            raise ValueError(
                tr("The answer {n} is not whole. Give the question decimals=.", n=self.answer)
            )

    @property
    def is_number(self) -> bool:
        return not isinstance(self.answer, str)

    @property
    def tolerance(self) -> float:
        """How far a typed number may be from the answer."""
        return 10.0**-self.decimals if self.decimals else 0.0

    def written(self, answer: float | str) -> str:
        """Return an answer as an option shows it."""
        return answer if isinstance(answer, str) else f"{answer:z.{self.decimals}f}"

    def options(self, rng: Random) -> list[Any]:
        """Return the answer and the first three wrong ones, in a random order."""
        return rng.sample([self.answer, *self.wrong][:N_OPTIONS], N_OPTIONS)

    def picture(self) -> bytes | None:
        """Return the figure as a PNG file, if there is one."""
        return self.figure.png() if self.figure else None


Generator = Callable[[Random], Question | None]


@dataclass(frozen=True)
class Family:
    """A kind of question. Its `generator` returns None to be called again."""

    name: str
    title: str  # in English, to be given to `tr`
    lesson: int
    section: int
    generator: Generator

    def draw(self, rng: Random) -> Question:
        """Return a question whose answer is as likely to be the least option as any other."""
        rank = rng.randrange(N_OPTIONS)
        for n_draws in range(MOST_DRAWS):
            question = self.generator(rng)
            if question and question.is_number:
                # A teacher's own family may have too few wrong answers on one side for this rank.
                question = with_fair_options(question, rank, n_draws < MOST_DRAWS_FOR_RANK)
            if question and len(question.wrong) >= N_OPTIONS - 1:
                return question
        raise ValueError(
            tr(
                "{name} drew no question in {n} tries. It must give three wrong answers that are "
                "well apart from the right one and from each other.",
                name=self.name,
                n=MOST_DRAWS,
            )
        )


def family(title: str, lesson: int, section: int) -> Callable[[Generator], Family]:
    """Make a generator into a family of the same name."""
    return lambda generator: Family(generator.__name__, title, lesson, section, generator)


def with_fair_options(question: Question, rank: int, needs_rank: bool) -> Question | None:
    """Return the question with its numbers well apart, and `rank` options below its answer.

    Return None if a misconception gives the answer too, or if the answer could round either way.
    """
    answer, scale = float(question.answer), 10**question.decimals
    gap = 3 if question.decimals else 1  # in the last place, so that no two tolerances overlap

    def is_near(a: float, b: float) -> bool:
        return abs(a - b) * scale < gap - 1e-6

    if abs(answer * scale % 1 - 0.5) < 1e-6 or any(is_near(x, answer) for x in question.wrong):
        return None
    apart: list[float] = []
    for number in question.wrong:
        if not any(is_near(number, earlier) for earlier in apart):
            apart.append(number)
    below = [number for number in apart if number < answer][:rank]
    above = [number for number in apart if number > answer][: N_OPTIONS - 1 - rank]
    if needs_rank and len(below + above) < N_OPTIONS - 1:
        return None
    return replace(question, wrong={x: question.wrong[x] for x in below + above + apart})
