"""Choose the columns that describe a row, and leave out those that only identify it."""

import re
from dataclasses import replace

import pandas as pd

from knnlab.messages import first_few, option, sentences, tr, translatable
from knnlab.reading.grid import UNNAMED_INDEX, Grid
from knnlab.reading.spelling import is_class_name
from knnlab.reading.values import Converter, gives_the_class, is_numeric, is_whole
from knnlab.tables.identifiers import (
    FEW_ROWS,
    MOST_CATEGORIES,
    as_groups,
    counts_rows,
    find_identifiers,
    is_id_name,
    sole_sentences,
)
from knnlab.tables.roles import Roles
from knnlab.tables.words import holds_sentences, left_out_sentences

MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    rf"(\d{{1,4}}([-/. ])(\d{{1,2}}|{MONTH})\2\d{{1,4}}|{MONTH} \d{{1,2}},? \d{{4}})([ T].*)?"
    r"|\d+年\d+月.*|\d+:\d\d:\d\d.*"
)
DATES = translatable("Left out {name!r}, which holds dates or times.")
ROW_ID = translatable("Left out {name!r}, which only identifies the rows.")


def read_features(
    grid: Grid,
    converter: Converter,
    y: pd.Series,
    keep: list[str],
    words: list[str],
    subject: str | None,
) -> tuple[pd.DataFrame, Roles]:
    """Return the features, and the columns' roles. Those in `keep` and `words` are features."""
    columns, notes, as_text = {}, grid.notes, replace(converter, notes=[], match_case=False)
    for name, column in grid.cells.items():
        is_text = name in (subject, *words) or (is_id_name(name) and name not in keep)
        column = as_text.convert(column, "text") if is_text else converter.convert(column, "either")
        if column.notna().any() or name in (subject, *words):
            columns[name] = column.array
        elif not re.fullmatch(rf"x\d+|{UNNAMED_INDEX}", name):
            notes.append(tr("Left out {name!r}, which has no values.", name=name))
    X = pd.DataFrame(columns)
    groups = None if subject is None else as_groups(X.pop(subject))
    reasons = {name: _why_left_out(column, y) for name, column in X.items()}
    wanted = {*keep, *words}
    could_be_ids = [name for name in X if reasons[name] != DATES and name not in wanted]
    found = find_identifiers(X[could_be_ids], y, grid.has_header)
    reasons |= dict.fromkeys(found.names(), ROW_ID)
    left_out = [name for name in X if reasons[name] and name not in wanted]
    words = words or list(sole_sentences(X[[n for n in X if reasons[n] != DATES]], left_out))
    left_out = [name for name in left_out if name not in words]
    ids = X[[name for name in left_out if reasons[name] == ROW_ID]]

    if len(left_out) == X.shape[1]:  # a review is likelier to be wanted than its author's name
        left_out.sort(key=lambda name: -X[name].astype(str).str.len().mean())
        remedies = [_left_out_note(X[name], reasons[name]) for name in left_out]
        raise ValueError(sentences(tr("No feature is left."), *remedies))
    if groups is None and found.subject in left_out:
        left_out.remove(found.subject)
        if holds_sentences(X[found.subject]) and not is_id_name(found.subject):
            notes.append(left_out_sentences(found.subject))
        groups = as_groups(X.pop(found.subject))
    if groups is not None:
        notes.append(
            tr(
                "{name!r} gives {count} groups. Each stays in one fold.",
                name=groups.name,
                count=groups.nunique(),
            )
        )
    notes += [_left_out_note(X[name], reasons[name]) for name in left_out]
    X = X.drop(columns=left_out)
    notes += _about_features(X.drop(columns=words), y, keep)
    if words:
        notes.append(tr("Sentences, compared by their words: {names}.", names=first_few(words)))
    return X, Roles(groups, tuple(keep), tuple(words), None if ids.columns.empty else ids)


def _left_out_note(column: pd.Series, reason: str) -> str:
    name = str(column.name)
    if reason != DATES and holds_sentences(column) and not is_id_name(name):
        return left_out_sentences(name)
    remedy = tr("Pass {keep} to use it.", keep=option("keep", name))
    return sentences(tr(reason, name=name, count=column.nunique()), remedy)


def _about_features(X: pd.DataFrame, y: pd.Series, keep: list[str]) -> list[str]:
    """Name the features that may leak, those that are categories, and those with missing values."""
    notes = []
    for name, column in X.items() if len(y) > FEW_ROWS else ():
        values = {"name": name, "drop": option("drop", name)}
        if gives_the_class(column, y):
            notes.append(
                tr("{name!r} alone gives the class. If that's a leak, pass {drop}.", **values)
            )
        elif name not in keep and is_whole(column) and counts_rows(column.dropna().to_numpy()):
            notes.append(tr("{name!r} may only number the rows. If so, pass {drop}.", **values))
    if categories := list(X.select_dtypes(exclude="number")):
        notes.append(tr("Categories, not numbers: {names}.", names=first_few(categories)))
    if (missing := X.isna().sum()).any():
        names = first_few(list(missing.index[missing > 0]))
        notes.append(tr("Missing values: {count}, in {names}.", count=missing.sum(), names=names))
    return notes


def _why_left_out(column: pd.Series, y: pd.Series) -> str:
    """Return the note for a column that is no feature, still to be worded, or else nothing."""
    if is_class_name(str(column.name)) and len(y) > FEW_ROWS and gives_the_class(column, y):
        return translatable("Left out {name!r}, which repeats the label.")
    if is_id_name(column.name):
        return translatable("Left out {name!r}, which is an id.")
    words = [] if is_numeric(column) else column.cat.categories
    if len(words) and all(map(DATE.fullmatch, words[:100])):
        return DATES
    if len(words) > MOST_CATEGORIES:
        return translatable("Left out {name!r}, which holds {count} different texts.")
    return ""
