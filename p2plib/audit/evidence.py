"""Two measures of how much one column gives away: its AUC and its steepest cliff."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from p2plib.audit.structure import MIN_ROWS
from p2plib.binning import Bins
from p2plib.encode import is_text, to_numbers

# The strongest honest factor that we allow for, and the strength that we bar.
HONEST_AUC, LEAK_AUC = 0.85, 0.88
LEAK_CLIFF = 10.0  # an odds ratio; the data must also rule out half of it
Z = 2.5  # standard errors of doubt in the column's favour
N_FOLDS = 5
TAILS = np.array([0.002, 0.005, 0.01, 0.02])
QUANTILES = np.concatenate([TAILS, np.arange(1, 20) / 20, 1 - TAILS])
NEIGHBOUR_ROWS, NEIGHBOUR_SHARE = 100, 0.05


@dataclass(frozen=True)
class Evidence:
    """What one column says of a binary outcome, with cautious lower bounds."""

    auc: float
    auc_low: float
    cliff: float
    cliff_low: float
    beyond_cliff: np.ndarray  # the rows on its smaller side

    @property
    def too_strong(self) -> bool:
        return self.auc >= LEAK_AUC and self.auc_low > HONEST_AUC

    def has_cliff(self, height: float = LEAK_CLIFF) -> bool:
        return self.cliff >= height and self.cliff_low >= height / 2


def weigh(column: pd.Series, bad: np.ndarray) -> Evidence:
    """Measure a column against `bad`, which is 0 or 1. Rows come in random order."""
    bins = fine_bins(column)
    folds = np.arange(len(bad)) % N_FOLDS
    shape = (N_FOLDS, bins.max() + 1, 2)
    cells = np.ravel_multi_index((folds, bins, bad), shape)
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    total = counts.sum(axis=0)
    auc = _held_out_auc(counts)
    cliff, cliff_low, side = _steepest_cliff(total)
    beyond = np.isin(bins, side)
    beyond = beyond if beyond.mean() <= 0.5 else ~beyond
    return Evidence(auc, auc_low(auc, bad), cliff, cliff_low, beyond)


def fine_bins(column: pd.Series) -> np.ndarray:
    """Bin numbers that isolate gaps, both tails and every common value."""
    if is_text(column):
        return Bins.fit(column, min_rows=MIN_ROWS).assign(column)
    numbers = np.sort(to_numbers(column))
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return np.zeros(len(column), dtype=int)
    places = (QUANTILES * len(numbers)).astype(int)
    inner = np.minimum(places, len(numbers) - places) >= MIN_ROWS
    values, counts = np.unique(numbers, return_counts=True)
    common = values[counts >= max(MIN_ROWS, TAILS[0] * len(numbers))]
    edges = [numbers[places[inner]], common, np.nextafter(common, -np.inf)]
    return Bins(edges=np.unique(np.concatenate(edges))).assign(column)


def auc_low(auc: float, bad: np.ndarray) -> float:
    """A lower bound on an AUC, from Hanley and McNeil's standard error."""
    n_few, n_many = np.sort(np.bincount(bad, minlength=2))
    # Half a misplaced row keeps a perfect score on a few rows from being certain.
    a = min(auc, 1 - 0.5 / max(n_few, 1))
    few, many = a / (2 - a) - a**2, 2 * a**2 / (1 + a) - a**2
    variance = a * (1 - a) + (n_few - 1) * few + (n_many - 1) * many
    return float(a - Z * np.sqrt(variance / max(n_few * n_many, 1)))


def _rates(counts: np.ndarray) -> np.ndarray:
    """The share of bad rows in each bin, pulled one row towards the overall share."""
    overall = counts[:, 1].sum() / max(counts.sum(), 1)
    return (counts[:, 1] + overall) / (counts.sum(axis=1) + 1)


def _held_out_auc(counts: np.ndarray) -> float:
    """Rank the bins on all folds but one, and score that ranking on the last."""
    wins = pairs = 0.0
    for fold in counts:
        _, ranks = np.unique(_rates(counts.sum(axis=0) - fold), return_inverse=True)
        good, bad = (np.bincount(ranks, weights=rows) for rows in fold.T)
        wins += np.sum(bad * (good.cumsum() - good / 2))
        pairs += bad.sum() * good.sum()
    return wins / pairs if pairs else 0.5


def _steepest_cliff(counts: np.ndarray) -> tuple[float, float, np.ndarray]:
    """The surest jump in odds between the most extreme bins and the next in line.

    Returns the odds ratio, its lower bound and the extreme bins.
    """
    best = (1.0, 0.0, np.array([], dtype=int))
    reach = max(NEIGHBOUR_ROWS, NEIGHBOUR_SHARE * counts.sum())
    for table in (counts, counts[:, ::-1]):  # the worst bins, then the best
        order = np.argsort(-_rates(table), kind="stable")
        hits, rows = table[order, 1].cumsum(), table[order].sum(axis=1).cumsum()
        ends = np.searchsorted(rows, rows + reach).clip(max=len(rows) - 1)
        next_hits, next_rows = hits[ends] - hits, rows[ends] - rows
        # Only the rows near the cut count, or a long slope would pass for a cliff.
        starts = np.searchsorted(rows, rows - reach, side="right") - 1
        inner = starts >= 0
        hits = hits - inner * hits[starts]
        rows = rows - inner * rows[starts]
        low = _odds_low(hits, rows) * _odds_low(next_rows - next_hits, next_rows)
        low[hits < MIN_ROWS] = 0
        cut = low.argmax()
        if low[cut] > best[1]:
            ratio = _odds(hits, rows)[cut] / _odds(next_hits, next_rows)[cut]
            best = (float(ratio), float(low[cut]), order[: cut + 1])
    return best


def _odds(hits: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return (hits + 0.5) / (rows - hits + 0.5)


def _odds_low(hits: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The lower end of Wilson's interval for a share, as odds."""
    spread = Z * np.sqrt(hits * (rows - hits) / np.maximum(rows, 1) + Z**2 / 4)
    share = (hits + Z**2 / 2 - spread) / (rows + Z**2)
    return share / (1 - share)
