"""Gradescope's results.json, by its autograder specification."""

import json
from dataclasses import replace
from pathlib import Path

from knnlab.export.files import replace_file
from knnlab.messages import sentences, tr, with_commas
from knnteach.intake.files import describe_problem
from knnteach.outcomes import Problem, ProblemKind
from knnteach.pages.feedback import comment_on
from knnteach.resolve.grade import Grade
from knnteach.resolve.notes import describe_adjustments
from knnteach.source import Source
from knnteach.wording import describe


def write(path: Path, results: dict) -> None:
    replace_file(path, json.dumps(results, indent=1).encode())


def results_of(upload: list[Grade], source: Source) -> dict:
    """Return the results for one student's upload, even if another has replaced it since."""
    graded = {one.attempt.content: one for one in upload if not one.result.problem}
    if len(graded) > 1:
        names = with_commas(one.name for one in graded.values())
        return not_graded(
            tr("Only one notebook may hold this lab, but these do: {names}.", names=names)
        )
    if not graded:
        problems = [one.result.problem for one in upload if one.result.problem]
        problems.sort(key=lambda problem: problem.kind is ProblemKind.WRONG_LAB)
        problems.append(Problem(ProblemKind.NO_NOTEBOOK))
        return not_graded(describe_problem(problems[0]))

    (grade,) = graded.values()
    grade = replace(grade, statuses=[], adjustments=grade.latest.adjustments)
    tests = []
    for name, answer in grade.result.answers.items():
        sentence, details = comment_on(answer)
        task = source.tasks[name]
        test = {"name": task.title, "score": answer.marks, "max_score": task.marks}
        tests.append(test | {"output": "\n".join([sentence, *details])})
    incidents = [incident.for_student() for incident in grade.result.incidents]
    if notes := [*map(describe, grade.result.concerns), *map(describe, incidents)]:
        output = "\n".join(notes)
        tests.append({"name": tr("Notes on running your notebook"), "score": 0, "output": output})
    score = grade.total(written=False) or 0
    if grade.adjustments:
        change = round(score - (grade.result.score or 0), 6)
        reasons = describe_adjustments(grade.adjustments)
        tests.append({"name": tr("Adjustment"), "score": change, "output": reasons})
    output = tr("Your notebook was received. Its results show once the grades are published.")
    return _results(score, output, [test | {"visibility": "after_published"} for test in tests])


def not_graded(reason: str) -> dict:
    """Return results that say why there is no grade. The specification demands a score."""
    output = sentences(
        tr("Not graded. The 0 only stands in for a score."),
        tr("Hand in your lab's .ipynb file again, or ask your teacher."),
        reason,
    )
    test = {"name": tr("Not graded"), "score": 0, "status": "failed", "visibility": "visible"}
    return _results(0, output, [test | {"output": output}])


def _results(score: float, output: str, tests: list[dict]) -> dict:
    return {
        "score": score,
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "after_published",
        "stdout_visibility": "hidden",
        "tests": tests,
    }
