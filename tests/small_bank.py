"""Families whose answers a test knows, in place of the real bank."""

from knnlab.questions.question import Family, Question

REPLIES = {"<b>a</b>": "Not a.", "b": "Not b.", "c": "Not c."}
QUESTIONS = {
    "share": Question(
        "What share?", 0.85, dict.fromkeys([0.15, 0.2, 0.3], "That is the error."), ["17 / 20."], 2
    ),
    "count": Question(
        "How many?", -1200, dict.fromkeys([5, 6, 7], "No."), ["Count."], table=[["x"], [1]]
    ),
    "words": Question("Which <i>one</i>?", "this one", REPLIES, ["Think."]),
}
FAMILIES = [
    Family(name, name.title(), 4, 2, lambda rng, question=question: question)
    for name, question in QUESTIONS.items()
]
