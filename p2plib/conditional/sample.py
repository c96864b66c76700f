"""The rows that the criterion sees, with their weights and a standardised target."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from p2plib.encode import TargetKind

MAX_ROWS = 60_000


@dataclass(frozen=True)
class Sample:
    """`response` has a row for each dimension of the target, and a column a loan."""

    response: np.ndarray
    weights: np.ndarray | None = None

    @classmethod
    def of(
        cls, target: np.ndarray, kind: TargetKind, weights: np.ndarray | None = None
    ) -> "Sample":
        """Centre the target, and scale its widest direction to a variance of 1."""
        if kind == "continuous":
            target = np.unique(target, return_inverse=True)[1]
        shares = np.bincount(target, weights)
        shares = shares / shares.sum()
        if kind == "continuous":
            values = ndtri(mid_ranks(shares))[None]
            values -= values @ shares
            values /= np.sqrt(values**2 @ shares)
        else:
            variances, axes = np.linalg.eigh(np.diag(shares) - np.outer(shares, shares))
            values = axes.T[1:] / np.sqrt(variances[-1])
            values -= (values @ shares)[:, None]
        if weights is not None and not are_counts(weights):
            weights = weights * weights.sum() / (weights @ weights)
        return cls(values.take(target, axis=1), weights)

    @property
    def size(self) -> float:
        """The number of rows that the sample is worth."""
        return self.response.shape[1] if self.weights is None else self.weights.sum()

    def weigh(self, rows: np.ndarray) -> np.ndarray:
        """Multiply the last axis by the weights."""
        return rows if self.weights is None else rows * self.weights

    def counts(self, bins: np.ndarray, n_bins: int = 0) -> np.ndarray:
        """The weight in each bin."""
        return np.bincount(bins, self.weights, n_bins)

    def totals(self, bins: np.ndarray, n_bins: int = 0) -> np.ndarray:
        """The sum of the response in each bin, with a row a bin."""
        rows = self.weigh(self.response)
        return np.column_stack([np.bincount(bins, row, n_bins) for row in rows])


def mid_ranks(counts: np.ndarray) -> np.ndarray:
    """The rank, between 0 and 1, of the middle of each of some ordered groups."""
    return (counts.cumsum() - counts / 2) / counts.sum()


def are_counts(weights: np.ndarray) -> bool:
    """Whether weights can be numbers of repeats, unlike shares or loan amounts."""
    return weights.min() == 1 and not (weights % 1).any()


def choose_rows(target: np.ndarray, kind: TargetKind, seed: int | None) -> np.ndarray:
    """At most `MAX_ROWS` rows, taken from the commonest classes last."""
    if len(target) <= MAX_ROWS:
        return np.arange(len(target))
    rng = np.random.default_rng(seed)
    classes = target if kind != "continuous" else np.zeros(len(target), dtype=int)
    sizes = np.bincount(classes)
    taken = np.zeros(len(target), dtype=bool)
    room = MAX_ROWS
    for done, label in enumerate(np.argsort(sizes, kind="stable")):
        share = min(sizes[label], room // (len(sizes) - done))
        taken[rng.choice(np.flatnonzero(classes == label), share, replace=False)] = True
        room -= share
    return np.flatnonzero(taken)
