"""How people write a number, a missing value, a word or a name, and how we quote them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from knnlab.messages import first_few, option, tr
from knnlab.tables.identifiers import name_words

# NOT_AVAILABLE marks a missing value in any feature. The rest of MISSING does only among numbers.
NOT_AVAILABLE = {"na", "n/a", "#n/a", "<na>", "nan", "null"}
MISSING = NOT_AVAILABLE | {"", "?", "none", "-", "--", "—", "——", "/", ".", "缺失"}
YES_OR_NO = {"0", "1", "-1", "yes", "no", "y", "n", "true", "false", "t", "f", "是", "否"}

LABEL_NAME = re.compile(
    r"labels?|target|(class|target) ?(label|name|id|variable)|(.?类.?)?标[签号记]"
)
# These may also name a feature, as the class of a passenger does.
CLASS_NAME = re.compile(
    r"(true |actual )?class(es)?|species|variety|diagnosis|outcome|.* label"
    r"|[分种]?类|品种|(真实|实际)?(类别|标签)"
)
PADDED = re.compile(r"0\d+")  # a code, such as 007
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\u200b\ufeff]")  # colour codes too
WITH_UNIT = re.compile(r"([+-]?)([$¥€£]?) ?([+-]?[\d.,]*\d) ?((?![.,])\D{0,8})")

# For each decimal mark: a sign, digits that may be grouped in threes, a fraction and an exponent.
NUMBER = {
    mark: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}([ '{other}]\d{{3}})+|\d+)([{mark}]\d+|\.)?|[{mark}]\d+)"
        r"(e[+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}


def tidy(cell: str) -> str:
    """Return a cell with single spaces, and with one way of writing each accent."""
    return INVISIBLE.sub("", " ".join(unicodedata.normalize("NFC", cell).split()))


def folded(cell: str) -> str:
    """Return a cell in its plainest form: lower case, and no full-width letters or digits."""
    if cell.isascii() and cell.isprintable() and " " not in cell:  # as most cells are
        return cell.lower()
    return unicodedata.normalize("NFKC", tidy(cell)).casefold().replace("−", "-")


def is_class_name(name: str) -> bool:
    """Say whether a column with this name would hold the classes."""
    return bool(LABEL_NAME.fullmatch(words := name_words(name)) or CLASS_NAME.fullmatch(words))


def readings(cell: str) -> dict[str, float]:
    """Return a cell's value under each decimal mark that makes a number of it."""
    cell = folded(cell)
    return {
        mark: float(re.sub(rf"[^\de+\-{mark}]", "", cell).replace(",", "."))
        for mark, pattern in NUMBER.items()
        if pattern.fullmatch(cell)
    }


def is_number(cell: str) -> bool:
    """Say whether a cell is a number, with either decimal mark."""
    return bool(NUMBER["."].fullmatch(cell) or readings(cell))


def split_unit(cell: str) -> tuple[str, str]:
    """Return ("-1.5", "$") for -$1.5, and ("3", "cm") for 3 cm. Other cells have no unit."""
    match = WITH_UNIT.fullmatch(folded(cell))
    if match and (match[2] or match[4]) and is_number(match[1] + match[3]):
        return match[1] + match[3], match[2] + match[4]
    return cell, ""


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark, if cells such as 1.5 or 0,125 show it. 1,234 shows nothing."""
    found = (readings(split_unit(cell)[0]) for cell in cells if "." in cell or "," in cell)
    marks = {mark for reading in found if len(reading) == 1 for mark in reading}
    return marks.pop() if len(marks) == 1 else None


def two_readings(cell: str, column: str) -> ValueError:
    """Return the error for a cell such as 1,234, where nothing shows the decimal mark."""
    worth = readings(split_unit(cell)[0])
    return ValueError(
        tr(
            "Column {column!r} has {cell!r}, which may be {first:g} or {second:g}. Pass {point} "
            "for the first, or {comma} for the second.",
            column=column,
            cell=cell,
            first=worth["."],
            second=worth[","],
            point=option("decimal", "."),
            comma=option("decimal", ","),
        )
    )


def position_of(wanted: str | int, names: list[str], is_sheet: bool = False) -> int:
    """Find a column or a sheet by its name, in any letter case, or by its position from 0."""
    for spell in str, folded:
        spelt = [spell(name.strip()) for name in names]
        if isinstance(wanted, str) and spell(wanted.strip()) in spelt:
            return spelt.index(spell(wanted.strip()))
    if re.fullmatch(r"-?\d+", str(wanted)) and -len(names) <= int(wanted) < len(names):
        return int(wanted) % len(names)
    values = {"wanted": wanted, "names": first_few(names, 50)}
    if is_sheet:
        raise ValueError(tr("There is no sheet {wanted!r}. The sheets are {names}.", **values))
    raise ValueError(tr("There is no column {wanted!r}. The columns are {names}.", **values))


def row_list(numbers: Any) -> str:
    """Return the first few of some rows' numbers, for a message."""
    return first_few([int(number) for number in numbers[:9]])
