"""The record of one lab, which a results folder keeps in record.json.

It holds facts about the work, and none of the teacher's decisions. Those stay in his own sheets
and in screen.json, and are read afresh by every command.
"""

import hashlib
import re
from dataclasses import dataclass, field

from knnteach.outcomes import ProblemKind, Result
from knnteach.record.roster import Roster

CELL_LENGTH = 2000  # characters of an answer that go into a sheet of marks
DOCUMENT = re.compile(r"(?i).*\.(docx?|pptx?|xlsx?|wps|odt|rtf|pdf|md|txt|png|jpe?g|bmp|webp|heic)")


@dataclass(frozen=True)
class Words:
    """What a written mark is given for: an answer's text, and a digest of its pictures.

    For a blank answer, the teacher marks what the student wrote under no question, or in a
    document. `elsewhere` is a digest of those, or None if an earlier release stored the answer.
    """

    text: str
    pictures: str = ""
    elsewhere: str | None = None

    @property
    def in_one_line(self) -> str:
        return " ".join(self.text.split())

    def is_same(self, other: "Words") -> bool:
        """Say whether two answers differ in nothing but white space."""
        return (
            without_spaces(self.text) == without_spaces(other.text)
            and self.pictures == other.pictures
            and (self.elsewhere == other.elsewhere or None in (self.elsewhere, other.elsewhere))
        )


@dataclass
class Legacy:
    """What an earlier release decided about an attempt by other rules, kept so that it stands.

    A row of owners.csv for one of its `other_names` covers it too. `replaced_by` holds the numbers
    of its later versions. It was `withdrawn` if it had been taken out of its folder.
    """

    other_names: list[str] = field(default_factory=list)
    replaced_by: list[int] = field(default_factory=list)
    withdrawn: bool = False


@dataclass(eq=False)
class Attempt:
    """One distinct file that was handed in."""

    name: str  # what the sheets call it: its path, made unique
    paths: list[str]  # within a folder or a zip; the first is the one under which it came
    place: str  # the path in which to look for a student's id or name
    digest: str  # names its copy in kept/
    result: Result
    beside: dict[str, str] = field(default_factory=dict)  # her other files' digests, by path
    run: int = 0  # the run in which it came
    folders: list[str] = field(default_factory=list)  # the folders and zips that have held it
    gone_since: int = 0  # the run that found it gone from one of them, if it has not come back
    written: dict[str, Words] = field(default_factory=dict)  # by question
    # By question, each key for a sheet of marks and the words that a mark under it is for.
    keys: dict[str, list[tuple[str, Words]]] = field(default_factory=dict)
    legacy: Legacy | None = None

    @property
    def path(self) -> str:
        return self.paths[0]

    @property
    def content(self) -> tuple[object, ...]:
        return self.digest, *sorted(self.beside.items())

    @property
    def documents(self) -> dict[str, str]:
        """The files beside it in which she may have written an answer."""
        return {path: one for path, one in self.beside.items() if DOCUMENT.fullmatch(path)}

    def has_problem(self, *kinds: ProblemKind) -> bool:
        return self.result.problem is not None and self.result.problem.kind in kinds


@dataclass
class Record:
    """A lab, its class, and every attempt in order of arrival. No attempt is ever removed."""

    lab: str
    exercises: dict[str, float] = field(default_factory=dict)  # the most marks for each
    questions: dict[str, float] = field(default_factory=dict)
    question_cells: dict[str, list[str]] = field(default_factory=dict)  # of deleted ones too
    source: dict[str, str] = field(default_factory=dict)  # the digests of the lab and its files
    roster: Roster = field(default_factory=Roster)
    attempts: list[Attempt] = field(default_factory=list)
    sheets_of_marks: int = 0  # the number of the last one started
    # Digests of the grader's own files and comments, to tell them from the teacher's.
    outputs: dict[str, list[str]] = field(default_factory=dict)
    platform_comments: list[str] = field(default_factory=list)
    # What each feedback page says, to tell when it is out of date. See `Grade.as_reported`.
    reported: dict[str, tuple[float | None, str]] = field(default_factory=dict)
    dates: dict[str, str] = field(default_factory=dict)  # on which each of those last changed
    teacher: str = ""  # for the covers of the reports
    printed: dict[str, str] = field(default_factory=dict)  # the digest of each PDF file's page

    @property
    def max_score(self) -> float:
        return sum(self.exercises.values())

    @property
    def max_total(self) -> float:
        return self.max_score + sum(self.questions.values())


def without_spaces(text: str) -> str:
    return "".join(text.split())


def digest(content: bytes | str, length: int = 32) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:length]
