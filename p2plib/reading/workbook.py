"""Read one sheet of a workbook into a grid of cells."""

import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook

from p2plib.errors import InputError
from p2plib.reading.cells import Cells, quoted
from p2plib.reading.layout import HEAD_ROWS, Grid, filled, find_header, require_header
from p2plib.reading.limits import require_shape, require_within

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_workbook(path: Path, sheet: str | None) -> tuple[Grid, list[str]]:
    """Read the sheet named, or else the one that is clearly the table of loans."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        require_within("bytes of workbook", size)
    with CalamineWorkbook.from_path(path) as workbook:
        names = workbook.sheet_names
        if sheet is not None and sheet not in names:
            raise InputError(f"There is no sheet {sheet!r}. Choose from {names}.")
        sheets = [workbook.get_sheet_by_name(n) for n in names if sheet in (None, n)]
    chosen = max(sheets, key=lambda s: s.height * s.width)
    rivals = [s.name for s in sheets if _is_rival(s, chosen)]
    if len(rivals) > 1:
        raise InputError(
            f"The sheets {quoted(rivals)} could each hold the loans. "
            "Choose one with --sheet NAME (sheet= in Python)."
        )
    others = [name for name in names if name != chosen.name]
    notes = [f"Read the sheet {chosen.name!r}, not {quoted(others)}."] if others else []

    require_shape(chosen.height - 1, chosen.width)
    rows = chosen.to_python(skip_empty_area=False)
    head = [list(map(_as_text, row)) for row in rows[:HEAD_ROWS]]
    n_titles = find_header(head)
    require_header(head[n_titles], n_titles + 1)
    body = rows[n_titles + 1 :]
    columns = [
        Cells.from_arrow(pa.array([_as_text(row[place]) for row in body], "string"))
        for place in range(len(head[0]))
    ]
    skipped = {p + 1: " ".join(filled(row)) for p, row in enumerate(head[:n_titles])}
    lines = n_titles + 2 + np.arange(len(body))
    return Grid(head[n_titles], columns, lines, skipped), notes


def _is_rival(sheet: CalamineSheet, largest: CalamineSheet) -> bool:
    """Notes and summaries are much smaller than the table, and of another width."""
    large = sheet.height * sheet.width > largest.height * largest.width / 2
    return sheet.height > 1 and (large or sheet.width == largest.width > 3)


def _as_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    # A fourth decimal shows that the point in 1.234 does not mark thousands.
    return text + "0" if text[-4:-3] == "." else text
