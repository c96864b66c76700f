"""Read one sheet of a workbook into cells."""

import zipfile
from typing import IO

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook
from python_calamine import SheetVisibleEnum as Visibility

from p2plib.errors import InputError, quoted
from p2plib.reading.cells import as_cells, as_text
from p2plib.reading.layout import HEAD_ROWS, RawTable, filled, find_header
from p2plib.reading.limits import require_shape, require_within


def read_workbook(file: IO[bytes], sheet: str | None) -> RawTable:
    """Read the sheet named, or else the visible one that is clearly the loans."""
    members = zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []
    require_within("bytes of workbook", sum(member.file_size for member in members))
    # Calamine cannot tell the merged cells of this format.
    is_open_document = any(member.filename == "content.xml" for member in members)
    file.seek(0)
    with CalamineWorkbook.from_filelike(file) as workbook:
        names, about = workbook.sheet_names, workbook.sheets_metadata
        visible = [s.name for s in about if s.visible == Visibility.Visible]
        if sheet is not None and sheet not in names:
            raise InputError(f"There is no sheet {sheet!r}. Choose from {names}.")
        wanted = (visible or names) if sheet is None else [sheet]
        sheets = [_load(workbook, name, not is_open_document) for name in wanted]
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
    rows = [list(map(as_text, row)) for row in chosen.to_python(skip_empty_area=False)]
    cells = np.array(rows, dtype=object, ndmin=2)
    merged = [] if is_open_document else chosen.merged_cell_ranges
    for (top, left), (bottom, _) in merged:
        area = cells[top : bottom + 1, left : left + 1]
        area[:] = area[:1]
    head = cells[:HEAD_ROWS].tolist()
    n_titles = find_header(head)
    if n_merged := sum(top > n_titles for (top, _), _ in merged):
        notes.append(f"{n_merged:,} merged cell(s) are filled down their first column.")
    columns = list(map(as_cells, cells[n_titles + 1 :].T))
    skipped = {p + 1: " ".join(filled(row)) for p, row in enumerate(head[:n_titles])}
    lines = np.arange(n_titles + 1, len(cells)) + 1
    return RawTable(head[n_titles], columns, lines, skipped, notes)


def _load(workbook: CalamineWorkbook, name: str, merged: bool) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=merged)
    except CalamineError as error:
        if "limit" not in str(error):
            raise
        raise InputError(
            f"The sheet {name!r} is too large. {error}. Delete any stray cell far "
            "from the table, or save the sheet as CSV."
        ) from error


def _is_rival(sheet: CalamineSheet, largest: CalamineSheet) -> bool:
    """Notes and summaries are much smaller than the table, and of another width."""
    large = sheet.height * sheet.width > largest.height * largest.width / 2
    return sheet.height > 1 and (large or sheet.width == largest.width > 3)
