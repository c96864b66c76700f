"""Describe a column by a few functions of its bins: smooth curves and flags."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import legvander

from p2plib.binning import bin_numbers, quantile_edges
from p2plib.conditional.sample import Sample, mid_ranks

N_BINS = 32
# The prior spread of each function's coefficient, against that of the straight line.
CURVE_SPREADS = np.array([1.0, 0.5, 0.3, 0.2, 0.15])
FLAG_SPREAD = 1.0
LEVEL_SPREAD = 0.7
# A value that holds this share of the rows, often zero, may mean something special.
POINT_MASS = 0.2
MIN_LEVEL_ROWS = 5
MAX_LEVELS = 64
LUCK_DEVIATIONS = 4
# Whole numbers drawn by chance tie half as often as they fall side by side.
SERIAL_NEIGHBOURS = 30


@dataclass(frozen=True)
class Basis:
    """Function `i` is `values[i, bins[a]]` at row `a`, and lies between -1 and 1.

    `spreads[i]` is the prior standard deviation of its coefficient. `luck` is the
    gain that the column can show by chance because its bins have seen the target.
    """

    bins: np.ndarray
    values: np.ndarray
    spreads: np.ndarray
    ordered: bool = True
    luck: float = 0.0


def number_basis(numbers: np.ndarray, sample: Sample) -> Basis:
    """Polynomials in the rank, with flags for gaps and for a very common value."""
    edges = quantile_edges(numbers, N_BINS, sample.weights)
    bins = bin_numbers(numbers, edges)
    counts = sample.counts(bins, len(edges) + 2)
    present, missing = counts[:-1], counts[-1]
    if not present.any():
        return Basis(bins, np.zeros((0, len(counts))), np.zeros(0))
    degree = min(len(CURVE_SPREADS), len(edges))
    curves = legvander(2 * mid_ranks(present) - 1, degree).T[1:]
    gap = curves @ present / present.sum()
    flagged = [len(present)] if missing else []
    if len(edges) > degree and present.max() > POINT_MASS * present.sum():
        flagged.append(int(present.argmax()))
    return Basis(
        bins,
        np.vstack([np.column_stack([curves, gap]), np.eye(len(counts))[flagged]]),
        np.append(CURVE_SPREADS[:degree], [FLAG_SPREAD] * len(flagged)),
    )


def level_basis(codes: np.ndarray, sample: Sample) -> Basis:
    """A flag for each level, with rare levels pooled. Code 0 is a gap."""
    common = sample.counts(codes) >= MIN_LEVEL_ROWS
    bins = np.where(common, common.cumsum(), 0)[codes]
    counts = sample.counts(bins)
    n_levels = np.count_nonzero(counts)
    if n_levels > MAX_LEVELS:
        return _ranked_levels(bins, counts, sample)
    flags = np.eye(len(counts))[(counts > 0) & (n_levels > 1)]
    spread = LEVEL_SPREAD if n_levels > 2 else np.sqrt(2)
    return Basis(bins, flags, np.full(len(flags), spread), ordered=False)


def _ranked_levels(bins: np.ndarray, counts: np.ndarray, sample: Sample) -> Basis:
    """Too many levels for a flag each: order them by the target, and pay for that."""
    totals = sample.totals(bins)
    gains = (totals**2 / np.maximum(counts, 1)[:, None]).sum(axis=0)
    luck = len(counts) + LUCK_DEVIATIONS * np.sqrt(2 * len(counts))
    if gains.max() < luck:
        return Basis(bins, np.zeros((0, len(counts))), np.zeros(0))
    means = totals[:, gains.argmax()] / (counts + MIN_LEVEL_ROWS)
    return replace(number_basis(means.round(10)[bins], sample), luck=luck)


def is_serial_number(numbers: np.ndarray) -> bool:
    """Whether whole numbers never repeat, although many lie side by side."""
    if (numbers[:SERIAL_NEIGHBOURS] % 1).any():
        return False
    steps = np.diff(np.sort(numbers))
    return bool(steps.all() and np.count_nonzero(steps == 1) >= SERIAL_NEIGHBOURS)
