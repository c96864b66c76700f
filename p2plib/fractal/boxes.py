"""Lay grids over a table's rows, and count the rows in each occupied box."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from p2plib.errors import InputError


class BoxCounter:
    """Counts for any subset of the columns. Level l has `base**l` cells an axis."""

    def __init__(self, X: ArrayLike, base: int = 2) -> None:
        if base < 2 or base % 1:
            raise InputError(f"base is {base}. Give a whole base of at least 2.")
        self.base = int(base)
        self.unit = _unit_columns(X)
        self._cells: dict[int, np.ndarray] = {}
        self._spread: dict[tuple[int, int, int], np.ndarray] = {}

    def counts(self, level: int, columns: Sequence[int] | None = None) -> np.ndarray:
        """The number of rows in each occupied box."""
        if level == 0:
            return np.array([self.unit.shape[1]])
        columns = range(len(self.unit)) if columns is None else columns
        side, cells = self.base**level, self._cells_at(level)
        # A row's cells are the digits of its box's number. Narrow types are fastest.
        widest = min(side ** len(columns), np.iinfo(np.uint64).max)
        dtype = np.min_scalar_type(max(widest - 1, side))
        boxes, n_boxes = np.zeros(cells.shape[1], dtype), 1
        for column in columns:
            if n_boxes * side > widest:  # make room: number only the occupied boxes
                numbers, occupied = pd.factorize(boxes)
                boxes, n_boxes = numbers.astype(dtype), len(occupied)
            boxes *= side
            boxes += cells[column]
            n_boxes *= side
        if n_boxes > len(boxes):  # too many to tally them all
            return np.diff(_run_edges(np.sort(boxes)))
        counts = np.bincount(boxes.astype(np.intp))
        return counts[counts > 0]

    def nested_counts(
        self, levels: Sequence[int], columns: Sequence[int]
    ) -> list[np.ndarray]:
        """`counts` at each of the rising levels, with one sort for them all.

        This halves the time of a search, and a first reading can skip it.
        A box's number is the first digit of each of its cells, then the second, and
        so on (Z-order). Dropping the last digits gives the box one level up.
        """
        n_rows, finest = self.unit.shape[1], levels[-1]
        parts = self.base ** len(columns)
        if not n_rows < parts**finest <= np.iinfo(np.uint32).max:
            return [self.counts(level, columns) for level in levels]
        boxes = np.zeros(n_rows, np.uint32)
        for column in columns:
            boxes *= self.base
            boxes += self._spread_cells(column, finest, parts)
        boxes.sort()
        edges = _run_edges(boxes)
        counts = [np.diff(edges)]
        for level in reversed(levels[:-1]):
            edges = edges[_run_edges(boxes[edges[:-1]] // parts ** (finest - level))]
            counts.append(np.diff(edges))
        return counts[::-1]

    def _spread_cells(self, column: int, level: int, parts: int) -> np.ndarray:
        """A column's cells, with their digits read in base `parts`."""
        key = column, level, parts
        if key not in self._spread:
            cells = self._cells_at(level)[column]
            digits = np.unravel_index(cells, [self.base] * level)
            self._spread[key] = np.polyval(np.array(digits), parts).astype(np.uint32)
        return self._spread[key]

    def _cells_at(self, level: int) -> np.ndarray:
        if level not in self._cells:
            side = self.base**level
            if side > np.iinfo(np.uint32).max:
                raise InputError(f"Level {level} has too many cells. Give a lower one.")
            cells = np.empty(self.unit.shape, np.min_scalar_type(side))
            np.multiply(self.unit, side, out=cells, casting="unsafe")
            # The largest value belongs to the last cell, not to one past it.
            self._cells[level] = cells - (cells == side)
        return self._cells[level]


def _run_edges(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))


def _unit_columns(X: ArrayLike) -> np.ndarray:
    """The table transposed, with each column's range scaled to [0, 1]."""
    try:
        matrix = np.asarray_chkfinite(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(
            "Box counting needs numbers, none of them missing or infinite. Encode the "
            "table first, for instance with p2plib.encode.number_matrix."
        ) from error
    if matrix.ndim not in (1, 2) or len(matrix) < 2 or not matrix.size:
        raise InputError(
            f"Cannot count boxes in an array of shape {matrix.shape}. "
            "Give a table with at least two rows and one column."
        )
    columns = matrix.reshape(len(matrix), -1).T.copy()
    for column in columns:
        column -= column.min()
        column /= column.max() or 1
    return columns
