"""Watch an answer run, to learn which tools its own lines use.

Only the student's lines count. What a library calls in turn, as matplotlib calls numpy.linalg, is
not held against her. The names on each line that ran are looked up, which finds compiled functions
and aliases.
"""

import dis
import sys
import threading
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

CALL = "<call>"  # the file name of the code that calls an answer
NAMED = {*dis.hasname, *dis.haslocal, *dis.hasfree}


@cache
def names_by_line(code: CodeType) -> dict[int | None, list[list[str]]]:
    """Return the dotted names that each line reads, such as ["np", "linalg", "norm"]."""
    lines: dict[int | None, list[list[str]]] = {}
    dotted: list[str] = []
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            dotted.append(step.argval)
        elif "LOAD" in step.opname and step.opcode in NAMED:
            for name in step.argval if isinstance(step.argval, tuple) else [step.argval]:
                dotted = [name]
                lines.setdefault(step.positions and step.positions.lineno, []).append(dotted)
        elif step.opname != "EXTENDED_ARG":
            dotted = []
    return lines


def words_of(code: CodeType) -> list[str]:
    """Return the names and the one-word strings that a function reads, in order."""
    loads = [step.argval for step in dis.get_instructions(code) if "LOAD" in step.opname]
    items = [item for load in loads for item in (load if isinstance(load, tuple) else [load])]
    return [item for item in items if isinstance(item, str) and item.isidentifier()]


def tool_names(module: Any, name: Any) -> set[str]:
    """Return the names that a ban may have for a tool: with its module, its package or neither."""
    if not isinstance(module, str) or module.startswith(("knnlab.labs", "__main__")):
        return set()
    return {f"{module}.{name}.", f"{module.partition('.')[0]}.{name}.", f"{name}."}


class Watch:
    """The tools and the words that an answer has used. Calls of `earlier` answers are left out."""

    def __init__(self, namespace: dict[str, Any], name: str, earlier: list[str]) -> None:
        self.namespace, self.answer = namespace, namespace.get(name)
        self.tools: set[str] = set()
        self.ran: dict[CodeType, set[int]] = {}
        self._unread: dict[CodeType, set[int]] = {}
        self._named: set[FunctionType] = set()
        self._folder = Path.cwd()
        self._excused = {code for other in earlier for code in codes_of(namespace.get(other))}
        self._note(self.answer)

    @contextmanager
    def on(self) -> Iterator[None]:
        before, before_in_threads = sys.gettrace(), threading.gettrace()
        threading.settrace(self._call)
        sys.settrace(self._call)
        try:
            yield
        finally:
            sys.settrace(before)
            threading.settrace(before_in_threads)

    def broken(self, bans: list[str]) -> list[str]:
        """Return the bans that were broken. A ban is a package, a module or a public name."""
        done = {*self.ran, *self._excused}
        # A function that was named but never seen to run may have run in another process.
        while unseen := [one for one in self._named if one.__code__ not in done]:
            for function in unseen:
                code = function.__code__
                done.add(code)
                outer = {k: v for k, v in function.__globals__.items() if k not in code.co_varnames}
                for line in names_by_line(code):
                    self._read(code, line, outer)
        return [ban for ban in bans if any(tool.startswith(f"{ban}.") for tool in self.tools)]

    def words(self) -> str:
        return " ".join(word for code in self.ran for word in words_of(code))

    def is_hers(self, names: dict[str, Any]) -> bool:
        """Say whether these are the globals of her notebook, or of a module beside it."""
        return names is self.namespace or _folder_of(names.get("__file__")) == self._folder

    def _call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code, caller = frame.f_code, frame.f_back
        if self.is_hers(frame.f_globals):
            if self._is_excused(frame):
                return None
            self.ran.setdefault(code, set())
            return self._line
        by_her = caller and (caller.f_trace == self._line or caller.f_code.co_filename == CALL)
        # Only public functions, since Python itself calls others between her lines.
        if by_her and code.co_name[0] not in "_<":
            self.tools |= tool_names(frame.f_globals.get("__name__"), code.co_qualname)
        return None

    def _line(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if event == "line" and frame.f_lineno not in self.ran[code]:
            self.ran[code].add(frame.f_lineno)
            self._unread.setdefault(code, set()).add(frame.f_lineno)
        elif event == "return" and code in self._unread:  # by now, her local names have values
            names = ChainMap(dict(frame.f_locals), frame.f_globals, frame.f_builtins)
            for line in self._unread.pop(code, ()):
                self._read(code, line, names)
        return self._line

    def _is_excused(self, frame: FrameType | None) -> bool:
        while frame and frame.f_trace != self._line:
            if frame.f_code in self._excused:
                return True
            frame = frame.f_back
        return False

    def _read(self, code: CodeType, line: int | None, names: Mapping[str, Any]) -> None:
        for first, *rest in names_by_line(code).get(line, []):
            value = names.get(first)
            while rest and isinstance(value, ModuleType):
                self.tools |= tool_names(value.__name__, rest[0])
                value = getattr(value, rest.pop(0), None)
            self._note(value.func if isinstance(value, partial) else value)

    def _note(self, value: Any) -> None:
        value = value.__func__ if isinstance(value, MethodType) else value
        if isinstance(value, ModuleType):
            self.tools |= tool_names(value.__name__, "")
        elif isinstance(value, FunctionType) and self.is_hers(value.__globals__):
            self._named.add(value)
        elif callable(value):
            name = getattr(value, "__qualname__", type(value).__qualname__)
            self.tools |= tool_names(getattr(value, "__module__", None), name)
        elif type(value).__module__.partition(".")[0] not in ("builtins", "numpy", "pandas"):
            self.tools |= tool_names(type(value).__module__, type(value).__qualname__)


@cache
def _folder_of(file: str | None) -> Path | None:
    return Path(file).parent if file else None


def codes_of(answer: Any) -> list[CodeType]:
    """Return the code of a function, or of the methods of a class or of an object's class."""
    kind = answer if isinstance(answer, type) else type(answer)
    parts = [answer, *vars(kind).values()]
    return [part.__code__ for part in parts if isinstance(part, FunctionType)]
