"""Export the notebook that is running, as it stands on the screen.

A kernel is not told when its notebook is renamed, saved under another name, or edited. So the
notebook is recognised by what it holds, and never by its name.
"""

import secrets
import time
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

from knnlab.export.cells import PASSING
from knnlab.export.document import TEMPLATES, export_html, read_notebook
from knnlab.messages import sentences, tr

PATIENCE = 60  # seconds to wait for the notebook to be saved


def export_report(named: str | Path | None = None) -> None:
    """Export the running notebook beside itself. Outside a notebook, export the one named."""
    shell = get_ipython()
    if hasattr(shell, "kernel"):
        source = _running_notebook(shell, named)
    elif named is None:
        raise ValueError(tr("No notebook is running. Give the name of the one to export."))
    else:
        source = Path(named)
    export = export_html(source)
    wrote = tr("Wrote {page}, beside {notebook}.", page=export.path.name, notebook=source.name)
    print(sentences(wrote, tr("Open it and read it through.")))
    for note in export.notes:
        print(note)


def _running_notebook(shell: Any, named: str | Path | None) -> Path:
    # IPython keeps the folder that the kernel started in, whatever os.chdir has done since.
    folders = {Path(shell.starting_dir).resolve(), Path.cwd().resolve()}
    if named is not None:
        folders.add(Path(named).resolve().parent)
    if "cellId" in shell.get_parent().get("metadata", {}):  # an editor sent this cell
        return _saved_from_now_on(folders)
    return _notebook_with(shell.history_manager.input_hist_raw, folders)


def _notebooks(folders: set[Path]) -> list[Path]:
    found = [path for folder in folders for path in folder.glob("*.ipynb")]
    return sorted(path for path in found if not path.name.startswith("."))


def _saved_from_now_on(folders: set[Path]) -> Path:
    """Show a new random mark, ask the editor to save, and return the file that gets the mark."""
    mark = secrets.token_hex(16)
    deadline = time.time() + PATIENCE
    script = TEMPLATES.get_template("save.js").render(deadline=deadline)
    request = tr("Waiting for this notebook to be saved. Press Ctrl+S (on a Mac, Cmd+S).")
    passing = {"raw": True, "metadata": {PASSING: mark}}
    outputs = [
        display({"text/plain": request}, display_id=True, **passing),
        display({"application/javascript": script}, display_id=True, **passing),
    ]
    try:
        while time.time() < deadline:
            time.sleep(0.3)
            for path in _notebooks(folders):
                if _has_mark(path, mark):
                    return path
    finally:
        for output in outputs:
            output.update({"text/plain": ""}, **passing)
    # Translators: what stands between the names of two folders.
    where = tr(" or ").join(sorted(map(str, folders)))
    raise ValueError(
        tr(
            "Nothing was exported, because this notebook was not saved in {folders}. Run this cell "
            "again, and press Ctrl+S. If you have moved the notebook, first shut its kernel down, "
            "open it again and run all cells.",
            folders=where,
        )
    )


def _has_mark(path: Path, mark: str) -> bool:
    try:
        return mark.encode() in path.read_bytes() and bool(read_notebook(path))
    except (OSError, ValueError):  # it is being written at this moment
        return False


def _notebook_with(history: list[str], folders: set[Path]) -> Path:
    """Return the one notebook that has all the code run so far. No editor is there to ask."""
    run = {code.strip() for code in history if code.strip()}
    matches = [path for path in _notebooks(folders) if run <= _code_in(path)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        # Translators: what stands between the names of two notebooks.
        names = tr(" and ").join(path.name for path in matches)
        cause = tr("Nothing was exported, because {names} have the same code.", names=names)
    else:
        cause = tr(
            "Nothing was exported, because no saved notebook here has the code that was run."
        )
    remedy = tr("Save your notebook, then give its name to the command `knnlab export`.")
    raise ValueError(sentences(cause, remedy))


def _code_in(path: Path) -> set[str]:
    try:
        cells = read_notebook(path).cells
    except (OSError, ValueError):
        return set()
    return {cell.source.strip() for cell in cells if cell.cell_type == "code"}
