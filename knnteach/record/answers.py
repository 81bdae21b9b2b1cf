"""Note each attempt's written answers in the record, with the keys under which they are marked."""

from collections.abc import Mapping, Sequence
from itertools import count

from knnlab.labs.exercise import normalised_id
from knnteach.intake.written import ELSEWHERE, WrittenAnswer
from knnteach.record.model import Attempt, Record, Words, digest, without_spaces
from knnteach.source import Source


def update_lab(record: Record, source: Source) -> set[str]:
    """Store the lab's exercises and questions. Return the questions whose cells are new.

    A question is known by its cells, so its answers and marks follow it when it is renumbered. A
    deleted one is renamed to the id of its first cell, and has its marks again if it is put back.
    """
    cells = {name: question.cells for name, question in source.questions.items()}
    if not record.question_cells and record.questions.keys() == cells.keys():
        record.question_cells = cells  # earlier releases knew a question by its name alone
    name_of = {ids[0]: name for name, ids in cells.items()}
    renamed = {old: name_of.get(ids[0]) for old, ids in record.question_cells.items()}
    unseen = source.questions.keys() - renamed.values()
    new_names = {
        old: new or (old if old in unseen else record.question_cells[old][0])
        for old, new in renamed.items()
    }
    for one in record.attempts:
        one.written = {new_names.get(old, old): words for old, words in one.written.items()}
        one.keys = {new_names.get(old, old): keys for old, keys in one.keys.items()}
    record.question_cells = {new_names[old]: ids for old, ids in record.question_cells.items()}
    record.question_cells |= cells
    record.questions = {name: question.marks for name, question in source.questions.items()}
    record.exercises = {name: task.marks for name, task in source.tasks.items()}
    return unseen


def note_answers(
    record: Record, answers: Mapping[Attempt, dict[str, WrittenAnswer]], unseen: set[str]
) -> None:
    """Note the words of each answer, and give them a key if they have none.

    An answer's text is found by comparing her notebook with the lab. It is noted only once, so that
    a later edit to the lab is not mistaken for a change to her answer.
    """
    taken = {key for one in record.attempts for keys in one.keys.values() for key, _ in keys}
    for attempt, hers in answers.items():
        found = words_of(hers, sorted(attempt.documents.values()))
        for question in record.questions:
            words, noted = found[question], attempt.written.get(question)
            rests_on_files = words.pictures or (attempt.documents and not words.text)
            may_have_gained_one = noted and noted.text == words.text and rests_on_files
            if noted and question not in unseen and not may_have_gained_one:
                words = noted
            attempt.written[question] = words
            keys = attempt.keys.setdefault(question, [])
            if not any(words.is_same(listed) for _, listed in keys):
                keys.append((_new_key(attempt, question, taken), words))
                taken.add(keys[-1][0])


def words_of(answers: dict[str, WrittenAnswer], documents: Sequence[str] = ()) -> dict[str, Words]:
    """Return what each answer's mark is given for. `documents` are the digests of hers."""
    stray = answers[ELSEWHERE]
    unplaced = without_spaces("".join([stray.text, *stray.pictures, *documents]))
    elsewhere = unplaced and digest(unplaced)
    return {name: _words(one, elsewhere) for name, one in answers.items() if name}


def _words(answer: WrittenAnswer, elsewhere: str) -> Words:
    pictures = digest("".join(answer.pictures)) if answer.pictures else ""
    return Words(answer.text, pictures, "" if answer.text else elsewhere)


def _new_key(attempt: Attempt, question: str, taken: set[str]) -> str:
    """Make a key from the answer itself, so that a sheet still fits if the record is lost."""
    words, student = attempt.written[question], normalised_id(attempt.result.student)
    text = f"{student or attempt.path}/{question}/{words.text}{words.pictures}{words.elsewhere}"
    keys = (f"k{digest(text + '/' * n, 12)}" for n in count())
    return next(key for key in keys if key not in taken)
