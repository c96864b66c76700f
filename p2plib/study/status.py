"""What the other columns add to the target: a default date, or a status in words."""

from dataclasses import replace

import numpy as np
import pandas as pd

from p2plib.binning import MAX_LEVELS
from p2plib.columns import is_text, to_numbers
from p2plib.loans.calendar import real_dates
from p2plib.loans.outcome import Outcome
from p2plib.loans.roles import named_as
from p2plib.loans.words import RUNNING, status_meanings
from p2plib.names import fold
from p2plib.validation.measures import auc


def has_status(column: pd.Series, meaning: str) -> np.ndarray:
    """The rows that are "bad", "repaid" or running, in words or as a flag."""
    if not is_text(column):
        return to_numbers(column) == {"bad": 1, "repaid": 0}.get(meaning, np.nan)
    places, values = pd.factorize(column)
    meanings = status_meanings(list(map(fold, values)))
    return np.array([*(each == meaning for each in meanings), False])[places]


def with_defaults(status: pd.Series, dates: pd.Series) -> tuple[pd.Series, list[str]]:
    """Make each loan with a default date bad, whatever its status, and note that."""
    defaulted, repaid = real_dates(dates).notna(), has_status(status, "repaid")
    relabelled = defaulted & ~has_status(status, "bad")
    is_closing_date = defaulted[repaid].sum() > repaid.sum() / 2
    if is_closing_date or not relabelled.any():
        return status, []
    note = f"A loan with a {dates.name!r} has defaulted, whatever its status."
    return status.astype(object).mask(relabelled, "Defaulted"), [note]


def with_fate(outcome: Outcome, table: pd.DataFrame, target: str) -> Outcome:
    """Tell a return from a price, and take its running loans from a status beside it.

    A return shows in its name, or in how well it tells bad loans from repaid ones.
    So does a flag of default.
    """
    is_binary, fate = outcome.kind == "binary", _status_column(table, target)
    is_return = not is_binary and bool(named_as("return", [target]))
    if fate is None:
        return replace(outcome, is_return=is_return)
    status = table[fate]
    bad, repaid = (has_status(status, m) & outcome.known for m in ("bad", "repaid"))
    if bad.any() and repaid.any():
        low, high = auc(1 * bad[bad | repaid], outcome.y[bad | repaid]).interval
        is_return |= max(low, 1 - high) > 0.85
    if not is_return:
        # Beside another outcome, or as a flag, it may be the fate of an earlier loan.
        is_own = is_text(status) and not is_binary
        return replace(outcome, fate=fate if is_own else None)
    unfinished = has_status(status, RUNNING) & ~outcome.is_in("bad", "repaid")
    return replace(
        outcome,
        running=outcome.running | unfinished,
        says_ended=outcome.says_ended if is_binary else is_text(status),
        is_return=True,
        fate=fate,
    )


def _status_column(table: pd.DataFrame, target: str) -> str | None:
    """The column that tells bad loans from repaid: in words, or as a named flag."""
    words = [name for name in table if is_text(table[name])]
    flags = [name for name in named_as("status", table) if table[name].nunique() == 2]
    for name in (*words, *flags):
        if name != target and len(counts := table[name].value_counts()) <= MAX_LEVELS:
            values = counts.index.to_series()
            bad, repaid, running = (
                counts @ has_status(values, m) for m in ("bad", "repaid", RUNNING)
            )
            if bad and repaid and bad + repaid + running > len(table) / 2:
                return name
    return None
