"""A column as it is written: Arrow strings, which are null where a cell is blank."""

from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SAMPLE_SIZE = 50


def as_text(value: object) -> str:
    """Write a value so that reading it back cannot change it."""
    if not isinstance(value, float | Decimal):
        return str(value)
    text = str(value).removesuffix(".0")
    # A fourth decimal shows that the point in 1.234 does not mark thousands.
    return text + "0" if text[-4:-3] == "." else text


def as_cells(texts: Iterable[str]) -> pa.ChunkedArray:
    """A column of these texts."""
    return pa.chunked_array([[text or None for text in texts]], pa.string())


def sample(cells: pa.Array) -> pa.Array:
    """A few of the values, from the first rows that have any."""
    first = cells[:SAMPLE_SIZE]
    return cells.drop_null()[:SAMPLE_SIZE] if first.null_count else first


def is_filled(cells: pa.Array) -> np.ndarray:
    """Whether each cell holds more than spaces."""
    return np.array(pc.not_equal(pc.utf8_trim_whitespace(cells), "").fill_null(False))


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Whether each cell, from start to end, fits a regular expression."""
    return np.array(
        pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False)
    )


def is_among(cells: pa.Array, words: Iterable[str]) -> np.ndarray:
    """Whether each cell is one of the words."""
    return np.array(pc.is_in(cells, pa.array(list(words), cells.type)))


def simplify(cells: pa.Array) -> pa.Array:
    """Remove differences of case, spacing, width and the encoding of accents."""
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.utf8_normalize(cells, "NFKD")
    words = pc.ascii_split_whitespace(pc.utf8_lower(cells)).cast(pa.list_(pa.string()))
    return pc.binary_join(words, " ")
