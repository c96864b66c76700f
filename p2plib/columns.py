"""What kind of thing a column or a target is, and its values as numbers.

A column's dtype carries its kind: numbers, dates, text, or text in order (an
ordered categorical). It is set once, by `reading.type_columns`, and read here.
"""

from collections.abc import Sized
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from p2plib.errors import InputError, require_distinct
from p2plib.names import fold

TargetKind = Literal["binary", "multiclass", "continuous"]

# More steps of a scale than this are a quantity, not a set of classes.
MAX_CLASSES_IN_ORDER = 10
RATING_SCALE = (
    *("aaa", "aa", "a", "bbb", "bb", "b", "ccc", "cc", "c", "d", "e", "f", "g", "hr"),
    *("verylow", "low", "medium", "high", "veryhigh"),
)


def is_text(column: pd.Series) -> bool:
    """Whether the values are labels, not quantities or dates."""
    return column.dtype.kind not in "biufmM"


def is_number(column: pd.Series) -> bool:
    """Whether the values are numbers, and not flags, dates or labels."""
    return column.dtype.kind in "iuf"


def is_date(column: pd.Series) -> bool:
    return column.dtype.kind == "M"


def is_ordered(column: pd.Series) -> bool:
    """Whether the values have an order: numbers, dates or an ordered categorical."""
    return not is_text(column) or bool(getattr(column.dtype, "ordered", False))


def levels_of(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each row's place among the levels, or -1 if missing, and the levels in use.

    They are in their own order if they have one, and otherwise in alphabetical order.
    """
    places, levels = pd.factorize(column)
    order = np.argsort(levels if is_ordered(column) else levels.astype(str).to_numpy())
    return np.append(np.argsort(order), -1)[places], pd.Index(levels[order], object)


def value_counts(column: pd.Series) -> pd.Series:
    """The rows at each value, the commonest first, without unused categories."""
    counts = column.value_counts()
    return counts[counts > 0]


def number_groups(column: pd.Series) -> np.ndarray:
    """A number for each value. A row with no value gets a number of its own."""
    places, known = pd.factorize(column)
    return np.where(places < 0, len(known) + np.arange(len(places)), places)


def to_numbers(column: pd.Series) -> np.ndarray:
    """One float a row, NaN where missing or infinite.

    A date becomes days since 1970, and a label its place among the levels.
    """
    if is_text(column):
        places, _ = levels_of(column)
        return np.where(places < 0, np.nan, places)
    if is_date(column):
        column = column - pd.Timestamp("1970-01-01", tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    numbers = column.to_numpy(dtype=float)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def as_rating(column: pd.Series) -> pd.Series:
    """Grades such as A1 to G5 or AA to HR, put in order. Other columns stay as is.

    Examples
    --------
    >>> list(as_rating(pd.Series(["B", "HR", "AA"])).cat.categories)
    ['AA', 'B', 'HR']
    """
    if is_ordered(column):
        return column
    notches = ["+", "", "-", *"123456789"]
    steps = {}
    for level in column.dropna().unique():
        key = fold(level).removesuffix("risk")
        letters = key.rstrip("".join(notches))
        notch = key.removeprefix(letters)
        if letters not in RATING_SCALE or notch not in notches:
            return column
        steps[level] = RATING_SCALE.index(letters), notches.index(notch)
    in_order = pd.CategoricalDtype(sorted(steps, key=steps.__getitem__), ordered=True)
    return column.astype(object).astype(in_order) if len(steps) > 2 else column


def encode_target(y: pd.Series) -> tuple[np.ndarray, TargetKind]:
    """The target's kind, with its values as floats or as class numbers from 0.

    Two values are binary. Unordered labels are classes, and so are up to ten steps
    of a rating or ten whole numbers. Anything else is a quantity.
    """
    y = as_rating(y)
    numbers = to_numbers(y)
    if np.isnan(numbers).any():
        raise InputError(
            f"The target y is missing (NaN) or infinite in {np.isnan(numbers).sum()} "
            "rows. Leave those rows out."
        )
    places, values = pd.factorize(numbers, sort=True)
    if len(values) < 2:
        raise InputError(
            f"The target has one class: every row is {y.iloc[0]}. "
            "Give rows with at least two different outcomes."
        )
    if len(values) == 2:
        return places, "binary"
    few_steps = len(values) <= MAX_CLASSES_IN_ORDER and not (values % 1).any()
    if few_steps or not is_ordered(y):
        return places, "multiclass"
    return numbers, "continuous"


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas, polars or Arrow table as a pandas one, with distinct column names."""
    if not isinstance(table, pd.DataFrame):
        if not hasattr(table, "to_pandas"):
            raise InputError(
                f"The table is a {type(table).__name__}, not a DataFrame. "
                "To read a file, call read_loans first."
            )
        table = table.to_pandas()
    require_distinct(table.columns)
    return table


def plain_frame(table: Any) -> pd.DataFrame:
    """A pandas table with `Decimal` columns as floats. Text stays text."""
    table = as_frame(table)
    decimals = [name for name, x in table.items() if infer_dtype(x) == "decimal"]
    return table.astype(dict.fromkeys(decimals, float)) if decimals else table


def with_columns(table: pd.DataFrame, new: dict[Any, Any]) -> pd.DataFrame:
    """`table.assign`, for names of any type, and with no warning on a wide table."""
    added = pd.DataFrame(new, index=table.index)
    return pd.concat(
        [table.drop(columns=added.columns, errors="ignore"), added], axis=1
    )


def require_same_rows(**arguments: Any) -> None:
    """Refuse arguments whose rows cannot be matched by position. None is skipped."""
    given = [item for item in arguments.items() if isinstance(item[1], Sized)]
    for (first, a), (second, b) in combinations(given, 2):
        if len(a) != len(b):
            raise InputError(
                f"{first} has {len(a)} rows but {second} has {len(b)}. "
                "Give the same rows in both."
            )
        are_labelled = all(isinstance(x, pd.Series | pd.DataFrame) for x in (a, b))
        if are_labelled and not a.index.equals(b.index) and {*a.index} == {*b.index}:
            raise InputError(
                f"{first} and {second} have the same index in different orders. Match "
                f"them by label with {second}.loc[{first}.index], or by position with "
                f"{second}.to_numpy()."
            )
