"""Students' notebooks, made to order, and a way to grade them."""

import csv
import json
import re
from functools import cache
from pathlib import Path

from classroom import report_on

from knnlab.cli import main
from knnlab.export.solutions import worked
from knnteach.source import find_source

ROOT = Path(__file__).parents[1]
LABS = sorted(path.name.split("_")[0] for path in ROOT.glob("instructor/lab*_*.ipynb"))


@cache
def solutions(lab="lab1"):
    return find_source(lab, ROOT / "instructor")


def code(text):
    return {"cell_type": "code", "source": text, "metadata": {}, "outputs": []}


def markdown(text):
    return {"cell_type": "markdown", "source": text, "metadata": {}}


def guide_cells():
    """Return the cells of the whole lab that the guide to writing one shows."""
    guide = (ROOT / "instructor/exercises.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```(markdown|python)\n(.*?)\n```", guide.split("## Cases and")[0])
    return [code(text) if kind == "python" else markdown(text) for kind, text in blocks]


def write_source(path, cells):
    content = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def notebook(student="s1", lab="lab1", blank=False, first=(), last=(), written=None, **answers):
    """Return the handout with right answers, but for those given, and with any spare cells."""
    source = solutions(lab)
    handout = source.handout()
    tasks = {task.solution.id: task for task in source.tasks.values()}
    for cell in handout["cells"]:
        text = "".join(cell["source"]).replace('student_id = ""', f"student_id = {student!r}")
        if task := tasks.get(cell["id"]):
            text = answers.get(task.name, text if blank else worked(task.code))
        cell["source"] = written if written and text.startswith("*Replace this") else text
    setup = next(at for at, cell in enumerate(handout["cells"]) if cell["cell_type"] == "code")
    handout["cells"][setup + 1 : setup + 1] = map(code, first)
    handout["cells"] += map(code, last)
    return handout


def save(folder, files):
    """Write notebooks, or bytes, under their names."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (folder / name).write_bytes(data)
    return folder


def arguments(source, out, *options, lab="lab1"):
    words = ["grade", lab, source, "--out", out, "--solutions", ROOT / "instructor", *options]
    return [str(word) for word in words]


def grade(source, out, *options, lab="lab1"):
    """Run `knnlab grade`, and return the rows of grades.csv by submission."""
    assert main(arguments(source, out, *options, lab=lab)) == 0
    return {row["submission"]: row for row in read_csv(out / "grades.csv")}


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def feedback(out, name):
    return report_on(out, name).read_text(encoding="utf-8")


def session(lab, student="s1"):
    """Return the variables of a kernel in which a student has run all the right answers."""
    source, names = solutions(lab), {"__name__": "__main__"}
    exec(source.setup.cell.text.replace('"example"', repr(student)), names)
    for task in source.tasks.values():
        exec(task.code, names)
    return names
