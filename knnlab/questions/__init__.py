"""The question bank, and the quiz at the end of each lesson.

`families` draws questions, and `cards` turns them into plain data for web/quiz.js, which runs the
quiz both in a notebook (`widget`) and in an exported page. `progress` keeps a student's record.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the bank alone needs no widgets, which are slow to import
    from knnlab.questions.widget import Mastery, Quiz

QUIZ_METADATA = "knnlab_quiz"  # the key of the lesson's number, in the metadata of a quiz's output
LESSONS = range(1, 11)


def quiz(lesson: int) -> "Quiz":
    """Ask questions on a lesson, with fresh numbers. Call it as the last line of a cell."""
    from knnlab.questions.widget import Quiz

    return Quiz(lesson)


def mastery() -> "Mastery":
    """Show, by lesson, the topics that have been mastered in this notebook's folder."""
    from knnlab.questions.widget import Mastery

    return Mastery()
