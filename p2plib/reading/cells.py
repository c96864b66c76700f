"""A column of text, held as its distinct values so that each is parsed once."""

import re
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

    values: pd.Series
    codes: np.ndarray

    @classmethod
    def from_arrow(cls, column: pa.ChunkedArray | pa.Array) -> "Cells":
        """Take strings or dictionary-encoded strings, and trim them."""
        encoded = pc.dictionary_encode(column)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        values = pc.utf8_trim_whitespace(encoded.dictionary)
        return cls(pd.Series(values, dtype="str"), encoded.indices.to_numpy())

    @classmethod
    def from_series(cls, column: pd.Series) -> "Cells":
        """Take any values, by the way that they print."""
        return cls.from_arrow(pa.array(column.astype("str").fillna("")))

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows with each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def take(self, rows: np.ndarray) -> "Cells":
        """These rows alone, without the values that only other rows had."""
        cells = Cells(self.values, self.codes[rows])
        used = cells.counts > 0
        if used.all():
            return cells
        new_codes = np.cumsum(used, dtype=self.codes.dtype) - 1
        return Cells(self.values[used].reset_index(drop=True), new_codes[cells.codes])

    def rows_where(self, test: pd.Series) -> np.ndarray:
        """Spread a test of the distinct values over the rows."""
        return test.to_numpy(dtype=bool)[self.codes]


def quoted(values: Iterable[object]) -> str:
    """The first few values, short enough for a message."""
    texts = [str(value) for value in values]
    shown = [
        repr(text[:MAX_QUOTED_LENGTH] + "..." * (len(text) > MAX_QUOTED_LENGTH))
        for text in texts[:MAX_QUOTED_VALUES]
    ]
    rest = len(texts) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")


def extract(texts: pd.Series, pattern: str) -> pd.DataFrame:
    """The named groups of the texts that match, without pandas' loop in Python."""
    texts = texts[np.array(pc.match_substring_regex(pa.array(texts), pattern))]
    if texts.empty:
        return pd.DataFrame(columns=list(re.compile(pattern).groupindex), dtype=str)
    groups = pc.extract_regex(pa.array(texts), pattern)
    return pa.Table.from_struct_array(groups).to_pandas().set_axis(texts.index)
