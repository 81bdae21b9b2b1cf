"""Grade a class: add the work to the record, score it, resolve the grades, and write them out."""

import re
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from knnlab.messages import sentences, tr
from knnteach.cells import Cell, handout_for, notebook_cells
from knnteach.intake.files import BadWork
from knnteach.intake.submissions import Submission, find_submissions, is_lone_notebook
from knnteach.intake.written import WrittenAnswer, find_answers
from knnteach.migration import graded_record, match_files_to_sheets, read_record
from knnteach.outcomes import Concern, NotGraded, ProblemKind, Result
from knnteach.platforms.sheet import GradeSheet
from knnteach.record.adding import add_attempts, other_file
from knnteach.record.answers import note_answers, update_lab
from knnteach.record.folder import ResultsFolder, locked
from knnteach.record.model import Attempt, Record, digest
from knnteach.record.roster import grouped
from knnteach.reports import Report, write_reports
from knnteach.resolve import resolve
from knnteach.resolve.decisions import Decisions
from knnteach.resolve.grade import current_attempts
from knnteach.resolve.notes import changed_scores
from knnteach.running.grader import Grader
from knnteach.running.limits import Limits
from knnteach.sheets.decisions import read_decisions
from knnteach.sheets.reading import Grid
from knnteach.sheets.roster import class_lists, with_students
from knnteach.similarity import similar_pairs
from knnteach.source import Source

TYPED_ID = re.compile(rb"""student_id *= *\\?["']([\w.@-]{1,100})\\?["']""")


@dataclass(frozen=True)
class Settings:
    """How notebooks are run: within what limits, how many at once, and by which start method."""

    limits: Limits
    jobs: int
    start: str


def grade_class(
    source: Source,
    work: Path,
    out: Path,
    settings: Settings,
    roster: dict[str, Grid] | None = None,
    sheet: GradeSheet | None = None,
    teacher: str | None = None,
    pdf: bool = False,
) -> Report:
    """Grade the work, together with all that was graded into `out` before."""
    with ExitStack() as stack:
        scratch = tempfile.TemporaryDirectory(prefix="knnlab-", ignore_cleanup_errors=True)
        submissions, other_files = find_submissions(work, out, Path(stack.enter_context(scratch)))
        stack.enter_context(locked(out))
        folder = _open(out, source.name)
        record = folder.record
        decisions = read_decisions(out, record)
        new_questions = update_lab(record, source)
        folder.keep_source(source)
        arrivals = [_keep_work(one, work, len(submissions) == 1, folder) for one in submissions]
        scratch.cleanup()

        # Earlier work is scored again from its copy, so that a change to the lab reaches everyone.
        everything = [*arrivals, *record.attempts]
        old_scores = {one: one.result.score for one in record.attempts}
        _score(everything, _results_to_reuse(record, decisions), source, folder, settings)
        _refuse_another_labs_class(arrivals, work, record)
        if roster:
            lists = class_lists(roster, everything)
            record.roster = with_students(record.roster, lists, record.attempts)
        if sheet:
            record.roster = replace(record.roster, accounts=tuple(sheet.rows))
        record.teacher = record.teacher if teacher is None else teacher
        if any(not one.digest for one in record.attempts):  # known from 0.1's sheets alone
            match_files_to_sheets(record, _read_work(arrivals, source, folder)[1], arrivals)
        arrivals += map(other_file, other_files)
        where = None if is_lone_notebook(work) else _as_text(work.resolve())
        present = add_attempts(record, arrivals, where, decisions.names_in_use)
        cells, answers = _read_work(record.attempts, source, folder)
        note_answers(record, answers, new_questions)

        report = _report(source, record, decisions, cells, answers)
        report.present = set(present)
        report.unread = _unread(submissions, other_files, {g.attempt.path for g in report.grades})
        write_reports(report, folder, sheet, pdf_jobs=settings.jobs if pdf else 0)
        report.notes += filter(None, [changed_scores(report.grades, old_scores)])
        return report


def renew_results(out: Path) -> Report:
    """Write a graded folder's sheets and pages from its marks as they are now. Nothing is run."""
    with locked(out):
        folder = open_graded(out)
        record, source = folder.record, folder.kept_source()
        decisions = read_decisions(out, record)
        report = _report(source, record, decisions, *_read_work(record.attempts, source, folder))
        write_reports(report, folder, None)
        return report


def open_graded(out: Path) -> ResultsFolder:
    """Return a results folder that holds its lab's source, or say how to make it one."""
    folder = ResultsFolder(out, graded_record(out))
    if not folder.has_source():
        raise ValueError(
            tr(
                "{path} has no copy of its lab, as when an earlier knnlab wrote it. Run `knnlab "
                'grade LAB SUBMISSIONS --out "{path}"` once more, as you did before. Your marks '
                "are kept.",
                path=out,
            )
        )
    return folder


def _report(
    source: Source,
    record: Record,
    decisions: Decisions,
    cells: dict[Attempt, list[Cell]],
    answers: dict[Attempt, dict[str, WrittenAnswer]],
) -> Report:
    grades = resolve(record, decisions)
    current = [one.attempt for one in current_attempts(grades) if one.attempt in cells]
    pairs = similar_pairs(source, {attempt.name: cells[attempt] for attempt in current})
    return Report(source.translated, record, decisions, grades, set(), cells, answers, pairs)


def _open(out: Path, lab: str) -> ResultsFolder:
    record = read_record(out) or Record(lab)
    if record.lab != lab:
        raise ValueError(
            tr(
                "{out} holds the results of {lab}. Give each lab its own --out.",
                out=out,
                lab=record.lab,
            )
        )
    return ResultsFolder(out, record)


def _refuse_another_labs_class(arrivals: list[Attempt], work: Path, record: Record) -> None:
    is_other_lab = all(one.has_problem(ProblemKind.WRONG_LAB) for one in arrivals)
    if record.attempts and len(arrivals) > 1 and is_other_lab:
        message = tr("No notebook in {work} holds {lab}.", work=work, lab=record.lab)
        raise BadWork(sentences(message, tr("The results are as they were.")))


def _as_text(path: Path | str) -> str:
    """Return a path without the bytes that are no characters, which JSON can't hold."""
    return str(path).encode(errors="replace").decode()


def _keep_work(
    submission: Submission, work: Path, is_alone: bool, folder: ResultsFolder
) -> Attempt:
    """Keep a copy of a notebook and her files. What can't be read is known by its name alone."""
    name, problem = submission.file.name, submission.file.problem
    content = digest(name) if problem else folder.keep(submission.file.path)
    beside = {path: folder.keep(file.path) for path, file in submission.beside.items()}
    place = name
    if is_alone:  # the zip or folder around one student's work may have her id
        around = work.resolve().parent if name == work.name else work.resolve()
        place = _as_text(f"{around.name}/{name}")
    return Attempt(name, [name], place, content, Result(problem=problem), beside)


def _unread(submissions: list[Submission], other_files: list[str], graded: set[str]) -> list[str]:
    used = {file.name for one in submissions for file in one.beside.values()}
    return [name for name in other_files if name not in used and name not in graded]


def _results_to_reuse(record: Record, decisions: Decisions) -> dict[tuple[object, ...], Result]:
    """Return the results of replaced work that hit a limit, which is slow to run again."""
    if not any(Concern.LIMIT in one.result.concerns for one in record.attempts):
        return {}
    with suppress(ValueError):  # a sheet may name work that this run is about to add
        by_content = grouped(resolve(record, decisions), lambda grade: [grade.attempt.content])
        return {
            same[0].attempt.content: same[0].result
            for same in by_content.values()
            if all(one.replaced_by and Concern.LIMIT in one.result.concerns for one in same)
        }
    return {}


def _score(
    attempts: list[Attempt],
    reused: dict[tuple[object, ...], Result],
    source: Source,
    folder: ResultsFolder,
    settings: Settings,
) -> None:
    """Give a result to each attempt that the folder has a copy of. Each distinct one runs once."""

    def score(same: list[Attempt]) -> None:
        notebook = folder.kept(same[0].digest)
        result = reused.get(same[0].content) or grader.grade(notebook, folder.files_beside(same[0]))
        # A file that was cut short may still show whose it is.
        if result.problem and not result.student and (typed := TYPED_ID.search(notebook)):
            result = replace(result, student=typed[1].decode())
        for attempt in same:
            attempt.result = result

    distinct = grouped(filter(folder.has_copy, attempts), lambda one: [one.content]).values()
    with ExitStack() as stack:
        grader = Grader(source, folder.path, settings.limits, settings.jobs, settings.start)
        stack.enter_context(grader)
        pool = ThreadPoolExecutor(settings.jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        stack.callback(grader.cancel)
        bar = stack.enter_context(tqdm(None, tr("Grading"), len(distinct), unit=tr("notebook")))
        for future in [pool.submit(score, same) for same in distinct]:
            while not future.done():
                wait([future], timeout=0.1)  # on Windows, Ctrl+C gets through only between waits
            future.result()
            bar.update()


def _read_work(
    attempts: list[Attempt], source: Source, folder: ResultsFolder
) -> tuple[dict[Attempt, list[Cell]], dict[Attempt, dict[str, WrittenAnswer]]]:
    """Return the cells and the written answers of each notebook that holds the lab."""
    questions, cells = folder.record.question_cells, {}
    for one in attempts:
        if folder.has_copy(one) and not one.has_problem(ProblemKind.WRONG_LAB):
            with suppress(NotGraded):
                cells[one] = notebook_cells(folder.kept(one.digest))
    return cells, {
        one: find_answers(hers, handout_for(hers, source), questions, folder.files_beside(one))
        for one, hers in cells.items()
    }
