"""Rows that sum up a table, and other things that a teacher's spreadsheet holds."""

import io

import pandas as pd
import pytest

from knnlab import read_dataset

HEADER = "组,身高,体重,类别\n"
FIRST = "甲,150.5,40,a\n甲,160.5,50,b\n甲,170.5,66,a\n"
SECOND = "乙,155.5,45,b\n乙,165.5,58,a\n乙,175.5,71,b\n"
CLEAN = HEADER + FIRST + SECOND


def read(text, **options):
    return read_dataset(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + FIRST + "小计,481.5,156,\n" + SECOND + "小计,496.5,174,\n合计,978,330,\n",
        HEADER + "合计,978,330,6\n" + FIRST + SECOND,
        HEADER + FIRST + "甲 Total,481.5,156,3\n" + SECOND + "乙 Total,496.5,174,3\n",
        HEADER + FIRST + "平均,160.5,52,a\n" + SECOND + "平均,165.5,58,b\n",
        CLEAN + "平均分,163,55,a\n最高分,175.5,71,b\n标准差,9.4,12,a\n",
        CLEAN + "Max,175.5,71,b\nMin,150.5,40,a\n",
        "组,尺寸,,类别\n,身高,体重,\n" + FIRST + SECOND,
    ],
)
def test_it_reads_as_the_clean_table(text):
    data, clean = read(text), read(CLEAN)
    pd.testing.assert_frame_equal(data.X.reset_index(drop=True), clean.X.reset_index(drop=True))
    assert data.y.tolist() == list("ababab")


@pytest.mark.parametrize(
    "more",
    [
        "Max,158,61,a\n",
        "Max,163,55,a\n",
        "Wang Min,150.5,40,a\n",
        "opossum,163,55,a\n",
        "average,151,44,a\naverage,171,69,b\n",
    ],
)
def test_a_name_or_category_that_looks_like_a_statistic_stays(more):
    assert len(read(CLEAN + more, label="类别").y) == 6 + more.count("\n")


@pytest.mark.parametrize("mark", ["？", "/", "——"])
def test_chinese_marks_of_a_missing_number(mark):
    assert read(CLEAN.replace("160.5", mark)).X["身高"].isna().sum() == 1


def test_a_full_width_question_mark_is_no_class():
    assert read(CLEAN + "乙,160,50,？\n").y.tolist() == list("ababab")


@pytest.mark.parametrize("name", ["准考证号", "学籍号", "联系电话", "Phone"])
def test_long_codes_under_such_a_name_are_ids(name):
    rows = [f"{i % 7}.5,{13_800_000_000 + 7919 * i**2},{'ab'[i // 15]}\n" for i in range(30)]
    assert list(read(f"x,{name},class\n" + "".join(rows)).X) == ["x"]


def test_a_column_is_found_whatever_the_width_of_its_brackets():
    assert "身高（cm）" not in read(CLEAN.replace("身高", "身高（cm）"), drop=["身高(cm)"]).X


def test_a_label_that_was_merged_is_refused():
    with pytest.raises(ValueError, match="If those were merged"):
        read("x,y,类别\n1.5,2,a\n2.5,3,\n3.5,1,\n4.5,7,b\n5.5,8,\n6.5,9,\n")


def test_rows_that_are_all_named_totals_sum_up_nothing():
    assert read(CLEAN.replace("甲", "合计").replace("乙", "合计")).y.tolist() == list("ababab")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_two_files_that_were_joined_read_as_one(mark):
    data, clean = read(HEADER + FIRST + mark + HEADER + SECOND), read(CLEAN)
    pd.testing.assert_frame_equal(data.X, clean.X, check_dtype=False)
    assert data.y.equals(clean.y) and "Left out row 5, which repeats the header." in data.notes
