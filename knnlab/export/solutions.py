"""The parts of a source notebook's cell that students must not get: solutions and definitions."""

import re

from knnlab.messages import tr

MARKER = re.compile(r"(?im)^[ \t]*#+ *(BEGIN|END) SOLUTION\b")
SOLUTION = re.compile(
    r"(?ims)^(?P<indent>[ \t]*)#+ *BEGIN SOLUTION\b[^\n]*\n(?P<code>.*?)"
    r"^[ \t]*#+ *END SOLUTION\b[^\n]*"
)
DEFINITION = re.compile(r"(?m)^(?:(\w+) *= *)?\w+\.define\(")
CHECK = re.compile(r"""\.check\(["'](\w+)""")


def has_solution(text: str) -> bool:
    return bool(SOLUTION.search(text))


def is_definition(text: str) -> bool:
    """Say whether a cell sets out an exercise's cases and typical mistakes."""
    return bool(DEFINITION.search(text))


def worked(text: str) -> str:
    """Return a cell with its solutions, but not their markers."""
    return SOLUTION.sub(lambda found: found["code"].rstrip("\n"), text)


def blanked(text: str, name: str = "") -> str:
    """Return a cell with `...` in place of each solution.

    A solution that assigns the answer leaves `name = ...`. Unless it is given, the name is the one
    that the cell checks, or else the first that the solution assigns.
    """
    name = name or "".join(CHECK.findall(text)[:1])
    your_answer, your_code = tr("your answer"), tr("your code")

    def blank(found: re.Match) -> str:
        assigned = re.findall(r"(?m)^(\w+) *(?::[^=\n]+)?=", found["code"])
        if name in assigned or (assigned and not name):
            return f"{name or assigned[0]} = ...  # {your_answer}"
        return f"{found['indent']}...  # {your_code}"

    return SOLUTION.sub(blank, text)
