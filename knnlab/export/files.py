"""Write files so that none is lost, and none is left half written."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def unused(path: Path) -> Path:
    """Return the path, with a number added if it is taken."""
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def write_new(files: Mapping[Path, bytes]) -> None:
    """Write all of the files or none, and replace nothing."""
    made = []
    try:
        for path, content in files.items():
            with path.open("xb") as file:
                made.append(path)
                file.write(content)
    except BaseException:
        for path in made:
            path.unlink()
        raise


def replace_file(path: Path, content: bytes, flush: bool = False) -> None:
    """Write a file whole or not at all. With `flush`, wait until the disk has it."""
    partial = path.with_name(f".{path.name}.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        partial.write_bytes(content)
        if flush:
            _flush(partial, os.O_RDWR)
        partial.replace(path)
        if flush:
            with suppress(OSError):  # Windows, for one, can't flush a folder
                _flush(path.parent, os.O_RDONLY)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
