"""What one attempt comes to for one student."""

from dataclasses import dataclass, field
from enum import StrEnum

from knnlab.messages import translatable
from knnteach.outcomes import Result
from knnteach.record.model import Attempt, Legacy, Record, Words, digest
from knnteach.record.roster import Account, Sender, Student
from knnteach.resolve.decisions import Adjustment, Mark


class Status(StrEnum):
    """What the sheets say of whose an attempt is. Sheets have the English in every language."""

    DUPLICATE = translatable("duplicate id")
    CONFLICT = translatable("id and sender disagree")
    UNKNOWN_SENDER = translatable("sender not on the sheet")
    NO_ID = translatable("no student id")
    NOT_ON_ROSTER = translatable("not on the roster")
    FROM_SENDER = translatable("id taken from the sender")
    SET_ASIDE = translatable("set aside")


@dataclass(eq=False)
class Grade:
    """An attempt as one student's. A team's attempt has a grade for each member.

    It is `held` while it is in doubt whose it is, or which of her attempts counts. It then reaches
    no platform and no gradebook.
    """

    record: Record
    attempt: Attempt
    sender: Sender
    student: str
    account: Account | None = None
    identities: set[str | Account] = field(default_factory=set)  # group one student's attempts
    claimants: set[str] = field(default_factory=set)  # the students whose it may be
    is_decided: bool = False  # by owners.csv
    is_team_work: bool = False
    statuses: list[Status] = field(default_factory=list)
    held: bool = False
    replaced_by: "Grade | None" = None
    marks: dict[str, Mark] = field(default_factory=dict)  # by question
    # By question, the marked answer that she has since changed, and its mark.
    earlier: dict[str, tuple[Words, Mark]] = field(default_factory=dict)
    adjustments: list[Adjustment] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attempt.name

    @property
    def result(self) -> Result:
        return self.attempt.result

    @property
    def who(self) -> Student:
        """The student whose it is, or is claimed to be."""
        return self.record.roster.student(self.student, self.account)

    @property
    def legacy(self) -> Legacy:
        return self.attempt.legacy or Legacy()

    @property
    def is_set_aside(self) -> bool:
        return Status.SET_ASIDE in self.statuses

    @property
    def is_current(self) -> bool:
        """Whether it counts, or will once it is no longer held."""
        return not self.replaced_by and not self.is_set_aside

    @property
    def has_owner(self) -> bool:
        is_enrolled = self.student and Status.NOT_ON_ROSTER not in self.statuses
        return bool(self.account or (is_enrolled and self.identities))

    @property
    def latest(self) -> "Grade":
        """The grade that stands in place of this one, or this one itself."""
        grade = self
        while grade.replaced_by:
            grade = grade.replaced_by
        return grade

    @property
    def status(self) -> str:
        """The codes as the sheets have them, with the cause if it was not graded."""
        codes = self.codes
        if problem := self.result.problem:
            codes[0] += f": {problem.kind.replace('_', ' ')}"
            codes[0] += f" ({problem.detail})" if problem.detail else ""
        return "; ".join(codes)

    @property
    def codes(self) -> list[str]:
        first = translatable("not graded") if self.result.problem else translatable("graded")
        codes = [first, *self.statuses, *self.result.concerns]
        codes += [translatable("total given by hand")] if self.by_hand is not None else []
        return [*codes, translatable("held")] if self.held else codes

    @property
    def written_marks(self) -> dict[str, float]:
        """The marks that count. One that is above its question's new maximum does not."""
        return {
            question: mark.value
            for question, mark in self.marks.items()
            if mark.value is not None and mark.value <= self.record.questions[question]
        }

    @property
    def change(self) -> float:
        return sum(adjustment.change for adjustment in self.adjustments)

    @property
    def by_hand(self) -> float | None:
        return next((one.total for one in self.adjustments if one.total is not None), None)

    def unadjusted(self, written: bool = True) -> float | None:
        """Return the total before any change, or None while a mark is missing.

        Without `written`, it is out of the automatic marks alone.
        """
        record, score = self.record, self.result.score
        if self.by_hand is not None:
            return self.by_hand if written else self.by_hand * record.max_score / record.max_total
        if score is None or not written:
            return score
        marks = self.written_marks
        return score + sum(marks.values()) if len(marks) == len(record.questions) else None

    def total(self, written: bool = True) -> float | None:
        """Return the adjusted total, from 0 to the maximum."""
        total = self.unadjusted(written)
        if total is None or self.is_set_aside:
            return None
        if self.adjustments:
            most = self.record.max_total if written else self.record.max_score
            total = min(max(total + self.change, 0), most)
        return round(total, 6)

    def as_reported(self) -> tuple[str, tuple[float | None, str]]:
        """Return whose it is, its total, and a digest of all else that the teacher gave it."""
        marks = [(mark.value, mark.comment) for mark in self.marks.values()]
        adjustments = [(one.change, one.total, one.reason) for one in self.adjustments]
        whose = f"{self.name}/{self.student if self.is_team_work else ''}"
        return whose, (self.total(), digest(ascii([marks, adjustments]), 12))


def current_attempts(grades: list[Grade]) -> list[Grade]:
    """Return one grade for each attempt that is neither replaced nor set aside."""
    return list({grade.attempt: grade for grade in grades if grade.is_current}.values())
