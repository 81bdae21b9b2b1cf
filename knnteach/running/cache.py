"""What a results folder keeps between runs: the secret seed, and finished results."""

import hashlib
import secrets
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

import msgspec

import knnlab
import knnteach
from knnlab.export.files import replace_file
from knnlab.messages import tr
from knnteach.outcomes import Result


def secret_seed(out: Path, lab: str) -> str:
    """Return the seed of the secret cases, which is made once and kept with the results."""
    path = out / f"{lab}.seed"
    if others := [other.stem for other in out.glob("*.seed") if other != path]:
        raise ValueError(
            tr(
                "{out} holds the results of {lab}. Give each lab its own --out.",
                out=out,
                lab=others[0],
            )
        )
    out.mkdir(parents=True, exist_ok=True)
    if not path.exists() or not path.stat().st_size:
        path.touch(mode=0o600)
        path.write_text(secrets.token_hex(16), encoding="ascii")
    return path.read_text(encoding="ascii").strip()


class Cache:
    """Results, each under a digest of the submission, the `setting` and the installed software."""

    def __init__(self, folder: Path, setting: object) -> None:
        self.folder = folder
        self._common = _digest([ascii(setting).encode(), *_software()]).encode()
        folder.mkdir(exist_ok=True)

    def key(self, notebook: bytes, files: Mapping[str, bytes]) -> str:
        parts = [self._common, notebook]
        for name in sorted(files):
            parts += [ascii(name).encode(), files[name]]
        return _digest(parts)

    def get(self, key: str) -> Result | None:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((self.folder / f"{key}.json").read_bytes(), type=Result)
        return None

    def put(self, key: str, result: Result) -> None:
        with suppress(OSError):  # the result is still good, and is only made again next time
            replace_file(self.folder / f"{key}.json", msgspec.json.encode(result))


def _software() -> list[bytes]:
    """Return what tells this Python, its packages and our own code from any other."""
    versions = sorted(f"{one.name} {one.version}" for one in distributions())
    packages = [Path(package.__file__ or "").parent for package in (knnlab, knnteach)]
    sources = [path for package in packages for path in sorted(package.rglob("*.py"))]
    return [ascii([sys.version, sys.platform, versions]).encode(), *map(Path.read_bytes, sources)]


def _digest(parts: Iterable[bytes]) -> str:
    digests = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(digests).hexdigest()[:32]
