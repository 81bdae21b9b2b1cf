"""Install as a student does, in a new environment far from the checkout, and use the course."""

import csv
import email
import os
import re
import shutil
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest
from lab_support import notebook, save

from knnlab.messages.language import languages

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow  # these need a package index


def run(*command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    printed = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0, printed
    return printed


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, folder=folder)
    return next(folder.glob("knnlab-*.whl"))


@pytest.fixture(params=["wheel", "git", "kit", "micromamba"])
def python(request, wheel, tmp_path):
    """Install in one of the ways of docs/installing.md, and return the new environment's Python."""
    way, home = request.param, tmp_path / "environment"
    if way in ("git", "micromamba") and not shutil.which(way):
        pytest.skip(f"needs {way}")
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if way == "micromamba":
        run(way, "create", "--yes", "--prefix", home, "--file", "environment.yml", folder=ROOT)
    else:
        run(sys.executable, "-m", "venv", home, folder=tmp_path)
        source = [git_url(tmp_path / "repository") if way == "git" else wheel]
        if way == "kit":
            run(python, "-m", "pip", "wheel", "--wheel-dir", "kit", ROOT, folder=tmp_path)
            source = ["--isolated", "--no-index", "--find-links", "kit", "knnlab"]
        run(python, "-m", "pip", "install", *source, folder=tmp_path)
    yield home / "python.exe" if way == "micromamba" and os.name == "nt" else python
    shutil.rmtree(home)  # a gigabyte


def git_url(folder):
    """Commit the files afresh. They may be from a zip, or a shallow clone, on which pip hangs."""
    run("git", "init", "--bare", folder, folder=ROOT)
    git = ["git", "--git-dir", folder, "--work-tree", ROOT]
    run(*git, "add", "--all", folder=ROOT)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, *identity, "commit", "--no-gpg-sign", "--message", "The project", folder=ROOT)
    return f"git+{folder.as_uri()}"


def test_the_wheel_holds_every_file_of_the_course_and_no_solutions(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name: archive.read(name) for name in archive.namelist()}
    places = {"knnlab": "", "knnteach": ""}
    places |= dict.fromkeys(["data", "notebooks", "translations"], "knnlab/")
    for folder, prefix in places.items():
        for path in (ROOT / folder).rglob("*.*"):
            name = path.relative_to(ROOT).as_posix()
            if path.is_file() and "__pycache__" not in name and "/." not in name:
                assert (prefix + name in held) == (path.suffix != ".po")
    labs = [name for name in held if Path(name).match("lab*.ipynb")]
    assert len(labs) == len(languages()) * len(list(ROOT.glob("instructor/lab*.ipynb")))
    assert not [name for name in labs if b"SOLUTION" in held[name] or b".define(" in held[name]]

    (about,) = [email.message_from_bytes(held[name]) for name in held if name.endswith("/METADATA")]
    assert {"MIT", "CC-BY-4.0", "GPL-2.0-only"} <= set(about["License-Expression"].split())
    credits = held[f"knnlab-{about['Version']}.dist-info/licenses/data/README.md"].decode()
    for path in ROOT.glob("data/*.csv"):
        assert credits.count(f"`{path.stem}`") >= 2  # its credit, and its terms


def test_the_course_and_its_commands_work_once_installed(python, tmp_path):
    def module(*arguments):
        return run(python, "-m", *arguments, folder=tmp_path)

    module("knnlab", "start", "我的 课程", "--no-launch")
    lesson = "我的 课程/01_theory.ipynb"
    module("nbconvert", "--to", "notebook", "--execute", "--inplace", lesson)
    module("knnlab", "export", lesson, "--slides", "--out", "lecture.html")
    assert 'type="range"' in (tmp_path / "lecture.html").read_text("utf-8")  # the k explorer

    module("knnlab", "start", "我的 课程", "--no-launch", "--lang", "zh")
    chinese = "我的 课程/zh/03_features.ipynb"
    module("nbconvert", "--to", "notebook", "--execute", "--inplace", chinese)
    shown = (tmp_path / chinese).read_text("utf-8")
    assert "未通过" in shown and "knnlab-quiz" in shown and "Glyph" not in shown
    module("knnlab", "quiz", "--out", "exam", "--lessons", "1", "--lang", "zh")
    assert "欧氏距离" in (tmp_path / "exam/moodle.xml").read_text("utf-8")

    lab = next(tmp_path.glob("我的 课程/labs/lab1_*.ipynb"))
    module("nbconvert", "--to", "notebook", "--execute", "--inplace", lab)
    save(tmp_path / "work", {"right.ipynb": notebook("s1"), "blank.ipynb": lab.read_bytes()})
    shutil.copytree(ROOT / "instructor", tmp_path / "instructor")
    module("knnlab", "grade", "lab1", "work", "--out", "results")
    grades = (tmp_path / "results/grades.csv").read_text("utf-8-sig").splitlines()
    blank, right = sorted(csv.DictReader(grades), key=lambda row: row["submission"])
    assert (blank["score"], right["score"]) == ("0", right["max_score"])

    command = [python, "-I", "-m", "knnlab", "mark", "results", "--no-launch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(address.replace("/?", "/marks?")) as reply:
                assert b"Too many neighbours" in reply.read()
        finally:
            server.kill()
