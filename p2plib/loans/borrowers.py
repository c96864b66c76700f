"""Find the rows that belong together: one loan's snapshots, one borrower's loans."""

import numpy as np
import pandas as pd

from p2plib.binning import MAX_LEVELS
from p2plib.columns import is_text, number_groups, value_counts
from p2plib.loans.identifiers import (
    MAX_LOANS_A_BORROWER,
    NEARLY_ALL,
    identifier_reason,
    is_named_as_id,
)
from p2plib.loans.roles import Roles, named_as

# The rows that we look at to learn what kind of column this is.
GLANCE = 20_000


def find_identifiers(
    table: pd.DataFrame, names: list[str], roles: Roles, borrower: str | None
) -> tuple[str | None, str | None]:
    """The columns that name the loan and the borrower, each only if it repeats.

    A name settles it for a borrower. Otherwise the rows that share a value must
    share other things too, and a loan's snapshots share even their issue date.
    """
    loans, borrowers = [], []
    for name in _repeated_names(table, names):
        if name == borrower or named_as("group", [name]):
            borrowers.append(name)
            continue
        fixed, as_loan = _fixed_by(table, name), named_as("loan", [name])
        if len(fixed) > 1 and (roles.date in fixed if roles.date else as_loan):
            loans.append(name)
        elif as_loan or named_as("third_party", [name]):
            continue
        elif len(fixed) > 1 or is_named_as_id(name):
            borrowers.append(name)
    return next(iter(loans), None), borrower or next(iter(borrowers), None)


def _repeated_names(table: pd.DataFrame, names: list[str]) -> list[str]:
    """The columns that name many things with a few rows each, the likeliest first."""
    head, found = table.iloc[:GLANCE], {}
    for name in names:
        column, as_borrower = head[name], bool(named_as("group", [name]))
        if not (as_borrower or is_text(column) or identifier_reason(column)):
            continue
        counts = value_counts(column)
        if len(counts) <= MAX_LEVELS:
            continue
        is_crowded = is_text(column) and counts.median() > MAX_LOANS_A_BORROWER
        is_full = counts.sum() > NEARLY_ALL * len(head)
        if as_borrower or (is_full and (not is_crowded or identifier_reason(column))):
            # Of two names for one thing, the less crowded has no placeholder.
            found[name] = not as_borrower, not is_named_as_id(name), counts.max()
    repeated = [name for name in found if not table[name].dropna().is_unique]
    return sorted(repeated, key=found.__getitem__)


def _fixed_by(table: pd.DataFrame, key: str) -> list[str]:
    """The columns that vary, but hardly ever between two rows with the same key."""
    keys = number_groups(table[key])
    (repeats,) = np.nonzero(np.bincount(keys)[keys] > 1)
    rows = repeats[np.argsort(keys[repeats], kind="stable")][: GLANCE // 10]
    same_key, fixed = np.diff(keys[rows]) == 0, []
    for name, column in table.iloc[rows].drop(columns=key).items():
        values = pd.factorize(column)[0]
        differ_by_chance = 1 - np.sum((np.bincount(values + 1) / len(rows)) ** 2)
        differ_within_key = np.mean(np.diff(values)[same_key] != 0)
        if differ_by_chance > 0.5 and differ_within_key < 0.05:
            fixed.append(name)
    return fixed


def latest_snapshots(
    table: pd.DataFrame, loan: str, roles: Roles, ended: np.ndarray
) -> np.ndarray:
    """Mark each loan's latest row: by the record date, its end, or any other date."""
    dates = table.select_dtypes(["datetime", "datetimetz"])
    places = {name: pd.factorize(dates[name], sort=True)[0] for name in dates}
    order = np.lexsort([*places.values(), ended, places.get(roles.record_date, ended)])
    latest = np.zeros(len(table), dtype=bool)
    latest[order] = ~pd.Index(number_groups(table[loan])[order]).duplicated(keep="last")
    return latest


def group_numbers(
    table: pd.DataFrame, borrower: str | None, hashes: np.ndarray
) -> np.ndarray:
    """A number for each borrower or, with none named, for the copies of each row."""
    alone = 2 * len(table) + np.arange(len(table))
    groups = number_groups(pd.Series(hashes) if borrower is None else table[borrower])
    sizes = np.bincount(groups)
    # A group far larger than is usual is many people, each with no record or no id.
    crowd = sizes >= 10 * np.median(sizes[sizes > 0])
    if borrower is not None:
        crowd &= sizes > len(table) / 50
    elif sizes.max() == 1 or len(table) * _chance_of_a_match(table[:GLANCE]) > 1e-3:
        return alone  # in a table of a few yes/no columns, every row has twins
    return np.where(crowd[groups], alone, groups)


def _chance_of_a_match(table: pd.DataFrame) -> float:
    """The chance that two rows are equal, if the columns are independent."""
    shares = (table[name].value_counts(normalize=True, dropna=False) for name in table)
    return float(np.prod([(share**2).sum() for share in shares]))
