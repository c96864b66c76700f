"""Score any subset of the columns from one matrix, without going back to the rows."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from p2plib.conditional.basis import Basis
from p2plib.conditional.model import MIN_NOISE, find_pairs, fit_reference
from p2plib.conditional.moments import Products
from p2plib.conditional.sample import Sample

# A subset's own model shrinks less than the reference, as a user's model would.
SUBSET_EFFECT = 0.2
# Of two near-copies, one reproduces this share of the other, and together they gain
# no more than this multiple of the better one, give or take chance.
COPY_OVERLAP = 0.8
COPY_GAIN, COPY_CHANCE = 1.25, 10
# Just enough of a penalty to invert a block whose flags add up to a constant.
SLIGHT_PENALTY = 1e-3


class Criterion:
    """The worth of any subset of `bases`, in units of the noise variance.

    Attributes
    ----------
    pairs : list of (int, int)
        The columns that act together, strongest first.
    overlap : ndarray
        `[i, j]` is the share of column j that column i can reproduce.
    """

    def __init__(self, bases: list[Basis], sample: Sample) -> None:
        products = Products(sample.weights)
        pairs = find_pairs(bases, products.add(bases), sample)
        moments = products.add(list(pairs.values()))
        reference, noise = fit_reference(moments, sample)
        self.pairs, self.size, self._noise = list(pairs), sample.size, noise
        terms = np.array([*((j, j) for j in range(len(bases))), *pairs])
        self._first, self._second = terms[moments.owners].T.copy()

        # In these units the noise and every coefficient's prior have variance 1.
        gram = moments.gram * (SUBSET_EFFECT**2 / noise)
        self._precision = gram + np.eye(len(gram))
        self._cross = moments.cross * (SUBSET_EFFECT / noise)
        self._expected = gram @ reference / SUBSET_EFFECT
        self._luck = np.array([basis.luck for basis in bases]) / noise

        blocks = moments.blocks[: len(bases)]
        inverses = [np.linalg.inv(self._precision[block, block]) for block in blocks]
        freedom = np.array([len(inverse) - inverse.trace() for inverse in inverses])
        self._costs = (self._luck + freedom * len(sample.response)).tolist()
        effects = [inv @ self._cross[block] for inv, block in zip(inverses, blocks)]
        lines = [np.eye(len(b.values), 1) * b.ordered for b in bases]
        self.overlap = np.maximum(
            _overlap(gram, blocks, effects, self.size),
            _overlap(gram, blocks, lines, self.size),
        )
        self._copies = self._find_copies()

    def gain(self, subset: Sequence[int]) -> float:
        """The squared error that the subset's model should save on new rows."""
        if not subset:
            return 0.0
        inside, _, cross, fit = self._fit(subset)
        return float(np.vdot(fit, 2 * self._expected.take(inside, 0) - cross + fit))

    def value(self, subset: Sequence[int]) -> float:
        """The gain, less a cost for each column. Two near-copies are a last resort."""
        clashes = sum(len(self._copies[j].intersection(subset)) for j in subset)
        cost = sum(self._costs[j] for j in subset)
        return self.gain(subset) - cost - clashes * self.size

    def evidence(self, subset: Sequence[int]) -> float:
        """The logarithm of the Bayes factor for the subset against no columns.

        The noise is taken as unknown, since a wide reference model understates it.
        """
        if not subset:
            return 0.0
        inside, root, cross, fit = self._fit(subset)
        explained = (fit * cross).sum(axis=0) - self._luck.take(
            subset
        ).sum() / fit.shape[1]
        left = 1 - (1 - MIN_NOISE) * explained * self._noise / self.size
        price = np.log(root.diagonal()).sum()
        # A pair was picked from all possible pairs, and starts at those odds.
        n_pairs = np.count_nonzero(self._first[inside] != self._second[inside])
        odds = n_pairs * np.log(len(self._costs) ** 2 / 2)
        return float(np.sum(-self.size / 2 * np.log(left) - price) - odds)

    def _fit(self, subset: Sequence[int]) -> tuple[np.ndarray, ...]:
        chosen = np.zeros(len(self._costs), dtype=bool)
        chosen.put(subset, True)
        (inside,) = (chosen[self._first] & chosen[self._second]).nonzero()
        cross = self._cross.take(inside, 0)
        precision = self._precision.take(inside, 0).take(inside, 1)
        root, fit, _ = lapack.dposv(precision.T, cross, lower=True, overwrite_a=True)
        return inside, root, cross, fit

    def _find_copies(self) -> list[set[int]]:
        copies: list[set[int]] = [set() for _ in self._costs]
        # One way is enough: with few rows, the effect of many levels is mostly noise.
        alike = np.maximum(self.overlap, self.overlap.T) > COPY_OVERLAP
        for i, j in np.argwhere(np.triu(alike, 1)).tolist():
            alone = max(self.gain([i]), self.gain([j]), 0)
            if self.gain([i, j]) < COPY_GAIN * alone + COPY_CHANCE:
                copies[i].add(j)
                copies[j].add(i)
        return copies


def _overlap(
    gram: np.ndarray, blocks: list[slice], coefficients: list[np.ndarray], size: float
) -> np.ndarray:
    """`[i, j]` is how well block i fits the function with j's `coefficients`.

    It is an adjusted R squared. Shrinking the fit would hide a copy with many levels.
    """
    cross = np.hstack([gram[:, b] @ c for b, c in zip(blocks, coefficients)])
    fits, spare = [], []
    for block in blocks:
        slight = SLIGHT_PENALTY * np.eye(block.stop - block.start)
        inverse = np.linalg.inv(gram[block, block] + slight)
        fits.append((inverse @ cross[block] * cross[block]).sum(axis=0))
        spare.append(max(size - np.vdot(inverse, gram[block, block]), 1))
    summed = np.reshape(fits, (len(blocks), len(blocks), -1)).sum(axis=2)
    missed = 1 - summed / (summed.diagonal() + np.finfo(float).eps)
    return 1 - missed * size / np.array(spare)[:, None]
