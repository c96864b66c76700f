"""Turn a table of numbers, text and missing values into arrays."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from p2plib.binning import MAX_LEVELS, MIN_LEVEL_ROWS, MISSING, Bins
from p2plib.columns import (
    encode_target,
    is_text,
    plain_frame,
    require_same_rows,
    to_numbers,
)
from p2plib.errors import InputError, require_columns
from p2plib.names import respelt

# This share of a numeric column, at each end, is pulled in to the nearest kept value.
TAIL = 0.005


def number_matrix(table: pd.DataFrame) -> np.ndarray:
    """The table as the papers need it: all numbers, the median for a missing value."""
    matrix = np.zeros(table.shape, order="F")
    for place, (_, column) in enumerate(table.items()):
        numbers = to_numbers(column)
        missing = np.isnan(numbers)
        if missing.any():
            numbers[missing] = 0.0 if missing.all() else np.median(numbers[~missing])
        matrix[:, place] = numbers
    return matrix


def encode_binary(y: ArrayLike, X: pd.DataFrame) -> np.ndarray:
    """A target of two classes as 0 and 1, checked against the rows of `X`."""
    if np.ndim(y) != 1 or not np.size(y):
        raise InputError(
            f"The target has shape {np.shape(y)}. "
            "Give some rows, and one outcome for each."
        )
    require_same_rows(X=X, y=y)
    classes, kind = encode_target(pd.Series(y).infer_objects())
    if kind != "binary":
        raise InputError(
            f"This method needs a target with two classes, not {len(set(classes))} "
            "different values. Group them into good and bad."
        )
    return classes


@dataclass(frozen=True)
class NumberCoding:
    """A clipped, standardised number, then a missing-value indicator if needed."""

    low: float
    high: float
    mean: float
    scale: float
    flags_missing: bool

    @classmethod
    def fit(cls, column: pd.Series, min_rows: int) -> "NumberCoding":
        numbers = to_numbers(column)
        known = np.sort(numbers[~np.isnan(numbers)])
        if not len(known):
            return cls(0.0, 0.0, 0.0, 0.0, flags_missing=False)
        tail = int(TAIL * len(known))
        if known[tail] == known[-1 - tail]:
            tail = 0  # clipping would erase a rare flag
        low, high = known[tail], known[-1 - tail]
        known = known.clip(low, high)
        scale = known.std() if low < high else 0.0
        return cls(low, high, known.mean(), scale, len(column) - len(known) >= min_rows)

    @property
    def units(self) -> list[tuple[str, float]]:
        number = [("", self.scale)] if self.scale else []
        return [*number, (f" = {MISSING}", 1.0)] if self.flags_missing else number

    def write(self, column: pd.Series, block: np.ndarray) -> None:
        if is_text(column) and column.notna().any():
            raise InputError(
                f"Column {column.name!r} held numbers or dates when the model was "
                "fitted, and now holds text. Give it the same type as before."
            )
        numbers = to_numbers(column)
        missing = np.isnan(numbers)
        if self.scale:
            block[:, 0] = (numbers.clip(self.low, self.high) - self.mean) / self.scale
            block[missing, 0] = 0.0
        if self.flags_missing:
            block[:, -1] = missing


@dataclass(frozen=True)
class TextCoding:
    """One-hot indicators for the common bins but the commonest, the reference.

    A bin that is rare, even the one that pools rare levels, counts as the reference.
    `spellings` has the common levels and the rare ones that look like them, so that
    only a value that the fit never saw is taken for another spelling.
    """

    bins: Bins
    indicated: np.ndarray
    spellings: list

    @classmethod
    def fit(cls, column: pd.Series, min_rows: int, max_levels: int) -> "TextCoding":
        bins = Bins.fit(column, min_rows=min_rows, max_levels=max_levels)
        counts = np.bincount(bins.assign(column), minlength=len(bins.labels))
        commonest_first = np.argsort(-counts, kind="stable")
        indicated = commonest_first[counts[commonest_first] >= min_rows][1:]
        assert bins.levels is not None
        common, seen = set(bins.levels), column.dropna().unique().tolist()
        alike = [v for v, spelt in zip(seen, respelt(seen, common)) if spelt in common]
        return cls(bins, indicated, alike)

    @property
    def units(self) -> list[tuple[str, float]]:
        labels = self.bins.labels
        return [(f" = {labels[place]}", 1.0) for place in self.indicated]

    def write(self, column: pd.Series, block: np.ndarray) -> None:
        rows, values = pd.factorize(column)
        spelt = [*respelt(values.tolist(), self.spellings), None]  # row -1 is missing
        places = self.bins.assign(pd.Series(spelt, dtype=object))[rows]
        block[:] = (self.indicated[:, None] == places).T


@dataclass(frozen=True)
class Design:
    """An encoding learnt from some rows, to apply to any others.

    Numbers are clipped and standardised, and a missing one takes the mean. Text is
    one-hot encoded. A constant column, or text with no common level, gets no place.
    Text is always labels: `type_columns` reads the numbers in it.

    Examples
    --------
    >>> table = pd.DataFrame({"rate": [5, 15] * 15, "home": ["own", "rent"] * 15})
    >>> design = Design.fit(table)
    >>> design.names
    ['rate', 'home = rent']
    >>> design.transform(pd.DataFrame({"rate": [99, None], "home": ["rent", "boat"]}))
    array([[1., 1.],
           [0., 0.]])
    """

    codings: dict[Hashable, NumberCoding | TextCoding]

    @classmethod
    def fit(
        cls,
        table: pd.DataFrame,
        *,
        min_rows: int = MIN_LEVEL_ROWS,
        max_levels: int = MAX_LEVELS,
    ) -> "Design":
        """Learn each column's coding. A level needs `min_rows` rows to stand alone."""
        table = plain_frame(table)
        # In a tiny table no level could reach the usual minimum.
        min_rows = min(min_rows, max(2, len(table) // 10))
        return cls(
            {
                name: TextCoding.fit(column, min_rows, max_levels)
                if is_text(column)
                else NumberCoding.fit(column, min_rows)
                for name, column in table.items()
            }
        )

    @property
    def terms(self) -> list[tuple[Hashable, str, float]]:
        """Each encoded column's source, name and unit. A flag's unit is 1."""
        return [
            (name, f"{name}{suffix}", unit)
            for name, coding in self.codings.items()
            for suffix, unit in coding.units
        ]

    @property
    def names(self) -> list[str]:
        """A name for each column of the encoded matrix."""
        return [name for _, name, _ in self.terms]

    @property
    def groups(self) -> dict[Hashable, np.ndarray]:
        """For each column of the table, its places in the encoded matrix."""
        groups, start = {}, 0
        for name, coding in self.codings.items():
            groups[name] = start + np.arange(len(coding.units))
            start += len(coding.units)
        return groups

    def transform(self, table: pd.DataFrame, dtype: type = float) -> np.ndarray:
        """Encode the fitted columns of `table`. Every entry is finite."""
        table = plain_frame(table)
        require_columns(self.codings, table.columns)
        matrix: np.ndarray = np.zeros((len(table), len(self.names)), dtype, order="F")
        for name, places in self.groups.items():
            if len(places):
                block = matrix[:, places[0] : places[-1] + 1]
                self.codings[name].write(table[name], block)
        return matrix
