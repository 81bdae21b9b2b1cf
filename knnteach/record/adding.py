"""Rule 1: every distinct file is an attempt, and is kept. Grading it again changes nothing."""

from collections.abc import Collection
from itertools import count

from knnteach.outcomes import Problem, ProblemKind, Result
from knnteach.record.model import Attempt, Record, digest
from knnteach.record.roster import Roster, grouped


def add_attempts(
    record: Record, arrivals: list[Attempt], folder: str | None, names_in_use: Collection[str]
) -> list[Attempt]:
    """Add the files that are new to the record, and return its attempt for each that has arrived.

    `folder` is the folder or zip that holds them, and None for a lone notebook. `names_in_use` are
    the submissions that the teacher's sheets name.
    """
    run = 1 + max((max(old.run, old.gone_since) for old in record.attempts), default=0)
    by_digest = grouped(reversed(record.attempts), lambda old: [old.digest])
    by_name = {old.name: old for old in record.attempts}
    paths = {new.path for new in arrivals}
    present = []
    for new in arrivals:
        # Prefer the same bytes at the same path. Else try those whose own paths have gone.
        alike = by_digest[new.digest]
        known = [old for old in alike if new.path in old.paths]
        known += [old for old in alike if paths.isdisjoint(old.paths)]
        attempt = next((old for old in known if _is_same_file(new, old, record.roster)), new)
        if attempt is new:
            new.run = run
            _give_name(new, by_name, names_in_use)
            record.attempts.append(new)
        _note_arrival(attempt, new, folder)
        present.append(attempt)
    for old in set(record.attempts).difference(present):
        if folder in old.folders:
            old.gone_since = old.gone_since or run
    return present


def other_file(path: str) -> Attempt:
    """Return the attempt for a file that is no notebook. It is known by its path alone."""
    return Attempt(
        path, [path], path, digest(path), Result(problem=Problem(ProblemKind.NO_NOTEBOOK))
    )


def is_same_path(first: str, second: str) -> bool:
    """Say whether two paths differ only in the folders or zips above the whole class."""
    return f"/{first}".endswith(f"/{second}") or f"/{second}".endswith(f"/{first}")


def _is_same_file(new: Attempt, old: Attempt, roster: Roster) -> bool:
    """Say whether a notebook has come again, with no other sender and no changed file beside it."""
    sender, earlier = (roster.sender_of(one.place) for one in (new, old))
    return (
        any(is_same_path(new.path, path) for path in old.paths)
        and sender.label in ("", earlier.label)
        and sender.students <= earlier.students
        and all(old.beside.get(path, content) == content for path, content in new.beside.items())
    )


def _note_arrival(attempt: Attempt, new: Attempt, folder: str | None) -> None:
    attempt.paths = list(dict.fromkeys([*attempt.paths, new.path]))
    attempt.folders = list(dict.fromkeys(filter(None, [*attempt.folders, folder])))
    attempt.beside |= new.beside
    if attempt.content == new.content:
        attempt.result = new.result
    attempt.gone_since = 0
    if attempt.legacy:
        attempt.legacy.withdrawn = False


def _give_name(new: Attempt, by_name: dict[str, Attempt], names_in_use: Collection[str]) -> None:
    """Name a new attempt by its path, and rename an earlier one that has that name.

    If the teacher's sheets use the name, the earlier one keeps it and the new one gets a number.
    """

    def free(name: str) -> str:
        names = (f"{name} ({n})" if n > 1 else name for n in count(1))
        return next(one for one in names if one not in by_name)

    if (old := by_name.get(new.path)) and old.name not in names_in_use:
        old.name = free(f"{old.name} (earlier)")  # not a message
        by_name[old.name] = by_name.pop(new.path)
    new.name = free(new.path)
    by_name[new.name] = new
