"""Split delimited text into cells."""

import csv
import io
from collections import ChainMap, Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from p2plib.errors import InputError, quoted
from p2plib.reading.cells import as_cells
from p2plib.reading.layout import HEAD_ROWS, RawTable, filled, find_header, is_remark
from p2plib.reading.limits import LIMITS, require_shape


def read_delimited(blocks: Iterator[tuple[int, bytes]]) -> RawTable:
    """Find the separator and the header, and parse the lines below."""
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS["characters in a line"]))
    start = io.BytesIO(next(blocks, (1, b""))[1])
    head = [line.decode().lstrip("\ufeff") for line in islice(start, HEAD_ROWS)]
    if head and head[0].count("\0") > len(head[0]) / 3:
        raise InputError("The file is not plain text. Try --encoding utf-16-le.")
    separator = _find_separator(head)
    rows = [_split(line, separator) for line in head]
    n_titles = find_header(rows)
    reader = csv.reader(head[n_titles:], delimiter=separator, skipinitialspace=True)
    header = next(reader)
    n_above = n_titles + reader.line_num
    header = _fit_header(header, rows[n_above:], separator)
    require_shape(0, len(header))

    rest = "".join(head[n_above:]).encode() + start.read()
    blocks = chain([(n_above + 1, rest)], blocks)
    parts: list[tuple] = []
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        # A few blocks at a time, so that the whole text is never in memory.
        while batch := list(islice(blocks, 2 * pa.cpu_count())):
            parts += pool.map(partial(_parse, separator, len(header)), *zip(*batch))
            require_shape(sum(len(table) for table, *_ in parts), len(header))
    tables, lines, remarks, short = zip(*parts)
    titles = {n: t.strip(f"{separator} \n") for n, t in enumerate(head[:n_titles], 1)}
    skipped = dict(ChainMap(titles, *remarks))
    columns = pa.concat_tables(tables).columns
    # Those who write decimal commas do not separate their columns with commas.
    decimal = "." if separator == "," else None
    notes = _note_short_lines(dict(ChainMap(*short)), separator, len(header))
    return RawTable(header, columns, np.concatenate(lines), skipped, notes, decimal)


def _split(line: str, separator: str) -> list[str]:
    lines = [line.rstrip(" \n")]
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True), [])


def _find_separator(lines: list[str]) -> str:
    """Of those that cut the lines about as evenly as any, the first to start."""
    lines, fits = list(filter(str.strip, lines)), {}
    for separator in ",;\t| ":
        widths = [len(_split(t, separator)) if separator in t else 1 for t in lines]
        for width, n_lines in Counter(w for w in widths if w > 1).most_common(1):
            start = next(p for p, w in enumerate(widths) if w > max(1, width / 2))
            fits[separator] = n_lines / len(lines), start, width
    # Spaces also stand inside cells and titles, so they must do clearly better.
    share, _, _ = fits.pop(" ", (0, 0, 0))
    most = max((fit[0] for fit in fits.values()), default=0)
    if share > 0.5 > most or (share == 1 and all(fit[1] for fit in fits.values())):
        return " "
    if lines and not fits:
        raise InputError(
            f"Line 1 reads {quoted([lines[0].strip()])}, and no line has two columns. "
            "Separate the columns with commas, semicolons, tabs, bars or spaces."
        )
    even = [separator for separator in fits if fits[separator][0] >= 0.8 * most]
    return min(even, key=lambda s: (fits[s][1], -fits[s][2]), default=",")


def _fit_header(header: list[str], rows: list[list[str]], separator: str) -> list[str]:
    """Allow for a separator that ends only the header, or only the other lines."""
    rows = [row for row in rows if len(filled(row)) > 1]
    for width, _ in Counter(map(len, rows)).most_common(1):
        shared = min(width, len(header))
        usual = [header, *(row for row in rows if len(row) == width)]
        if not any(filled(row[shared:]) for row in usual):
            return header[:shared] + [""] * (width - shared)
        if separator == " " and width == len(header) + 1:
            return ["", *header]  # R's write.table gives its row names no heading.
    return header


def _parse(
    separator: str, width: int, first_line: int, block: bytes
) -> tuple[pa.Table, np.ndarray, dict[int, str], dict[int, list[str]]]:
    """A block's rows, the line on which each starts, its remarks and short lines."""
    text = np.frombuffer(b"\n" + block.removesuffix(b"\n") + b"\n", np.uint8)
    quotes, breaks = (np.flatnonzero(text == ord(sign)) for sign in '"\n')
    # A quote must open or close a whole cell, or else be doubled.
    beside = np.append(text[quotes[::2] - 1], text[quotes[1::2] + 1])
    is_regular = np.isin(beside, list(f'{separator}"\n'.encode())).all()
    names = list(map(str, range(width)))
    if is_regular and len(quotes) % 2 == 0 and separator != " ":
        read = ReadOptions(column_names=names, block_size=2**30, use_threads=False)
        parse = ParseOptions(delimiter=separator, ignore_empty_lines=False)
        types = dict.fromkeys(names, pa.string())
        convert = ConvertOptions(
            check_utf8=False,
            column_types=types,
            null_values=[""],
            strings_can_be_null=True,
        )
        starts = first_line + np.flatnonzero(quotes.searchsorted(breaks[:-1]) % 2 == 0)
        with suppress(pa.ArrowInvalid):
            return read_csv(pa.py_buffer(block), read, parse, convert), starts, {}, {}

    # Python's reader is slower than Arrow's, but says where a block is irregular.
    rows, remarks, short = {}, {}, {}
    for line, row in _records(separator, first_line, block):
        if len(row) == width:
            rows[line] = row
        elif "\n" not in "".join(row) and is_remark(row, width):
            remarks[line] = separator.join(filled(row))
        # A stray line break leaves a part of half the width or less.
        elif (width + 1) / 2 < len(row) < width and separator != " ":
            rows[line], short[line] = row + [""] * (width - len(row)), row
        else:
            raise _ragged(line, row, separator, width)
    columns = [as_cells(row[place] for row in rows.values()) for place in range(width)]
    return pa.table(columns, names), np.array(list(rows), dtype=int), remarks, short


def _note_short_lines(short: dict, separator: str, width: int) -> list[str]:
    """A spreadsheet drops empty last cells by habit. One or two lines are damage."""
    if not short:
        return []
    if len(short) < 3:
        raise _ragged(min(short), short[min(short)], separator, width)
    lines = f"{len(short):,} lines, from line {min(short):,} on,"
    return [f"{lines} lack their last cells, which are read as missing."]


def _ragged(line: int, row: list[str], separator: str, width: int) -> InputError:
    return InputError(
        f"Line {line:,} has {len(row)} cell(s), but the header has {width}: "
        f"{quoted([separator.join(row)])}. Remove a stray {separator!r} or "
        "line break, or give a short line its empty cells."
    )


def _records(separator: str, first_line: int, block: bytes) -> Iterator[tuple]:
    texts = (line.decode().rstrip(" \n") + "\n" for line in io.BytesIO(block))
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for row in reader:
            yield line, row
            line = first_line + reader.line_num
    except csv.Error:
        raise InputError(
            f"Line {line:,} opens a quote that does not close at the end of a cell. "
            "Close, double or remove the quote."
        ) from None
