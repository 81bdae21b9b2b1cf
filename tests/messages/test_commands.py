"""Under a made-up language, no command says a word of English that is not an option or a name."""

import shlex
from contextlib import suppress

import numpy as np
import pytest
from made_up_language import english_in

from knnlab import KNNClassifier, compare, cross_validate, nested_cross_validate, read_dataset
from knnlab.cli import main, make_parser
from knnlab.distances import METRICS

# What users type or programs read, and so stays as it is in every language.
TYPED = [*METRICS, "none standard minmax discretize uniform distance fair first stratified"]
TYPED += ["knnlab csv txt npy png html ipynb gb predicted"]
ROWS = [
    f"{n + 1};患者{n // 3};{n * 37 % 50},5 厘米;{n % 7 or '?'};{'红绿'[n % 2]};2020-01-{n % 9 + 1};"
    + "甲乙"[n // 3 % 2]
    for n in range(60)
]
TABLE = "\n".join(["体检表", "编号;患者;身高;年级;颜色;日期;类别", *ROWS, "合计;;;;;;"])
FILES = {
    "表.csv": TABLE,
    "点.txt": "0 0 甲\n1 0 甲\n0 1 乙\n5 5 乙\n5 5 乙\n",
    "问.csv": "身高,年级,颜色\n999 厘米,?,蓝\n",
    "尺.csv": "身高,年级,颜色\n3 米,1,红\n",
    "坏.csv": "甲,乙,类别\n1,2,丙\n3,4,5,丁\n5,6,丙\n",
    "量.csv": "甲,乙\n" + "".join(f"{n % 3},{n / 7:.2f}\n" for n in range(30)),
    "空.csv": "",
    "书.ipynb": '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}',
}
LINES = [
    "classify 点.txt --point 0 0 -k 2 --all",
    "classify 点.txt --point 0 0 -k 2 --weights distance",
    "classify 表.csv --point 3 2 红 --preprocess standard",
    "classify 表.csv --queries 问.csv --out 答.csv",
    "cv 表.csv --plot 图.png",
    "cv 点.txt --preprocess none,minmax --metric euclidean,minkowski -p 3",
    "export 书.ipynb",
    "start 课 --no-launch",
    # Each of the rest is a mistake.
    "classify 表.csv",
    "classify 表.csv --point 1",
    "classify 表.csv --point 高 2 红",
    "classify 表.csv --point 1 2 紫",
    "classify 表.csv --queries 尺.csv",
    "classify 表.csv --queries 问.csv --out 点.txt",
    "classify 表.csv --point 1 --queries 问.csv",
    "classify 点.txt --point 0 0 -k 9",
    "cv",
    "cv 表.csv --label 无",
    "cv 表.csv --metric euclid",
    "cv 表.csv --folds 30",
    "cv 表.csv --folds",
    "cv 表.csv -k 多",
    "cv 表.csv --无",
    "cv 坏.csv",
    "cv 量.csv",
    "cv 空.csv",
    "export 无.ipynb",
    "start 表.csv",
    "无",
]
COMMANDS = make_parser()._subparsers._group_actions[0].choices


@pytest.fixture(autouse=True)
def folder(made_up_language, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="gbk" if name == "表.csv" else "utf-8")
    return tmp_path


def said_by(line, capsys):
    with suppress(SystemExit):
        main(shlex.split(line))
    return "".join(capsys.readouterr())


def names_in(command):
    """Return a command's options, and the names that its help gives to their values."""
    names = [[a.dest, a.dest.upper(), a.metavar or "", *a.option_strings] for a in command._actions]
    return [name for some in names for name in some] + [str(a.choices) for a in command._actions]


@pytest.mark.parametrize("line", LINES)
def test_what_a_command_says(line, folder, capsys):
    said, name = said_by(line, capsys), line.split()[0]
    options = names_in(COMMANDS[name]) if name in COMMANDS else ["COMMAND"]
    allowed = [*TYPED, *options, *COMMANDS, line, str(folder)]
    assert said and not english_in(said, allowed), said


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_the_help(name, capsys):
    said = said_by(f"{name} --help", capsys)
    options = names_in(COMMANDS[name]) if name else ["COMMAND help", *COMMANDS]
    assert not english_in(said, ["knnlab ipynb lang en xx", name, *options]), said


def test_what_the_library_says():
    data = read_dataset("表.csv")
    X = data.X.assign(答案=(data.y == "甲") * 1000.0)
    comparison = compare([data, data.sample(30)], [None, "standard"])
    shown = [data, comparison, comparison.friedman]
    shown += [cross_validate(X, data.y, folds=np.arange(60) % 4, scoring="balanced_accuracy")]
    shown += [nested_cross_validate(X, data.y)]
    shown += [KNNClassifier(2).fit([[0], [2]], ["甲", "乙"]).explain([1])]
    # The headings of a result's table are its columns' names, which a program reads.
    headings = [" ".join(one._parts()[0].columns) for one in shown[1:]]
    said = "\n".join(map(repr, shown))
    assert not english_in(said, [*TYPED, *headings, "keep label preprocess words"]), said
