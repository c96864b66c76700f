"""The repaired kernel: compare two graphs edge by edge, not degree by degree."""

import numpy as np
from numpy.typing import ArrayLike

from p2plib.columns import require_same_rows
from p2plib.graph import degrees, finite_column, rescale, sorted_degrees

# Among this few rows, visiting every pair is faster than cutting them again.
SMALL_BLOCK = 128


def alignment(x: ArrayLike, y: ArrayLike) -> float:
    """Find the cosine between the centred edge weights of two columns' graphs.

    It equals the squared distance correlation: 1 when one column is a linear
    function of the other, near 0 when they are independent, and 0 when either is
    constant. It is exact, in O(n log n) time and O(n) memory.

    Examples
    --------
    >>> round(alignment([1, 2, 4, 9], [10, 20, 40, 90]), 3)
    1.0
    >>> round(alignment([0, 0, 1, 1], [0, 1, 0, 1]), 3)
    0.0
    """
    require_same_rows(x=x, y=y)
    columns = [rescale(finite_column(values)) for values in (x, y)]
    if not all(column.any() for column in columns):
        return 0.0
    # The column with fewer distinct values needs fewer cuts.
    x, y = sorted(columns, key=lambda column: len(np.unique(column)))
    by_y = np.argsort(y)
    x, y = x[by_y] - x.mean(), y[by_y]
    x_degrees, y_degrees = degrees(x), sorted_degrees(y)
    products = _edge_products(x, y, y_degrees, np.unique(x))
    shared = _centre(products, x_degrees, y_degrees)
    # A column's squared edge weights sum to 2 n^2 times its variance.
    x_size = _centre(2 * len(x) ** 2 * x.var(), x_degrees, x_degrees)
    y_size = _centre(2 * len(y) ** 2 * y.var(), y_degrees, y_degrees)
    return float(np.clip(shared / np.sqrt(x_size * y_size), 0, 1))  # (11.2)


def _centre(products: float, first: np.ndarray, second: np.ndarray) -> float:
    """The sum of products of centred weights, from the raw sum and degrees (11.3)."""
    n = len(first)
    return products - 2 * (first @ second) / n + first.sum() * second.sum() / n**2


def _edge_products(
    x: np.ndarray, y: np.ndarray, y_degrees: np.ndarray, x_values: np.ndarray
) -> float:
    """The sum of |x_a - x_b| |y_a - y_b| over all a and b, by divide and conquer.

    The rows come in ascending order of `y`, and `x_values` holds the distinct `x`.
    """
    if len(x_values) == 1:
        return 0.0
    if len(x) <= SMALL_BLOCK:
        return np.abs((x[:, None] - x) * (y[:, None] - y)).sum()
    cut = len(x_values) // 2
    is_high, total = x >= x_values[cut], 0.0
    for sign, rows, values in [
        (-1, (~is_high).nonzero()[0], x_values[:cut]),
        (+1, is_high.nonzero()[0], x_values[cut:]),
    ]:
        half_x, half_y = x[rows], y[rows]
        in_half = sorted_degrees(half_y)
        total += 2 * sign * (half_x @ (y_degrees[rows] - in_half))  # (11.4)
        total += _edge_products(half_x, half_y, in_half, values)
    return total
