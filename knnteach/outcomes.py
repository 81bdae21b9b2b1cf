"""What became of a submission, as values. `knnteach.wording` turns them into sentences."""

from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from knnlab.labs.outcome import Finding, Outcome
from knnlab.messages import translatable


class Stop(StrEnum):
    """What ended a student's process before it had finished a step."""

    PROCESSOR = auto()
    CLOCK = auto()
    MEMORY = auto()
    OUTPUT = auto()
    CRASH = auto()


class Layer(StrEnum):
    """A means of confining a student's code."""

    AUDIT_HOOK = auto()
    LANDLOCK = auto()
    SECCOMP = auto()


class Act(StrEnum):
    """Something that a student's code may be denied."""

    READ = auto()
    CHANGE = auto()
    PROGRAM = auto()
    NETWORK = auto()
    SIGNAL = auto()
    COMPILED = auto()


class ProblemKind(StrEnum):
    NO_NOTEBOOK = auto()
    TOO_LARGE = auto()
    UNREADABLE = auto()
    DAMAGED = auto()
    WRONG_LAB = auto()
    NO_SETUP = auto()
    TOO_MANY_STOPS = auto()
    TOO_SLOW = auto()
    STARVED = auto()
    UNDECIDED = auto()
    TIGHT_LIMITS = auto()
    GRADER_FAILED = auto()


@dataclass(frozen=True)
class Problem:
    """Why a submission has no score. That is never a zero."""

    kind: ProblemKind
    detail: str = ""


class NotGraded(Exception):
    """Raised where a problem is found, and caught where the submission's result is made."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


class Concern(StrEnum):
    """A reason for the teacher to look at a submission that has a score."""

    SEVERAL_IDS = translatable("several ids")
    NEEDS_PACKAGE = translatable("needs a package")
    OUTSIDE_FAILURE = translatable("something outside an answer failed")
    LIMIT = translatable("stopped by a limit")
    REUSED_NAME = translatable("a name is reused")


@dataclass(frozen=True)
class Incident:
    """What went wrong in a statement: an `error`, a `stop`, a `reused` name or a `denied` act."""

    cell: int
    line: str
    error: str = ""
    stop: Stop | None = None
    reused: str = ""
    denied: Act | None = None
    path: str = ""

    def for_student(self) -> "Incident":
        """Return it without the path, into which her code could have written a secret input."""
        return replace(self, path=self.path and "...")


@dataclass(frozen=True)
class Answer:
    """What one exercise earned.

    A `stop` may have cut it short, in the groups `stopped_in`. It is `rescued` if it earned more
    once earlier answers had been replaced by right ones.
    """

    marks: float
    right: bool
    diagnosis: Outcome
    stop: Stop | None = None
    rescued: bool = False
    stopped_in: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    """What became of a notebook. `student` is the likeliest of the `ids` that it gives.

    `incidents` are for her and the teacher. `asides` are failures that bear on no answer, so far as
    the grader can see, and are for the teacher alone.
    """

    student: str = ""
    ids: tuple[str, ...] = ()
    problem: Problem | None = None
    answers: dict[str, Answer] = field(default_factory=dict)
    incidents: tuple[Incident, ...] = ()
    asides: tuple[Incident, ...] = ()
    concerns: tuple[Concern, ...] = ()
    layers: tuple[Layer, ...] = ()  # which confined her code

    @property
    def remarks(self) -> list[Concern | Incident | Finding]:
        """What the teacher should read. A denied line, or work that never ran, is always here."""
        in_full = self.concerns or self.problem
        incidents = [one for one in self.incidents + self.asides if in_full or one.denied]
        findings = [one for answer in self.answers.values() for one in answer.diagnosis.findings]
        unrun = [one for one in findings if one.kind in ("character", "syntax", "markdown")]
        return [*self.concerns, *incidents, *unrun]

    @property
    def score(self) -> float | None:
        if self.problem:
            return None
        return round(sum(answer.marks for answer in self.answers.values()), 6)


class Likeness(StrEnum):
    COPY = auto()
    PROSE = auto()
    CODE = auto()
    SOLUTION = auto()


@dataclass(frozen=True)
class Evidence:
    """Two answers that are alike, under the title of their exercise or question."""

    kind: Likeness
    where: str
    first: str
    second: str


@dataclass(frozen=True)
class Pair:
    """Two submissions that are more alike than chance explains. None is the published solution."""

    first: str
    second: str | None
    evidence: tuple[Evidence, ...]
