"""Reduce the rows to sums of products, which are all that least squares needs."""

from dataclasses import dataclass

import numpy as np

from p2plib.conditional.basis import Basis
from p2plib.conditional.sample import Sample

# Functions are rounded to whole 32nds. Single precision then sums 8,192 products
# exactly, so neither the order of the rows nor the processor changes the result.
STEPS = 32
CHUNK = 8192


@dataclass(frozen=True)
class Moments:
    """`gram` is B'B and `cross` is B'z, for centred functions B of unit prior."""

    gram: np.ndarray
    cross: np.ndarray
    blocks: list[np.ndarray]


class Functions:
    """The value of every function at every row, with a block for each basis."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.rows = np.ones((1, sample.response.shape[1]), dtype=np.int8)
        self.products = np.full((1, 1), float(sample.size))
        self.cross = np.zeros((0, len(sample.response)))
        self.scales = np.zeros(0)
        self.blocks: list[np.ndarray] = []

    def add(self, bases: list[Basis]) -> Moments:
        """Add some bases, and return the moments of all so far."""
        old = len(self.rows)
        rows, cross = [self.rows], [self.cross]
        for basis in bases:
            whole = np.rint(basis.values * STEPS).astype(np.int8)
            rows.append(whole.take(basis.bins, axis=1))
            cross.append(whole @ self.sample.totals(basis.bins, whole.shape[1]))
            self.blocks.append(len(self.scales) + np.arange(len(whole)))
            self.scales = np.append(self.scales, basis.spreads / STEPS)
        self.rows, self.cross = np.vstack(rows), np.vstack(cross)
        self.products = np.pad(self.products, (0, len(self.rows) - old))
        for start in range(0, self.rows.shape[1], CHUNK):
            chunk = self.rows[:, start : start + CHUNK].astype(np.float32)
            if self.sample.weights is not None:
                chunk = chunk * np.sqrt(self.sample.weights[start : start + CHUNK])
            self.products[old:, :old] += chunk[old:] @ chunk[:old].T
            self.products[old:, old:] += chunk[old:] @ chunk[old:].T
        self.products[:old, old:] = self.products[old:, :old].T
        sums = self.products[0, 1:]
        gram = self.products[1:, 1:] - np.outer(sums, sums) / self.sample.size
        gram *= np.outer(self.scales, self.scales)
        return Moments(gram, self.cross * self.scales[:, None], list(self.blocks))
