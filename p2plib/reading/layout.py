"""Tell the header and the loans from the titles, remarks and totals around them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from p2plib.errors import InputError
from p2plib.reading.cells import Cells, is_among, matches, quoted
from p2plib.reading.numbers import UNIT

HEAD_ROWS = 200
FOOT_ROWS = 20
MAX_REMARK_CELLS = 5
MAX_REPEATS = 10
MAX_LINES_LISTED = 10

NUMBER = re.compile(r"[-+$€£]?\d[\d.,]*%?")
LETTER = re.compile(r"[^\W\d_]")
TOTAL = (
    "(?i:((grand |sub-?)?totals?|(gesamt)?summe|sum|gesamt|合计|总计|小计)"
    "[ :\N{FULLWIDTH COLON}]*([(].*[)])?)"
)
# These can also be levels, so they mark a summary only at the foot of the table.
AVERAGE = "(?i:(average|mean|median|count|durchschnitt|平均值?)[ :]*)"
UNIT_OR_RULE = re.compile(rf"[-=]+|[(\[].*[)\]]|{UNIT}", re.IGNORECASE)


@dataclass
class Grid:
    """The rows below a header, with their line numbers and the lines set aside."""

    header: list[str]
    columns: list[Cells]
    lines: np.ndarray
    skipped: dict[int, str]
    separator: str | None = None
    notes: list[str] = field(default_factory=list)

    def row(self, place: int) -> list[str]:
        """One row's cells."""
        return [c.values[int(c.codes[place])].as_py() for c in self.columns]


def filled(row: Sequence[str]) -> list[str]:
    """The cells that are not blank."""
    return list(filter(None, map(str.strip, row)))


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The place of the fullest row of words above the first row of loans."""
    sizes = np.array([len(filled(row)) for row in rows])
    if not sizes.any():
        raise InputError("The file is empty. Give a header and a row for each loan.")
    usual = np.percentile(sizes[sizes > 0], 75, method="higher")
    full = np.flatnonzero(sizes > usual / 2).tolist()
    # A long title, or a row of group headings, may also be over half full.
    worded = []
    for place in full:
        has_numbers = _numbers(rows[place])
        if not has_numbers:
            worded.append(place)
        if sizes[place] >= usual or (has_numbers and sizes[place] > 2):
            break
    return max(worded, key=sizes.__getitem__, default=place)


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
    if not cells or re.fullmatch(TOTAL, cells[0]):
        return True
    is_short = len(row) < n_columns
    if len(cells) == 1:
        return (is_short or n_columns > 2) and not re.fullmatch(r"\S*\d\S*", cells[0])
    if is_short and re.match(r"#(?!\d)|[^\W\d][^:]*:( |$)", cells[0]):
        return True
    is_phrase = LETTER.search(cells[0]) and re.search("[ :]", cells[0])
    return bool(is_phrase) and len(cells) <= min(MAX_REMARK_CELLS, n_columns / 3)


def keep_loans(grid: Grid) -> None:
    """Move blank rows, remarks, repeated headers and totals to `grid.skipped`."""
    n_columns = len(grid.columns)
    sparse = np.arange(len(grid.lines))
    keep = np.ones(len(sparse), dtype=bool)
    n_filled = np.zeros(len(sparse), dtype=int)
    for column in grid.columns:
        n_filled += column.is_filled[column.codes[sparse]]
        sparse, n_filled = sparse[n_filled < 2], n_filled[n_filled < 2]
    blank = sparse[n_filled == 0]
    grid.skipped |= dict.fromkeys(grid.lines[blank].tolist(), "")
    keep[blank] = False

    def skip(places: Iterable[int]) -> None:
        for place in places:
            grid.skipped[int(grid.lines[place])] = " ".join(filled(grid.row(place)))
            keep[place] = False

    # A remark starts in the first column, with words that loans do not share.
    first = grid.columns[0]
    rare = first.is_filled & (first.counts <= MAX_REPEATS)
    lone = sparse[rare[first.codes[sparse]]]
    skip(place for place in lone if is_remark(grid.row(place), n_columns))
    skip(np.flatnonzero((rare & matches(first.values, TOTAL))[first.codes]))
    skip(_repeated_headers(grid))
    for place in np.flatnonzero(keep)[:1]:
        if all(map(UNIT_OR_RULE.fullmatch, filled(grid.row(place)))):
            skip([place])

    def is_footer(place: int) -> bool:
        row = grid.row(place)
        if row[0] and first.counts[first.codes[place]] > 1:
            return False
        return is_remark(row, n_columns) or bool(re.fullmatch(AVERAGE, row[0]))

    skip(takewhile(is_footer, np.flatnonzero(keep)[::-1][:FOOT_ROWS]))

    if not keep.all():
        grid.lines = grid.lines[keep]
        for number, column in enumerate(grid.columns):
            grid.columns[number] = column.take(keep)


def _repeated_headers(grid: Grid) -> np.ndarray:
    places = np.arange(len(grid.lines))
    for name, column in zip(grid.header, grid.columns):
        if len(places):
            same = is_among(column.values, [name.strip()])
            places = places[same[column.codes[places]]]
    return places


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
        if not name and not cells.is_filled.any():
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
