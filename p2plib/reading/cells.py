"""A column of text, held as its distinct values so that each is parsed once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MAX_QUOTED_LENGTH = 60
MAX_QUOTED_VALUES = 3


@dataclass
class Cells:
    """Row `a` of the column reads `values[codes[a]]`. A gap is the empty string."""

    values: pa.Array
    codes: np.ndarray

    @classmethod
    def from_arrow(cls, column: pa.ChunkedArray | pa.Array) -> "Cells":
        """Take strings, and trim them."""
        column = column.cast(pa.large_string())
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        encoded = column.dictionary_encode()
        values = pc.utf8_trim(pc.utf8_trim_whitespace(encoded.dictionary), "\0\ufeff")
        smallest = np.min_scalar_type(len(values))
        return cls(values, encoded.indices.to_numpy().astype(smallest))

    @classmethod
    def from_series(cls, column: pd.Series) -> "Cells":
        """Take any values, by the way that they print."""
        if pd.api.types.infer_dtype(column) != "string":
            column = column.astype(object).map(as_text, na_action="ignore")
        return cls.from_arrow(pa.array(column.astype("str").fillna("")))

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows with each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    @cached_property
    def is_filled(self) -> np.ndarray:
        """Whether each value is not blank."""
        return np.array(pc.binary_length(self.values)) > 0

    def take(self, rows: np.ndarray) -> "Cells":
        """These rows alone, without the values that only other rows had."""
        cells = Cells(self.values, self.codes[rows])
        used = cells.counts > 0
        if used.all():
            return cells
        new_codes = (np.cumsum(used) - 1).astype(self.codes.dtype)
        return Cells(self.values.filter(used), new_codes[cells.codes])


def as_text(value: object) -> str:
    """Write a value so that reading it back cannot change it."""
    if not isinstance(value, float):
        return str(value)
    text = str(value).removesuffix(".0")
    # A fourth decimal shows that the point in 1.234 does not mark thousands.
    return text + "0" if text[-4:-3] == "." else text


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Whether each text, from start to end, fits a regular expression."""
    return contains(texts, f"^(?:{pattern})$")


def contains(texts: pa.Array, pattern: str) -> np.ndarray:
    """Whether some part of each text fits a regular expression."""
    return np.array(pc.match_substring_regex(texts, pattern))


def is_among(texts: pa.Array, words: Iterable[str]) -> np.ndarray:
    """Whether each text is one of the words."""
    return np.array(pc.is_in(texts, pa.array(list(words), texts.type)))


def look_up(texts: pa.Array, table: dict, default: float = np.nan) -> np.ndarray:
    """The number that a table gives for each text."""
    places = pc.index_in(texts, pa.array(list(table), texts.type)).fill_null(len(table))
    return np.array([*table.values(), default])[places.to_numpy()]


def split(texts: pa.Array, pattern: str) -> tuple[np.ndarray, dict[str, pa.Array]]:
    """Which texts fit a pattern, and the named groups of those that do."""
    groups = pc.extract_regex(texts, f"^(?:{pattern})$")
    names = [field.name for field in groups.type]
    return np.array(groups.is_valid()), dict(zip(names, groups.drop_null().flatten()))


def fold(texts: pa.Array) -> pa.Array:
    """Remove differences of case, spacing, width and the encoding of accents."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKD")
    if contains(texts, r"  |[\t\r\n]").any():
        texts = pc.replace_substring_regex(texts, r"\s+", " ")
    return pc.utf8_lower(texts)


def to_floats(texts: pa.Array) -> np.ndarray:
    """Convert plain numerals."""
    return np.array(texts.cast(pa.float64()))


def quoted(values: Iterable[object]) -> str:
    """The first few values, short enough for a message."""
    texts = [str(value) for value in values]
    shown = [
        repr(text[:MAX_QUOTED_LENGTH] + "..." * (len(text) > MAX_QUOTED_LENGTH))
        for text in texts[:MAX_QUOTED_VALUES]
    ]
    rest = len(texts) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
