"""Turn a table of numbers, text and gaps into arrays."""

from typing import Literal

import numpy as np
import pandas as pd

from p2plib.errors import InputError

TargetKind = Literal["binary", "multiclass", "continuous"]

# More distinct whole numbers than this are a quantity, not a set of classes.
MAX_NUMBERED_CLASSES = 10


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
