"""Time every `knnlab` command, as typed, on a small job and a large one.

python benchmarks/commands.py [--students 200]

Each time is one run, and includes starting Python. The marking screen is timed in Chromium.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from intake import INSTRUCTOR, write_class
from PIL import Image

from knnlab import load_dataset
from knnteach.source import find_source

ROOT = INSTRUCTOR.parent
sys.path.insert(0, str(ROOT / "tests"))

from browsers import chromium  # noqa: E402

KNNLAB = [sys.executable, "-m", "knnlab"]
GRADE = "grade lab1 --solutions {root}/instructor --roster roster.csv"
JOBS = {
    "`--help`": "--help",
    "`--help`, in Chinese": "--help --lang zh",
    "`start`, a new folder": "start course --no-launch",
    "`start`, again": "start course --no-launch",
    "`classify`, a point among ten": "classify ten_points -k 3 --point 1 2.5",
    "`classify`, 20,000 queries among 100,000 x 12": "classify big.csv --queries new.csv",
    "`classify`, 1,000 pictures among 4,000": "classify pictures --queries test --out labels.csv",
    "`cv iris`": "cv iris",
    "`cv iris`, in Chinese": "cv iris --lang zh",
    "`cv letter`, with and without scaling": "cv letter --preprocess none,standard",
    "`cv`, 100,000 x 12": "cv big.csv --preprocess standard",
    "`cv`, 4,000 pictures of 28 x 28": "cv pictures",
    "`cv`, 5,000 sentences": "cv sentences.csv",
    "`export`, lesson 1": "export {root}/notebooks/01_theory.ipynb --out page.html",
    "`export --slides`, lesson 1": "export {root}/notebooks/01_theory.ipynb --slides --out s.html",
    "`quiz`, ten minutes on one lesson": "quiz --out short --lessons 1 --minutes 10",
    "`quiz`, 26 versions of two hours": "quiz --out long --minutes 120 --versions 26",
    "`handout`, lab 1": "handout {root}/instructor/lab1_distances_and_votes.ipynb --out handout",
    "`grade --pdf`, one notebook": f"{GRADE} {{one}} --out single --pdf",
    "`grade`, the class, with no exercise done": f"{GRADE} work --out results",
    "`grade`, the same class again": f"{GRADE} work --out results",
    "`gradebook`, the class": "gradebook results --roster roster.csv --out term.xlsx",
}
NEXT_ANSWER = """async () => {
    const frame = () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    const start = performance.now();
    document.getElementById("next").click();
    do await frame(); while (!document.getElementById("files").textContent);
    return performance.now() - start;
}"""


def write_data(folder: Path, rng: np.random.Generator) -> None:
    X = rng.normal(size=(120_000, 12)).round(4)
    table = pd.DataFrame(X).add_prefix("f").assign(label=np.take([*"abc"], X[:, :3].argmax(axis=1)))
    table[:100_000].to_csv(folder / "big.csv", index=False)
    table[100_000:].to_csv(folder / "new.csv", index=False)

    digits = load_dataset("digits")
    for n, row in enumerate(rng.integers(len(digits.y), size=5000)):
        small = Image.fromarray(15 * digits.X.iloc[row].to_numpy(np.uint8).reshape(8, 8))
        part = folder / ("pictures" if n < 4000 else "test")
        part.mkdir(exist_ok=True)
        picture = small.resize((28, 28)).rotate(rng.uniform(-25, 25))
        picture.save(part / f"{digits.y[row]}_{n}.png")

    words = ["".join(rng.choice([*"abcdefghij"], 5)) for _ in range(8000)]
    labels = rng.integers(3, size=5000)
    texts = [" ".join(words[(n + n % 2 * y) % 8000] for n in rng.zipf(1.2, 25)) for y in labels]
    pd.DataFrame({"text": texts, "label": labels}).to_csv(folder / "sentences.csv", index=False)


def time_marking(folder: Path) -> None:
    started, command = time.perf_counter(), [*KNNLAB, "mark", "results", "--no-launch"]
    with (
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
        chromium() as browser,
    ):
        page = browser.new_page()
        page.goto(re.search(r"http\S+", server.stdout.readline())[0])
        page.locator("#files:not(:empty)").wait_for()
        print(f"| `mark`, to the class's first answer | {time.perf_counter() - started:.2f} |")
        taken = []
        for _ in range(40):
            page.keyboard.press("F")
            taken.append(page.evaluate(NEXT_ANSWER))
            page.wait_for_timeout(500)  # he reads it
        started = time.perf_counter()
        page.click("#finish")
        server.communicate()
    print(f"| `mark`, from Finish to renewed reports | {time.perf_counter() - started:.2f} |")
    print(f"\nThe next answer: median {median(taken):.0f} ms, slowest {max(taken):.0f} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=200)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_data(folder, np.random.default_rng(0))
        write_class(find_source("lab1", INSTRUCTOR), folder, parser.parse_args().students)
        one = min((folder / "work").iterdir())
        print("| Command | Seconds |\n|---|---|")
        for job, line in JOBS.items():
            arguments = [word.format(root=ROOT, one=one) for word in shlex.split(line)]
            started = time.perf_counter()
            done = subprocess.run([*KNNLAB, *arguments], cwd=folder, capture_output=True)
            assert not done.returncode, done.stderr.decode()
            print(f"| {job} | {time.perf_counter() - started:.2f} |", flush=True)
        time_marking(folder)


if __name__ == "__main__":
    main()
