"""The reference model: the target fitted on all columns, and on a few pairs."""

import numpy as np
from scipy.linalg import lapack
from threadpoolctl import ThreadpoolController

from p2plib.conditional.basis import Basis
from p2plib.conditional.moments import Moments
from p2plib.conditional.sample import Sample

# The size that we expect of an effect, in standard deviations of the target, and
# how many degrees of freedom of evidence that expectation is worth.
TYPICAL_EFFECT = 0.1
PRIOR_WEIGHT = 2
REFITS = 4
# Bins and curves blur a column a little, so this much noise is always assumed.
MIN_NOISE = 0.02

MAX_PAIRS = 20
PAIR_SPREAD = 1.5
# The best of N useless pairs scores about 2 ln N.
PAIR_BAR = 3
# Added to the variance of a pair's score, so that a few rows cannot make a pair.
PAIR_CAUTION = 3


# NumPy and SciPy each bring a BLAS. Used in turn, their threads fight for the cores.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def fit_reference(moments: Moments, sample: Sample) -> tuple[np.ndarray, float]:
    """Ridge regression that learns a penalty for each basis.

    Returns the coefficients, and the variance of what they leave unexplained.
    """
    gram, cross, owners = moments.gram, moments.cross, moments.owners
    total = (sample.response * sample.weights) @ sample.response.T
    variances, noise = np.full(len(moments.blocks), TYPICAL_EFFECT**2), 1.0
    for _ in range(REFITS):
        penalties = noise / variances[owners]
        lower = np.linalg.cholesky(gram + np.diag(penalties))
        root = lapack.dtrtri(lower, lower=True)[0]
        coefficients = root.T @ (root @ cross)
        freedom = np.bincount(owners, 1 - penalties * (root**2).sum(axis=0))
        squares = np.bincount(owners, (coefficients**2).mean(axis=1))
        variances = PRIOR_WEIGHT * TYPICAL_EFFECT**2 + squares
        variances /= PRIOR_WEIGHT + freedom
        left = total - coefficients.T @ (2 * cross - gram @ coefficients)
        noise = np.linalg.eigvalsh(left)[-1] / max(sample.size - freedom.sum(), 1)
        noise = max(noise, MIN_NOISE)
    return coefficients, noise


def find_pairs(
    bases: list[Basis], moments: Moments, sample: Sample
) -> dict[tuple[int, int], Basis]:
    """Products of two columns that explain what an additive fit leaves, best first."""
    penalty = np.eye(len(moments.gram)) / TYPICAL_EFFECT**2
    coefficients = np.linalg.solve(moments.gram + penalty, moments.cross)
    residuals, trends = sample.response.copy(), []
    for basis, block in zip(bases, moments.blocks):
        shares = basis.counts / basis.counts.sum()
        effects = (coefficients[block].T * basis.spreads) @ basis.values
        effects -= (effects @ shares)[:, None]
        residuals -= effects.take(basis.bins, axis=1)
        largest = effects[(effects**2 @ shares).argmax()]
        trend = basis.values[0] - basis.values[0] @ shares if basis.ordered else largest
        trends.append(trend / (np.abs(trend[shares > 0]).max() or 1) * (shares > 0))

    rows = np.array([trend[basis.bins] for trend, basis in zip(trends, bases)])
    scores = _pair_scores(rows, residuals * sample.weights, sample.repeats)
    first, second = np.nonzero(np.triu(scores > PAIR_BAR * np.log(scores.size / 2), 1))
    strongest = np.argsort(-scores[first, second].round(6), kind="stable")[:MAX_PAIRS]
    pairs = {}
    for i, j in zip(first[strongest].tolist(), second[strongest].tolist()):
        bins = bases[i].bins * len(trends[j]) + bases[j].bins
        product = np.outer(trends[i], trends[j]).reshape(1, -1)
        tally = sample.tally(bins, product.size)
        pairs[i, j] = Basis(bins, *tally, product, np.array([PAIR_SPREAD]))
    return pairs


def _pair_scores(
    rows: np.ndarray, residuals: np.ndarray, repeats: np.ndarray | None
) -> np.ndarray:
    """The squared z-score of the product of every two rows with the residuals."""
    sums = sum(((rows * part) @ rows.T) ** 2 for part in residuals)
    sizes = (residuals**2).sum(axis=0) / (1 if repeats is None else repeats)
    squares = rows**2
    squares *= np.sqrt(sizes)
    return sums / (squares @ squares.T + PAIR_CAUTION)
