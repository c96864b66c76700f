"""The rankings that Cui's experiments compare, each as a score for every column."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import entropy
from scipy.stats.contingency import crosstab

from p2plib.alignment.selector import GraphSelector
from p2plib.binning import Bins
from p2plib.columns import require_same_rows
from p2plib.errors import InputError, require_count
from p2plib.graph import fisher_scores
from p2plib.reading import type_columns


def _standardised(table: pd.DataFrame) -> np.ndarray:
    return ((table - table.mean()) / table.std(ddof=0)).fillna(0).to_numpy(float)


def correlation_scores(X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """The size of each column's Pearson correlation with the target."""
    return np.abs(_standardised(y.to_frame())[:, 0] @ _standardised(X)) / len(y)


def regression_scores(X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """The size of each column's t statistic in one regression on all of them."""
    Z, target = _standardised(X), (y - y.mean()).to_numpy()
    inverse = np.linalg.pinv(Z)
    slopes = inverse @ target
    free_rows = len(y) - np.linalg.matrix_rank(Z) - 1
    if free_rows < 1:
        raise InputError(f"{len(y)} rows are too few for a regression. Give more rows.")
    noise = np.linalg.norm(target - Z @ slopes) / np.sqrt(free_rows)
    errors = np.where(Z.any(axis=0), noise * np.linalg.norm(inverse, axis=1), np.inf)
    return np.abs(slopes) / errors


def information_scores(X: pd.DataFrame, y: pd.Series, n_bins: int = 5) -> np.ndarray:
    """Each column's mutual information with the classes, after cutting at quantiles."""
    classes, _ = pd.factorize(y)
    scores = []
    for _, column in X.items():
        counts = crosstab(Bins.fit(column, n_bins).assign(column), classes).count
        apart = entropy(counts.sum(axis=0)) + entropy(counts.sum(axis=1))
        scores.append(apart - entropy(counts.ravel()))
    return np.array(scores)


SCORES: dict[str, Callable[[pd.DataFrame, pd.Series], np.ndarray]] = {
    "Cui": lambda X, y: GraphSelector(kernel="jsd").fit(X, y).scores_,
    "correlation": correlation_scores,
    "regression": regression_scores,
    "Fisher": fisher_scores,
    "information": information_scores,
}


def top_columns(method: str, X: pd.DataFrame, y: pd.Series, size: int) -> list[str]:
    """Rank the columns of numbers in `X` against `y`, and name the first `size`.

    `method` is "Cui", "correlation", "regression", "Fisher", "information" or
    "alignment". A tie goes to the earlier column.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [1, 0, 0, 1], "b": [1, 2, 3, 5]})
    >>> top_columns("correlation", X, pd.Series([1.0, 2.0, 3.0, 4.0]), 1)
    ['b']
    """
    require_count("size", size)
    require_same_rows(X=X, y=y)
    X = type_columns(X)
    if method == "alignment":
        return GraphSelector(size).fit(X, y).factors_
    if method not in SCORES:
        raise InputError(
            f"There is no {method!r}. Use one of {[*SCORES, 'alignment']}."
        )
    order = np.argsort(-SCORES[method](X, y).round(10), kind="stable")
    return list(X.columns[order[:size]])
