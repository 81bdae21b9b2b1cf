"""Fill a copy of a platform's grade sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape, unescape

from knnlab.messages import ntr, sentences, tr
from knnteach.intake.senders import Platform
from knnteach.record.model import Record, digest, without_spaces
from knnteach.record.roster import Account
from knnteach.resolve.grade import Grade
from knnteach.resolve.notes import describe_adjustments, listed
from knnteach.sheets.reading import as_number, plain_id
from knnteach.sheets.writing import marks_text

ID_HEADINGS = ["sis user id", "id number", "sis login id"]  # not a message
ID_HEADINGS += ["username", "email address"]  # not a message
# Version 0.2 kept no record of its comments.
OUR_OLD_COMMENT = re.compile(r"Adjusted,inmarksof[\d.]+:.*\((totalsetto|[+-])?[\d.]+\)")


@dataclass
class AccountRow:
    """A student's `line` of the table, her maximum, and whether her grade may be set."""

    line: list[str]
    most: float
    is_open: bool


@dataclass
class GradeSheet:
    """A platform's sheet, with the numbers of its columns for the grade and for a comment."""

    platform: Platform
    table: list[list[str]]
    rows: dict[Account, AccountRow]
    grade_at: int
    comment_at: int | None = None
    encoding: str = "utf-8-sig"

    @property
    def file_name(self) -> str:
        return f"{self.platform}.csv"


def ids_in(headings: list[str], line: Sequence[str]) -> tuple[str, ...]:
    """Return all that a line gives as a student's id, an address's first part among them."""
    cells = [plain_id(line[headings.index(one)]) for one in ID_HEADINGS if one in headings]
    ids = [one for cell in cells for one in (cell.partition("@")[0], cell) if one]
    return tuple(dict.fromkeys(ids))


def fill_sheet(sheet: GradeSheet, grades: list[Grade], record: Record, written: bool) -> list[str]:
    """Write the grades into the sheet's table, scaled to its maximum, and return what to know.

    Without `written`, they are the automatic marks alone.
    """
    out_of = record.max_total if written else record.max_score
    changed, left_out = [], []
    for grade in grades:
        row, total = grade.account and sheet.rows[grade.account], grade.total(written)
        if not row or not row.is_open or grade.held or total is None:
            left_out.append(grade.name)
            continue
        old, new = row.line[sheet.grade_at], round(total * row.most / out_of, 2)
        if old.strip() and as_number(old) != new:
            changed.append(f"{grade.name} ({old} → {marks_text(new)})")
        row.line[sheet.grade_at] = marks_text(new)
        if sheet.comment_at:
            row.line[sheet.comment_at] = _comment(row.line[sheet.comment_at], grade, out_of)

    count = ntr(
        "{file} has {n} grade in {column!r}.",
        "{file} has {n} grades in {column!r}.",
        len(grades) - len(left_out),
        file=sheet.file_name,
        column=sheet.table[0][sheet.grade_at],
    )
    automatic = tr("They are scaled from the automatic marks alone, as no answer is marked yet.")
    why_left_out = tr(
        "Left out of the sheet (held, not graded, not fully marked, excused, locked or not on it)"
    )
    return [
        sentences(count, tr("They are scaled from the totals.") if written else automatic),
        listed(tr("These had another grade on the sheet"), changed),
        listed(why_left_out, dict.fromkeys(left_out)),
    ]


def _comment(found: str, grade: Grade, out_of: float) -> str:
    """Return the comment for a row: the teacher's own if he wrote one, or else her adjustments."""
    ours = grade.record.platform_comments
    text = _plain(found)
    is_ours = digest(text) in ours or OUR_OLD_COMMENT.fullmatch(text)
    if found.strip() and not is_ours:
        return found
    if not grade.adjustments:
        return ""
    reasons = describe_adjustments(grade.adjustments)
    comment = escape(tr("Adjusted, in marks of {most:g}: {reasons}", most=out_of, reasons=reasons))
    if (written := digest(_plain(comment))) not in ours:
        ours.append(written)
    return comment


def _plain(comment: str) -> str:
    """Return a comment without what Moodle's editor may add to it."""
    return without_spaces(unescape(re.sub(r"</?(p|div|br)\b[^>]*>", "", comment)))
