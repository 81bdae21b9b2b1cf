"""Which language is spoken, and what changing it does to her folder."""

import os
import random
import re
import subprocess
import sys
import textwrap

import pytest
from wcwidth import wcswidth

from knnlab.cli import main
from knnlab.messages.width import CLOSING, OPENING, wrapped

HAN = re.compile("[\u4e00-\u9fff]")


def said(*arguments, **variables):
    theirs = ("LANG", "LC_", "KNNLAB_LANG", "PYTHONUTF8")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    environment |= {"PYTHONIOENCODING": "gbk", **variables}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
    return (done.stdout + done.stderr).decode("gbk")


@pytest.mark.parametrize(
    ("options", "variables", "is_chinese"),
    [
        ([], {"LANG": "zh_CN.UTF-8"}, True),
        ([], {"LANG": "zh_CN.UTF-8", "LC_ALL": "en_GB.UTF-8"}, False),
        ([], {"LANG": "en_GB.UTF-8", "LANGUAGE": "zh_TW:en"}, True),
        ([], {"LANG": "fr_FR.UTF-8"}, False),
        ([], {"LANG": "zh_CN.UTF-8", "KNNLAB_LANG": "en"}, False),
        ([], {"LANG": "C", "KNNLAB_LANG": "zh-CN"}, True),
        (["--lang", "zh"], {"KNNLAB_LANG": "en"}, True),
        (["--lang=en"], {"KNNLAB_LANG": "zh"}, False),
    ],
)
def test_the_system_decides_unless_she_does(options, variables, is_chinese):
    text = said("-m", "knnlab", "cv", "--help", *options, **variables)
    assert bool(HAN.search(text)) == is_chinese and "--folds" in text and "\\u" not in text


def test_a_gbk_console_gets_the_same_numbers_in_chinese():
    english, chinese = (said("-m", "knnlab", "cv", "iris", KNNLAB_LANG=one) for one in ("en", "zh"))
    numbers = re.compile(r"0\.[0-9]+").findall
    assert HAN.search(chinese) and "\\u" not in chinese
    assert numbers(english) and numbers(english)[:9] == numbers(chinese)[:9]


def test_an_error_follows_the_option_and_the_choice_ends_with_the_command(capsys):
    assert main(["cv", "absent.csv", "--lang", "zh"]) == 1
    assert HAN.search(capsys.readouterr().err)
    assert main(["cv", "iris", "--lang", "klingon"]) == 1
    assert "no language 'klingon'. Use en, zh." in capsys.readouterr().err


@pytest.mark.parametrize(("first", "second"), [("en", "zh"), ("zh", "en")])
def test_changing_language_leaves_her_work_alone(first, second, tmp_path):
    def start(language, *more):
        assert main(["start", str(tmp_path), "--no-launch", "--lang", language, *more]) == 0
        return {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}

    start(first)
    lesson = tmp_path / "01_theory.ipynb"
    lesson.write_bytes(lesson.read_bytes().replace(b"import numpy", b"import numpy  "))
    before, after = start(first), start(second, "--update")
    assert before.items() <= after.items() and start(first, "--update") == after == start(second)
    assert set(after) - set(before) == {
        tmp_path / second / path.relative_to(tmp_path) for path in before
    }
    for path in after:
        is_chinese = (first if path in before else second) == "zh"
        assert (b'use_language(\\"zh\\")' in after[path]) == is_chinese


def test_lines_wrap_by_width_and_lose_nothing():
    rng = random.Random(0)
    for _ in range(300):
        width = rng.randint(14, 40)
        words = rng.choices(["近邻", "样本，", "（折）", " kNN ", "准确率。", " a-b "], k=40)
        lines = wrapped(text := "".join(words).strip(), width, "  ")
        assert max(map(wcswidth, lines)) <= width
        assert "".join("".join(lines).split()) == "".join(text.split())
        assert not [line for line in lines if line.strip()[0] in CLOSING or line[-1] in OPENING]
        english = " ".join(rng.choices(["a", "held-out", "neighbours,"], k=30))
        assert wrapped(english, width) == textwrap.wrap(english, width)
