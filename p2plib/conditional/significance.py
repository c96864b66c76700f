"""Whether luck could explain what a column adds, and how many columns to believe."""

from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from p2plib.conditional.criterion import Criterion
from p2plib.conditional.response import MIN_VARIANCE, Response
from p2plib.conditional.search import Subset

# We promise a false discovery rate of 5%, and aim lower as p-values are approximate.
LEVEL = 0.045
# With many rows even a trivial column is significant. A factor must also add this
# share to the ratio of signal to noise.
MIN_SHARE = 0.01


def tail_probability(statistic: float, spread: np.ndarray, n_targets: int = 1) -> float:
    """The chance that a weighted sum of squared normals exceeds `statistic`.

    The weights are the eigenvalues of `spread`, each `n_targets` times. This is
    Pearson's approximation, by the chi-square with the same first three moments.
    """
    square = spread @ spread
    mean, second = n_targets * spread.trace(), n_targets * square.trace()
    third = n_targets * np.vdot(square, spread.T)
    if third <= 0:
        return 1.0
    scale, df = third / second, second**3 / third**2
    return float(chdtrc(df, max(df + (statistic - mean) / scale, 0)))


def robust_tail(
    statistic: float,
    functions: np.ndarray,
    residuals: np.ndarray,
    inverse: np.ndarray,
    response: Response,
) -> float:
    """The p-value of u' `inverse` u, where u sums functions times residuals.

    The covariance of u comes from each group's own part of it (a sandwich estimate),
    so it holds for unequal weights and for related rows (12.9).
    """
    parts = response.by_group(np.vstack([functions * line for line in residuals]))
    inverse = np.kron(np.eye(len(residuals)), inverse)
    return tail_probability(statistic, inverse @ (parts @ parts.T).astype(float))


def screen(
    criterion: Criterion, free: Subset, kept: Subset, encoded: list[bool], n_tests: int
) -> Subset:
    """Drop the weakest column, until all pass Benjamini and Hochberg's bar.

    Each is tested given the others, and given those that are `kept` regardless.
    """
    while free:
        bar = LEVEL * len(free) / n_tests  # (12.10)
        tests = ScoreTests(criterion, kept + free, encoded)
        results = {j: tests.pooled(j) for j in free}
        # Only the robust test goes back to the rows, so it comes last.
        if max(results.values())[0] <= bar:
            results = {j: (tests.robust(j), 0.0) for j in free}
        weakest = max(free, key=results.__getitem__)
        if results[weakest][0] <= bar:
            break
        free = tuple(j for j in free if j != weakest)
    return free


class ScoreTests:
    """Score tests of each column of a subset, with its pairs, given the others."""

    def __init__(self, criterion: Criterion, subset: Subset, encoded: list[bool]):
        self.criterion, self.encoded = criterion, encoded
        self.response = criterion.moments.response
        self.inside = criterion.inside(subset)
        precision = criterion.precision[np.ix_(self.inside, self.inside)]
        self.covariance = np.linalg.inv(precision)
        self.fit = self.covariance @ criterion.cross[self.inside]
        self.explained = np.vdot(self.fit, criterion.cross[self.inside])
        self.total = (self.response.values**2).sum() / criterion.noise

    def pooled(self, j: int) -> tuple[float, float]:
        """The p-value if all rows are equally noisy, then minus the error saved."""
        _, block, saved = self._part(j)
        left = max(self.total - self.explained, MIN_VARIANCE * self.total)
        # Luck saves less than 1 a function here, since n already counts borrowers.
        by_luck = 1 / self.response.design_effect
        if saved < by_luck + MIN_SHARE * self.explained * left / self.total:
            return 1.0, -saved
        n_targets, size = len(self.response.values), self.response.n_effective
        others = len(self.inside) - self.covariance.trace() - len(block) + block.trace()
        others += size * len(self.response.controls) / len(self.response.roots)
        noise = (left + saved) / n_targets / max(size - others, 1)
        spread = (np.eye(len(block)) - block) * noise * by_luck
        return tail_probability(saved, spread, n_targets), -saved

    def robust(self, j: int) -> float:
        """The p-value from the rows' own noise."""
        own, block, saved = self._part(j)
        # The column's functions less their fit on the others, and the others' model.
        mix = np.linalg.solve(block, self.covariance[own])
        without = self.fit - mix.T @ self.fit[own]
        both = np.vstack([mix, without.T]).astype(np.float32) @ self._functions
        residuals = self.response.values / self.criterion.noise**0.5 - both[len(mix) :]
        return robust_tail(saved, both[: len(mix)], residuals, block, self.response)

    @cached_property
    def _functions(self) -> np.ndarray:
        moments = self.criterion.moments
        terms = np.unique(moments.owners[self.inside])
        return np.vstack([moments.functions[t] for t in terms]) * self.criterion.unit

    def _part(self, j: int) -> tuple[np.ndarray, np.ndarray, float]:
        """Column j's functions, their covariance, and the error they save (12.8)."""
        first, second = self.criterion.columns[:, self.inside]
        (own,) = ((first == j) | (second == j)).nonzero()
        block = self.covariance.take(own, 0).take(own, 1)
        saved = np.vdot(self.fit[own], np.linalg.solve(block, self.fit[own]))
        # Target encoding counts each two rows of a level twice, which doubles luck.
        return own, block, float(saved) / (1 + self.encoded[j])
