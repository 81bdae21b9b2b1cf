"""Open a results folder's record, whichever release wrote it.

Version 0.1 left only sheets. Version 0.2 decided by how alike two files were: what it decided is
read from its record and its pages, and kept as data.
"""

import html
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from knnlab.labs.exercise import normalised_id
from knnlab.labs.outcome import Outcome
from knnlab.messages import tr
from knnteach.intake.written import IN_PLACE_OF_PICTURE, PICTURE, WrittenAnswer
from knnteach.outcomes import Answer, Problem, ProblemKind, Result
from knnteach.record.adding import is_same_path, other_file
from knnteach.record.answers import words_of
from knnteach.record.folder import FORMAT, RECORD
from knnteach.record.model import CELL_LENGTH, Attempt, Legacy, Record, Words, digest
from knnteach.record.roster import Account, Roster, grouped
from knnteach.resolve.decisions import NO_ANSWER, Mark
from knnteach.sheets.decisions import read_marks, read_owners, rows_of
from knnteach.sheets.reading import SheetRow, as_number, read_rows
from knnteach.sheets.tables import WHO

SHEETS = ("grades.csv", "totals.csv", "canvas.csv", "moodle.csv")
SHOWN_KEY = re.compile(r'<span class="quiet">· (.*?) · (k[0-9a-f]{12})')


def read_record(folder: Path) -> Record | None:
    """Return a folder's record, or None if nothing has been graded into it."""
    path = folder / RECORD
    if not path.exists():
        return _from_sheets(folder)
    try:
        stored = msgspec.json.decode(path.read_bytes())
        if stored["format"] > FORMAT:
            raise ValueError(
                tr("{path} was written by a newer knnlab. Install that one.", path=folder)
            )
        if stored["format"] < FORMAT:
            return _from_first_format(stored, folder)
        return msgspec.convert(stored["record"], Record)
    except (msgspec.MsgspecError, LookupError, TypeError) as error:
        raise ValueError(
            tr(
                "{path} is damaged ({error}). Put back a copy of it. Or delete it, and grade all "
                "the work again: marks are then matched by your sheets alone.",
                path=path,
                error=error,
            )
        ) from None


def graded_record(folder: Path) -> Record:
    """Return the record of a folder that must hold results."""
    if not (record := read_record(folder)):
        raise ValueError(
            tr("{path} holds no results. Give each lab's --out of `knnlab grade`.", path=folder)
        )
    return record


def _from_first_format(stored: dict[str, Any], folder: Path) -> Record:
    """Return the record for version 0.2's record.json, where a submission is one version."""
    names = {student: stored["names"].get(student, "") for student in stored["roster"]}
    roster = Roster(names, msgspec.convert(stored["seats"], tuple[Account, ...]))
    record = Record(stored["lab"], stored["exercises"], stored["questions"], roster=roster)
    record.outputs = {name: [content] for name, content in stored["outputs"].items()}
    versions = sorted(stored["submissions"], key=lambda old: old["run"])
    record.attempts = [_attempt_from_first_format(old) for old in versions]
    record.sheets_of_marks = int(any(old["keys"] for old in versions))
    _keep_replacements(versions, record, folder)
    _keep_marks(versions, record.attempts, folder)
    for path in dict.fromkeys(path for paths in stored["other_files"].values() for path in paths):
        record.attempts.append(other_file(path))
    _keep_totals(record, folder)
    return record


def _attempt_from_first_format(old: dict[str, Any]) -> Attempt:
    file = old["delivery"]
    attempt = {key: old[key] for key in ("name", "place", "result", "beside", "run", "written")}
    attempt |= {"paths": [file["path"]], "digest": file["digest"], "folders": [file["source"]]}
    legacy = {"other_names": old["earlier_names"], "withdrawn": old["withdrawn"]}
    return msgspec.convert(attempt | {"legacy": legacy}, Attempt)


def _keep_replacements(versions: list[dict[str, Any]], record: Record, folder: Path) -> None:
    """Store which later versions replaced each one.

    Version 0.2 applied a row of owners.csv to the later version (its "heir") too, if that had no
    id, or one that is not on the roster. The heir gets the row's name as one of its `other_names`.
    """
    number = {old["name"]: n for n, old in enumerate(versions)}
    legacies = [attempt.legacy or Legacy() for attempt in record.attempts]
    owners, roster = read_owners(folder), record.roster
    for old, legacy in zip(versions, legacies, strict=True):
        later = old
        while later["successor"]:
            legacy.replaced_by.append(number[later["successor"]])
            later = versions[legacy.replaced_by[-1]]
        names = [old["name"], *old["earlier_names"]]
        if old["heir"] and old["heir"] not in owners and not owners.keys().isdisjoint(names):
            typed = record.attempts[number[old["heir"]]].result.student
            if not typed or (roster.names and not roster.has(typed)):
                legacies[number[old["heir"]]].other_names += names


def _keep_marks(versions: list[dict[str, Any]], attempts: list[Attempt], folder: Path) -> None:
    """Give each key to the version that it was made for, and keep the marks that counted.

    Version 0.2 let a mark stand after a small edit, so such a key is listed for the edited answer
    too. written.html shows which key counted, or else it was the newest. If that key has a mark but
    no comment, her feedback page shows whether another key's comment went with it.
    """
    shown = set(SHOWN_KEY.findall(_text_of(folder.glob("written.html"))))
    typed = read_marks(rows_of(folder, "marks"))
    made_for: dict[str, Attempt] = {}
    for old, attempt in zip(versions, attempts, strict=True):
        for question, keys in old["keys"].items():
            for key, words in keys.items():
                if made_for.setdefault(key, attempt) is attempt:
                    attempt.keys.setdefault(question, []).append((key, Words(**words)))
            if not keys or not (now := attempt.written.get(question)):
                continue
            same = [key for key in keys if Words(**keys[key]).is_same(now)]
            kept = [*keys, *same, *(key for key in keys if (attempt.name, key) in shown)][-1:]
            mark = typed.get(kept[0], Mark(""))
            if len(keys) > 1 and mark.value is not None and not mark.comment:
                page = _text_of(folder.glob(f"feedback/*-{digest(attempt.name, 6)}.html"))
                kept += [k for k in keys if k in typed and f"</b> {typed[k].comment}<" in page]
            for key in kept:
                if key not in same:
                    made_for[key].keys[question].insert(0, (key, now))


def _text_of(pages: Iterable[Path]) -> str:
    return html.unescape("".join(page.read_text("utf-8", errors="replace") for page in pages))


def _keep_totals(record: Record, folder: Path) -> None:
    """Note the totals that students were told, unless the teacher has edited the sheet of them."""
    path = folder / "totals.csv"
    if path.is_file() and digest(path.read_bytes()) in record.outputs.get(path.name, []):
        for row in read_rows(path, *WHO):
            member = row["student"] if "team work" in row["status"] else ""  # not a message
            record.reported[f"{row['submission']}/{member}"] = (as_number(row["total"]), "")


def _from_sheets(folder: Path) -> Record | None:
    """Return the record that the sheets imply, or None if the folder holds no results."""
    seeds = sorted(folder.glob("*.seed"))
    copies = {name: folder / "cache" / name for name in SHEETS}  # which no one has edited
    grades, totals = (copies[n] if copies[n].is_file() else folder / n for n in SHEETS[:2])
    if not seeds or not grades.is_file():
        return None
    graded = read_rows(grades, *WHO, "max_score")
    marks = [row for rows in rows_of(folder, "marks").values() for row in rows]
    attempts = {row["submission"]: _attempt_from_sheet(row) for row in graded}
    record = Record(seeds[0].stem, attempts=list(attempts.values()))
    _attach_keys(record.attempts, marks)

    # The sheets give only sums of the most marks. Grading again supplies the parts.
    record.exercises = {"": as_number(graded[0]["max_score"]) or 0} if graded else {}
    if totals.is_file() and (rows := read_rows(totals, *WHO, "total", "max_total")):
        headings = list(rows[0].cells)
        names = headings[headings.index("score") + 1 : headings.index("total")]
        even_share = ((as_number(rows[0]["max_total"]) or 0) - record.max_score) / (len(names) or 1)
        listed = {row["question"]: as_number(row["out_of"]) for row in marks}
        record.questions = {name: listed.get(name) or even_share for name in names}

    for page in [*folder.glob("feedback/*-??????.html"), *folder.glob("*.html")]:
        copies[page.relative_to(folder).as_posix()] = page
    record.outputs = {name: [digest(p.read_bytes())] for name, p in copies.items() if p.is_file()}
    _keep_totals(record, folder)
    return record


def _attempt_from_sheet(row: SheetRow) -> Attempt:
    name, student = row["submission"], row["student"]
    result = Result(student, problem=Problem(ProblemKind.DAMAGED))
    if as_number(row["score"]) is not None:
        exercises = [heading for heading in row.cells if heading not in [*WHO, "max_score"]]
        earned = {one: as_number(row[one]) or 0 for one in exercises}
        answers = {one: Answer(marks, marks > 0, Outcome()) for one, marks in earned.items()}
        result = Result(student, answers=answers)
    return Attempt(name, [name], name, "", result, legacy=Legacy())


def _attach_keys(attempts: list[Attempt], marks: list[SheetRow]) -> None:
    """Give each key to the attempt that a sheet lists it for, by name or else by id.

    Version 0.1 gave a copy the same keys as its original. It keeps them only where it was marked.
    """
    by_name = {one.name: one for one in attempts}
    by_id = grouped(attempts, lambda one: [normalised_id(one.result.student)])
    given = set()
    for row in marks:
        key, name, student = row["key"].lower(), row["submission"], row["student"]
        is_for_a_copy = key in given and not row["mark"]
        if is_for_a_copy or not all([key, name, row["question"], row["answer"]]):
            continue
        given.add(key)
        with_id = by_id[normalised_id(student)] if student else []
        if name not in by_name and len(with_id) == 1:  # the file was renamed
            by_name[name] = with_id[0]
        if name not in by_name:  # a later run left it out of grades.csv
            left_out = Legacy(withdrawn=True)
            by_name[name] = Attempt(name, [name], name, "", Result(student), legacy=left_out)
            attempts.append(by_name[name])
        text = row["answer"].removeprefix(NO_ANSWER)[:CELL_LENGTH]
        words = Words(PICTURE.sub(IN_PLACE_OF_PICTURE, text))
        by_name[name].written[row["question"]] = words
        by_name[name].keys.setdefault(row["question"], []).append((key, words))


def match_files_to_sheets(
    record: Record, answers: dict[Attempt, dict[str, WrittenAnswer]], arrivals: list[Attempt]
) -> None:
    """Give an attempt that is known only from version 0.1's sheets its file, when that arrives.

    The answers must be those of the sheets, which cut them short and had no pictures. Two of these
    must hold as well: the same path, the same id, and an answer that is not blank.
    """
    words = {new: words_of(hers) for new, hers in answers.items()}
    for old in [one for one in record.attempts if not one.digest]:
        for new in arrivals:
            now = words.get(new, {})
            same_id = normalised_id(old.result.student) == normalised_id(new.result.student)
            has_text = any(one.text for one in old.written.values())
            if same_id + has_text + is_same_path(old.path, new.path) < 2:
                continue
            if all(q in now and _is_listed_as(now[q], one) for q, one in old.written.items()):
                old.digest, old.place, old.result = new.digest, new.place, new.result
                old.paths = list(dict.fromkeys([old.path, new.path]))
                for question, listed in old.written.items():
                    keys = old.keys.get(question, [])
                    keys[:] = [(k, now[question] if one == listed else one) for k, one in keys]
                old.written = {}
                break


def _is_listed_as(words: Words, listed: Words) -> bool:
    return listed.is_same(Words(words.in_one_line[:CELL_LENGTH]))
