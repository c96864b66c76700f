"""Select the columns whose graphs are most like the target's."""

from itertools import islice
from math import isqrt
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from p2plib.alignment.partial import BinnedGraph, PartialAlignment, worthwhile
from p2plib.binning import MAX_LEVELS, MIN_LEVEL_ROWS, Bins, bin_numbers, quantile_edges
from p2plib.columns import encode_target, is_ordered, is_text, to_numbers
from p2plib.encode import number_matrix
from p2plib.errors import InputError
from p2plib.estimator import TableSelector
from p2plib.graph import cui_scores

# Cui compares the top ten features of each method.
PUBLISHED_SIZE = 10
# Finer bins hardly change a score, and each costs a degree of freedom.
MAX_BINS = 32


class GraphSelector(TableSelector):
    """Select columns by comparing their graphs with the target's graph.

    Parameters
    ----------
    n_features_to_select : int or None
        How many columns to keep. With None, "alignment" stops when no column adds
        enough, which may be at once, and "jsd" keeps at most ten. Constants come last.
    kernel : {"alignment", "jsd"}
        "alignment" compares centred edge weights on binned ranks, and takes each
        column for what it adds to those already chosen. "jsd" is Cui's published
        score, which can put noise first. It numbers unordered text
        alphabetically, and gives a missing value the median.
    alpha : float
        The accepted chance of choosing any column from pure noise.
    min_gain : float
        Stop when the best column adds less than this share of the gain so far.
        Like `alpha`, it applies only when "alignment" chooses the number.

    Attributes
    ----------
    factors_ : list of str
        The chosen columns, in the order of choice.
    scores_ : ndarray of shape (n_columns,)
        Each column's similarity to the target, taken alone. Constants score 0.
        With "alignment", noise scores about 0, on either side.
    gains_ : ndarray of shape (n_factors,)
        What each factor added when it was chosen. With "jsd", its score.

    Examples
    --------
    >>> from p2plib.datasets import load_credit
    >>> credit = load_credit()
    >>> GraphSelector(3).fit(credit.drop(columns="Status"), credit["Status"]).factors_
    ['Seniority', 'Records', 'Income']
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        kernel: str = "alignment",
        *,
        alpha: float = 0.01,
        min_gain: float = 0.01,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.kernel = kernel
        self.alpha = alpha
        self.min_gain = min_gain

    def fit(self, X: Any, y: Any) -> Self:
        """Choose columns of `X` for a binary, multi-class or continuous `y`."""
        self._check_options()
        table = self._read_candidates(X)
        y = self._read_target(y, X)
        target, kind = encode_target(y)
        if self.kernel == "jsd":
            chosen = self._rank_by_walks(table, target, kind != "continuous")
        else:
            in_order = kind == "continuous" or (is_text(y) and is_ordered(y))
            outcome = pd.Series(target, dtype=float if in_order else "category")
            chosen = self._step_by_alignment(table, outcome)
        self._choose(table, list(table.columns[chosen]))
        return self

    def _check_options(self) -> None:
        if self.kernel not in ("alignment", "jsd"):
            raise InputError(
                f"There is no kernel {self.kernel!r}. Use alignment or jsd."
            )
        for name, share in [("alpha", self.alpha), ("min_gain", self.min_gain)]:
            if not (isinstance(share, Real) and 0 <= float(share) <= 1):
                raise InputError(f"{name} is {share!r}. Give a number from 0 to 1.")

    def _rank_by_walks(
        self, table: pd.DataFrame, target: np.ndarray, discrete: bool
    ) -> list[int]:
        self.scores_ = cui_scores(number_matrix(table), target, discrete=discrete)
        varying = np.count_nonzero(self.scores_)
        size = self.n_features_to_select or min(PUBLISHED_SIZE, varying)
        chosen = np.argsort(-self.scores_.round(12), kind="stable")[:size]
        self.gains_ = self.scores_[chosen]
        return chosen.tolist()

    def _step_by_alignment(self, table: pd.DataFrame, y: pd.Series) -> list[int]:
        graphs = [column_graph(column) for _, column in table.items()]
        partial = PartialAlignment(graphs, column_graph(y, min_rows=1))
        self.scores_ = partial.gains()
        if self.n_features_to_select is None:
            steps = worthwhile(partial.steps(), self.alpha / len(graphs), self.min_gain)
        else:
            steps = list(islice(partial.steps(), self.n_features_to_select))
        self.gains_ = np.array([step.gain for step in steps])
        return [step.column for step in steps]


def column_graph(column: pd.Series, min_rows: int = MIN_LEVEL_ROWS) -> BinnedGraph:
    """The graph of a column's binned ranks, or of its levels if they have no order."""
    if not is_ordered(column):
        levels = Bins.fit(column, min_rows=min_rows, max_levels=MAX_LEVELS)
        return BinnedGraph.of(levels.assign(column), ordered=False)
    numbers = to_numbers(column)
    edges = quantile_edges(numbers, min(max(isqrt(len(column)) // 2, 2), MAX_BINS))
    bins = np.where(np.isnan(numbers), -1, bin_numbers(numbers, edges))
    return BinnedGraph.of(bins, ordered=True)
