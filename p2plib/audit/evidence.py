"""Measures of what one column tells. None depends on the column's unit."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from p2plib.binning import MIN_LEVEL_ROWS, Bins, mid_ranks
from p2plib.columns import is_number, is_text, to_numbers

Z = 2.5  # standard errors of doubt, in the column's favour
N_BINS = 20
RELATED = 0.3  # a rank correlation


def fine_bins(column: pd.Series) -> np.ndarray:
    """Bin numbers in the order of the values, with 0 for a missing one.

    A common value has a bin to itself, since zeros and codes behave unlike their
    neighbours.
    """
    if is_text(column):
        return np.where(column.isna(), 0, Bins.fit(column).assign(column) + 1)
    numbers = to_numbers(column)
    known = ~np.isnan(numbers)
    _, places, counts = np.unique(
        numbers[known], return_inverse=True, return_counts=True
    )
    rows_a_bin = max(known.sum() / N_BINS, MIN_LEVEL_ROWS)
    common = counts >= max(rows_a_bin / 5, MIN_LEVEL_ROWS)
    quantile = (counts.cumsum() - counts / 2) // rows_a_bin
    starts = (np.diff(quantile, prepend=-1) > 0) | common | np.roll(common, 1)
    bins = np.zeros(len(column), int)
    bins[known] = starts.cumsum()[places]
    return bins


def count_outcomes(bins: np.ndarray, bad: np.ndarray, n_bins: int) -> np.ndarray:
    """The good and the bad loans of each bin."""
    return np.bincount(2 * bins + bad, minlength=2 * n_bins).reshape(-1, 2)


def binned_auc(column: pd.Series, bad: np.ndarray) -> float:
    """The AUC of a column's bins: in their own order, or ranked on the other folds."""

    def wins(counts: np.ndarray) -> np.ndarray:
        good, bad = counts.T
        return np.array([bad @ (good.cumsum() - good / 2), bad.sum() * good.sum()])

    bins = fine_bins(column)
    folds = [count_outcomes(bins[k::5], bad[k::5], bins.max() + 1) for k in range(5)]
    total, held_out = np.sum(folds, axis=0), np.zeros(2)
    for fold in folds:
        others = total - fold
        rates = (others[:, 1] + bad.mean()) / (others.sum(axis=1) + 1)
        held_out += wins(fold[np.argsort(rates, kind="stable")])
    in_order = np.divide(*wins(total))
    return float(max(held_out[0] / max(held_out[1], 1), in_order, 1 - in_order))


def cautious_odds(hits: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """The lower end of Wilson's interval for the share of hits, as odds (14.5).

    Examples
    --------
    >>> print(round(cautious_odds(10, 0), 2))
    1.6
    """
    spread = Z * np.sqrt(hits * misses / np.maximum(hits + misses, 1) + Z**2 / 4)
    return (hits + Z**2 / 2 - spread) / (misses + Z**2 / 2 + spread)


def explained_share(target: np.ndarray, cells: np.ndarray) -> float:
    """The share of a centred target's variance that the other rows of a cell explain.

    This is (14.3). Two imagined rows of zero join each cell, so that a small one
    predicts little.

    Examples
    --------
    >>> halves = np.repeat([0, 1], 9)
    >>> print(round(explained_share(halves - 0.5, halves), 2))
    0.96
    """
    others = np.bincount(cells, weights=target)[cells] - target
    errors = target - others / (np.bincount(cells)[cells] + 1)  # (14.2)
    return 1 - np.sum(errors**2) / np.sum(target**2) if target.any() else 0.0


def explained_shares(table: pd.DataFrame, values: np.ndarray) -> dict[Hashable, float]:
    """The share of the variance of the values' ranks that each column explains."""
    ranks = centred_ranks(values)
    if not ranks.any():
        return dict.fromkeys(table, 0.0)
    return {name: explained_share(ranks, fine_bins(x)) for name, x in table.items()}


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from -0.5 to 0.5, with 0 for a missing value."""
    known, ranks = ~np.isnan(values), np.zeros(len(values))
    _, places, counts = np.unique(
        values[known], return_inverse=True, return_counts=True
    )
    ranks[known] = mid_ranks(counts)[places] - 0.5
    return ranks


def standardise(matrix: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and length 1, so that their products are correlations."""
    centred = matrix - matrix.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > 0, lengths, 1)


def is_amount(column: pd.Series) -> bool:
    """Whether these are numbers as varied as money is: no flag, code or count."""
    if not is_number(column):
        return False
    sums = to_numbers(column)
    sums = sums[np.abs(sums) > 0]
    return len(pd.unique(sums)) >= np.clip(len(sums) / 3, MIN_LEVEL_ROWS, N_BINS)


def amounts(table: pd.DataFrame) -> pd.DataFrame:
    """The amounts as floats, clipped so that their squares cannot overflow."""
    found = {name: to_numbers(x) for name, x in table.items() if is_amount(x)}
    return pd.DataFrame(found, table.index, dtype=float).clip(-1e100, 1e100)


def rank_matrix(table: pd.DataFrame) -> np.ndarray:
    ranks = [centred_ranks(to_numbers(column)) for _, column in table.items()]
    return np.reshape(ranks, table.shape[::-1]).T


def closeness(table: pd.DataFrame) -> pd.DataFrame:
    """The size of the rank correlation between every two columns."""
    scores = standardise(rank_matrix(table))
    return pd.DataFrame(scores.T @ scores, table.columns, table.columns).abs().round(9)


def partners(close: pd.Series) -> pd.Index:
    """The three columns that move most with one, given its `closeness` to them."""
    return close[close >= RELATED].nlargest(3).index


def ratio(a: pd.Series, b: pd.Series) -> pd.Series:
    """In single precision, which hides rounding errors, so equal ratios are equal."""
    with np.errstate(over="ignore"):
        return (a / b).astype(np.float32)
