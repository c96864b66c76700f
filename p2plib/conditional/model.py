"""Fit the target on all columns at once, and find the pairs that act together."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from p2plib.conditional.basis import Basis
from p2plib.conditional.moments import Moments
from p2plib.conditional.sample import Sample

# The size that we expect of an effect, in standard deviations of the target.
TYPICAL_EFFECT = 0.1
# How many degrees of freedom of evidence that expectation is worth.
PRIOR_WEIGHT = 2
REFITS = 4
MIN_NOISE = 0.02
MAX_PAIRS = 20
PAIR_SPREAD = 1.5


@dataclass(frozen=True)
class Reference:
    """The model of all columns. `noise` is the variance that it leaves."""

    coefficients: np.ndarray
    noise: float


def ridge(gram: np.ndarray, cross: np.ndarray, effect: float) -> np.ndarray:
    """The coefficients under a normal prior with standard deviation `effect`."""
    return np.linalg.solve(gram + np.eye(len(gram)) / effect**2, cross)


def fit_reference(moments: Moments, sample: Sample) -> Reference:
    """Ridge regression that learns a penalty for each block, by MacKay's updates."""
    gram, cross = moments.gram, moments.cross
    owner = np.repeat(np.arange(len(moments.blocks)), list(map(len, moments.blocks)))
    total = sample.weigh(sample.response[-1]) @ sample.response[-1]
    variances, noise = np.full(len(moments.blocks), TYPICAL_EFFECT**2), 1.0
    for _ in range(REFITS):
        penalties = noise / variances[owner]
        lower = np.linalg.cholesky(gram + np.diag(penalties))
        root = lapack.dtrtri(lower, lower=True)[0]
        coefficients = root.T @ (root @ cross)
        freedom = np.bincount(owner, 1 - penalties * (root**2).sum(axis=0))
        squares = np.bincount(owner, (coefficients**2).mean(axis=1))
        variances = PRIOR_WEIGHT * TYPICAL_EFFECT**2 + squares
        variances /= PRIOR_WEIGHT + freedom
        if cross.shape[1] == 1:
            explained = np.vdot(coefficients, 2 * cross - gram @ coefficients)
            left = (total - explained) / max(sample.size - freedom.sum(), 1)
            noise = max(left, MIN_NOISE)
    return Reference(coefficients, noise)


def find_pairs(
    bases: list[Basis], moments: Moments, sample: Sample
) -> dict[tuple[int, int], Basis]:
    """The products of two columns that explain what the additive model leaves."""
    coefficients = ridge(moments.gram, moments.cross, TYPICAL_EFFECT)
    residuals = sample.response.copy()
    trends, rows = [], np.empty((len(bases), residuals.shape[1]))
    for basis, block, row in zip(bases, moments.blocks, rows):
        effect = (coefficients[block].T * basis.spreads) @ basis.values
        residuals -= effect.take(basis.bins, axis=1)
        trend = basis.values[0] if basis.ordered else effect[-1]
        trend = trend - trend @ sample.counts(basis.bins, len(trend)) / sample.size
        trends.append(trend / (np.abs(trend).max() or 1))
        trends[-1].take(basis.bins, out=row, mode="clip")
    residuals -= sample.weigh(residuals).sum(axis=1, keepdims=True) / sample.size
    scores = sum(((rows * part) @ rows.T) ** 2 for part in sample.weigh(residuals))
    squares = rows**2
    variances = sample.weigh(squares * (residuals**2).sum(axis=0)) @ squares.T
    first, second = np.triu_indices(len(bases), 1)
    scores = (scores / (variances + 3))[first, second]
    strongest = np.argsort(-scores.round(6), kind="stable")[:MAX_PAIRS]
    bar = 2 * np.log(max(len(scores), 2))
    return {
        (i, j): Basis(
            bases[i].bins * len(trends[j]) + bases[j].bins,
            np.outer(trends[i], trends[j]).reshape(1, -1),
            np.array([PAIR_SPREAD]),
        )
        for i, j, score in zip(first[strongest], second[strongest], scores[strongest])
        if score > bar
    }
