"""`knnlab start`."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

from knnlab import bundled_folder
from knnlab.messages import tr
from knnlab.messages.language import current_language

INDEX = "00_index.ipynb"


def summary() -> str:
    return tr("Put a student's copy of the course in a folder, and open it in JupyterLab.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", nargs="?", help=tr("default: my-course"))
    parser.add_argument("--no-launch", action="store_true", help=tr("only write the copy"))
    parser.add_argument(
        "--update",
        action="store_true",
        help=tr("get the newer lessons, and keep yours beside them as NAME-old.ipynb"),
    )


def run(args: argparse.Namespace) -> None:
    from knnlab.cli._course import Course

    if args.folder is None:  # with no second course inside the first
        args.folder = "." if Path.cwd().name == "my-course" else "my-course"
    folder = Path(args.folder).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise ValueError(
            tr("{folder} is a file. Name a folder, or one that doesn't exist yet.", folder=folder)
        )
    course = Course(folder)
    if course.folder != folder:
        print(tr("Your notebooks in another language stay in {folder}.", folder=folder))

    older = course.older()
    if older and (args.update or offer_update(folder, len(older), ask=not args.no_launch)):
        for name in older:
            print(tr("Your {name} is now {new_name}.", name=name, new_name=course.set_aside(name)))
    if args.update:
        for name in course.older(begun_labs=True):
            print(
                tr(
                    "You have begun {name}, so it stays, although there is a newer version.",
                    name=name,
                )
            )

    added = course.add_missing()
    kept = len(course.notebooks) - added
    print(
        tr(
            "The course is in {folder}. Notebooks added: {added}. Left as they were: {kept}.",
            folder=course.folder,
            added=added,
            kept=kept,
        )
    )
    if kept:
        print(tr("For a fresh copy of a notebook, rename yours and run this again."))
    if not args.no_launch:
        launch(folder, course.folder / INDEX)


def offer_update(folder: Path, count: int, ask: bool) -> bool:
    """Say that newer lessons exist, and return whether the student wants them now."""
    print(
        tr(
            "Newer lessons exist: your copy has an older version of {count} of the notebooks.",
            count=count,
        )
    )
    print(
        tr("Getting them loses no work. Each of yours stays beside the new one, as NAME-old.ipynb.")
    )
    if ask and sys.stdin and sys.stdin.isatty():  # JupyterLab's log would soon hide a mere message
        try:
            reply = input(tr("Get them now? Type y or n, then press Enter: "))
        except EOFError:  # Windows takes the null device for a terminal
            reply = ""
        if reply.strip().lower() in ("y", "yes"):
            return True
    command = f'knnlab start "{folder}" --update --lang {current_language()}'  # not a message
    print(tr("To get them, run: {command}", command=command))
    print(
        tr("If you open the course with course.py, type `python course.py` in place of `knnlab`.")
    )
    return False


def launch(folder: Path, index: Path) -> None:
    """Run JupyterLab, with its usual token, for this computer alone, until it is shut down."""
    print(tr("Opening JupyterLab. Keep this window open; press Ctrl+C twice to stop."), flush=True)
    command = [sys.executable, "-P", "-m", "jupyterlab", "--ip=127.0.0.1", "--allow-root"]
    command.append(index.relative_to(folder).as_posix())
    # A language's folder holds the default language of JupyterLab's menus. The user's settings win.
    ours = str(bundled_folder("translations") / current_language())
    folders = filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), ours])
    environment = os.environ | {"JUPYTER_CONFIG_PATH": os.pathsep.join(folders)}
    # Ctrl+C is for JupyterLab, which asks first and then shuts its kernels down in order.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.call(command, cwd=folder, env=environment)
    finally:
        signal.signal(signal.SIGINT, before)
    if status:
        raise RuntimeError(
            tr("JupyterLab stopped with an error. Its messages above give the cause.")
        )
