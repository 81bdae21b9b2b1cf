"""An exercise's cases and its key, and the file that carries them to students."""

import hashlib
import json
import unicodedata
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from knnlab import bundled_folder
from knnlab.labs.outcome import Finding
from knnlab.messages import tr

Kind = Literal["function", "personal", "value"]
Random = np.random.RandomState  # unlike default_rng, it draws the same in every version of numpy
PERSONAL_CASES = 3
FORMAT = 2  # the first had no stubs or variations, and is still read


@dataclass(frozen=True)
class Case:
    """The packed arguments of one call, by name and in order, and the code that makes the call."""

    group: str
    arguments: dict[str, Any]
    call: str = ""
    secret: bool = False


@dataclass(frozen=True)
class Exercise:
    """What an answer is tried on. It holds no results, so a student's process may see it.

    A "function" is called on every case; the public ones come first. A "personal" answer is a list
    of results, for the few cases that the student's id picks. A "value" is the same for everyone.
    `earlier` names the functions of the exercises before it, which an answer may call. `stub` is
    the answer's cell as it was handed out.
    """

    name: str
    kind: Kind
    cases: list[Case]
    bans: list[str] = field(default_factory=list)
    earlier: list[str] = field(default_factory=list)
    stub: str = ""

    def picks(self, student_id: str) -> list[int]:
        """Return the numbers of the cases that this student answers."""
        if self.kind != "personal":
            return list(range(len(self.cases)))
        order = seeded(f"{normalised_id(student_id)}/{self.name}").permutation(len(self.cases))
        return order[:PERSONAL_CASES].tolist()


@dataclass(frozen=True)
class Mistake:
    """A wrong version's result for each public case, or None where that is the right one.

    Each result is wrapped in a list. `glaring` lists the cases where it is too far from the right
    one to be a slip in counting.
    """

    hint: str
    results: list[list | None]
    glaring: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Clue:
    """A mistake that is known by the groups that fail and the words in the answer's code."""

    hint: str
    groups: list[str]
    uses: str
    unless: str | None


@dataclass(frozen=True)
class Key:
    """The right result of each case, sealed unless the answer is a function, and the mistakes.

    `variations` says what is wrong with a group's results, by their digest.
    """

    right: list
    weights: dict[str, float]
    tolerance: float
    mistakes: list[Mistake]
    clues: list[Clue]
    feeds_array: bool = False  # the solution returns an array, which a later solution uses
    variations: dict[str, Finding] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    exercise: Exercise
    key: Key


def seeded(text: str) -> Random:
    """Return a source of random numbers that depends on the text alone."""
    return Random(list(hashlib.sha256(text.encode(errors="replace")).digest()))


def normalised_id(student_id: str) -> str:
    """Return one spelling for ids that differ only in case, spaces or full-width characters."""
    return "".join(unicodedata.normalize("NFKC", student_id).casefold().split())


def checks_name(lab: str) -> str:
    return f"{lab}.checks.json"


def bundled_checks(lab: str) -> Path | None:
    """Return the checks that come with knnlab for one of its own labs or lessons."""
    paths = bundled_folder("notebooks").glob("*/*.checks.json")
    return next((path for path in paths if path.name == checks_name(lab)), None)


def checks_text(checks: dict[str, Check]) -> str:
    """Return a lab's checks as JSON, with a line for each exercise."""
    lines = [
        json.dumps(asdict(check), ensure_ascii=False, separators=(",", ":"))
        for check in checks.values()
    ]
    return f'{{"format": {FORMAT}, "checks": [\n' + ",\n".join(lines) + "\n]}\n"


def read_checks(path: Path) -> dict[str, Check]:
    """Return a lab's checks, by name and in order."""
    try:
        data = json.loads(path.read_bytes())
        if data["format"] in (1, FORMAT):
            checks = msgspec.convert(data["checks"], list[Check])
            return {check.exercise.name: check for check in checks}
    except (ValueError, LookupError, TypeError, msgspec.ValidationError):
        raise ValueError(
            tr("{path} is damaged. Get it from your teacher again.", path=path)
        ) from None
    raise ValueError(
        tr("{path} was made by another version of knnlab. Install your teacher's.", path=path)
    )
