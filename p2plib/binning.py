"""Cut a column into a few bins, with missing values and special codes kept apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from p2plib.columns import is_text, levels_of, to_numbers

MISSING, OTHER = "(missing)", "(other)"
# Fewer rows than this say nothing of a level, so it is pooled with other rare ones.
MIN_LEVEL_ROWS = 10
# The most levels that can each have a column of a dense matrix, or a line of a plot.
MAX_LEVELS = 50


def in_digits(number: float, digits: int = 6) -> str:
    """A number to some significant digits, with no exponent if it is large."""
    is_large = abs(number) >= 10 ** (digits - 1)
    return f"{number:,.0f}" if is_large else f"{number:z,.{digits}g}"


def mid_ranks(counts: np.ndarray) -> np.ndarray:
    """The rank, between 0 and 1, of the middle of each of some ordered groups."""
    return (counts.cumsum() - counts / 2) / counts.sum()


def quantile_edges(numbers: np.ndarray, n_bins: int) -> np.ndarray:
    """Upper edges that share the numbers evenly among at most `n_bins` bins."""
    ordered = np.sort(numbers)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    if not len(ordered) or ordered[0] == ordered[-1]:
        return ordered[:0]
    places = np.arange(1, n_bins) * len(ordered) // n_bins
    # An edge at the largest value would leave nothing above it.
    below_largest = np.searchsorted(ordered, ordered[-1]) - 1
    return np.unique(ordered[np.minimum(places, below_largest)])


def bin_numbers(
    numbers: np.ndarray, edges: np.ndarray, codes: Sequence[float] = ()
) -> np.ndarray:
    """The bin of each number. The special codes' bins follow, and NaN's is last."""
    last = len(edges) + len(codes) + 1
    bins = np.isnan(numbers).astype(np.min_scalar_type(last)) * last
    # For a few dozen edges, this is several times faster than a binary search.
    for edge in edges:
        bins += (numbers > edge).view(np.uint8)
    for place, code in enumerate(codes, len(edges) + 1):
        bins[numbers == code] = place
    return bins.astype(np.intp)


@dataclass(frozen=True)
class Bins:
    """Bins learnt from some rows, to apply to any others.

    Numbers are cut at `edges`, and then each of the special `codes` has a bin. Text
    has a bin for each of its `levels`, and one for all other values. The last bin
    holds the missing values.
    """

    edges: np.ndarray | None = None
    levels: pd.Index | None = None
    codes: tuple[float, ...] = ()

    @classmethod
    def fit(
        cls,
        column: pd.Series,
        n_bins: int = 10,
        min_rows: int = MIN_LEVEL_ROWS,
        max_levels: int | None = None,
        *,
        codes: Sequence[float] = (),
    ) -> "Bins":
        """Cut numbers at quantiles. Of text, keep the commonest levels, in order."""
        if not is_text(column):
            numbers = to_numbers(column)
            amounts = numbers[~np.isin(numbers, codes)]
            return cls(quantile_edges(amounts, n_bins), codes=tuple(codes))
        places, levels = levels_of(column)
        counts = np.bincount(places + 1, minlength=len(levels) + 1)[1:]
        commonest = np.sort(np.argsort(-counts, kind="stable")[:max_levels])
        return cls(levels=levels[commonest[counts[commonest] >= min_rows]])

    @property
    def labels(self) -> list[str]:
        """A name for each bin."""
        if self.levels is not None:
            return [*map(str, self.levels), OTHER, MISSING]
        assert self.edges is not None
        edges = list(map(in_digits, self.edges))
        ranges = [f"{low} to {high}" for low, high in pairwise(edges)]
        ranges = [f"up to {edges[0]}", *ranges, f"over {edges[-1]}"] if edges else []
        codes = [f"code {code:.10g}" for code in self.codes]
        return [*(ranges or ["(any)"]), *codes, MISSING]

    def assign(self, column: pd.Series) -> np.ndarray:
        """The bin number of each row."""
        if self.levels is not None:
            places, values = pd.factorize(column)
            other = len(self.levels)
            known = self.levels.get_indexer(values)
            return np.append(np.where(known < 0, other, known), other + 1)[places]
        assert self.edges is not None
        return bin_numbers(to_numbers(column), self.edges, self.codes)
