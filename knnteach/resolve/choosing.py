"""Rule 3: which of one student's attempts counts.

A new one replaces an earlier one that has the same sender or the same path. Any other two are held,
until the teacher gives one to nobody or takes it out of its folder.
"""

from math import inf

from knnteach.outcomes import ProblemKind
from knnteach.record.roster import grouped
from knnteach.resolve.grade import Grade, Status

NOT_THIS_LAB = (ProblemKind.WRONG_LAB, ProblemKind.NO_NOTEBOOK)


def choose_attempts(grades: list[Grade]) -> None:
    """Mark each grade that does not count as replaced, held or set aside."""
    _keep_earlier_releases_choices(grades)
    grades = [grade for grade in grades if grade.is_current and not grade.legacy.withdrawn]
    _replace_unowned(grades)
    by_student = grouped(grades, lambda grade: sorted(grade.identities, key=str))
    for step in (_replace_earlier, _count_copies_once, _hold_duplicates):
        for hers in by_student.values():
            step([grade for grade in hers if grade.is_current])


def _is_surely_hers(grade: Grade) -> bool:
    """Say whether a file may displace her work. One whose owner is in doubt may not."""
    return not grade.held or bool(grade.sender.accounts) or Status.DUPLICATE in grade.statuses


def _may_replace(new: Grade, old: Grade) -> bool:
    """Say whether `new` is a later attempt at this lab, and not from an earlier release.

    What an earlier release's attempts replace is stored in `Legacy`.
    """
    is_later = new.attempt.run > old.attempt.run and not new.attempt.legacy
    return is_later and not new.attempt.has_problem(*NOT_THIS_LAB)


def _has_same_path(new: Grade, old: Grade) -> bool:
    return not set(new.attempt.paths).isdisjoint(old.attempt.paths)


def _may_be_a_namesakes(new: Grade, old: Grade) -> bool:
    """Say whether a file that is hers only by its path could be a newcomer's.

    It could if it has an unknown id that the earlier one lacks. With no id, it could if it has a
    new path where her name is only part of a longer word, as 刘洋 is of 刘洋洋.
    """
    if Status.FROM_SENDER not in new.statuses or new.sender.label:
        return False
    typed = new.result.student
    if any(map(str.isdigit, typed)):
        return typed != old.result.student
    is_named = new.record.roster.stands_in(new.student, f"{new.attempt.place}/{typed}")
    return not is_named and not _has_same_path(new, old)


def _replace_earlier(hers: list[Grade]) -> None:
    """Let a later attempt replace one with the same sender or path.

    Exact copies of a file all count as from its first run, and are replaced together.
    """
    copies = grouped(hers, lambda grade: [grade.attempt.content])
    first_run = {one: min(c.attempt.run for c in same) for same in copies.values() for one in same}
    for old in hers:
        for new in hers:
            if not (first_run[new] > first_run[old] and _may_replace(new, old)):
                continue
            is_again = _has_same_path(new, old) or new.sender.is_same(old.sender)
            if is_again and _is_surely_hers(new) and not _may_be_a_namesakes(new, old):
                for copy in copies[old.attempt.content]:
                    copy.replaced_by = new


def _count_copies_once(hers: list[Grade]) -> None:
    """Let one of several identical files stand for them all, as there is nothing to choose."""

    def preference(grade: Grade) -> tuple:
        return grade.held, bool(grade.attempt.gone_since), grade.attempt.run

    for same in grouped(hers, lambda grade: [grade.attempt.content]).values():
        first, *copies = sorted(same, key=preference)
        for copy in copies:
            was_held_before = first.attempt.legacy and copy.attempt.legacy
            if not first.held and not was_held_before:
                copy.replaced_by = first


def _hold_duplicates(hers: list[Grade]) -> None:
    """Hold her notebooks if several remain, and set aside her files that can't be this lab.

    One that the teacher took out of its folder gives way to one that stayed there longer.
    """
    hers = list(filter(_is_surely_hers, hers))
    ungradable = (*NOT_THIS_LAB, ProblemKind.UNREADABLE)
    notebooks = [grade for grade in hers if not grade.attempt.has_problem(*ungradable)] or hers[:1]
    stayed_until = {grade: grade.attempt.gone_since or inf for grade in notebooks}
    longest = max(stayed_until.values(), default=inf)
    remaining = [grade for grade in notebooks if stayed_until[grade] == longest]
    for grade in hers:
        if grade not in stayed_until:
            grade.statuses.append(Status.SET_ASIDE)
        elif stayed_until[grade] < longest:
            grade.replaced_by = remaining[0]
        elif len(remaining) > 1 and not grade.held:
            grade.statuses.append(Status.DUPLICATE)
            grade.held = True


def _replace_unowned(grades: list[Grade]) -> None:
    """Replace a file that is no one's when it is sent again, as with its id put right.

    Many students use one file name, so the path alone is not enough: the answers must be the same.
    """
    by_path = grouped(grades, lambda grade: grade.attempt.paths)
    by_label = grouped(grades, lambda grade: [grade.sender.label] if grade.sender.label else [])
    by_content = grouped(grades, lambda grade: [grade.attempt.content])
    for old in grades:
        if old.is_decided or old.legacy.replaced_by or (old.has_owner and not old.held):
            continue
        later = [new for new in by_path[old.attempt.path] if _has_answers_of(new, old)]
        later += by_content[old.attempt.content] if old.attempt.gone_since else []  # renamed
        for new in [*later, *by_label[old.sender.label]]:
            if _may_replace(new, old) and not new.result.problem:
                old.replaced_by = new


def _has_answers_of(new: Grade, old: Grade) -> bool:
    before, now = old.attempt.written, new.attempt.written
    if not any(words.text for words in before.values()):
        return old.result.problem is not None
    return all(name in now and words.is_same(now[name]) for name, words in before.items())


def _keep_earlier_releases_choices(grades: list[Grade]) -> None:
    """Let a replacement that version 0.2 made stand, unless owners.csv has since undone it.

    If a student's only work was replaced by a file with a classmate's id, hers is held instead,
    as that version held it.
    """

    def is_undone(old: Grade, new: Grade) -> bool:
        has_other_owner = old.has_owner and old.identities.isdisjoint(new.identities)
        return new.is_set_aside or (has_other_owner and (old.is_decided or new.is_decided))

    by_attempt = grouped(grades, lambda grade: [grade.attempt])
    latest = [one for one in grades if not (one.legacy.replaced_by or one.legacy.withdrawn)]
    with_work = {who for one in latest if one.is_current for who in one.identities}
    for old in grades:
        later = [new for n in old.legacy.replaced_by for new in by_attempt[old.record.attempts[n]]]
        new = next((new for new in later if not is_undone(old, new)), None)
        if not new or old.is_set_aside:
            continue
        is_only_work = old.record.roster.has(old.student) and old.identities.isdisjoint(with_work)
        if is_only_work and old.identities.isdisjoint(new.identities):
            old.held = True
        else:
            old.replaced_by = new
