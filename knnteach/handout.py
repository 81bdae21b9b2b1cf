"""Write what students get from a lab's source: the notebook, its checks and its data files."""

import builtins
import hashlib
import json
import pkgutil
import sys
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from knnlab.labs.exercise import Check, bundled_checks, checks_name, checks_text
from knnlab.messages import tr
from knnteach.keys import make_checks, public_part
from knnteach.source import Source


def write_handout(source: Source, out: Path, checks_only: bool = False) -> list[Path]:
    """Write the files and return their paths. Nothing is written if anything would be lost."""
    if out.exists() and not out.is_dir():
        raise ValueError(tr("{out} is a file. Give --out a folder.", out=out))
    if out.exists() and out.samefile(source.path.parent) and not checks_only:
        raise ValueError(
            tr("{out} holds the source, with its solutions. Give --out another folder.", out=out)
        )
    if source.setup.is_practice and not checks_only:
        raise ValueError(
            tr("{file} is a lesson, not a lab. Add --checks-only.", file=source.path.name)
        )
    # Secret cases are drawn too, so that a source that fails on them is refused now.
    checks = make_checks(source, secret="rehearsal")
    for name, check in checks.items():
        for ban in check.exercise.bans:
            if problem := _misspelling(ban):
                raise source.tasks[name].text.fault(problem)
    files = handout_files(source, checks, out)
    if checks_only:
        files = {checks_name(source.name): files[checks_name(source.name)]}
    replaceable = {checks_name(source.name), *_unedited_files(out / source.path.name)}
    for name, data in files.items():
        path = out / name
        if path.exists() and name not in replaceable and path.read_bytes() != data:
            raise ValueError(
                tr("{path} may hold someone's work. Move it, or use another --out.", path=path)
            )
    for name, data in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)
    return [out / name for name in files]


def handout_files(source: Source, checks: dict[str, Check], out: Path) -> dict[str, bytes]:
    """Return the contents of each file, by its path within `out`."""
    text = checks_text({name: public_part(check) for name, check in checks.items()})
    name, bundled = checks_name(source.name), bundled_checks(source.name)
    # The course's own labs find their checks in the package, wherever the notebook is moved.
    in_package = bundled and (
        bundled == (out / name).resolve() or bundled.read_text("utf-8") == text
    )
    notebook = source.translated.handout("" if in_package else name)
    data = {name: path.read_bytes() for name, path in source.files.items()}
    digests = {name: _digest(content) for name, content in data.items()}
    notebook["metadata"]["knnlab"] = {"cells": _digest_of_cells(notebook), "files": digests}
    written = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    return {source.path.name: written.encode(), name: text.encode(), **data}


def _misspelling(ban: str) -> str:
    """Say what is wrong with a ban that names nothing. A package need not be installed here."""
    for name in (ban, f"builtins.{ban}"):
        with suppress(ImportError, AttributeError, ValueError):
            pkgutil.resolve_name(name)
            return ""
    package = ban.partition(".")[0]
    installed = [module.name for module in pkgutil.iter_modules()]
    known = {*installed, *sys.modules, *dir(builtins)}
    if package not in known:
        alike = get_close_matches(package, known, 1, 0.8)
        advice = tr(
            "It bans {ban}, which is not installed. Correct it to {name}, or install it.",
            ban=ban,
            name="".join(alike),
        )
        return advice if alike else ""
    advice = tr(
        "It bans {ban}, which {package} doesn't have. Correct it.", ban=ban, package=package
    )
    return advice if package in sys.modules else ""


def _unedited_files(notebook: Path) -> list[str]:
    """Return the names of an earlier handout's files that nobody has changed since."""
    names = []
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(notebook.read_bytes())
        record = stored["metadata"]["knnlab"]
        if record["cells"] == _digest_of_cells(stored):
            names.append(notebook.name)
        for name, digest in record["files"].items():
            path = notebook.parent / name
            if path.is_file() and _digest(path.read_bytes()) == digest:
                names.append(name)
    return names


def _digest_of_cells(notebook: dict) -> str:
    return _digest(json.dumps(["".join(cell["source"]) for cell in notebook["cells"]]).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
