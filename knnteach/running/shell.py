"""Run statements as the student's Jupyter did, with nobody at the keyboard."""

import ast
import builtins
import codeop
import concurrent.futures
import linecache
import multiprocessing.dummy
import multiprocessing.pool
import os
import re
import sys
from functools import cached_property
from types import ModuleType
from typing import Any

from knnlab.messages import tr
from knnteach.running.confinement import audit
from knnteach.running.job import StatementStep

SKIPPED_MAGICS = ["matplotlib", "timeit", "pip", "conda", "mamba", "micromamba", "uv"]


class Shell:
    """A notebook's variables. IPython is slow to load, so it starts only for code that names it."""

    def __init__(self) -> None:
        self._module = sys.modules["__main__"] = ModuleType("__main__")
        self.names = vars(self._module)
        self._compile = codeop.Compile()  # which remembers any import from __future__
        self._compile.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        vars(builtins)["display"] = _nothing

    def error_from(self, step: StatementStep) -> BaseException | None:
        """Run a statement, whose magics have been turned into calls, and return any error."""
        file = f"<cell-{step.cell}-{len(audit.cell_numbers)}>"
        text = "\n" * (step.line - 1) + step.code + "\n"  # errors give the line within her cell
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        audit.cell_numbers[file] = step.cell
        try:
            if "ipython" in step.code.lower():
                _ = self._ipython
            if awaited := eval(self._compile(text, file, "exec"), self.names):
                import asyncio

                asyncio.run(awaited)
        except BaseException as error:
            return error
        return None

    @cached_property
    def _ipython(self) -> Any:
        """IPython, without the commands that open windows, install things or only take time."""
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        config = Config({"HistoryManager": {"enabled": False}})
        options = {"ipython_dir": os.environ["TMPDIR"], "user_module": self._module}
        InteractiveShell.clear_instance()  # an earlier job's
        shell: Any = InteractiveShell.instance(config=config, **options)
        for name in SKIPPED_MAGICS:
            shell.find_line_magic(name)  # some load on first use, and would then replace ours
        for name in SKIPPED_MAGICS:
            shell.register_magic_function(_nothing, "line_cell", name)
        shell.system = shell.showtraceback = shell.showsyntaxerror = _nothing
        return shell


def _nothing(*arguments: Any, **options: Any) -> None:
    pass


def run_processes_as_threads() -> None:
    """Make multiprocessing work alike everywhere, and stay within sight of the bans.

    Where Python can't fork, a real pool never finds a function that a notebook defined. And real
    locks live in a folder that every process shares.
    """

    def pool(processes: Any = None, *arguments: Any, **options: Any) -> Any:
        options.pop("maxtasksperchild", None)
        return multiprocessing.pool.ThreadPool(processes, *arguments[:2], **options)

    def executor(max_workers: Any = None, mp_context: Any = None, **options: Any) -> Any:
        options.pop("max_tasks_per_child", None)
        return concurrent.futures.ThreadPoolExecutor(max_workers, **options)

    threaded = {
        name: getattr(multiprocessing.dummy, name) for name in multiprocessing.dummy.__all__
    }
    del threaded["current_process"], threaded["active_children"]
    vars(multiprocessing).update(threaded, Pool=pool, get_context=lambda *_: multiprocessing)
    context: Any = multiprocessing.context.BaseContext
    context.Lock = staticmethod(threaded["Lock"])  # which even a pool of threads asks for
    vars(concurrent.futures)["ProcessPoolExecutor"] = executor


class Keyboard:
    """Answers `input()` with what she typed, which Jupyter saves below the cell."""

    def __init__(self, printed: dict[int, str]) -> None:
        self.cell = 0
        self._unread = dict(printed)
        vars(builtins)["input"] = self.input

    def input(self, prompt: object = "") -> str:
        # JupyterLab saves the prompt, a space and the reply.
        start = re.escape(str(prompt)) + " ?" if prompt else "^ "
        unread = self._unread.get(self.cell, "")
        found = re.search(start + r"(.*)\n", unread, re.MULTILINE)
        if not found:
            raise EOFError(tr("The notebook holds no reply to this question."))
        self._unread[self.cell] = unread[found.end() :]
        return found[1]
