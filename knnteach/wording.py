"""Sentences for the outcomes of grading, for teachers and students alike."""

from collections.abc import Iterable

from knnlab.labs.findings_text import finding_text
from knnlab.labs.outcome import Finding
from knnlab.labs.wording import quoted
from knnlab.messages import sentences, tr, translatable
from knnteach.outcomes import (
    Act,
    Answer,
    Concern,
    Incident,
    Layer,
    Likeness,
    Problem,
    ProblemKind,
    Result,
    Stop,
)

STOPS = {
    Stop.PROCESSOR: translatable("It ran past the time limit."),
    Stop.CLOCK: translatable("It was still waiting when the clock ran out."),
    Stop.MEMORY: translatable("It went past the memory limit."),
    Stop.OUTPUT: translatable("It printed or wrote more than is allowed."),
    Stop.CRASH: translatable("It ended the Python process."),
}
ANSWER_STOPS = {
    Stop.PROCESSOR: translatable("The answer ran past the time limit."),
    Stop.CLOCK: translatable("The answer was still waiting when the clock ran out."),
    Stop.MEMORY: translatable("The answer went past the memory limit."),
    Stop.OUTPUT: translatable("The answer printed or wrote more than is allowed."),
    Stop.CRASH: translatable("The answer ended the Python process."),
}
ACTS = {
    Act.READ: translatable("It tried to read {path}, outside its own folder."),
    Act.CHANGE: translatable("It tried to write, change or delete {path}."),
    Act.PROGRAM: translatable("It tried to start another program."),
    Act.NETWORK: translatable("It tried to use the network."),
    Act.SIGNAL: translatable("It tried to signal or end another process."),
    Act.COMPILED: translatable("It tried to call the system directly, through ctypes."),
}
PROBLEMS = {
    ProblemKind.NO_NOTEBOOK: translatable("No notebook (.ipynb) was handed in."),
    ProblemKind.TOO_LARGE: translatable("The notebook is too large, or has too much code."),
    ProblemKind.UNREADABLE: translatable("The file can't be read."),
    ProblemKind.DAMAGED: translatable("The file is damaged, or is not a Jupyter notebook."),
    ProblemKind.WRONG_LAB: translatable("The notebook has none of this lab's exercises."),
    ProblemKind.NO_SETUP: translatable(
        "The lines that set the student id and open the lab did not run."
    ),
    ProblemKind.TOO_MANY_STOPS: translatable(
        "Too many of the notebook's statements crashed or went past a limit."
    ),
    ProblemKind.TOO_SLOW: translatable(
        "The notebook as a whole takes too long, so try a larger --time-limit."
    ),
    ProblemKind.STARVED: translatable(
        "The machine was too busy, or the code waits for ever, so grade it again."
    ),
    ProblemKind.UNDECIDED: translatable(
        "A limit stopped a line that an answer needs, so try larger limits."
    ),
    ProblemKind.TIGHT_LIMITS: translatable(
        "The limits leave even the solutions too little room, so raise them."
    ),
    ProblemKind.GRADER_FAILED: translatable("The grader failed."),
}
PROBLEM_DETAILS = {
    ProblemKind.STARVED: translatable('The line was "{detail}".'),
    ProblemKind.UNDECIDED: translatable('The line was "{detail}".'),
    ProblemKind.GRADER_FAILED: translatable('The error was "{detail}".'),
}
CONCERNS = {
    Concern.SEVERAL_IDS: translatable("The notebook gives more than one student id."),
    Concern.NEEDS_PACKAGE: translatable(
        "Marks were lost, and it imports something that the grader lacks."
    ),
    Concern.OUTSIDE_FAILURE: translatable(
        "Marks were lost, and something other than an answer failed."
    ),
    Concern.LIMIT: translatable("Marks were lost, and some code crashed or went past a limit."),
    Concern.REUSED_NAME: translatable(
        "Marks were lost, and a name that an answer needs was given a new value."
    ),
}
LIKENESSES = {
    Likeness.COPY: translatable("Every answer is the same."),
    Likeness.PROSE: translatable("The prose is the same."),
    Likeness.CODE: translatable("They have the same rare code."),
    Likeness.SOLUTION: translatable("It is the published solution."),
}
LAYERS = {
    Layer.AUDIT_HOOK: translatable(
        "An audit hook kept students' Python to its own folder, with no other programs and no "
        "network."
    ),
    Layer.LANDLOCK: translatable("Linux's Landlock guarded your files against compiled code too."),
    Layer.SECCOMP: translatable("A seccomp filter guarded the network and your other processes."),
}


def describe(outcome: Problem | Concern | Incident | Finding | Answer | Likeness) -> str:
    """Return an outcome in whole sentences."""
    match outcome:
        case Problem(kind, detail) if detail and kind in PROBLEM_DETAILS:
            return sentences(tr(PROBLEMS[kind]), tr(PROBLEM_DETAILS[kind], detail=detail))
        case Problem(kind):
            return tr(PROBLEMS[kind])
        case Concern():
            return tr(CONCERNS[outcome])
        case Likeness():
            return tr(LIKENESSES[outcome])
        case Finding():
            return finding_text(outcome)
        case Incident():
            return _incident(outcome)
        case Answer():
            return _answer(outcome)


def describe_confinement(results: Iterable[Result]) -> str:
    """Say which layers confined all of the code that was run, if any was."""
    each = [set(result.layers) for result in results if result.layers]
    in_force = [layer for layer in Layer if each and all(layer in layers for layers in each)]
    said = [tr(LAYERS[layer]) for layer in in_force]
    if 0 < len(in_force) < len(Layer):
        said.append(
            tr("A student who set out to could get round that here: see instructor/scoring.md.")
        )
    return sentences(*said)


def _incident(incident: Incident) -> str:
    place = {"cell": incident.cell, "line": incident.line}
    if incident.denied:
        denied = tr('In cell {cell}, "{line}" was denied.', **place)
        if incident.denied == Act.CHANGE and not incident.path:
            return sentences(denied, tr("It tried to make a link, or to change the registry."))
        return sentences(denied, tr(ACTS[incident.denied], path=incident.path))
    if incident.reused:
        return tr(
            'In cell {cell}, "{line}" reuses the name {name}, which an answer needs. Pick another.',
            name=incident.reused,
            **place,
        )
    if incident.stop:
        left_out = tr('In cell {cell}, "{line}" was left out.', **place)
        return sentences(left_out, tr(STOPS[incident.stop]))
    return tr(
        'In cell {cell}, "{line}" stopped with {error} when it was graded, and was passed over.',
        error=incident.error,
        **place,
    )


def _answer(answer: Answer) -> str:
    if answer.stop:
        groups, stopped = answer.diagnosis.groups, answer.stopped_in
        wrong = [group for group in groups if not groups[group] and group not in stopped]
        return sentences(
            tr(ANSWER_STOPS[answer.stop]),
            tr("That was on the test cases {groups}.", groups=quoted(stopped)) if stopped else "",
            tr("It also fails on {groups}.", groups=quoted(wrong)) if wrong else "",
        )
    if answer.rescued:
        return tr("It was marked with right versions of the earlier answers that it calls.")
    return ""
