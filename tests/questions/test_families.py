"""What every family promises, whatever it asks."""

import io
import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path
from random import Random

import nbformat
import numpy as np
import pytest
from made_up_language import english_in
from PIL import Image

from knnlab.questions.families import FAMILIES
from knnlab.questions.question import Family, Question

ROOT = Path(__file__).parents[2]
BY_NAME = {family.name: family for family in FAMILIES}
every_family = pytest.mark.parametrize("name", BY_NAME)


@cache
def draws(name):
    rng = Random(name)
    return [BY_NAME[name].draw(rng) for _ in range(500)]


def table_in(page):
    lines = (ROOT / "instructor" / page).read_text(encoding="utf-8").splitlines()
    return [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")][1:]


def assert_fair(questions):
    """Check that no place, size or length is right much more often than one time in four."""
    rng, places, ranks = Random(0), Counter(), Counter()
    for question in questions:
        options = question.options(rng)
        places[options.index(question.answer)] += 1
        ranks[sorted(options, key=None if question.is_number else len).index(question.answer)] += 1
    for counts in places, ranks:
        assert all(0.17 < counts[i] / len(questions) < 0.33 for i in range(4)), counts


def test_each_lesson_has_three_families_and_each_names_a_section_that_exists():
    assert len(BY_NAME) == len(FAMILIES) >= 30
    for lesson in range(1, 11):
        (path,) = ROOT.glob(f"notebooks/{lesson:02}_*.ipynb")
        text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
        sections = [family.section for family in FAMILIES if family.lesson == lesson]
        assert len(sections) >= 3
        assert all(f"\n## {section}. " in text for section in sections)


@every_family
def test_every_draw_has_the_same_form_and_ends_in_its_answer(name):
    forms = {(len(q.steps), q.is_number, q.decimals, bool(q.table)) for q in draws(name)}
    assert len(forms) == 1
    for q in draws(name):
        assert 1 <= len(q.steps) <= 4
        assert len({len(line) for line in q.table}) <= 1
        if q.is_number:
            assert re.findall(r"-?\d+(?:\.\d+)?", q.steps[-1])[-1] == q.written(q.answer)
        else:
            assert q.steps[-1].endswith(q.answer) or q.steps[-1].startswith(q.answer)


@every_family
def test_wrong_answers_are_well_apart_and_have_their_own_replies(name):
    for q in draws(name):
        options = q.options(Random(0))
        assert len({q.written(option) for option in options}) == 4
        assert len({q.wrong[option] for option in options if option != q.answer}) == 3
        if q.is_number:
            for a, b in combinations([q.answer, *q.wrong], 2):
                assert abs(float(q.written(a)) - float(q.written(b))) > 2.5 * q.tolerance


@every_family
def test_the_right_option_cannot_be_told_without_the_question(name):
    assert_fair(draws(name))
    assert max(Counter(q.written(q.answer) for q in draws(name)).values()) < 250
    if not draws(name)[0].is_number:  # so each option's wording is right as often as any other's
        assert max(Counter(q.answer for q in draws(name)).values()) < 165


@pytest.mark.parametrize("name", [name for name in BY_NAME if name.startswith("flaw")])
def test_the_flawed_note_is_not_usually_the_longest_or_the_shortest(name):
    flawed = [q for q in draws(name) if q.answer.startswith("Note")]
    for pick in min, max:
        hits = sum(pick(q.text.split("\n")[1:], key=len)[1] == q.answer[5] for q in flawed)
        assert hits / len(flawed) < 0.5


@pytest.mark.parametrize("name", [name for name in BY_NAME if name.startswith("flaw")])
def test_no_variant_is_another_with_its_notes_in_a_new_order(name):
    texts = {q.text for q in draws(name)}
    assert len({frozenset(line[4:] for line in text.split("\n")) for text in texts}) == len(texts)


@every_family
def test_a_family_has_twenty_variants(name):
    assert len({repr((q.text, q.table, q.figure)) for q in draws(name)}) >= 20


def test_a_seed_gives_the_same_questions_in_another_process_that_loads_no_large_library():
    code = """
import sys
from random import Random
from knnlab.questions.families import FAMILIES
print(ascii([family.draw(Random(seed)) for family in FAMILIES for seed in range(5)]))
assert not {"sklearn", "scipy", "matplotlib", "pandas"} & set(sys.modules)
"""
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    there = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert there.strip() == ascii([f.draw(Random(seed)) for f in FAMILIES for seed in range(5)])


def test_another_language_changes_every_word_and_no_number(made_up_language, monkeypatch):
    def shown():
        rng = Random(1)
        for q in [family.draw(rng) for family in FAMILIES for _ in range(10)]:
            options = [q.written(option) for option in q.options(rng)]
            parts = [q.text, q.written(q.answer), *options, *q.wrong.values(), *q.steps]
            yield " ".join(map(str, [*parts, *sum(q.table, [])])), q.figure

    translated = list(shown())
    monkeypatch.setenv("KNNLAB_LANG", "en")
    for (text, figure), (english, same_figure) in zip(translated, shown(), strict=True):
        assert english_in(text) == set()
        assert re.sub(r"[^\W\d]", "?", text) == re.sub(r"[^\W\d]", "?", english)
        assert figure == same_figure


@pytest.mark.parametrize("name", ["vote_in_a_picture", "two_curves", "backtracking"])
def test_a_picture_has_each_mark_on_its_grid_point(name):
    for q in draws(name)[:10]:
        ink = np.array(Image.open(io.BytesIO(q.picture()))) < 100
        figure = q.figure
        across, up = np.linspace(50, 370, len(figure.xs)), np.linspace(370, 50, len(figure.ys))
        for points, is_solid in (figure.circles, False), (figure.triangles + figure.crosses, True):
            for x, y in points:
                a, b = round(across[figure.xs.index(x)]), round(up[figure.ys.index(y)])
                assert ink[b, a] == is_solid
                assert ink[b, a - 9 : a].any() and ink[b, a : a + 9].any()


# For each misconception, the start of its row, and words from the reply to one who holds it.
REPLIES = {
    "The k in": "cuts the table into k folds",
    "`fit` works": "fit measures nothing",
    "k = 1 is best": "each training row finds itself",
    "An odd k": "can tie even when k is odd",
    "Ties are too rare": "Bins make ties common",
    "The largest numbers": "does not make it important",
    "Scaling always": "inflates a feature that was nearly constant",
    "Preparing the whole": "mistake. Scaling learns from data",
    "The best k's": "mistake. A score that chose k",
    "Any ten folds": "mistake. (Each fold needs its share|Related rows need grouped)",
    "90% is good": "depends on the baseline|well above the baseline|a large class counts for more",
    "The higher of two": "mistake. A higher score is evidence only",
    "More features": "More features can hurt",
    "A kd-tree": "mistake. A kd-tree skips most rows with a few",
    "Matching a paper": "mistake. Try enough settings",
    "Texts with the same": "knows nothing of meaning",
    "Pictures that": "mistake. The distance compares each pixel",
    "Better scores": "mistake. The features decide",
    "kNN trained on": "mistake. The embedding model puts",
    "A query in another": "mistake. A query's translation",
    "What a search": "mistake. A search always returns",
    "A search's recall": "That counts right labels",
}


@pytest.mark.parametrize("row", table_in("misconceptions.md"), ids=lambda row: row[0][:20])
def test_each_misconception_is_offered_by_the_families_that_its_row_names(row):
    (reply,) = [reply for start, reply in REPLIES.items() if row[0].startswith(start)]
    for name in row[3].replace("`", "").split(", "):
        offered = [" ".join(list(q.wrong.values())[:3]) for q in draws(name)]
        assert sum(bool(re.search(reply, replies)) for replies in offered) > 50


def test_the_guide_lists_every_family():
    rows = [row[:4] for row in table_in("questions.md") if row[0].isdigit()]
    assert rows == [[str(f.lesson), str(f.section), f"`{f.name}`", f.title] for f in FAMILIES]


def test_the_guides_example_is_a_fair_family_with_the_right_key():
    guide, names = (ROOT / "instructor/questions.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"```python\n(from random.*?)```", guide, re.DOTALL)[1], names)
    questions = [names["min_max_scaling"].draw(Random(seed)) for seed in range(500)]
    assert_fair(questions)
    for q in questions:
        *train, _, _, x = map(int, re.findall(r"\d+", q.text))
        assert q.answer == pytest.approx(np.interp(x, [min(train), max(train)], [0, 1]))


def family_of(answer, wrong, decimals=0):
    question = Question("?", answer, dict.fromkeys(wrong, "No."), ["So."], decimals)
    return Family("mine", "Mine", 1, 1, lambda rng: question)


def test_a_fraction_is_not_rounded_to_a_whole_number_unasked():
    with pytest.raises(ValueError, match="decimals="):
        family_of(15 / 7, [1, 3, 4])


def test_a_family_whose_wrong_answers_are_all_larger_still_draws():
    for seed in range(8):
        assert sorted(family_of(1, [2, 3, 4]).draw(Random(seed)).options(Random(0))) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "family",
    [
        family_of(0.125, [1, 2, 3], decimals=2),  # rounds either way
        family_of(0.5, [0.52, 1, 2, 3], decimals=2),  # a misconception is nearly right
        family_of(0.5, [1, 1.01, 2], decimals=2),  # two options are nearly the same
        family_of("Yes", ["No", "Maybe"]),
    ],
)
def test_a_family_that_can_draw_no_fair_question_says_so(family):
    with pytest.raises(ValueError, match="mine drew no question"):
        family.draw(Random(0))
