"""A class to grade: a small lab, its students' notebooks, and a grader that runs no code."""

import csv
import html
import io
import json
import re
import zipfile
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from unittest import mock

from knnlab.cli import main
from knnlab.labs.outcome import Outcome
from knnteach.cells import notebook_cells
from knnteach.outcomes import Answer, Concern, NotGraded, Problem, ProblemKind, Result
from knnteach.source import read_source

LAB = [
    "# Lab 1: Sums and means",
    'from knnlab.labs import Lab\n\nstudent_id = "example"\nlab = Lab("NAME", student_id)',
    "<!-- exercise: double -->\n## Exercise 1: Double it (6 marks)",
    "def double(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION",
    'cases = lab.define("double")\n\n@cases.group("numbers")\n'
    'def numbers(rng):\n    return {"x": rng.randint(1, 9999)}',
    "<!-- question: 1 -->\n### Question 1: Why? (MOST marks)\n\nSay why.",
    "<!-- answer: 1 -->\nBecause of the model answer.",
    "<!-- question: 2 -->\n### Question 2: How? (2 marks)\n\nSay how.",
    "<!-- answer: 2 -->\nLike this.",
    "## Hand in\n\nSave it first.",
]


def cell(text, kind="markdown", **more):
    if kind == "code":
        more |= {"outputs": [], "execution_count": None}
    return {"cell_type": kind, "source": text, "metadata": {}, **more}


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return data.getvalue()


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, encoding="utf-8-sig", delimiter=","):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def reports_in(out):
    """Return the name of the submission that each report is on, in letters and underscores."""
    pages = {path: path.read_text(encoding="utf-8") for path in out.glob("feedback/*")}
    files = {path: re.search(r"File: (.*?)(\.ipynb)?<", page) for path, page in pages.items()}
    return {path: re.sub(r"\W+", "_", html.unescape(f[1])) for path, f in files.items() if f}


def report_on(out, pattern):
    (page,) = [path for path, name in reports_in(out).items() if fnmatchcase(name, pattern)]
    return page


class ReadingGrader(AbstractContextManager):
    """Stands in for the grader: an exercise is right if its solution's last line is there."""

    def __init__(self, source, *settings):
        self.source = source

    def __exit__(self, *details):
        pass

    def cancel(self):
        pass

    def grade(self, notebook, files):
        try:
            code = "\n".join(one.text for one in notebook_cells(notebook) if one.type == "code")
        except NotGraded as error:
            return Result(problem=error.problem)
        ids = tuple(re.findall(r"""(?m)^student_id = ["'](.+)["']""", code))
        student = ids[0] if ids else ""
        if not any(name in code for name in self.source.tasks):
            return Result(student, ids, Problem(ProblemKind.WRONG_LAB))
        answers = {}
        for name, task in self.source.tasks.items():
            is_right = task.code.splitlines()[-2] in code
            outcome = Outcome(share=1.0) if is_right else Outcome("blank")
            answers[name] = Answer(task.marks if is_right else 0, is_right, outcome)
        concerns = (Concern.SEVERAL_IDS,) if len(ids) > 1 else ()
        return Result(student, ids, answers=answers, concerns=concerns)


class Classroom:
    """One lab of 6 automatic and 4 written marks, with its folders."""

    def __init__(self, folder, capsys, lab="lab1"):
        self.folder, self.capsys, self.lab = folder, capsys, lab
        self.work, self.out = folder / f"{lab} work", folder / f"{lab} results"
        self.source = folder / f"{lab}.ipynb"
        self.set_lab()

    def set_lab(self, first_question=2):
        texts = [t.replace("NAME", self.lab).replace("MOST", str(first_question)) for t in LAB]
        cells = [
            cell(text, "markdown" if text[0] in "#<" else "code", id=f"c{at}")
            for at, text in enumerate(texts)
        ]
        self.source.write_bytes(as_bytes({"cells": cells, "metadata": {}, "nbformat": 4}))

    def notebook(self, student, first=None, second=None, right=True, last=()):
        """Return the handout, filled in. Unless they are given, her answers are hers alone."""
        book = read_source(self.source).handout()
        cells = {one["id"]: one for one in book["cells"]}
        setup = "".join(cells["c1"]["source"])
        cells["c1"]["source"] = setup.replace('student_id = ""', f'student_id = "{student}"')
        if right:
            cells["c3"]["source"] = "def double(x):\n    return 2 * x"
        for name, text in (("c6", first), ("c8", second)):
            if text != "":
                cells[name]["source"] = text or f"{name} {student * 20}"
        book["cells"] += last
        return book

    def hand_in(self, files, folder=None):
        """Write notebooks or bytes under their names. None removes a file."""
        for name, content in files.items():
            path = (folder or self.work) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(as_bytes(content))
        return folder or self.work

    def file(self, name, text, encoding="utf-8"):
        (self.folder / name).write_bytes(text.encode(encoding))
        return self.folder / name

    def decide(self, name, text, encoding="utf-8"):
        (self.out / name).write_bytes(text.encode(encoding))

    def run(self, *words, for_real=False):
        """Run a command, and return its exit status. What it printed is then in `said`."""
        words = [str(word) for word in words]
        if for_real:
            status = main(words)
        else:
            with mock.patch("knnteach.batch.Grader", ReadingGrader):
                status = main(words)
        self.said = "".join(self.capsys.readouterr())
        return status

    def _grade(self, options, work, **how):
        return self.run("grade", self.source, work or self.work, "--out", self.out, *options, **how)

    def grade(self, *options, work=None, **how):
        """Run `knnlab grade`, and return the rows of totals.csv by submission."""
        assert self._grade(options, work, **how) == 0, self.said
        return {row["submission"]: row for row in read_csv(self.out / "totals.csv")}

    def totals(self, *options, work=None):
        return {name: row["total"] for name, row in self.grade(*options, work=work).items()}

    def refusal(self, *options, work=None):
        assert self._grade(options, work) == 1, self.said
        return self.said

    def mark(self, mark="2", comment="", only=None, name="marks.csv", **form):
        """Fill in a sheet of marks, for everyone or only for some submissions."""
        rows = read_csv(self.out / name)
        for row in rows:
            if only is None or row["submission"] in only:
                row |= {"mark": mark, "comment": comment}
        write_csv(self.out / name, rows, **form)

    @property
    def pages(self):
        return sorted(reports_in(self.out).values())

    def feedback(self, name):
        return report_on(self.out, name).read_text(encoding="utf-8")

    def page(self, name):
        return (self.out / f"{name}.html").read_text(encoding="utf-8")
