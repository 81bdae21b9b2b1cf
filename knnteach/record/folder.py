"""A results folder: its record, its copies of the work, and writing that loses no one's edits."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from filelock import FileLock, Timeout

from knnlab.export.files import replace_file, unused
from knnlab.messages import tr
from knnteach.record.model import Attempt, Record, digest
from knnteach.source import Source, read_source
from knnteach.source.translation import catalogue_beside

RECORD = "record.json"
FORMAT = 2


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of a results folder. The system frees the lock of a killed run."""
    if folder.is_file():
        raise ValueError(tr("{path} is a file. Give --out a folder.", path=folder))
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        print(tr("Waiting for another run that grades into {path}.", path=folder), file=sys.stderr)
        held = lock.acquire()
    with held:
        yield


@dataclass
class ResultsFolder:
    """The folder that `--out` names. Only the holder of its lock may write to it."""

    path: Path
    record: Record

    def save_record(self) -> None:
        # With "format" and "lab", version 0.2 asks for a newer knnlab, and not for a repair.
        stored = {"format": FORMAT, "lab": self.record.lab, "record": self.record}
        replace_file(self.path / RECORD, msgspec.json.encode(stored))

    def keep(self, original: Path) -> str:
        """Keep a copy of a file that was handed in, and return its digest."""
        content = original.read_bytes()
        copy = self.path / "kept" / digest(content)
        if not copy.is_file():
            replace_file(copy, content)
        return copy.name

    def keep_source(self, source: Source) -> None:
        files = {"source.ipynb": source.path, **source.files}
        for language in source.editions:
            if (catalogue := catalogue_beside(source.path, language)).is_file():
                files[f"{language}/source.po"] = catalogue
        self.record.source = {name: self.keep(path) for name, path in files.items()}

    def has_source(self) -> bool:
        copies = [self.path / "kept" / name for name in self.record.source.values()]
        return bool(copies) and all(map(Path.is_file, copies))

    def kept_source(self) -> Source:
        """Return the lab's source as it was when the folder was last graded."""
        copies = {name: self.path / "kept" / copy for name, copy in self.record.source.items()}
        with TemporaryDirectory() as scratch:
            for name, copy in copies.items():
                replace_file(Path(scratch, name), copy.read_bytes())
            source = read_source(Path(scratch, "source.ipynb"))
        return replace(source, files={name: copies[name] for name in source.files})

    def has_copy(self, attempt: Attempt) -> bool:
        names = [attempt.digest, *attempt.beside.values()]
        return all((self.path / "kept" / name).is_file() for name in names)

    def kept(self, name: str) -> bytes:
        return (self.path / "kept" / name).read_bytes()

    def files_beside(self, attempt: Attempt) -> dict[str, bytes]:
        return {path: self.kept(name) for path, name in attempt.beside.items()}

    def write(self, files: Mapping[str, bytes | None]) -> tuple[dict[str, str], list[str]]:
        """Write the grader's own files, and remove those whose content is None.

        Return the names under which edited versions are kept, and the files that are in use.
        """
        outputs, copies, in_use = self.record.outputs, {}, []
        for name, content in files.items():
            if content is not None:
                outputs.setdefault(name, []).append(digest(content))
        self.save_record()  # with both digests, or a killed run's files would look edited
        for name, content in files.items():
            path = self.path / name
            try:
                found = path.read_bytes() if path.exists() else None
                if found is not None and digest(found) not in outputs[name]:
                    copy = unused(path.with_stem(f"{path.stem}-edited"))
                    replace_file(copy, found)
                    outputs[name].append(digest(found))
                    copies[name] = copy.name
                if content is None:
                    path.unlink(missing_ok=True)
                    del outputs[name]
                    continue
                if found != content:
                    replace_file(path, content)
                outputs[name] = [digest(content)]
            except PermissionError:  # Windows locks a sheet that is open in Excel
                in_use.append(name)
        return copies, in_use
