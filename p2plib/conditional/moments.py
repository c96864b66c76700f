"""Reduce the rows to sums of products, which are all that least squares needs."""

from itertools import pairwise

import numpy as np
from scipy.linalg import eigh

from p2plib.conditional.response import Response

# One function is a near-copy of others if they reproduce this share of its variance.
COPY_OVERLAP = 0.8


class Moments:
    """The Gram matrix B'B and the vector B'z of (12.2), for terms with some functions.

    A term is a column or a pair of columns. `blocks[t]` are the places of its
    functions, `columns[t]` its two columns (or its one, twice), and `owners[i]` is
    the term of function `i`. The controls are taken out of every function.
    """

    def __init__(self, columns: list[np.ndarray], response: Response) -> None:
        self.response, self.n_columns = response, len(columns)
        self.columns = [(j, j) for j in range(len(columns))]
        self._index([len(functions) for functions in columns])
        self.stacked = stacked = np.vstack(columns)
        on_controls = response.adjust(stacked)
        self.functions = [stacked[block] for block in self.blocks]
        if on_controls.size:
            for functions, block in zip(self.functions, self.blocks):
                _drop_copies_of_controls(functions, on_controls[block])
        self.gram = (stacked @ stacked.T).astype(float)
        self.cross = (stacked @ response.values.T).astype(float)

    def add_pairs(self, pairs: dict[tuple[int, int], np.ndarray]) -> None:
        """Add a term for each pair of columns, with functions already adjusted."""
        if not pairs:
            return
        new = np.vstack([*pairs.values()])
        mixed = new @ self.stacked.T
        self.gram = np.block([[self.gram, mixed.T], [mixed, new @ new.T]])
        self.cross = np.vstack([self.cross, new @ self.response.values.T])
        self.columns += pairs
        self.functions += pairs.values()
        self._index([len(functions) for functions in self.functions])

    def _index(self, widths: list[int]) -> None:
        ends = np.cumsum([0, *widths]).tolist()
        self.blocks = [slice(*bounds) for bounds in pairwise(ends)]
        self.owners = np.repeat(np.arange(len(widths)), widths)


def _drop_copies_of_controls(functions: np.ndarray, on_controls: np.ndarray) -> None:
    """Remove, in place, any mix of a column's functions that the controls nearly fit.

    What is left of such a mix only shows where the controls' bins are too coarse.
    """
    explained = (on_controls @ on_controls.T).astype(float)
    whole = explained + functions @ functions.T
    shares, mixes = eigh(explained, whole + np.eye(len(whole)), check_finite=False)
    if shares[-1] > COPY_OVERLAP:
        copies = mixes[:, shares > COPY_OVERLAP]
        loadings = whole @ copies @ np.linalg.inv(copies.T @ whole @ copies)
        functions -= (loadings @ copies.T).astype(np.float32) @ functions
