"""Forward selection by alignment: take each column for what it adds.

Every row becomes a point, placed so that the squared distance between two points
is the weight of their edge. With the points as the rows of U, and the target's as
the rows of V, <A, B> is in proportion to the sum of squares of U'V. Rows in one bin
share a point, so U'V needs only a table of counts. Chapter 11 derives this.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

# Added to the edge between a missing and a known number. The longest edge is 1.
MISSING_DISTANCE = 0.5
# Less than this share of a graph is rounding error.
NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class BinnedGraph:
    """A graph in which row `a` stands at `points[bins[a]]`, about a mean of zero."""

    bins: np.ndarray
    counts: np.ndarray
    points: np.ndarray

    @classmethod
    def of(cls, bins: np.ndarray, *, ordered: bool) -> "BinnedGraph":
        """Join ordered bins by their distance in rank, and others all alike.

        Ordered bins are numbered from 0, and -1 holds the missing values.
        """
        counts = np.bincount(bins + 1)
        used = np.flatnonzero(counts)
        points = _rank_points(counts)[used] if ordered else np.eye(len(used))
        points -= counts[used] @ points / len(bins)
        places = (np.cumsum(counts > 0) - 1).astype(np.min_scalar_type(len(used)))
        return cls(places[bins + 1], counts[used], points)

    def crosstab(self, other: "BinnedGraph") -> np.ndarray:
        """How many rows each of our bins shares with each of the other's."""
        shape = len(self.counts), len(other.counts)
        cells = self.bins.astype(np.intp) * shape[1] + other.bins
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)

    @property
    def diagonal(self) -> np.ndarray:
        """For each bin, the size of the centred weight that joins a row to itself."""
        return np.sum(self.points**2, axis=1)


def _rank_points(counts: np.ndarray) -> np.ndarray:
    """A coordinate for each step up in rank, and one for being missing."""
    shares = counts[1:] / max(1, counts[1:].sum())
    steps = np.diff(np.cumsum(shares) - shares / 2)
    known = np.tri(len(shares), len(steps), -1) * np.sqrt(steps)
    is_missing = np.sqrt(MISSING_DISTANCE) * (np.arange(len(counts)) == 0)
    return np.column_stack([np.vstack([shares @ known, known]), is_missing])


class _Residual:
    """A graph's points U, once the chosen columns are regressed out of them."""

    def __init__(self, graph: BinnedGraph, target: BinnedGraph) -> None:
        crosstab = graph.crosstab(target)
        self.graph = graph
        self.own = graph.points.T @ (graph.counts[:, None] * graph.points)  # U'U
        self.with_target = graph.points.T @ crosstab @ target.points  # U'V
        # The coefficients of the points on each direction regressed out so far.
        self.removed = np.empty((0, len(self.own)))
        self.diagonal_products = graph.diagonal @ crosstab @ target.diagonal
        self.whole_trace = np.trace(self.own)

    @property
    def share(self) -> float:
        """The share of the diagonal that is left, tr A_S / tr A."""
        if len(self.graph.counts) == 1:
            return 0.0
        share = np.trace(self.own) / self.whole_trace
        return share if share > NEGLIGIBLE else 0.0


@dataclass(frozen=True)
class Step:
    """The best column still free, the alignment that it adds, and its p-value."""

    column: int
    gain: float
    p_value: float


class PartialAlignment:
    """The alignment of each graph with the target's, given the columns chosen."""

    def __init__(self, graphs: Sequence[BinnedGraph], target: BinnedGraph) -> None:
        self._columns = [_Residual(graph, target) for graph in graphs]
        self._target = _Residual(target, target)
        self._target_size = np.linalg.norm(self._target.own)
        self._n_rows = len(target.bins)
        self._freedom = self._n_rows - 1  # the regression's degrees of freedom, f

    def gains(self) -> np.ndarray:
        """What each column adds: before any choice, its alignment less chance's."""
        return np.array([self._gain(column) for column in self._columns])

    def _gain(self, column: _Residual) -> float:
        shares = column.share * self._target.share
        if not shares:
            return 0.0
        # What a useless column would share with the target, (11.11).
        by_chance = column.diagonal_products * shares * self._n_rows / self._freedom
        shared = np.sum(column.with_target**2) - by_chance
        return shared / (np.linalg.norm(column.own) * self._target_size)  # (11.10)

    def choose(self, place: int) -> None:
        """Regress a column's bins out of every graph, the target's included."""
        chosen = self._columns[place]
        spreads, axes = np.linalg.eigh(chosen.own)
        new = spreads > NEGLIGIBLE * chosen.whole_trace
        # With more bins than half the rows, the fit would leave nothing to judge.
        if not chosen.share or self._freedom - new.sum() < self._n_rows / 2:
            return
        self._freedom -= int(new.sum())
        # Gram-Schmidt: the chosen column's residual, as orthonormal directions.
        basis = axes[:, new] / np.sqrt(spreads[new])
        points, earlier = chosen.graph.points @ basis, chosen.removed @ basis
        of_target = basis.T @ chosen.with_target
        for other in [self._target, *self._columns]:
            if other.share:
                products = points.T @ chosen.graph.crosstab(other.graph)
                coefficients = products @ other.graph.points - earlier.T @ other.removed
                other.own -= coefficients.T @ coefficients
                other.with_target -= coefficients.T @ of_target
                other.removed = np.vstack([other.removed, coefficients])

    def steps(self) -> Iterator[Step]:
        """Choose every column in turn, best first. A tie goes to the earliest."""
        free = list(range(len(self._columns)))
        while free:
            gains = self.gains().round(12)
            best = max(free, key=lambda place: self._priority(place, gains[place]))
            yield Step(best, float(gains[best]), self._p_value(gains[best]))
            free.remove(best)
            self.choose(best)

    def _priority(self, place: int, gain: float) -> tuple[bool, bool, float]:
        """Constants come last, after the columns that only repeat chosen ones."""
        column = self._columns[place]
        return len(column.graph.counts) > 1, column.share > 0, gain

    def _p_value(self, gain: float) -> float:
        """From a chi-square with one degree of freedom, which errs on the safe side."""
        if gain <= 0:
            return 1.0
        cosine = gain * self._target_size / np.linalg.norm(self._target.own)
        return float(chdtrc(1, self._freedom * cosine + 1))  # (11.12)


def worthwhile(steps: Iterator[Step], max_p: float, min_gain: float) -> list[Step]:
    """The steps until one could be chance, or adds under `min_gain` of their gain."""
    taken: list[Step] = []
    for step in steps:
        so_far = sum(earlier.gain for earlier in taken)
        if step.p_value > max_p or step.gain < min_gain * so_far:
            break
        taken.append(step)
    return taken
