"""Run a source's cells as a student's copy of them would run, and name the one that fails."""

import ast
import io
import os
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from knnlab.labs.definition import Definition
from knnlab.labs.exercise import Exercise
from knnlab.labs.values import unpack
from knnlab.messages import sentences, tr
from knnteach.source.cells import Declaration, SourceCell
from knnteach.source.model import Source


class Author:
    """Takes the place of `lab`. One run serves every student, so every personal case is "mine"."""

    student_id, seed = "example", 0

    def __init__(self) -> None:
        self.definitions: dict[str, Definition] = {}
        self._drawn: dict[str, Exercise] = {}

    def define(self, name: str, *options: Any, **named: Any) -> Definition:
        self.definitions[name] = Definition(name, *options, **named)
        return self.definitions[name]

    def mine(self, name: str) -> list[tuple]:
        if name not in self.definitions:
            raise ValueError(
                tr('The cell with lab.define("{name}") must come before this one.', name=name)
            )
        if name not in self._drawn:
            self._drawn[name] = self.definitions[name].exercise()
        return [tuple(map(unpack, case.arguments.values())) for case in self._drawn[name].cases]

    def passed(self, *names: str) -> bool:
        return False

    def check(self, *arguments: Any) -> None:
        pass

    check_all = export = check


@contextmanager
def students_folder(source: Source) -> Iterator[None]:
    """Work, silently, among just the files that students get."""
    no_windows = patch.dict(os.environ, MPLBACKEND="agg")
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, no_windows:
        for name, path in source.files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(folder, name))
        sys.path.insert(0, folder)
        try:
            no_warnings = warnings.catch_warnings(action="ignore")
            with chdir(folder), redirect_stdout(io.StringIO()), no_warnings:
                yield
        finally:
            sys.path.remove(folder)


@contextmanager
def blaming(cell: SourceCell) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        text = str(error).rstrip(".")
        said = [tr("It stops with {error}: {text}.", error=type(error).__name__, text=text)]
        if isinstance(error, FileNotFoundError | ModuleNotFoundError):
            said.append(tr("A file of your own must be listed, as in <!-- files: data.csv -->."))
        raise cell.fault(sentences(*said)) from None


def run(statements: list[ast.stmt], names: dict[str, Any]) -> None:
    exec(compile(ast.Module(statements, []), "<source>", "exec"), names)


def run_cells(source: Source, names: dict[str, Any], author: Author) -> dict[str, dict]:
    """Run the cells as far as the exercises need, and return the variables after each solution.

    Of a lesson's other cells, only the imports, functions and classes are run.
    """
    setup, solved = source.setup, dict[str, dict]()
    needed = [cell for task in source.tasks.values() for cell in (task.solution, task.definition)]
    for cell in source.cells[: max(cell.number for cell in needed)]:
        in_full = not setup.is_practice or cell is setup.cell or cell in needed
        for step in cell.statements:
            if step is setup.statement:
                names[setup.variable] = author
            elif in_full or isinstance(step, Declaration):
                with blaming(cell):
                    run([step], names)
        solved |= {n: dict(names) for n, task in source.tasks.items() if task.solution is cell}
    return solved
