"""Who is in the class, and which of them a file's path points to."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from knnlab.labs.exercise import normalised_id
from knnteach.intake.senders import MOODLE_PREFIX, Platform, canvas_readings, possible_ids

HAN = "\u3400-\u9fff"
Item = TypeVar("Item")
Key = TypeVar("Key")


def grouped(
    items: Iterable[Item], keys_of: Callable[[Item], Iterable[Key]]
) -> dict[Key, list[Item]]:
    """Return the items under each of their keys. An unknown key has no items."""
    groups = defaultdict(list)
    for item in items:
        for key in keys_of(item):
            groups[key].append(item)
    return groups


class Ids:
    """Students' ids, found however they are typed, and without the zeros that Excel drops."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._spelling = {normalised_id(one): one for one in ids if one}
        self._without_zeros = grouped(
            filter(str.isdigit, self._spelling), lambda i: [i.lstrip("0")]
        )

    def find(self, typed: str) -> str | None:
        """Return the list's own spelling of an id, or None if it isn't there."""
        typed = normalised_id(typed)
        if typed in self._spelling:
            return self._spelling[typed]
        found = self._without_zeros[typed.lstrip("0")] if typed else []
        return self._spelling[found[0]] if len(found) == 1 else None

    def in_path(self, path: str) -> set[str]:
        return {
            self._spelling[one] for one in _outermost(self._spelling.keys() & possible_ids(path))
        }


class Names:
    """Finds students' names in paths. A name that two students share points to neither."""

    def __init__(self, names: dict[str, str]) -> None:
        self._students = grouped(names, lambda student: _spellings(names[student]))
        self._most_words = max((one.count(" ") for one in self._students), default=0)

    def in_path(self, path: str, whole: bool = False) -> set[str]:
        """Return those who are named. A `whole` name has no Chinese character next to it."""
        words = _words(path, whole)
        phrases = {
            _phrase(words[start : start + length])
            for start in range(len(words))
            for length in range(1, self._most_words)
        }
        found = [self._students[one] for one in _outermost(phrases & self._students.keys())]
        return {students[0] for students in found if len(students) == 1}


@dataclass(frozen=True)
class Account:
    """A student's row in a platform's grade sheet."""

    platform: Platform
    number: str
    name: str = ""
    team: str = ""
    ids: tuple[str, ...] = ()
    section: str = ""


@dataclass(frozen=True)
class Student:
    """Who a student is, so far as that is known. Her `section` is her class, or 班级."""

    id: str = ""
    name: str = ""
    section: str = ""

    def __str__(self) -> str:
        return f"{self.id} {self.name}".strip()


@dataclass(frozen=True)
class Sender:
    """What a path says of who sent a file."""

    label: str = ""  # the platform's own name for her or her team, if a platform named the file
    accounts: tuple[Account, ...] = ()  # those of the grade sheet that the label stands for
    students: frozenset[str] = frozenset()  # the roster's ids of those, and of anyone in the path
    is_unlisted: bool = False  # the sheet's platform named the file, but no single row matches

    def is_same(self, other: "Sender") -> bool:
        if self.label and other.label:
            return self.label == other.label
        return bool(self.students) and self.students == other.students


@dataclass(frozen=True)
class Roster:
    """Each student's name and section by her id, and a platform's accounts. Any may be empty."""

    names: dict[str, str] = field(default_factory=dict)
    accounts: tuple[Account, ...] = ()
    sections: dict[str, str] = field(default_factory=dict)

    def student(self, id: str, account: Account | None = None) -> Student:
        """Return what the roster says of her or, where it is silent, the platform's sheet."""
        name, section = self.names.get(id, ""), self.sections.get(id, "")
        if account := account or self.account_of(id):
            name, section = name or account.name, section or account.section
        return Student(id, name, section)

    def has(self, student: str) -> bool:
        """Say whether an id is on the roster or on the platform's sheet."""
        return bool(self._ids.find(student) or self.account_of(student))

    def spelling(self, student: str) -> str:
        """Return an id as the roster has it, even if it is her login name on the platform."""
        account = self.account_of(student)
        return self._ids.find(student) or (account and self.id_of(account)) or student

    def id_of(self, account: Account) -> str:
        return next(filter(None, map(self._ids.find, account.ids)), "")

    def account_of(self, student: str) -> Account | None:
        accounts = self._accounts_by_id[normalised_id(student)]
        return accounts[0] if len(accounts) == 1 else None

    def sender_of(self, path: str, typed_id: str | None = None) -> Sender:
        """Return who sent a file. `typed_id` only settles a name that reads two ways."""
        readings = [
            (before, user, after)
            for before, user, after in canvas_readings(path)
            if self._accounts_by_number[Platform.CANVAS, user] or not user.isdigit()
        ]
        if found := MOODLE_PREFIX.search(path):
            platform, label = Platform.MOODLE, found["number"] or found["name"]
            accounts = self._moodle_accounts(found["name"], found["number"])
            path = f"{path[: found.end('name')]}/{path[found.end() :]}"  # Moodle's number is no id
        elif readings:
            hers = self.account_of(typed_id or "")
            readings = [one for one in readings if hers and hers.number == one[1]] or readings
            platform, (before, label, after) = Platform.CANVAS, readings[0]
            accounts = self._accounts_by_number[platform, label] if len(readings) == 1 else []
            path = f"{before}/{after}"
        else:
            return Sender(students=frozenset(self._students_in(path, self._named(path, typed_id))))
        named = self._students_in(path, set() if accounts else self._named(path, typed_id))
        students = named.union(filter(None, map(self.id_of, accounts)))
        is_unlisted = not accounts and bool(self.accounts) and self.accounts[0].platform is platform
        return Sender(f"{platform}:{label}", tuple(accounts), frozenset(students), is_unlisted)

    def stands_in(self, student: str, text: str) -> bool:
        """Say whether a text has her id, or her name as more than a part of a longer word."""
        return student in self._students_in(text, self._names.in_path(text, whole=True))

    def also_named(self, path: str, typed_id: str) -> set[str]:
        """Return those whom a typed id names, and those who stand beside an id in a file's name."""
        parts = [part for part in path.split("/") if self._ids.in_path(part)]
        unknown = "" if self.has(typed_id) else typed_id
        names = self._names.in_path("/".join([unknown, *parts]), whole=True)
        return self._ids.in_path(unknown) | names

    def _named(self, path: str, typed_id: str | None) -> set[str]:
        """Return the students whose names are in a path.

        Unless the typed id is known, the file may be a newcomer's. She may be a namesake, if the
        path has another id, or have a longer name, as 刘洋洋 has beside 刘洋.
        """
        if typed_id is None or self.has(typed_id):
            return self._names.in_path(path)
        is_strange = bool(typed_id) and not self._names.in_path(typed_id, whole=True)
        named, typed = self._names.in_path(path, whole=is_strange), normalised_id(typed_id)
        lengths = {len(one) for one in named if one.isdigit()}
        ids = {one for one in possible_ids(path) if any(map(str.isdigit, one))}
        is_other = typed in ids or any(one.isdigit() and len(one) in lengths for one in ids)
        return set() if is_other else named

    def _students_in(self, path: str, by_name: set[str]) -> set[str]:
        by_id = self._ids.in_path(path) if self.names else set()
        return by_id if by_id & by_name else by_id | by_name

    def _moodle_accounts(self, name: str, number: str | None) -> list[Account]:
        accounts = self._accounts_by_number[Platform.MOODLE, number]
        if not self._teams:
            return accounts
        # A team's folder has the group's number, which may be some participant's too.
        members = self._teams.get(_letters(name), [])
        if len({member.team for member in members}) == 1:
            return members
        return [one for one in accounts if one.name and _letters(name).endswith(_letters(one.name))]

    @cached_property
    def _ids(self) -> Ids:
        return Ids(self.names)

    @cached_property
    def _names(self) -> Names:
        return Names(self.names)

    @cached_property
    def _accounts_by_id(self) -> dict[str, list[Account]]:
        return grouped(self.accounts, lambda one: set(map(normalised_id, one.ids)))

    @cached_property
    def _accounts_by_number(self) -> dict[tuple[Platform, str | None], list[Account]]:
        return grouped(self.accounts, lambda one: [(one.platform, one.number)])

    @cached_property
    def _teams(self) -> dict[str, list[Account]]:
        return grouped(self.accounts, lambda one: [_letters(one.team)] if one.team else [])


def _outermost(found: set[str]) -> list[str]:
    """Leave out each id or name that is only part of a longer one."""
    return [one for one in found if not any(one in other for other in found - {one})]


def _words(text: str, whole: bool = False) -> list[str]:
    """Return the words, with each Chinese character as one, since no space need end a name."""
    word = rf"[{HAN}]{'+' if whole else ''}|[^\W\d_{HAN}]+|/"
    return re.findall(word, unicodedata.normalize("NFKC", text).casefold())


def _phrase(words: list[str], between: str = " ") -> str:
    return f" {between.join(words)} "


def _spellings(name: str) -> set[str]:
    """Return a name with spaces and without, and with its family name at either end."""
    words = _words(name)
    orders = [words] if len("".join(words)) > 1 else []
    if orders and not re.search(f"[{HAN}]", name):
        orders += [words[1:] + words[:1], words[-1:] + words[:-1]]
    return {_phrase(order, between) for order in orders for between in (" ", "")}


def _letters(name: str) -> str:
    """Return what is left of a name in any file system: Moodle drops or changes punctuation."""
    return re.sub(r"[\W_]", "", normalised_id(name))
