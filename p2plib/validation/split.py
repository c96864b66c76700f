"""Divide the rows into those that select the factors and those that test them."""

import numpy as np
import pandas as pd

from p2plib.errors import InputError

TEST_SHARE = 0.3
# Equal rows count as copies only when a row is less likely than this to have a
# twin by chance. In a table of a few yes/no columns, every row has many.
CHANCE_OF_A_TWIN = 1e-3
ROWS_FOR_CHANCE = 10_000


def copies_of_rows(table: pd.DataFrame, hashes: np.ndarray) -> np.ndarray:
    """Number the rows so that the copies of one record share a number."""
    records, distinct = pd.factorize(hashes)
    if len(distinct) == len(hashes):
        return records
    sample = table.iloc[:: len(table) // ROWS_FOR_CHANCE + 1]
    chance_of_a_match = np.prod(
        [
            (column.value_counts(normalize=True, dropna=False) ** 2).sum()
            for _, column in sample.items()
        ]
    )
    by_chance = len(hashes) * chance_of_a_match > CHANCE_OF_A_TWIN
    return np.arange(len(hashes)) if by_chance else records


def stratified_test_rows(
    y: np.ndarray, records: np.ndarray, random_state: int
) -> np.ndarray:
    """Mark a random share of each outcome. Copies of a record stay together."""
    _, first_rows = np.unique(records, return_index=True)
    shuffled = np.random.default_rng(random_state).permutation(len(first_rows))
    by_outcome = np.lexsort((shuffled, y[first_rows]))
    quota = np.floor(np.arange(len(first_rows) + 1) * TEST_SHARE)
    tested = np.zeros(len(first_rows), dtype=bool)
    tested[by_outcome] = np.diff(quota) > 0
    return tested[records]


def latest_test_rows(dates: pd.Series) -> np.ndarray:
    """Mark the latest rows, cutting between two dates as near the share as can be."""
    days, distinct = pd.factorize(dates, sort=True)
    if len(distinct) < 2:
        raise InputError(
            f"Column {dates.name!r} has fewer than two different dates, so no loans "
            "are later than the others. Leave out --date to test on random loans."
        )
    share_after = 1 - np.bincount(days).cumsum()[:-1] / len(days)
    return days > np.argmin(np.abs(share_after - TEST_SHARE))
