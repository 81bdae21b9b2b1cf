"""Two features as a plane: where each row is drawn, and which row each place stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from knnlab.datasets.names import context_of, glossed_classes, meaning
from knnlab.explorers.tables import Table
from knnlab.explorers.view import Axis, Dots
from knnlab.explorers.words import number
from knnlab.messages import listing, sentences, tr, with_commas
from knnlab.messages.arguments import check_option
from knnlab.preprocessing import Preprocessor
from knnlab.tables.arrays import LARGEST_VALUE
from knnlab.tables.columns import is_text, split_columns

NO_FEATURE = -1  # in place of a second feature, the rows are spread out in table order
MOST_CATEGORIES = 30


def drawable(X: pd.DataFrame) -> list[int]:
    """Return the positions of the columns that can go along an axis."""
    counts = X.nunique().to_numpy()
    positions = np.flatnonzero((counts > 0) & ~(is_text(X) & (counts > MOST_CATEGORIES)))
    if not len(positions):
        raise ValueError(
            tr(
                "No column can be drawn. Give the table a column of numbers, "
                "or of text with at most {n} different values.",
                n=MOST_CATEGORIES,
            )
        )
    return positions.tolist()


def chosen_features(table: Table, names: Any = None) -> list[int]:
    """Return the positions of the named columns, or else of the first two that draw well."""
    X, options = table.X, drawable(table.X)
    if names is None:
        counts, text = X.nunique().to_numpy(), is_text(X)
        options.sort(key=lambda j: (counts[j] == 1, text[j], counts[j] == 2))
        return [*options, NO_FEATURE][:2]
    names = [str(name) for name in np.array(names, dtype=object, ndmin=1)]
    if len(names) not in (1, 2):
        raise ValueError(
            tr(
                "{option} names {n} columns. Name two, one for each axis.",
                option="features",
                n=len(names),
            )
        )
    columns = [str(column) for column in X.columns]
    for name in names:
        try:
            check_option("features", name, columns, tr("A feature can't be {name!r}.", name=name))
        except ValueError as error:  # the notes name any column that was left out
            raise ValueError(sentences(str(error), *table.notes)) from None
        if columns.index(name) not in options:
            raise ValueError(
                tr(
                    "{name!r} can't be drawn. Choose a column of numbers, "
                    "or of text with at most {n} different values.",
                    name=name,
                    n=MOST_CATEGORIES,
                )
            )
    return [*map(columns.index, names), NO_FEATURE][:2]


def number_axis(title: str, places: np.ndarray) -> Axis:
    """Return an axis that holds the places, with a margin."""
    low, high = float(places.min()), float(places.max())
    margin = (high - low) / 16 or max(0.5, abs(low) / 16)
    return Axis(title, low - margin, high + margin)


def along_axis(column: pd.Series) -> tuple[Axis, np.ndarray]:
    """Return a column's axis and places. A missing value goes where `Preprocessor` fills it."""
    table = split_columns(column.to_frame())
    if not table.categories:
        places = Preprocessor().fit_transform(table.numbers)[:, 0].astype(float)
        return number_axis(str(column.name), places), places
    commonest_first = table.categories[0]
    names = sorted(commonest_first)
    places = np.array([names.index(name) for name in commonest_first], dtype=float)
    axis = Axis(str(column.name), -0.5, len(names) - 0.5, "categories", names)
    return axis, places[np.maximum(table.codes[:, 0], 0)]


def step(axis: Axis) -> float:
    """Return a round move along an axis: one category, or a 50th to a 125th of its length."""
    if axis.kind == "categories":
        return 1
    most = (axis.end - axis.start) / 50
    power = 10 ** np.floor(np.log10(most))
    return power * max(times for times in (1, 2, 5) if times == 1 or times * power <= most)


@dataclass(frozen=True)
class Plane:
    """Labelled rows at `points`. With one feature, the second axis has no effect on distance."""

    axes: Sequence[Axis]
    n_features: int
    points: np.ndarray
    labels: np.ndarray
    classes: Sequence[str]
    rows: Sequence[str]  # what each row is called
    missing: np.ndarray  # for each row and feature

    @classmethod
    def of(cls, table: Table, across: int, up: int) -> "Plane":
        """Return the plane of the table's columns at these positions."""
        used = [across] if up in (across, NO_FEATURE) else [across, up]
        order = pd.Series(range(len(table.X)), name=tr("row order (no effect on distance)"))
        columns = [*(table.X.iloc[:, position] for position in used), order][:2]
        axes, places = zip(*map(along_axis, columns), strict=True)
        missing = table.X.iloc[:, used].isna().to_numpy()
        points = np.column_stack(places)
        return cls(axes, len(used), points, table.labels, table.classes, table.rows, missing)

    @property
    def features(self) -> Sequence[Axis]:
        return self.axes[: self.n_features]

    def worded(self) -> "Plane":
        """Return the plane as it is shown, with the meanings of any bundled names."""
        word = partial(meaning, context=context_of(self.classes))
        axes = [
            one._replace(title=word(one.title), names=[*map(word, one.names)]) for one in self.axes
        ]
        return replace(self, axes=axes, classes=glossed_classes(self.classes))

    def places(self, wanted: np.ndarray) -> np.ndarray:
        """Return the places of the wanted points of a square grid that spans the axes."""
        up, across = np.divide(np.nonzero(wanted), len(wanted) - 1)
        return np.column_stack([self.axes[0].place(across), self.axes[1].place(up)])

    def values_at(self, places: Any) -> Any:
        """Return the table of features that some (across, up) places stand for."""
        places = np.asarray(places, dtype=float)[:, : self.n_features]
        if not any(axis.names for axis in self.features):
            return places
        table = pd.DataFrame(places)
        for position, axis in enumerate(self.features):
            if axis.names:
                codes = places[:, position].round().clip(0, len(axis.names) - 1).astype(int)
                table[position] = pd.Categorical.from_codes(codes, axis.names)
        return table

    def rounded(self, place: np.ndarray) -> np.ndarray:
        """Return a place inside the axes, at a category or at a number that is short to write."""
        kept = []
        for axis, value in zip(self.axes, place.tolist(), strict=True):
            digits = 0 if axis.names else -int(np.floor(np.log10(step(axis) / 2)))
            edge = 10.0**-digits / 2
            kept.append(round(min(max(value, axis.start + edge), axis.end - edge), digits) + 0.0)
        return np.array(kept)

    def in_words(self, place: np.ndarray, missing: Any = (False, False)) -> str:
        """Return the features' values at a place."""
        words = []
        for axis, value, filled in zip(self.features, place, missing, strict=False):
            text = axis.names[int(value)] if axis.names else number(value)
            if filled:
                words.append(
                    tr("{name} = missing, filled with {value}", name=axis.title, value=text)
                )
            else:
                words.append(f"{axis.title} = {text}")
        return with_commas(words)

    def with_query(self, query: Any) -> tuple["Plane", np.ndarray]:
        """Return the plane, widened if it must be, and the query's place. None: among the rows."""
        place = self.rounded(np.quantile(self.points, 0.25, axis=0))  # off the crowded middle
        if query is None:
            return self, place
        if isinstance(query, pd.Series | pd.DataFrame | dict):
            query = self._by_name(query)
        values, axes = np.ravel(np.array(query, dtype=object)), list(self.axes)
        if len(values) != self.n_features:
            names = listing(repr(axis.title) for axis in self.features)
            raise ValueError(
                tr("The query needs one value for each feature drawn: {names}.", names=names)
            )
        for position, (axis, value) in enumerate(zip(self.features, values, strict=True)):
            if pd.isna(value):  # fill it as a missing value in the table is filled
                column = pd.DataFrame(self.values_at(self.points))[position]
                place[position] = along_axis(column.reindex(range(len(column) + 1)))[1][-1]
            elif axis.names:
                name, text = axis.title, str(value)
                refusal = tr("The query's {name!r} can't be {value!r}.", name=name, value=text)
                check_option("query", text, axis.names, refusal)
                place[position] = axis.names.index(text)
            elif isinstance(value, Real | np.bool_) and abs(float(value)) <= LARGEST_VALUE:
                place[position] = value
                held = np.append(self.points[:, position], float(value))
                axes[position] = number_axis(axis.title, held)
            else:
                raise ValueError(
                    tr(
                        "The query's {name!r} must be a number, not {value!r}.",
                        name=axis.title,
                        value=value,
                    )
                )
        return replace(self, axes=axes), place

    def _by_name(self, query: Any) -> list[Any]:
        """A query whose values have names is matched by them, whatever their order."""
        named = {str(name): np.ravel(value) for name, value in query.items()}
        if isinstance(query, pd.Series) and isinstance(query.index, pd.RangeIndex):
            return list(query)
        return [value for axis in self.features for value in named.get(axis.title, [])]

    def dots(self) -> Dots:
        size = np.clip(110 / max(len(self.points), 1) ** 0.5, 5, 12)
        return Dots(self.points, size, labels=self.labels)

    def note(self) -> str:
        count = self.missing.any(axis=1).sum()
        if not count:
            return ""
        return tr(
            "Rows with a missing value, drawn at the median or the commonest value: {n}.", n=count
        )
