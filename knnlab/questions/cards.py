"""What web/quiz.js is given, as plain data: a lesson's topics, its words, and cards.

A card is one question. Its front is shown at once, and its back when it has been answered.
"""

from base64 import b64encode
from pathlib import Path
from random import Random
from typing import Any

from knnlab.messages import ntr, tr
from knnlab.questions import LESSONS
from knnlab.questions.families import FAMILIES
from knnlab.questions.question import Family

WEB = Path(__file__).with_name("web")
SCRIPT = (WEB / "quiz.js").read_text("utf-8")
STYLE = (WEB / "quiz.css").read_text("utf-8")
IN_A_ROW = 2  # right answers that master a family
DRAWS_IN_A_PAGE = 8  # of each family


def families_of(lesson: int) -> list[Family]:
    if isinstance(lesson, bool) or lesson not in LESSONS:
        raise ValueError(
            tr(
                "There is no lesson {lesson!r}. Give a number from 1 to {last}, as in quiz(4).",
                lesson=lesson,
                last=LESSONS[-1],
            )
        )
    return [family for family in FAMILIES if family.lesson == lesson]


def rule() -> str:
    return tr("A topic is mastered while your last {n} answers to it are right.", n=IN_A_ROW)


def outline(lesson: int) -> dict[str, Any]:
    """Return all that a lesson's quiz needs besides its cards."""
    topics = [
        {
            "name": family.name,
            "title": tr(family.title),
            "section": family.section,
            "advice": tr(
                "Read section {section} of lesson {lesson} again.",
                section=family.section,
                lesson=lesson,
            ),
        }
        for family in families_of(lesson)
    ]
    words = {
        "rule": rule(),
        "finished": tr("You have mastered this lesson. Practise for as long as you like."),
        "answer": tr("Your answer"),
        "check": tr("Check"),
        "next": tr("Next question"),
        "right": tr("Right."),
        "wrong": tr("Not right. The answer is: {answer}", answer="{}"),
        "unforeseen": tr("Compare your working with the steps below."),
        "choose": tr("Choose one of the answers first."),
        "number": tr("Type one number and nothing else, such as 12, 0.85, 3/4 or 85%."),
        "comma": tr("Type one number with no comma, such as 1200 or 0.85."),
        "percent": tr("Did you mean a percentage? Then end it with %, as in 85%."),
        "noPercent": tr("Type the number without %."),
        "silent": tr(
            "Python is not answering. It may be busy. If the kernel has stopped or restarted, "
            "run this cell again."
        ),
    }
    return {"lesson": lesson, "topics": topics, "inARow": IN_A_ROW, "words": words}


def card(family: Family, rng: Random) -> dict[str, Any]:
    question = family.draw(rng)
    picture = question.picture()
    front: dict[str, Any] = {
        "text": question.text,
        "table": [[str(cell) for cell in row] for row in question.table],
        "picture": picture and f"data:image/png;base64,{b64encode(picture).decode()}",
    }
    if question.is_number:
        front |= {"decimals": question.decimals, "hint": _hint(question.decimals)}
    else:
        front["options"] = question.options(rng)
    plain = float if question.is_number else str
    back = {  # numbers are rounded, as in a paper's key
        "answer": plain(question.written(question.answer)),
        "tolerance": question.tolerance,
        "wrong": [[plain(question.written(x)), reply] for x, reply in question.wrong.items()],
        "written": question.written(question.answer),
        "steps": question.steps,
    }
    return {"front": front, "back": back}


def _hint(decimals: int) -> str:
    if not decimals:
        return tr("Type a whole number.")
    return ntr(
        "Type a number, to {n} decimal place.", "Type a number, to {n} decimal places.", decimals
    )


def deck(lesson: int) -> dict[str, Any]:
    """Return a quiz with its cards drawn ahead, for a page. They are the same at every export."""
    rng = Random(lesson)
    cards = {
        family.name: [card(family, rng) for _ in range(DRAWS_IN_A_PAGE)]
        for family in families_of(lesson)
    }
    note = tr(
        "This page has a few questions on each topic, and keeps no record. "
        "The notebook draws new ones, and remembers what you have mastered."
    )
    return {"outline": outline(lesson), "cards": cards, "note": note}
