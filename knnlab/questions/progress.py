"""A student's record: for each family's name, how many of her latest answers in a row are right."""

import os
from pathlib import Path

import msgspec
from filelock import FileLock
from IPython import get_ipython

from knnlab.messages import tr
from knnlab.messages.language import languages

FILE = "quiz-progress.json"
PATIENCE = 2  # seconds to wait for another notebook to finish writing
UNUSABLE = (OSError, UnicodeError, msgspec.DecodeError, NotImplementedError)  # a disk with no locks


class Progress:
    """The file in her course's folder. What can't be written there is kept, and tried again."""

    def __init__(self) -> None:
        # IPython keeps the folder that the kernel started in, whatever os.chdir has done since.
        folder = Path(getattr(get_ipython(), "starting_dir", Path.cwd()))
        is_second_language = folder.name in languages() and any(folder.parent.glob("00_index*"))
        self.path = (folder.parent if is_second_language else folder) / FILE
        self.unsaved: dict[str, int] = {}

    def read(self) -> tuple[dict[str, int], str]:
        """Return the streaks, and a note if the file is not keeping them."""
        try:
            saved = self._saved()
        except UNUSABLE:
            return dict(self.unsaved), tr(
                "{name} can't be read, so it is left alone and your answers are not saved. "
                "Rename or delete it to start a new record.",
                name=FILE,
            )
        note = tr("Your answers are not saved, because {name} can't be written here.", name=FILE)
        return saved | self.unsaved, note if self.unsaved else ""

    def record(self, name: str, streak: int) -> None:
        self.unsaved[name] = streak
        part = self.path.with_name(f".{FILE}.part")
        try:
            with FileLock(self.path.with_name(f".{FILE}.lock"), timeout=PATIENCE):
                contents = msgspec.json.encode(self._saved() | self.unsaved)
                with part.open("wb") as file:
                    file.write(msgspec.json.format(contents))
                    file.flush()
                    os.fsync(file.fileno())
                part.replace(self.path)
        except UNUSABLE:
            return  # `read` says so
        self.unsaved.clear()

    def _saved(self) -> dict[str, int]:
        if not self.path.exists():
            return {}
        return msgspec.json.decode(self.path.read_text("utf-8-sig"), type=dict[str, int])
