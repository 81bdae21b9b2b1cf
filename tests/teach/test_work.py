"""A student's notebook is drawn whole, and can do nothing to the page that shows it."""

import json
import random

import pytest
from bs4 import BeautifulSoup
from classroom import cell

from knnteach.pages.work import drawn_cells, drawn_text

CUT = "too long or damaged"
PIECES = [
    "<script>alert(1)</script>",
    '<img src="http://127.0.0.1/a.png" onerror="alert(1)" srcset="http://127.0.0.1/b.png">',
    '<img src="data:text/html,x">',
    '<a href="javascript:alert(1)">link</a> [link](http://127.0.0.1/)',
    "<style>body { display: none }</style>",
    '<aside class="mark" id="x" style="position: fixed">10 of 10',
    '<meta http-equiv="refresh" content="0;url=http://127.0.0.1/">',
    '<form action="http://127.0.0.1/"><button>Go</button>',
    '<svg onload="alert(1)"><image href="http://127.0.0.1/c.png"/>',
    '<table background="http://127.0.0.1/d.png"><td>',
    r"$\href{http://127.0.0.1/}{x} \style{color:red}{y} \class{mark}{z}$",
    "<iframe src='http://127.0.0.1/'>",
    *["</div></div>", "<!--", "<plaintext>", "<textarea>", "<math><mtext>", "\n\n", "\ud800"],
]


def shown(**data):
    output = {"output_type": "display_data", "metadata": {}, "data": data}
    return cell("x", "code") | {"outputs": [output]}


def drawn(*cells, files=None):
    return [one.html for one in drawn_cells(json.dumps({"cells": cells}).encode(), files or {})]


@pytest.mark.parametrize("seed", range(30))
def test_nothing_runs_fetches_links_or_leaves_its_frame(seed):
    text = "".join(random.Random(seed).choices(PIECES, k=4))
    cells = drawn(cell(text), shown(**{"text/html": text}), shown(**{"text/markdown": text}))
    page = BeautifulSoup(("".join(cells) + "<hr>").encode(), "html.parser")
    *frames, last = page.find_all(recursive=False)
    assert last.name == "hr" and all(frame["class"] == ["work"] for frame in frames)
    assert not page.select("script, style, a, meta, form, svg, iframe, plaintext, textarea, .mark")
    for tag in page.find_all():
        assert tag.attrs.keys() <= {"class", "display", "mathvariant", "lspace", "rspace"}


def test_formulas_tables_and_pictures_are_drawn():
    pasted = cell("![](attachment:a.png)", attachments={"a.png": {"image/png": ["AA", "BB"]}})
    table = shown(**{"text/html": ["<table><tr><td>", "0.95</td></tr></table>"]})
    cells = drawn(pasted, cell("![](./图/b.png)"), table, files={"图/b.png": b"PNG"})
    assert "base64,AABB" in cells[0] and "base64,UE5H" in cells[1] and "<td>0.95" in cells[2]
    assert "<mfrac>" in drawn_text(r"$\frac{1}{k}$")


def test_no_picture_comes_from_the_teachers_disk(tmp_path, monkeypatch):
    (tmp_path / "a.png").write_bytes(b"PNG")
    monkeypatch.chdir(tmp_path)
    assert "Missing picture" in drawn(cell("![](a.png)"))[0]


@pytest.mark.parametrize(
    "bad",
    [
        cell("<div>" * 3000),
        shown(**{"text/plain": "9 " * 500_000}),
        shown(**{"text/html": "<b>" * 100_000}),
        shown(**{"image/png": 7}),
        cell("x", "code") | {"outputs": [{}]},
    ],
)
def test_what_is_damaged_or_huge_is_cut_and_the_rest_is_drawn(bad):
    cut, rest = drawn(bad, cell("**Mine**"))
    assert CUT in cut and len(cut) < 100_000 and "<strong>Mine" in rest


def test_unfinished_tags_and_repeated_pictures_stay_small():
    repeated = cell("![](attachment:a)" * 1000, attachments={"a": {"image/png": "A" * 10**6}})
    broken, pictures = drawn(shown(**{"text/html": "<p>Mine" + "<a " * 60_000}), repeated)
    assert "<p>Mine</p>" in broken and CUT in pictures and len(pictures) < 100_000


def test_a_file_that_is_no_notebook():
    assert [CUT in one.html for one in drawn_cells(b"[" * 10_000, {})] == [True]


@pytest.mark.parametrize("text", ["if a<b and c>d then", "dist<maxdist 且 k>1", "a List<int> here"])
def test_a_comparison_is_not_taken_for_a_tag(text):
    drawn = BeautifulSoup(drawn_text(f"{text}, <u>really</u>"), "html.parser")
    assert (drawn.text.strip(), drawn.u.text) == (f"{text}, really", "really")
