"""Describe a column by a few functions of its bins: smooth curves and flags."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isqrt

import numpy as np
import pandas as pd

from p2plib.binning import MAX_LEVELS, Bins, bin_numbers, mid_ranks, quantile_edges
from p2plib.codes import shows_no_order, split_codes
from p2plib.columns import is_number, is_ordered, to_numbers
from p2plib.conditional.response import Response

N_BINS = 20
# The prior spread of the coefficients of the line, the parabola and the cubic.
CURVE_SPREADS = np.array([1.0, 0.75, 0.75])
FLAG_SPREAD = 0.7
# The prior spread of a coefficient in a subset's model, in standard deviations of
# the target. The spreads above multiply it.
SUBSET_EFFECT = 0.2
# The work grows with the cube of the columns, or of a control's levels.
MAX_WIDTH = 400


@dataclass(frozen=True)
class Basis:
    """Function `i` of a column is `table[i, bins[a]]` at row `a`.

    If the column is `ordered`, function 0 is a line. If it is `encoded`, it has too
    many levels for a flag each, and function 0 is learnt from the target.
    `amounts` are its values over the largest, if they could be part of a ratio.
    """

    bins: np.ndarray
    table: np.ndarray
    ordered: bool = False
    encoded: bool = False
    amounts: np.ndarray | None = None

    def functions(self, rows: np.ndarray | slice, response: Response) -> np.ndarray:
        """Each function at some rows, times the roots of their weights."""
        bins = self.bins[rows]
        functions = self.table.take(bins, axis=1)
        if self.encoded:
            functions[0] = _target_encoding(bins, response)
        functions *= response.roots
        return functions


def column_basis(
    column: pd.Series, y: np.ndarray, unrelated: np.ndarray | slice = slice(None)
) -> Basis | None:
    """Curves for a column with an order, and flags for any other. None if constant.

    Order is judged on `unrelated` rows, as one borrower's loans look like a category.
    """
    if not is_ordered(column):
        return _level_basis(column)
    numbers = to_numbers(column)
    if not is_number(column):
        return number_basis(numbers)
    ordered = np.sort(numbers)
    codes: list[float] = []
    # A value that does not recur is neither a special code nor a category.
    if (ordered[2:] == ordered[:-2]).any():
        amounts, codes = split_codes(numbers)
        if shows_no_order(amounts[unrelated], y[unrelated]):
            return _level_basis(column.astype("category"))
    basis = number_basis(numbers, codes)
    # Only a number with many values, none negative, can be part of a ratio.
    if basis and basis.table.shape[1] > N_BINS / 2 and ordered[0] >= 0:
        return replace(basis, amounts=(numbers / np.nanmax(numbers)).astype(np.float32))
    return basis


def number_basis(numbers: np.ndarray, codes: Sequence[float] = ()) -> Basis | None:
    """Polynomials in the rank, and flags for special codes and missing values."""
    amounts = numbers[~np.isin(numbers, codes)] if codes else numbers
    edges = quantile_edges(amounts, N_BINS)
    bins, n_ranges = bin_numbers(numbers, edges, codes), len(edges) + 1
    counts = np.bincount(bins, minlength=n_ranges)
    if np.count_nonzero(counts) < 2:
        return None
    curves = _curves(counts[:n_ranges])
    flagged = n_ranges + np.flatnonzero(counts[n_ranges:])
    table = np.zeros((len(curves) + len(flagged), len(counts)), np.float32)
    table[: len(curves), :n_ranges] = curves
    table[np.arange(len(curves), len(table)), flagged] = FLAG_SPREAD
    return Basis(bins.astype(np.uint8), table, ordered=True)


def _level_basis(column: pd.Series) -> Basis | None:
    """A flag for each level. Many levels get target encoding, and a flag if missing."""
    levels = Bins.fit(column)
    bins, n_bins = levels.assign(column), len(levels.labels)
    used = np.flatnonzero(np.bincount(bins))
    if len(used) < 2:
        return None
    encoded = len(used) > MAX_LEVELS
    flagged = np.array([-1, n_bins - 1]) if encoded else used
    table = (FLAG_SPREAD * (flagged[:, None] == np.arange(n_bins))).astype(np.float32)
    return Basis(bins.astype(np.min_scalar_type(n_bins)), table, encoded=encoded)


def control_bins(column: pd.Series) -> np.ndarray:
    """Bins as fine as the rows allow. A control gets a flag for each."""
    n_bins = min(MAX_LEVELS, 1 + isqrt(len(column)) // 2)
    return Bins.fit(column, n_bins, max_levels=MAX_WIDTH).assign(column)


def _curves(counts: np.ndarray) -> np.ndarray:
    """Uncorrelated polynomials in the rank of each bin, with a mean of 0."""
    shares = counts / counts.sum()
    # Half-way to even steps, since ranks crowd the rare values of a column with ties.
    rank = mid_ranks(counts) + np.linspace(0, 1, len(counts)) - 1
    powers = np.array([rank, rank**2, rank**3])[: len(counts) - 1]
    curves = powers - (powers @ shares)[:, None]
    for done, curve in enumerate(curves[:-1], 1):
        share = curves[done:] @ (shares * curve) / (shares @ curve**2)
        curves[done:] -= np.outer(share, curve)
    return curves * CURVE_SPREADS[: len(curves), None]


def _target_encoding(bins: np.ndarray, response: Response) -> np.ndarray:
    """The mean target of each row's level, leaving out the row and its group."""
    weights = response.roots.astype(float) ** 2
    sums = np.vstack([weights, response.values * response.roots])
    others = np.array([np.bincount(bins, part)[bins] for part in sums])
    if response.groups is None:
        others -= sums
    else:
        cells = pd.factorize(response.groups * (int(bins.max()) + 1) + bins)[0]
        others -= [np.bincount(cells, part)[cells] for part in sums]
    means = others[1:] / (others[0] + (SUBSET_EFFECT * FLAG_SPREAD) ** -2)
    agreement = (means * sums[1:]).sum(axis=1)
    # Levels that predict the opposite of what they saw have learnt nothing.
    if agreement.max() <= 0:
        return np.zeros(len(bins))
    best = means[agreement.argmax()]
    return best / (2 * best.std())
