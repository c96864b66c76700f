"""Tell the header and the loans from the titles, remarks and totals around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from p2plib.errors import InputError
from p2plib.reading.cells import Cells, quoted

HEAD_ROWS = 200
FOOT_ROWS = 20
MAX_LINES_LISTED = 10

NUMBER = re.compile(r"[-+$€£]?\d[\d.,]*%?")
LETTER = re.compile(r"[^\W\d_]")
TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum(me)?|average|mean|count|gesamt|合计|总计)(\W|$)",
    re.IGNORECASE,
)


@dataclass
class Grid:
    """The rows below a header, with their line numbers and the lines set aside."""

    header: list[str]
    columns: list[Cells]
    lines: np.ndarray
    skipped: dict[int, str]
    separator: str | None = None

    def row(self, place: int) -> list[str]:
        """One row's cells."""
        return [column.values.iloc[column.codes[place]] for column in self.columns]


def filled(row: Sequence[str]) -> list[str]:
    """The cells that are not blank."""
    return [cell.strip() for cell in row if cell.strip()]


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The place of the first row that is about as full as the rows of loans."""
    sizes = np.array([len(filled(row)) for row in rows])
    if not sizes.any():
        raise InputError("The file is empty. Give a header and a row for each loan.")
    usual = np.percentile(sizes[sizes > 0], 75, method="higher")
    full = [place for place, size in enumerate(sizes) if size > usual / 2]
    full = [p for p in full if not rows[p][0].startswith("# ")] or full
    # A long title, or a row of group headings, may be as full as that.
    for place in full[:-1]:
        below = full[full.index(place) + 1]
        if _numbers(rows[below]):
            return place if not _numbers(rows[place]) else full[0]
        if sizes[place] >= usual and not _numbers(rows[place]):
            return place
    return full[0]


def _numbers(row: Sequence[str]) -> list[str]:
    return [cell for cell in filled(row) if NUMBER.fullmatch(cell)]


def require_header(row: Sequence[str], line: int) -> None:
    """Refuse a first row that is a loan. Years or 0, 1, 2 can be names."""
    numbers = _numbers(row)
    counting = len(numbers) > 1 and all(map(str.isdecimal, numbers))
    if counting and (np.diff(np.array(numbers, dtype=float)) == 1).all():
        return
    if len(numbers) > len(filled(row)) / 3:
        raise InputError(
            f"Line {line} should be the header, but it holds {quoted(numbers)}. "
            "Add a first line that names the columns."
        )


def is_remark(row: Sequence[str], n_columns: int) -> bool:
    """Whether a row is a sentence or a total, and not a loan with gaps."""
    cells = filled(row)
    if not cells or cells[0].startswith("# "):
        return True
    first = cells[0]
    if len(cells) == 1 and n_columns > 2:
        return not re.fullmatch(r"\S*\d\S*", first)
    is_phrase = LETTER.search(first) and re.search("[ :\uff1a]", first)
    is_short = len(row) < n_columns and len(cells) <= max(1, n_columns / 3)
    return bool(is_phrase and is_short or TOTAL.match(first) and len(cells) < n_columns)


def keep_loans(grid: Grid) -> None:
    """Move blank rows, remarks, repeated headers and totals to `grid.skipped`."""
    n_rows, n_columns = len(grid.lines), len(grid.columns)
    sparse = np.arange(n_rows)
    n_filled = np.zeros(n_rows, dtype=int)
    for column in grid.columns:
        n_filled += (column.values != "").to_numpy()[column.codes[sparse]]
        sparse, n_filled = sparse[n_filled < 2], n_filled[n_filled < 2]
    blank = sparse[n_filled == 0]
    grid.skipped |= dict.fromkeys(grid.lines[blank].tolist(), "")
    keep = np.ones(n_rows, dtype=bool)
    keep[blank] = False

    # A remark starts in the first column, where no loan has the same words.
    first = grid.columns[0]
    rare = (first.values != "") & (first.counts <= MAX_LINES_LISTED)
    lone = np.intersect1d(sparse, np.flatnonzero(first.rows_where(rare)))
    drop = [p for p in lone if n_columns > 2 and is_remark(grid.row(p), n_columns)]

    repeats = np.arange(n_rows)
    for name, column in zip(grid.header, grid.columns):
        if len(repeats):
            same = (column.values == name.strip()).to_numpy()
            repeats = repeats[same[column.codes[repeats]]]
    keep[repeats] = False
    for place in np.flatnonzero(keep)[::-1][:FOOT_ROWS]:
        if n_columns == 1 or not is_remark(grid.row(place), n_columns):
            break
        drop.append(place)

    for place in [*drop, *repeats]:
        grid.skipped[int(grid.lines[place])] = " ".join(filled(grid.row(place)))
    keep[drop] = False
    if not keep.all():
        grid.lines = grid.lines[keep]
        for place, column in enumerate(grid.columns):
            grid.columns[place] = column.take(keep)


def skipped_notes(skipped: dict[int, str]) -> list[str]:
    """A sentence for each of the first lines skipped, and a count of the others."""
    worded = sorted(line for line, text in skipped.items() if text)
    blank = sorted(line for line, text in skipped.items() if not text)
    notes = [
        f"Skipped line {line:,}, which is not a loan: {quoted([skipped[line]])}."
        for line in worded[:MAX_LINES_LISTED]
    ]
    for kind, lines in (("more such", worded[MAX_LINES_LISTED:]), ("blank", blank)):
        if lines:
            listed = ", ".join(map(str, lines[:MAX_LINES_LISTED]))
            more = ", ..." * (len(lines) > MAX_LINES_LISTED)
            noun = "lines" if len(lines) > 1 else "line"
            notes.append(f"Skipped {len(lines):,} {kind} {noun} ({listed}{more}).")
    return notes


def name_columns(grid: Grid) -> tuple[dict[str, Cells], list[str]]:
    """Hand over the columns, each under a name of its own, with notes on changes."""
    names = [" ".join(name.split()) for name in grid.header]
    columns: dict[str, Cells] = {}
    notes = []
    n_empty = 0
    for place, name in enumerate(names, start=1):
        cells = grid.columns.pop(0)
        if not name and (cells.values == "").all():
            n_empty += 1
            continue
        new_name, copy = name or f"column_{place}", 0
        while new_name in columns or (new_name != name and new_name in names):
            copy += 1
            new_name = f"{name or f'column_{place}'}.{copy}"
        if new_name != name:
            fault = f"repeats the name {name!r}" if name else "has no name"
            notes.append(f"Column {place} {fault}, so it is called {new_name!r}.")
        columns[new_name] = cells
    if n_empty:
        notes.append(f"Skipped {n_empty} column(s) with no name and no values.")
    return columns, notes
