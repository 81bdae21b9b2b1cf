"""Canvas's gradebook export, as its gradebook_exporter.rb writes it and its importer reads it."""

import re

from knnlab.labs.exercise import normalised_id
from knnlab.messages import tr, with_commas
from knnteach.intake.senders import Platform
from knnteach.platforms.sheet import AccountRow, GradeSheet, ids_in
from knnteach.record.roster import Account
from knnteach.sheets.reading import Tab, as_number, plain_id

HEADINGS = ("id", "section")
EXCUSED, NOT_AVAILABLE = "EX", "N/A"


def read_export(tab: Tab, lab: str, titles: list[str], column: str | None) -> GradeSheet:
    """Return the students' columns and the lab's. An upload then can't undo other grades."""
    headings = tab.headings
    id_at, first = headings.index("id"), headings.index("section") + 1
    header, *lines = ([cell.strip() for cell in line] for line in [tab.header, *tab.filled_rows])
    possible = next((line for line in lines if normalised_id(line[0]) == "pointspossible"), None)
    if possible is None:
        raise ValueError(tr("No row of the sheet starts with Points Possible. Export it again."))
    worth_points = [at for at in range(first, len(headings)) if as_number(possible[at])]
    chosen = _lab_column({at: header[at] for at in worth_points}, lab, titles, column)

    table = [[*line[:first], line[chosen]] for line in [header, *lines]]
    most = as_number(possible[chosen]) or 0
    students = [line for line in table[1:] if line[id_at]]
    # Canvas gives N/A for everyone while grades are anonymous, and won't import that column.
    if students and all(line[first] == NOT_AVAILABLE for line in students):
        raise ValueError(
            tr(
                "Canvas imports no grades for {name!r}, which is anonymous or assigned to no one. "
                "Post its grades or turn anonymous grading off, then download the submissions and "
                "the gradebook again.",
                name=header[chosen],
            )
        )
    rows = {}
    for line in students:
        number, name = plain_id(line[id_at]), " ".join(line[:id_at])
        account = Account(
            Platform.CANVAS, number, name, "", ids_in(headings, line), line[first - 1]
        )
        rows[account] = AccountRow(line, most, line[first].upper() not in (EXCUSED, NOT_AVAILABLE))
    # The importer knows this first heading only without a byte order mark before it.
    encoding = "utf-8" if headings[0] == "lastname" else "utf-8-sig"
    return GradeSheet(Platform.CANVAS, table, rows, first, encoding=encoding)


def _lab_column(columns: dict[int, str], lab: str, titles: list[str], given: str | None) -> int:
    """Return the column that the teacher named or, failing that, the one named after the lab."""
    names = {at: re.sub(r" \(\d+\)$", "", heading) for at, heading in columns.items()}
    if given:
        wanted = normalised_id(given)
        found = [
            at for at in columns if wanted in (normalised_id(columns[at]), normalised_id(names[at]))
        ]
        part = re.compile(rf"{re.escape(wanted)}(?!\d)")
        found = found or [at for at in columns if part.search(normalised_id(columns[at]))]
    else:
        found = [at for at in names if any(_is_called(names[at], lab, one) for one in titles)]
    if len(found) != 1:
        raise ValueError(
            tr(
                "Say which of the sheet's assignments is {lab} with --column. These are worth "
                "points: {names}",
                lab=lab,
                names=with_commas(map(repr, columns.values())) or "-",
            )
        )
    return found[0]


def _is_called(name: str, lab: str, title: str) -> bool:
    """Say whether a name is the lab's, with no word added that its title lacks."""
    words, own = _words(name), _words(lab)
    is_named = words[: len(own)] == own and set(words[len(own) :]) <= set(_words(title))
    return is_named or words == _words(title)


def _words(name: str) -> list[str]:
    return [word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", name.casefold())]
