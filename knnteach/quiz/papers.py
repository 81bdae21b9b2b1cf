"""Lay out one version of a paper, and its key."""

import io

from docx.document import Document

from knnlab.messages import about, ntr, tr
from knnteach.quiz.drawing import Exam, Variant
from knnteach.quiz.word import add_paragraph, add_table, docx_bytes, new_document

BLANK = "_" * 14
ANSWERS_ACROSS = 10


def paper_bytes(exam: Exam, version: str) -> bytes:
    """Return the paper that students sit."""
    document = new_document(tr("k-nearest neighbours"), version)
    add_paragraph(document, _summary(exam, version), "Subtitle")
    blanks = tr("Name {line}  Student id {line}  Class {line}  Marks ______", line=BLANK)
    add_paragraph(document, blanks, "Blanks")
    rules = tr(
        "Use no books or notes. You may use a calculator. A right step earns its mark, and a "
        "wrong answer loses none. Round only your final answer."
    )
    document.add_paragraph(rules)
    heading = ""
    for number, variant in enumerate(exam.papers[version], 1):
        is_number = variant.question.is_number
        wanted = (
            tr("Calculations: show your working") if is_number else tr("Choices: write one letter")
        )
        if wanted != heading:
            document.add_heading(heading := wanted)
        _add_question(document, number, variant)
        room = [tr("Working:"), *[""] * (1 + 2 * variant.marks)] if is_number else []
        answer = tr("Answer: {answer}", answer=BLANK)
        add_paragraph(document, "\n".join([*room, f"\t{answer}"]), "Working")
    return docx_bytes(document)


def key_bytes(exam: Exam, version: str, command: str) -> bytes:
    """Return a paper's key. It alone holds the `command`, which has the seed."""
    document = new_document(tr("k-nearest neighbours: the key"), version)
    add_paragraph(document, _summary(exam, version), "Subtitle")
    numbered = list(enumerate(exam.papers[version], 1))
    headings = tr("Question"), tr("Answer"), "±", tr("Marks")
    columns = [(number, *_accepted(variant), variant.marks) for number, variant in numbered]
    for start in range(0, len(columns), ANSWERS_ACROSS):
        block = columns[start : start + ANSWERS_ACROSS]
        add_table(document, list(zip(headings, *block, strict=True)))
    document.add_paragraph(
        tr(
            "A letter earns all of its marks or none. In a calculation each step earns one mark, "
            "even if it carries an earlier slip forward."
        )
    )
    again = tr(
        "With the same release of knnlab, this command makes the same papers again. Keep it secret."
    )
    document.add_paragraph(again)
    document.add_paragraph(command)
    document.add_heading(tr("Worked solutions"))
    for number, variant in numbered:
        _add_question(document, number, variant)
        _add_solution(document, variant)
    return docx_bytes(document)


def _summary(exam: Exam, version: str) -> str:
    return tr(
        "Version {version}. Time: {minutes} minutes. Total: {marks} marks.",
        version=version,
        minutes=exam.minutes,
        marks=sum(variant.marks for variant in exam.papers[version]),
    )


def _accepted(variant: Variant) -> tuple[str, str]:
    """Return the answer as a marker looks for it, and its tolerance if it has one."""
    question = variant.question
    answer = question.written(question.answer) if question.is_number else variant.letter
    return answer, question.written(question.tolerance) if question.tolerance else ""


def _add_question(document: Document, number: int, variant: Variant) -> None:
    question = variant.question
    stem = add_paragraph(document, "", "Question")
    for words in f"{number}.\t", ntr("({n} mark) ", "({n} marks) ", variant.marks):
        stem.add_run(words).bold = True
    stem.add_run(variant.prompt)
    if picture := question.picture():  # in the same paragraph, which no page break divides
        stem.add_run("\n").add_picture(io.BytesIO(picture))
    if question.table:
        add_table(document, question.table)
    if not question.is_number:
        for letter, option in variant.lettered.items():
            add_paragraph(document, f"{letter}.\t{option}", "Option")


def _add_solution(document: Document, variant: Variant) -> None:
    question = variant.question
    answer = tr("Answer: {answer}", answer=" ± ".join(filter(None, _accepted(variant))))
    add_paragraph(document, "", "Solution").add_run(answer).bold = True
    for step in question.steps:
        add_paragraph(document, f"[1]\t{step}" if question.is_number else f"•\t{step}", "Step")
    add_paragraph(document, "", "Solution").add_run(tr("The usual wrong answers:")).italic = True
    numbers = {question.written(wrong): wrong for wrong in question.wrong}
    for shown, value in (numbers if question.is_number else variant.lettered).items():
        if value in question.wrong:
            last = add_paragraph(document, f"×\t{about(shown, question.wrong[value])}", "Step")
    last.paragraph_format.keep_with_next = False
