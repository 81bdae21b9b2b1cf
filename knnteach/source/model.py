"""What a source holds, and the notebook that students get from it."""

import ast
import hashlib
import io
import re
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from knnlab.export.solutions import blanked
from knnlab.messages import tr
from knnlab.messages.language import ENGLISH, current_language, speaking
from knnteach.source.cells import SourceCell, names_in
from knnteach.source.rubrics import Rubric
from knnteach.source.translation import with_language_set

COMMENT = re.compile(r"(?s) *<!--.*?-->")
TOTAL = re.compile(r"\{\{ *(\w+_marks) *\}\}")
LOOKS_LIKE_TOTAL = re.compile(r"[{｛]{2} *[^\W\d][\w -]*[}｝]{2}|[{｛]+ *\w+_marks? *[}｝]*")
CODE_OR_MATHS = re.compile(
    r"(?ms)(`+|~~~|\$\$?).+?\1|\\begin\{.*\\end\{|\\[(\[].*?\\[)\]]|<code>.*?</code>|^ {4}[^\n]*"
)


@dataclass
class Task:
    """An exercise. A lesson's task has no heading, so its title is its name and it has no marks."""

    name: str
    title: str
    marks: float
    bans: list[str]
    text: SourceCell
    solution: SourceCell
    definition: SourceCell

    @property
    def code(self) -> str:
        return self.solution.text


@dataclass
class WrittenQuestion:
    """A written question. `cells` holds the ids of the cell that asks and the one that answers."""

    title: str
    marks: float
    cells: list[str]
    model_answer: str
    rubric: Rubric


@dataclass
class LabStatement:
    """The statement `variable = Lab(name, student_id)`, or `Practice(name)`."""

    cell: SourceCell
    statement: ast.Assign
    call: ast.Call

    @property
    def variable(self) -> str:
        return ast.unparse(self.statement.targets[0])

    @property
    def is_practice(self) -> bool:
        return ast.unparse(self.call.func).endswith("Practice")

    def for_students(self, checks: str) -> str:
        """Return the cell's text with the id left empty, and the checks' file named if given."""
        text = self.cell.text
        if self.is_practice:
            return text
        given = [*self.call.args, *(keyword.value for keyword in self.call.keywords)][1:2]
        student = given[0].id if given and isinstance(given[0], ast.Name) else ""
        typed = rf"""(?m)^({student} *= *)(?:"[^"\n]*"|'[^'\n]*'|\d+)"""
        text, n_typed = re.subn(typed, r'\1""', text)
        call = re.search(rf"""\bLab\([^\n]*?, *(?:\w+ *= *)?{student} *(?=\))""", text)
        if not (student and n_typed and call):
            raise self.cell.fault(
                tr(
                    'It must have the lines student_id = "example" and lab = Lab("name", '
                    "student_id)."
                )
            )
        if checks:
            return f'{text[: call.end()]}, checks="{checks}"{text[call.end() :]}'
        return text


@dataclass(eq=False)
class Source:
    """One lab. `files` holds its data files, by their paths from the notebook's folder.

    `editions` holds it in each language, for its words alone. Marks come from the source itself.
    """

    name: str
    path: Path
    cells: list[SourceCell]
    setup: LabStatement
    tasks: dict[str, Task]
    questions: dict[str, WrittenQuestion]
    files: dict[str, Path]
    language: str = ENGLISH
    editions: dict[str, "Source"] = field(default_factory=dict, repr=False)

    @property
    def translated(self) -> "Source":
        """The edition in the current language."""
        return self.editions[current_language()]

    @property
    def title(self) -> str:
        texts = "\n".join(cell.text for cell in self.cells if not cell.is_code)
        return next(iter(re.findall(r"(?m)^# +(.+)", texts)), self.name)

    @property
    def max_score(self) -> float:
        return _sum(task.marks for task in self.tasks.values())

    @property
    def max_total(self) -> float:
        return _sum([self.max_score, *(one.marks for one in self.questions.values())])

    @property
    def fingerprint(self) -> str:
        """Changes whenever a cell's text or a data file does, apart from model answers."""
        cells = [cell for cell in self.cells if "answer" not in cell.tags]
        parts = [cell.text.encode(errors="replace") for cell in cells]
        parts += [path.read_bytes() for path in self.files.values()]
        return hashlib.sha256(b"\0".join(parts)).hexdigest()

    def program(self) -> list[str]:
        """Return the statements that define the right answers."""
        last = max((task.solution.number for task in self.tasks.values()), default=0)
        hidden = [task.definition for task in self.tasks.values()]
        return [
            ast.unparse(step)
            for cell in self.cells[:last]
            if cell not in hidden
            for step in cell.statements
            if self.setup.variable not in names_in(step)
        ]

    def handout(self, checks: str = "") -> dict:
        """Return the students' notebook: no solutions, cases, model answers or outputs."""
        hidden = [task.definition for task in self.tasks.values()]
        cells = [
            self._for_students(cell, checks)
            for cell in self.cells
            if cell not in hidden and "instructor" not in cell.tags
        ]
        metadata = {  # not a message
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        }
        return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}

    def _for_students(self, cell: SourceCell, checks: str) -> dict:
        tags = cell.stored.get("metadata", {}).get("tags")
        copy = {"cell_type": cell.stored["cell_type"], "id": cell.id, "metadata": {}}
        if tags:
            copy["metadata"] = {"tags": tags}
        if cell.is_code:
            copy |= {"execution_count": None, "outputs": []}
            text = self.setup.for_students(checks) if cell is self.setup.cell else cell.text
            names = [name for name, task in self.tasks.items() if task.solution is cell]
            with speaking(self.language):
                text = blanked(text, *names)
                text = with_language_set(text) if cell is self.setup.cell else text
        elif "answer" in cell.tags:
            with speaking(self.language):
                text = tr(
                    "*Replace this line with your answer to question {n}.*", n=cell.tags["answer"]
                )
        else:
            text = COMMENT.sub("", cell.text).strip()
            text = TOTAL.sub(lambda found: self._total(cell, found[1]), text)
            if slip := LOOKS_LIKE_TOTAL.search(CODE_OR_MATHS.sub("", text)):
                self._total(cell, slip[0])  # refuses it
            if attachments := cell.stored.get("attachments"):
                copy["attachments"] = attachments
        return {**copy, "source": text.splitlines(keepends=True)}

    def _total(self, cell: SourceCell, name: str) -> str:
        totals = {
            "total_marks": self.max_total,
            "exercise_marks": self.max_score,
            "question_marks": self.max_total - self.max_score,
        }
        if name not in totals:
            known = ", ".join("{{" + one + "}}" for one in totals)
            raise cell.fault(
                tr(
                    "It asks for {name}. The totals are {known}. Put code in backticks.",
                    name=name,
                    known=known,
                )
            )
        return f"{totals[name]:g}"


def stand_ins(program: list[str]) -> dict[str, Any]:
    """Run a source's `program`, and return its variables. The right answers are among them."""
    names: dict[str, Any] = {"__name__": "solutions"}
    for statement in program:
        # A statement that needs a student's own results fails, and no function depends on it.
        with suppress(Exception), redirect_stdout(io.StringIO()):
            exec(statement, names)
    return names


def _sum(marks: Any) -> float:
    total = round(sum(marks), 6)
    return int(total) if total == int(total) else total
