"""Cui's score (chapters 2 to 4): compare random walks on two graphs.

A column's graph joins every two rows by an edge that weighs the distance between
their values. Nothing here builds it: a column costs one sort and O(n) memory.
"""

from collections.abc import Iterator
from math import isclose

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from p2plib.columns import require_same_rows
from p2plib.errors import InputError


def finite_column(values: ArrayLike) -> np.ndarray:
    """The values as floats. Refuse missing values, and any shape but one column."""
    try:
        column = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"A graph needs numbers: {error}. Encode it.") from error
    if column.ndim != 1 or len(column) < 2:
        raise InputError(
            f"A graph cannot be built from values of shape {column.shape}. "
            "Give one column with at least two rows."
        )
    if not np.isfinite(column).all():
        raise InputError(
            "A column has missing or infinite values. Fill them in, "
            "or use GraphSelector, which takes them."
        )
    return column


def rescale(x: np.ndarray) -> np.ndarray:
    """Move a column into [0, 2], so that its sums neither overflow nor lose digits."""
    # Dividing by a power of two is exact, so close values keep their differences.
    _, exponent = np.frexp(max(np.abs(x).max(), np.finfo(float).tiny))
    x = x * 2.0**-exponent
    return x - x.min()


def sorted_degrees(ascending: np.ndarray) -> np.ndarray:
    """Each value's total distance to the others, for values in ascending order."""
    n = len(ascending)
    # Measured from the median, no prefix sum is larger than the smallest degree.
    x = ascending - ascending[n // 2]
    s = x.cumsum()
    # (2.7), in place: `alignment` calls this for every half that it cuts.
    result = np.arange(2.0 - n, n + 1, 2)  # 2a - n
    result *= x
    result += s[-1]
    result -= 2 * s
    return result


def degrees(x: np.ndarray) -> np.ndarray:
    """Each row's total distance to the other rows."""
    order = np.argsort(x)
    in_row_order = np.empty(len(x))
    in_row_order[order] = sorted_degrees(x[order])
    return in_row_order


def walk_distribution(x: ArrayLike) -> np.ndarray:
    """Find how often a long random walk on a column's graph visits each row.

    These are Cui's equations 1, 2 and 6, for one column of finite numbers.
    A constant column has no edges to walk on, and gets the uniform distribution.

    Examples
    --------
    >>> walk_distribution([1, 2, 4, 9]) * 52
    array([12., 10., 10., 20.])
    """
    d = degrees(rescale(finite_column(x)))
    return d / d.sum() if d.any() else np.full(len(d), 1 / len(d))  # (2.4)


def entropy(p: ArrayLike) -> float:
    """Find the Shannon entropy of a distribution, in nats (Cui's equation 3).

    Examples
    --------
    >>> round(entropy([0.5, 0.5, 0]), 4)
    0.6931
    """
    p = finite_column(p)
    if p.min() < 0 or not isclose(p.sum(), 1, rel_tol=1e-5):
        raise InputError(
            "Probabilities cannot be negative and must sum to 1. "
            "Use walk_distribution to turn a column into probabilities."
        )
    p = p[p > 0]
    return max(0.0, -float(p @ np.log(p)))  # (2.5)


def jensen_shannon(p: ArrayLike, q: ArrayLike) -> float:
    """Find the Jensen-Shannon divergence, from 0 to ln 2 (Cui's equation 4).

    Examples
    --------
    >>> round(jensen_shannon([1, 0], [0, 1]), 4)
    0.6931
    """
    require_same_rows(p=p, q=q)
    p, q = finite_column(p), finite_column(q)
    return max(0.0, entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2)  # (3.1)


def jsd_kernel(p: ArrayLike, q: ArrayLike) -> float:
    """Find the similarity of two distributions, from 1/2 to 1 (Cui's equation 5).

    Examples
    --------
    >>> round(jsd_kernel([1, 0], [0, 1]), 4)
    0.5
    """
    return float(np.exp(-jensen_shannon(p, q)))  # (3.2)


def _columns_of(X: ArrayLike, y: ArrayLike) -> Iterator[np.ndarray]:
    """The rescaled columns of `X`, one at a time, checked against the rows of `y`."""
    table = np.asarray(X)
    if table.ndim != 2 or not table.size:
        raise InputError(f"X has shape {table.shape}. Give a table with columns.")
    require_same_rows(X=X, y=y)
    return (rescale(finite_column(x)) for x in table.T)


def _class_numbers(y: ArrayLike) -> np.ndarray:
    classes, labels = pd.factorize(pd.Series(y))
    if len(labels) < 2 or classes.min() < 0:
        raise InputError(
            "The target has missing values, or only one class. "
            "Give every row a class, and at least two different classes."
        )
    return classes


def _class_means(x: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each row, the mean of its class."""
    return (np.bincount(classes, x) / np.bincount(classes))[classes]


def _fisher_score(x: np.ndarray, classes: np.ndarray) -> float:
    means = _class_means(x, classes)
    between, within = np.sum((means - x.mean()) ** 2), np.sum((x - means) ** 2)
    if within == 0:
        return np.inf if between else 0.0
    return between / within  # (4.1)


def fisher_scores(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Divide each column's spread between the classes `y` by its spread within them.

    This is Cui's equation 8. A constant column scores 0, and one that is
    constant only within each class scores infinity.

    Examples
    --------
    >>> fisher_scores([[0, 7], [2, 7], [4, 7], [6, 7]], ["a", "a", "b", "b"])
    array([4., 0.])
    """
    classes = _class_numbers(y)
    return np.array([_fisher_score(x, classes) for x in _columns_of(X, y)])


def class_target_walk(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Find the walk on the graph of a target that has classes.

    Each row stands at its class's mean in the column with the best Fisher score,
    the first of them if several tie (Cui's equations 7, 9 and 10).

    Examples
    --------
    >>> class_target_walk([[0], [1], [2], [9]], ["good", "good", "good", "bad"]) * 6
    array([1., 1., 1., 3.])
    """
    classes = _class_numbers(y)
    best = max(_columns_of(X, y), key=lambda x: _fisher_score(x, classes))
    return walk_distribution(_class_means(best, classes))  # (4.3)


def cui_scores(X: ArrayLike, y: ArrayLike, *, discrete: bool) -> np.ndarray:
    """Score each column as Cui does, by its walk's similarity to the target's.

    This is Cui's equation 11. It mostly measures a column's shape, and can put
    noise first. A constant column scores 0, below every other.

    Parameters
    ----------
    X : array of shape (n, m)
        Finite numbers.
    y : array of shape (n,)
        The target.
    discrete : bool
        Whether `y` holds classes, not quantities.

    Examples
    --------
    >>> X = [[1, 9, 5], [2, 4, 5], [4, 2, 5], [9, 1, 5]]
    >>> cui_scores(X, [10, 20, 40, 90], discrete=False).round(3)
    array([1.   , 0.981, 0.   ])
    """
    if not discrete and not rescale(finite_column(y)).any():
        raise InputError("The target is constant. Give rows with different outcomes.")
    target = class_target_walk(X, y) if discrete else walk_distribution(y)
    scores = [
        jsd_kernel(walk_distribution(x), target) if x.any() else 0.0  # (3.3)
        for x in _columns_of(X, y)
    ]
    return np.array(scores)
