"""The teacher's pages: the class's summary, and the written answers by question."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import ceil
from statistics import fmean, median

from knnlab.labs.findings_text import from_checks
from knnlab.messages import translatable
from knnteach.cells import handout_cells
from knnteach.intake.written import ELSEWHERE, WrittenAnswer
from knnteach.outcomes import Answer, Pair
from knnteach.pages import render
from knnteach.pages.feedback import comment_on
from knnteach.pages.work import drawn_text
from knnteach.record.model import Attempt, Record
from knnteach.record.roster import Student, grouped
from knnteach.resolve.grade import Grade, Status, current_attempts
from knnteach.resolve.notes import describe_change, describe_documents
from knnteach.source import Source, Task
from knnteach.source.headings import HEADING
from knnteach.wording import describe_confinement

HARD = 70  # per cent of an exercise's marks, below which a class found it hard
MOST_BARS = 25
MOST_MISTAKES = 15
MOST_PAIRS = 100  # shown side by side; the rest are listed
ADVICE = {
    Status.DUPLICATE: translatable(
        "Give all but one of her files to nobody in owners.csv, or take them out of their folder."
    ),
    Status.UNKNOWN_SENDER: translatable(
        "Download the work and the sheet again, or use owners.csv."
    ),
    Status.NO_ID: translatable("Say whose it is in owners.csv."),
    Status.NOT_ON_ROSTER: translatable("Say whose it is in owners.csv, or add her to the roster."),
    Status.FROM_SENDER: translatable(
        "It counts for the student whose account, id or name is in the file's path."
    ),
}


@dataclass(frozen=True)
class Share:
    """How some students did in an exercise. They `earned` that per cent of its marks."""

    task: Task
    earned: int
    blank: int
    students: int


def missing_students(grades: list[Grade], record: Record) -> list[Student]:
    heard_from = {student for grade in grades if grade.is_current for student in grade.claimants}
    return [record.roster.student(one) for one in record.roster.names if one not in heard_from]


def summary_page(
    grades: list[Grade], source: Source, missing: list[Student], pairs: list[Pair], notes: list[str]
) -> bytes:
    """Return who needs help and with what, then scores, doubts, mistakes and similar work."""
    current = current_attempts(grades)
    scored = [one for one in grades if one.is_current and one.result.score is not None]
    graded = [grade for grade in scored if not grade.held]
    scores = [grade.result.score or 0 for grade in graded]
    return render(
        "summary.html",
        graded=len(current_attempts(scored)),
        struggling=_struggling(grades, source),
        missing=missing,
        hard=_hard_exercises(graded, source),
        HARD=HARD,
        blanks=_blanks,
        source=source,
        current=current,
        scores=scores,
        median=median(scores) if scores else None,
        spread=_spread(scores, source.max_score),
        shares=_shares(graded, source),
        mistakes=_mistakes(graded).most_common(MOST_MISTAKES),
        flagged=sorted(filter(_needs_a_look, current), key=lambda grade: not grade.held),
        advice=ADVICE,
        pairs=pairs[:MOST_PAIRS],
        further_pairs=pairs[MOST_PAIRS:],
        grade_of={grade.name: grade for grade in current},
        notes=[*notes, *filter(None, [describe_confinement(one.result for one in current)])],
    )


def _struggling(grades: list[Grade], source: Source) -> list[Grade]:
    """Return the grades below half of the exercises' marks, by class, with the lowest first."""
    scores = {grade: grade.unadjusted(written=False) for grade in grades if grade.is_current}
    low = [one for one, n in scores.items() if n is not None and n < source.max_score / 2]
    return sorted(low, key=lambda one: (one.who.section, scores[one], one.student))


def _hard_exercises(graded: list[Grade], source: Source) -> list[tuple[str, Share]]:
    sections = grouped(graded, lambda grade: [grade.who.section])
    return [
        (section, share)
        for section in sorted(sections)
        for share in sorted(_shares(sections[section], source), key=lambda share: share.earned)
        if share.earned < HARD
    ]


def _blanks(answers: Iterable[Answer]) -> int:
    return sum(map(_is_blank, answers))


def _is_blank(answer: Answer) -> bool:
    """Say whether its cell is as it was handed out, or nothing in the notebook defines it."""
    kinds = [finding.kind for finding in answer.diagnosis.findings]
    return answer.diagnosis.fault == "blank" or kinds == ["undefined"]


def _needs_a_look(grade: Grade) -> bool:
    return bool(
        grade.held or grade.result.problem or grade.result.remarks or ADVICE.keys() & grade.statuses
    )


def _spread(scores: list[float], most: float) -> dict[int, int]:
    """Count the scores from each whole mark up to the next, or in wider steps if there are many."""
    step = max(ceil(most / MOST_BARS), 1)
    counts = Counter(int(score // step) * step for score in scores)
    return {start: counts[start] for start in range(0, int(most) + 1, step)}


def _shares(graded: list[Grade], source: Source) -> list[Share]:
    shares = []
    for name, task in source.tasks.items():
        answers = [grade.result.answers[name] for grade in graded if name in grade.result.answers]
        if answers and task.marks:
            earned = round(100 * fmean(answer.marks for answer in answers) / task.marks)
            shares.append(Share(task, earned, _blanks(answers), len(answers)))
    return shares


def _mistakes(graded: list[Grade]) -> Counter[tuple[str, str]]:
    """Count each named mistake, and each way of failing where none is named. A blank is neither."""
    counts: Counter[tuple[str, str]] = Counter()
    for grade in graded:
        for name, answer in grade.result.answers.items():
            if answer.diagnosis.fault and not _is_blank(answer):
                hints = [*map(from_checks, answer.diagnosis.hints)] or [comment_on(answer)[0]]
                counts.update((name, hint) for hint in hints)
    return counts


def written_page(
    grades: list[Grade], source: Source, answers: Mapping[Attempt, dict[str, WrittenAnswer]]
) -> bytes:
    """Return every answer to the first question, then to the second, and so on."""
    current = current_attempts(grades)
    shown = {one: answers.get(one.attempt) or _as_recorded(one.attempt) for one in current}
    return render(
        "written.html",
        source=source,
        asked={cell.id: HEADING.sub("", cell.text, 1) for cell in handout_cells(source)},
        answers=shown,
        describe_change=describe_change,
        describe_documents=describe_documents,
        drawn_text=drawn_text,
    )


def _as_recorded(attempt: Attempt) -> dict[str, WrittenAnswer]:
    answers = {name: WrittenAnswer(words.text) for name, words in attempt.written.items()}
    return answers | {ELSEWHERE: WrittenAnswer()}
