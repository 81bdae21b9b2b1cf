"""Find pairs of submissions that are more alike than chance explains. This changes no mark."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from knnteach.cells import Cell, handout_cells, handout_for
from knnteach.chance import Scale, bits_needed, surprise
from knnteach.intake.written import find_answers
from knnteach.outcomes import Evidence, Likeness, Pair
from knnteach.phrases import name_phrases, prose_phrases, shape_phrases
from knnteach.running.statements import statements_of, support
from knnteach.source import Source

# Set by benchmarks/similarity.py, so that independent answers stay well short of being shown.
PHRASE_KINDS: dict[Likeness, dict[Callable[[str], set[int]], Scale]] = {
    Likeness.CODE: {shape_phrases: Scale(5, 0.35, 2), name_phrases: Scale(15, 0.3, 3)},
    Likeness.PROSE: {prose_phrases: Scale(5, 0.1, 1)},
}
MOST_PARTNERS = 3  # a ring of copies is then shown in few pairs, with every member
LONGEST_ANSWER = 20_000
ID_LINE = re.compile(r"(?m)^student_id *=.*")

Ranked = tuple[float, Pair]


@dataclass(frozen=True)
class Phrases:
    """The answers to a part, split into one kind of phrase. The handout's phrases are left out."""

    scale: Scale
    published: set[int]
    students: list[set[int]]

    def bits_of_published(self, student: int) -> float:
        shared = self.students[student] & self.published
        return float(self.scale.bits(len(shared), len(self.published)))

    def bits_of_a_copy(self, student: int) -> float:
        size = len(self.students[student])
        return float(self.scale.bits(size, size))


@dataclass(frozen=True)
class Part:
    """One exercise or question, with the published answer and each student's."""

    kind: Likeness
    title: str
    published: str
    texts: list[str]
    phrasings: list[Phrases]

    def evidence(self, first: int, second: int, kind: Likeness | None = None) -> Evidence:
        return Evidence(kind or self.kind, self.title, self.texts[first], self.texts[second])


def similar_pairs(source: Source, notebooks: Mapping[str, list[Cell]]) -> list[Pair]:
    """Return the pairs, with the strongest evidence first."""
    names, parts = list(notebooks), _parts(source, list(notebooks.values()))
    found = _take_out_published(names, parts)
    copies, originals = _copies(names, parts)
    found += [*copies, *_alike(names, parts, originals)]
    return [pair for _, pair in sorted(found, key=lambda ranked: -ranked[0])]


def _parts(source: Source, notebooks: list[list[Cell]]) -> list[Part]:
    editions, titled = source.editions.values(), source.translated
    handout = [cell for edition in editions for cell in handout_cells(edition)]
    given_code = {statement.code for statement in statements_of(handout)}
    given = {Likeness.CODE: given_code, Likeness.PROSE: {cell.text for cell in handout}}

    def part(kind: Likeness, title: str, published: str, texts: list[str]) -> Part:
        texts, phrasings = [text[:LONGEST_ANSWER] for text in texts], []
        for split, scale in PHRASE_KINDS[kind].items():
            handed_out = set().union(*map(split, given[kind]))
            phrases = {text: split(text) - handed_out for text in {published, *texts}}
            phrasings.append(Phrases(scale, phrases[published], [phrases[text] for text in texts]))
        return Part(kind, title, published, texts, phrasings)

    solutions = [Cell(0, "", "code", task.code) for task in source.tasks.values()]
    right, *code = [_code(cells, source, given_code) for cells in [solutions, *notebooks]]
    questions = {name: question.cells for name, question in source.questions.items()}
    prose = [find_answers(cells, handout_for(cells, source), questions, {}) for cells in notebooks]
    parts = [
        part(Likeness.CODE, task.title, right[name], [answers[name] for answers in code])
        for name, task in titled.tasks.items()
    ]
    for name, question in titled.questions.items():
        texts = [hers[name].text for hers in prose]
        models = dict.fromkeys(edition.questions[name].model_answer for edition in editions)
        parts.append(part(Likeness.PROSE, question.title, "\n\n".join(models), texts))
    return parts


def _code(cells: list[Cell], source: Source, given: set[str]) -> dict[str, str]:
    """Return each answer with its helpers. One that serves several answers goes to the first."""
    short = [cell for cell in cells if len(cell.text) <= LONGEST_ANSWER]
    # Without her id, the first cell is the same as everyone's, and is parsed only once.
    short = [
        replace(c, text=ID_LINE.sub("", c.text)) if "student_id" in c.text else c for c in short
    ]
    statements = [one for one in statements_of(short) if one.code not in given]
    statements = [one for one in statements if source.setup.variable not in one.binds]
    answers = {}
    for name in source.tasks:
        own = dict.fromkeys(support([name], statements))
        answers[name] = "\n".join(statement.code for statement in own)
        statements = [one for one in statements if one not in own]
    return answers


def _take_out_published(names: list[str], parts: list[Part]) -> list[Ranked]:
    """List who has the published answers, and remove those, or all such students would be paired.

    Only length counts here: that many hand in the solution doesn't make it their own.
    """
    found = []
    for at, name in enumerate(names):
        bits = [sum(one.bits_of_published(at) for one in part.phrasings) for part in parts]
        if sum(bits) < bits_needed(len(names)):
            continue
        evidence = [
            Evidence(Likeness.SOLUTION, part.title, part.texts[at], part.published)
            for part, its_bits in zip(parts, bits, strict=True)
            if its_bits
        ]
        found.append((sum(bits), Pair(name, None, tuple(evidence))))
        for one in (one for part in parts for one in part.phrasings):
            one.students[at] = one.students[at] - one.published
    return found


def _copies(names: list[str], parts: list[Part]) -> tuple[list[Ranked], list[int]]:
    """Pair each notebook with the first that has all the same answers, and list those firsts."""
    copies, originals, first_with = [], [], dict[tuple[str, ...], int]()
    for at, name in enumerate(names):
        first = first_with.setdefault(tuple(part.texts[at] for part in parts), at)
        bits = sum(one.bits_of_a_copy(at) for part in parts for one in part.phrasings)
        if first == at or bits < bits_needed(len(names)):
            originals.append(at)
            continue
        evidence = [part.evidence(first, at, Likeness.COPY) for part in parts if part.texts[at]]
        copies.append((np.inf, Pair(names[first], name, tuple(evidence))))
    return copies, originals


def _alike(names: list[str], parts: list[Part], among: list[int]) -> Iterator[Ranked]:
    if len(among) < 2:
        return
    by_part = [
        surprise([([one.students[at] for at in among], one.scale) for one in part.phrasings])
        for part in parts
    ]
    total = sum(by_part[1:], by_part[0]).tocoo()
    strong = np.flatnonzero(total.data >= bits_needed(len(names)))
    shown = Counter[int]()
    for entry in strong[np.argsort(-total.data[strong], kind="stable")]:
        row, column = total.row[entry], total.col[entry]
        first, second = among[row], among[column]
        if min(shown[first], shown[second]) < MOST_PARTNERS:
            shown.update([first, second])
            alike = [part for part, bits in zip(parts, by_part, strict=True) if bits[row, column]]
            evidence = tuple(part.evidence(first, second) for part in alike)
            yield total.data[entry], Pair(names[first], names[second], evidence)
