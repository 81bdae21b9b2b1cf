"""Sort what was handed in into submissions: a notebook, and the files that go with it."""

import filecmp
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from knnlab.messages import tr
from knnteach.cells import notebook_cells
from knnteach.intake.files import MB, NOTEBOOK, BadWork, File, list_files, unreadable
from knnteach.intake.senders import MOODLE_PREFIX, canvas_readings
from knnteach.outcomes import NotGraded, Problem, ProblemKind

NOTEBOOK_MB = 50
SIDE_FILES_MB = 50  # for one notebook, together
ARCHIVE = re.compile(r"(?i)\.(rar|7z|tar|tgz|tar\.gz)$")
IMPORTED = re.compile(r"(?=\b(?:import|from|run) +([\w-]+))")


@dataclass
class Submission:
    """A notebook or an unopened archive, and the files `beside` it, by their path from it."""

    file: File
    beside: dict[str, File] = field(default_factory=dict)


class NearbyFiles:
    """The files that are no notebooks, in and below one folder, by their path from it."""

    def __init__(self, files: dict[str, File]) -> None:
        self.files = files
        self._by_name = defaultdict(list)
        for path in files:
            self._by_name[path.rpartition("/")[2]].append(path)
        self._endings = {name[-3:] for name in self._by_name}
        self._lengths = set(map(len, self._by_name))

    def named_in(self, text: str) -> list[str]:
        """Return the files that a text names or imports.

        A folder may hold thousands, so the text is searched for their few endings, not each name.
        """
        ends = [at.end() for end in self._endings for at in re.finditer(re.escape(end), text)]
        names = {text[max(end - length, 0) : end] for end in ends for length in self._lengths}
        names |= {f"{module}.py" for module in IMPORTED.findall(text)}
        return sorted(path for name in names for path in self._by_name.get(name, []))


def find_submissions(source: Path, out: Path, scratch: Path) -> tuple[list[Submission], list[str]]:
    """Return the submissions in a folder, a zip or one notebook, and the other files' names."""
    if not source.exists():
        raise ValueError(
            tr("There is no {path}. Give the folder or the zip of submissions.", path=source)
        )
    if is_lone_notebook(source):
        notebook = _checked(File(source.name, source))
        files = [File(path.name, path) for path in source.parent.iterdir() if path.is_file()]
        nearby = NearbyFiles({file.name: file for file in files if not file.is_notebook})
        return [Submission(notebook, _side_files(notebook, nearby, {}))], []

    files = [_checked(file) for file in _without_unpacked(list_files(source, out, scratch))]
    notebooks = [file for file in files if file.is_notebook or _is_unopened_archive(file)]
    others = [file for file in files if not file.is_notebook and not _is_unopened_archive(file)]
    if not notebooks and not any(_may_be_from_platform(file.name) for file in others):
        raise BadWork(tr("There are no notebooks (.ipynb) in {path}.", path=source))
    return _with_side_files(notebooks, others), [file.name for file in others]


def is_lone_notebook(source: Path) -> bool:
    return source.is_file() and bool(NOTEBOOK.search(source.name))


def _with_side_files(notebooks: list[File], others: list[File]) -> list[Submission]:
    """Give a notebook the files of its folder or, if others share that, the ones that it names.

    Canvas has no folders. It gives all of her files one prefix, so she gets those too, without it.
    """
    in_folder: dict[PurePosixPath, dict[str, File]] = {_path(one).parent: {} for one in notebooks}
    with_prefix: dict[str, dict[str, File]] = defaultdict(dict)
    for file in others:
        path = _path(file)
        if home := next((folder for folder in path.parents if folder in in_folder), None):
            in_folder[home][path.relative_to(home).as_posix()] = file
        for before, user, name in canvas_readings(file.name):
            if "/" not in name:
                with_prefix[before + user][name] = file
    nearby = {home: NearbyFiles(files) for home, files in in_folder.items()}
    notebooks_below = Counter(folder for one in notebooks for folder in _path(one).parents)
    submissions = []
    for notebook in notebooks:
        home = _path(notebook).parent
        hers = dict(in_folder[home]) if notebooks_below[home] == 1 else {}
        for before, user, _ in canvas_readings(notebook.name):
            hers |= with_prefix[before + user]
        submissions.append(Submission(notebook, _side_files(notebook, nearby[home], hers)))
    return submissions


def _path(file: File) -> PurePosixPath:
    """Return a file's path with Moodle's prefix as a folder, as most of its downloads have it."""
    return PurePosixPath(MOODLE_PREFIX.sub(r"\g<name>_\g<number>/", file.name, count=1))


def _may_be_from_platform(name: str) -> bool:
    return bool(MOODLE_PREFIX.search(name) or any(canvas_readings(name)))


def _is_unopened_archive(file: File) -> bool:
    is_archive = ARCHIVE.search(file.name) or file.name.lower().endswith(".zip")
    return bool(file.problem and is_archive)


def _checked(file: File) -> File:
    """Return the file, with its problem if it is a notebook or an archive that can't be read."""
    if file.is_notebook and file.path.stat().st_size > NOTEBOOK_MB * MB:
        problem = Problem(ProblemKind.TOO_LARGE, f"{NOTEBOOK_MB} MB")
    elif ARCHIVE.search(file.name):
        problem = unreadable("archive")
    else:
        return file
    return File(file.name, file.path, problem)


def _without_unpacked(files: list[File]) -> list[File]:
    """Leave out what a zip holds, where the teacher has unpacked the same file beside the zip."""
    paths = {file.name: file.path for file in files}

    def is_unpacked(file: File) -> bool:
        for zipped in re.finditer(r"(?i)([^/]*)\.zip/", file.name):
            above, inside = file.name[: zipped.start()], file.name[zipped.end() :]
            for name in (f"{above}{zipped[1]}/{inside}", above + inside):
                if name in paths and filecmp.cmp(paths[name], file.path, shallow=False):
                    return True
        return False

    return [file for file in files if not is_unpacked(file)]


def _side_files(notebook: File, nearby: NearbyFiles, hers: dict[str, File]) -> dict[str, File]:
    """Return the nearby files that a notebook names, then her other files, while there is room."""
    if notebook.problem or not (nearby.files or hers):
        return {}
    try:
        text = "\n".join(cell.text for cell in notebook_cells(notebook.path.read_bytes()))
    except NotGraded:
        return {}
    named = {name: nearby.files[name] for name in nearby.named_in(text.replace("%20", " "))}
    chosen, room = {}, SIDE_FILES_MB * MB
    for name, file in (named | hers).items():
        if not file.problem and (size := file.path.stat().st_size) <= room:
            chosen[name] = file
            room -= size
    return chosen
