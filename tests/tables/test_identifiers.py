"""What a table says of its ids is acted on. What only its values suggest is a suspicion."""

import numpy as np
import pandas as pd
import pytest

from knnlab import compare, cross_validate, load_dataset
from knnlab.datasets import BUNDLED
from knnlab.tables.columns import split_columns
from knnlab.tables.identifiers import as_groups, find_identifiers, find_suspects

N = 200
rng = np.random.default_rng(0)
SORTED, MIXED = np.repeat([0, 1], N // 2), rng.integers(2, size=N)
BY_PATIENT = np.repeat(rng.integers(2, size=40), 5)
PATIENTS = np.repeat(np.arange(11, 51), 5)
ROW_ID, SUBJECT, NEITHER = ([0], None), ([], 0), ([], None)


def judged(name, values, y):
    """Return what is found, and what is suspected, of a first column beside two of noise."""
    noise = np.random.default_rng(1).normal(size=(2, len(values)))
    X = pd.DataFrame({name: values, "a": noise[0], "b": noise[1]})
    row_ids, subject = find_identifiers(X, y)
    if row_ids or subject:
        return ([0] if row_ids else [], 0 if subject else None), NEITHER
    rows, subjects = find_suspects(split_columns(X), (), np.asarray(y, int), np.arange(len(X)))
    return NEITHER, (rows, subjects[0] if subjects else None)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ref", np.arange(N)),
        ("ref", np.arange(N, 0, -1.0)),
        ("roll", 2023_001 + np.arange(N)),
        ("ref", pd.array([None, *range(1, N)], dtype="Int64")),
        ("ref", [f"case {i}" for i in range(N)]),
        ("Idx", rng.permutation(N + 50)[:N]),
        ("customerid", 500 + rng.integers(1, 9, N).cumsum()),
        ("PassengerId", rng.choice(10**6, N, replace=False)),
        ("shop_id", np.arange(N) % 4),
    ],
)
def test_the_table_shows_a_row_id(name, values):
    assert judged(name, values, MIXED) == (ROW_ID, NEITHER)


@pytest.mark.parametrize(
    ("name", "values", "y"),
    [
        ("patient_id", PATIENTS, MIXED),
        ("USERID", rng.permutation(PATIENTS), MIXED),
        ("subject_id", np.repeat([1, 2, 3, 4], 50), MIXED),
        ("姓名", [f"学生{i}" for i in PATIENTS], MIXED),
        ("who", [f"M{i}" for i in PATIENTS], BY_PATIENT),
        ("who", [f"M{i}" for i in PATIENTS], BY_PATIENT ^ (np.arange(N) % 70 == 0)),
        ("who", [f"M{i % 130}" for i in range(N)], MIXED),
        ("ref", np.r_[np.arange(N - 2), 15, 19], MIXED),
    ],
)
def test_the_table_shows_a_subject(name, values, y):
    assert judged(name, values, y) == (SUBJECT, NEITHER)


@pytest.mark.parametrize(
    ("values", "y", "suspected"),
    [
        (500 + rng.integers(1, 9, N).cumsum(), MIXED, ROW_ID),
        (37 + rng.permutation(N + 50)[:N], MIXED, ROW_ID),
        (5 * np.arange(N), SORTED, ROW_ID),
        (np.arange(1960, 2020), MIXED[:60], ROW_ID),
        (PATIENTS, BY_PATIENT, SUBJECT),
        (PATIENTS, SORTED, SUBJECT),
        (np.repeat(rng.choice(10**6, 40), 5), BY_PATIENT ^ (np.arange(N) == 7), SUBJECT),
        (np.resize(list("abcdefghijkl"), N), np.arange(N) % 2, SUBJECT),
    ],
)
def test_values_alone_make_a_suspect(values, y, suspected):
    assert judged("value", values, y) == (NEITHER, suspected)


AGES = np.sort(rng.integers(18, 80, N))
HOURS = rng.integers(24, size=N)


@pytest.mark.parametrize(
    ("values", "y"),
    [
        (np.sort(rng.normal(size=N)), SORTED),
        (np.unique(rng.lognormal(11, 0.5, N).round())[:190], MIXED[:190]),
        (rng.integers(10**6, size=N), SORTED),
        (np.sort(rng.normal(10**8, 10**7, N).round()), SORTED),
        (5 * rng.permutation(N), MIXED),
        (AGES, AGES > 50),
        (AGES, AGES // 15),
        (HOURS, np.isin(HOURS, [7, 8, 9, 17, 18])),
        (np.repeat(np.arange(20), 10), MIXED),
        (np.repeat(list("abcd"), 50), SORTED),
        (np.resize([f"town {i}" for i in range(30)], N), MIXED),
        (
            np.where(np.arange(N) < 150, 0, np.arange(N) // 2),
            np.arange(N) // 150 * (np.arange(N) // 2 % 2),
        ),
        (np.full(N, np.nan), MIXED),
        (np.arange(3, 15), MIXED[:12]),
    ],
)
@pytest.mark.parametrize("name", ["value", "x1"])
def test_measurements_and_categories_are_left_alone(values, y, name):
    assert judged(name, values, y) == (NEITHER, NEITHER)


def test_a_schools_subject_is_a_category():
    assert judged("subject", np.resize(["maths", "art", "law"], N), MIXED) == (NEITHER, NEITHER)


def test_text_with_one_very_common_value_gives_no_groups():
    remarks = [f"remark {i}" if i < 120 else "none" for i in range(N)]
    assert judged("remarks", remarks, MIXED) == (ROW_ID, NEITHER)


def test_of_two_ids_the_one_that_leaks_is_the_subject():
    X = pd.DataFrame({"doctor_id": rng.integers(12, size=N), "case_id": PATIENTS, "a": MIXED})
    assert find_identifiers(X, BY_PATIENT) == (["doctor_id"], "case_id")


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_sets_have_no_identifiers(name):
    data = load_dataset(name)
    assert find_identifiers(data.X, data.y) == NEITHER
    labels = data.y.factorize()[0]
    assert find_suspects(split_columns(data.X), (), labels, np.arange(len(labels))) == ([], [])


def test_a_row_with_no_id_is_its_own_group():
    assert pd.factorize(as_groups(pd.Series([7, None, 7, None])))[0].tolist() == [0, 1, 0, 2]


def test_a_frame_without_a_header_loses_its_long_codes_as_a_file_does():
    X = pd.DataFrame({0: rng.integers(10**6, 10**8, N), 1: MIXED + rng.random(N) / 2})
    X[2] = rng.random(N) / 2
    result = cross_validate(X, MIXED, 5)
    assert result.accuracy == 1 and "Left out 0, which only tells the rows apart." in result.notes


def test_ticket_numbers_of_which_some_have_letters_are_ids():
    tickets = [f"PC {n}" if n % 4 == 0 else str(n) for n in rng.permutation(10**4)[:N]]
    assert judged("ticket", tickets, MIXED)[0] == ROW_ID
    typos = pd.DataFrame({"x": MIXED, "mass": ["l2", "3O", *map(str, range(0, 7 * N - 14, 7))]})
    assert find_identifiers(typos, SORTED) == NEITHER


def test_a_series_is_one_column():
    x = pd.Series(MIXED + rng.random(N) / 2, name="x")
    assert cross_validate(x, MIXED, 5).accuracy == 1
    with pytest.raises(ValueError, match=r"Pass Dataset\("):
        compare([x.to_frame()])
