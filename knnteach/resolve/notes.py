"""Tell the teacher what the rules did with his class and his decisions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from knnlab.messages import about, in_quotes, sentences, tr, with_commas, with_detail
from knnteach.record.model import Attempt, Record, Words
from knnteach.record.roster import HAN, grouped
from knnteach.resolve.decisions import Adjustment, Decisions, Mark
from knnteach.resolve.grade import Grade, current_attempts

WORD = re.compile(rf"[{HAN}]\s*|[^\s{HAN}]+\s*")
MOST_WORDS = 20_000  # of an answer, in which to show what changed


def notes_on(grades: list[Grade], record: Record, decisions: Decisions) -> list[str]:
    """Return one note for each kind of finding: a sentence, and the names that it is true of."""
    names = defaultdict(list)
    for sentence, name in [
        *_on_attempts(grades),
        *_on_marks(grades, record, decisions),
        *_on_adjustments(grades, decisions),
    ]:
        names[sentence].append(name)
    return [listed(sentence, dict.fromkeys(some)) for sentence, some in names.items()]


def listed(heading: str, names: Collection[object]) -> str:
    """Return a heading and its names, or nothing if there are none."""
    return about(heading, with_commas(names)) if names else ""


def changed_scores(grades: list[Grade], old_scores: dict[Attempt, float | None]) -> str:
    """Return a note on the work that an earlier run gave another score, if there is any."""
    changes = [
        with_detail(grade.name, f"{old:g} → {new:g}")
        for grade in current_attempts(grades)
        if (old := old_scores.get(grade.attempt)) is not None
        and (new := grade.result.score) is not None
        and new != old
    ]
    return listed(tr("These automatic scores have changed since the last run"), changes)


def _on_attempts(grades: list[Grade]) -> Iterator[tuple[str, str]]:
    for old in sorted(grades, key=lambda grade: -grade.latest.attempt.run):
        names = {"new": old.latest.name, "old": old.name}
        if old.replaced_by and old.attempt.content == old.latest.attempt.content:
            yield tr("The same file twice, which counts once"), tr("{new} and {old}", **names)
        elif old.replaced_by:
            heading = tr("Replaced (to undo it, write nobody beside the first name in owners.csv)")
            yield heading, tr("{new} replaces {old}", **names)
            before, now = old.result.score, old.latest.result.score
            if before is not None and (now is None or now < before):
                yield tr("These earn less than an attempt that they replaced"), old.latest.name
    for same in grouped(current_attempts(grades), _path_and_answers).values():
        if len(same) > 1 and not any(grade.held or grade.is_decided for grade in same):
            heading = tr(
                "The same path and answers under different ids. If an id was corrected, give the "
                "wrong one's submission to nobody in owners.csv"
            )
            yield from ((heading, with_detail(grade.name, grade.student)) for grade in same)


def _path_and_answers(grade: Grade) -> list[tuple[str, ...]]:
    texts = [words.in_one_line for words in grade.attempt.written.values()]
    return [(grade.attempt.path, *texts)] if any(texts) else []


def _on_marks(
    grades: list[Grade], record: Record, decisions: Decisions
) -> Iterator[tuple[str, str]]:
    for grade in current_attempts(grades):
        for question in grade.earlier:
            yield (
                tr("Changed after you marked it, so mark it again"),
                with_detail(grade.name, question),
            )
        for question, mark in grade.marks.items():
            most = record.questions[question]
            if heading := describe_difference(mark):
                yield heading, with_detail(grade.name, question)
            if mark.value is None or mark.out_of in (None, most):
                continue
            change = tr(
                "The maximum of {question} was {old:g}, and is now {new:g}.",
                question=question,
                old=mark.out_of,
                new=most,
            )
            too_high = tr("These marks are now too high, and don't count")
            stand = tr("These marks stand, so check them and their out_of")
            yield sentences(change, too_high if mark.value > most else stand), grade.name
    listed_for = {key: q for one in record.attempts for q in one.keys for key, _ in one.keys[q]}
    for key, mark in decisions.marks.items():
        if mark.is_filled and key not in listed_for:
            yield tr("These keys belong to no answer, so their marks are unused"), mark.place
        elif mark.is_filled and listed_for[key] not in record.questions:
            heading = tr("These sheets have marks for a deleted question, which are unused")
            yield heading, mark.sheet


def _on_adjustments(grades: list[Grade], decisions: Decisions) -> Iterator[tuple[str, str]]:
    counted = [grade for grade in grades if grade.adjustments and not grade.held]
    scored = [one for one in counted if one.unadjusted(written=False) is not None]
    in_effect = {one.place for grade in scored for one in grade.adjustments}
    for adjustment in decisions.adjustments:
        if adjustment.place not in in_effect:
            heading = tr(
                "This changes nothing yet, as the student has no score that counts. To grade her "
                "by hand, add a row with her marks in a column headed total"
            )
            yield heading, with_detail(adjustment.place, adjustment.student)
    for grade in counted:
        total, score = grade.total(), grade.result.score
        if total is not None and round((grade.unadjusted() or 0) + grade.change, 6) != total:
            yield tr("Adjusted to below 0 or above the maximum, and kept within them"), grade.name
        if grade.by_hand is not None and score is not None:
            heading = tr(
                "A total given by hand in adjustments.csv overrides a notebook that has a score. "
                "Remove the row if the notebook is to count"
            )
            earned = score + sum(grade.written_marks.values())
            numbers = {"name": grade.name, "total": grade.by_hand, "earned": earned}
            yield heading, tr("{name} ({total:g} by hand, {earned:g} earned so far)", **numbers)


def describe_difference(mark: Mark) -> str:
    """Say what follows if a sheet and the marking screen differ on an answer."""
    if mark.is_disputed:
        return tr(
            "A sheet and the marking screen differ, so neither counts. Choose in `knnlab mark`, or "
            "clear the sheet's cells"
        )
    typed = mark.typed or mark
    if typed.value not in (None, mark.value) or typed.comment not in ("", mark.comment):
        return tr("You overruled a sheet on the marking screen, so its cells are out of date")
    return ""


def describe_change(before: Words, mark: Mark, now: Words) -> str:
    """Say what an earlier answer was given, and what she has changed since."""
    old, new = (WORD.findall(f"{one.in_one_line} ")[:MOST_WORDS] for one in (before, now))
    edits = [
        " → ".join(in_quotes("".join(words).strip()) for words in (old[a:b], new[c:d]))
        for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
    return sentences(
        tr("This answer has changed."),
        "" if mark.value is None else tr("You gave the earlier one {mark:g}.", mark=mark.value),
        mark.comment and tr('Your comment was "{comment}".', comment=mark.comment),
        tr("Its pictures have changed.") if before.pictures != now.pictures else "",
        tr("What changed: {edits}", edits=with_commas(edits)) if edits else "",
    )


def describe_documents(attempt: Attempt, question: str) -> str:
    """Say where else an answer may be, if it is blank and she sent documents."""
    names = "" if attempt.written[question].text else with_commas(attempt.documents)
    return names and tr("The answer may be in a file that came with it: {names}.", names=names)


def describe_adjustments(adjustments: list[Adjustment]) -> str:
    """Return the reasons, each with its change, as in "two days late (-2); appeal (+1)"."""
    reasons = [(one.reason or tr("adjusted"), describe_amount(one)) for one in adjustments]
    return tr("; ").join(with_detail(reason, change) for reason, change in reasons)


def describe_amount(adjustment: Adjustment) -> str:
    if adjustment.total is not None:
        return tr("total set to {total:g}", total=adjustment.total)
    return f"{adjustment.change:+g}" if adjustment.change else "0"
