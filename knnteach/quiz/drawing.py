"""Choose the families of a paper, and draw the questions of its versions and of the banks."""

from dataclasses import dataclass
from random import Random
from string import ascii_uppercase
from typing import Any

from knnlab.messages import ntr, sentences, tr
from knnlab.questions.question import N_OPTIONS, Family, Question

MINUTES_PER_MARK = 2
BANK_VARIANTS = 20
DRAWS_PER_VARIANT = 10  # after so many draws, a family has few new variants left


@dataclass(frozen=True)
class Variant:
    """A question, with its options in the order in which they are shown."""

    family: Family
    question: Question
    options: list[Any]

    @property
    def marks(self) -> int:
        return len(self.question.steps)

    @property
    def prompt(self) -> str:
        """The text, where a number has to be written out and not chosen."""
        places = self.question.decimals
        precision = ntr("Give {n} decimal place.", "Give {n} decimal places.", places)
        return sentences(self.question.text, precision if places else "")

    @property
    def lettered(self) -> dict[str, Any]:
        return dict(zip(ascii_uppercase, self.options, strict=False))

    @property
    def letter(self) -> str:
        """The letter of the right option."""
        return ascii_uppercase[self.options.index(self.question.answer)]

    @property
    def folders(self) -> list[str]:
        """The path to its family in a platform's bank."""
        return ["kNN", tr("Lesson {lesson}", lesson=self.family.lesson), tr(self.family.title)]


@dataclass(frozen=True)
class Exam:
    """The versions of a paper, by their letters, and each family's other variants."""

    minutes: int
    papers: dict[str, list[Variant]]
    bank: list[list[Variant]]


def draw_exam(families: list[Family], minutes: int, n_versions: int, seed: int) -> Exam:
    """Draw an exam. It is shorter than `minutes` if all the families together are."""
    rngs = {family.name: Random(f"{seed}/{family.name}") for family in families}
    pools = [_pool(family, BANK_VARIANTS + n_versions, rngs[family.name]) for family in families]
    minutes = min(minutes, MINUTES_PER_MARK * sum(pool[0].marks for pool in pools))
    rng = Random(seed)
    slots = [_versions(pool, n_versions, rng) for pool in _spread(pools, minutes, rng)]
    papers = {ascii_uppercase[n]: [slot[n] for slot in slots] for n in range(n_versions)}
    printed = {id(variant.question) for slot in slots for variant in slot}
    unprinted = [[one for one in pool if id(one.question) not in printed] for pool in pools]
    return Exam(minutes, papers, [pool[:BANK_VARIANTS] for pool in unprinted if pool])


def _pool(family: Family, size: int, rng: Random) -> list[Variant]:
    """Return up to `size` variants. Other wrong options alone don't make another variant."""
    found: dict[str, Variant] = {}
    for _ in range(size * DRAWS_PER_VARIANT):
        question = family.draw(rng)
        asked = repr((question.text, question.table, question.figure, question.answer))
        found.setdefault(asked, Variant(family, question, question.options(rng)))
        if len(found) == size:
            break
    if len({variant.marks for variant in found.values()}) > 1:
        raise ValueError(tr("{name} must have as many steps in every draw.", name=family.name))
    return list(found.values())


def _spread(pools: list[list[Variant]], minutes: int, rng: Random) -> list[list[Variant]]:
    """Take a family from each lesson in turn while the time lasts, and put the choices first."""
    waiting, chosen = rng.sample(pools, len(pools)), []
    lessons: list[int] = []
    while waiting := [pool for pool in waiting if pool[0].marks * MINUTES_PER_MARK <= minutes]:
        pool = min(waiting, key=lambda pool: lessons.count(pool[0].family.lesson))
        waiting.remove(pool)
        chosen.append(pool)
        lessons.append(pool[0].family.lesson)
        minutes -= pool[0].marks * MINUTES_PER_MARK
    return sorted(chosen, key=lambda pool: (pool[0].question.is_number, pools.index(pool)))


def _versions(pool: list[Variant], n_versions: int, rng: Random) -> list[Variant]:
    """Return one slot of each version. An answer, or its letter, recurs as late as it can."""
    places = rng.sample(range(N_OPTIONS), N_OPTIONS)
    taken: list[Variant] = []

    def recency(variant: Variant) -> tuple[int, int]:
        questions = [one.question for one in taken]
        alike = [n for n, other in enumerate(questions) if _share_answer(variant.question, other)]
        return max(alike, default=-1), questions.count(variant.question)

    for n in range(n_versions):
        variant = min(pool, key=recency)
        options = [option for option in variant.options if option != variant.question.answer]
        options.insert(places[n % N_OPTIONS], variant.question.answer)
        taken.append(Variant(variant.family, variant.question, options))
    return taken


def _share_answer(one: Question, other: Question) -> bool:
    """Say whether something that is written down could be right for both questions."""
    if isinstance(one.answer, str) or isinstance(other.answer, str):
        return one.answer == other.answer
    return round(abs(one.answer - other.answer), 9) <= one.tolerance + other.tolerance
