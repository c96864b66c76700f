"""The one way in for a file of any format."""

import io
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd

from p2plib.errors import InputError
from p2plib.names import listed
from p2plib.reading.delimited import read_delimited
from p2plib.reading.formats import read_typed, recognise
from p2plib.reading.layout import RawTable, keep_loans, name_columns, skipped_notes
from p2plib.reading.limits import require_within
from p2plib.reading.plain import read_plain
from p2plib.reading.stream import unpack, utf8_blocks
from p2plib.reading.table import (
    check_spelling,
    expected_kinds,
    type_cells,
    type_columns,
)
from p2plib.reading.workbook import read_workbook


def read_loans(
    path: str | PathLike | IO,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: Iterable[str] = (),
    text: Iterable[str] = (),
    convert: Iterable[str] | None = None,
) -> pd.DataFrame:
    """Read a file of loans into a table of numbers, dates and text.

    Titles, footers and blank rows are skipped, and values such as `13.5%`,
    `10+ years` and `Dec-2011` are converted. What cannot be read in only one way
    is refused, with the option that settles it.

    Parameters
    ----------
    path : str, Path or open file
        Text, a workbook, Parquet, Feather, Stata, SAS or JSON Lines.
    encoding : str, optional
        The encoding of a text file, such as "cp1252" or "gbk". UTF-8 by default.
    sheet : str, optional
        The sheet of a workbook.
    decimal : {".", ","}, optional
        The decimal mark, where 1.234 could mean two things.
    date_order : {"day", "month"}, optional
        What comes first, where 01/02/2024 could mean two things.
    missing : list of str
        More values that mean "missing".
    text : list of str
        Columns to keep as text, as written.
    convert : list of str, optional
        The only columns to examine, besides those in `text`. They are expected to hold
        numbers or dates, so "None" is missing even as the only value.

    Returns
    -------
    DataFrame
        Its `attrs["notes"]` says which lines were skipped and which columns changed,
        and `attrs["spelling"]` holds the options that read another such file alike.

    Examples
    --------
    >>> read_loans(io.StringIO("term;rate\\n36 months;13,5%")).to_dict("records")
    [{'term': 36, 'rate': 13.5}]
    """
    spelling, text = check_spelling(decimal, date_order, missing), listed(text)
    given = path if isinstance(path, str | PathLike) else getattr(path, "name", "file")
    name = Path(str(given)).name
    has_options = any([encoding, text, *spelling.values(), convert is not None])
    try:
        if not has_options and (plain := read_plain(path)) is not None:
            return plain
        table = _load(path, name, encoding, sheet)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each format's library has errors of its own.
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"Cannot read {name!r} ({cause}). Check that "
            "the file is whole and readable, and that its ending names its format."
        ) from error
    if isinstance(table, RawTable):
        table = _type_raw(table, spelling, text, convert)
    else:
        table = type_columns(table, text=text, convert=convert, **spelling)
    if table.empty:
        raise InputError(f"{name!r} has no rows below its header. Export it again.")
    return table


def _load(
    source: str | PathLike | IO, name: str, encoding: str | None, sheet: str | None
) -> RawTable | pd.DataFrame:
    file: IO[bytes]
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        if path.is_dir() and any(path.rglob("*.parquet")):
            return read_typed(path, "Parquet", encoding)
        if not path.exists() or path.is_dir():
            raise InputError(f"There is no file {str(path)!r}. Check its name.")
        require_within("bytes", path.stat().st_size)
        file = path.open("rb") if path.is_file() else io.BytesIO(path.read_bytes())
    elif isinstance(content := source.read(), str):
        file, encoding = io.BytesIO(content.encode()), "utf-8"
    else:
        file = io.BytesIO(content)
    with file as packed:
        if (kind := recognise(file, name, encoding)).startswith("."):
            file, name = unpack(file, name, kind)
            kind = recognise(file, name, encoding)
        if kind.startswith("."):
            raise InputError(f"{name!r} is compressed twice. Unpack it first.")
        if kind == "text":
            return read_delimited(utf8_blocks(file, packed, encoding or "utf-8"))
        if kind == "workbook":
            return read_workbook(file, sheet)
        return read_typed(file, kind, encoding)


def _type_raw(raw: RawTable, spelling: dict, text: Any, convert: Any) -> pd.DataFrame:
    keep_loans(raw)
    cells, renamings = name_columns(raw)
    names, expected = list(cells), expected_kinds(text, convert, cells)
    untouched = [] if convert is None else [n for n in names if n not in expected]
    rest = {name: cells.pop(name).to_pandas() for name in untouched}
    lines = pd.Index(raw.lines, name="line")
    typed, attrs = type_cells(cells, spelling, expected, lines, raw.default_decimal)
    table = pd.DataFrame(dict.fromkeys(names) | typed | rest, copy=False)
    notes = [*raw.notes, *skipped_notes(raw.skipped), *renamings, *attrs["notes"]]
    table.attrs = attrs | {"notes": notes}
    return table
