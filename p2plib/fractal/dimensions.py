"""Generalised dimensions by box counting, and Xia's objective over subsets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from p2plib.errors import InputError
from p2plib.fractal.boxes import BoxCounter

ORDERS = (2, 3, 4, 5, 6)
FINEST_LEVEL = 16
# A level is saturated when more than this share of the rows have a box to themselves.
MAX_ALONE = 0.15
# A step between levels is flat below this share of the steepest step. Skewed
# columns start flat, and columns with few values end flat.
FLAT_STEP = 1 / 3
# Coarse grids overstate a dimension a little, so 3.1 asks for three columns, not four.
SIZE_ALLOWANCE = 0.25


@dataclass(frozen=True)
class ScalingFit:
    """The straight lines behind the dimensions, and how far to trust them.

    Attributes
    ----------
    q, levels : ndarray
        The orders, and the grid levels of the fit.
    entropies : ndarray
        The Renyi entropy, with a row for each level and a column for each order.
    dimensions, r_squared : ndarray
        The slope for each order, and its fit. Two levels always fit perfectly.
    alone : ndarray
        For each level, the share of rows that have a box to themselves.
    """

    q: np.ndarray
    levels: np.ndarray
    entropies: np.ndarray
    dimensions: np.ndarray
    r_squared: np.ndarray
    alone: np.ndarray

    @property
    def saturated(self) -> bool:
        """Whether the rows are too few for the finest grid, which lowers the slope."""
        return bool(self.alone[-1] > MAX_ALONE)


def generalized_dimensions(
    X: ArrayLike,
    q: ArrayLike = ORDERS,
    levels: Sequence[int] | None = None,
    *,
    base: int = 2,
) -> np.ndarray:
    """Estimate the dimension D_q of a table's rows, for each order q.

    D_q is the least-squares slope of the boxes' Renyi entropy against the logarithm
    of the number of cells an axis. It is the textbook form of Xia's equation 13.

    Parameters
    ----------
    X : array of shape (n_rows, n_columns)
        Finite numbers. Each column is scaled so that its range is [0, 1].
    q : float or sequence of float
        The orders. Zero, one, fractions and negative numbers are all allowed.
    levels : sequence of int, optional
        Every grid to use, such as `range(1, 6)`; `(1, 5)` is only two grids.
        Level l has `base**l` cells an axis. None takes the levels over which the
        entropy really grows, by the rule of chapter 5.
    base : int
        How many parts a cell is cut into, along each axis, at the next level.

    Returns
    -------
    ndarray or float
        A dimension for each order, or one number if `q` is one number. Too few
        rows for the grids pull it towards 0: see `fit_scaling(...).saturated`.

    Examples
    --------
    >>> t = np.linspace(0, 1, 1024)
    >>> generalized_dimensions(np.c_[t, 1 - t], q=[0, 1, 2], levels=range(1, 6))
    array([1., 1., 1.])
    """
    dimensions = fit_scaling(X, q, levels, base=base).dimensions
    return dimensions if np.ndim(q) else dimensions[0]


def fit_scaling(
    X: ArrayLike,
    q: ArrayLike = ORDERS,
    levels: Sequence[int] | None = None,
    *,
    base: int = 2,
) -> ScalingFit:
    """Do what `generalized_dimensions` does, and keep the diagnostics.

    Examples
    --------
    A thousand rows cannot fill ten dimensions.

    >>> X = np.random.default_rng(0).random((1000, 10))
    >>> fit_scaling(X, levels=[1, 2, 3]).saturated
    True
    """
    return _fit(BoxCounter(X, base), q, levels)


class FractalObjective:
    """How far a subset's dimensions are from the whole table's. Lower is better.

    The Euclidean distance over the orders is our reading of Xia's equation 14.
    Call the objective with a tuple of column indices.

    Parameters
    ----------
    X, q, levels
        As for `generalized_dimensions`. Every subset uses the table's levels.
    norm : float
        2 is the Euclidean distance, and 1 the sum of absolute differences.

    Attributes
    ----------
    n_items : int
        The number of columns.
    scaling : ScalingFit
        The whole table's dimensions and diagnostics.
    subset_size : int
        The largest of those dimensions, less 0.25, rounded up.

    Examples
    --------
    >>> a, b = np.random.default_rng(0).random((2, 4000))
    >>> objective = FractalObjective(np.c_[a, 2 * a, b])
    >>> objective.subset_size, objective((0, 2)), objective((0, 1)) > 1
    (2, 0.0, True)
    """

    def __init__(
        self,
        X: ArrayLike,
        q: ArrayLike = ORDERS,
        levels: Sequence[int] | None = None,
        *,
        norm: float = 2,
    ) -> None:
        if not (isinstance(norm, int | float | np.number) and norm >= 1):
            raise InputError(f"norm is {norm!r}. Give a number from 1 up, such as 2.")
        self._boxes, self._norm = BoxCounter(X), norm
        self.n_items = len(self._boxes.unit)
        self.scaling = _fit(self._boxes, q, levels)
        self._weights = _slope_weights(self.scaling.levels, base=2)
        size = np.ceil(self.scaling.dimensions.max().round(10) - SIZE_ALLOWANCE)
        self.subset_size = int(np.clip(size, 1, self.n_items))  # (5.7)

    def dimensions(self, subset: Sequence[int]) -> np.ndarray:
        """D_q of the given columns."""
        counts = self._boxes.nested_counts(self.scaling.levels.tolist(), subset)
        return self._weights @ [_entropies(each, self.scaling.q) for each in counts]

    def __call__(self, subset: Sequence[int]) -> float:
        differences = self.dimensions(subset) - self.scaling.dimensions
        # Rounding makes equal subsets tie on every processor.
        return round(float(np.linalg.norm(differences, self._norm)), 10)  # (5.6)


def _choose_levels(boxes: BoxCounter) -> list[int]:
    """Chapter 5's rule: stop before saturation, then drop flat ends and level 0."""
    entropies = [0.0]
    for level in range(1, int(FINEST_LEVEL / np.log2(boxes.base)) + 1):
        counts = boxes.counts(level)
        if level > 1 and _share_alone(counts) > MAX_ALONE:
            break
        entropies.append(_entropies(counts, np.array([2.0]))[0])
    steps = np.diff(entropies).round(10)
    steep = np.flatnonzero(steps >= FLAT_STEP * steps.max())
    levels = list(range(steep[0], steep[-1] + 2))
    return levels[1:] if levels[0] == 0 and len(levels) > 3 else levels


def _check_levels(levels: Sequence[int]) -> list[int]:
    distinct = np.unique(levels)
    if distinct.dtype.kind not in "iu" or len(distinct) < 2 or distinct[0] < 0:
        raise InputError(
            f"Cannot fit a slope over levels={levels!r}. Give at least two different "
            "whole numbers from 0 up, such as range(1, 6)."
        )
    return distinct.tolist()


def _fit(boxes: BoxCounter, q: ArrayLike, levels: Sequence[int] | None) -> ScalingFit:
    orders, base = np.ravel(q), boxes.base
    if not (len(orders) and orders.dtype.kind in "iuf" and np.isfinite(orders).all()):
        raise InputError(f"Cannot use the orders q={q!r}. Give finite numbers.")
    orders = orders.astype(float)
    levels = _choose_levels(boxes) if levels is None else _check_levels(levels)
    counts = [boxes.counts(level) for level in levels]
    entropies = np.array([_entropies(each, orders) for each in counts])
    dimensions = _slope_weights(np.array(levels), base) @ entropies  # (5.4)
    # A line's variance is its slope squared times that of ln(1 / r).
    explained = dimensions**2 * np.var(levels) * np.log(base) ** 2
    total = entropies.var(axis=0)
    r_squared = np.divide(
        explained, total, out=np.ones_like(total), where=~np.isclose(total, 0)
    )
    alone = np.array([_share_alone(each) for each in counts])
    return ScalingFit(orders, np.array(levels), entropies, dimensions, r_squared, alone)


def _slope_weights(levels: np.ndarray, base: int) -> np.ndarray:
    """A least-squares slope is this weighted sum of the entropies."""
    centred = (levels - levels.mean()) * np.log(base)
    return centred / (centred @ centred)


def _entropies(counts: np.ndarray, q: np.ndarray) -> np.ndarray:
    """The Renyi entropy of the boxes, for each order: (5.2), or (5.3) at q = 1."""
    # Many boxes share few sizes, so each size is raised to a power only once.
    sizes, n_boxes = np.unique(counts, return_counts=True)
    p = sizes / (n_boxes * sizes).sum()
    log_p = np.log(p)
    # Summing in logarithms keeps extreme orders from overflowing.
    log_moments = np.logaddexp.reduce(np.log(n_boxes) + q[:, None] * log_p, axis=1)
    shannon = np.full(len(q), -(n_boxes * p * log_p).sum())
    return np.divide(log_moments, 1 - q, out=shannon, where=np.abs(q - 1) > 1e-8)


def _share_alone(counts: np.ndarray) -> float:
    return np.count_nonzero(counts == 1) / counts.sum()
