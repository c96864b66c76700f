"""Type all the columns of a table, letting clear ones settle doubtful ones."""

from collections.abc import Collection, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from p2plib.columns import as_frame, is_text
from p2plib.errors import InputError, require_columns
from p2plib.names import listed, respelt
from p2plib.reading.cells import as_cells, as_text
from p2plib.reading.column import Column
from p2plib.reading.dates import DATE_NAME
from p2plib.reading.numbers import read_numerals

CONVENTIONS = {"decimal": (".", ","), "date_order": ("day", "month")}
# Below this, threads cost more than they save.
MIN_THREADED_ROWS = 10_000


def check_spelling(decimal: str | None, date_order: str | None, missing: Any) -> dict:
    """What the user has said about the way that values are written."""
    spelling: dict = {"decimal": decimal, "date_order": date_order}
    for option, choices in CONVENTIONS.items():
        if spelling[option] not in (None, *choices):
            raise InputError(f"{option} is one of {choices}, not {spelling[option]!r}.")
    return spelling | {"missing": list(dict.fromkeys(map(str, listed(missing))))}


def expected_kinds(text: Any, convert: Any, names: Collection) -> dict:
    """What the user has said that columns hold: "text" or a "quantity"."""
    kinds = dict.fromkeys(listed(convert), "quantity")
    kinds |= dict.fromkeys(listed(text), "text")
    kinds = dict(zip(respelt(kinds, names), kinds.values()))
    require_columns(kinds, names)
    return kinds


def type_cells(
    cells: dict, spelling: dict, expected: dict, rows: pd.Index, decimal: str | None
) -> tuple[dict, dict]:
    """The typed columns, and the `attrs` that describe them. This empties `cells`.

    Messages number the rows by `rows`, and `decimal` is the mark of last resort.
    """
    ends = ("", ".0", ".00", ",0", ",00")
    missing = {word.strip().lower() + e for word in spelling["missing"] for e in ends}
    typed: dict = {}
    proven: set[str] = set()

    def examine(name: str) -> Column | None:
        written, kind = cells.pop(name), expected.get(name, "")
        is_usual = not (missing or kind == "text" or DATE_NAME.search(str(name)))
        if not (is_usual and (numerals := read_numerals(written))):
            return Column(name, written, rows, missing, kind)
        typed[name], has_point = numerals
        proven.update("." * has_point)
        return None

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        each = pool.map if len(rows) >= MIN_THREADED_ROWS else map
        columns = list(filter(None, each(examine, list(cells))))
    if len(rows) >= MIN_THREADED_ROWS:
        pa.default_memory_pool().release_unused()
    proven |= _conventions(columns)
    stated = {spelling["decimal"], spelling["date_order"]}
    usual = proven if proven & {".", ","} else proven | {decimal}
    for column in columns:
        typed[column.name] = column.convert(stated, usual)
    used = proven | _conventions(columns)
    for option, choices in CONVENTIONS.items():
        if not spelling[option] and len(found := used.intersection(choices)) == 1:
            spelling = spelling | {option: min(found)}
    notes = [
        f"Column {c.name!r} {' and '.join(c.remarks)}." for c in columns if c.remarks
    ]
    labels = [str(c.name) for c in columns if c.kind in ("labels", "text")]
    return typed, {"notes": notes, "text": labels, "spelling": spelling}


def _conventions(columns: list[Column]) -> set:
    return {min(column.readings) for column in columns if len(column.readings) == 1}


def type_columns(
    table: pd.DataFrame,
    *,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: Iterable[str] = (),
    text: Iterable[Hashable] = (),
    convert: Iterable[Hashable] | None = None,
) -> pd.DataFrame:
    """Give a copy of a table in memory the types that `read_loans` gives a file.

    The options are those of `read_loans`, and `attrs` gains the same records. No row
    is dropped. Numbers and dates change only if an option asks for it, categoricals
    keep their labels, and a table that has been typed before costs next to nothing.

    Examples
    --------
    >>> type_columns(pd.DataFrame({"rate": ["13.5%", "n/a"]}))["rate"].tolist()
    [13.5, nan]
    """
    table = as_frame(table)
    expected, missing = expected_kinds(text, convert, table.columns), listed(missing)
    table = table.copy(deep=False)
    before, table.attrs = table.attrs, {}  # pandas copies these at every operation
    known = before.get("spelling", {})
    spelling = check_spelling(
        decimal or known.get("decimal"),
        date_order or known.get("date_order"),
        [*known.get("missing", []), *missing],
    )
    settled = [] if missing else before.get("text", [])
    markers = [*missing, *pd.to_numeric(missing, errors="coerce")] if missing else []

    cells = {}
    for name, dtype in table.dtypes.items():
        keeps_text = expected.get(name) == "text"
        is_plain = isinstance(dtype, np.dtype) and dtype.kind != "O"
        is_plain |= isinstance(dtype, pd.CategoricalDtype)
        is_unwanted = convert is not None and name not in expected
        if is_unwanted or (is_plain and not keeps_text and not missing):
            continue
        column = table[name]
        if isinstance(dtype, pd.ArrowDtype) or column.dtype == object:
            table[name] = column = _to_numpy_dtype(column)
        marked = column[column.isin(markers)].dropna().unique() if missing else []
        if pd.api.types.infer_dtype(column) == "string":
            if str(name) not in settled or expected.get(name) == "quantity":
                cells[name] = pa.chunked_array(pa.array(column, from_pandas=True))
        elif column.dtype == "category":
            table[name] = column.cat.remove_categories(marked)
        elif keeps_text or column.dtype.kind in "OU" or len(marked):
            cells[name] = _written(column)
    rows = pd.RangeIndex(1, len(table) + 1, name="row")
    typed, attrs = type_cells(cells, spelling, expected, rows, decimal=".")
    for name, values in typed.items():
        table[name] = values
    attrs["notes"] = [*before.get("notes", []), *attrs["notes"]]
    attrs["text"] = list(dict.fromkeys([*settled, *attrs["text"]]))
    table.attrs = before | attrs
    return table


def typed_table(table: Any, **options: Any) -> pd.DataFrame:
    """`type_columns` without its `attrs`, which pandas copies at every operation."""
    table = type_columns(table, **options)
    table.attrs = {}
    return table


def typed_column(column: pd.Series) -> pd.Series:
    """A column as numbers or dates, if it holds them. Labels stay as they are."""
    typed = typed_table(column.to_frame()).iloc[:, 0].rename(column.name)
    return column if is_text(typed) else typed


def _to_numpy_dtype(column: pd.Series) -> pd.Series:
    """Arrow's types and Python's dates, as pandas usually holds them."""
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.array(column).to_pandas().set_axis(column.index).copy()
    if pd.api.types.infer_dtype(column) in ("date", "datetime"):
        return column.astype("datetime64[us, UTC]").dt.tz_localize(None)
    return column


def _written(column: pd.Series) -> pa.ChunkedArray:
    pairs = zip(column.tolist(), column.isna().tolist())
    return as_cells("" if is_missing else as_text(value) for value, is_missing in pairs)
