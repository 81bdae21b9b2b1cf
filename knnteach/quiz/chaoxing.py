"""Write a bank as the workbook that Chaoxing (学习通) imports."""

from knnteach.quiz.drawing import Variant
from knnteach.sheets.writing import xlsx_bytes

HEADINGS = [
    "目录",
    "题目类型",
    "自定义题型",
    "大题题干",
    "小题题型",
    "小题题干",
    "正确答案",
    "答案解析",
]
HEADINGS += ["难易度", "知识点", "标签", "选项数", "选项A", "选项B", "选项C", "选项D"]
LONGEST_FOLDER = 50


def chaoxing_bytes(bank: list[list[Variant]]) -> bytes:
    """Return the questions that have no figure. All are choices, since it has no tolerance."""
    rows = [_row(one) for variants in bank for one in variants if not one.question.figure]
    return xlsx_bytes({"课程题库": [HEADINGS, *rows]})


def _row(variant: Variant) -> list[str]:
    question = variant.question
    names = [name.replace("/", "／")[:LONGEST_FOLDER] for name in variant.folders]
    # The brackets keep a table's rows apart even if its line breaks are lost.
    table = ["[ " + " | ".join(map(str, row)) + " ]" for row in question.table]
    cells = {
        "目录": "/".join(["", *names]),
        "题目类型": "单选题",
        "大题题干": "\n".join([question.text, *table]),
        "正确答案": variant.letter,
        "答案解析": "\n".join(question.steps),
        "难易度": "中",
        "选项数": str(len(variant.options)),
    }
    cells |= {f"选项{letter}": question.written(one) for letter, one in variant.lettered.items()}
    # The importer may read a cell as HTML, where < opens a tag.
    return [cells.get(heading, "").replace("<", "＜") for heading in HEADINGS]
