"""Cut a column into a few bins, with missing values as a bin of their own."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from p2plib.encode import is_text, to_numbers


@dataclass(frozen=True)
class Bins:
    """Bins learnt from some rows, to apply to any others.

    Numbers are cut at `edges`. Text has a bin for each of its `levels`, and one
    for all other values. The last bin holds the missing values.
    """

    edges: np.ndarray | None = None
    levels: pd.Index | None = None

    @classmethod
    def fit(cls, column: pd.Series, n_bins: int = 10, min_rows: int = 20) -> "Bins":
        """Cut numbers at quantiles. Keep the levels of text with `min_rows` rows."""
        if is_text(column):
            counts = column.value_counts()
            return cls(
                levels=pd.Index(sorted(counts.index[counts >= min_rows], key=str))
            )
        numbers = np.sort(to_numbers(column))
        numbers = numbers[~np.isnan(numbers)]
        if not len(numbers):
            return cls(edges=numbers)
        quantiles = numbers[np.arange(1, n_bins) * len(numbers) // n_bins]
        below_largest = numbers[numbers < numbers[-1]][-1:]
        # An edge at the largest value would leave nothing above it.
        edges = np.where(
            quantiles < numbers[-1], quantiles, below_largest.max(initial=-np.inf)
        )
        return cls(edges=np.unique(edges[np.isfinite(edges)]))

    @property
    def labels(self) -> list[str]:
        """A name for each bin."""
        if self.levels is not None:
            return [*map(str, self.levels), "(other)", "(missing)"]
        assert self.edges is not None
        edges = [f"{edge:,.6g}" for edge in self.edges]
        if not edges:
            return ["(any)", "(missing)"]
        between = [f"{low} to {high}" for low, high in pairwise(edges)]
        return [f"up to {edges[0]}", *between, f"over {edges[-1]}", "(missing)"]

    def assign(self, column: pd.Series) -> np.ndarray:
        """The bin number of each row."""
        if self.levels is not None:
            codes, values = pd.factorize(column)
            other = len(self.levels)
            known = self.levels.get_indexer(values)
            return np.append(np.where(known < 0, other, known), other + 1)[codes]
        assert self.edges is not None
        numbers = to_numbers(column)
        bins = np.searchsorted(self.edges, numbers)
        return np.where(np.isnan(numbers), len(self.edges) + 1, bins)
