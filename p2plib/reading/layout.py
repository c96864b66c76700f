"""Tell the header and the loans from the titles, remarks and totals around them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from textwrap import shorten

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from p2plib.binning import MIN_LEVEL_ROWS
from p2plib.errors import InputError, quoted
from p2plib.reading.cells import is_among, is_filled, matches
from p2plib.reading.numbers import CURRENCY, UNITS

HEAD_ROWS = 200
ID = r"\S*\d\S*"
TOTAL = (
    "(?i:((grand |sub-?)?totals?|(gesamt)?summe|sum|gesamt|合计|总计|小计)"
    "[ :\N{FULLWIDTH COLON}]*([(].*[)])?)"
)


@dataclass
class RawTable:
    """The cells below a header, with their line numbers and the lines set aside."""

    header: list[str]
    columns: list[pa.ChunkedArray]
    lines: np.ndarray
    skipped: dict[int, str]
    notes: list[str]
    default_decimal: str | None = "."

    def row(self, place: int) -> list[str]:
        """One row's cells."""
        return [(cells[int(place)].as_py() or "").strip() for cells in self.columns]


def filled(row: Sequence[str]) -> list[str]:
    """The cells that are not blank."""
    return list(filter(None, map(str.strip, row)))


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The place of the fullest row of words above the first row of loans."""
    sizes = np.array([len(filled(row)) for row in rows])
    if not sizes.any():
        raise InputError("The file is empty. Give a header and a row for each loan.")
    usual = np.percentile(sizes[sizes > 0], 75, method="higher")
    # A long title, or a row of group headings, may also be over half full.
    worded, numeral = [], re.compile(r"[-+$€£]?\d[\d.,]*%?")
    for place in np.flatnonzero(sizes > usual / 2).tolist():
        numbers = list(filter(numeral.fullmatch, filled(rows[place])))
        if not numbers:
            worded.append(place)
        if sizes[place] >= usual or (numbers and sizes[place] > 2):
            break
    if worded:
        return max(worded, key=sizes.__getitem__)
    # Years, or 0, 1, 2, can be names.
    is_whole = len(numbers) > 1 and all(map(str.isdecimal, numbers))
    is_count = is_whole and (np.diff(np.array(numbers, dtype=float)) == 1).all()
    if len(numbers) > sizes[place] / 3 and not is_count:
        raise InputError(
            f"Line {place + 1} should be the header, but it holds {quoted(numbers)}. "
            "Add a first line that names the columns."
        )
    return place


def is_remark(row: Sequence[str], n_columns: int) -> bool:
    """Whether a row is a sentence or a total, and not a loan with missing values."""
    cells = filled(row)
    if not cells or re.fullmatch(TOTAL, cells[0]):
        return True
    is_short = len(row) < n_columns
    if len(cells) == 1:
        return (is_short or n_columns > 2) and not re.fullmatch(ID, cells[0])
    if is_short and re.match(r"#(?!\d)|[^\W\d][^:]*:( |$)", cells[0]):
        return True
    is_phrase = re.search(r"[^\W\d_]", cells[0]) and re.search("[ :]", cells[0])
    return bool(is_phrase) and len(cells) <= n_columns / 3


def keep_loans(raw: RawTable) -> None:
    """Move blank rows, remarks, repeated headers and totals to `raw.skipped`."""
    first = pc.utf8_trim_whitespace(raw.columns[0]).fill_null("")
    starts = first.dictionary_encode().combine_chunks()
    codes, header = np.array(starts.indices), [name.strip() for name in raw.header]
    repeats = np.bincount(codes)[codes]
    is_lone = np.ones(len(first), dtype=bool)
    for cells in takewhile(lambda _: is_lone.any(), raw.columns[1:]):
        is_lone[is_lone] = ~is_filled(cells.filter(is_lone))
    keep = is_filled(first) | ~is_lone
    raw.skipped |= dict.fromkeys(raw.lines[~keep].tolist(), "")

    def is_no_loan(place: int) -> bool:
        return (row := raw.row(place)) == header or is_remark(row, len(row))

    def is_footer(place: int) -> bool:
        # These can also be levels, so they mark a summary only at the foot.
        average = "(?i)(average|mean|median|count|durchschnitt|平均值?)[ :]*"
        start = first[int(place)].as_py()
        is_new = repeats[place] == 1 or not start
        return is_new and bool(re.fullmatch(average, start) or is_no_loan(place))

    def is_units(place: int) -> bool:
        unit_or_rule = "|".join([r"(?i)[-=]+|[(\[].*[)\]]", CURRENCY, *UNITS])
        return all(re.fullmatch(unit_or_rule, cell) for cell in filled(raw.row(place)))

    def skip(places: Iterable[int]) -> None:
        for place in places:
            raw.skipped[int(raw.lines[place])] = " ".join(filled(raw.row(place)))
            keep[place] = False

    is_total, is_id = (matches(starts.dictionary, p)[codes] for p in (TOTAL, ID))
    # A first cell that starts many rows is a level, not a remark.
    is_odd = (is_total | (is_lone & ~is_id)) & (repeats <= MIN_LEVEL_ROWS)
    named = np.argmax(np.array(header) != "")
    is_odd |= is_among(raw.columns[named], [raw.header[named]])
    skip(filter(is_no_loan, np.flatnonzero(keep & is_odd)))
    skip(filter(is_units, np.flatnonzero(keep)[:1]))
    skip(takewhile(is_footer, np.flatnonzero(keep)[::-1]))
    if not keep.all():
        raw.lines, mask = raw.lines[keep], pa.array(keep)
        for number in range(len(header)):
            raw.columns[number] = raw.columns[number].filter(mask)


def skipped_notes(skipped: dict[int, str], at_most: int = 10) -> list[str]:
    """A sentence for each of the first lines skipped, and a count of the others."""
    worded = sorted(line for line, text in skipped.items() if text)
    blank = sorted(line for line, text in skipped.items() if not text)
    notes = [
        f"Skipped line {line:,}, which is not a loan: {quoted([skipped[line]])}."
        for line in worded[:at_most]
    ]
    for kind, lines in (("more such", worded[at_most:]), ("blank", blank)):
        if lines:
            shown = shorten(", ".join(map(str, lines)), 50, placeholder=" ...")
            noun = "lines" if len(lines) > 1 else "line"
            notes.append(f"Skipped {len(lines):,} {kind} {noun} ({shown}).")
    return notes


def name_columns(raw: RawTable) -> tuple[dict[str, pa.ChunkedArray], list[str]]:
    """Hand over the columns, each under a name of its own, with notes on changes."""
    names = [" ".join(name.split()) for name in raw.header]
    columns: dict[str, pa.ChunkedArray] = {}
    notes = []
    for place, name in enumerate(names, start=1):
        cells = raw.columns.pop(0)
        if not name and not is_filled(cells).any():
            continue
        new_name, copy = name or f"column_{place}", 0
        while new_name in columns or (new_name != name and new_name in names):
            copy += 1
            new_name = f"{name or f'column_{place}'}.{copy}"
        if new_name != name:
            fault = f"repeats the name {name!r}" if name else "has no name"
            notes.append(f"Column {place} {fault}, so it is called {new_name!r}.")
        columns[new_name] = cells
    if n_empty := len(names) - len(columns):
        notes.append(f"Skipped {n_empty} column(s) with no name and no values.")
    return columns, notes
