"""The loan book: the user's table, with each fact about its loans decided once."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from p2plib.columns import is_text, to_numbers
from p2plib.errors import InputError
from p2plib.loans import borrowers
from p2plib.loans.calendar import Calendar, from_numbered_dates, read_calendar
from p2plib.loans.outcome import Outcome, read_outcome
from p2plib.loans.roles import DATE_ROLES, Roles, named_as
from p2plib.loans.timing import Timing, time_outcomes
from p2plib.loans.words import RUNNING
from p2plib.reading import type_columns
from p2plib.study.options import Options
from p2plib.study.provenance import row_hashes
from p2plib.study.status import has_status, with_defaults, with_fate


@dataclass(frozen=True)
class LoanBook:
    """`table` is typed, named by text and numbered from 0. Arrays have all its rows.

    `left_out` counts the unusable rows by reason, and `attrs` is the reader's record.
    """

    table: pd.DataFrame
    hashes: np.ndarray
    outcome: Outcome
    roles: Roles
    borrower: str | None
    groups: np.ndarray
    weights: np.ndarray
    calendar: Calendar | None
    timing: Timing
    left_out: dict[str, int]
    notes: list[str]
    attrs: dict[str, Any]

    @classmethod
    def describe(cls, given: pd.DataFrame, options: Options) -> "LoanBook":
        table, attrs = _typed(given, options)
        roles = _find_roles(table, options)
        weights = roles.weights(table)
        status = table[options.target]
        notes: list[str] = []
        if roles.default_date and is_text(status) and not options.bad:
            status, notes = with_defaults(status, table[roles.default_date])
        free = [name for name in table if name not in (options.target, *options.keep)]
        loan, borrower = borrowers.find_identifiers(table, free, roles, options.group)

        unusable = {"a weight of zero": weights == 0}
        if loan is not None:
            ended = has_status(status, "bad")  # a flag of 0 may be running
            if is_text(status):
                ended = ~has_status(status, RUNNING)
            earlier = ~borrowers.latest_snapshots(table, loan, roles, ended)
            unusable[f"an earlier row of the same {loan}"] = earlier
            status = status.mask(earlier)
        outcome = read_outcome(status, options.bad, options.good)
        outcome = with_fate(outcome, table, options.target)
        calendar = read_calendar(table, roles, outcome, options.as_of)
        if roles.date is not None:
            dates = calendar.issued if calendar else table[roles.date]
            unusable["no date"] = dates.isna().to_numpy()

        rows = ~np.any(list(unusable.values()), axis=0)
        timing = time_outcomes(outcome, rows, weights, calendar, options.horizon)
        unusable |= timing.left_out | {RUNNING: outcome.running}
        notes += calendar.notes if calendar else []
        hashes = row_hashes(table)
        return cls(
            table,
            hashes,
            outcome,
            roles,
            borrower,
            borrowers.group_numbers(table, borrower, hashes),
            weights,
            calendar,
            timing,
            _count_reasons(unusable, outcome.states, ~timing.used),
            [*outcome.notes, *notes, *attrs.get("notes", [])],
            attrs,
        )

    @property
    def time(self) -> pd.DataFrame:
        """The controls for time: the vintage and, if that does not fix it, the age."""
        if self.roles.date is None:
            return self.table[[]]
        time = pd.DataFrame({"vintage": to_numbers(self.table[self.roles.date])})
        if self.calendar is not None and self.roles.record_date:
            time["age"] = self.calendar.age
        used = time[self.timing.used]
        return time.loc[:, used.min() < used.max()]

    @property
    def described(self) -> dict[str, tuple[str, str]]:
        """The decision and the reason for each column that describes the loans."""
        roles = self.roles
        jobs = {
            roles.record_date: ("date", "It dates the record of each loan."),
            roles.default_date: ("date", "It dates each default."),
            roles.date: ("date", "It dates each loan, and is held equal."),
            roles.weight: ("weight", "It holds the sampling weights."),
            self.borrower: ("group", "It names the borrower."),
        }
        return {name: job for name, job in jobs.items() if name is not None}


def _typed(given: pd.DataFrame, options: Options) -> tuple[pd.DataFrame, dict]:
    """The table with its text as categories, and what the reader recorded."""
    table = given.set_axis(list(map(str, given.columns)), axis=1).reset_index(drop=True)
    dated = [name for role in DATE_ROLES for name in named_as(role, table)]
    for name in (options.date, options.default_date, *dated):
        if name is not None and table[name].dtype == "category":
            table[name] = np.asarray(table[name])
    unused = [name for name in options.exclude if is_text(table[name])]
    table = type_columns(table, text=unused)
    attrs, table.attrs = table.attrs, {}  # pandas copies these at every operation
    for name in unused:
        # An excluded column can still date the loans or expose a leak, but a slip
        # in it is no reason to refuse the table.
        with suppress(InputError):
            table[name] = type_columns(table[[name]], **attrs["spelling"])[name]
    for name in filter(None, [options.date, *named_as("date", table)]):
        table[name] = from_numbered_dates(table[name])
    text = [name for name, column in table.items() if is_text(column)]
    return table.astype(dict.fromkeys(text, "category")), attrs


def _find_roles(table: pd.DataFrame, options: Options) -> Roles:
    """What the user has given another job is not taken for a weight by its name."""
    given = {role: getattr(options, role, None) for role in Roles.__dataclass_fields__}
    taken = {*options.keep, *options.priors, *options.beyond, *options.exclude}
    not_free = {options.target, *named_as("weight", taken)}
    return Roles.find(table.drop(columns=list(not_free)), given)


def _count_reasons(
    reasons: dict[str, np.ndarray], states: pd.Series, rows: np.ndarray
) -> dict[str, int]:
    """Count each row under its first reason or, if it has none, under its state."""
    counts: Counter[str] = Counter()
    for reason, marked in reasons.items():
        counts[reason], rows = np.sum(rows & marked), rows & ~marked
    return dict(counts + Counter(states[rows].value_counts().to_dict()))
