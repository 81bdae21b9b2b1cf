"""Write into cells of the teacher's own .xlsx workbook, and leave the rest as he made it."""

import io
import re
import warnings
from collections.abc import Mapping
from copy import copy
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.packaging.custom import StringProperty
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

from knnlab.messages import tr
from knnlab.messages.width import text_width
from knnteach.sheets.writing import Value

Place = tuple[int, int]  # a row and a column, from 0
# The parts of a file that openpyxl drops, or rebuilds from what little of them it reads.
FRAGILE = re.compile(
    r"xl/(drawings/drawing|ctrlProps|embeddings|slicers|threadedC|richData|cellim)"
)


def address(place: Place) -> str:
    return f"{get_column_letter(place[1] + 1)}{place[0] + 1}"


class OwnWorkbook:
    """His workbook, with `notes` on what saving it will change."""

    def __init__(self, path: Path) -> None:
        self.notes = []
        with warnings.catch_warnings(record=True) as dropped:
            warnings.simplefilter("always")
            self._book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), rich_text=True)
        with ZipFile(path) as parts:
            is_fragile = any(map(FRAGILE.match, parts.namelist()))
        if is_fragile or any(re.search("removed|lost", str(one.message)) for one in dropped):
            self.notes.append(
                tr(
                    "{name} has charts, pictures, shapes, controls or newer Excel features. They "
                    "may be changed or missing in the gradebook, so compare the two.",
                    name=path.name,
                )
            )
        if any(self.locked(tab.title) for tab in self._book.worksheets):
            self.notes.append(
                tr("Any formulas look empty until you open the gradebook and enable editing.")
            )

    def has_digest(self, digest: str) -> bool:
        return f"knnlab-{digest}" in self._book.custom_doc_props.names

    def keep_digest(self, digest: str) -> None:
        """Note a digest of cells that we filled among the file's properties, which Excel keeps."""
        if not self.has_digest(digest):
            self._book.custom_doc_props.append(StringProperty(f"knnlab-{digest}", "filled"))

    def chosen_heading(self, ours: str, given: str | None) -> str | None:
        """Return the heading of his that takes the place of one of ours, and note it for later."""
        properties, name = self._book.custom_doc_props, f"knnlab-column-{ours}"
        if name in properties.names:
            given = given or properties[name].value
            del properties[name]
        if given:
            properties.append(StringProperty(name, given))
        return given

    def locked(self, tab: str) -> dict[Place, str]:
        """Return the cells that can take no value: formulas, and those that a merge covers."""
        return {
            (cell.row - 1, cell.column - 1): str(getattr(cell.value, "text", cell.value) or "")
            for cell in list(self._book[tab]._cells.values())
            if cell.data_type == "f" or isinstance(cell, openpyxl.cell.MergedCell)
        }

    def fill(self, tab: str, values: Mapping[Place, Value], width: int) -> None:
        """Write the values. A column past his `width` takes the style of his last one."""
        sheet = self._book[tab]
        for (row, column), value in values.items():
            cell = sheet.cell(row + 1, column + 1)
            if isinstance(value, str):
                cell.value = ILLEGAL_CHARACTERS_RE.sub("", value) or None
                cell.data_type = "s"  # even if it starts with =
            else:
                cell.value = value
            if column >= width and not cell.has_style:
                cell._style = copy(sheet.cell(row + 1, width)._style)
                cell.number_format = "General"
        if sheet.print_area:  # if it reached his last column, it takes in the new ones
            last = max([width, *(column + 1 for _, column in values)])
            old, new = (f":${get_column_letter(column)}$" for column in (width, last))
            sheet.print_area = sheet.print_area.replace(old, new)
        # One entry may set several columns, and Excel refuses a file in which two overlap.
        last_set = max((one.max or 0 for one in sheet.column_dimensions.values()), default=0)
        for (_, column), value in values.items():
            if column >= max(width, last_set):
                size = sheet.column_dimensions[get_column_letter(column + 1)]
                size.width = max(size.width, min(text_width(str(value)) + 2, 60))

    def as_bytes(self) -> bytes:
        """Return the file. It holds no time of saving, so the same cells give the same bytes."""
        dated, undated = io.BytesIO(), io.BytesIO()
        ExcelWriter(self._book, ZipFile(dated, "w")).save()
        with ZipFile(dated) as parts, ZipFile(undated, "w") as file:
            for name in parts.namelist():
                file.writestr(ZipInfo(name), parts.read(name), ZIP_DEFLATED)
        return undated.getvalue()
