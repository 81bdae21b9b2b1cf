"""The label is taken unasked where the file makes it plain, and nowhere else."""

import io

import numpy as np
import pandas as pd
import pytest

from knnlab import load_dataset, read_dataset

N = 90
VALUES = {
    "bit": [0, 1],
    "yes": ["yes", "no"],
    "sex": ["Male", "Female"],
    "side": ["left", "right"],
    "three": [1, 2, 3],
    "scale": range(8),
    "mark": range(60, 90),
    "port": ["S", "C", "Q"],
    "word": ["oak", "elm", "ash", "fir"],
    "holed": ["S", "C", "Q", "S", "C", "Q", None],
    "town": [f"Town {i}" for i in range(35)],
}


def table(columns):
    """Make a table from "name:kind" pairs. A name alone is a measurement."""
    rng, made = np.random.default_rng(0), {}
    for column in columns.split():
        name, _, kind = column.partition(":")
        if kind == "id":
            made[name] = np.arange(1, N + 1)
        elif kind:
            made[name] = rng.permutation(np.resize(list(VALUES[kind]), N))
        else:
            made[name] = rng.uniform(1, 9, N).round(2)
    return pd.DataFrame(made)


def read(frame, header=True, **options):
    return read_dataset(io.StringIO(frame.to_csv(index=False, header=header)), **options)


@pytest.mark.parametrize(
    "columns",
    [
        "Gender:sex Age Salary Purchased:bit",
        "User:id Gender:bit Age Salary Buys:bit",
        "age sex:bit fbs:bit chol sick:bit",
        "sky:port heat:word wind:yes play:yes",
        "age smoker:bit bmi risk:port",
        "colour:word weight fruit:port",
        "a:scale b:scale c:scale kind:word",
        "a:bit b:bit c:bit d:bit e:yes f:yes g:yes h:yes animal:word",
        "acid sugar quality:scale",
        "height weight gender:sex",
        "x y kind:holed",
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_ordinary_files_load_unasked(columns, header):
    frame = table(columns)
    if not header and "Gender:bit" in columns:
        frame = frame.drop(columns="Gender")  # only its name tells it from an outcome
    assert read(frame, header).y.tolist() == frame.iloc[:, -1].dropna().tolist()


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ("class:side a:word b:word", "class"),
        ("id:id diagnosis:side a b", "diagnosis"),
        ("species:word mass sex:sex", "species"),
        ("target:bit a member:bit", "target"),
        ("Class:port a label:bit", "label"),
    ],
)
def test_a_column_named_as_the_class_is_taken(columns, label):
    assert read(table(columns)).y.name == label


@pytest.mark.parametrize(
    ("columns", "meant"),
    [
        ("Ticket:id Alive:bit Deck:three Sex:sex Age Port:port", "Alive"),
        ("alive:bit age fare port:port", "alive"),
        ("age fare alive:yes job:word pay:port", "alive"),
        ("age alive:bit fare port:holed", "alive"),
        ("alive:bit age sex:sex", "alive"),
        ("alive:bit age home:town", "alive"),
        ("glyph:word a:scale b:scale c:scale", "glyph"),
        ("edible:side cap:word stalk:word place:port", "edible"),
        ("mass fruit:word width ripeness:three", "fruit"),
        ("Class:port Sex:sex Survived:yes", "Survived"),
        ("Survived:bit Age Class:three", "Survived"),
        ("Class:port Age Outcome:bit", "Outcome"),
        ("Class:port maths grade:word", "grade"),
        ("hours sleep pass:bit marks:mark", "pass"),
    ],
)
def test_otherwise_it_asks_and_the_answer_works(columns, meant):
    frame = table(columns)
    with pytest.raises(ValueError, match=f"Pass label= with one that could be: .*'{meant}'"):
        read(frame)
    assert read(frame, label=meant).y.tolist() == frame[meant].tolist()


def test_two_classes_with_a_few_missing_are_taken():
    assert read(load_dataset("penguins").X).y.name == "sex"


@pytest.mark.parametrize("named", ["kind_ash", "kind_elm", "kind_oak"])
@pytest.mark.parametrize("dtype", [int, float, bool])
def test_a_one_hot_label_becomes_one_column(named, dtype):
    frame = table("a flag:bit kind:word")
    encoded = pd.get_dummies(frame, dtype=dtype)
    with pytest.raises(ValueError, match="one-hot"):
        read(encoded)
    data = read(encoded, label=named)
    assert (list(data.X), data.y.tolist()) == (["a", "flag"], ("kind_" + frame["kind"]).tolist())


@pytest.mark.parametrize(
    ("columns", "meant"),
    [
        ("kind:three a b", "kind"),
        ("n:id kind:three a b", "kind"),
        ("a ripe:yes b", "ripe"),
        ("a tree:word b:mark", "tree"),
    ],
)
def test_the_only_column_that_could_be_the_label_is_taken(columns, meant):
    assert read(table(columns)).y.name == meant


@pytest.mark.parametrize(
    "columns", ["size rooms:three price", "rooms:three size 房价", "a b target"]
)
def test_a_regression_is_called_one(columns):
    with pytest.raises(ValueError, match="is regression.*KNNRegressor"):
        read(table(columns))


def test_a_regression_is_offered_no_count_as_its_label_and_loses_no_yes_or_no_to_it():
    with pytest.raises(ValueError) as error:
        read(table("size rooms:three price"))
    assert "rooms" not in str(error.value)
    with pytest.raises(ValueError, match="'smoker'.*is regression"):
        read(table("age smoker:yes charges"))


@pytest.mark.parametrize("name", ["label", "Class", "类别"])
def test_a_class_column_that_is_yet_to_be_filled_in_does_not_make_a_feature_the_label(name):
    frame = table("a b colour:word").assign(**{name: None})
    with pytest.raises(ValueError, match=f"'{name}' can't be the class, because it is empty"):
        read(frame)
    assert read(frame, label="colour").y.name == "colour"
    assert read(frame.rename(columns={"colour": "species"})).y.name == "species"


def test_labels_in_a_file_of_their_own(tmp_path):
    frame = table("a b smoker:bit sick:bit")
    frame[["a", "b", "smoker"]].to_csv(tmp_path / "X_train.csv", index=False)
    frame[["a", "b", "smoker"]].to_csv(tmp_path / "other.csv", index=False)
    frame["sick"].to_csv(tmp_path / "y_train.csv", index=False)
    with pytest.raises(ValueError, match="one column. If the labels.*paste"):
        read_dataset(tmp_path / "y_train.csv")
    assert "y_train.csv may hold the labels" in repr(read_dataset(tmp_path / "X_train.csv"))
    assert "y_train" not in repr(read_dataset(tmp_path / "other.csv"))
    with pytest.raises(ValueError, match="paste"):
        read(frame[["a", "b"]])


@pytest.mark.parametrize("middle", ["kind:word", "species:word"])
def test_a_label_is_found_in_the_middle_of_many_measurements(middle):
    names = [f"gene{i}" for i in range(140)]
    made = table(" ".join([*names[:70], middle, *names[70:]]))
    data = read_dataset(io.StringIO(made.to_csv(index=False)))
    assert (data.y.name, list(data.X)) == (middle.partition(":")[0], names)


@pytest.mark.parametrize("name", ["Grade", "result", "体测等级"])
def test_a_school_class_is_not_taken_over_a_final_grade(name):
    with pytest.raises(ValueError, match=f"could be '{name}' as well as 'Class'"):
        read(table(f"Class:side homework exam {name}:word"))


@pytest.mark.parametrize(
    "parts", [["train", "test"], ["Train", "Val", "Test"], ["训练集", "测试集"]]
)
def test_a_column_that_tells_training_from_test_is_no_label(parts):
    with pytest.raises(ValueError, match="tells training from test.*'kind'"):
        read(table("x y kind:port").assign(part=np.resize(parts, N)))
