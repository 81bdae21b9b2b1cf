"""Read a folder of pictures, text bitmaps or documents, with a row for each file."""

from pathlib import Path
from typing import Any

import pandas as pd

from knnlab.datasets import Dataset
from knnlab.messages import about, first_few, ntr, option, tr
from knnlab.messages.arguments import check_option
from knnlab.reading.classes import query_classes, training_classes
from knnlab.reading.files import plain_text
from knnlab.reading.listing import chosen_files, files_by_kind
from knnlab.reading.pictures import description, read_pictures
from knnlab.reading.values import Converter
from knnlab.tables.labels import MANY_CLASSES
from knnlab.tables.roles import Roles, remembering


def read_folder(folder: Path, label: Any, match_case: bool | None, encoding: str | None) -> Dataset:
    """Return the commonest kind of file in a folder as a data set, indexed by the files' names."""
    check_option("label", label, [None, "subfolder", "name"])
    kinds, notes = files_by_kind(folder), list[str]()
    kind = max(filter(None, kinds), key=lambda kind: len(kinds[kind]))  # "" holds the stray files
    if not kinds[kind]:
        raise ValueError(
            tr(
                "This folder has no pictures, text bitmaps or plain-text documents. Name another, "
                "or unpack or convert its files."
            )
        )
    if kind == "table":
        raise ValueError(
            tr(
                "This is a folder of tables: {names}. Name one file, such as {path}.",
                names=first_few(list(kinds[kind]), 4),
                path=next(iter(kinds[kind].values())),
            )
        )
    if encoding and kind != "document":
        raise ValueError(
            tr("{option} is for text, not pictures. Leave it out.", option=option("encoding"))
        )
    files = chosen_files(kinds, [kind], notes)
    classes, note = training_classes(pd.Index(files), folder, label)
    notes.insert(0, note)
    if loose := classes.index[classes.isna()].tolist():
        notes.append(
            ntr(
                "Left out {n} file that is in no class's subfolder: {names}.",
                "Left out {n} files that are in no class's subfolder: {names}.",
                len(loose),
                names=first_few(loose, 5),
            )
        )
    y = Converter(notes, missing=(), match_case=match_case).convert(
        classes.dropna().rename("label"), "text"
    )
    y = y.astype(str).rename_axis("file")
    if y.nunique() <= MANY_CLASSES and y.str.fullmatch("0|[1-9][0-9]{0,8}").all():
        y = y.astype("int64")  # more numbers than that could be taken for a measurement
    files, name = {name: files[name] for name in y.index}, folder.resolve().name
    if kind == "document":
        X, picture, roles = _documents(files, encoding), None, Roles(words=("text",))
        about_rows = tr("Documents, compared by their words.")
    else:
        X, picture = read_pictures(files, notes)
        about_rows, roles = description(picture), Roles(keep=tuple(X))  # no pixel is an id
    X, y = remembering(name, X.rename_axis("file"), y, roles)
    return Dataset(name, X, y, about_rows, name, tuple(notes), picture=picture)


def read_query_files(
    path: Path, data: Dataset, notes: list[str]
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Return one file, or a folder's files, as the training rows are, and any true classes."""
    wanted = ["picture", "bitmap"] if data.picture else ["document"]
    if not (files := chosen_files(files_by_kind(path), wanted, notes)):
        raise ValueError(
            tr("There are no files here like those of {name}. Name others.", name=data.name)
        )
    known = data.y.astype(str).unique()
    classes = query_classes(pd.Index(files), path if path.is_dir() else path.parent, known)
    if not data.picture:
        return _documents(files, None), classes
    X, _ = read_pictures(files, notes, data.picture)
    brightness = data.X.mean(axis="columns")
    if not X.mean(axis="columns").between(brightness.min(), brightness.max()).any():
        notes.append(
            tr(
                "Every query is lighter or darker than all the training pictures. Check that the "
                "background is the same: black on white is far from white on black."
            )
        )
    return X, classes


def _documents(files: dict[str, Path], encoding: str | None) -> pd.DataFrame:
    texts = {}
    for name, path in files.items():
        try:
            texts[name] = plain_text(path.read_bytes(), encoding)[0].strip()
        except ValueError as error:
            raise ValueError(about(name, error)) from None
    return pd.DataFrame({"text": texts})
