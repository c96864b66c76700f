"""What a file's dates say: how old each loan is, and when it defaulted or ended."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from p2plib.columns import is_date, to_numbers
from p2plib.errors import InputError
from p2plib.loans.outcome import Outcome
from p2plib.loans.roles import Roles

# Lending Club gives no day of default. It charges a loan off about five months
# after the last payment.
CHARGE_OFF_MONTHS = 5
# In days. A date that was rounded down to its month is off by up to the longest.
MEAN_MONTH, LONGEST_MONTH = 365.25 / 12, 31


def as_day(value: Any, option: str) -> pd.Timestamp:
    """A date that the user gave, such as "2012-07-01"."""
    day = pd.to_datetime(str(value), format="ISO8601", errors="coerce")
    if pd.isna(day):
        raise InputError(f"{option} is {value!r}. Give a date such as 2012-07-31.")
    return day.tz_localize(None)


def from_numbered_dates(column: pd.Series) -> pd.Series:
    """Whole numbers such as 20190315 or 201903 as dates. Others stay as they are."""
    for layout in ("%Y%m%d", "%Y%m") if column.dtype.kind in "iu" else ():
        dates = pd.to_datetime(column.astype(str), format=layout, errors="coerce")
        if dates.dt.strftime(layout).eq(column.astype(str)).all():
            return dates
    return column


def real_dates(dates: pd.Series) -> pd.Series:
    """The dates without placeholders, such as 1900-01-01 and 9999-12-31."""
    return dates.dt.tz_localize(None).where(dates.dt.year.between(1971, 2098))


def to_months(dates: pd.Series) -> np.ndarray:
    """Each date in calendar months since year 0, so that a difference is an age.

    Examples
    --------
    >>> np.diff(to_months(pd.Series(pd.to_datetime(["2011-02-01", "2012-03-01"]))))
    array([13.])
    """
    parts = real_dates(dates).dt
    months = 12 * parts.year + parts.month - 1 + (parts.day - 1) / LONGEST_MONTH
    return months.to_numpy(dtype=float, na_value=np.nan)


def by_quarter(months_ago: np.ndarray) -> np.ndarray:
    """How many events fall in each quarter of a year, the latest first."""
    known = months_ago[np.isfinite(months_ago) & (months_ago > -1)]
    return np.bincount(((known - known.min(initial=np.inf)) // 3).astype(int), None, 1)


def thins_out(months_ago: np.ndarray) -> bool:
    """Whether the latest quarter has under a third of the busiest one's events."""
    counts = by_quarter(months_ago)
    return bool(counts[0] < counts.max() / 3)


@dataclass(frozen=True)
class Calendar:
    """Each loan's times in months from its issue. NaN is a time that is not known.

    `default_age` is infinite for a loan that has not defaulted, and is None if the
    file does not date its defaults. `end_age` is the time of the closing or the last
    payment. If `as_of_is_known` is false, the export may be long after `as_of`.
    """

    issued: pd.Series
    as_of: pd.Timestamp
    as_of_is_known: bool
    age: np.ndarray
    default_age: np.ndarray | None
    end_age: np.ndarray | None
    term: np.ndarray | None
    notes: list[str]


def read_calendar(
    table: pd.DataFrame, roles: Roles, outcome: Outcome, as_of: Any
) -> Calendar | None:
    """The loans' times, or None if the file does not date their issue."""
    dates = table[roles.date] if roles.date else None
    if dates is None or not is_date(dates) or real_dates(dates).isna().all():
        if as_of is not None:
            raise InputError("--as-of needs dates of issue. Name them with --date.")
        return None
    start, bad, running = to_months(dates), outcome.is_in("bad"), outcome.running

    def months_to(name: str | None) -> np.ndarray | None:
        return None if name is None else (to_months(table[name]) - start).round(6)

    day, source = _export_day(table, roles, running, as_of)
    notes = [f"Loans are dated by {roles.date!r} and aged to {day.date()}, {source}."]
    age = (to_months(pd.Series([day])) - start).round(6)
    if as_of is None and (recorded := months_to(roles.record_date)) is not None:
        # A loan is watched only to its own record, unless it is the ended loans whose
        # records stop early: those left the snapshots by ending, and keep their age.
        left, ended = recorded < age - 1, ~running if running.any() else bad
        if left[ended].sum() <= (left.mean() + 0.05) * ended.sum():
            age = np.fmin(age, recorded)

    default_age = None
    dated_by = roles.default_date or roles.closed_date or roles.last_payment
    if (lag := months_to(dated_by)) is not None and bad.any():
        note = f"A bad loan defaulted at its {dated_by!r}."
        if dated_by == roles.last_payment:
            # The freshest defaults show whether this lender is any quicker.
            lag = np.nan_to_num(lag)
            waited = np.nanquantile((age - lag)[bad].clip(0), 0.03)
            wait = int(min(CHARGE_OFF_MONTHS, waited))
            lag = lag + wait
            note = f"We date a default by {dated_by!r}, plus a {wait}-month wait."
        if np.isnan(lag[bad]).mean() < 0.5:
            lag = np.nan_to_num(lag, nan=np.nanmedian(lag[bad]))
            default_age = np.where(bad, np.minimum(lag, age), np.inf)
            notes.append(note)

    end_age = months_to(roles.closed_date or roles.last_payment)
    events = default_age if end_age is None else end_age
    # A book that has run off ends in a trickle of events. A live one stops short.
    is_live = events is not None and not thins_out(age - events)
    is_known = bool(as_of is not None or roles.record_date or is_live)
    lasted = np.where(running, age, np.nan if events is None else events)
    term = _term_in_months(table[roles.term], age, lasted) if roles.term else None
    issued = real_dates(dates)
    return Calendar(
        issued, day, is_known, age.clip(0), default_age, end_age, term, notes
    )


def _term_in_months(
    column: pd.Series, age: np.ndarray, lasted: np.ndarray
) -> np.ndarray | None:
    """The term, in the unit that its name gives or that fits how long loans lasted."""
    term, name = to_numbers(column), str(column.name).lower()
    in_years, in_days = "years" in name, "days" in name
    if not (in_years or in_days):
        if not np.isfinite(lasted).any():
            return term if np.nanmax(term) > 7 else None  # so few could be years
        long_life = np.quantile(lasted[np.isfinite(lasted)], 0.95)
        in_years = long_life > 3 * np.nanmax(term)
        # In a young book no loan has lasted long, whatever the unit.
        is_mature = np.nanmax(age) > 3 * long_life
        in_days = is_mature and long_life < np.nanmedian(term) / 6
    return 12 * term if in_years else term / MEAN_MONTH if in_days else term


def _last_day(dates: pd.Series) -> pd.Timestamp:
    """The latest date, but for a few mistyped ones over half a year beyond the rest."""
    dates = real_dates(dates)
    nearly_last = dates.quantile(0.995, interpolation="lower")
    return dates[dates <= nearly_last + pd.Timedelta(days=6 * MEAN_MONTH)].max()


def _export_day(
    table: pd.DataFrame, roles: Roles, running: np.ndarray, as_of: Any
) -> tuple[pd.Timestamp, str]:
    """The day that the user gave, or else that of the latest event in the file."""
    events = (roles.date, roles.default_date, roles.closed_date, roles.last_payment)
    latest = {
        name: _last_day(table[name]) for name in (*events, roles.record_date) if name
    }
    if as_of is not None:
        day = as_day(as_of, "--as-of")
        for name, last in latest.items():
            if last > day + pd.Timedelta(days=LONGEST_MONTH):
                raise InputError(
                    f"--as-of is {day.date()}, but {name!r} runs to {last.date()}. "
                    "Give the day on which the file was exported."
                )
        return day, "the day that you gave"
    if len(latest) == 1 and running.any():
        latest |= _shown_by_running_loans(table, roles, running)
    name = pd.Series(latest).idxmax()
    return latest[name], f"as {name!r} implies (--as-of gives the day of the export)"


def _shown_by_running_loans(
    table: pd.DataFrame, roles: Roles, running: np.ndarray
) -> dict[str, pd.Timestamp]:
    """The day of the export as each column hints at it, with no event known by name."""
    hints, month = {}, pd.Timedelta(days=MEAN_MONTH)
    # Under any name, the last payments of running loans pile up at the export.
    for name in table.select_dtypes(["datetime", "datetimetz"]):
        dates = real_dates(table[name][running])
        if (dates >= dates.max() - 2 * month).sum() > len(dates) / 2:
            hints[name] = dates.median()
    issued = real_dates(table[roles.date])
    is_fresh = running[issued > issued.max() - month].mean() > 0.95
    if roles.term is not None and not is_fresh and not hints.keys() - {roles.date}:
        # In order of their due dates, loans stop running abruptly at the export.
        due = (issued + table[roles.term].clip(0, 600) * month).dropna().sort_values()
        # A few late loans run past their due dates: allow for one in twenty.
        matured = np.argmin(np.cumsum(running[due.index] - 0.05))
        if matured > 100 and due.iloc[matured] > issued.max() + 2 * month:
            hints[roles.term] = due.iloc[matured].normalize()
    return hints
