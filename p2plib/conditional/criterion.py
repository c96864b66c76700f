"""Score any subset of the columns from one matrix, without going back to the rows."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from p2plib.conditional.basis import Basis
from p2plib.conditional.model import find_pairs, fit_reference, ridge
from p2plib.conditional.moments import Functions
from p2plib.conditional.sample import Sample

SUBSET_EFFECT = 0.2
COST_PER_FREEDOM = 1.0
COPY_OVERLAP = 0.7
COPY_GAIN, COPY_SLACK = 1.25, 10


class Criterion:
    """The worth of a subset of `bases`, in units of the noise variance."""

    def __init__(self, bases: list[Basis], sample: Sample) -> None:
        functions = Functions(sample)
        pairs = find_pairs(bases, functions.add(bases), sample)
        moments = functions.add(list(pairs.values()))
        reference = fit_reference(moments, sample)
        self.n_columns, self.size = len(bases), sample.size
        self.blocks = moments.blocks[: len(bases)]
        terms = [*((j, j) for j in range(len(bases))), *pairs]
        self.needs = np.repeat(terms, list(map(len, moments.blocks)), axis=0).T
        self.gram = moments.gram * SUBSET_EFFECT**2 / reference.noise
        self.cross = moments.cross * SUBSET_EFFECT / reference.noise
        self.expected = self.gram @ reference.coefficients / SUBSET_EFFECT
        self.precision = self.gram + np.eye(len(self.gram))
        self.luck = np.array([basis.luck for basis in bases]) / reference.noise
        freedom = [np.trace(ridge(g, g, 1)) for g in map(self._own, self.blocks)]
        self.costs = self.luck + COST_PER_FREEDOM * np.array(freedom)
        self.overlap = self._overlap()
        self.copies = self._copies()

    def value(self, subset: Sequence[int]) -> float:
        """The expected gain on new rows, less the columns' costs."""
        clashes = sum(len(self.copies[j].intersection(subset)) for j in subset)
        cost = sum(self.costs[j] for j in subset)
        return self.gain(subset) - cost - clashes * self.size

    def gain(self, subset: Sequence[int]) -> float:
        """How much nearer to the reference the subset's own model is than none."""
        if not len(subset):
            return 0.0
        inside, _, cross, fit = self._fit(subset)
        return float(np.vdot(fit, 2 * self.expected.take(inside, 0) - cross + fit))

    def evidence(self, subset: Sequence[int]) -> float:
        """The logarithm of the Bayes factor for the subset against no columns."""
        if not len(subset):
            return 0.0
        _, root, cross, fit = self._fit(subset)
        explained = np.vdot(fit, cross) - self.luck[list(subset)].sum()
        return float(explained / 2 - cross.shape[1] * np.log(root.diagonal()).sum())

    def _fit(self, subset: Sequence[int]) -> tuple[np.ndarray, ...]:
        chosen = np.zeros(self.n_columns, dtype=bool)
        chosen.put(subset, True)
        (inside,) = (chosen[self.needs[0]] & chosen[self.needs[1]]).nonzero()
        cross = self.cross.take(inside, 0)
        precision = self.precision.take(inside, 0).take(inside, 1)
        root, fit, _ = lapack.dposv(precision.T, cross, lower=True, overwrite_a=True)
        return inside, root, cross, fit

    def _own(self, block: np.ndarray) -> np.ndarray:
        return self.gram[np.ix_(block, block)]

    def _overlap(self) -> np.ndarray:
        """`[i, j]` is the share of column j's lone effect that column i reproduces."""
        effects = np.stack(
            [
                self.gram[:, b] @ ridge(self._own(b), self.cross[b], 1)
                for b in self.blocks
            ],
            axis=1,
        ).reshape(len(self.gram), -1)
        shares = (
            np.array(
                [
                    (ridge(self._own(b), effects[b], 1) * effects[b]).sum(axis=0)
                    for b in self.blocks
                ]
            )
            .reshape(self.n_columns, self.n_columns, -1)
            .sum(axis=2)
        )
        return shares / (shares.diagonal() + np.finfo(float).eps)

    def _copies(self) -> list[set[int]]:
        """Columns that overlap, and say little more together than one does alone."""
        copies: list[set[int]] = [set() for _ in self.blocks]
        mutual = np.minimum(self.overlap, self.overlap.T) > COPY_OVERLAP
        for i, j in np.argwhere(np.triu(mutual, 1)).tolist():
            alone = max(self.gain([i]), self.gain([j]))
            if self.gain([i, j]) < COPY_GAIN * alone + COPY_SLACK:
                copies[i].add(j)
                copies[j].add(i)
        return copies
