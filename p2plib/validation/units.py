"""Check that a column of new loans means what it meant in the study."""

import numpy as np
import pandas as pd

from p2plib.binning import MIN_LEVEL_ROWS, in_digits
from p2plib.codes import split_codes
from p2plib.columns import is_date, is_text, to_numbers
from p2plib.errors import InputError
from p2plib.validation.terms import NumberTerm


def out_of_range(term: NumberTerm, numbers: np.ndarray) -> np.ndarray:
    low, high = term.limits
    return ((numbers < low) | (numbers > high)) & ~np.isin(numbers, term.codes)


def as_in_the_study(term: NumberTerm, column: pd.Series) -> pd.Series:
    """The column as numbers, unless it has another type, unit or code for missing."""
    title, numbers = f"Column {column.name!r}", to_numbers(column)
    if column.notna().any() and (is_text(column) or is_date(column) != term.is_date):
        raise InputError(
            f"{title} held {'dates' if term.is_date else 'numbers'} in the study, but "
            f"holds values such as {str(column.dropna().iloc[0])!r} here. Convert it."
        )
    strange = out_of_range(term, numbers)
    if new_codes := [c for c in split_codes(numbers)[1] if c in numbers[strange]]:
        code = new_codes[0]
        raise InputError(
            f"{title} often holds {code:.10g}, far from the study's values. If that "
            f"marks a missing value, say so with --missing {code:.10g} (or use NaN)."
        )
    amounts = np.isfinite(numbers) & ~np.isin(numbers, [0, *term.codes])
    sizes = np.abs(numbers[amounts])
    if len(sizes) and _in_another_unit(term, sizes, strange[amounts].mean() > 0.5):
        low, high = (in_digits(size, 4) for size in term.sizes[1:3])
        raise InputError(
            f"{title} seems to be on another scale: its values are typically "
            f"{in_digits(np.median(sizes), 4)} here, and were {low} to {high} in the "
            "study. Convert it to the study's unit."
        )
    return pd.Series(numbers, name=column.name)


def _in_another_unit(term: NumberTerm, sizes: np.ndarray, mostly_outside: bool) -> bool:
    """Whether some magnitudes are wrong as they stand, and not just a narrow batch."""
    if term.is_date or not term.sizes:
        return False
    (least, low, high, most), middle = term.sizes, np.median(sizes)
    if len(sizes) < MIN_LEVEL_ROWS:  # a few honest loans can be extreme
        return not least / 10 <= middle <= most * 10
    # Two signs of another unit: an unusual median, and most values out of range.
    unusual = not low / 3 <= middle <= high * 3
    if unusual == mostly_outside:
        return unusual
    # With one sign and not the other, a change of unit must explain it. Within the
    # study's range, that would have kept the spread, which a narrow batch lacks.
    spread = np.divide(*np.quantile(sizes, [0.95, 0.05]))
    if unusual and spread < np.sqrt(high / low):
        return False
    units = np.array([12, 100, 1000, 10_000])  # years, per cent, thousands and 万
    converted = (sizes * np.r_[units, 1 / units][:, None]).round(9)
    usual_share = ((low <= converted) & (converted <= high)).mean(axis=1)
    return bool(usual_share.max() >= 0.8)
