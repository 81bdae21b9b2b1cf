"""Limits, load and the cache, under both ways of starting a process."""

import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from unittest import mock

import psutil
import pytest
from processes import has_ended, wait_until
from scaling_lab import FULL, MARKS, QUICKEST, RIGHT, marks, notebook, write_source

from knnteach.outcomes import Concern, ProblemKind, Stop
from knnteach.running import limits
from knnteach.running.grader import Grader
from knnteach.running.limits import Limits
from knnteach.wording import describe

ENDLESS = "def spread(values):\n    while True: pass"
LEAVE_PID = "import os\nwith open('pid', 'w') as file: file.write(str(os.getpid()))"
WAIT = f"{LEAVE_PID}\nimport time\nwhile os.path.exists('pid'): time.sleep(0.05)"
forks = pytest.mark.skipif(sys.platform != "linux", reason="it forks")


def cached(out):
    return list((out / "cache").iterdir())


@pytest.fixture
def pid_left(tmp_path, monkeypatch):
    """Wait for a notebook to run LEAVE_PID, and return that file in its scratch folder."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def found():
        return [path for path in tmp_path.glob("knnlab-*/*/work/pid") if path.read_bytes()]

    return lambda: wait_until(found) or found()[0]


@contextmanager
def starving(pid_left, seconds):
    """Stop the process that leaves its id, and continue it later."""

    def starve():
        pid_file = pid_left()
        with suppress(psutil.Error):
            process = psutil.Process(int(pid_file.read_bytes()))
            process.suspend()
            pid_file.unlink()
            done.wait(seconds)
            process.resume()

    done = threading.Event()
    with ThreadPoolExecutor() as pool:
        thread = pool.submit(starve)
        yield
        done.set()
        thread.result()


@pytest.mark.slow
def test_a_starved_answer_keeps_its_marks_or_gets_no_score(
    source, tmp_path, start, monkeypatch, pid_left
):
    out = tmp_path / "out"
    spread = (
        f"waits = [{WAIT!a}]\ndef spread(values):\n    exec(waits.pop() if waits else '', {{}})\n"
    )
    book = notebook(spread=spread + "    return np.ptp(values)", tops="tops = []")
    with Grader(source, out, Limits(seconds=1), 1, start) as grader:
        with starving(pid_left, 600), monkeypatch.context() as patch:
            patch.setattr(Limits, "clock", 2)
            patch.setattr(Limits, "run_clock", 600)
            result = grader.grade(book, {})
        assert (result.score, result.problem.kind) == (None, ProblemKind.STARVED)
        assert (result.student, cached(out)) == ("s1", [])
        with starving(pid_left, 2):
            result = grader.grade(book, {})
    assert (marks(result), result.concerns) == (MARKS | {"tops": 0}, ())


@pytest.mark.slow
def test_an_endless_answer_loses_its_own_marks_and_is_not_cached(source, tmp_path, start):
    with Grader(source, tmp_path, Limits(seconds=0.6), 1, start) as grader:
        result = grader.grade(notebook(spread=ENDLESS), {})
    assert marks(result) == MARKS | {"spread": 0}
    assert (result.answers["spread"].stop, result.concerns) == (Stop.PROCESSOR, (Concern.LIMIT,))
    assert result.incidents == ()
    assert not cached(tmp_path)


@pytest.mark.slow
def test_limits_that_are_tight_for_the_solutions_cost_no_marks(tmp_path, monkeypatch):
    slow = "    import time\n    while time.process_time() < 1.6: pass\n    return"
    monkeypatch.setitem(RIGHT, "spread", RIGHT["spread"].replace("    return", slow))
    with Grader(write_source(tmp_path), tmp_path, Limits(seconds=0.3), 1, "spawn") as grader:
        assert grader.grade(notebook(tops=""), {}).problem.kind == ProblemKind.TIGHT_LIMITS


@pytest.mark.parametrize(
    ("line", "stop"),
    [
        ("while True: hog.append(b'x' * 2**24)", Stop.MEMORY),
        ("hog = b'x' * 500 * 2**20", Stop.MEMORY),
        pytest.param(
            "os.wait() if os.fork() else (b'x' * (600 << 20), os.read(r, 1))",
            Stop.MEMORY,
            marks=forks,
        ),
        ("while True: print('x' * 10**5)", Stop.OUTPUT),
        ("open('big', 'wb').write(bytes(21 * 2**20))", Stop.OUTPUT),
        ("os._exit(0)", Stop.CRASH),
    ],
)
def test_a_spare_line_that_is_stopped_is_named_and_costs_nothing(grade, line, stop):
    before = "import os\nhog, (r, w) = [], os.pipe()"
    result = grade(notebook(spread=f"{before}\n{line}\n{RIGHT['spread']}"))
    assert (result.score, result.concerns) == (FULL, ())
    assert [(one.line[:20], one.stop) for one in result.incidents] == [(line[:20], stop)]


def test_her_files_do_not_count_as_output(grade):
    result = grade(notebook(), {"big.csv": bytes(21 * 2**20)})
    assert (result.score, result.incidents) == (FULL, ())


@forks
def test_memory_that_processes_share_counts_once(grade):
    result = grade(notebook(first=["import os, time\n[os.fork() for _ in 'abc'], time.sleep(0.4)"]))
    assert (result.score, result.incidents) == (FULL, ())


@pytest.mark.usefixtures("pid_left")
def test_a_crash_by_accident_costs_nothing(source, tmp_path):
    """The process is killed while the first answer is tried, but not when it is tried alone."""
    spread = "import sys\ndef spread(values):\n"
    spread += f"    if 'ended' in sys.modules: exec({WAIT!a}, {{}})\n    return np.ptp(values)"
    book = notebook(spread=spread, last=["__import__('sys').modules['ended'] = np"])
    with Grader(source, tmp_path, Limits(), 1, QUICKEST) as grader, ThreadPoolExecutor() as pool:
        grading = pool.submit(grader.grade, book, {})
        while not grading.done():
            for path in tmp_path.glob("knnlab-*/*/work/pid"):
                with suppress(OSError, ValueError, psutil.Error):
                    psutil.Process(int(path.read_bytes())).kill()
            wait([grading], 0.05)
    assert grading.result().score == FULL


@pytest.mark.parametrize(
    ("line", "stop"),
    [
        pytest.param("while True: pass", Stop.PROCESSOR, marks=pytest.mark.slow),
        ("os._exit(1)", Stop.CRASH),
    ],
)
def test_an_answer_that_is_stopped_in_one_group_loses_only_that_group(source, tmp_path, line, stop):
    spread = f"import os\ndef spread(values):\n    if values[0] > 0:\n        {line}\n"
    with Grader(source, tmp_path, Limits(seconds=0.6), 1, QUICKEST) as grader:
        result = grader.grade(notebook(spread=spread + "    return np.ptp(values)"), {})
    answer = result.answers["spread"]
    assert (marks(result), answer.stop) == (MARKS | {"spread": 1}, stop)
    assert describe(answer).endswith('. That was on the test cases "positive".')


def test_a_stopped_answer_that_its_retry_lacks_is_still_scored(grade):
    spread = "import os\ndef spread(values):\n    if values[0] > 0:\n        os._exit(1)\n"
    files = {"mine.py": f"{spread}    return max(values) - min(values)".encode()}
    result = grade(notebook(spread="from mine import *"), files)
    assert result.problem is None
    assert marks(result) == MARKS | {"spread": 1}


def test_a_crash_after_a_right_value_costs_nothing(grade):
    result = grade(notebook(last=["import os\ntops.append(os._exit(1))"]))
    assert (result.score, result.concerns) == (FULL, ())


def test_a_crash_in_one_answer_spares_those_that_call_it(grade):
    scaled = "import os\ndef scaled(values):\n    spread(values)\n    os._exit(1)"
    result = grade(notebook(spread="def spread(values):\n    return 0", scaled=scaled, tops=""))
    assert marks(result) == dict.fromkeys(MARKS, 0) | {"Scaler": 4}


def test_an_answer_that_crashes_is_told_from_a_line_that_it_needs(grade):
    own = grade(notebook(tops="import os\ntops = os._exit(1)"))
    assert (marks(own), own.concerns) == (MARKS | {"tops": 0}, (Concern.LIMIT,))
    assert own.answers["tops"].stop == Stop.CRASH
    needed = grade(notebook(tops="import os\ndata = os._exit(1)\ntops = data"))
    assert (needed.score, needed.problem.kind) == (None, ProblemKind.UNDECIDED)


def test_too_many_crashes_give_no_score(grade):
    result = grade(notebook(first=["import os\nos._exit(1)"] * 6))
    assert (result.score, result.problem.kind) == (None, ProblemKind.TOO_MANY_STOPS)


def test_a_slow_notebook_blames_no_answer(source, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_RUN", 0.05)
    monkeypatch.setattr(Limits, "run_clock", 600)
    with Grader(source, tmp_path, Limits(seconds=10), 1, "spawn") as grader:
        assert grader.grade(notebook(spread=ENDLESS), {}).problem.kind == ProblemKind.TOO_SLOW


@forks
def test_no_process_outlives_its_notebook(source, tmp_path, start):
    orphan = "import os, time\nchild = os.fork() or time.sleep(600)\nstudent_id = child"
    with Grader(source, tmp_path, Limits(), 1, start) as grader:
        child = int(grader.grade(notebook(last=[orphan]), {}).student)
        wait_until(lambda: has_ended(child))


def test_cancelling_ends_the_notebook(source, tmp_path, pid_left):
    with Grader(source, tmp_path, Limits(), 1, "spawn") as grader, ThreadPoolExecutor() as pool:
        grading = pool.submit(grader.grade, notebook(first=[WAIT]), {})
        pid = int(pid_left().read_bytes())
        grader.cancel()
        assert isinstance(grading.exception(), KeyboardInterrupt)
    wait_until(lambda: has_ended(pid))


def test_a_killed_grader_leaves_nothing_running(source, tmp_path, pid_left):
    book = notebook(first=[WAIT])
    script = (
        "from pathlib import Path\nfrom knnteach.source import read_source\n"
        "from knnteach.running.grader import Grader, Limits\n"
        f"source, out = read_source(Path({str(source.path)!a})), Path({str(tmp_path)!a})\n"
        f"Grader(source, out, Limits(), 1, 'spawn').grade({book!r}, {{}})"
    )
    scratch = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], env=scratch) as grader:
        pid = int(pid_left().read_bytes())
        grader.kill()
    wait_until(lambda: has_ended(pid))


def test_only_a_settled_result_is_cached(source, tmp_path):
    out = tmp_path / "out"
    with Grader(source, out, Limits(), 1, "spawn") as grader:
        grader.grade(notebook(first=["import os\nos._exit(1)"]), {})
        grader.grade(notebook(tops="from absent_here import tops"), {})
        grader.grade(notebook(tops="tops = open('D:/a')"), {})
        assert not cached(out)
        book = notebook(spread="def spread(values):\n    return 1 / 0")
        result = grader.grade(book, {})
        with mock.patch.object(grader, "_run", side_effect=AssertionError):
            assert grader.grade(book, {}) == result
        cached(out)[0].write_bytes(b'{"student": ')
        assert grader.grade(book, {}) == result


def test_the_key_covers_all_that_a_result_depends_on(tmp_path, monkeypatch):
    out = tmp_path / "out"

    def key(book=b"a", files=None, limits=None):
        with Grader(write_source(tmp_path), out, limits or Limits(), 1, "spawn") as grader:
            return grader._cache.key(book, files or {})

    keys = [key(), key(b"b"), key(limits=Limits(seconds=1))]
    keys += [key(files=files) for files in ({"a": b"b"}, {"a": b"c"}, {"ab": b""})]
    assert key() == keys[0]
    (out / "scaling 实验.seed").unlink()
    keys.append(key())
    monkeypatch.setitem(MARKS, "tops", 2)
    keys.append(key())
    monkeypatch.setattr("knnteach.running.cache.distributions", list)
    keys.append(key())
    assert len(set(keys)) == len(keys)


def test_a_results_folder_serves_one_lab(source, tmp_path):
    (tmp_path / "another.seed").write_text("0", encoding="ascii")
    with pytest.raises(ValueError, match="results of another"):
        Grader(source, tmp_path, Limits(), 1, "spawn")
