"""Exported pages and slides, as a reader meets them in Chromium with no network."""

import re
from base64 import b64encode
from io import BytesIO

import nbformat
import pytest
from browsers import chromium
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from knnlab import bundled_folder
from knnlab.export.document import export_html
from knnlab.plots import FONT_SIZE

LESSONS = sorted(bundled_folder("notebooks").glob("[0-9][0-9]_*.ipynb"))[1:]  # after the index
CHINESE = [
    pytest.param(path.parent / "zh" / path.name, marks=pytest.mark.slow, id=f"zh/{path.stem}")
    for path in LESSONS
]
FIGURE_TEXT = FONT_SIZE * 100 / 72  # pixels, at matplotlib's 100 to the inch
ANSWER = "<details><summary>Answer</summary>\n\nbecause\n\n</details>"
WIDE_TABLE = "<table><tr>" + "<td>measurement</td>" * 25 + "</tr></table>"
STICKING_OUT = """() => [...document.querySelectorAll(".slide")].flatMap((slide, number) => {
    const room = slide.querySelector(".room").getBoundingClientRect();
    const outside = (box) => box.bottom > room.bottom + 2 || box.right > room.right + 2;
    const parts = [...slide.querySelectorAll(".content :not(svg *)")];
    return parts.some((part) => outside(part.getBoundingClientRect())) ? [number + 1] : [];
})"""
# Each text of each slide, with its size on the screen. In a PNG it has the style's size
# (tests/course/ checks that none is smaller), and is scaled as the picture is.
TEXT_SIZES = """(inFigure) => [...document.querySelectorAll(".slide")].flatMap((slide, number) => {
    const sizeOf = (element) => parseFloat(getComputedStyle(element).fontSize);
    const inPicture = (image) => {
        const { width, height } = image.getBoundingClientRect();
        if (image.matches(".figure:not([src^='data:image/svg'])"))
            return [inFigure * Math.min(width / image.naturalWidth, height / image.naturalHeight)];
        if (!image.src.startsWith("data:image/svg")) return [];
        const holder = document.body.appendChild(document.createElement("div"));
        holder.innerHTML = atob(image.src.split(",")[1]);
        const scale = width / holder.querySelector("svg").viewBox.baseVal.width;
        const sizes = [...holder.querySelectorAll("text")].map((text) => scale * sizeOf(text));
        holder.remove();
        return sizes;
    };
    return [...slide.querySelectorAll("*")].flatMap((part) => {
        if (!part.checkVisibility()) return [];
        if (part.matches("img")) return inPicture(part).map((size) => [number + 1, part.alt, size]);
        const texts = [...part.childNodes].filter((one) => one.nodeType === 3 && one.data.trim());
        return texts.map((text) => [number + 1, text.data, sizeOf(part) * part.currentCSSZoom]);
    });
})"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def opened(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def opened(notebook, slides=False):
        if isinstance(notebook, list):
            nbformat.write(new_notebook(cells=notebook), tmp_path / "a.ipynb")
            notebook = tmp_path / "a.ipynb"
        page.goto(export_html(notebook, tmp_path, slides).path.as_uri())
        return page

    yield opened
    page.close()
    assert errors == []


def slide(text, kind="slide"):
    return new_markdown_cell(text, metadata={"slideshow": {"slide_type": kind}})


def test_keys_go_through_fragments_answers_and_slides(opened):
    cells = [slide("one"), slide("more", "fragment"), slide(ANSWER), slide("three")]
    page = opened(cells, slides=True)
    for key, expected in [
        ("ArrowLeft", "one"),
        ("ArrowRight", "one more"),
        ("Space", "Answer"),
        ("PageDown", "Answer because"),
        ("ArrowLeft", "Answer"),
        ("End", "three"),
        ("ArrowRight", "three"),
    ]:
        page.keyboard.press(key)
        assert " ".join(page.locator(".content").all_inner_texts()).split() == expected.split()
    page.reload()
    assert page.locator(".current .content").inner_text().strip() == "three"


def test_a_crowded_slide_shrinks_and_prints_on_one_page(opened):
    long_line = new_code_cell("x = " + "1 + " * 60 + "1")
    cells = [slide("words " * 600 + ANSWER), slide(WIDE_TABLE), slide("code"), long_line]
    page = opened([*cells, slide("$$" + "x + " * 70 + "x$$")], slides=True)
    page.keyboard.press("Space")
    assert page.evaluate(STICKING_OUT) == []
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 4


@pytest.mark.parametrize("lesson", [*LESSONS, *CHINESE], ids=lambda path: path.stem)
def test_a_lessons_slides_fit_and_can_be_read_from_the_back(opened, lesson):
    page = opened(lesson, slides=True)
    page.locator("details").evaluate_all("all => all.forEach((one) => (one.open = true))")
    assert page.evaluate(STICKING_OUT) == []
    assert 15 <= page.locator(".slide").count() <= 25
    sizes = page.evaluate(TEXT_SIZES, FIGURE_TEXT)
    assert len(sizes) > 100 and [text for text in sizes if text[-1] < 20] == []


def test_a_figure_gets_the_width_that_prose_leaves(opened):
    def figure(*inches):
        file = BytesIO()
        Figure(inches).savefig(file)
        output = new_output("display_data", {"image/png": b64encode(file.getvalue()).decode()})
        return new_code_cell(outputs=[output])

    prose = "Some words. " * 20
    page = opened([slide(prose), figure(6, 6), slide(prose), figure(11, 4.1)], slides=True)
    assert page.evaluate(STICKING_OUT) == []
    assert min(size for _, _, size in page.evaluate(TEXT_SIZES, FIGURE_TEXT)) >= 20
    words, square = page.locator("p").first.bounding_box(), page.locator("img").first.bounding_box()
    assert words["x"] + words["width"] < square["x"]


@pytest.mark.parametrize("slides", [False, True])
def test_the_k_explorers_slider_needs_no_python(opened, slides):
    (lesson,) = [nbformat.read(path, 4) for path in LESSONS if path.name.startswith("01_")]
    cell = next(cell for cell in lesson.cells if re.search(r"^explore_k\(", cell.source, re.M))
    page = opened([slide("Try it"), new_code_cell(outputs=cell.outputs), slide("after")], slides)
    shown = page.locator("[data-value]:visible")
    page.locator("input").fill("1")
    nearest_alone = shown.locator("img").first.get_attribute("src")
    page.locator("input").press("ArrowRight")
    assert "k = 2" in shown.inner_text()
    assert shown.locator("img").first.get_attribute("src") != nearest_alone


def test_on_paper_answers_are_open_and_wide_tables_whole(opened):
    page = opened([new_markdown_cell(ANSWER), new_markdown_cell(WIDE_TABLE)])
    assert "because" not in page.inner_text("main")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert "because" in page.inner_text("main")
    assert page.locator("table").bounding_box()["width"] < 680  # A4, less its margins


def test_a_notebooks_own_scripts_do_not_run(opened):
    html = """<button onclick="this.textContent = 'ran'">press</button>"""
    output = new_output("display_data", {"text/html": html})
    page = opened([new_code_cell("show()", outputs=[output])])
    page.click("button")
    assert page.inner_text("button") == "press"
