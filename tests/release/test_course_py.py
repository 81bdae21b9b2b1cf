"""course.py, with real environments and a real pip, on a stand-in project that needs no network."""

import os
import runpy
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "course.py"
course = runpy.run_path(str(SCRIPT))

PROJECT = """
[build-system]
requires = {}
build-backend = "backend"
backend-path = ["."]
[project]
name = "knnlab"
version = "{}"
"""
WHEEL = "knnlab-1-py3-none-any.whl"
BACKEND = f"""
import shutil
def build_editable(folder, *settings, **more):
    shutil.copy("{WHEEL}", folder)
    return "{WHEEL}"
"""


def stand_in_project(folder):
    for name in "knnlab", "translations":  # course.py takes its messages from them
        shutil.copytree(SCRIPT.with_name(name), folder / name)
    shutil.copy(SCRIPT, folder)
    (folder / "knnlab/__main__.py").write_bytes(b"import sys; print(ascii([__file__, *sys.argv]))")
    (folder / "pyproject.toml").write_text(PROJECT.format([], 1), "utf-8")
    (folder / "backend.py").write_text(BACKEND, "utf-8")
    with zipfile.ZipFile(folder / WHEEL, "w") as wheel:
        wheel.writestr("_knnlab.pth", str(folder))  # in UTF-8, as hatchling writes it
        about = "Metadata-Version: 2.1\nName: knnlab\nVersion: 1\nProvides-Extra: test\n"
        wheel.writestr("knnlab-1.dist-info/METADATA", about)
        wheel.writestr("knnlab-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("knnlab-1.dist-info/RECORD", "")


def run(folder, **pip_settings):
    """Run course.py from outside its folder, with none of this machine's settings for pip."""
    ours = ("PIP_", "KNNLAB_", "PYTHONPATH")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {"PIP_CONFIG_FILE": os.devnull, "NO_PROXY": "*", **pip_settings}
    command = [sys.executable, folder / "course.py", "cv", "two words"]
    done = subprocess.run(command, cwd=folder.parent, env=environment, capture_output=True)
    return done.returncode, (done.stdout + done.stderr).decode("ascii", "replace")


def test_installing_once_is_enough_until_the_requirements_change(tmp_path):
    first, renamed = tmp_path / "我的 课程", tmp_path / "renamed 课"
    stand_in_project(first)
    status, said = run(first, PIP_NO_INDEX="1")
    assert status == 0 and "Step 1 of 3" in said and "'cv', 'two words'" in said, said
    assert "Obtaining" not in said and b"Obtaining" in (first / ".venv/install.log").read_bytes()

    first.rename(renamed)
    status, said = run(renamed, PIP_NO_INDEX="1")
    assert status == 0 and "Installing" not in said and r"renamed \u8bfe" in said, said

    (renamed / "pyproject.toml").write_text(PROJECT.format(["absent"], 2), "utf-8")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        status, said = run(renamed, PIP_INDEX_URL=index, PIP_RETRIES="1")
    assert status == 1 and "internet connection" in said and "Traceback" not in said, said


RETRY = "WARNING: Retrying (Retry(total=0, connect=None)) after connection broken by "
NOT_FOUND = "\nERROR: No matching distribution found for numpy>=2.0\n"


@pytest.mark.parametrize(
    "printed, named",
    [
        (RETRY + "'SSLError([SSL: CERTIFICATE_VERIFY_FAILED] expired)'" + NOT_FOUND, "certificate"),
        ("HINT: this system does not have Windows Long Path support enabled.", "too long"),
        ("ERROR: due to an OSError: [Errno 28] No space left on device", "disk is full"),
        ("ERROR: due to an OSError: [WinError 32] 另一个程序正在使用此文件", "in use"),
        (NOT_FOUND, "No matching distribution found for numpy"),
        (RETRY + "'Timeout'\nCollecting scipy\nerror: a compiler is needed", "compiler is needed"),
    ],
)
def test_the_connection_is_not_blamed_for_other_failures(printed, named):
    said = course["cause"](printed)
    assert named in said and "connection" not in said


def test_progress_follows_pip():
    printed = "Obtaining file\nCollecting numpy>=2.0 (from knnlab)\nCollecting scikit-learn>=1\n"
    assert course["stage"](printed).endswith("package 2, scikit-learn")
    assert "unpacking" in course["stage"](printed + "Installing collected packages: numpy\n")


def test_a_path_that_windows_refuses_is_named_before_anything_is_downloaded(tmp_path, monkeypatch):
    def touch_as_windows_does(path):
        assert len(str(path)) >= 260
        raise FileNotFoundError(path)

    monkeypatch.setenv("KNNLAB_VENV", str(tmp_path / ("deep" * 25)))
    monkeypatch.setattr(Path, "touch", touch_as_windows_does)
    with pytest.raises(SystemExit, match="path is too long"):
        runpy.run_path(str(SCRIPT))["main"]([])


def test_running_from_inside_a_zip_says_to_extract_it(tmp_path):
    shutil.copy(SCRIPT, tmp_path)  # which is all that Windows takes out
    status, said = run(tmp_path)
    assert status == 1 and "Extract the whole zip" in said
