"""What the grader asks of a child process, and what the child says of each step."""

from dataclasses import dataclass, field

from knnteach.outcomes import Incident, Layer, Stop


@dataclass(frozen=True)
class StatementStep:
    """A statement to run. `lab.passed(...)` is true in it only if an answer needs it."""

    cell: int
    line: int
    code: str
    binds: frozenset[str]
    needed: bool


@dataclass(frozen=True)
class AnswerStep:
    """An answer to try on one group of cases, or on all, within a share of the time limit."""

    name: str
    group: str | None = None
    share: float = 1


@dataclass(frozen=True)
class Job:
    """Statements to run, then answers to try, with the solutions in place of `replaced` answers."""

    statements: list[StatementStep]
    answers: list[AnswerStep]
    replaced: frozenset[str]
    is_retry: bool
    printed: dict[int, str]  # the saved output of each cell, which holds what she typed


@dataclass(frozen=True)
class Start:
    """What a process says once it is confined, before any of her code has run."""

    pid: int
    layers: list[Layer]


@dataclass(frozen=True)
class Reply:
    """One step's outcome. It comes from the student's process, so any of it may be false."""

    error: str = ""
    message: str = ""
    reused: list[str] = field(default_factory=list)
    student_id: str = ""
    lab_ids: list[str] = field(default_factory=list)
    attempt: str = ""  # as JSON, in Python's dialect: it has NaN and infinity
    denials: list[Incident] = field(default_factory=list)
    stop: Stop | None = None
