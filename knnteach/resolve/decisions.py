"""What the teacher has decided, in sheets or on the screen. A `place` says where, for messages."""

from dataclasses import dataclass, field

from knnteach.record.screen import SCREEN, ScreenMark

NOBODY = "nobody"
NO_ANSWER = "(no answer found)"  # not a message


@dataclass
class Mark:
    """What is typed under one key. `out_of` is the maximum that stood beside the mark.

    `sheet` is the first sheet that lists the key, and is empty if none does. Where the screen
    has marked the answer too, `on_screen` is what it gave, and `typed` is what the sheets give.
    """

    key: str
    sheet: str = ""
    place: str = ""
    value: float | None = None
    comment: str = ""
    out_of: float | None = None
    on_screen: ScreenMark | None = None
    typed: "Mark | None" = None
    is_disputed: bool = False  # the two differ, and he has yet to choose

    @property
    def is_filled(self) -> bool:
        return self.value is not None or bool(self.comment)


@dataclass(frozen=True)
class Adjustment:
    """A `change` to a student's total or, in place of all her marks, a `total` given by hand."""

    student: str
    change: float
    reason: str
    total: float | None = None
    place: str = field(default="", compare=False)


@dataclass
class Decisions:
    """The rows of owners.csv, the sheets of marks and adjustments.csv, and the screen's marks."""

    owners: dict[str, dict[str, str]]  # by submission: each student, and the place of her row
    typed: dict[str, Mark]  # by key
    adjustments: list[Adjustment]
    on_screen: dict[str, ScreenMark] = field(default_factory=dict)  # by key

    @property
    def marks(self) -> dict[str, Mark]:
        """A mark for each key that has one, whether from a sheet or from the screen."""
        return self.typed | {
            key: Mark(key, SCREEN, f"{SCREEN} ({key})", one.value, one.comment)
            for key, one in self.on_screen.items()
            if one.value is not None
        }

    @property
    def names_in_use(self) -> set[str]:
        """The submissions that the sheets may name. A `student` may be the name of one too."""
        return {*self.owners, *(one.student for one in self.adjustments)}
