"""Read one typed point, and show how it is classified."""

import pandas as pd

from knnlab.cli._output import print_table
from knnlab.datasets import Dataset
from knnlab.distances import distance
from knnlab.explanation import explain
from knnlab.messages import first_few, tr
from knnlab.preprocessing import Preprocessor
from knnlab.reading.queries import like_training
from knnlab.reading.separators import split_rows
from knnlab.reading.spelling import is_number, split_unit
from knnlab.reading.values import Converter, is_numeric
from knnlab.voting import Rule


def read_point(typed: list[str], data: Dataset, converter: Converter) -> pd.DataFrame:
    """Return typed values as a table of one row, with the columns of the training table."""
    is_sentence = data.X.shape[1] == len(data.words) == 1
    cells = [" ".join(typed)] if is_sentence else split_values(typed, data.X.shape[1])
    if len(cells) != data.X.shape[1]:
        raise ValueError(
            tr(
                "The point needs {wanted} values, not {given}: {names}. Put spaces between them, "
                "and ? for a missing one.",
                wanted=data.X.shape[1],
                given=len(cells),
                names=first_few(list(data.X), 30),
            )
        )
    point, cells = {}, ["?" if cell == "？" else cell for cell in cells]
    for cell, (name, known) in zip(cells, data.X.items(), strict=True):
        if is_numeric(known) and cell != "?" and not is_number(split_unit(cell)[0]):
            raise ValueError(
                tr(
                    "{name!r} needs a plain number, such as 1234.5, not {cell!r}.",
                    name=name,
                    cell=cell,
                )
            )
        point[name] = like_training(pd.Series([cell], name=name), data, converter)
        is_category = not is_numeric(known) and name not in data.words
        if is_category and cell != "?" and not point[name].isin(known.dropna()).all():
            choices = first_few(sorted(known.dropna().unique()), 30)
            raise ValueError(
                tr(
                    "{name!r} is never {cell!r} in the data. Use one of {choices}.",
                    name=name,
                    cell=cell,
                    choices=choices,
                )
            )
    return pd.DataFrame(point)


def split_values(typed: list[str], wanted: int) -> list[str]:
    """Return a point's values, whether they were typed as 1 2, as 1,2 or as "(1, 2)"."""
    line = " ".join(typed).strip("()[]").replace("，", ", ")
    if len(typed) == wanted and ", " not in line:
        return typed
    by_comma, by_space = (next(split_rows(line, sep), []) for sep in ", ")
    decimal_commas = len(by_space) == wanted and ", " not in line
    return by_space if decimal_commas or "," not in line else by_comma


def show_working(
    data: Dataset, point: pd.DataFrame, preprocess: str | None, k: int, rule: Rule, full: bool
) -> None:
    """Print the voters, the vote and the verdict. With `full`, print every distance first."""
    preprocessor = Preprocessor(preprocess, data.words)
    rows, query = preprocessor.fit_transform(data.X), preprocessor.transform(point)
    found = explain(rows, data.y, query, k, rule)
    print(tr("Point: {values}", values=coordinates(point)[0]))
    has_missing = data.X.isna().any(axis=None) or point.isna().any(axis=None)
    if preprocess or has_missing or rows.shape != data.X.shape:
        print(tr("Distances are measured after any imputation, one-hot encoding and scaling."))
    headings = [tr("index"), tr("distance"), tr("label"), tr("vote"), tr("coordinates")]
    if full:
        print("", tr("Every distance:"), sep="\n")
        distances = map("{:.6g}".format, distance(rows, query, rule.metric, rule.p))
        every = zip(range(len(rows)), distances, data.y, strict=True)
        print_table(headings[:3], every, ">><")
    heading = tr("The {k} nearest:", k=k)
    if len(found.voters) > k:
        heading = tr("The {k} nearest, and the rows tied with the last of them:", k=k)
    elif len(found.voters) < k:
        heading = tr("The {k} nearest: only those at distance 0 vote:", k=k)
    print("", heading, sep="\n")
    table = found.voters.assign(
        distance=found.voters["distance"].map("{:.6g}".format),
        vote=found.voters["vote"].map("{:.4g}".format),
        coordinates=coordinates(data.X.iloc[found.voters["row"]]),
    )
    print_table(headings, table.itertuples(index=False), ">><><")
    print("", *found.lines(), sep="\n")


def coordinates(rows: pd.DataFrame) -> list[str]:
    """Return each row as "(1, 2.5)", with ? for a missing value."""
    cells = rows.astype(object).where(rows.notna(), "?").to_numpy()
    shown = ([v if isinstance(v, str) else f"{v:.15g}" for v in row] for row in cells)
    return [f"({', '.join(row)})" for row in shown]
