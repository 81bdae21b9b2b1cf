"""Find a student's written answers in her notebook, with their pictures."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from knnlab.messages import tr
from knnteach.cells import Cell

PICTURE = re.compile(
    r"""!\[[^\]\n]{0,300}\]\(<?(?P<linked>[^)>\n"]+)[^)\n]{0,300}\)"""
    r"""|<img\b[^>]{0,300}?src=["'](?P<tagged>[^"'>]+)[^>]{0,300}>"""
)
DATA_URL = re.compile(r"data:image/(png|jpeg|gif|webp|bmp|svg\+xml);base64,[\w+/=\s]+")
IN_PLACE_OF_PICTURE = "[picture]"  # in the record, whatever the language
# Characters of data URLs. Only a student who shows one picture many times can pass this.
PICTURES_ROOM = 140_000_000
ELSEWHERE = ""  # stands for a question's name, for text that is under no question


@dataclass
class WrittenAnswer:
    """What a student wrote, and the numbers of the `cells` that hold it.

    `pictures` are data URLs, and `lost` names those not handed in.
    """

    text: str = ""
    pictures: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    cells: list[int] = field(default_factory=list)
    markdown: str = ""  # the text, with what came from code cells set as code

    def add(self, other: "WrittenAnswer") -> None:
        self.text = f"{self.text}\n\n{other.text}".strip()
        self.markdown = f"{self.markdown}\n\n{other.markdown}".strip()
        self.pictures += other.pictures
        self.lost += other.lost
        self.cells += other.cells


def find_answers(
    cells: list[Cell],
    handout: list[Cell],
    questions: Mapping[str, list[str]],
    files: Mapping[str, bytes],
) -> dict[str, WrittenAnswer]:
    """Gather what she added between each question and the handout's next cell.

    `questions` holds the ids of the cells that ask and answer each one, even if the handout no
    longer has them.
    """
    question_of = {cell: name for name, ids in questions.items() for cell in ids}
    answer_cells = {ids[-1] for ids in questions.values()}
    by_id = {cell.id: cell for cell in handout}
    # Some editors drop the ids or make new ones.
    by_first_line = {cell.text.partition("\n")[0]: cell for cell in handout if cell.text}
    answers = {name: WrittenAnswer() for name in [*questions, ELSEWHERE]}
    unsure: dict[str, WrittenAnswer] = {}
    question, room = ELSEWHERE, PICTURES_ROOM
    for cell in cells:
        original = by_id.get(cell.id) or by_first_line.get(cell.text.partition("\n")[0])
        if original or cell.id in question_of:
            question = question_of.get((original or cell).id, ELSEWHERE)
        if not question and cell.type == "code" and (original or not _is_all_comment(cell.text)):
            continue
        given = original.text.splitlines() if original else []
        lines = cell.text.splitlines()
        target = answers[question]
        if original and original.id not in answer_cells and not set(given) <= set(lines):
            # The cell's own text differs from the handout's, as in an older edition of the lab.
            # Only extra paragraphs can be hers, and they count only if she gave no other answer.
            text = "\n\n".join(cell.text.split("\n\n")[original.text.count("\n\n") + 1 :])
            target = unsure.setdefault(question, WrittenAnswer()) if question else target
        else:
            text = "\n".join(line for line in lines if not line or line not in given)
        found = _with_pictures(text.strip(), cell, files, room)
        room -= sum(map(len, found.pictures))
        target.add(found)
    for name, answer in unsure.items():
        if not answers[name].text:
            answers[name] = answer
    return answers


def _is_all_comment(code: str) -> bool:
    return all(line.lstrip().startswith("#") for line in code.splitlines() if line.strip())


def _with_pictures(text: str, cell: Cell, files: Mapping[str, bytes], room: int) -> WrittenAnswer:
    answer = WrittenAnswer(
        PICTURE.sub(IN_PLACE_OF_PICTURE, text), cells=[cell.number] if text else []
    )
    is_code = text and cell.type != "markdown"
    shown = PICTURE.sub(tr("[picture]"), text)
    answer.markdown = f"~~~~~~\n{shown}\n~~~~~~" if is_code else shown
    for match in PICTURE.finditer(text):
        address = (match["linked"] or match["tagged"]).strip()
        url = _data_url(address, cell, files) if room > 0 else ""
        if DATA_URL.fullmatch(url):
            answer.pictures.append(url)
            room -= len(url)
        else:
            answer.lost.append(address[:200])
    return answer


def _data_url(address: str, cell: Cell, files: Mapping[str, bytes]) -> str:
    """Return a picture that was pasted into the cell or handed in beside it, as a data URL."""
    if address.startswith("attachment:"):
        name = address.removeprefix("attachment:")
        pasted = cell.attachments.get(name) or cell.attachments.get(unquote(name))
        for kind, data in pasted.items() if isinstance(pasted, dict) else []:
            text = "".join(map(str, data)) if isinstance(data, list) else data
            return f"data:{kind};base64,{text}"
    name = unquote(address).replace("\\", "/").removeprefix("./")
    if name in files:
        return (
            f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode(files[name]).decode()}"
        )
    return address
