"""A student's folder of notebooks. Files are added and renamed here, and never overwritten."""

import hashlib
import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from knnlab import bundled_folder
from knnlab.cli._copy import student_copy
from knnlab.export.names import unused
from knnlab.messages.language import ENGLISH, current_language

# The metadata key for a digest of the notebook's text as handed out. Her edits leave it alone.
EDITION = "knnlab_edition"
LANGUAGE = "knnlab_language"  # another metadata key. A notebook without it is English
LABS = Path("labs")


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
            text = json.dumps([cell.source for cell in notebook.cells])
            notebook.metadata[EDITION] = hashlib.sha256(text.encode()).hexdigest()[:12]
            notebook.metadata[LANGUAGE] = language
            self.notebooks[name] = notebook
        first = next(filter(None, map(self._hers, self.notebooks)), None)
        if first and first.metadata.get(LANGUAGE, ENGLISH) != language:
            self.folder = folder / language

    def add_missing(self) -> int:
        """Write the notebooks that the folder lacks, and return how many those were."""
        missing = [name for name in self.notebooks if not (self.folder / name).exists()]
        for name in missing:
            target = self.folder / name
            target.parent.mkdir(parents=True, exist_ok=True)
            # Renamed once whole, so that an interrupted copy is never taken for the student's work.
            part = target.with_name(f".{target.name}.part")
            nbformat.write(self.notebooks[name], part)
            part.rename(target)
        return len(missing)

    def older(self) -> list[Path]:
        """Return the notebooks that an update replaces. A lab that she has begun is not one."""
        return [name for name in self.notebooks if self._is_older(name) and not self._begun(name)]

    def older_labs_begun(self) -> list[Path]:
        """Return the older labs that keep their names, so that she hands in the right file."""
        return [name for name in self.notebooks if self._is_older(name) and self._begun(name)]

    def set_aside(self, name: Path) -> Path:
        """Rename her notebook, within its folder so that it still finds her data files."""
        target = unused(self.folder / name.with_stem(f"{name.stem}-old"))
        (self.folder / name).rename(target)
        return target.relative_to(self.folder)

    def _is_older(self, name: Path) -> bool:
        hers = self._hers(name)
        if hers is None:
            return False
        return hers.metadata.get(EDITION) != self.notebooks[name].metadata[EDITION]

    def _begun(self, name: Path) -> bool:
        """Say whether this is a lab in which she has run a cell."""
        hers = self._hers(name)
        if hers is None or name.parent != LABS:
            return False
        return any(cell.get("execution_count") for cell in hers.cells)

    def _hers(self, name: Path) -> NotebookNode | None:
        """Return her notebook, or None if it is absent or too damaged to tell its age."""
        try:
            hers = nbformat.from_dict(json.loads((self.folder / name).read_bytes()))
        except (OSError, ValueError):
            return None
        if isinstance(hers, NotebookNode) and "cells" in hers and "metadata" in hers:
            return hers
        return None
