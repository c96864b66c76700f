"""How good predictions are, each measure with a 95% confidence interval.

A measure returns its value and each row's influence on it. The spread of the
influences gives the standard error, and for the AUC this is DeLong's. Two models
are compared on the same rows by subtracting their influences, and the loans of one
borrower count as one observation by adding theirs.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from p2plib.columns import TargetKind, require_same_rows

Weights = np.ndarray | None


@dataclass(frozen=True)
class Estimate:
    """A value, each row's influence on it, and the limits that it cannot pass."""

    value: float
    influence: np.ndarray
    limits: tuple[float, float] = (-np.inf, np.inf)

    @property
    def error(self) -> float:
        """The standard error."""
        n = len(self.influence)
        return float(self.influence.std(ddof=1) / np.sqrt(n)) if n > 1 else np.nan

    @property
    def interval(self) -> tuple[float, float]:
        margin = stdtrit(len(self.influence) - 1, 0.975) * self.error
        low, high = np.clip([self.value - margin, self.value + margin], *self.limits)
        return float(low), float(high)

    def clustered(self, groups: np.ndarray) -> "Estimate":
        """The same estimate, with each group of rows as one observation."""
        sums = np.bincount(pd.factorize(groups)[0], self.influence)
        return Estimate(self.value, sums * len(sums) / len(groups), self.limits)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.influence - other.influence)


def _relative(weights: Weights, y: np.ndarray) -> np.ndarray:
    return np.ones(len(y)) if weights is None else weights / weights.mean()


def _class_shares(
    y: np.ndarray, score: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each row's place among the distinct scores, and each class's share there."""
    _, places = np.unique(score, return_inverse=True)
    good, bad = np.bincount(places, weights * (1 - y)), np.bincount(places, weights * y)
    return places, good / good.sum(), bad / bad.sum()


def auc(y: np.ndarray, score: np.ndarray, weights: Weights = None) -> Estimate:
    """The chance (1.2) that a row with y = 1 outscores one with 0. Ties count half.

    With a column of scores for each class, the mean AUC of a class against the rest.
    The result has a `value` and a 95% `interval`.

    Examples
    --------
    >>> auc(np.array([0, 0, 1, 1]), np.array([1, 3, 2, 4])).value
    0.75
    """
    require_same_rows(y=y, score=score, weights=weights)
    if score.ndim == 2:
        each = [auc(1 * (y == c), score[:, c], weights) for c in np.unique(y)]
        influence = np.mean([one.influence for one in each], axis=0)
        return Estimate(float(np.mean([one.value for one in each])), influence, (0, 1))
    weights = _relative(weights, y)
    places, good, bad = _class_shares(y, score, weights)
    good_below, bad_above = good.cumsum() - good / 2, 1 - bad.cumsum() + bad / 2
    value, rate = float(bad @ good_below), np.mean(weights * y)
    of_bad, of_good = (good_below - value) / rate, (bad_above - value) / (1 - rate)
    influence = weights * np.where(y, of_bad[places], of_good[places])
    return Estimate(value, influence, (0, 1))


def gini(y: np.ndarray, score: np.ndarray, weights: Weights = None) -> Estimate:
    """The AUC, rescaled so that chance is 0."""
    area = auc(y, score, weights)
    return Estimate(2 * area.value - 1, 2 * area.influence, (-1, 1))


def ks(y: np.ndarray, score: np.ndarray, weights: Weights = None) -> Estimate:
    """The most by which good loans outnumber bad, as shares, below any cut-off (15.1).

    It has no interval: as the best of many cut-offs it runs high, and a normal
    interval would miss too often.
    """
    _, good, bad = _class_shares(y, score, _relative(weights, y))
    return Estimate(max(0.0, (good - bad).cumsum().max()), np.full(len(y), np.nan))


def mean(values: np.ndarray, weights: Weights, most: float = np.inf) -> Estimate:
    weights = _relative(weights, values)
    value = float(np.mean(weights * values))
    return Estimate(value, weights * (values - value), (0, most))


def brier(y: np.ndarray, chance: np.ndarray, weights: Weights = None) -> Estimate:
    return mean((y - chance) ** 2, weights, most=1)


def accuracy(y: np.ndarray, chances: np.ndarray, weights: Weights = None) -> Estimate:
    return mean(chances.round(10).argmax(axis=1) == y, weights, most=1)


def absolute_error(
    y: np.ndarray, fitted: np.ndarray, weights: Weights = None
) -> Estimate:
    return mean(np.abs(y - fitted), weights)


def r_squared(y: np.ndarray, fitted: np.ndarray, weights: Weights = None) -> Estimate:
    """The share of the target's variance that the predictions explain."""
    errors = mean((y - fitted) ** 2, weights)
    spread = mean((y - np.average(y, weights=weights)) ** 2, weights)
    unexplained = errors.value / spread.value
    influence = (unexplained * spread.influence - errors.influence) / spread.value
    return Estimate(1 - unexplained, influence, (-np.inf, 1))


# The first measure of each kind of target is the one that the findings lead with.
MEASURES: dict[TargetKind, dict[str, Callable[..., Estimate]]] = {
    "binary": {"auc": auc, "gini": gini, "ks": ks, "brier": brier},
    "multiclass": {"auc": auc, "accuracy": accuracy},
    "continuous": {"r2": r_squared, "mae": absolute_error},
}
