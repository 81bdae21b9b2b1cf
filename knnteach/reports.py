"""Write a results folder's sheets and pages, and say what needs the teacher's eye."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath

from knnlab.export.files import replace_file
from knnlab.messages import listing, ntr, tr, with_detail
from knnlab.messages.language import speaking
from knnteach.cells import Cell, edition_of
from knnteach.intake.written import WrittenAnswer
from knnteach.outcomes import Pair
from knnteach.pages.feedback import feedback_page, owner, report_names, safe_name
from knnteach.pages.summary import missing_students, summary_page, written_page
from knnteach.pages.work import drawn_cells
from knnteach.platforms.sheet import GradeSheet, fill_sheet
from knnteach.printing import outdated_pdfs, print_pdfs
from knnteach.record.folder import ResultsFolder
from knnteach.record.model import Attempt, Record, digest
from knnteach.record.roster import grouped
from knnteach.resolve.decisions import Decisions
from knnteach.resolve.grade import Grade, current_attempts
from knnteach.resolve.notes import listed, notes_on
from knnteach.sheets.decisions import HEADINGS, next_sheet_of_marks
from knnteach.sheets.reading import sheets_named
from knnteach.sheets.tables import MARKS, grades_table, totals_table, unlisted_answers
from knnteach.sheets.writing import csv_bytes
from knnteach.source import Source

Files = dict[str, bytes | None]


@dataclass
class Report:
    """What one run of `knnlab grade` found."""

    source: Source
    record: Record
    decisions: Decisions
    grades: list[Grade]
    present: set[Attempt]  # those that this run was given
    cells: dict[Attempt, list[Cell]]
    answers: dict[Attempt, dict[str, WrittenAnswer]]
    pairs: list[Pair]
    unread: list[str] = field(default_factory=list)  # files that went with no notebook
    notes: list[str] = field(default_factory=list)
    not_printed: str = ""  # why some of the PDF files that were asked for are lacking

    def edition_of(self, attempt: Attempt) -> Source:
        """Return the edition in whose language to write to a student."""
        return edition_of(self.cells.get(attempt, []), self.source)


def write_reports(
    report: Report, folder: ResultsFolder, sheet: GradeSheet | None, pdf_jobs: int = 0
) -> None:
    """Write every file, and fill in the report's notes. Print `pdf_jobs` PDFs at a time."""
    record, source = report.record, report.source
    rows = [grade for grade in report.grades if not grade.replaced_by]
    files: Files = {
        "grades.csv": csv_bytes(grades_table(rows, record)),
        "totals.csv": csv_bytes(totals_table(rows, record)),
        "written.html": written_page(report.grades, source, report.answers),
    }
    pages = _add_feedback(files, report, folder)
    outdated = outdated_pdfs(pages, record)
    files |= dict.fromkeys(outdated)
    missing = missing_students(report.grades, record)
    notes = [
        *_on_class(report),
        *notes_on(report.grades, record, report.decisions),
        _start_teachers_sheets(report, folder),
        *_add_platform_sheet(files, report, sheet),
    ]
    if outdated and not pdf_jobs:
        notes.append(
            ntr(
                "{n} PDF file was out of date, and is removed. Give --pdf to print it again.",
                "{n} PDF files were out of date, and are removed. Give --pdf to print them again.",
                len(outdated),
            )
        )
    notes = list(filter(None, notes))
    files["summary.html"] = summary_page(report.grades, source, missing, report.pairs, notes)
    copies, in_use = folder.write(files)
    if not in_use:
        record.reported = dict(grade.as_reported() for grade in rows)
    folder.save_record()
    if in_use:
        raise PermissionError(
            tr(
                "Everything is saved but {names} in {path}, which may be open in Excel or another "
                "program. Close it, and run this command again.",
                names=listing(in_use),
                path=folder.path,
            )
        )
    if pdf_jobs:
        edited_pdfs, report.not_printed = print_pdfs(pages, folder, pdf_jobs)
        copies |= edited_pdfs
    # summary.html has sections for these, so only the terminal lists them.
    n_pairs = len(report.pairs)
    similar = tr("Pairs of similar work, shown in summary.html: {n}", n=n_pairs) if n_pairs else ""
    notes = [*_on_statuses(report.grades), listed(tr("Missing"), missing), similar, *notes]
    report.notes = list(filter(None, notes))
    for name, copy in copies.items():
        report.notes.append(
            tr("{name} had been edited. That version is kept as {copy}.", name=name, copy=copy)
        )


def _on_statuses(grades: list[Grade]) -> list[str]:
    current = current_attempts(grades)
    ungraded = [grade.name for grade in current if grade.result.problem and grade.by_hand is None]
    notes = [listed(tr("Not graded"), ungraded)]
    for code, some in grouped(current, lambda one: [*one.statuses, *one.result.concerns]).items():
        names = [with_detail(one.student, one.name) if one.student else one.name for one in some]
        notes.append(listed(tr(str(code)).capitalize(), names))
    held = [grade.name for grade in current if grade.held]
    return [*notes, listed(tr("Held until you settle it in owners.csv"), held)]


def _on_class(report: Report) -> list[str]:
    grades = report.grades
    without_copy = tr(
        "The results folder has no copy of these, so they keep their scores and their old "
        "feedback pages until you grade them again"
    )
    return [
        listed(tr("Set aside"), [grade.name for grade in grades if grade.is_set_aside]),
        listed(tr("Not notebooks, so not read"), report.unread),
        listed(without_copy, [grade.name for grade in grades if _lacks_copy(grade, report)]),
    ]


def _start_teachers_sheets(report: Report, folder: ResultsFolder) -> str:
    """Start the sheets that the teacher fills in, and say which need marks. None is rewritten."""
    record = report.record
    to_mark = {
        mark.sheet
        for grade in current_attempts(report.grades)
        for mark in grade.marks.values()
        if mark.sheet and mark.value is None and grade.by_hand is None
    }
    if rows := unlisted_answers(report.grades, record, report.answers):
        record.sheets_of_marks = number = next_sheet_of_marks(folder.path, record)
        name = f"marks-{number}.csv" if number > 1 else "marks.csv"
        folder.save_record()  # first, so that no sheet has keys that the record lacks
        replace_file(folder.path / name, csv_bytes([MARKS, *rows]))
        to_mark.add(name)
    for kind, more in (("adjustments", ["total"]), ("owners", [])):
        if not sheets_named(folder.path, kind, HEADINGS[kind]):
            replace_file(folder.path / f"{kind}.csv", csv_bytes([[*HEADINGS[kind], *more]]))
    if not to_mark:
        return ""
    sheets = listing(sorted(to_mark))
    return tr(
        "Mark the written answers with `knnlab mark`. Or mark them in {sheets}, then run this "
        "command again.",
        sheets=sheets,
    )


def _add_platform_sheet(files: Files, report: Report, sheet: GradeSheet | None) -> list[str]:
    record = report.record
    if not sheet:
        return [
            tr("{name}.csv is from an earlier run. Give --sheet to renew it.", name=one.platform)
            for one in record.roster.accounts[:1]
        ]
    is_marked = any(mark.value is not None for mark in report.decisions.marks.values())
    current = [grade for grade in report.grades if grade.is_current]
    notes = fill_sheet(sheet, current, record, written=is_marked or not record.questions)
    files[sheet.file_name] = csv_bytes(sheet.table, sheet.encoding)
    return notes


def _lacks_copy(grade: Grade, report: Report) -> bool:
    return grade.is_current and not grade.result.problem and grade.attempt not in report.answers


def _add_feedback(files: Files, report: Report, folder: ResultsFolder) -> dict[str, bytes]:
    """Add the marked reports in place of the earlier ones. Return them by their PDFs' names."""
    record, pages = report.record, {}
    earlier = [name for name in record.outputs if name.startswith("feedback/")]
    files |= dict.fromkeys(earlier)
    for grade, name in report_names([one for one in report.grades if one.is_current]).items():
        page, attempt = f"feedback/{name}.html", grade.attempt
        # Earlier releases ended a page's name with a digest of the submission's.
        old = [one for one in earlier if one.endswith(f"-{digest(grade.name, 6)}.html")]
        if _lacks_copy(grade, report):
            for kept in page, *old:
                files.pop(kept, None)
            continue
        for one in old:  # keep a copy, as version 0.1 stored no digest to show edits by
            if attempt.legacy and (folder.path / one).is_file():
                replace_file(folder.path / "kept" / one, (folder.path / one).read_bytes())
        answers, work = report.answers.get(attempt, {}), []
        edition = report.edition_of(attempt)
        pdf = PurePosixPath("pdf", safe_name(owner(grade).section), f"{name}.pdf")
        with speaking(edition.language):
            if answers:
                work = drawn_cells(folder.kept(attempt.digest), folder.files_beside(attempt))
            files[page] = pages[str(pdf)] = feedback_page(
                grade, edition, answers, work, _date(grade)
            )
    return pages


def _date(grade: Grade) -> str:
    """Return the day on which her marks last changed, so that a page stays the same till then."""
    record, (whose, said) = grade.record, grade.as_reported()
    if whose not in record.dates or record.reported.get(whose) != said:
        record.dates[whose] = date.today().isoformat()
    return record.dates[whose]
