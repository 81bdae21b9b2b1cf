"""What worked with versions 0.1.0 (69c755d) and 0.2.0 (3cbf452) works with this package.

Each zip holds its release's own files, so these tests need no history. It was made with:

    git archive --format=zip -9 COMMIT notebooks 'docs/*.md' 'instructor/*.ipynb'
"""

import doctest
import json
import re
import shlex
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from lab_support import read_csv, save
from nbclient import NotebookClient

from knnlab.cli import main
from knnlab.export.solutions import has_solution, worked
from knnlab.labs import Lab
from knnlab.preprocessing import Preprocessor
from knnlab.search import plain_search

VERSIONS = ["0.1.0", "0.2.0"]
RELEASED = {}  # by version and path, as in 0.1.0/docs/library.md
for version in VERSIONS:
    with zipfile.ZipFile(Path(__file__).with_name(f"{version}.zip")) as archive:
        RELEASED |= {
            f"{version}/{name}": archive.read(name).decode() for name in archive.namelist()
        }

NOTEBOOKS = [name for name in RELEASED if name.endswith(".ipynb")]


class SameResults(doctest.OutputChecker):
    """Lines may be added, and sentences reworded around the same numbers and quoted names."""

    def check_output(self, want, got, optionflags=0):
        remaining = iter(self.facts(got))
        wanted = [line for line in self.facts(want) if line != "..."]
        matches = super().check_output
        return all(
            any(matches(line, seen, doctest.ELLIPSIS) for seen in remaining) for line in wanted
        )

    def facts(self, text):
        for line in text.splitlines():
            if line.endswith(".") and not line.endswith("..."):
                yield " ".join(re.findall(r"^\w+Error|'[^']*'|\d+(?:\.\d+)?", line)) + " ..."
            else:
                yield " ".join(line.split())


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pages_with(text):
    return [name for name in RELEASED if name.endswith(".md") and text in RELEASED[name]]


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.mark.parametrize("page", pages_with(">>>"))
def test_its_python_examples_give_the_documented_results(page):
    examples = doctest.DocTestParser().get_doctest(RELEASED[page], {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(SameResults(), verbose=False).run(examples)
    assert attempted and not failed


@pytest.mark.parametrize(
    "example",
    [
        example
        for page in pages_with("```console")
        for block in re.findall(r"(?s)```console\n(.*?)```", RELEASED[page])
        for example in re.split(r"(?m)^\$ knnlab ", block)[1:]
    ],
    ids=lambda example: example.partition("\n")[0],
)
def test_its_commands_give_the_documented_results(example, capsys):
    command, _, shown = example.partition("\n")
    assert main(shlex.split(command)) == 0
    printed = "".join(capsys.readouterr())
    assert SameResults().check_output(shown, printed), printed
    assert not SameResults().check_output(shown, printed.replace("3", "4"))


def test_its_command_for_a_file_of_queries_labels_them():
    (command,) = re.findall(
        r"^knnlab (classify .*)", RELEASED["0.1.0/docs/command-line.md"], re.MULTILINE
    )
    rows = [
        f"{x},{x % 3},{'low' if x < 15 else 'high'}" for x in (4, 1, 7, 2, 9, 24, 21, 27, 22, 29)
    ]
    Path("train.csv").write_text("\n".join(["size,shade,class", *rows]), "utf-8")
    Path("new.csv").write_text("size,shade\n3,1\n26,0\n", "utf-8")
    assert main(shlex.split(command)) == 0
    _, first, second = Path("labelled.csv").read_text("utf-8-sig").splitlines()
    assert "low" in first and "high" in second


def test_the_names_that_its_notebooks_import_are_there():
    notebooks = [nbformat.reads(RELEASED[name], 4) for name in NOTEBOOKS]
    code = "\n".join(cell.source for notebook in notebooks for cell in code_cells(notebook))
    imports = set(re.findall(r"^from knnlab\S* import (?:\([^)]*\)|.*)", code, re.MULTILINE))
    assert imports
    for statement in imports:
        exec(statement, {})


def test_the_plain_search_and_the_preprocessor_keep_their_names():
    found = plain_search(np.array([[0.0], [3], [1]]), np.array([[0.9], [5]]), 1)
    assert (found.query.tolist(), found.row.tolist()) == ([0, 1], [2, 1])
    fitted = Preprocessor().fit(pd.DataFrame({"colour": ["red", "blue", "red"]}))
    assert sorted(fitted.categories[0]) == ["blue", "red"]


def test_its_saved_explorers_export_as_pictures():
    Path("old.ipynb").write_text(RELEASED["0.1.0/notebooks/01_theory.ipynb"], "utf-8")
    assert main(["export", "old.ipynb"]) == 0
    stored = RELEASED["0.1.0/notebooks/01_theory.ipynb"].count('"image/png": "')
    assert Path("old.html").read_text("utf-8").count("<img") == stored


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.needs_ctg) if "/08_" in name else name
        for name in NOTEBOOKS
    ],
)
def test_its_notebooks_run_unchanged(name):
    notebook = NotebookClient(nbformat.reads(RELEASED[name], 4), timeout=900).execute()
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    printed = "".join(output.get("text", "") for output in outputs)
    if "/instructor/" in name:  # these hold right answers
        assert "PASSED" in printed and "NOT YET" not in printed


def answered(source_name):
    """Return 0.2.0's handout of a lab, with that release's solutions and a written answer."""
    solutions = {cell.id: cell.source for cell in nbformat.reads(RELEASED[source_name], 4).cells}
    book = nbformat.reads(RELEASED[source_name.replace("instructor", "notebooks/labs")], 4)
    for cell in book.cells:
        cell.source = cell.source.replace('student_id = ""', 'student_id = "2023001"')
        if has_solution(solutions[cell.id]):
            cell.source = worked(solutions[cell.id])
        elif cell.source.startswith("*Replace this line"):
            cell.source += "\n\nMy words."
    return book


SOURCES = [name for name in NOTEBOOKS if name.startswith("0.2.0/instructor/")]


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", SOURCES)
def test_its_answered_labs_are_graded_whole_by_its_sources_and_by_ours(name, language, tmp_path):
    old, ours = Path(Path(name).name), Path(__file__).parents[2] / name.partition("/")[2]
    save(tmp_path, {old: RELEASED[name].encode(), "work/a.ipynb": answered(name)})
    assert main(["handout", str(old), "--out", "handout", "--lang", language]) == 0
    for source, out in (old, Path("by its")), (ours, Path("by ours")):
        assert main(["grade", str(source), "work", "--out", str(out), "--lang", language]) == 0
        (row,) = read_csv(out / "grades.csv")
        assert (row["status"], row["score"]) == ("graded", row["max_score"])
        assert {row["answer"] for row in read_csv(out / "marks.csv")} == {"My words."}


@pytest.mark.parametrize("name", SOURCES)
def test_its_checks_files_pass_its_solutions_and_not_a_blank(name, capsys):
    lab = Path(name).name.partition("_")[0]
    text = RELEASED[f"0.2.0/notebooks/labs/{lab}.checks.json"]
    Path("old.json").write_text(text, "utf-8")
    exercises = [check["exercise"]["name"] for check in json.loads(text)["checks"]]
    names = {"__name__": "__main__", "Lab": Lab}
    exec(f"import knnlab, numpy as np\nlab = Lab({lab!r}, '2023001', 'old.json')", names)
    exec("from scipy import stats\nlab.check_all()", names)
    assert capsys.readouterr().out.count("NOT YET") == len(exercises)
    for cell in code_cells(nbformat.reads(RELEASED[name], 4)):
        if has_solution(cell.source):
            exec(cell.source, names)
    exec("lab.check_all()", names)
    assert capsys.readouterr().out.count("PASSED") == len(exercises)
