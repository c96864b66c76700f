"""Cui's score: compare the random walks on a column's graph and the target's.

A column's graph joins every two rows by an edge that weighs the distance between
their values. Nothing here builds it: a column costs one sort and O(n) memory.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from p2plib.errors import InputError

_SMALLEST_FLOAT = np.finfo(float).tiny


def finite_columns(*columns: ArrayLike) -> list[np.ndarray]:
    """Each column as floats. Refuse gaps, other shapes and unequal lengths."""
    try:
        arrays = [np.asarray(column, dtype=float) for column in columns]
    except (TypeError, ValueError) as error:
        raise InputError(f"A graph needs numbers: {error}. Encode it.") from error
    for array in arrays:
        if array.ndim != 1 or len(array) < 2:
            raise InputError(
                f"A graph cannot be built from values of shape {array.shape}. "
                "Give one column with at least two rows."
            )
        if not np.isfinite(array).all():
            raise InputError(
                "A column has missing or infinite values. Fill them in, "
                "or use GraphSelector, which takes them."
            )
        _require_same_rows(array, arrays[0])
    return arrays


def _require_same_rows(first: np.ndarray, second: np.ndarray) -> None:
    if len(first) != len(second):
        raise InputError(
            f"One column has {len(first)} rows and another has {len(second)}. "
            "Give the same rows in both."
        )


def sorted_degrees(ascending: np.ndarray) -> np.ndarray:
    """Each value's total distance to the others along the sorted last axis."""
    n = ascending.shape[-1]
    # Measured from the median, no running sum is larger than the smallest degree.
    x = ascending - ascending[..., n // 2, None]
    running = np.cumsum(x, axis=-1)
    x *= np.arange(2.0 - n, n + 1, 2)
    x += running[..., -1:]
    running *= 2
    x -= running
    return x


def walk_distribution(x: ArrayLike) -> np.ndarray:
    """Find how often a long random walk on a column's graph visits each row.

    These are Cui's equations 1, 2 and 6. A constant column has no edges to walk
    on, and gets the uniform distribution.

    Parameters
    ----------
    x : array of shape (n,)
        Finite numbers.

    Examples
    --------
    >>> walk_distribution([1, 2, 4, 9]) * 52
    array([12., 10., 10., 20.])
    """
    (x,) = finite_columns(x)
    order = np.argsort(x)
    degrees = sorted_degrees(x.take(order))
    if degrees[0] == 0:
        return np.full(len(x), 1 / len(x))
    degrees /= degrees.sum()
    walk = np.empty(len(x))
    walk[order] = degrees
    return walk


def _distributions(*given: ArrayLike) -> list[np.ndarray]:
    arrays = finite_columns(*given)
    if any(p.min() < 0 or not np.isclose(p.sum(), 1) for p in arrays):
        raise InputError(
            "Probabilities cannot be negative and must sum to 1. "
            "Use walk_distribution to turn a column into probabilities."
        )
    return arrays


def _entropy(p: np.ndarray) -> float:
    # The smallest float changes no positive probability, and makes 0 ln 0 zero.
    return abs(float(p @ np.log(p + _SMALLEST_FLOAT)))


def _divergence(p: np.ndarray, q: np.ndarray, entropy_of_q: float) -> float:
    return max(0.0, _entropy((p + q) * 0.5) - (_entropy(p) + entropy_of_q) / 2)


def entropy(p: ArrayLike) -> float:
    """Find the Shannon entropy of a distribution, in nats (Cui's equation 3).

    Examples
    --------
    >>> round(entropy([0.5, 0.5, 0]), 4)
    0.6931
    """
    return _entropy(*_distributions(p))


def jensen_shannon(p: ArrayLike, q: ArrayLike) -> float:
    """Find the Jensen-Shannon divergence, from 0 to ln 2 (Cui's equation 4).

    Examples
    --------
    >>> round(jensen_shannon([1, 0], [0, 1]), 4)
    0.6931
    """
    p, q = _distributions(p, q)
    return _divergence(p, q, _entropy(q))


def jsd_kernel(p: ArrayLike, q: ArrayLike) -> float:
    """Find the similarity of two distributions, from 1/2 to 1 (Cui's equation 5).

    Examples
    --------
    >>> round(jsd_kernel([1, 0], [0, 1]), 4)
    0.5
    """
    return float(np.exp(-jensen_shannon(p, q)))


def _columns_of(X: ArrayLike) -> np.ndarray:
    table = np.asarray(X)
    if table.ndim != 2 or not table.size:
        raise InputError(
            f"X has shape {table.shape}. Give a table of rows and columns."
        )
    return table.T


def _class_numbers(y: ArrayLike) -> np.ndarray:
    classes, labels = pd.factorize(pd.Series(y))
    if len(labels) < 2 or classes.min() < 0:
        raise InputError(
            "The target has gaps, or only one class. "
            "Give every row a class, and at least two different classes."
        )
    return classes


def _class_means(x: ArrayLike, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The column, moved and scaled into [-1, 1], and the mean of each row's class."""
    x, _ = finite_columns(x, classes)
    x = x - x[0]
    x /= np.abs(x).max() or 1
    return x, (np.bincount(classes, x) / np.bincount(classes))[classes]


def _fisher_score(x: np.ndarray, means: np.ndarray) -> float:
    between = np.sum((means - x.mean()) ** 2)
    within = np.sum((x - means) ** 2)
    return between / within if within else np.inf if between else 0.0


def fisher_scores(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Divide each column's spread between classes by its spread within them.

    This is Cui's equation 8. A constant column scores 0, and one that is
    constant only within each class scores infinity.

    Parameters
    ----------
    X : array of shape (n, m)
        Finite numbers.
    y : array of shape (n,)
        The class of each row.

    Examples
    --------
    >>> fisher_scores([[0, 7], [2, 7], [4, 7], [6, 7]], ["a", "a", "b", "b"])
    array([4., 0.])
    """
    classes = _class_numbers(y)
    return np.array([_fisher_score(*_class_means(x, classes)) for x in _columns_of(X)])


def class_target_walk(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Find the walk on the graph of a target that has classes.

    Each row stands at its class's mean in the column with the best Fisher score,
    the first of them if several tie (Cui's equations 7, 9 and 10).

    Examples
    --------
    >>> class_target_walk([[0], [1], [2], [9]], ["good", "good", "good", "bad"]) * 6
    array([1., 1., 1., 3.])
    """
    best = _columns_of(X)[np.argmax(fisher_scores(X, y))]
    return walk_distribution(_class_means(best, _class_numbers(y))[1])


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
    target = class_target_walk(X, y) if discrete else walk_distribution(y)
    if not discrete and np.ptp(np.asarray(y, dtype=float)) == 0:
        raise InputError("The target is constant. Give rows with different outcomes.")
    target_entropy = _entropy(target)
    columns = _columns_of(X)
    _require_same_rows(columns[0], target)
    scores = np.zeros(len(columns))
    for place, x in enumerate(columns):
        walk = walk_distribution(x)
        if (x != x[0]).any():
            scores[place] = np.exp(-_divergence(walk, target, target_entropy))
    return scores
