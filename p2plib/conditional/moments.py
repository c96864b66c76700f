"""Reduce the rows to sums of products, which are all that least squares needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from p2plib.conditional.basis import Basis

# Functions are rounded to whole 32nds. Single precision then sums a chunk's products
# exactly, so neither the order of the rows nor the processor changes the result.
STEPS = 32
CHUNK_ROWS = 4096


@dataclass(frozen=True)
class Moments:
    """`gram` is B'WB and `cross` is B'Wz, for centred functions B times their spreads.

    `blocks[j]` are the places of the functions of basis `j`.
    """

    gram: np.ndarray
    cross: np.ndarray
    blocks: list[slice]

    @property
    def owners(self) -> np.ndarray:
        """The basis that each function belongs to."""
        sizes = [block.stop - block.start for block in self.blocks]
        return np.repeat(np.arange(len(sizes)), sizes)


class Products:
    """Weighted sums of products of functions, to which more can be added later."""

    def __init__(self, weights: np.ndarray) -> None:
        self.weights = weights
        self.bases: list[Basis] = []
        self.wholes: list[np.ndarray] = []
        self.rows = np.zeros((0, len(weights)), dtype=np.int8)
        self.sums = np.zeros((0, 0))

    def add(self, bases: list[Basis]) -> Moments:
        """Add some bases, and return the moments of all so far."""
        if bases:
            wholes = [np.rint(basis.values * STEPS).astype(np.int8) for basis in bases]
            rows = [whole.take(b.bins, axis=1) for whole, b in zip(wholes, bases)]
            old = len(self.rows)
            self.rows = np.vstack([self.rows, *rows])
            self.bases, self.wholes = self.bases + bases, self.wholes + wholes
            self.sums = np.pad(self.sums, (0, len(self.rows) - old))
            for chunk, weight in self._chunks():
                new = chunk[old:]
                self.sums[old:, :old] += weight * (new @ chunk[:old].T).astype(float)
                self.sums[old:, old:] += weight * (new @ new.T).astype(float)
            self.sums[:old, old:] = self.sums[old:, :old].T
        return self._moments()

    def _chunks(self) -> Iterator[tuple[np.ndarray, float]]:
        """Chunks of rows. Where each class has one weight, it is applied last."""
        n_rows = len(self.weights)
        changes = np.flatnonzero(np.diff(self.weights)) + 1
        in_runs = len(changes) <= 1
        cuts = {*range(0, n_rows, CHUNK_ROWS), n_rows, *(changes if in_runs else [])}
        for start, stop in pairwise(sorted(cuts)):
            chunk = self.rows[:, start:stop]
            if in_runs:
                yield chunk.astype(np.float32), self.weights[start]
            else:
                yield chunk * np.sqrt(self.weights[start:stop]), 1.0

    def _moments(self) -> Moments:
        both = list(zip(self.wholes, self.bases))
        totals = np.concatenate([whole @ basis.counts for whole, basis in both])
        cross = np.vstack([whole @ basis.totals for whole, basis in both])
        scales = np.concatenate([basis.spreads for basis in self.bases]) / STEPS
        gram = self.sums - np.outer(totals, totals / self.weights.sum())
        ends = np.cumsum([0, *map(len, self.wholes)]).tolist()
        blocks = [slice(*bounds) for bounds in pairwise(ends)]
        return Moments(gram * np.outer(scales, scales), cross * scales[:, None], blocks)
