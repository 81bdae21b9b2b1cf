"""`knnlab classify --queries` labels every row or stops, and destroys no file."""

import csv
import errno
import io
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from knnlab.cli import main

PEOPLE = "name,age,smokes,sick\n" + "".join(
    f"p{age},{age},{age % 3 % 2},{int(age > 50)}\n" for age in range(20, 80, 5)
)
RODS = "length,share,label\n2.5 cm,0.1,short\n3.5 cm,0.2,short\n8.5 cm,0.8,long\n9 cm,0.9,long\n"


@pytest.fixture
def classify(tmp_path, monkeypatch, capsys):
    """Return the labels, or else the error."""
    monkeypatch.chdir(tmp_path)

    def run(training, queries, *options):
        Path("train.csv").write_text(training, "utf-8")
        if queries:
            Path("new").write_text(queries, "utf-8")
        status = main(["classify", "train.csv", "-k1", "--queries", "new", *options])
        out, err = capsys.readouterr()
        return err if status else [row[-1] for row in csv.reader(io.StringIO(out))][1:]

    return run


@pytest.mark.parametrize(
    ("queries", "expected"),
    [
        ("name,age,smokes\n#1,70,0\n#2,20,1\n", "10"),
        ("name,age,smokes\n7,20,0\n#1,70,0\n8,20,1\n# a remark\n", "010"),
        ("name,age,smokes\nAnn,?,?\nBo,70,0\nDi,20,1\nCy,,\n", "?10?"),
        ("age,smokes\n?,?\n70,0\n", "?1"),
        ("70.5,0,1\n20,1,0\n", "10"),
    ],
)
def test_every_row_gets_a_label(classify, queries, expected):
    labels = classify(PEOPLE, queries)
    assert all(want in (label, "?") for label, want in zip(labels, expected, strict=True))


def test_a_total_is_not_labelled(classify):
    first, second = "name,age,smokes\nAl,20,1\nBo,70,0\n", "Cy,75,0\n"
    assert classify(PEOPLE, first + "小计,90,1\n" + second + "合计,165,1\n") == list("011")
    assert classify(PEOPLE, first + "Average,45,0.5\n" + second) == list("011")
    assert "Row 4 is a total" in classify(PEOPLE, first + "Total,50,0\n")


def test_a_leading_id_is_not_taken_for_a_feature(classify):
    assert "a header that names them" in classify(PEOPLE, "1,70,0\n2,20,1\n")
    assert classify(PEOPLE, "id,age,smokes\n1,70,0\n2,20,1\n") == ["1", "0"]


@pytest.mark.parametrize(
    ("queries", "message"),
    [
        ("length,share\n30 mm,0.1\n", "the unit 'mm' here, but the unit 'cm'"),
        ("length,share\n3 cm,10%\n", "the unit '%' here, but no unit"),
        ("length,share\n30,0.1\n85,0.8\n", "no unit here, but the unit 'cm'"),
        ("length,share (%)\n3 cm,10\n", "no column 'share'"),
    ],
)
def test_other_units_are_refused(classify, queries, message):
    assert message in classify(RODS, queries)


def test_the_same_unit_may_be_written_or_not(classify):
    assert classify(RODS, "3cm,0.1\n9 cm,0.9\n") == classify(RODS, "3,0.1\n9,0.9\n")
    assert classify(RODS, "3,0.1\n9,0.9\n") == ["short", "long"]


def test_a_workbook_with_several_sheets(classify):
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(PEOPLE)):
        book.active.append(row)
    book.create_sheet("new").append([70, 0])
    book.save("new")
    assert "--queries-sheet" in classify(PEOPLE, None)
    assert classify(PEOPLE, None, "--queries-sheet", "new") == ["1"]


def test_a_failed_write_keeps_the_old_file(classify, tmp_path, monkeypatch):
    def fill_the_disk(path, contents):
        path.write_text("half", "utf-8")
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("out.csv").write_text("my work", "utf-8")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert "out.csv: No space" in classify(PEOPLE, "70,0\n", "--out", "out.csv", "--overwrite")
    assert Path("out.csv").read_text("utf-8") == "my work"
    assert len(list(tmp_path.iterdir())) == 3


def test_csv_is_not_saved_under_another_format_s_name(classify):
    assert "--out labels.csv" in classify(PEOPLE, "70,0\n", "--out", "labels.xlsx")
    assert not Path("labels.xlsx").exists()


def test_advice_names_options_and_leaves_the_user_s_words_alone(classify):
    error = classify("skip=1,label\n1.5,a\n2.5,b\nlost,a\n3.5,b\n", "1\n")
    assert "'skip=1'" in error and '--missing "?" lost' in error


@pytest.mark.filterwarnings("error")
def test_a_wide_test_file_with_no_header_and_a_one_hot_label_is_scored(tmp_path, capsys):
    rng, classes = np.random.default_rng(0), np.arange(60) % 3
    for name in "train", "test":
        rows = np.hstack([rng.normal(classes[:, None], 1, (60, 150)), np.eye(3)[classes]])
        np.savetxt(tmp_path / name, rows, "%.3g", ",")
    train, test = (str(tmp_path / name) for name in ("train", "test"))
    assert main(["classify", train, "--label", "x153", "--queries", test]) == 0
    assert "Accuracy: 100.000% (60 of 60)" in capsys.readouterr().err
