"""List the files in a folder or a zip, and in the zips inside it."""

import os
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from knnlab.messages import sentences, tr, translatable
from knnteach.outcomes import NotGraded, Problem, ProblemKind
from knnteach.wording import describe

MB = 2**20
ZIP_DEPTH = 3  # a class's zip, a student's zip, and one inside that
INNER_ZIP_MB = 500
ALL_ZIPS_MB = 4000
ALL_ZIPS_FILES = 20_000
NOTEBOOK = re.compile(r"(?i)\.ipynb(\.json|\.txt)?$")  # browsers add those endings
HIDDEN = re.compile(r"(^|/)(\.|__MACOSX/|__pycache__/|~\$)")
# Why a file can't be read. The record keeps these as they are, and `describe_problem` translates.
FAULTS = {
    "damaged": translatable("It is not a readable zip."),
    "password": translatable("Its zip is damaged, or has a password."),
    "deep": translatable("The zip lies inside too many others."),
    "large": translatable("The zip is too large to unpack."),
    "unsafe": translatable("The zip holds an unsafe path."),
    "archive": translatable("Only .zip archives are opened, so unpack it."),
    "forbidden": translatable("You have no permission to read it."),
}


@dataclass(frozen=True)
class File:
    """A file that was handed in. `name` is its path as sent, and `path` is where it is now."""

    name: str
    path: Path
    problem: Problem | None = None

    @property
    def is_notebook(self) -> bool:
        return bool(NOTEBOOK.search(self.name))


class BadWork(ValueError):
    """What was handed in can't be graded at all."""


def unreadable(fault: str) -> Problem:
    return Problem(ProblemKind.UNREADABLE, FAULTS[fault])


def describe_problem(problem: Problem) -> str:
    return tr(problem.detail) if problem.detail in FAULTS.values() else describe(problem)


class Unpacker:
    """Unpacks zips into a scratch folder, under numbers and never under their own names."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.size = self.count = 0

    def expand(self, file: File, depth: int) -> Iterator[File]:
        """Yield a file or, if it is a zip of notebooks, its contents. A bad zip has a problem."""
        if file.problem or not file.name.lower().endswith(".zip"):
            yield file
            return
        try:
            contents = list(self.unpack(file.path, f"{file.name}/", depth + 1))
        except NotGraded as error:
            yield File(file.name, file.path, error.problem)
        else:
            holds_work = any(one.is_notebook or one.problem for one in contents)
            yield from contents if holds_work else [file]

    def unpack(self, path: Path, prefix: str, depth: int) -> Iterator[File]:
        """Yield the contents of a zip, with `prefix` before each name."""
        if depth > ZIP_DEPTH:
            raise NotGraded(unreadable("deep"))
        with open_zip(path) as archive:
            entries = archive.infolist()
            size = sum(entry.file_size for entry in entries)
            if prefix and (size > INNER_ZIP_MB * MB or len(entries) > ALL_ZIPS_FILES):
                raise NotGraded(unreadable("large"))
            self.size += size
            first = self.count
            self.count += len(entries)
            if self.size > ALL_ZIPS_MB * MB or self.count > ALL_ZIPS_FILES:
                raise BadWork(
                    tr(
                        "The work unpacks to over {mb} MB or {files} files. Grade it in parts, "
                        "with the same --out.",
                        mb=ALL_ZIPS_MB,
                        files=ALL_ZIPS_FILES,
                    )
                )
            for number, entry in enumerate(entries, first):
                name = entry.filename.replace("\\", "/")  # as some Windows tools write it
                name = re.sub(r"^(\./)+", "", name)
                if name and not name.endswith("/") and not HIDDEN.search(name):
                    target = self.scratch / str(number)
                    problem = extract(archive, entry, target)
                    yield from self.expand(File(prefix + name, target, problem), depth)


def open_zip(path: Path) -> zipfile.ZipFile:
    """Open a zip, unless a path in it points outside."""
    # Chinese Windows writes file names in GBK, and the zip doesn't say so.
    for encoding in ("utf-8", "gb18030", "cp437"):
        with suppress(ValueError, OSError, NotImplementedError, zipfile.BadZipFile):
            archive = zipfile.ZipFile(path, metadata_encoding=encoding)
            break
    else:
        raise NotGraded(unreadable("damaged"))
    for name in archive.namelist():
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            archive.close()
            raise NotGraded(unreadable("unsafe"))
    return archive


def extract(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Path) -> Problem | None:
    """Copy one entry out of a zip, and return what went wrong, if anything."""
    with target.open("wb") as copy:
        try:
            with archive.open(entry) as original:
                shutil.copyfileobj(original, copy)
        except Exception:  # each way of compressing has errors of its own
            return unreadable("password")
    return None


def list_files(source: Path, out: Path, scratch: Path) -> list[File]:
    """Return the files of a folder or a zip, in order of name, without the results in `out`."""
    unpacker = Unpacker(scratch)
    if source.is_dir():
        files = [one for file in _in_folder(source, out) for one in unpacker.expand(file, 0)]
    else:
        try:
            files = list(unpacker.unpack(source, "", 1))
        except NotGraded as error:
            remedy = tr("Download {path} again, or unpack it.", path=source)
            raise BadWork(sentences(describe_problem(error.problem), remedy)) from None
    return sorted(files, key=lambda file: file.name)


def _in_folder(source: Path, out: Path) -> Iterator[File]:
    source, out = source.resolve(), out.resolve()
    for path in source.rglob("*"):
        name = path.relative_to(source).as_posix().encode(errors="replace").decode()
        is_result = out.is_relative_to(source) and path.is_relative_to(out)
        if is_result and path.suffix not in (".ipynb", ".zip"):
            continue
        if path.is_file() and not path.is_symlink() and not HIDDEN.search(name):
            yield File(name, path, None if os.access(path, os.R_OK) else unreadable("forbidden"))
