"""A student's folder of notebooks. Files are added and renamed here, and never overwritten."""

import hashlib
import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from knnlab import bundled_folder
from knnlab.cli._copy import student_copy
from knnlab.export.files import replace_file, unused
from knnlab.messages.language import ENGLISH, current_language

# The metadata key for a digest of the notebook's text as handed out. Editing leaves it alone.
EDITION = "knnlab_edition"
LANGUAGE = "knnlab_language"  # another metadata key. A notebook without it is English
LABS = Path("labs")


def _digest(notebook: NotebookNode) -> str:
    text = json.dumps(["".join(cell.get("source", "")) for cell in notebook.cells])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


class Course:
    """The notebooks that a folder should hold, by their paths inside it.

    They are in the current language. If the folder has another's, these go in a folder within it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.notebooks: dict[Path, NotebookNode] = {}
        language, source = current_language(), bundled_folder("notebooks")
        if language != ENGLISH:
            source /= language
        for path in sorted([*source.glob("*.ipynb"), *(source / LABS).glob("*.ipynb")]):
            name = path.relative_to(source)
            notebook = nbformat.read(path, as_version=4)
            if name.parent != LABS:
                notebook = student_copy(notebook)
            notebook.metadata[EDITION] = _digest(notebook)
            notebook.metadata[LANGUAGE] = language
            self.notebooks[name] = notebook
        first = next(filter(None, map(self._saved, self.notebooks)), None)
        if first and first.metadata.get(LANGUAGE, ENGLISH) != language:
            self.folder = folder / language

    def add_missing(self) -> int:
        """Write the notebooks that the folder lacks, and return how many those were."""
        missing = [name for name in self.notebooks if not (self.folder / name).exists()]
        for name in missing:
            replace_file(self.folder / name, f"{nbformat.writes(self.notebooks[name])}\n".encode())
        return len(missing)

    def older(self, begun_labs: bool = False) -> list[Path]:
        """Return the older notebooks that an update replaces, or else the older labs that it keeps.

        A lab that was typed in or run keeps its name, so that the student hands in the right file.
        """
        names = []
        for name, newest in self.notebooks.items():
            saved = self._saved(name)
            if saved and (edition := saved.metadata.get(EDITION)) != newest.metadata[EDITION]:
                was_run = any(cell.get("execution_count") for cell in saved.cells)
                begun = name.parent == LABS and (was_run or edition not in (None, _digest(saved)))
                if begun == begun_labs:
                    names.append(name)
        return names

    def set_aside(self, name: Path) -> Path:
        """Rename a notebook, within its folder so that it still finds its data files."""
        target = unused(self.folder / name.with_stem(f"{name.stem}-old"))
        (self.folder / name).rename(target)
        return target.relative_to(self.folder)

    def _saved(self, name: Path) -> NotebookNode | None:
        """Return the student's notebook, or None if it is absent or too damaged to tell its age."""
        try:
            saved = nbformat.from_dict(json.loads((self.folder / name).read_bytes()))
        except (OSError, ValueError):
            return None
        if isinstance(saved, NotebookNode) and "cells" in saved and "metadata" in saved:
            return saved
        return None
