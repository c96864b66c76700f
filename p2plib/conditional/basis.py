"""Describe a column by a few functions of its bins: smooth curves and flags."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import legvander

from p2plib.binning import bin_numbers, quantile_edges
from p2plib.conditional.sample import Sample, mid_ranks

N_BINS = 32
# The prior spread of each function's coefficient, against that of a straight line.
SMOOTH_SPREADS = np.array([1.0, 0.5, 0.3])
SUPPLE_SPREADS = np.array([1.0, 0.7, 0.5, 0.5, 0.5, 0.4, 0.4, 0.4])
FLAG_SPREAD = 1.0
LEVEL_SPREAD = 0.7
MISFIT_DEVIATIONS = 2.5
# A value that holds this share of the rows, often zero, may mean something special.
POINT_MASS = 0.2
MIN_LEVEL_ROWS = 5
MAX_LEVELS = 64
# More levels than that must beat chance by this many standard deviations.
LUCK_DEVIATIONS = 4
# Whole numbers drawn by chance tie half as often as they fall side by side.
SERIAL_NEIGHBOURS = 30
# Long codes are at least this large. Unlike amounts, they fill their range evenly:
# their scaled Kolmogorov-Smirnov statistic is below this bar.
LONG_NUMBER, EVEN_SPREAD = 1e6, 2


@dataclass(frozen=True)
class Basis:
    """Function `i` is `values[i, bins[a]]` at row `a`, and lies between -1 and 1.

    `spreads[i]` is the prior standard deviation of its coefficient. `counts` and
    `totals` are the bins' `Sample.tally`. In an `ordered` basis the first function
    is a straight line. `luck` is the gain that chance can give to bins that have
    seen the target.
    """

    bins: np.ndarray
    counts: np.ndarray
    totals: np.ndarray
    values: np.ndarray
    spreads: np.ndarray
    ordered: bool = False
    luck: float = 0.0

    @property
    def worth(self) -> float:
        """The chi-square of the bins, less the luck."""
        return chi_square(self.counts, self.totals) - self.luck


def chi_square(counts: np.ndarray, totals: np.ndarray) -> float:
    """The squared error that a mean for each bin would save."""
    used = counts > 0
    return float((totals[used] ** 2 / counts[used, None]).sum())


def surprise(counts: np.ndarray, totals: np.ndarray, fitted: int = 1) -> float:
    """How far some bins' chi-square lies above chance, in standard deviations."""
    freedom = max(np.count_nonzero(counts) - fitted, 1) * totals.shape[1]
    return float((chi_square(counts, totals) - freedom) / np.sqrt(2 * freedom))


def number_basis(numbers: np.ndarray, sample: Sample) -> Basis | None:
    """Polynomials in the rank, and flags for gaps and for a very common value.

    A constant has no basis.
    """
    edges = quantile_edges(numbers, N_BINS, sample.repeats)
    bins = bin_numbers(numbers, edges)
    counts, totals = sample.tally(bins, len(edges) + 2)
    if np.count_nonzero(counts) < 2:
        return None
    present, missing = counts[:-1], counts[-1]
    curves, spreads = _curves(present, totals[:-1])
    at_a_gap = curves @ present / present.sum()
    flagged = [len(present)] if missing else []
    if len(edges) > len(curves) and present.max() > POINT_MASS * present.sum():
        flagged.append(int(present.round(6).argmax()))
    flags = np.eye(len(counts))[flagged]
    values = np.vstack([np.column_stack([curves, at_a_gap]), flags])
    spreads = np.append(spreads, [FLAG_SPREAD] * len(flags))
    return Basis(bins, counts, totals, values, spreads, ordered=True)


def _curves(counts: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A cubic in the rank, or a more supple curve if a cubic plainly misfits."""
    most = len(counts) - 1
    cubic = legvander(2 * mid_ranks(counts) - 1, min(len(SMOOTH_SPREADS), most))
    if most > len(SMOOTH_SPREADS):
        weighted = cubic * counts[:, None]
        fit = np.linalg.lstsq(weighted.T @ cubic, cubic.T @ totals)[0]
        if surprise(counts, totals - weighted @ fit, len(fit)) > MISFIT_DEVIATIONS:
            # Even steps, since ranks crowd the rare values of a column with ties.
            steps = np.linspace(-1, 1, len(counts))
            supple = legvander(steps, min(len(SUPPLE_SPREADS), most)).T[1:]
            supple[0] = cubic[:, 1]
            return supple, SUPPLE_SPREADS[:most]
    return cubic.T[1:], SMOOTH_SPREADS[:most]


def level_basis(codes: np.ndarray, sample: Sample) -> Basis | None:
    """A flag for each level, numbered from 0, and one for all the rare levels.

    A constant has no basis, and nor have many levels that do no better than chance.
    """
    common = np.bincount(codes, sample.repeats) >= MIN_LEVEL_ROWS
    bins = np.where(common, common.cumsum(), 0)[codes]
    counts, totals = sample.tally(bins)
    used = counts > 0
    n_levels = int(used.sum())
    if n_levels < 2:
        return None
    if len(common) > MAX_LEVELS:
        gains = (totals[used] ** 2 / counts[used, None]).sum(axis=0)
        luck = n_levels + LUCK_DEVIATIONS * np.sqrt(2 * n_levels)
        if gains.max() < luck:
            return None
        if n_levels > MAX_LEVELS:
            # Too many for a flag each, so we order them by the target and pay for it.
            means = totals[:, gains.argmax()] / (counts + MIN_LEVEL_ROWS)
            ranked = number_basis(means.round(10)[bins], sample)
            return ranked and replace(ranked, luck=luck)
    flags = np.eye(len(counts))[used]
    return Basis(bins, counts, totals, flags, np.full(n_levels, LEVEL_SPREAD))


def is_identifier(numbers: np.ndarray, basis: Basis) -> bool:
    """Whether whole numbers that never repeat only name the rows.

    They do if many lie side by side. Long ones may be amounts instead, unless they
    fill their range evenly and do no better than chance.
    """
    head = np.sort(numbers[: 4 * SERIAL_NEIGHBOURS])
    if (head % 1).any() or not np.diff(head).all():
        return False
    ordered = np.sort(numbers)
    steps = np.diff(ordered)
    if np.count_nonzero(steps == 1) >= SERIAL_NEIGHBOURS:
        return bool(steps.all())
    evenly = np.linspace(ordered[0], ordered[-1], len(ordered))
    misfit = np.abs(ordered - evenly).max() / steps.sum()
    return bool(
        np.median(ordered) >= LONG_NUMBER
        and misfit * np.sqrt(len(ordered)) < EVEN_SPREAD
        and surprise(basis.counts, basis.totals) < LUCK_DEVIATIONS
    )
