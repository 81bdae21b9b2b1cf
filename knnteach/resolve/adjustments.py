"""Late penalties, appeals and totals given by hand. They go with the student, not the attempt."""

from knnlab.labs.exercise import normalised_id
from knnlab.messages import tr
from knnteach.outcomes import Problem, ProblemKind, Result
from knnteach.record.model import Attempt, Record
from knnteach.record.roster import Ids, Sender, grouped
from knnteach.resolve.decisions import Adjustment, Decisions
from knnteach.resolve.grade import Grade, Status
from knnteach.resolve.owners import identities_of


def give_adjustments(grades: list[Grade], record: Record, decisions: Decisions) -> list[Grade]:
    """Give each grade its adjustments. Return new grades for totals that go with no attempt."""
    roster, by_hand = record.roster, []
    current = grouped((grade for grade in grades if grade.is_current), _ids_and_name)
    formerly = grouped(grades, lambda grade: [normalised_id(grade.result.student)])
    current_ids, former_ids = Ids(current), Ids(formerly)
    for adjustment in sorted(decisions.adjustments, key=lambda one: one.total is None):
        student = roster.spelling(adjustment.student)
        name = current_ids.find(student) or normalised_id(student)
        hers = current[name]
        if not hers and not roster.has(student):  # the id may have been corrected since
            typed = former_ids.find(student)
            latest = dict.fromkeys(one.latest for one in formerly[typed]) if typed else {}
            hers = [grade for grade in latest if grade.is_current]
            if len({grade.attempt for grade in hers}) != 1:
                raise ValueError(
                    tr(
                        "{place}: the student {student!r} has no submission. Copy the id from "
                        "totals.csv, give a --roster that has it, or remove the row.",
                        place=adjustment.place,
                        student=adjustment.student,
                    )
                )
        if adjustment.total is not None:
            _check_total(adjustment, hers, record)
            if roster.has(student) and all(grade.held for grade in hers):
                hers = current[name] = [_grade_without_work(record, student)]
                by_hand += hers
        for grade in hers:
            grade.adjustments.append(adjustment)
    return by_hand


def _ids_and_name(grade: Grade) -> set[str]:
    """Return the values of the `student` column that refer to a grade.

    A typed id that disagrees with the sender is left out: it may be a classmate's, whose
    adjustments would then show on this report.
    """
    ids = [] if Status.CONFLICT in grade.statuses else [grade.student]
    ids += grade.account.ids if grade.account else []
    return {normalised_id(one) for one in [grade.name, *ids] if one}


def _check_total(adjustment: Adjustment, hers: list[Grade], record: Record) -> None:
    place, total, most = adjustment.place, adjustment.total or 0, record.max_total
    if not 0 <= total <= most:
        raise ValueError(tr("{place}: give a total from 0 to {most:g}.", place=place, most=most))
    if any(grade.by_hand is not None for grade in hers):
        raise ValueError(tr("{place}: this is her second total. Keep one.", place=place))


def _grade_without_work(record: Record, student: str) -> Grade:
    name = f"{student} (by hand)"  # not a message
    result = Result(student, problem=Problem(ProblemKind.NO_NOTEBOOK))
    attempt, account = Attempt(name, [name], name, "", result), record.roster.account_of(student)
    identities = identities_of(student, account, record.roster)
    return Grade(record, attempt, Sender(), student, account, identities, claimants={student})
