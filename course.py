"""Set knnlab up in the folder .venv, then open the course or run its tests.

Only the first run needs the internet. This file needs nothing but Python and the files beside it.
"""

import io
import json
import os
import re
import subprocess
import sys
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent

# In these two cases no catalogue can be read, so the message comes in both languages.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "knnlab needs Python 3.11 or later. Install it from python.org.\n"
        "knnlab 需要 Python 3.11 或更高版本，请到 python.org 下载安装。"
    )
if not (ROOT / "pyproject.toml").exists():
    sys.exit(
        "course.py needs the files that came with it. Extract the whole zip first.\n"
        "course.py 不能单独运行，请先解压整个压缩包。"
    )

import tomllib

from knnlab.cli import language_in
from knnlab.messages import sentences, tr, translatable, use_language

ENVIRONMENT = Path(os.environ.get("KNNLAB_VENV") or ROOT / ".venv").resolve()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LONGEST_PATH = 160  # characters, within the environment. One of JupyterLab's files has 155

USES = {
    "": translatable("open your copy of the course in JupyterLab"),
    "test": translatable("run the unit tests, and check every notebook with nbval"),
    "COMMAND ...": translatable("run any knnlab command, such as: cv wine"),
    "--lang zh|en": translatable("the language (default: KNNLAB_LANG, or else the system's)"),
}
TOO_LONG = translatable(
    "This folder's path is too long: Windows allows 260 characters, and JupyterLab needs "
    "{needed} of them. Move the folder to a shorter place, such as C:\\knnlab."
)
# pip gives its reasons as text alone. The first pattern that matches names the cause.
CAUSES = {
    r"Long Path|WinError 206|File name too long": TOO_LONG,
    r"No space left|Errno 28|WinError 112|quota exceeded": translatable(
        "The disk is full. Free about 1.5 GB."
    ),
    r"Errno 13\]|WinError (5|32)\]": translatable(
        "A file is in use or protected. Close JupyterLab, and keep this folder where you may write."
    ),
    r"CERTIFICATE_VERIFY_FAILED": translatable(
        "The package server's certificate was not accepted. Check this computer's date. On a "
        "network that inspects traffic, set PIP_CERT to its certificate file, or change network."
    ),
    r"Retrying \(Retry\(total=0|(ReadTimeout|Protocol|Connection)Error:|incomplete-download": (
        translatable(
            "The package server could not be reached. Check the internet connection and any proxy."
        )
    ),
}


def set_up() -> None:
    """Install knnlab, unless the environment has it already with these requirements."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = json.dumps(project)
    packages = packages_folder()
    if packages is None or text_of(packages / "knnlab-installed") != wanted:
        print(
            tr(
                "Installing knnlab in {folder}. This takes a few minutes, once.", folder=ENVIRONMENT
            ),
            flush=True,
        )
        packages = make_environment(usable=packages is not None)
        try:
            install()
        finally:
            point_here(packages)
        (packages / "knnlab-installed").write_text(wanted, "ascii")
    point_here(packages)


def text_of(path: Path) -> str:
    return path.read_text("latin-1") if path.exists() else ""


def packages_folder() -> Path | None:
    """Return the environment's folder of packages, or None if its Python doesn't run."""
    ask = "import json, sysconfig; print(json.dumps(sysconfig.get_path('purelib')))"
    try:
        answer = subprocess.run([PYTHON, "-I", "-c", ask], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return Path(json.loads(answer.stdout))


def make_environment(usable: bool) -> Path:
    """Make the environment, or complete it, and return its folder of packages."""
    ENVIRONMENT.mkdir(parents=True, exist_ok=True)
    if not allows_long_paths():
        sys.exit(tr(TOO_LONG, needed=LONGEST_PATH))
    if not usable:  # it is new, or was made by a Python that has gone, or on another computer
        stale = (ENVIRONMENT / "pyvenv.cfg").exists()
        venv.create(ENVIRONMENT, clear=stale, symlinks=os.name != "nt")
    pip = subprocess.run([PYTHON, "-I", "-m", "ensurepip"], capture_output=True)
    packages = packages_folder()
    if pip.returncode or packages is None:
        sys.stderr.buffer.write(pip.stderr)
        sys.exit(tr("This Python can't set pip up. On Debian or Ubuntu, install python3-venv."))
    return packages


def allows_long_paths() -> bool:
    """Try a path as long as the longest to be installed. Windows may or may not refuse it."""
    trial = ENVIRONMENT / ("x" * LONGEST_PATH)
    try:
        trial.touch()
    except FileNotFoundError:
        return False
    trial.unlink()
    return True


def install() -> None:
    """Run pip, showing how far it has got. Its own output goes to a log."""
    log = ENVIRONMENT / "install.log"
    command = [str(PYTHON), "-X", "utf8", "-m", "pip", "install", "--prefer-binary", "--no-input"]
    command += ["--disable-pip-version-check", "--editable", ".[test]"]
    with log.open("wb") as file:
        pip = subprocess.Popen(command, cwd=ROOT, stdout=file, stderr=subprocess.STDOUT)
    show_progress(pip, log)
    if pip.returncode:
        printed = log.read_text("utf-8", errors="replace")
        print(sentences(tr("The installation failed."), cause(printed)), file=sys.stderr)
        sys.exit(tr("All that pip said is in {log}.", log=log))
    print(tr("Installed."), flush=True)


def show_progress(pip: subprocess.Popen[bytes], log: Path) -> None:
    """Keep one line up to date on a terminal. Elsewhere, write a line every ten seconds."""
    started = time.monotonic()
    interval, end = (0.5, "\r") if sys.stdout.isatty() else (10, "\n")
    while pip.poll() is None:
        line = f"{time.monotonic() - started:4.0f} s  {stage(text_of(log))}"
        print(line.ljust(64), end=end, flush=True)
        try:
            pip.wait(interval)
        except subprocess.TimeoutExpired:
            continue
    if sys.stdout.isatty():
        print()


def stage(printed: str) -> str:
    """Say what pip is doing, from what it has printed."""
    fetched = re.findall(r"^Collecting ([\w.-]+)", printed, re.MULTILINE)
    if re.search(r"^Installing collected", printed, re.MULTILINE):
        return tr("Step 3 of 3: unpacking")
    if fetched:
        return tr("Step 2 of 3: downloading package {n}, {name}", n=len(fetched), name=fetched[-1])
    return tr("Step 1 of 3: preparing")


def cause(printed: str) -> str:
    """Name what stopped pip and a remedy, or else quote pip."""
    last_attempt = printed.rpartition("\nCollecting ")[2]  # it got over any trouble before that
    for pattern, advice in CAUSES.items():
        if re.search(pattern, last_attempt):
            return sentences(tr(advice, needed=LONGEST_PATH), tr("Then run this again."))
    lines = [line.strip() for line in last_attempt.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"ERROR:|Error:|error: (?!subprocess)", line)]
    return "\n".join([tr("pip says:"), *(f"  {line[:300]}" for line in (errors or lines)[-4:])])


def point_here(packages: Path) -> None:
    """Have the environment import knnlab from this folder, even after the folder has moved."""
    # pip notes the path in UTF-8, but Python 3.11 reads the note in the system's encoding, and on
    # Chinese Windows then can't start. Written in ASCII, it is safe.
    line = f"import os, sys; sys.path.append(os.fsdecode({bytes(ROOT)!r}))"
    for note in packages.glob("*knnlab.pth"):
        if text_of(note) != line:
            note.write_text(line, "ascii")


def run(arguments: list[str]) -> int:
    """Run the tests or a knnlab command in the environment, and return its exit status."""
    # As if it were activated, so that `python` in JupyterLab's terminal is this one.
    environment = os.environ | {"PATH": os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])}
    if arguments[:1] == ["test"]:
        command = ["pytest", "--nbval", "--numprocesses=logical", "--maxprocesses=4"]
        command, folder = [*command, *arguments[1:]], ROOT
    else:
        command, folder = ["knnlab", *(arguments or ["start", str(ROOT / "my-course")])], None
    child = subprocess.Popen([PYTHON, "-m", *command], cwd=folder, env=environment)
    while True:
        try:
            return child.wait()
        except KeyboardInterrupt:  # the child got the Ctrl+C too, and decides when to stop
            continue


def main(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show Chinese
    language, arguments = language_in(arguments)
    try:
        use_language(language)
    except ValueError as error:
        sys.exit(str(error))
    if arguments in (["-h"], ["--help"]):
        for typed, use in USES.items():
            print(f"python course.py {typed:13}", tr(use))
        return 0
    try:
        set_up()
    except KeyboardInterrupt:
        print()
        sys.exit(tr("Stopped. Run this again to finish installing."))
    except OSError as error:
        sys.exit(tr("knnlab can't be set up in {folder}: {error}", folder=ENVIRONMENT, error=error))
    return run(arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
