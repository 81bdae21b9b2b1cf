"""Rule 2: whose an attempt is follows from that file alone, the roster and owners.csv."""

from knnlab.labs.exercise import normalised_id
from knnlab.messages import tr
from knnteach.outcomes import Concern, ProblemKind
from knnteach.record.model import Attempt, Record
from knnteach.record.roster import Account, Roster, Sender
from knnteach.resolve.decisions import NOBODY, Decisions
from knnteach.resolve.grade import Grade, Status


def grades_by_owner(record: Record, decisions: Decisions) -> list[Grade]:
    """Return a grade, with no marks yet, for each attempt and each of its owners."""
    names = {name for one in record.attempts for name in _names(one)}
    for name, students in decisions.owners.items():
        if name not in names:
            raise ValueError(
                tr(
                    "{place}: {name!r} is not a submission. Copy the name from grades.csv, or "
                    "remove the row.",
                    place=next(iter(students.values())),
                    name=name,
                )
            )
    attempts = sorted(record.attempts, key=lambda one: one.name)
    grades = [grade for one in attempts for grade in _grades(record, one, decisions)]
    return _without_side_files(grades)


def _names(attempt: Attempt) -> list[str]:
    return [attempt.name, *(attempt.legacy.other_names if attempt.legacy else [])]


def _grades(record: Record, attempt: Attempt, decisions: Decisions) -> list[Grade]:
    roster = record.roster
    typed = roster.spelling(attempt.result.student)
    # Version 0.2 let any name in the path overrule an unknown id, and its grades stand.
    sender = roster.sender_of(
        attempt.place, typed if roster.has(typed) or not attempt.legacy else None
    )
    unsettled = Grade(record, attempt, sender, typed)
    unsettled.identities = _likeliest_identities(typed, sender, roster)
    rows = [decisions.owners.get(name, {}) for name in _names(attempt)]
    if NOBODY in rows[0]:
        unsettled.statuses, unsettled.is_decided = [Status.SET_ASIDE], True
        return [unsettled]
    decided = [roster.spelling(one) for students in rows for one in students if one != NOBODY]
    named = set() if attempt.legacy else roster.also_named(attempt.place, typed)
    if not decided and (doubts := _doubts(attempt, typed, named, sender, roster)) is not None:
        unsettled.statuses, unsettled.held = doubts, True
        unsettled.claimants = {*sender.students, typed, *map(roster.spelling, attempt.result.ids)}
        unsettled.claimants = (unsettled.claimants | named) - {""}
        return [unsettled]

    owners = _by_teacher(decided, sender, roster) if decided else _by_file(typed, sender, roster)
    grades = []
    for student, account in owners:
        grade = Grade(record, attempt, sender, student, account, claimants={student} - {""})
        grade.identities = identities_of(student, account, roster)
        grade.is_decided, grade.is_team_work = bool(decided), len(owners) > 1
        if student != typed and not (decided or grade.is_team_work or attempt.result.problem):
            grade.statuses.append(Status.FROM_SENDER)
        if not student and not attempt.result.problem:
            grade.statuses.append(Status.NO_ID)
        if student and roster.names and student not in roster.names:
            grade.statuses.append(Status.NOT_ON_ROSTER)
        grades.append(grade)
    return grades


def _doubts(
    attempt: Attempt, typed: str, named: set[str], sender: Sender, roster: Roster
) -> list[Status] | None:
    """Return the statuses with which to hold an attempt, or None if all the evidence agrees."""
    claimed = {roster.account_of(one) for one in [typed, *sender.students]} - {None}
    if (
        (sender.accounts and not claimed <= set(sender.accounts))
        or (sender.students and typed in roster.names and typed not in sender.students)
        or len(sender.students | named) > max(len(sender.accounts), 1)
    ):
        return [Status.CONFLICT]
    if sender.is_unlisted:
        return [Status.UNKNOWN_SENDER]
    return [] if Concern.SEVERAL_IDS in attempt.result.concerns else None


def _by_teacher(
    students: list[str], sender: Sender, roster: Roster
) -> list[tuple[str, Account | None]]:
    """Return each student whom owners.csv names, with her account.

    One who is not on the platform's sheet gets the sender's, unless that is another student's.
    """
    unmatched = [one for one in sender.accounts if not roster.id_of(one)]
    senders = unmatched[0] if len(unmatched) == len(set(students)) == 1 else None
    return [(one, roster.account_of(one) or senders) for one in dict.fromkeys(students)]


def _by_file(typed: str, sender: Sender, roster: Roster) -> list[tuple[str, Account | None]]:
    """Return each owner's id and account, when the typed id and the sender don't disagree."""
    if len(sender.accounts) <= 1:
        student = min(sender.students, default=typed)
        return [(student, sender.accounts[0] if sender.accounts else roster.account_of(student))]
    members: list[tuple[str, Account | None]] = []
    for account in sender.accounts:
        ids = [typed] if account == roster.account_of(typed) else account.ids
        unnamed = f"participant {account.number}"
        members.append((roster.id_of(account) or next(iter(ids), unnamed), account))
    return members


def identities_of(student: str, account: Account | None, roster: Roster) -> set[str | Account]:
    """Return the keys by which to group one student's attempts: her id, her account or both.

    If she has an account, an id that is not on the roster may be a slip, and is left out.
    """
    if not account:
        return {normalised_id(student)} if student else set()
    return {account, normalised_id(student)} if student in roster.names else {account}


def _likeliest_identities(typed: str, sender: Sender, roster: Roster) -> set[str | Account]:
    """Return the identities of an attempt that is in doubt or set aside: its sender's, if any."""
    if len(sender.students) > max(len(sender.accounts), 1):
        return set(sender.accounts)
    return {
        one for owner in _by_file(typed, sender, roster) for one in identities_of(*owner, roster)
    }


def _without_side_files(grades: list[Grade]) -> list[Grade]:
    """Drop the files that are no notebooks, but for one from each student who sent nothing else.

    That one makes her ungraded rather than absent.
    """
    kept = [one for one in grades if not one.attempt.has_problem(ProblemKind.NO_NOTEBOOK)]
    heard_from = {who for one in kept if not one.is_set_aside for who in _sender_keys(one)}
    for grade in grades:
        if grade.attempt.has_problem(ProblemKind.NO_NOTEBOOK) and not grade.is_set_aside:
            keys = _sender_keys(grade)
            if keys and keys.isdisjoint(heard_from):
                kept.append(grade)
                heard_from |= keys
    return kept


def _sender_keys(grade: Grade) -> set[str | Account]:
    return {*grade.identities, grade.sender.label} - {""}
