"""Split delimited text into a grid of cells."""

import codecs
import csv
import io
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from p2plib.errors import InputError
from p2plib.reading.cells import Cells, contains, matches, quoted
from p2plib.reading.layout import (
    HEAD_ROWS,
    Grid,
    filled,
    find_header,
    is_remark,
    require_header,
)
from p2plib.reading.limits import require_shape
from p2plib.reading.text import BLOCK_BYTES, Blocks, read_utf8

SEPARATORS = ",;\t|"
HEAD_BYTES = 2**20
MAX_SHARE_OF_NULS = 0.1
NEARLY_AS_EVEN = 0.8
MIN_TRIMMED_RECORDS = 3

Records = dict[int, pyarrow.csv.InvalidRow]


def read_delimited(path: Path, encoding: str) -> Grid:
    """Find the separator and the header, and parse the lines below."""
    text, n_lines = read_utf8(path, encoding)
    start = text.read().removeprefix(codecs.BOM_UTF8)
    head = _head(start)
    separator = _find_separator(head)
    rows = [_split(line, separator) for line in head]
    n_titles = find_header(rows)
    reader = csv.reader(head[n_titles:], delimiter=separator, skipinitialspace=True)
    header = next(reader)
    require_header(header, n_titles + 1)
    n_above = n_titles + reader.line_num
    header = _fit_header(header, [r for r in rows[n_above:] if len(filled(r)) > 1])
    require_shape(n_lines - n_above, len(header))

    text.put(start[len("".join(head[:n_above]).encode()) :], in_front=True)
    if head[n_titles].count(f"{separator} ") >= len(header) - 1:
        # Arrow sees a quote only straight after the separator.
        spaced, tight = f'{separator} "'.encode(), f'{separator}"'.encode()
        text.put(b"".join(iter(text.read, b"")).replace(spaced, tight))
    if not text.queue:
        text.put(b"\n")
    grid = _read_rows(text, header, separator, first_line=n_above + 1)
    for number, line in enumerate(head[:n_titles], 1):
        grid.skipped[number] = line.strip(f"{separator} \r\n")
    return grid


def _read_rows(
    text: Blocks, header: list[str], separator: str, first_line: int
) -> Grid:
    n_columns = len(header)
    parsed, odd = _parse(text, separator, n_columns)
    n_records = len(parsed[0]) + len(odd)
    places = np.delete(np.arange(n_records), list(odd))
    if short := _trimmed_records(odd, separator, n_columns):
        padded = (
            odd.pop(place).text + separator * n_gaps + "\n"
            for place, n_gaps in short.items()
        )
        more, _ = _parse(io.BytesIO("".join(padded).encode()), separator, n_columns)
        order = np.argsort(np.append(places, list(short)))
        places = np.delete(np.arange(n_records), list(odd))
        for number, cells in enumerate(more):
            chunks = parsed[number].chunks + cells.chunks
            parsed[number] = pa.chunked_array(chunks).take(order)
    columns = [Cells.from_arrow(parsed.pop(0)) for _ in header]
    pa.default_memory_pool().release_unused()

    # A record is taller than one line if a quoted cell has line breaks.
    heights = np.ones(n_records, dtype=int)
    tall = [column for column in columns if contains(column.values, "\n").any()]
    for column in tall:
        breaks = np.array(pc.count_substring(column.values, "\n"))
        heights[places] += breaks[column.codes]
    lines = first_line + np.cumsum(heights) - heights
    for column in tall:
        _require_closed_quotes(column, lines[places], separator, n_columns)

    grid = Grid(header, columns, lines[places], {}, separator)
    if short:
        grid.notes.append(
            f"{len(short):,} lines, from line {lines[min(short)]:,} on, have fewer "
            "cells than the header. Their last cells are read as gaps."
        )
    for place, record in odd.items():
        row = _split(record.text, separator)
        if "\n" in record.text or not is_remark(row, n_columns):
            raise InputError(
                f"Line {lines[place]:,} has {len(row)} cell(s), but the header has "
                f"{n_columns}: {quoted([record.text])}. Look there for a stray "
                f"{separator!r}, an unclosed quote or a line cut short."
            )
        grid.skipped[int(lines[place])] = record.text.strip() if filled(row) else ""
    return grid


def _trimmed_records(odd: Records, separator: str, n_columns: int) -> dict[int, int]:
    """How many empty cells a spreadsheet has dropped from the end of each record.

    An exporter does that by habit, so one or two short records are damage. So is a
    record of half the width or less: a line break in a cell always leaves one.
    """
    short = {
        place: n_columns - record.actual_columns
        for place, record in odd.items()
        if (n_columns + 1) / 2 < record.actual_columns < n_columns
        and record.text.count('"') % 2 == 0
        and not is_remark(_split(record.text, separator), n_columns)
    }
    return short if len(short) >= MIN_TRIMMED_RECORDS else {}


def _head(text: bytes) -> list[str]:
    head = text[:HEAD_BYTES].decode(errors="ignore")
    if head.count("\0") > MAX_SHARE_OF_NULS * len(head):
        raise InputError(
            "The file is not plain text. Give it the ending of its format (.xlsx, "
            ".parquet, .gz, .zip), or try --encoding utf-16-le (encoding= in Python)."
        )
    return list(islice(io.StringIO(head, newline=""), HEAD_ROWS))


def _split(line: str, separator: str) -> list[str]:
    lines = [line[: csv.field_size_limit()]]
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True), [])


def _find_separator(lines: list[str]) -> str:
    """Of those that cut the lines evenly, the one that starts to do so first."""
    fits = {}
    for separator in SEPARATORS:
        widths = [len(_split(line, separator)) for line in lines]
        for width, n_lines in Counter(w for w in widths if w > 1).most_common(1):
            start = next(p for p, w in enumerate(widths) if w > max(1, width / 2))
            fits[separator] = n_lines, start, width
    if not fits:
        if not filled(lines):
            return SEPARATORS[0]
        raise InputError(
            f"Line 1 reads {quoted(filled(lines)[:1])}, and no line has two columns. "
            "Separate the columns with commas, semicolons, tabs or bars."
        )
    most = max(n_lines for n_lines, _, _ in fits.values())
    even = [
        separator for separator in fits if fits[separator][0] >= NEARLY_AS_EVEN * most
    ]
    return min(even, key=lambda separator: (fits[separator][1], -fits[separator][2]))


def _fit_header(header: list[str], body: list[list[str]]) -> list[str]:
    """Allow for a separator that ends only the header, or only the other lines."""
    for width, _ in Counter(map(len, body)).most_common(1):
        shared = min(width, len(header))
        usual = [header, *(row for row in body if len(row) == width)]
        if not any(filled(row[shared:]) for row in usual):
            return header[:shared] + [""] * (width - shared)
    return header


def _parse(
    text: io.IOBase, separator: str, n_columns: int
) -> tuple[list[pa.ChunkedArray], Records]:
    """The columns, and by their place the records that have another width."""
    odd_records = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd_records[row.number - 1] = row
        return "skip"

    names = list(map(str, range(n_columns)))
    try:
        table = pyarrow.csv.read_csv(
            text,
            # Only a single thread knows the numbers of the rows.
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=2 * BLOCK_BYTES, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            f"A line runs past the limit of {BLOCK_BYTES:,} bytes. Look for a quote "
            "that is never closed."
        ) from error
    return table.columns, odd_records


def _require_closed_quotes(
    column: Cells, lines: np.ndarray, separator: str, n_columns: int
) -> None:
    """Refuse a cell that has swallowed whole rows of the table."""
    whole_row = f"\n([^\n{separator}]*[{separator}]){{{min(n_columns - 1, 100)}}}[^\n]*"
    swallowed = matches(column.values, f"[^\n]*({whole_row})+")
    # Prose puts a space after its commas.
    swallowed &= contains(column.values, rf"[{separator}]\S")
    if swallowed.any():
        raise InputError(
            f"Line {lines[swallowed[column.codes].argmax()]:,} opens a quote "
            "that takes in the rows below it. Close or remove the quote."
        )
