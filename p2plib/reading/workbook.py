"""Read one sheet of a workbook into a grid of cells."""

import fnmatch
import io
import re
import zipfile
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook

from p2plib.errors import InputError
from p2plib.reading.cells import Cells, as_text, quoted
from p2plib.reading.layout import HEAD_ROWS, Grid, filled, find_header, require_header
from p2plib.reading.limits import require_shape, require_within

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')


def read_workbook(path: Path, sheet: str | None) -> Grid:
    """Read the sheet named, or else the one that is clearly the table of loans."""
    if zipfile.is_zipfile(path):
        _require_modest_size(path)
    with CalamineWorkbook.from_path(path) as workbook:
        names = workbook.sheet_names
        if sheet is not None and sheet not in names:
            raise InputError(f"There is no sheet {sheet!r}. Choose from {names}.")
        sheets = [
            workbook.get_sheet_by_name(n, load_merged_cells=False)
            for n in names
            if sheet in (None, n)
        ]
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
    head = [list(map(as_text, row)) for row in rows[:HEAD_ROWS]]
    n_titles = find_header(head)
    require_header(head[n_titles], n_titles + 1)
    body = rows[n_titles + 1 :]
    columns = [_column([row[place] for row in body]) for place in range(len(head[0]))]
    skipped = {p + 1: " ".join(filled(row)) for p, row in enumerate(head[:n_titles])}
    lines = n_titles + 2 + np.arange(len(body))
    return Grid(head[n_titles], columns, lines, skipped, notes=notes)


def _is_rival(sheet: CalamineSheet, largest: CalamineSheet) -> bool:
    """Notes and summaries are much smaller than the table, and of another width."""
    large = sheet.height * sheet.width > largest.height * largest.width / 2
    return sheet.height > 1 and (large or sheet.width == largest.width > 3)


def _column(values: Sequence[object]) -> Cells:
    codes, distinct = pd.factorize(np.array(values, dtype=object))
    cells = Cells.from_series(pd.Series(distinct, dtype=object))
    return Cells(cells.values, cells.codes[codes])


def _require_modest_size(path: Path) -> None:
    """Refuse from what the workbook declares, since loading a sheet fills its range."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        require_within("bytes of workbook", size)
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            with archive.open(name) as member:
                corners = LAST_CELL.findall(member.read(io.DEFAULT_BUFFER_SIZE))
            for letters, n_rows in corners:
                n_columns = reduce(lambda n, c: 26 * n + c - ord("A") + 1, letters, 0)
                require_within("cells of a sheet", int(n_rows) * n_columns)
