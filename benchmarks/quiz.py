"""Time a quiz in JupyterLab, from a press to the painted frame: python benchmarks/quiz.py LESSON"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from live_lab import RUN, live_lab

TIMED = """async ([button, awaited]) => {
    const find = (selector) => document.querySelector(`.knnlab-quiz ${selector}`);
    const frame = () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    const start = performance.now();
    find(button).click();
    do await frame(); while (!find(awaited));
    await find("img")?.decode();
    return performance.now() - start;
}"""
# Whatever the question, give some answer.
ANSWER = "(input) => input.type === 'radio' ? input.click() : input.value = 1"

with TemporaryDirectory() as folder, live_lab(Path(folder)) as lab:
    lab.page.evaluate(RUN, f"from knnlab.questions import quiz\nquiz({int(sys.argv[1])})")
    times: dict[str, list[float]] = {"the reply": [], "a new question": []}
    for _ in range(20):
        lab.page.locator(".knnlab-quiz input").first.evaluate(ANSWER)
        times["the reply"].append(lab.page.evaluate(TIMED, ["form button", ".reply b"]))
        lab.page.wait_for_timeout(1000)  # she reads it
        times["a new question"].append(
            lab.page.evaluate(TIMED, ["button:enabled", "input:enabled"])
        )
for name, taken in times.items():
    print(f"{name}: median {median(taken):.0f} ms, slowest {max(taken):.0f} ms")
