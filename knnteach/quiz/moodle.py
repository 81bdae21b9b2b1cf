"""Write a bank as Moodle XML, which question/format/xml/format.php reads."""

import html
from base64 import b64encode
from xml.etree.ElementTree import Element, SubElement, tostring

from knnlab.messages import tr
from knnteach.quiz.drawing import Variant

ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "{}$\\_)"} | {ord("\n"): "<br>"}
TABLE = '<table border="1" cellpadding="6" style="text-align:center">{}</table>'  # not a message
FIGURE = '<p><img src="@@PLUGINFILE@@/figure.png" alt="{}"></p>'  # not a message


def moodle_bytes(bank: list[list[Variant]]) -> bytes:
    """Return a bank with a category for each family, from which a quiz can draw at random."""
    quiz = Element("quiz")
    for variants in bank:
        names = [name.replace("/", "//") for name in variants[0].folders]
        path = "/".join(["$course$", "top", *names])
        _add_text(SubElement(quiz, "question", type="category"), "category", path)
        for number, variant in enumerate(variants, 1):
            _add_question(quiz, f"{variant.folders[-1]} {number:02}", variant)
    return tostring(quiz, "utf-8", xml_declaration=True)


def _add_question(quiz: Element, name: str, variant: Variant) -> None:
    question = variant.question
    node = SubElement(quiz, "question", type="numerical" if question.is_number else "multichoice")
    _add_text(node, "name", name)
    stem = _add_text(node, "questiontext", _stem(variant), format="html")
    if picture := question.picture():
        file = SubElement(stem, "file", name="figure.png", path="/", encoding="base64")
        file.text = b64encode(picture).decode()
    _add_text(node, "generalfeedback", _tagged("p", *question.steps), format="html")
    SubElement(node, "defaultgrade").text = str(variant.marks)
    if not question.is_number:
        SubElement(node, "single").text = "true"
        SubElement(node, "shuffleanswers").text = "true"
        SubElement(node, "answernumbering").text = "ABCD"
    # Moodle takes the first number that matches, so the right one leads.
    for value in [question.answer, *question.wrong] if question.is_number else variant.options:
        text = question.written(value) if question.is_number else _tagged("p", value)
        fraction = "100" if value == question.answer else "0"
        answer = _add_text(node, "answer", text, fraction=fraction)
        reply = _tagged("p", question.wrong[value]) if value in question.wrong else ""
        _add_text(answer, "feedback", reply, format="html")
        if question.is_number:
            SubElement(answer, "tolerance").text = question.written(question.tolerance)


def _stem(variant: Variant) -> str:
    question = variant.question
    parts = [_tagged("p", variant.prompt)]
    if question.table:
        rows = [_tagged("td" if n else "th", *row) for n, row in enumerate(question.table)]
        parts.append(TABLE.format("".join(f"<tr>{row}</tr>" for row in rows)))
    if question.figure:
        parts.append(FIGURE.format(html.escape(tr("The question's figure"))))
    if question.is_number:
        how = tr(
            "Type the number alone, as in 12 or 0.75: no fraction, % sign or full-width digits."
        )
        parts.append(_tagged("p", how))
    return "".join(parts)


def _tagged(tag: str, *texts: object) -> str:
    """Return each text as an element that Moodle shows just as it is written.

    It reads {...} and $$...$$, makes _____ the answer's box, and the (n) of sqrt(n) an emoticon.
    """
    escaped = [html.escape(str(text), quote=False).translate(ENTITIES) for text in texts]
    return "".join(f"<{tag}>{text}</{tag}>" for text in escaped)


def _add_text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element
