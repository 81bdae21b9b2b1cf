"""Find the TeX formulas in Markdown, and turn them into MathML, which browsers draw."""

import html
import re
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element

# As in JupyterLab, formulas are found before Markdown is read, so that their _, * and | stay TeX.
FORMULA = re.compile(  # not a message
    r"""
      ^[ ]*(?P<fence>```+|~~~+) .*? (?:^[ ]*(?P=fence)|\Z)  # code holds no formulas
    | (?<!`)(?P<ticks>`+)(?!`) [^\n]*? (?P=ticks)
    | \\\$
    | \$\$ (?P<block>WITHIN_PARAGRAPH) \$\$
    | \\\\\[ (?P<bracketed>WITHIN_PARAGRAPH) \\\\\]
    | (?P<environment>\\begin\{(?P<name>[a-z]+\*?)\} WITHIN_PARAGRAPH \\end\{(?P=name)\})
    | \$ (?!\d[^$]*\$\d)  # "$5 or $6" is money
      (?P<inline>(?:\\.|[^\\$\n]|\n(?![ ]*\n))+) \$
    | \\\\\( (?P<parenthesised>WITHIN_PARAGRAPH) \\\\\)
    """.replace("WITHIN_PARAGRAPH", r"(?:(?!\n[ ]*\n).){1,5000}?"),
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def block_tex(found: re.Match[str]) -> str | None:
    """Return the TeX of a match that is a formula on a line of its own."""
    return found["block"] or found["bracketed"] or found["environment"]


def inline_tex(found: re.Match[str]) -> str | None:
    """Return the TeX of a match that is a formula within a sentence."""
    return found["inline"] or found["parenthesised"]


def mathml(tex: str, block: bool) -> str:
    """Return a formula as MathML. Raise ValueError if its TeX is faulty."""
    tex = tex.replace("{aligned}", "{align*}")  # the converter knows it by this name alone
    tex = re.sub(r"(?<!\\)%", r"\\%", tex)  # as a TeX comment, 87% would hide what follows it
    try:
        formula = convert_to_element(tex, display="block" if block else "inline")
    except Exception as error:  # its errors have no common base
        raise ValueError(tex) from error
    del formula.attrib["xmlns"]
    for part in formula.iter():
        _mend(part)
    return ElementTree.tostring(formula, encoding="unicode", method="html")


def _mend(part: ElementTree.Element) -> None:
    """Make one element of the converter's look in a browser as it does in TeX."""
    text = part.text = html.unescape(part.text or "")  # it holds symbols as character references
    if part.tag == "mtext":  # an operator between two of these would get no space
        part.tag = "mi"
        part.attrib.setdefault("mathvariant", "normal")
    elif part.tag in ("mi", "mo") and re.fullmatch(r"\\?[A-Za-z]{2,}", text):  # such as \arg
        part.tag, part.text = "mo", text.removeprefix("\\")
        part.attrib |= {"lspace": "0.1em", "rspace": "0.17em"}
    elif part.tag == "mo" and text in ("|", "‖"):
        part.attrib |= {"lspace": "0", "rspace": "0"}
