"""Score any subset of the columns from one matrix, without going back to the rows."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from p2plib.conditional.basis import SUBSET_EFFECT
from p2plib.conditional.moments import COPY_OVERLAP, Moments
from p2plib.conditional.response import MIN_VARIANCE, Response

# The size of effect that the reference expects, in standard deviations of the target.
TYPICAL_EFFECT = 0.1
REFITS = 4
# A difference in gain that chance often gives.
NEAR_TIE = 4


def evidence(terms: list[np.ndarray], response: Response) -> float:
    """The log Bayes factor of some terms' functions against none (12.5)."""
    functions = np.vstack(terms) * SUBSET_EFFECT
    precision = functions @ functions.T + np.eye(len(functions))
    cross = functions @ response.values.T
    explained = (cross * np.linalg.solve(precision, cross)).sum(axis=0)
    left = np.maximum(1 - explained / response.n_effective, MIN_VARIANCE)
    price = np.linalg.slogdet(precision)[1]
    return float(np.sum(-response.n_effective * np.log(left) - price) / 2)


def fit_reference(moments: Moments) -> tuple[np.ndarray, float]:
    """Ridge regression that learns a prior variance for each term (ARD).

    Returns the coefficients, and the variance of what they leave unexplained.
    """
    gram, cross, owners = moments.gram, moments.cross, moments.owners
    response = moments.response
    total = (response.values**2).sum(axis=1)
    variances, noise = np.full(len(moments.blocks), TYPICAL_EFFECT**2), 1.0
    for _ in range(REFITS):
        penalties = noise / variances[owners]
        lower = np.linalg.cholesky(gram + np.diag(penalties))
        root = lapack.dtrtri(lower, lower=True)[0]
        coefficients = root.T @ (root @ cross)
        df = np.bincount(owners, 1 - penalties * (root**2).sum(axis=0))
        squares = np.bincount(owners, (coefficients**2).mean(axis=1))
        # What we expect counts as two more coefficients of every term.
        variances = (2 * TYPICAL_EFFECT**2 + squares) / (2 + df)  # (12.7)
        left = total - (coefficients * (2 * cross - gram @ coefficients)).sum(axis=0)
        noise = max(left.max() / max(response.n_effective - df.sum(), 1), MIN_VARIANCE)
    return coefficients, float(noise)


class Criterion:
    """The worth of any subset of the columns, in units of the noise variance.

    `overlap[i, j]` is the share of column j that column i can reproduce. `largest`
    are the two columns with the largest effects in the reference.
    """

    def __init__(self, moments: Moments) -> None:
        reference, self.noise = fit_reference(moments)
        self.moments, self.n_effective = moments, moments.response.n_effective
        self.columns = np.array(moments.columns)[moments.owners].T.copy()

        # In these units the noise and every coefficient's prior have variance 1.
        self.unit = SUBSET_EFFECT / self.noise**0.5
        gram = moments.gram * self.unit**2
        self.precision = gram + np.eye(len(gram))
        self.cross = moments.cross * (SUBSET_EFFECT / self.noise)
        # G times the reference: what `cross` would be if the target had no noise.
        self._expected = gram @ reference / SUBSET_EFFECT
        sizes = np.bincount(
            moments.owners, gram.diagonal() * (reference**2).sum(axis=1)
        )
        self.largest = tuple(np.argsort(sizes[: moments.n_columns])[-2:].tolist())

        blocks = moments.blocks[: moments.n_columns]
        inverses = [np.linalg.inv(self.precision[block, block]) for block in blocks]
        n_targets = self.cross.shape[1]
        # A column costs its degrees of freedom.
        self._costs = [n_targets * (len(inv) - inv.trace()) for inv in inverses]
        effects = [inv @ self.cross[block] for inv, block in zip(inverses, blocks)]
        self.overlap = _overlap(gram, blocks, effects, self.n_effective)
        # One way is enough: with few rows, the effect of many levels is mostly noise.
        alike = np.maximum(self.overlap, self.overlap.T) > COPY_OVERLAP
        self._alike = [{*np.flatnonzero(line).tolist()} for line in np.triu(alike, 1)]
        self._gains: dict[frozenset[int], float] = {frozenset(): 0.0}

    def inside(self, subset: Sequence[int]) -> np.ndarray:
        """The places of the subset's functions. A pair's need both its columns."""
        chosen = np.zeros(len(self._costs), dtype=bool)
        chosen.put(subset, True)
        return (chosen[self.columns[0]] & chosen[self.columns[1]]).nonzero()[0]

    def gain(self, subset: Sequence[int]) -> float:
        """The squared error that the subset's model should save on new rows (12.6)."""
        key = frozenset(subset)
        if key not in self._gains:
            inside = self.inside(subset)
            cross, expected = self.cross.take(inside, 0), self._expected.take(inside, 0)
            precision = self.precision.take(inside, 0).take(inside, 1)
            # This is (12.4), without the overhead of `np.linalg.solve`.
            fit = lapack.dposv(precision.T, cross, lower=True, overwrite_a=True)[1]
            self._gains[key] = float(np.vdot(fit, 2 * expected - cross + fit))
        return self._gains[key]

    def value(self, subset: Sequence[int]) -> float:
        """The gain, less a cost for each column. Two near-copies are a last resort."""
        cost = sum(self._costs[j] for j in subset)
        return self.gain(subset) - cost - self.count_copies(subset) * self.n_effective

    def count_copies(self, subset: Sequence[int]) -> int:
        """How many pairs of near-copies the subset holds."""
        alike = [(i, j) for i in subset for j in self._alike[i].intersection(subset)]
        return sum(self._are_copies(i, j) for i, j in alike)

    def rough_gains(self, subset: Sequence[int]) -> np.ndarray:
        """Roughly what each column would add, as if its functions came one by one."""
        inside = self.inside(subset)
        left, spare = self._expected, self.precision.diagonal()
        if len(inside):
            shared = self.precision[inside]
            root = lapack.dtrtri(np.linalg.cholesky(shared[:, inside]), lower=True)[0]
            shared = root @ shared
            left = left - shared.T @ (root @ self.cross[inside])
            spare = spare - (shared**2).sum(axis=0)
        gains = (left**2).sum(axis=1) / np.maximum(spare, 1)
        first, second = self.columns
        chosen = np.zeros(len(self._costs), dtype=bool)
        chosen.put(subset, True)
        counts = (first == second) | chosen[first] | chosen[second]
        newcomers = np.where(chosen[first], second, first)
        return np.bincount(newcomers, gains * counts, len(chosen)) - self._costs

    def _are_copies(self, i: int, j: int) -> bool:
        """Whether one of two like columns gains most of what both do."""
        alone = max(self.gain([i]), self.gain([j]), 0)
        return COPY_OVERLAP * self.gain([i, j]) < alone + 2 * NEAR_TIE


def _overlap(
    gram: np.ndarray, blocks: list[slice], effects: list[np.ndarray], size: float
) -> np.ndarray:
    """`[i, j]` is how well block i fits j's effect, or else j's first function.

    It is an adjusted R squared. Shrinking the fit would hide a copy with many levels.
    """
    targets = [gram[:, block] @ effect for block, effect in zip(blocks, effects)]
    cross = np.hstack([*targets, gram[:, [block.start for block in blocks]]])
    fits, spare = [], []
    for block in blocks:
        # Just enough of a penalty to invert flags that add up to a constant.
        own = gram[block, block]
        inverse = np.linalg.inv(own + (1e-3 + 1e-5 * own.trace()) * np.eye(len(own)))
        fits.append((inverse @ cross[block] * cross[block]).sum(axis=0))
        spare.append(max(size - np.vdot(inverse, own), 1))
    of_effects, of_lines = np.hsplit(np.array(fits), [-len(blocks)])
    of_effects = of_effects.reshape(len(blocks), len(blocks), -1).sum(axis=2)
    shares = [fit / (fit.diagonal() + 1e-6) for fit in (of_effects, of_lines)]
    return 1 - (1 - np.maximum(*shares)) * size / np.array(spare)[:, None]
