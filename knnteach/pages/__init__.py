"""The HTML pages: each student's marked report, the written answers, and the class's summary."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from knnlab.messages import about, listing, ntr, tr, with_detail
from knnteach.intake.files import describe_problem
from knnteach.intake.written import ELSEWHERE
from knnteach.resolve.notes import describe_amount
from knnteach.sheets.writing import marks_text
from knnteach.wording import describe

TEMPLATES = Environment(
    loader=PackageLoader(__name__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"marks": marks_text, "amount": describe_amount, "describe": describe}
TEMPLATES.filters |= {"describe_problem": describe_problem, "listing": listing}
TEMPLATES.globals |= {"tr": tr, "ntr": ntr, "about": about, "with_detail": with_detail}
TEMPLATES.globals["ELSEWHERE"] = ELSEWHERE


def render(template: str, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(values).encode(errors="replace")
