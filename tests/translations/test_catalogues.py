"""Each language's catalogues are complete and faithful, and its generated files are up to date."""

import io
import re
from collections import Counter
from gettext import GNUTranslations

import nbformat
import pytest
from babel.messages import Catalog
from fontTools.ttLib import TTFont

from knnlab.messages.language import languages
from knnteach.source.translation import translated_cell
from tools.translate import catalogues, edition
from tools.translate.english import (
    LABS,
    LESSONS,
    PAGES,
    ROOT,
    Entry,
    all_entries,
    message_entries,
)
from tools.translate.faults import differences, faults_in

each_language = pytest.mark.parametrize("language", languages()[1:])
REMEDY = "Run python -m tools.translate with the language's code."


@each_language
def test_no_entry_is_missing_stale_or_unfaithful(language):
    entries = all_entries(language)
    faults = [
        f"{path.name}: {fault}"
        for path in entries
        for fault in faults_in(catalogues.read(path, language), entries[path])
    ]
    assert faults == [], REMEDY
    stored = [*ROOT.glob(f"translations/{language}/**/*.po"), *ROOT.glob(f"*/{language}/*.po")]
    assert set(stored) == set(entries)


@each_language
def test_the_compiled_catalogue_is_up_to_date(language):
    stored = (ROOT / "translations" / language / "knnlab.mo").read_bytes()
    old, new = (
        GNUTranslations(io.BytesIO(data))._catalog | {"": "the header has a date"}
        for data in (stored, catalogues.compiled(language))
    )
    assert old == new, REMEDY


@each_language
@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_page_is_up_to_date(path, language):
    stored = edition.edition_path(path, language).read_text("utf-8")
    assert stored == edition.page(path, language), REMEDY


def numbers_in(cell):
    texts = [one.get("text") or one.data.get("text/plain", "") for one in cell.outputs]
    shown = [text for text in texts if not text.startswith("<Figure")]
    return Counter(re.findall(r"[0-9]+(?:\.[0-9]+)?", " ".join(shown)))


@each_language
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_is_up_to_date_and_gives_the_english_numbers(path, language):
    stored = nbformat.read(edition.edition_path(path, language), 4)
    wanted = edition.lesson(path, language)  # which has the English outputs
    for hers, english in zip(stored.cells, wanted.cells, strict=True):
        assert (hers.source, hers.metadata) == (english.source, english.metadata), REMEDY
        if hers.cell_type == "code":
            assert [one.output_type for one in hers.outputs if one.get("name") == "stderr"] == []
            if "nbval-ignore-output" not in hers.metadata.get("tags", []):
                assert numbers_in(hers) == numbers_in(english), hers.source


@pytest.mark.slow
@each_language
@pytest.mark.parametrize("path", LABS, ids=lambda path: path.stem)
def test_a_lab_is_up_to_date(path, language):
    stored = ROOT / "notebooks" / language / "labs" / path.name
    assert stored.read_bytes() == edition.lab(path, language), REMEDY


def test_a_gbk_console_and_the_bundled_font_can_show_every_chinese_message():
    drawn = set(map(chr, TTFont(ROOT / "translations/zh/font.otf").getBestCmap()))
    for path in message_entries("zh"):
        for message in filter(lambda one: one.id, catalogues.read(path, "zh")):
            added = "".join(set("".join(message.string)) - set("".join(message.id)) - {"\n"})
            assert added.encode("gbk", "ignore").decode("gbk") == added, message.id
            assert {one for one in added if not one.isascii()} <= drawn, message.id


ENGLISH = "**Try** `k=3` on 5,000 rows, so that $d < 1$ for {name}. See [this](a.md), or --seed."
CHINESE = "**试试**：对 5000 个样本用 `k=3`，使 {name} 满足 $d < 1$。参见[这里](a.md)或 --seed。"


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("5000", "500", "numbers"),
        ("样本", "样本 2 次", "numbers"),
        ("k=3", "k=5", "code"),
        ("d < 1", "d > 1", "formulas"),
        ("a.md", "b.md", "links"),
        ("{name}", "{名称}", "placeholders"),
        ("--seed", "--种子", "options"),
        ("**试试**：", "**试试：**", "Bold"),
        ("参见", "\n\n参见", "paragraph"),
    ],
)
def test_each_kind_of_change_is_caught(old, new, kind):
    assert list(differences(Entry(ENGLISH), CHINESE)) == []
    (fault,) = differences(Entry(ENGLISH), CHINESE.replace(old, new))
    assert kind in fault


def test_changed_english_fails_until_it_is_translated_again():
    catalogue = Catalog("zh")
    catalogue.add("The vote is fair.", "投票是公平的。", context="cell")
    changed = [Entry("The vote is not fair.", "cell")]
    assert [fault.split()[0] for fault in faults_in(catalogue, changed)] == ["Stale,", "Missing:"]
    (fault,) = faults_in(catalogues.updated(catalogue, changed), changed)
    assert fault.startswith("Stale")


def test_only_words_are_translated():
    code = '# BEGIN SOLUTION\nx = f(a, "#1 it\'s") # why\n# END SOLUTION\n"""Doc "x"."""'
    wanted = '# BEGIN SOLUTION\nx = f(a, "[#1 it\'s]") # [why]\n# END SOLUTION\n"""[Doc "x".]"""'
    assert translated_cell(code, True, "[{}]".format) == wanted
    text = "<!-- question: 1 -->\n## A\nb\n\nc\n```python\nx = 'y'\n\nz  # d\n```\n\ne\n"
    wanted = "<!-- question: 1 -->\n[## A\nb]\n\n[c]\n```python\nx = 'y'\n\nz  # [d]\n```\n\n[e]\n"
    assert translated_cell(text, False, "[{}]".format) == wanted
    cases = 'cases = lab.define("vote")\ncases.group("a title")'
    assert translated_cell(cases, True, "[{}]".format) == cases
