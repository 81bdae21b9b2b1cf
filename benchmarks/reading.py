"""Time `read_dataset` against `pandas.read_csv` on large CSV files, then wide files and folders.

python benchmarks/reading.py [--megabytes 100] [--repeats 3]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from knnlab import read_dataset


def tables(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Return a block of each kind of table. A file repeats its block until it is large enough."""

    def labelled(values: np.ndarray, classes: list[str]) -> pd.DataFrame:
        return pd.DataFrame(values).add_prefix("f").assign(label=rng.choice(classes, len(values)))

    decimals = rng.normal(size=(20_000, 20)).round(4)
    words = rng.choice(["red", "green", "blue", "yellow"], size=(20_000, 5))
    return {
        "20 decimals": labelled(decimals, ["cat", "dog", "fox"]),
        "3 decimals": labelled(decimals[:, :3], ["cat", "dog", "fox"]),
        "784 pixels": labelled(rng.integers(0, 256, (1000, 784)), list("0123456789")),
        "5 texts, 5 decimals": labelled(np.hstack([words, decimals[:, :5]]), ["yes", "no"]),
        "Chinese labels": labelled(decimals, ["良性", "恶性"]),
    }


def other_inputs(folder: Path, rng: np.random.Generator) -> dict[str, Path]:
    """Save two wide tables and two folders, and return their paths."""
    paths = {}
    for width in 500, 5000:
        paths[f"300 rows of {width:,} decimals"] = path = folder / f"wide{width}.csv"
        table = pd.DataFrame(rng.normal(size=(300, width)).round(4)).add_prefix("f")
        table.assign(label=rng.choice(["cat", "dog"], 300)).to_csv(path, index=False)
    paths["5,000 pictures of 28 x 28"] = pictures = Path(tempfile.mkdtemp(dir=folder))
    paths["5,000 bitmaps of 32 x 32"] = bitmaps = Path(tempfile.mkdtemp(dir=folder))
    for n in range(5000):
        Image.fromarray(rng.integers(256, size=(28, 28), dtype=np.uint8)).save(
            pictures / f"{n % 10}_{n}.png"
        )
        np.savetxt(bitmaps / f"{n % 10}_{n}.txt", rng.integers(2, size=(32, 32)), "%d", "")
    return paths


def best_time(work: Callable[[], object], repeats: int) -> float:
    """Return the shortest of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    print("| Table | MB | read_dataset, s | pandas.read_csv, s | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in tables(np.random.default_rng(0)).items():
            header, body = table.to_csv(index=False, lineterminator="\r\n").encode().split(b"\n", 1)
            copies = max(1, round(args.megabytes * 1e6 / len(body)))
            size = path.write_bytes(header + b"\n" + body * copies) / 1e6
            assert read_dataset(path).X.shape == (copies * len(table), table.shape[1] - 1)
            ours = best_time(partial(read_dataset, path), args.repeats)
            theirs = best_time(partial(pd.read_csv, path), args.repeats)
            print(f"| {name} | {size:.0f} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |")

        print("\n| Input | read_dataset, s |\n|---|---|")
        for name, path in other_inputs(Path(folder), np.random.default_rng(0)).items():
            print(f"| {name} | {best_time(partial(read_dataset, path), args.repeats):.2f} |")


if __name__ == "__main__":
    main()
