"""What a notebook shows: a lesson's quiz, and the table of what has been mastered."""

from random import Random
from typing import Any

import traitlets
from anywidget import AnyWidget
from IPython.display import display
from jinja2 import Environment, FileSystemLoader

from knnlab.explorers.base import PADDING
from knnlab.messages import tr
from knnlab.questions import LESSONS, QUIZ_METADATA, cards
from knnlab.questions.progress import Progress

TEMPLATES = Environment(loader=FileSystemLoader(cards.WEB), autoescape=True, trim_blocks=True)
TEMPLATES.globals["tr"] = tr


class Quiz(AnyWidget):
    """Deals cards to web/widget.js, and holds each one's back until that is asked for."""

    _esm = cards.SCRIPT + (cards.WEB / "widget.js").read_text("utf-8")
    _css = cards.STYLE
    outline = traitlets.Dict().tag(sync=True)

    def __init__(self, lesson: int) -> None:
        self.families = {family.name: family for family in cards.families_of(lesson)}
        self.lesson, self.progress = int(lesson), Progress()
        self.backs: list[dict[str, Any]] = []
        super().__init__(outline=cards.outline(self.lesson))
        self.on_msg(lambda _, request, buffers: self.send(self.reply(request), PADDING))

    def __repr__(self) -> str:
        return tr("A quiz on lesson {n}. Run this cell in JupyterLab to take it.", n=self.lesson)

    def reply(self, request: dict[str, Any]) -> dict[str, Any]:
        """Answer the browser. Each reply has the record afresh, as another quiz may change it."""
        reply = {"id": request["id"]}
        match request:
            case {"draw": name}:
                card = cards.card(self.families[name], Random())
                reply |= {"front": card["front"], "number": len(self.backs)}
                self.backs.append(card["back"])
            case {"turn": number}:
                reply["back"] = self.backs[number]
            case {"record": name, "streak": streak}:
                self.progress.record(name, streak)
        reply["streaks"], reply["note"] = self.progress.read()
        return reply

    def _ipython_display_(self) -> None:
        """Show the widget, then words that stand in for it where there is no kernel."""
        live, _ = self._repr_mimebundle_() or ({}, {})
        stand_in = TEMPLATES.get_template("stand-in.html").render(words=repr(self))
        saved = {"text/html": stand_in, "text/plain": repr(self)}
        for output in {**live, "text/plain": ""}, saved:
            display(output, metadata={QUIZ_METADATA: self.lesson}, raw=True)


class Mastery:
    """The record as it was when the cell was run."""

    def __init__(self) -> None:
        streaks, self.note = Progress().read()
        self.begun = bool(streaks)
        self.lessons = {
            lesson: [
                (tr(family.title), streaks.get(family.name, 0) >= cards.IN_A_ROW)
                for family in cards.families_of(lesson)
            ]
            for lesson in LESSONS
        }

    def __repr__(self) -> str:
        if not self.begun:
            return self.note or tr("No quiz has been answered in this folder yet.")
        mastered = [done for topics in self.lessons.values() for _, done in topics]
        return tr("Topics mastered: {n} of {total}.", n=sum(mastered), total=len(mastered))

    def _repr_html_(self) -> str:
        template = TEMPLATES.get_template("mastery.html")
        return template.render(mastery=self, summary=repr(self), rule=cards.rule())
