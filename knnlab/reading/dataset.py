"""`read_dataset`: from a file to features and labels."""

import os
import re
from collections.abc import Iterable
from inspect import signature
from pathlib import Path
from typing import Any

import pandas as pd

from knnlab.datasets import Dataset
from knnlab.messages import about, first_few, ntr, option, sentences, tr
from knnlab.messages.arguments import check_count, check_option
from knnlab.reading.features import read_features
from knnlab.reading.files import Source, name_of, read_delimited
from knnlab.reading.folders import read_folder
from knnlab.reading.grid import Grid, check_one_value_a_cell, how_to_join, read_grid
from knnlab.reading.label import (
    about_regression,
    candidates,
    find_label,
    one_hot_block,
    why_no_class,
)
from knnlab.reading.spelling import MISSING, folded, is_class_name, position_of, row_list
from knnlab.reading.values import Converter, is_numeric, is_whole
from knnlab.tables.identifiers import name_words
from knnlab.tables.roles import remembering

Columns = str | int | Iterable[str | int]
FEATURES_FILE = re.compile(r"\b(data|features?|inputs?|x)\b|数据|特征")
LABELS_FILE = re.compile(r"\b(labels?|targets?|y)\b|标签")


def read_dataset(
    source: Source,
    *,
    label: str | int | None = None,
    groups: str | int | None = None,
    drop: Columns = (),
    keep: Columns = (),
    text: Columns = (),
    words: Columns = (),
    header: bool | int | str | None = "auto",
    skip: int = 0,
    sep: str | None = None,
    decimal: str | None = None,
    missing: str | Iterable[str] = "?",
    match_case: bool | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Dataset:
    """Read delimited text, a workbook, or Weka's or Orange's format, from a path or an open file.

    A folder of pictures, text bitmaps or documents is read too, with a row for each file.
    The result's `notes` say what was decided and left out. Each argument overrides one decision.
    Give a column or a sheet by its name, or by its position counting from 0.

    Parameters
    ----------
    label : the column of classes. It is needed unless the file makes that plain.
        For a folder, "subfolder" or "name".
    groups : the column that says whose row this is. By default an id that repeats, if any.
    drop, keep : columns to leave out, and columns to use although they look like ids.
    text : columns that hold categories, even where they are written as numbers.
    words : columns of sentences, to be compared by their words. A lone one needs no naming.
    header : True or False. As in pandas, None is False, and a number counts rows from 0.
    skip : how many lines to ignore at the top.
    sep, decimal : the separator (a character, "tab" or "space") and the decimal mark.
    missing : what marks a missing value in any column, besides an empty cell.
    match_case : whether "Aa" and "aa" are different categories.
    encoding, sheet : the text's encoding, and the workbook's sheet (by default the largest).
    """
    if isinstance(source, str | os.PathLike) and (folder := Path(source).expanduser()).is_dir():
        for_tables = {"groups": groups, "drop": drop, "keep": keep, "text": text, "header": header}
        for_tables |= {"skip": skip, "sep": sep, "decimal": decimal, "missing": missing}
        _refuse_for_folder(for_tables | {"sheet": sheet, "words": words})
        try:
            return read_folder(folder, label, match_case, encoding)
        except ValueError as error:
            raise ValueError(about(folder, error)) from None
    check_option("decimal", decimal, [None, ".", ","])
    if type(header) is int:
        header, skip = True, skip + header
    elif not isinstance(header, bool | None) and header != "auto":
        raise ValueError(
            tr("header must be True, False or a row's number, not {header!r}.", header=header)
        )
    check_count("skip", skip, 0)
    path, has_header = Path(name_of(source)), None if header == "auto" else bool(header)
    try:
        file = read_delimited(source, sheet, sep, encoding, skip)
        grid = read_grid(file, has_header, decimal, _listed(text) + _listed(words), every_row=False)
        if sep is None and not file.declared:
            check_one_value_a_cell(grid, file.sep, decimal)
        names, declared = list(grid.cells), file.declared
        labels, subjects, dropped, kept, word_columns = (
            [names[position_of(column, names)] for column in _listed(given)]
            for given in (label, groups, drop, keep, words)
        )
        if declared:
            labels = labels or [names[i] for i in declared.labels if names[i] not in dropped]
            dropped += sorted(
                {names[i] for i in declared.ignored} - {*labels, *subjects, *kept, *word_columns}
            )
        if word_columns:
            _check_words(grid, word_columns, labels, subjects, dropped)
        _drop(grid, dropped, labels, subjects)
        exact = [names[i] for i in declared.categories] if declared else []
        marks = [str(mark) for mark in _listed(missing)]
        converter = Converter(grid.notes, grid.decimal, marks, match_case, grid.text, exact)
        has_names = grid.has_header and not declared
        choices = grid.cells.drop(columns=subjects + word_columns, errors="ignore")
        name = labels[0] if labels else find_label(choices, converter, path.stem, has_names)
        y = _take_labels(grid, converter, name)
        if not labels and not is_class_name(name) and (other := _file_of_labels(source)):
            grid.notes.append(
                sentences(
                    tr("{file} may hold the labels, and not {name!r}.", file=other, name=name),
                    how_to_join(),
                )
            )
        word_columns = [name for name in word_columns if name in grid.cells]
        X, roles = read_features(
            grid, converter, y, kept, word_columns, subjects[0] if subjects else None
        )
    except ValueError as error:
        raise ValueError(about(path.name, error)) from None
    X, y = remembering(path.name, X, y.reset_index(drop=True), roles)
    return Dataset(
        path.stem, X, y, source=path.name, notes=tuple(grid.notes), units=converter.units
    )


def _refuse_for_folder(arguments: dict[str, Any]) -> None:
    for name, value in arguments.items():
        if _listed(value) != _listed(signature(read_dataset).parameters[name].default):
            raise ValueError(
                tr("{option} is for a table, not a folder. Leave it out.", option=option(name))
            )


def _file_of_labels(source: Source) -> str | None:
    """Return the name of a file beside this one, as train_labels.csv is beside train_data.csv."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).expanduser()
    rest = FEATURES_FILE.sub("", name_words(path.stem)).split()
    for other in sorted(path.parent.glob("*.*")):
        words, n_found = LABELS_FILE.subn("", name_words(other.stem))
        if n_found and words.split() == rest and other.suffix == path.suffix and other != path:
            return other.name
    return None


def _listed(given: Any) -> list[Any]:
    return list(given) if pd.api.types.is_list_like(given) else [] if given is None else [given]


def _drop(grid: Grid, dropped: list[str], labels: list[str], subjects: list[str]) -> None:
    if len(labels) > 1 or len(subjects) > 1 or set(labels) & set(subjects):
        raise ValueError(
            tr(
                "{label} takes one column, and {groups} another. Choose among {names}.",
                label=option("label"),
                groups=option("groups"),
                names=first_few(labels + subjects),
            )
        )
    grid.cells = grid.cells.drop(columns=dropped)
    if {*labels, *subjects} & {*dropped} or grid.cells.count().gt(0).sum() < 2 + len(subjects):
        raise ValueError(
            tr("The table must leave the label, any groups and a feature. Add or keep one.")
        )
    if dropped:
        grid.notes.append(
            tr("Left out {names}, as asked or as the file declares.", names=first_few(dropped))
        )


def _check_words(
    grid: Grid, word_columns: list[str], labels: list[str], subjects: list[str], dropped: list[str]
) -> None:
    others = grid.cells.count().drop([*word_columns, *subjects, *dropped])
    if set(word_columns) & set(subjects) or not (labels or others.any()):
        raise ValueError(
            tr(
                "The label and any groups can't be compared by their words. Give {words} only "
                "features.",
                words=option("words"),
            )
        )


def _take_labels(grid: Grid, converter: Converter, name: str) -> pd.Series:
    """Take the label's column out of the grid, and return the labels of the rows that have one."""
    if block := list(ones := one_hot_block(grid.cells, name)):
        y = ones.idxmax(axis="columns").rename(name)
        grid.notes.append(
            tr("The label is whichever of {names} holds the 1.", names=first_few(block))
        )
    else:
        y = converter.convert(grid.cells[name], "labels")
        grid.notes.append(
            tr("The label is {name!r}. Pass {label} for another.", name=name, label=option("label"))
        )
    grid.cells = grid.cells.drop(columns=block or name)
    if cause := why_no_class(y):
        raise ValueError(
            sentences(cause, about_regression(y), candidates(grid.cells, converter, []))
        )
    if len(blank := y.index[y.isna()]):
        grid.notes.append(
            ntr(
                "Left out row {rows}: {n} with no label.",
                "Left out rows {rows}: {n} with no label.",
                len(blank),
                rows=row_list(blank),
            )
        )
        y, grid.cells = y.dropna(), grid.cells.drop(index=blank)
    if is_numeric(y):
        return y.astype("int64") if is_whole(y) else y
    if doubtful := [word for word in y.unique() if folded(word) in MISSING - {"-", "."}]:
        missing = option("missing", [*converter.missing, *doubtful])
        grid.notes.append(
            tr(
                "Kept {words} as a class. If it marks no label, pass {missing}.",
                words=first_few(doubtful),
                missing=missing,
            )
        )
    return y.astype(str)
