"""No row or value changes silently, and a refusal's remedy works."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from knnlab import cross_validate, read_dataset
from knnlab.reading import read_cells

LINES = [f"{1.25 + i},{7 * i % 11}.5,{'ab'[i % 2]}" for i in range(24)]
ROWS = "\n".join(LINES) + "\n"


def read(text, /, **options):
    return read_dataset(io.StringIO(text), **options)


def column(cells, sep=",", other="1", **options):
    text = "".join(f"{cell}{sep}{other}{sep}{'ab'[i % 2]}\n" for i, cell in enumerate(cells))
    return read(f"v{sep}w{sep}label\n{text}", **options).X["v"].tolist()


@pytest.mark.parametrize("sep", ",\t ")
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("closing", [5, 15])
def test_stray_quotes_lose_no_rows(sep, place, closing):
    rows = [line.split(",") for line in LINES]
    rows[4][place] = rows[closing][place] = '"'
    with pytest.raises(ValueError, match="quote"):
        read("".join(sep.join(row) + "\n" for row in rows))


def test_a_cell_may_hold_lines_and_inches():
    text = 'note,x,y,label\n"one,\ntwo",1,2,a\n5" nail,3,4,b\n' + "".join(f"-,{r}\n" for r in LINES)
    assert len(read(text).y) == 26


def test_a_point_may_group_thousands():
    assert column(["950", "1.200"], ";", other="2,5") == [950, 1200]
    assert column(["950"] * 300 + ["1.200", "3,5"], ";")[-2:] == [1200, 3.5]
    assert column(["0.950", "1.200"], ";") == column(["0.950", "1.200"]) == [0.95, 1.2]
    for cells, sep in (
        (["950", "1.200"], "\t"),
        (["12.500"] * 2, ";"),
        (["9"] * 300 + ["1.200"], ";"),
    ):
        with pytest.raises(ValueError, match='decimal="," for the second'):
            column(cells, sep)
        assert column(cells, sep, decimal=",")[-1] == int(cells[-1].replace(".", ""))


def test_money_and_units():
    assert column(["-$1.00", "$-2.50", '"$1,250.00"']) == [-1, -2.5, 1250]
    assert column(["10%", "20%", "10%"]) == [10, 20, 10]
    with pytest.raises(ValueError, match="one unit"):
        column(["1.5 kg", "300 g", "2.5 kg"])


def test_codes_that_differ_in_case_are_never_merged_unasked():
    for cells in ["AA", "Aa", "aa"] * 3, ["AaBb", "aabb"] * 3:
        with pytest.raises(ValueError, match="match_case=True"):
            column(cells)
        assert column(cells, match_case=True) == cells
        assert len(set(column(cells, match_case=False))) == 1
    assert set(column(["Yes", "Yes", "yes", "no", "no", "No"] * 2)) == {"Yes", "no"}


def test_classes_that_are_equal_only_as_numbers_stay_apart():
    assert read("5,1.1\n6,1.10\n7,1.1\n8,1.10\n").y.tolist() == ["1.1", "1.10"] * 2
    assert read("5,0.5\n6,1.5\n7,0.5\n8,1.5\n").y.tolist() == [0.5, 1.5] * 2


def test_na_is_a_region_beside_other_codes():
    assert column(["NA", "EMEA", "APAC", "NA"]) == ["NA", "EMEA", "APAC", "NA"]
    assert pd.isna(column(["NA", "MALE", "FEMALE", "MALE"])[0])


@pytest.mark.parametrize(
    "text",
    [
        "24 3\n" + ROWS.replace(",", " "),
        "24\n\n" + ROWS,
        "24,2,first,second\n" + ROWS,
        "% about\nthis\n@relation r\n@attribute class {a,b}\n\n" + ROWS,
    ],
)
def test_the_skip_that_is_advised_works(text):
    with pytest.raises(ValueError, match="skip=") as error:
        read(text)
    skip = int(re.search(r"skip=(\d+)", str(error.value))[1])
    assert read(text, skip=skip).X.equals(read(ROWS).X)


@pytest.mark.parametrize("sep", " \t,")
@pytest.mark.parametrize("quote", ['"', ""])
@pytest.mark.parametrize("prefix", ["", "tree"])
def test_r_writes_no_heading_above_its_row_names(sep, quote, prefix):
    names = np.random.default_rng(0).permutation(80)
    text = sep.join(f"{quote}{name}{quote}" for name in ["height", "girth", "kind"]) + "\n"
    for name, line in zip(names, LINES, strict=False):
        text += f"{quote}{prefix}{name}{quote}{sep}{line.replace(',', sep)}\n"
    data, expected = read(text), read("height,girth,kind\n" + ROWS)
    assert data.X.equals(expected.X) and data.y.equals(expected.y)


def test_a_header_in_one_pair_of_quotes():
    assert list(read('"a;""b"";""c"""\n' + ROWS.replace(",", ";")).X) == ["a", "b"]


def test_orange_is_read_as_it_declares():
    data = read(
        "kind\tname\tdoors\tsize\tspare\tcolour\n"
        "d\tstring\t2 4\tcontinuous\tc\tdiscrete\n"
        "class\tmeta\t\t\ti\n"
        "A\tp\t2\t1.5\t7\tred\n"
        "a\tp\t4\t~\t8\t?\n"
        "a\tq\t4\t2.5\t9\n"
    )
    assert (data.y.tolist(), list(data.X)) == (["A", "a", "a"], ["doors", "size", "colour"])
    assert data.X["doors"].tolist() == ["2", "4", "4"]
    assert data.X.isna().sum().tolist() == [0, 1, 2]


def test_arff_values_are_as_weka_reads_them():
    data = read(
        "@relation r\n@attribute s string\n@attribute x real\n@attribute c {A,a,'?'}\n@data\n"
        "'one\\ntwo',1,A\n'one\\ntwo',2,a\nNA,3,'?'\n?,4,A\nNA,5,a\nNA,6,?\n"
    )
    assert data.y.tolist() == ["A", "a", "?", "A", "a"]
    assert data.X["s"].dropna().tolist() == ["one\ntwo", "one\ntwo", "NA", "NA"]


def test_an_open_document_spreadsheet(tmp_path):
    cell = '<t:table-cell o:value-type="string"><x:p>{}</x:p></t:table-cell>'
    rows = (f"<t:table-row>{''.join(map(cell.format, r.split(',')))}</t:table-row>" for r in LINES)
    content = (
        f'<o:document-content><o:body><o:spreadsheet><t:table t:name="one">{"".join(rows)}'
        '</t:table><t:table t:name="empty"></t:table></o:spreadsheet></o:body></o:document-content>'
    )
    for short, prefix in ("o:", "office:"), ("t:", "table:"), ("x:", "text:"):
        content = content.replace(short, prefix)
    with zipfile.ZipFile(path := tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", content)
    assert read_dataset(path).X.equals(read(ROWS).X)
    assert read_cells(path, "empty") == []


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (np.save, ".npy"),
        (np.savez, ".npz"),
        (np.savez_compressed, ".npz"),
        (lambda file, X: savemat(file, {"X": X}), "MATLAB"),
        (lambda file, X: dump_svmlight_file(X, [1, -1, 1], file), "LIBSVM"),
        (lambda file, X: dump_svmlight_file(X + 0.5, [1, -1, 1], file, comment="hi"), "LIBSVM"),
    ],
)
def test_formats_that_are_not_read_are_named(write, name):
    write(file := io.BytesIO(), np.eye(3))
    with pytest.raises(ValueError, match=name):
        read_dataset(file)


def visits(name):
    """Return 40 patients of five like rows, whose labels are coin tosses."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(np.repeat(rng.normal(size=(40, 4)), 5, 0) + rng.normal(0, 0.01, (200, 4)))
    table.insert(0, name, np.repeat(np.arange(101, 141), 5))
    return table.assign(label=np.repeat(rng.integers(2, size=40), 5)).to_csv(index=False)


@pytest.mark.parametrize("name", ["patient_id", "Name", "病例号"])
def test_a_repeated_id_becomes_the_groups(name):
    data = read(visits(name))
    assert (data.groups.nunique(), data.X.shape) == (40, (200, 4))
    assert cross_validate(data.X, data.y, k=1).accuracy < 0.75
    kept = read(visits(name), keep=name)
    assert kept.groups is None and name in kept.X


def test_groups_can_be_named():
    text = "site,x,y,label\n" + "".join(f"{'pqr'[i % 3]},{row}\n" for i, row in enumerate(LINES))
    assert read(text).groups is None
    data = read(text + "s,1,2,\n", groups="Site")
    assert (data.groups.tolist(), list(data.X)) == (list("pqr") * 8, ["x", "y"])
    with pytest.raises(ValueError, match="groups= another"):
        read(text, groups="label", label="label")


def test_between_tabs_a_stray_quote_is_text():
    texts = ['"So good, he said', "dull film", 'a "must" see', 'the end" came', "no", "fine cast"]
    data = read("".join(f"{text}\t{n % 2}\n" for n, text in enumerate(texts)))
    assert data.X["x1"].tolist() == texts and data.y.tolist() == [0, 1] * 3


@pytest.mark.parametrize("form", ["3'{}\"", "4′{}″", "3分{}秒", "4:{}", "1米{}", "1{}/80", "5-{}K"])
def test_two_numbers_in_a_cell_are_neither_an_id_nor_categories(form):
    text = "v\tw\tlabel\n" + "".join(
        f"{form.format(10 + i % 40)}\t{i % 7}.5\t{'ab'[i % 2]}\n" for i in range(120)
    )
    with pytest.raises(ValueError, match='Convert it to one number.*drop="v"'):
        read(text)
    assert list(read(text, drop="v").X) == ["w"]
    as_categories = read(text, text="v")
    assert list(as_categories.X) == ["v", "w"] and as_categories.groups is None


@pytest.mark.parametrize("form", ["4:{}", "{},5", "{}.5平米", "${}", "{}±1.5"])
@pytest.mark.parametrize("n_rows", [40, 120])
def test_a_frame_with_numbers_written_as_text_is_refused(form, n_rows):
    X = pd.DataFrame({"w": np.arange(n_rows) % 7 / 2})
    X["v"], y = [form.format(10 + i % 40) for i in range(n_rows)], np.arange(n_rows) % 2
    with pytest.raises(ValueError, match="'v' holds numbers written as text"):
        cross_validate(X, y)
    assert "Left out 'id'" in cross_validate(X.rename(columns={"v": "id"}), y).notes[0]


@pytest.mark.parametrize("form", ["2021级{}班", "3-2{}", "19{}-05", "A{}", "10.2.{}.7(北京)"])
def test_codes_with_digits_are_no_measurements(form):
    cells = [form.format(10 + i % 25) for i in range(100)]
    assert column(cells) == cells


def test_a_few_fractions_are_categories():
    assert column(["1/2", "3/4"] * 6) == ["1/2", "3/4"] * 6


@pytest.mark.parametrize("form", ["{}-Jul-18", "{} March 2018", "Jan {} 2000", "2001年{}月"])
def test_dates_in_words_are_left_out_as_dates(form):
    text = "".join(f"{form.format(1 + i % 12)},{i % 7}.5,{'ab'[i % 2]}\n" for i in range(48))
    data = read(f"day,w,label\n{text}")
    assert list(data.X) == ["w"] and "which holds dates" in data.notes[-1]
