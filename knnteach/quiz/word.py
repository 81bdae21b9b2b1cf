"""A Word document that looks like an exam paper, with a style for each kind of paragraph."""

import io
from collections.abc import Sequence
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt
from docx.text.paragraph import Paragraph

from knnlab.messages import tr
from knnlab.messages.width import text_width

TEXT_WIDTH = Cm(17)
CENTRED = {"alignment": WD_ALIGN_PARAGRAPH.CENTER}
KEPT = {"keep_with_next": True, "keep_together": True}  # so that no page ends within a question
INDENTED = {**KEPT, "left_indent": Cm(0.9)}
HANGING = {**KEPT, "left_indent": Cm(1.6), "first_line_indent": Cm(-0.7)}
STYLES: dict[str, dict[str, Any]] = {  # not a message
    "Normal": {"space_after": Pt(4), "line_spacing": 1.1},
    "Title": {**CENTRED, "space_after": Pt(6)},
    "Subtitle": {**CENTRED, "space_after": Pt(12)},
    "Heading 1": {"space_before": Pt(16), "space_after": Pt(2)},
    "Footer": CENTRED,
    "Blanks": {**CENTRED, "space_before": Pt(18), "space_after": Pt(12)},
    "Question": {**INDENTED, "first_line_indent": Cm(-0.9), "space_before": Pt(12)},
    "Cell": {**KEPT, **CENTRED, "space_before": Pt(1), "space_after": Pt(1)},
    "Gap": {**KEPT, "space_after": Pt(0), "line_spacing": Pt(6)},
    "Option": {**HANGING, "space_after": Pt(2)},
    "Working": {**INDENTED, "keep_with_next": False},
    "Solution": INDENTED,
    "Step": {**HANGING, "space_after": Pt(2)},
}
HEADING_SIZES = {"Title": Pt(18), "Heading 1": Pt(12)}  # not a message


def new_document(title: str, version: str) -> Document:
    """Return an A4 document with its title and page numbers, and no trace of its template."""
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = Cm(2)
    _set_styles(document)

    package = document.part.package
    package.part_related_by(RELATIONSHIP_TYPE.CORE_PROPERTIES).element.clear()
    for name, link in list(package.rels.items()):
        if link.reltype in (RELATIONSHIP_TYPE.EXTENDED_PROPERTIES, RELATIONSHIP_TYPE.THUMBNAIL):
            del package.rels[name]

    footer = page.footer.paragraphs[0]
    fields = {"page": "|PAGE|", "pages": "|NUMPAGES|"}
    words = tr("Version {version}, page {page} of {pages}", version=version, **fields)
    for part in words.split("|"):
        if f"|{part}|" in fields.values():
            field = OxmlElement("w:fldSimple", {qn("w:instr"): part})
            field.append(footer.add_run("1").element)  # until Word counts the pages
            footer._p.append(field)
        else:
            footer.add_run(part)
    add_paragraph(document, title, "Title")
    return document


def _set_styles(document: Document) -> None:
    styles = document.styles
    for name, layout in STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        for ornament in styles[name].element.xpath("w:rPr/*|w:pPr/w:pBdr"):
            ornament.getparent().remove(ornament)
        for setting, value in layout.items():
            setattr(styles[name].paragraph_format, setting, value)
    for name, size in HEADING_SIZES.items():
        styles[name].font.size, styles[name].font.bold = size, True
    styles["Working"].paragraph_format.tab_stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    styles["Normal"].font.name = "Times New Roman"  # not a message
    styles["Normal"].element.rPr.rFonts.set(qn("w:eastAsia"), "宋体")
    # The template's East Asian language is Japanese, whose fonts lack many Chinese characters.
    for part in styles, document.settings:
        for language in part.element.xpath(".//w:lang|.//w:themeFontLang"):
            language.set(qn("w:eastAsia"), "zh-CN")


def add_paragraph(document: Document, text: str, style: str) -> Paragraph:
    """Add a paragraph. Styles are set by their ids, since a look-up by name is slow."""
    paragraph = document.add_paragraph(text)
    paragraph._p.style = style
    return paragraph


def add_table(document: Document, rows: Sequence[Sequence[Any]]) -> None:
    """Add a ruled table under a bold heading, no wider than its text needs or the page allows."""
    columns = list(zip(*rows, strict=True))
    widths = [Cm(0.7 + 0.2 * max(text_width(str(cell)) for cell in column)) for column in columns]
    shrink = min(1, TEXT_WIDTH / sum(widths))
    table = document.add_table(len(rows), len(columns), "Table Grid")  # not a message
    table.alignment = WD_TABLE_ALIGNMENT.CENTER
    for column, values, width in zip(table.columns, columns, widths, strict=True):
        column.width = int(width * shrink)
        for n, (cell, value) in enumerate(zip(column.cells, values, strict=True)):
            cell.width = column.width
            [paragraph] = cell.paragraphs
            paragraph._p.style = "Cell"
            paragraph.paragraph_format.keep_with_next = True  # LibreOffice ignores the style's
            paragraph.add_run(str(value)).bold = n == 0 or None
    add_paragraph(document, "", "Gap")


def docx_bytes(document: Document) -> bytes:
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
