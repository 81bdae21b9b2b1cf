"""Choose the column that holds the classes where the file makes it plain, and otherwise ask."""

import re
from itertools import takewhile

import pandas as pd

from knnlab.messages import first_few, option, sentences, tr
from knnlab.reading.classes import PART
from knnlab.reading.grid import how_to_join
from knnlab.reading.spelling import LABEL_NAME, NOT_AVAILABLE, YES_OR_NO, folded, is_class_name
from knnlab.reading.values import Converter, gives_the_class, is_numeric, is_whole
from knnlab.tables.identifiers import find_identifiers, name_words

SEXES = {"male", "female", "m", "f", "man", "woman", "男", "女"}
NUMBERS, WORDS, TWO_VALUES, YES_NO = range(4)  # how much a column's values look like an outcome
ONES, ZEROS = [1, "True", "TRUE", "true"], [0, "False", "FALSE", "false"]
OUTCOME = re.compile(  # how what is to be predicted is often named, whether a class or a number
    r"\b(y|price|cost|charges|rent|sales|profit|salary|value|medv|score|marks|grade|result)$"
    r"|(价|价格|成绩|等级|结果)$"
)
MOST_YES_NO = 3  # more columns of yes and no than this are a checklist of features


class Candidate:
    """How a column would look as the label."""

    def __init__(self, column: pd.Series, converter: Converter) -> None:
        self.name, self.words = str(column.name), name_words(column.name)
        self.column = column = converter.trial_labels(column)
        self.numeric, self.objection = is_numeric(column), why_no_class(column, guessed=True)
        counts = column.value_counts().head(21)
        shares = {folded(str(v)).removesuffix(".0"): n / len(column) for v, n in counts.items()}
        self.values = {v for v, share in shares.items() if v not in NOT_AVAILABLE or share > 0.15}
        self.complete = len(self.values) == len(shares) and not column.hasnans
        is_sex = self.values <= SEXES or self.words in ("sex", "gender", "性别")  # seldom a label
        varies = 3 * len(shares) <= len(column) and counts.max() < 0.98 * len(column)
        self.could_rival = varies and not is_sex and not self.objection
        self.rank = NUMBERS if self.numeric else WORDS
        if len(self.values) == 2 and not is_sex:
            self.rank = YES_NO if self.values <= YES_OR_NO else TWO_VALUES
        self.is_event = self.rank == YES_NO and self.words.endswith("ed")  # such as Survived

    def is_like(self, other: "Candidate") -> bool:
        """Say whether two columns draw on the same values, as two features often do."""
        if self.numeric and other.numeric and min(len(self.values), len(other.values)) > 2:
            return is_whole(other.column) and len(other.values) <= 20
        return 2 * len(self.values & other.values) >= len(self.values | other.values)


def why_no_class(column: pd.Series, guessed: bool = False) -> str | None:
    """Return why a column can't be the label, if it can't. The tests are stricter for a guess."""
    name, n_values, n_rows = str(column.name), column.nunique(), column.count()
    if _was_merged(column):
        return tr(
            "{name!r} has each value once, above empty cells. If those were merged, read the "
            "workbook itself, or fill them down.",
            name=name,
        )
    if n_values == 0 or (guessed and 2 * n_rows < len(column)):
        return tr("{name!r} can't be the class, because it is empty in most rows.", name=name)
    if is_numeric(column) and not is_whole(column) and n_values > min(10, n_rows / 2):
        return tr("{name!r} can't be the class, because it is continuous.", name=name)
    if n_values == n_rows > (4 if guessed else 10):
        return tr("{name!r} can't be the class, because it is different in every row.", name=name)
    if guessed and n_values == 1 < n_rows:
        return tr("{name!r} can't be the class, because it is the same in every row.", name=name)
    if guessed and n_values in (2, 3) and all(map(PART.search, map(name_words, column.unique()))):
        return tr("{name!r} can't be the class, because it tells training from test.", name=name)
    most = 12 if is_numeric(column) else max(10, min(50, n_rows / 4))
    if is_class_name(name) and (not is_numeric(column) or column.max() <= n_values):
        most = max(most, n_rows / 2)
    if guessed and n_values > most:
        return tr(
            "{name!r} can't be the class, because it has {n_values} values in {n_rows} rows.",
            name=name,
            n_values=n_values,
            n_rows=n_rows,
        )
    return None


def _was_merged(column: pd.Series) -> bool:
    """Say whether a column is what cells merged down it become in a CSV file."""
    filled = column.notna().to_numpy()
    return (
        filled[0] and not (filled[1:] & filled[:-1]).any() and 1 < column.nunique() == filled.sum()
    )


def is_measurement(column: pd.Series) -> bool:
    """Say whether a column has many different numbers, which don't just number some classes."""
    n_values = column.nunique()
    if not is_numeric(column) or not is_whole(column):
        return is_numeric(column) and n_values > min(10, column.count() / 2)
    return n_values > 12 and not column.between(0, n_values).all()


def about_regression(column: pd.Series) -> str:
    """Return advice for a column that was meant as the label, if it is a measurement."""
    if not is_measurement(column):
        return ""
    return tr(
        "To predict a measurement is regression, not classification: in Python, read the table "
        "with pandas and use knnlab.KNNRegressor."
    )


def _as_candidates(cells: pd.DataFrame, converter: Converter) -> list[Candidate]:
    """Return the columns that aren't empty, without the measurements in a wide table's middle."""
    cells = cells.loc[:, cells.count() > 0]
    skip = [n for n in cells.columns[50:-50] if is_measurement(cells[n]) and not is_class_name(n)]
    return [Candidate(column, converter) for _, column in cells.drop(columns=skip).items()]


def find_label(cells: pd.DataFrame, converter: Converter, title: str, has_names: bool) -> str:
    """Return the column that is named as the class, or else the last. Ask if it has a rival."""
    columns = _as_candidates(cells, converter)
    last, named = columns[-1], [column for column in columns if is_class_name(column.name)]
    if not named and is_class_name(cells.columns[-1]):  # but empty, as in a file of queries
        named = [Candidate(cells.iloc[:, -1], converter)]
    plainly_named = [column for column in named if LABEL_NAME.fullmatch(column.words)]
    chosen = (plainly_named or named or [last])[-1]
    if block := list(one_hot_block(cells, chosen.name)):
        cause = tr(
            "{names} are one-hot encoded. Name one, and all make the label.", names=first_few(block)
        )
        raise ValueError(sentences(cause, candidates(cells, converter, [chosen.name])))
    if chosen.objection:
        possible = [column for column in columns if not column.objection]
        # A few different numbers in the middle of a table are a count, such as a house's rooms.
        first = next((c for c in columns if not (is_whole(c.column) and c.column.is_unique)), last)
        likely = [c for c in possible if c.could_rival and (c.rank > NUMBERS or c is first)]
        is_outcome = bool(named or OUTCOME.search(chosen.words))
        is_feature = is_measurement(last.column) or 2 * last.column.nunique() > len(last.column)
        advice = [regression := about_regression(chosen.column)]
        if len(likely) == len(possible) == 1 and is_feature and not is_outcome:
            only = tr("Only {name!r} could be a class.", name=likely[0].name)
            converter.notes.append(sentences(only, *advice))
            return likely[0].name
        if likely or not (is_outcome and regression):
            advice.insert(0, candidates(cells, converter, [c.name for c in likely if c is first]))
        if not why_no_class(chosen.column):
            advice.append(tr("To use it anyway, pass {label}.", label=option("label", chosen.name)))
        merged = [c.objection or "" for c in columns if c is not chosen and _was_merged(c.column)]
        raise ValueError(sentences(chosen.objection, *merged[:1], *advice))
    others = [column for column in columns if column is not chosen and not column.objection]
    if named:
        rivals = [column for column in plainly_named or named if column in others]
        rivals += [] if plainly_named else _rivals_of_named(chosen, others, columns)
        rivals = [rival for rival in rivals if not gives_the_class(rival.column, chosen.column)]
    else:
        is_obvious = last.words == name_words(title) or (last.is_event and last.complete)
        leading = pd.DataFrame({c.name: c.column for c in columns[:-1][:4]})
        row_ids, subject = find_identifiers(leading, None, has_names)
        columns = [c for c in columns if c is last or c.name not in (*row_ids, subject)]
        rivals = [] if is_obvious else _rivals_of_last(columns, has_names)
    if rivals:
        names = [rivals[0].name, chosen.name]
        cause = tr(
            "The label could be {rival!r} as well as {name!r}.", rival=names[0], name=names[1]
        )
        raise ValueError(sentences(cause, candidates(cells, converter, names)))
    return chosen.name


def candidates(cells: pd.DataFrame, converter: Converter, first: list[str]) -> str:
    """Return advice that lists the columns that could be the label, the likeliest first."""
    columns = sorted(_as_candidates(cells, converter), key=lambda c: (-c.rank, len(c.values)))
    if not (names := first + [c.name for c in columns if not c.objection and c.name not in first]):
        return sentences(tr("No other column could be the class."), how_to_join())
    return tr(
        "Pass {label} with one that could be: {names}.",
        label=option("label"),
        names=first_few(names, 12),
    )


def one_hot_block(cells: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return the run of columns round `name` that has a single 1 in each row, if there is one."""
    position = cells.columns.get_loc(name)
    before, after = (
        list(takewhile(lambda i: cells.iloc[:, i].isin(ONES + ZEROS).all(), side[:100]))
        for side in (range(position, -1, -1), range(position, cells.shape[1]))
    )
    for start in before if len(cells) >= 8 else ():
        ones = cells.iloc[:, start : after[-1] + 1].isin(ONES)
        widths = 1 + (ones.to_numpy().cumsum(axis=1) == 1).all(axis=0).nonzero()[0]
        if len(widths) and widths[-1] > max(1, position - start):
            return ones.iloc[:, : widths[-1]]
    return pd.DataFrame()


def _rivals_of_named(chosen: Candidate, others: list[Candidate], columns: list) -> list[Candidate]:
    """Return the columns that may be the label, although another is named "class" or the like."""
    last, yes_no = columns[-1], [column for column in others if column.rank == YES_NO]
    events = [column for column in yes_no if column.is_event]
    if chosen is last:
        return events if len(yes_no) <= MOST_YES_NO else []
    least = WORDS if OUTCOME.search(last.words) else max(WORDS, chosen.rank)
    if last.could_rival and last.rank >= least and not last.is_like(columns[-2]):
        return [*events, last]
    return yes_no if len(yes_no) == 1 and chosen.rank < TWO_VALUES else events


def _rivals_of_last(columns: list[Candidate], has_names: bool) -> list[Candidate]:
    """Return the columns that are as likely to be the label as the last one is."""
    first, last = columns[0], columns[-1]
    others = [c for c in columns[:-1] if c.could_rival]
    least = TWO_VALUES if len(last.values) == 2 else WORDS
    if not last.complete and (rivals := [c for c in others if c.complete and c.rank >= least]):
        return rivals
    only_words = [column for column in columns if not column.numeric] == [last]
    if not others or (only_words and (len(columns) > 10 or not has_names)):
        return []
    rivals, like_a_feature = [], len(columns) > 2 and all(map(last.is_like, columns[1:-1][-2:]))
    stands_apart = first in others and not first.is_like(columns[1])
    as_likely = first.rank > last.rank or first.rank == YES_NO or first.values == last.values
    if stands_apart and (like_a_feature or as_likely):
        rivals.append(first)
    if has_names:  # without them, a label comes first or last
        yes_no = [column for column in others if column.rank == YES_NO]
        if len(yes_no) <= (MOST_YES_NO if last.rank < YES_NO else 1):
            rivals += [column for column in yes_no if column.is_event]
        if last.rank < TWO_VALUES and not only_words and len(yes_no) <= MOST_YES_NO:
            rivals += yes_no
        if last.rank == NUMBERS or like_a_feature:
            rivals += [c for c in others if c.rank and not c.numeric and not c.is_like(last)]
    return rivals
