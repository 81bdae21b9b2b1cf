"""Follow the cells that a student runs, to tell her what her variables alone can't."""

from typing import Any, ClassVar

from knnlab.labs.attempt import error_name
from knnlab.labs.cells import error_message, names_defined
from knnlab.messages import tr


class CellWatcher:
    """Records the last cell to define each name, and warns if a cell reassigns `lab`."""

    _latest: ClassVar["CellWatcher | None"] = None

    def __init__(self, notebook: dict[str, Any], kind: type) -> None:
        self.notebook, self.kind, self.names = notebook, kind, set[str]()
        self.cells: dict[str, tuple[str, ...]] = {}  # the text, then any error and its message

    @classmethod
    def of(cls, notebook: dict[str, Any], kind: type) -> "CellWatcher":
        """Return a notebook's one watcher, which guards the names that hold a `kind` of object."""
        if cls._latest is None or cls._latest.notebook is not notebook:
            cls._latest = cls(notebook, kind)
            if shell := notebook.get("get_ipython", lambda: None)():
                shell.events.register("pre_run_cell", cls._latest.before)
                shell.events.register("post_run_cell", cls._latest.after)
        return cls._latest

    def before(self, cell: Any) -> None:
        self.cells |= dict.fromkeys(names_defined(cell.raw_cell), (cell.raw_cell,))

    def after(self, result: Any) -> None:
        if result and (error := result.error_before_exec or result.error_in_exec):
            failed = (result.info.raw_cell, error_name(error), error_message(error))
            self.cells |= dict.fromkeys(names_defined(failed[0]), failed)
        now = {name for name, value in self.notebook.items() if isinstance(value, self.kind)}
        for name in self.names - now:
            if name in self.notebook and not name.startswith("_"):
                print(
                    tr(
                        "This cell reused the name {name}, so {name}.check will no longer work. "
                        "Rename your variable, and run the first code cell again.",
                        name=name,
                    )
                )
        self.names = now
