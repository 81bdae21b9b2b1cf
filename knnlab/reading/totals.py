"""Leave out the rows that are no samples: totals, remarks and repeats of the header."""

import re

import numpy as np
import pandas as pd

from knnlab.messages import ntr
from knnlab.reading.spelling import folded, is_number, row_list, tidy

TOTALS = ("subtotal", "grandtotal", "合计", "总计", "小计", "汇总")
LEAST = ("min", "minimum", "最低", "最低分", "最小值")
MOST = ("max", "maximum", "最高", "最高分", "最大值")
# These may be categories too, as in "poor, average, good".
STATISTICS = {
    *("total", "totals", "sum", "average", "avg", "mean", "median"),
    *("std", "stdev", "standarddeviation", "variance", "标准差", "方差"),
    *("总和", "求和", "总分", "总数", "计数"),
    *("平均", "平均分", "平均数", "平均值", "均值", "中位数"),
    *TOTALS,
    *LEAST,
    *MOST,
}
ENDINGS = ("total", "average", "平均", "平均分", "平均值", *TOTALS)  # of a group's row: "A Total"


def names_a_statistic(cell: object) -> bool:
    """Say whether a cell is "Total:", "平均分" or the like."""
    return _word(cell) in STATISTICS - {"min", "max"}  # those are also names


def _word(cell: object) -> str:
    return folded(str(cell)).replace(" ", "").removesuffix(":")


def without_later_headers(cells: pd.DataFrame, header: list[str], notes: list[str]) -> pd.DataFrame:
    """Leave out the rows that repeat the header, as where two files were joined."""
    last = max((at for at, name in enumerate(header) if name), default=0)
    alike = cells[cells[last].eq(header[last])].astype(object).fillna("")
    names = [*map(tidy, header)]
    rows = [
        n for n, *row in alike.itertuples() if [tidy(str(c)) for c in row[: len(names)]] == names
    ]
    if len(rows):
        notes.append(
            ntr(
                "Left out row {rows}, which repeats the header.",
                "Left out rows {rows}, which repeat the header.",
                len(rows),
                rows=row_list(rows),
            )
        )
    return cells.drop(index=rows)


def without_totals(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Leave out the totals, wherever they stand."""
    words = pd.Series(index=cells.index, dtype=object)
    for _, column in cells.iloc[:, :3].select_dtypes(exclude="number").items():
        spelt = {cell: _word(cell) for cell in column.unique()}
        named = {c: w for c, w in spelt.items() if w in STATISTICS or w.endswith(ENDINGS)}
        words = words.mask(column.isin(named), column.map(named)) if named else words
    if words.isna().all() or words.notna().all():  # then no row sums up another
        return cells
    # A word is a category unless each of its rows holds a statistic of the rows above it.
    proven = _sum_up(cells, words).groupby(words).all()
    if len(rows := cells.index[words.isin([*TOTALS, *proven.index[proven]])]):
        notes.append(
            ntr(
                "Left out row {rows}, which sums up other rows.",
                "Left out rows {rows}, which sum up other rows.",
                len(rows),
                rows=row_list(rows),
            )
        )
    return cells.drop(index=rows)


def _sum_up(cells: pd.DataFrame, words: pd.Series) -> pd.Series:
    """Say which rows hold what their word names, worked out from the rows above them."""
    named = words.notna()
    numbers = cells.apply(pd.to_numeric, errors="coerce").astype(float)
    runs = numbers.mask(named, axis=0).groupby((named.shift(fill_value=False) & ~named).cumsum())
    numbers = numbers.where(runs.transform("count") > 0)  # a count may stand below text
    sums, means, least, most = (
        numbers.isna() | np.isclose(numbers, runs.transform(how), rtol=0.01)  # allows for rounding
        for how in ("sum", "mean", "min", "max")
    )
    fits = (sums | means).all(axis=1)
    fits = fits.mask(words.isin(LEAST), least.all(axis=1)).mask(words.isin(MOST), most.all(axis=1))
    return fits & numbers.notna().any(axis=1)


def without_footer(cells: pd.DataFrame, is_text: list[bool], notes: list[str]) -> pd.DataFrame:
    """Leave out the statistics and remarks below the data."""

    def is_footer(number: int) -> bool:
        row = cells.loc[number].dropna()
        if re.match(r"[+-]?\.?\d", folded(str(row.iloc[0]))):
            return False
        # A remark is a lone cell, or has words where numbers belong. It repeats nothing above it.
        remark = len(row) == 1 < cells.shape[1] - 1 or not all(is_text[: row.index[-1] + 1])
        suspects = row.iloc[:1] if names_a_statistic(row.iloc[0]) else row if remark else None
        return suspects is not None and all(
            not is_number(str(cell)) and cells[i].eq(cell).sum() == 1
            for i, cell in suspects.items()
        )

    end = len(cells)
    while end > max(1, len(cells) - 20) and is_footer(cells.index[end - 1]):
        end -= 1
    if len(below := cells.index[end:]):
        notes.append(
            ntr(
                "Left out row {rows}, below the data.",
                "Left out rows {rows}, below the data.",
                len(below),
                rows=row_list(below),
            )
        )
    return cells.iloc[:end]
