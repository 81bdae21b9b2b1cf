"""What the exported file holds, read back with an HTML parser."""

import base64
import json
import tracemalloc
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from knnlab.cli import main
from knnlab.export.document import export_html

WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def export(tmp_path):
    """Export cells, where text stands for a Markdown cell. Return the page's <main>, and notes."""

    def export(*cells, slides=False):
        cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        nbformat.write(new_notebook(cells=cells), tmp_path / "实验 四.ipynb")
        written = export_html(tmp_path / "实验 四.ipynb", slides=slides)
        return BeautifulSoup(written.path.read_bytes(), "html.parser").main, written.notes

    return export


def ran(source, *outputs, **metadata):
    return new_code_cell(source, outputs=list(outputs), execution_count=1, metadata=metadata)


def printed(text, name="stdout"):
    return new_output("stream", name=name, text=text)


def displayed(data):
    return new_output("display_data", data)


def embedded(image):
    return base64.b64decode(image["src"].partition(";base64,")[2])


@pytest.mark.parametrize(
    "text, element, symbols",
    [
        (r"so $a_1 * b_2 * c$ holds", "msub", "a1*b2*c"),
        ("$$\nx^2\n+ \\sqrt{y}\n$$", "msqrt", "x2+y"),
        (r"\\(\frac{1}{n}\\)", "mfrac", "1n"),
        (r"$$\begin{aligned} a &= b \\ c &< d \end{aligned}$$", "mtable", "a=bc<d"),
        ("\\begin{align}\na &= b\n\\end{align}", "mtable", "a=b(1)"),
        (r"$\text{准确率<b>}$", "mi", "准确率<b>"),
        (r"$87.6% > \frac{1}{2}\%$", "mfrac", "87.6%>12%"),
        (r"准确率$\approx$87%，召回率 $\frac{3}{20}$", "mo", "≈"),
        (r"$\arg\max_c$", "msub", "argmaxc"),
        ("| d |\n|---|\n| $|a|$ |", "mo", "|a|"),
        ("<details><summary>Is $k^2$ odd?</summary>\n\nNo.\n\n</details>", "msup", "k2"),
    ],
)
def test_formulas_become_mathml(export, text, element, symbols):
    page, notes = export(text)
    assert page.math.find(element) and page.math.text == symbols
    assert "$" not in page.text and notes == []


@pytest.mark.parametrize(
    "text, shown",
    [
        ("$5-$10", "$5-$10"),
        ("from $5 to $10", "from $5 to $10"),
        (r"\$x\$", "$x$"),
        ("`$a` and `$b`", "$a and $b"),
        ("```\n$ ls\n$ cd\n```", "$ ls\n$ cd"),
        ("    echo $a<$b", "echo $a<$b"),
        ("a $ here\n\nand a $ there", "a $ here\nand a $ there"),
    ],
)
def test_other_dollars_stay_text(export, text, shown):
    page, _ = export(text)
    assert page.math is None and page.text.strip() == shown


def test_a_faulty_formula_is_shown_as_typed_and_reported(export):
    page, notes = export(r"$a<\frac{$")
    assert page.text.strip() == r"$a<\frac{$" and r"$a<\frac{$" in notes[0]


@pytest.mark.parametrize(
    "text, name",
    [
        ("![](结果.png)", "结果.png"),
        ("![](a%20b.PNG)", "a b.PNG"),
        ("![](<图 1.jpg>)", "图 1.jpg"),
        ("![](./图/%E4%B8%80.png?raw=1)", "图/一.png"),
        ('<img src="图\\a.svg" width="30">', "图/a.svg"),
    ],
)
def test_pictures_are_embedded(export, tmp_path, text, name):
    (tmp_path / "图").mkdir()
    (tmp_path / name).write_bytes(name.encode())
    page, notes = export(text)
    assert embedded(page.img) == name.encode() and notes == []


def test_each_cell_shows_its_own_attachment(export):
    def pasted(contents):
        attachments = {"屏幕 截图.png": {"image/png": base64.b64encode(contents).decode()}}
        return new_markdown_cell("![](attachment:屏幕%20截图.png)", attachments=attachments)

    page, _ = export(pasted(b"one"), pasted(b"two"))
    assert [embedded(image) for image in page("img")] == [b"one", b"two"]


@pytest.mark.parametrize(
    "address", ["lost.png", "attachment:lost.png", "https://example.invalid/a.png", "notes.txt"]
)
def test_a_picture_that_cannot_be_embedded_is_named(export, tmp_path, address):
    (tmp_path / "notes.txt").write_bytes(b"private")
    page, notes = export(f"![]({address})")
    assert page.img is None and address in page.text and address in notes[0]


def test_no_trace_of_progress_bars_or_nbval_is_left(export):
    bar = "\rFolds:  40%|████      | 4/10 [00:01<00:02,  2.50it/s]"
    widget = {WIDGET: {}, "text/plain": "IntProgress(value=4)"}
    outputs = [printed(bar[:12], "stderr"), printed(bar[12:], "stderr"), displayed(widget)]
    outputs += [printed("step 1\rstep 2\r\n\x1b[1mdone\x1b[0m\n")]
    page, _ = export(ran("# NBVAL_IGNORE_OUTPUT\nwork()  # NBVAL_SKIP", *outputs))
    assert [block.text.strip() for block in page("pre")] == ["work()", "step 2\ndone"]


def test_text_stays_text_and_nothing_is_fetched(export):
    table = "<link rel=stylesheet href=a.css><table><tr><td>7<script>alert(1)</script>"
    page, _ = export(
        "<div><textarea>left open",
        "[next](02_next.ipynb) [up](#Two-words)\n## Two words",
        new_raw_cell("<b>raw</b>"),
        ran("'<b>'", printed("<b>printed</b>"), displayed({"text/html": table})),
    )
    assert not page(["b", "script", "link"]) and page.td.text == "7"
    assert "<b>raw</b>" in page.text and "<b>printed</b>" in page.text
    assert [link["href"] for link in page("a")] == ["#" + page.h2["id"]]
    assert page.h2.find_parent("textarea") is None


def test_what_answers_a_prediction_is_folded(export):
    page, _ = export(
        new_markdown_cell("Which wins?", metadata={"tags": ["predict"]}),
        ran("vote()", printed("B wins")),
        new_markdown_cell("Because.", metadata={"tags": ["discussion"]}),
        ran("later()", printed("in the open")),
    )
    for folded in page.select("details:not([open])"):
        folded.decompose()
    assert page.text.split() == ["Which", "wins?", "vote()", "later()", "in", "the", "open"]


def test_a_task_is_blank_above_its_folded_answer(export):
    page, _ = export(ran("def f():\n    # BEGIN SOLUTION\n    return 42\n    # END SOLUTION"))
    assert "42" not in page.pre.text and page.details.pre.text == "def f():\n    return 42\n"


def test_cells_that_were_not_run_are_reported(export):
    _, notes = export(ran("a = 1"), new_code_cell("a"), new_code_cell(""))
    assert "1 of 2" in notes[0]


def test_slides_follow_the_slide_types_and_end_at_a_prediction(export):
    kinds = {"a": "-", "b": "slide", "c": "fragment", "d": "skip", "e": "notes", "f": "subslide"}
    cells = [
        new_markdown_cell(text, metadata={"slideshow": {"slide_type": kind}})
        for text, kind in kinds.items()
    ]
    cells += [new_markdown_cell("guess", metadata={"tags": ["predict"]})]
    cells += [ran("hidden()", printed("answer"), tags=["output-only"])]
    page, _ = export(*cells, slides=True)
    slides = [slide.text.split() for slide in page.select(".slide .content")]
    assert slides == [["a"], ["b", "c"], ["f", "guess"], ["answer"]]
    assert [fragment.text.strip() for fragment in page.select(".fragment")] == ["c"]


def test_no_file_is_replaced(export, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("实验 四.html").write_bytes(b"mine")
    export("text")
    assert main(["export", "实验 四.ipynb"]) == 0
    assert "实验 四-3.html" in capsys.readouterr().out
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for taken in "实验 四.html", "实验 四.ipynb":
        assert main(["export", "实验 四.ipynb", "--out", taken]) == 1
        assert "exists already" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert before[tmp_path / "实验 四.html"] == b"mine"


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["other.ipynb"], "Notebooks in that folder: 实验 四.ipynb"),
        (["实验 四.html"], "not a notebook"),
        (["实验 四.ipynb", "--slides"], "Slide Type"),
        (["实验 四.ipynb", "--out", "report.pdf"], "print"),
        (["实验 四.ipynb", "--out", "nowhere/a.html"], "no folder nowhere"),
    ],
)
def test_a_mistaken_command_names_its_cause(
    export, monkeypatch, capsys, tmp_path, arguments, cause
):
    export("text")
    monkeypatch.chdir(tmp_path)
    assert main(["export", *arguments]) == 1
    assert cause in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("cells", [None, [7], [{"cell_type": "code", "metadata": {}}]])
def test_a_damaged_notebook_is_called_damaged(tmp_path, cells):
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook), "utf-8")
    with pytest.raises(ValueError, match="damaged"):
        export_html(tmp_path / "a.ipynb")


@pytest.mark.parametrize("name", ["my plot.png", "屏幕 截图 (2).png"])
def test_a_picture_whose_name_has_spaces_is_shown(export, tmp_path, name):
    (tmp_path / name).write_bytes(b"file")
    text = f"![{name}](attachment:{name}) (see a b.png) ![]({name}) `![]({name})`"
    attachments = {name: {"image/png": base64.b64encode(b"pasted").decode()}}
    page, notes = export(new_markdown_cell(text, attachments=attachments))
    assert [embedded(image) for image in page("img")] == [b"pasted", b"file"]
    assert page.code.text == f"![]({name})" and notes == []


def test_what_a_widget_captured_is_shown(tmp_path):
    picture = displayed({"image/png": base64.b64encode(b"plot").decode()})
    state = {
        "box": {"state": {"children": ["IPY_MODEL_slider", "IPY_MODEL_out"]}},
        "slider": {"state": {"value": 3}},
        "out": {"state": {"outputs": [printed("k is 3"), picture]}},
    }
    notebook = new_notebook(cells=[ran("", displayed({WIDGET: {"model_id": "box"}}))])
    notebook.metadata.widgets = {"application/vnd.jupyter.widget-state+json": {"state": state}}
    nbformat.write(notebook, tmp_path / "a.ipynb")
    written = export_html(tmp_path / "a.ipynb")
    page = BeautifulSoup(written.path.read_bytes(), "html.parser")
    assert page.pre.text == "k is 3" and embedded(page.img) == b"plot" and written.notes == []


@pytest.mark.parametrize(
    "data",
    [
        {WIDGET: {"model_id": "not saved"}, "text/plain": "Output()"},
        {"application/vnd.plotly.v1+json": {}},
        {"text/html": "<style>div {}</style>\n<div id=chart></div> <script>draw()</script>"},
    ],
)
def test_an_interactive_output_leaves_a_note(export, data):
    page, notes = export(ran("", displayed(data)))
    assert "left out" in page.select_one(".missing").text and "ordinary figure" in notes[0]


def test_a_large_table_takes_memory_in_proportion(tmp_path):
    table = "<table>" + "<tr><td>1.25</td><td>B</td></tr>" * 8000 + "</table>"
    notebook = new_notebook(cells=[ran("", displayed({"text/html": table}))])
    nbformat.write(notebook, tmp_path / "a.ipynb")
    tracemalloc.start()
    written = export_html(tmp_path / "a.ipynb")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table in written.path.read_text("utf-8") and peak < 25 * len(table)


def test_overlong_markdown_and_code_are_left_plain_but_a_picture_is_not_counted(export):
    long, picture = "<b>*a*" * 200_000, f"![](data:image/png;base64,{'QUJD' * 300_000})"
    page, notes = export(long, ran(long), picture)
    assert [block.text for block in page("pre")] == [long, long] and not page(["b", "span"])
    assert embedded(page.img) == b"ABC" * 300_000
    assert len(notes) == 1 and "1,000,000" in notes[0]


def test_a_slide_names_its_section_even_if_the_heading_was_skipped(export):
    kinds = {"# Title": "slide", "## 1. A & B": "skip", "one": "slide", "two": "subslide"}
    cells = [
        new_markdown_cell(text, metadata={"slideshow": {"slide_type": kind}})
        for text, kind in kinds.items()
    ]
    page, _ = export(*cells, slides=True)
    assert [header.text for header in page("header")] == ["", "1. A & B", "1. A & B"]
