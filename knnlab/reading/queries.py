"""Read the rows to classify, in the terms of the training table."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from knnlab.datasets import Dataset
from knnlab.messages import about, first_few, ntr, option, sentences, tr
from knnlab.reading.files import Delimited, read_delimited, without_top
from knnlab.reading.folders import read_query_files
from knnlab.reading.grid import Grid, left_out_above, read_grid
from knnlab.reading.label import ONES
from knnlab.reading.layout import top_rows
from knnlab.reading.listing import kind_of
from knnlab.reading.spelling import (
    MISSING,
    folded,
    is_class_name,
    is_number,
    row_list,
    split_unit,
    tidy,
)
from knnlab.reading.totals import names_a_statistic, without_totals
from knnlab.reading.values import Converter, is_numeric
from knnlab.tables.identifiers import name_words

NO_SEPARATOR = "\x1f"  # a control character, which nobody types


class Queries(NamedTuple):
    """The rows to classify."""

    cells: pd.DataFrame  # as they were typed, or the files' names
    X: pd.DataFrame  # with the training table's columns
    y: pd.Series | None  # any true classes, as text that is spelt as in the training table
    notes: list[str]


def read_queries(path: Path, data: Dataset, converter: Converter, sheet: str | None) -> Queries:
    """Return a table's rows, or files like those of a training folder, in the training terms."""
    path = path.expanduser()
    kind = "folder" if path.is_dir() else kind_of(path) if path.is_file() else "table"
    try:
        if data.X.index.name == "file" and kind != "table":
            if sheet is not None:
                raise ValueError(tr("This is no workbook, and has no sheets. Don't name one."))
            notes: list[str] = []
            X, y = read_query_files(path, data, notes)
            cells = pd.DataFrame({"file": X.index} | ({} if y is None else {"label": y}))
        elif kind in ("folder", "picture"):
            raise ValueError(
                tr(
                    "{name} is a table, so the queries must be a table too. Name its file.",
                    name=data.name,
                )
            )
        else:
            cells, X, y, notes = _read_table(path, data, converter, sheet)
    except ValueError as error:
        raise ValueError(about(path.name, error)) from None
    return Queries(cells, X, y if y is None else _as_classes(y, data.y, converter), notes)


def _read_table(source: Path, data: Dataset, converter: Converter, sheet: str | None) -> Queries:
    file = read_delimited(source, sheet)
    if len(file.sheets) > 1:
        raise ValueError(
            tr(
                "There are several sheets: {names}. Name the one to label with {sheet}.",
                names=first_few(file.sheets),
                sheet=option("queries_sheet"),
            )
        )
    if not file.sheets and _is_a_list_of_sentences(file, data):
        file = read_delimited(source, None, sep=NO_SEPARATOR)
        file.notes[-1] = tr("Each line is one sentence.")
    header = _skip_to_rows(file, data)
    typed = read_grid(file, header, converter.decimal, None, every_row=True)
    typed.cells = without_totals(typed.cells, typed.notes)
    if names_a_statistic(typed.cells.iloc[-1, 0]):
        raise ValueError(
            tr("Row {row} is a total. Delete it, or rename it.", row=typed.cells.index[-1])
        )
    columns = dict(zip(data.X, _matching_columns(typed, data), strict=True))
    # Read again, for pandas to convert the numbers: it is far quicker at that.
    words = [columns[name] for name in data.X if not is_numeric(data.X[name])]
    cells = read_grid(file, header, converter.decimal, words, every_row=True).cells
    cells = cells.reindex(typed.cells.index)  # with the rows that hold only missing values
    converter = replace(converter, notes=typed.notes, decimal=typed.decimal)
    features = {n: like_training(cells[columns[n]].rename(n), data, converter) for n in data.X}
    y = _true_classes(typed, columns.values(), data)
    return Queries(typed.cells, pd.DataFrame(features), y, typed.notes)


def _is_a_list_of_sentences(file: Delimited, data: Dataset) -> bool:
    """Say whether a file's spaces and commas belong to its sentences, and separate nothing."""
    if tuple(data.X) != data.words or len(data.words) > 1:
        return False
    rows = [[*map(name_words, row)] for row in top_rows(file.text, file.sep, False).values()]
    classes = set(map(name_words, data.y.unique()))
    has_header = len(rows[0]) > 1 and name_words(data.words[0]) in rows[0]
    has_classes = 2 * sum(len(row) == 2 and not classes.isdisjoint(row) for row in rows) > len(rows)
    return not has_classes and (file.sep == " " or not has_header)


def _true_classes(grid: Grid, features: Collection[str], data: Dataset) -> pd.Series | None:
    """Return the column with the label's name, or else the only one that is plainly a label."""
    used = set(features)
    spare = [name for name in grid.cells if name not in used]
    if data.y.isin(spare).all():  # one-hot encoded, so each class has a column
        ones = grid.cells[data.y.unique()].isin([*map(str, ONES), "1.0"])
        return ones.idxmax(axis="columns").where(ones.any(axis="columns"))
    named = [name for name in spare if _heading(name) == _heading(str(data.y.name))]
    likely = named or (list(filter(is_class_name, spare)) if grid.has_header else spare)
    return grid.cells[likely[0]] if len(likely) == 1 else None


def _skip_to_rows(file: Delimited, data: Dataset) -> bool:
    """Empty any title, and say whether a header comes next."""
    rows, names = top_rows(file.text, file.sep, None), set(map(name_words, data.X))
    headers = [n for n, row in rows.items() if names <= set(map(name_words, row))]
    untitled = [n for n, row in rows.items() if len(row) > 1 or len(names) == 1 or is_number(*row)]
    first = min(headers or untitled or rows)
    if above := [number for number in rows if number < first]:
        file.text = without_top(file.text, first - 1)
        file.notes.append(left_out_above(above))
    # Other names can only be in a first row with no values, above rows that have numbers.
    cells = [folded(split_unit(cell)[0]) for cell in rows[first] if cell]
    has_values = any(is_number(cell) or cell in MISSING for cell in cells)
    has_numbers = any(is_number(cell) for row in rows.values() for cell in row)
    return bool(headers) or (has_numbers and not has_values)


def like_training(column: pd.Series, data: Dataset, converter: Converter) -> pd.Series:
    """Return a column of the queries as numbers or as text, whichever the training column is."""
    known = data.X[column.name]
    if column.name in data.words:
        return column
    if is_numeric(known):
        values = _measured(column, data, converter)
        if _lies_apart(values, known):
            converter.notes.append(
                tr("Every {name!r} is outside the training rows' range.", name=known.name)
            )
    else:
        values = _respelt(column, known, converter)
        if len(new := values.index[values.notna() & ~values.isin(known)]):
            converter.notes.append(
                ntr(
                    "No training row has the {name!r} of row {rows}.",
                    "No training row has the {name!r} of rows {rows}.",
                    len(new),
                    name=known.name,
                    rows=row_list(new),
                )
            )
    if len(missing := values.index[values.isna()]):
        converter.notes.append(
            ntr(
                "Filled in the {name!r} of row {rows}.",
                "Filled in the {name!r} of rows {rows}.",
                len(missing),
                name=known.name,
                rows=row_list(missing),
            )
        )
    return values


def _measured(column: pd.Series, data: Dataset, converter: Converter) -> pd.Series:
    """Return a column as numbers, provided that they are in the training column's unit."""
    name, converter = str(column.name), replace(converter, units={})
    values = converter.convert(column, "numbers")
    given, wanted = converter.units.get(name), data.units.get(name)
    is_named = not wanted and given in name_words(name).split()[1:]  # as in mass_kg
    if given != wanted and not is_named and (given or _lies_apart(values, data.X[name])):
        remedy = tr("Convert the values, and write them as they are written there.")
        raise ValueError(sentences(_units_differ(name, given, wanted, data.name), remedy))
    return values


def _units_differ(name: str, here: str | None, there: str | None, table: str) -> str:
    values = {"name": name, "here": here, "there": there, "table": table}
    if not here:
        return tr("{name!r} has no unit here, but the unit {there!r} in {table}.", **values)
    if not there:
        return tr("{name!r} has the unit {here!r} here, but no unit in {table}.", **values)
    return tr("{name!r} has the unit {here!r} here, but the unit {there!r} in {table}.", **values)


def _lies_apart(values: pd.Series, known: pd.Series) -> bool:
    return values.notna().any() and not values.between(known.min(), known.max()).any()


def _respelt(column: pd.Series, known: pd.Series, converter: Converter) -> pd.Series:
    """Return a column of text with each category spelt as it is in `known`."""
    words = known.dropna().unique().tolist()
    keys = pd.Series(words, [converter.key(word) for word in words])
    usual = keys[~keys.index.duplicated(keep=False)].to_dict() | {word: word for word in words}
    spelt = {}
    for cell in column.dropna().unique():
        word = usual.get(cell) or usual.get(converter.key(cell.strip()).removesuffix(".0"))
        is_missing = folded(cell) in MISSING or cell.strip() in converter.missing
        spelt[cell] = word or (None if is_missing else cell)
    return column.astype(object).map(spelt).astype(object)


def _as_classes(column: pd.Series, y: pd.Series, converter: Converter) -> pd.Series:
    """Return true classes as text, each written as the training rows write it."""
    classes = _respelt(column.map(tidy, na_action="ignore"), y.astype(str), converter)
    if not is_numeric(y):
        return classes
    written = {value: str(value) for value in y.unique()}  # so +1, 01 and 1.00 are all 1
    return pd.to_numeric(classes, errors="coerce").map(written).astype(object).fillna(classes)


def _matching_columns(grid: Grid, data: Dataset) -> list[str]:
    """Return the column of the queries that holds each feature."""
    given, wanted = list(grid.cells), list(data.X)
    if grid.has_header:
        found = {_heading(name): name for name in given} | {name: name for name in given}
        matches = {name: found.get(name) or found.get(_heading(name), "") for name in wanted}
        if not (lacking := [name for name in wanted if not matches[name]]):
            return list(matches.values())
        if len(given) == len(wanted) and all(re.fullmatch(r"x\d+", name) for name in wanted):
            return given  # the training file had no names to match
        raise ValueError(
            tr(
                "There is no column {names}. Name them as in {table}.",
                names=first_few(lacking),
                table=data.name,
            )
        )
    if len(given) == len(wanted):
        return given
    # Extra columns can be told apart only where a column of known classes shows the layout.
    same_layout = {*wanted, data.y.name} <= set(given)
    if same_layout and data.y.isin(given).all():  # the label is one-hot encoded
        return wanted
    label = str(data.y.name) if same_layout else given[-1]
    classes = _as_classes(grid.cells[label], data.y, Converter([])).dropna()
    unseen = classes[~classes.isin(data.y.astype(str))]
    labelled = unseen.empty or (len(unseen) < len(classes) and not any(map(is_number, unseen)))
    one_more = len(given) == len(wanted) + 1
    if labelled and (not _may_start_with_an_id(grid.cells, data.X) if one_more else same_layout):
        return wanted if same_layout else given[:-1]
    raise ValueError(
        tr(
            "The rows have {given} values, but {table} has {wanted} features: {names}. Give just "
            "those, or a header that names them.",
            given=len(given),
            table=data.name,
            wanted=len(wanted),
            names=first_few(wanted),
        )
    )


def _heading(name: str) -> str:
    """Return a name as plain words, with any sign that gives its unit."""
    return name_words(name) + "".join(re.findall("[%‰$¥€£]", name))


def _may_start_with_an_id(cells: pd.DataFrame, X: pd.DataFrame) -> bool:
    """Say whether the first column could be an id, and the last one the last feature."""
    first, last, known = cells.iloc[:, 0], cells.iloc[:, -1], X.iloc[:, -1]
    if not first.is_unique or first.str.fullmatch(r"[+-]?\d*[.,]\d*[1-9]\d*").any():
        return False
    if is_numeric(known):
        given = [cell for cell in last.dropna() if folded(cell) not in MISSING]
        return bool(given) and all(map(is_number, given))
    return last.isin(known).any()
