"""Which tools an answer is held to have used."""

import pytest

from knnlab.labs.attempt import attempt
from knnlab.labs.exercise import Case, Exercise

BANS = ["knnlab", "scipy.spatial", "numpy.linalg", "numpy.abs", "sorted"]
START = """
import functools, threading, numpy as np, knnlab
from concurrent.futures import ThreadPoolExecutor
from scipy import spatial
from scipy.spatial import cKDTree as Finder
X = np.eye(3)
short = functools.partial(np.linalg.norm, ord=1)
tools = {"length": np.linalg.norm}
def helper(x):
    return np.linalg.norm(x)
def earlier(x):
    return helper(x)
"""


def banned(body, more="", call="answer(x)"):
    names = {"__name__": "__main__"}
    exec(f"{START}\ndef answer(x):\n    " + body.replace("\n", "\n    ") + f"\n{more}", names)
    cases = [Case("all", {"x": [3.0, 4.0]}, call), Case("all", {"x": [1.0, 2.0]}, call, True)]
    reply = attempt(Exercise("answer", "function", cases, BANS, ["earlier"]), names)
    assert not any("!error" in str(call["result"]) for call in reply["calls"]), reply
    return reply["banned"]


@pytest.mark.parametrize(
    ("body", "ban"),
    [
        ("return np.linalg.norm(x)", "numpy.linalg"),
        ("return short(x)", "numpy.linalg"),
        ("return tools['length'](x)", "numpy.linalg"),
        ("return helper(x)", "numpy.linalg"),
        ("return np.apply_along_axis(np.linalg.norm, 1, X)", "numpy.linalg"),
        ("return np.linalg.norm(x) if x[0] == 3 else 0", "numpy.linalg"),
        ("if x[0] == 3:\n    return 5\nreturn np.linalg.norm(x)", "numpy.linalg"),
        ("return np.abs(x)", "numpy.abs"),
        ("return sorted(x)", "sorted"),
        ("return Finder(X).query(X)[0]", "scipy.spatial"),
        ("return spatial.cKDTree(X).query(X)[0]", "scipy.spatial"),
        ("from scipy.spatial import cKDTree as T\nreturn T(X).n", "scipy.spatial"),
        (
            "return ThreadPoolExecutor(1).submit(lambda: knnlab.KNNClassifier().k).result()",
            "knnlab",
        ),
        (
            "def work():\n    from knnlab import KNNClassifier as K\n    K()\n"
            "thread = threading.Thread(target=work)\nthread.start()\nthread.join()",
            "knnlab",
        ),
        ("send_to_another_process = helper", "numpy.linalg"),
    ],
)
def test_a_banned_tool_is_seen_however_it_is_reached(body, ban):
    assert banned(body) == [ban]


def test_a_banned_tool_cannot_be_the_answer_itself():
    assert banned("pass", "answer = Finder", "answer([x]).n") == ["scipy.spatial"]
    heir = "class answer(knnlab.KNNClassifier): pass"
    assert banned("pass", heir, "answer(1).fit([x, x], ['a', 'b']).k") == ["knnlab"]


@pytest.mark.parametrize(
    "body",
    [
        "return sum(v * v for v in x) ** 0.5  # not np.linalg.norm",
        "if len(x) > 5:\n    return np.linalg.norm(x)",
        "import scipy.spatial\nfrom knnlab import KNNClassifier",
        "sorted = [1]\nFinder = 2\nreturn sorted * Finder",
        "return np.polyfit(x, x, 1)",
        "return earlier(x)",
    ],
)
def test_what_her_own_lines_did_not_use_is_not_held_against_her(body):
    assert banned(body) == []


def test_a_plot_breaks_no_ban_and_is_not_shown(monkeypatch):
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", pytest.fail)
    before = plt.get_fignums()
    assert banned("import matplotlib.pyplot as plt\nplt.figure()\nplt.plot(x)\nplt.show()") == []
    assert plt.get_fignums() == before and plt.show is pytest.fail
