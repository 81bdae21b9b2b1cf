"""The marks given on the marking screen, which a results folder keeps in screen.json."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from knnlab.export.files import replace_file
from knnlab.messages import tr

SCREEN = "screen.json"


@dataclass
class ScreenMark:
    """A mark and a comment. `ticks` has the marks for each point of the rubric as it then was.

    `seen` is the mark and the comment that the sheets had, and the screen showed, at the time.
    """

    value: float | None
    comment: str
    ticks: dict[str, float] = field(default_factory=dict)
    out_of: float | None = None
    seen: tuple[float | None, str] = (None, "")


def read_screen_marks(folder: Path) -> dict[str, ScreenMark]:
    """Return the marks by the keys of their answers."""
    path = folder / SCREEN
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, ScreenMark])
    except FileNotFoundError:
        return {}
    except msgspec.MsgspecError as error:
        raise ValueError(
            tr(
                "{path} is damaged ({error}). Put back a copy of it. Or move it out of the folder, "
                "and give again the marks that you gave on the screen.",
                path=path,
                error=error,
            )
        ) from None


def write_screen_marks(folder: Path, marks: dict[str, ScreenMark]) -> None:
    replace_file(folder / SCREEN, msgspec.json.format(msgspec.json.encode(marks)), flush=True)
