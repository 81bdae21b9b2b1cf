"""Keep the PDF files of a results folder true to the marked reports that they were printed from."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tqdm import tqdm

from knnlab.messages import tr
from knnteach.pages.pdf import find_browser, printed
from knnteach.record.folder import ResultsFolder
from knnteach.record.model import Record, digest

MOST_FAILURES = 3  # in a row, after which the browser is taken to be at fault


def outdated_pdfs(pages: Mapping[str, bytes], record: Record) -> list[str]:
    """Return the PDF files that don't show their page. `pages` has each under its PDF's name."""
    names = [name for name in record.outputs if name.startswith("pdf/")]
    return [n for n in names if n not in pages or record.printed.get(n) != digest(pages[n])]


def print_pdfs(
    pages: Mapping[str, bytes], folder: ResultsFolder, jobs: int
) -> tuple[dict[str, str], str]:
    """Print each page that has no PDF file.

    Return the names under which edited files are kept, and why some PDF files are lacking, if so.
    """
    copies: dict[str, str] = {}
    record, failed, in_a_row = folder.record, [], 0
    names = [n for n in pages if n not in record.outputs or not (folder.path / n).is_file()]
    if not (browser := find_browser()):
        return copies, tr(
            "Found neither Edge nor Chrome, so no PDF was printed. Everything else is saved. "
            "Install one, and run this command again."
        )
    with ExitStack() as stack:
        pool = ThreadPoolExecutor(jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        stack.callback(folder.save_record)
        bar = stack.enter_context(tqdm(names, tr("Printing"), unit=tr("report")))
        pdfs = pool.map(lambda name: printed(pages[name], browser), names)
        for name, pdf in zip(bar, pdfs, strict=True):
            edited, in_use = folder.write({name: pdf}) if pdf else ({}, [])
            copies |= edited
            if pdf and not in_use:
                record.printed[name], in_a_row = digest(pages[name]), 0
                continue
            failed.append(name)
            if (in_a_row := in_a_row + 1) == MOST_FAILURES:
                break
    if not failed:
        return copies, ""
    return copies, tr(
        "{browser} did not print every report. The first that failed is {name}. "
        "Everything else is saved. Run this command again, or print the pages in "
        "feedback/ by hand.",
        browser=browser,
        name=failed[0],
    )
