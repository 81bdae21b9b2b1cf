"""The cells of a source notebook: their tags, their Python, and errors that name the cell."""

import ast
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

from knnlab.export.solutions import is_definition
from knnlab.messages import sentences, tr

TAG = re.compile(r"<!-- *(\w+) *(?:[:：] *(.*?))? *-->\n?")
FENCE = re.compile(r"(?ms)^```(?:python)?\n(.*?)^```")
Declaration = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom


@dataclass(eq=False)
class SourceCell:
    path: Path
    number: int
    id: str
    stored: dict

    @cached_property
    def text(self) -> str:
        return "".join(self.stored["source"]).replace("\r\n", "\n")

    @property
    def is_code(self) -> bool:
        return self.stored["cell_type"] == "code"

    @cached_property
    def tags(self) -> dict[str, str]:
        """The comments such as <!-- exercise: name --> in a Markdown cell."""
        found = [] if self.is_code else TAG.findall(self.text)
        tags = {tag.lower(): value for tag, value in found}
        if len(tags) < len(found):
            raise self.fault(tr("It has the same tag twice. Give each part a cell of its own."))
        return tags

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """The cell's Python. In Markdown, only a fenced definition counts."""
        blocks = [self.text] if self.is_code else filter(is_definition, FENCE.findall(self.text))
        try:
            return python_in("\n".join(blocks))
        except SyntaxError as error:
            raise self.fault(
                tr(
                    "It is not valid Python: {problem}, at line {n}.",
                    problem=error.msg,
                    n=error.lineno,
                )
            ) from None

    def calls(self, *functions: str) -> list[ast.Call]:
        """Return the calls of functions or methods with these names."""
        nodes = [node for step in self.statements for node in ast.walk(step)]
        return [
            node
            for node in nodes
            if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in functions
        ]

    def binds(self, name: str) -> bool:
        """Say whether the cell defines or assigns a name, outside any function."""
        return any(_binds(step, name) for step in self.statements)

    def fault(self, problem: str) -> ValueError:
        lines = [line for line in TAG.sub("", self.text).splitlines() if line.strip("<!- ")]
        start = "".join(lines[:1]).strip()[:50]
        place = tr(
            'Look at {file}, cell {n} ("{start}").', file=self.path.name, n=self.number, start=start
        )
        return ValueError(sentences(place, problem))


def cells_of(path: Path) -> list[SourceCell]:
    try:
        cells, ids = [], set[str]()
        for number, stored in enumerate(json.loads(path.read_bytes())["cells"], 1):
            given = stored.get("id")
            cells.append(SourceCell(path, number, str(given or f"cell-{number}"), stored))
            if cells[-1].id in ids:
                cells[-1].id = f"cell-{number}"
            ids.add(cells[-1].id)
            _ = cells[-1].text, cells[-1].is_code
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError(
            tr("{path} is damaged, or is not a Jupyter notebook.", path=path)
        ) from None
    return cells


def python_in(text: str) -> list[ast.stmt]:
    """Return the statements of a code cell, without its magics."""
    tree = ast.parse(TransformerManager().transform_cell(text))
    return [step for step in tree.body if "get_ipython" not in names_in(step)]


def names_in(node: ast.AST) -> set[str]:
    return {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}


def first_text(call: ast.Call) -> str:
    """Return a call's first argument, if that is written as a string."""
    first = [*call.args, *(keyword.value for keyword in call.keywords), None][0]
    return first.value if isinstance(first, ast.Constant) and isinstance(first.value, str) else ""


def _binds(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name == name
    if isinstance(node, ast.Name):
        return node.id == name and isinstance(node.ctx, ast.Store)
    return any(_binds(child, name) for child in ast.iter_child_nodes(node))
