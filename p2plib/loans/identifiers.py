"""Tell the columns that name a loan or a borrower from those that describe one."""

import re

import numpy as np
import pandas as pd

from p2plib.binning import MAX_LEVELS, MIN_LEVEL_ROWS
from p2plib.columns import is_text, to_numbers, value_counts
from p2plib.loans.roles import named_as
from p2plib.names import words

NEARLY_ALL = 0.9
# A label that most rows share with more rows than this is a category, not a person.
MAX_LOANS_A_BORROWER = 24
PLACE_NAME = re.compile(r"zip|post(al)? ?code|city|county|town|branch|邮编|城市")


def is_named_as_id(name: str) -> bool:
    """Whether a name is one for a loan or a borrower, or ends as identifiers do."""
    ending = r"(.* )?(id|uuid|guid|key)|.*(编号|序号)"
    named = named_as("loan", [name]) or named_as("group", [name])
    return bool(named or re.fullmatch(ending, " ".join(words(name))))


def identifier_reason(column: pd.Series) -> str | None:
    """Why a column names loans or borrowers. A borrower's name may repeat.

    Examples
    --------
    >>> identifier_reason(pd.Series(np.arange(800) // 8, name="who"))
    'Identifier: it runs like a serial number, with 100 different values in 800 rows.'
    """
    if column.dtype.kind in "mM" or _has_fractions(column):
        return None
    counts = value_counts(column)
    if len(counts) < MIN_LEVEL_ROWS:
        return None
    name = " ".join(words(column.name))
    distinct = len(counts) >= NEARLY_ALL * counts.sum()
    if not distinct and (len(counts) <= MAX_LEVELS or PLACE_NAME.search(name)):
        return None
    variety = f"{len(counts):,} different values in {counts.sum():,} rows"
    rare = counts[counts <= MAX_LOANS_A_BORROWER].sum() > counts.sum() / 2
    numbered = distinct and name.endswith((" number", " no", " nr"))
    if rare and (is_named_as_id(str(column.name)) or numbered):
        return f"Identifier: it is named as one, and has {variety}."
    if rare and is_text(column):
        spaced = counts.index.astype(str).str.strip().str.contains(" ")
        are_words = (~spaced).mean() > NEARLY_ALL  # phrases are free text instead
        return f"Identifier: it has {variety}." if are_words else None
    if rare and _is_serial(counts.sort_index()):
        return f"Identifier: it runs like a serial number, with {variety}."
    return None


def _has_fractions(column: pd.Series) -> bool:
    if column.dtype.kind != "f":
        return False
    numbers = to_numbers(column)
    return bool((numbers > np.floor(numbers)).any())


def _is_serial(counts: pd.Series) -> bool:
    """Whether whole numbers were handed out in turn or by lot, and not measured."""
    values, rows = counts.index.to_numpy(dtype=float), counts.to_numpy(dtype=float)
    if np.abs(values).max() >= np.iinfo(np.int64).max:
        return False
    steps = np.diff(values.astype(np.int64))
    # Amounts packed this closely would often be equal.
    neighbours = np.sum(steps == np.gcd.reduce(steps))
    repeats = rows.sum() - len(rows)
    if neighbours > 10 * (repeats + 1):
        return True
    # Measured values thin out towards their ends, and serial numbers do not.
    place = (values - values[0]) / np.ptp(values)
    if np.abs(rows.cumsum() / rows.sum() - place).max() > 0.1:
        return False
    if values[0] >= 1e6 and np.gcd.reduce(steps) == 1:  # drawn by lot, at one length
        return len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}")
    # If each row drew its own value, the counts would be Poisson: variance = mean.
    dispersion = np.mean(np.diff(rows) ** 2) / 2 / rows.mean()
    unlike_chance = abs(dispersion - 1) > 6 / np.sqrt(len(rows))
    return bool(np.mean(steps == 1) >= NEARLY_ALL and unlike_chance)
