"""Turn a table of numbers, text and gaps into arrays."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from p2plib.errors import InputError, require_columns

TargetKind = Literal["binary", "multiclass", "continuous"]

# More distinct whole numbers than this are a quantity, not a set of classes.
MAX_NUMBERED_CLASSES = 10
# A level, or a gap, needs this many rows to earn an indicator of its own.
MIN_LEVEL_ROWS = 10
MAX_LEVELS = 50
# This share of a numeric column, at each end, is pulled in to the nearest kept value.
TAIL = 0.005


def is_text(column: pd.Series) -> bool:
    """Whether the values are labels, not quantities or dates."""
    return column.dtype.kind not in "biufmM"


def to_numbers(column: pd.Series) -> np.ndarray:
    """One float a row, NaN where missing or infinite.

    A date becomes days since 1970, and a label its place in sorted order.
    """
    if is_text(column):
        codes, levels = pd.factorize(column)
        places = np.argsort(np.argsort(levels.astype(str).to_numpy()))
        return np.append(places, np.nan)[codes]
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    numbers = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def number_matrix(table: pd.DataFrame) -> np.ndarray:
    """The table as the papers need it: all numbers, a gap filled by the median."""
    matrix = np.zeros(table.shape, order="F")
    for place, (_, column) in enumerate(table.items()):
        numbers = to_numbers(column)
        missing = np.isnan(numbers)
        if missing.any():
            numbers[missing] = 0.0 if missing.all() else np.median(numbers[~missing])
        matrix[:, place] = numbers
    return matrix


def encode_target(y: pd.Series) -> tuple[np.ndarray, TargetKind]:
    """The target as floats, or as class numbers from 0 in sorted order."""
    numbers = to_numbers(y)
    if np.isnan(numbers).any():
        raise InputError(
            f"The target y is missing (NaN) or infinite in {np.isnan(numbers).sum()} "
            "rows. Leave those rows out."
        )
    codes, values = pd.factorize(numbers, sort=True)
    if len(values) < 2:
        raise InputError(
            f"The target has one class: every row is {y.iloc[0]}. "
            "Give rows with at least two different outcomes."
        )
    if len(values) == 2:
        return codes, "binary"
    few_whole_numbers = len(values) <= MAX_NUMBERED_CLASSES and not (values % 1).any()
    if is_text(y) or few_whole_numbers:
        return codes, "multiclass"
    return numbers, "continuous"


def encode_binary(y: ArrayLike, n_rows: int) -> np.ndarray:
    """A target of two classes as 0 and 1, checked against the table's length."""
    if np.shape(y) != (n_rows,) or not n_rows:
        raise InputError(
            f"The table has {n_rows} rows and the target has shape {np.shape(y)}. "
            "Give some rows, and one outcome for each."
        )
    codes, kind = encode_target(pd.Series(y).infer_objects())
    if kind != "binary":
        raise InputError(
            f"This method needs a target with two classes, not {len(set(codes))} "
            "different values. Group them into good and bad."
        )
    return codes


@dataclass(frozen=True)
class NumberCoding:
    """A clipped, standardised number, then an indicator of gaps if they are common."""

    low: float
    high: float
    mean: float
    scale: float
    flags_gaps: bool

    @classmethod
    def fit(cls, column: pd.Series, min_rows: int) -> "NumberCoding":
        numbers = to_numbers(column)
        known = np.sort(numbers[~np.isnan(numbers)])
        if not len(known):
            return cls(0.0, 0.0, 0.0, 0.0, flags_gaps=False)
        tail = int(TAIL * len(known))
        if known[tail] == known[-1 - tail]:
            tail = 0  # clipping would erase a rare flag
        low, high = known[tail], known[-1 - tail]
        known = known.clip(low, high)
        scale = known.std() if low < high else 0.0
        return cls(low, high, known.mean(), scale, len(column) - len(known) >= min_rows)

    @property
    def suffixes(self) -> list[str]:
        return [""] * bool(self.scale) + [" = (missing)"] * self.flags_gaps

    def write(self, column: pd.Series, block: np.ndarray) -> None:
        if is_text(column):
            column = _as_numbers(column)
        numbers = to_numbers(column)
        missing = np.isnan(numbers)
        if self.scale:
            block[:, 0] = (numbers.clip(self.low, self.high) - self.mean) / self.scale
            block[missing, 0] = 0.0
        if self.flags_gaps:
            block[:, -1] = missing


@dataclass(frozen=True)
class TextCoding:
    """An indicator for each common level but the commonest, which is the reference.

    A gap is a level. Rare and unseen levels share one more indicator if they are
    common together, and otherwise count as the reference.
    """

    levels: pd.Index
    pools_others: bool

    @classmethod
    def fit(cls, column: pd.Series, min_rows: int, max_levels: int) -> "TextCoding":
        codes, labels = _labels(column)
        counts = pd.Series(np.bincount(codes, minlength=len(labels)))
        counts = counts.groupby(labels).sum()
        common = counts[counts >= min_rows].sort_values(ascending=False, kind="stable")
        common = common.iloc[:max_levels]
        others = len(column) - common.sum()
        return cls(common.index, bool(len(common) and others >= min_rows))

    @property
    def suffixes(self) -> list[str]:
        labels = [*self.levels[1:], *["(other)"] * self.pools_others]
        return [f" = {label}" for label in labels]

    def write(self, column: pd.Series, block: np.ndarray) -> None:
        codes, labels = _labels(column)
        places = self.levels.get_indexer(labels)
        places[places < 0] = len(self.levels) if self.pools_others else 0
        places = places[codes]
        rows = np.flatnonzero(places)
        block[rows, places[rows] - 1] = 1.0


@dataclass(frozen=True)
class Design:
    """An encoding learnt from some rows, to apply to any others.

    Numbers are clipped and standardised, and a gap takes the mean. Text becomes
    indicators. A constant column, or text with no common level, gets no place.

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
        if table.columns.has_duplicates:
            name = table.columns[table.columns.duplicated()][0]
            raise InputError(f"The column {name!r} is given twice. Give it once.")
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
    def names(self) -> list[str]:
        """A name for each column of the encoded matrix."""
        codings = self.codings.items()
        return [f"{name}{end}" for name, coding in codings for end in coding.suffixes]

    @property
    def groups(self) -> dict[Hashable, np.ndarray]:
        """For each column of the table, its places in the encoded matrix."""
        groups, start = {}, 0
        for name, coding in self.codings.items():
            groups[name] = start + np.arange(len(coding.suffixes))
            start += len(coding.suffixes)
        return groups

    def transform(self, table: pd.DataFrame, dtype: type = float) -> np.ndarray:
        """Encode the fitted columns of `table`. Every entry is finite."""
        require_columns(self.codings, table.columns)
        matrix: np.ndarray = np.zeros((len(table), len(self.names)), dtype, order="F")
        for name, places in self.groups.items():
            if len(places):
                block = matrix[:, places[0] : places[-1] + 1]
                self.codings[name].write(table[name], block)
        return matrix


def _labels(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A code for each row, and the label of each code. Gaps take the last."""
    codes, values = pd.factorize(column)
    labels = np.append(values.astype(str).to_numpy(dtype=object), "(missing)")
    return np.where(codes < 0, len(values), codes), labels


def _as_numbers(column: pd.Series) -> pd.Series:
    try:
        return pd.to_numeric(column)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Column {column.name!r} held numbers or dates when the model was fitted, "
            "and now holds text. Give it the same type as before."
        ) from error
