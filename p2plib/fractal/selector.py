"""Choose the columns that keep the table's multifractal dimension."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from p2plib.encode import number_matrix
from p2plib.errors import InputError
from p2plib.estimator import TableSelector
from p2plib.fractal.dimensions import ORDERS, FractalObjective
from p2plib.sampling import subsample
from p2plib.swarm import SearchResult, fcbgso

# The search counts boxes thousands of times, so a longer table is sampled.
MAX_ROWS = 100_000


class FractalSelector(TableSelector):
    """Xia's first stage: FCBGSO in search of the table's multifractal dimension.

    It removes redundant columns. It never looks at the target, so it cannot tell
    a risk factor from noise or an identifier: `KeyFactorSelector` does that. A label
    counts as its place among the levels, and a missing value as the median.
    Constants are never chosen.

    Parameters
    ----------
    n_features_to_select : int, optional
        None takes the size from the table's dimension.
    random_state : int
        The seed of the search, and of the sample if there are over 100,000 rows.
    scaling : {"rank", "range"}
        What is spread evenly over the grid. With "range", the usual choice in
        print, a skewed column falls into one cell and looks constant.
    q, levels, norm
        As for `p2plib.fractal.FractalObjective`.
    search : callable
        Any search with the signature of `p2plib.swarm.fcbgso`.

    Attributes
    ----------
    factors_ : list of str
        The chosen columns, first the one whose loss would cost most.
    scaling_ : p2plib.fractal.dimensions.ScalingFit
        The table's dimensions. If `scaling_.saturated`, they are lower bounds.
    dimensions_ : ndarray
        The dimensions of the chosen columns.
    search_ : p2plib.swarm.SearchResult
        The search's value and history. Its indices count the columns that vary.

    Examples
    --------
    >>> a, b = np.random.default_rng(0).normal(size=(2, 3000))
    >>> table = pd.DataFrame({"a": a, "exp a": np.exp(a), "b": b, "one": 1})
    >>> factors = FractalSelector().fit(table).factors_
    >>> len(factors), "b" in factors
    (2, True)
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        random_state: int = 0,
        *,
        scaling: str = "rank",
        q: Sequence[float] = ORDERS,
        levels: Sequence[int] | None = None,
        norm: float = 2,
        search: Callable[..., SearchResult] = fcbgso,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.random_state = random_state
        self.scaling = scaling
        self.q = q
        self.levels = levels
        self.norm = norm
        self.search = search

    def fit(self, X: Any, y: Any = None) -> "FractalSelector":
        """Choose the columns of `X`. `y` is ignored."""
        table = self._read_candidates(X)
        names, matrix = self._varying_columns(table)
        objective = FractalObjective(matrix, self.q, self.levels, norm=self.norm)
        size = self.n_features_to_select or objective.subset_size
        self.scaling_ = objective.scaling
        self.search_ = self.search(
            objective, len(names), size, random_state=self.random_state
        )
        subset = self.search_.subset
        self.dimensions_ = objective.dimensions(subset)
        ranked = sorted(subset, key=lambda j: -objective([i for i in subset if i != j]))
        self._choose(table, list(names[ranked]))
        return self

    def _varying_columns(self, table: pd.DataFrame) -> tuple[pd.Index, np.ndarray]:
        if self.scaling not in ("rank", "range"):
            raise InputError(f"scaling is {self.scaling!r}. Give 'rank' or 'range'.")
        rows = subsample(np.zeros(len(table), int), MAX_ROWS, self.random_state)
        matrix = number_matrix(table.iloc[rows])
        varies = matrix.min(axis=0) < matrix.max(axis=0)
        if varies.sum() < (self.n_features_to_select or 1):
            raise InputError(
                f"Only {varies.sum()} of the {len(varies)} columns vary, and the rest "
                "are constant. Ask for fewer, or give columns that vary."
            )
        matrix = matrix[:, varies]
        if self.scaling == "rank":
            matrix = pd.DataFrame(matrix).rank().to_numpy()
        return table.columns[varies], matrix

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags
