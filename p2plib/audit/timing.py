"""Evidence of when a column was written: dates, and what it knows of a loan's end."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from p2plib.audit import evidence
from p2plib.audit.evidence import centred_ranks, explained_share, fine_bins
from p2plib.audit.strength import RESTATES
from p2plib.audit.verdicts import Verdict, Verdicts, doubt, leak
from p2plib.binning import MAX_LEVELS, MIN_LEVEL_ROWS, bin_numbers, quantile_edges
from p2plib.columns import is_date, to_numbers
from p2plib.loans.calendar import LONGEST_MONTH
from p2plib.loans.identifiers import NEARLY_ALL
from p2plib.loans.roles import named_as

HISTORY_YEARS = 15
MIN_CLOCK_ROWS = 50
KNOWS_THE_END = 0.2  # a share of the variance that age and term leave


class Clock(NamedTuple):
    """How long some loans lasted, which nobody knew when they were issued."""

    rows: np.ndarray
    lasted: np.ndarray
    meaning: str


def judge_dates(table: pd.DataFrame, issued: np.ndarray | float) -> Verdicts:
    """Tell the loan's own dates from the borrower's past, which may be a factor."""
    verdicts = {}
    for name, column in table.items():
        if not is_date(column) or column.isna().all():
            continue
        days = to_numbers(column)
        lag = pd.Series(days - issued).dropna()
        # Issue dates are often rounded down to the month.
        late = (lag > LONGEST_MONTH).mean()
        years = np.ptp(np.nanquantile(days, [0.05, 0.95])) / 365
        if late > 0.05:
            verdicts[name] = leak(f"{late:.0%} of its dates are well after issue")
        elif lag.median() > -3 * LONGEST_MONTH:
            reason = f"it is typically {abs(lag.median()):.0f} days from the issue date"
            verdicts[name] = Verdict("date", f"Date: {reason}.")
        elif lag.empty and years < HISTORY_YEARS:
            reason = f"nine in ten of its values lie within {years:.1f} years"
            verdicts[name] = Verdict("date", f"Date: {reason}, so it dates the loan.")
    return verdicts


def calendars(table: pd.DataFrame, issued: np.ndarray) -> Verdicts:
    """The loan's date in disguise: a vintage, a quarter, a running number."""
    return {
        name: Verdict("date", f"Date: it explains {share:.0%} of when loans began.")
        for name, share in evidence.explained_shares(table, issued).items()
        if share >= RESTATES
    }


def written_with(table: pd.DataFrame, later_dates: pd.DataFrame) -> Verdicts:
    """The columns that are filled in, or flagged, just when a later date is."""
    verdicts = {}
    patterns = {date: column.notna().to_numpy() for date, column in later_dates.items()}
    for name, column in table.items() if patterns else ():
        codes = pd.factorize(column)[0]
        for date, filled in patterns.items():
            n_rows = min(filled.sum(), (~filled).sum())
            if n_rows >= MIN_LEVEL_ROWS:
                is_set = codes != np.median(codes[~filled])
                if np.sum(is_set != filled) < n_rows / 100:
                    verdicts[name] = leak(f"it is set just when the later {date} is")
    return verdicts


def clocks(
    later_dates: pd.DataFrame, issued: np.ndarray, bad: np.ndarray, ended: np.ndarray
) -> Iterator[Clock]:
    """Which loans still run, and how long after issue each later date came.

    Bad loans take no part, since an honest factor does foresee their early end.
    """
    good = ~bad & ~np.isnan(issued)
    if np.bincount(ended[good], minlength=2).min() >= MIN_CLOCK_ROWS:
        running = centred_ranks(~ended[good])
        yield Clock(good, running, "whether a loan is repaid or running")
    for name, column in later_dates.items():
        lag = to_numbers(column) - issued
        rows = good & ended & ~np.isnan(lag)
        enough = rows.sum() > max((good & ended).sum() / 2, 4 * MIN_CLOCK_ROWS)
        # A due date lies one of a few usual times away, and is known at issue.
        if enough and not _has_usual_values(pd.Series(lag[rows] // LONGEST_MONTH)):
            yield Clock(rows, centred_ranks(lag[rows]), f"the time until {name}")


def possible_terms(
    table: pd.DataFrame, issued: np.ndarray, bad: np.ndarray, ended: np.ndarray
) -> list[Hashable]:
    """The columns that may be the term, which honestly tells when a loan ends.

    A term is always filled in and has few values. Unlike a count of payments, it
    does not grow as a loan runs. Unlike a status, it tells little without the age.
    """
    if named := named_terms(table):
        return named
    few = table.nunique() <= (MAX_LEVELS if (~ended).sum() >= MIN_CLOCK_ROWS else 0)
    few |= table.apply(_has_usual_values).astype(bool)
    table = table.loc[:, few & (table.notna().mean() >= NEARLY_ALL)]
    as_status = evidence.explained_shares(table[~bad], ended[~bad])
    as_count = evidence.explained_shares(table[~ended], issued[~ended])
    return [name for name in table if max(as_status[name], as_count[name]) < NEARLY_ALL]


def named_terms(table: pd.DataFrame) -> list[Hashable]:
    """A "duration" with no usual values may be how long the loan really lasted."""
    return [n for n in named_as("term", table.columns) if _has_usual_values(table[n])]


def _has_usual_values(column: pd.Series) -> bool:
    return column.value_counts(normalize=True).iloc[:10].sum() >= NEARLY_ALL


def judge_by_clock(
    table: pd.DataFrame, clock: Clock, issued: np.ndarray, terms: list[Hashable]
) -> Verdicts:
    """The columns that know how long a loan lasted, beyond its age and its term."""
    table, issued = table[clock.rows], issued[clock.rows]
    bins = {name: fine_bins(column) for name, column in table.items()}
    beyond_age = _given_age_and_term(clock.lasted, issued, 0)
    terms = [name for name in terms if name in table]
    term = max(terms, key=lambda name: beyond_age(bins[name]), default=None)
    share_of = _given_age_and_term(clock.lasted, issued, bins.get(term, 0))
    shares = {name: share_of(bins[name]) for name in table if name != term}
    suspects = [name for name in shares if shares[name] >= KNOWS_THE_END / 2]
    sums = evidence.amounts(table if suspects else table[[]])
    sizes = evidence.closeness(sums).drop(index=suspects, errors="ignore")
    verdicts = {}
    for name in suspects:
        tried = {"it": shares[name]}
        # The size of a loan can hide how much of it has been paid.
        for size in evidence.partners(sizes[name]) if name in sums else ():
            ratio = evidence.ratio(sums[name], sums[size])
            tried[f"its ratio to {size}"] = share_of(fine_bins(ratio))
        strongest = max(tried, key=tried.__getitem__)
        subject = "it" if tried["it"] >= KNOWS_THE_END else strongest
        finding = (
            f"among good loans of one age and term, {subject} explains "
            f"{tried[subject]:.0%} of the variation in {clock.meaning}"
        )
        barred = tried[subject] >= KNOWS_THE_END and name not in terms
        verdicts[name] = leak(finding) if barred else doubt(finding)
    return verdicts


def _given_age_and_term(
    lasted: np.ndarray, issued: np.ndarray, term: np.ndarray | int
) -> Callable[[np.ndarray], float]:
    """A function for the share of `lasted` that bins explain, beyond age and term."""

    def strata(n_ages: int) -> np.ndarray:
        ages = bin_numbers(issued, quantile_edges(issued, n_ages))
        return pd.factorize(ages + (n_ages + 1) * term)[0]

    fine, coarse = strata(2 * evidence.N_BINS), strata(5)
    rest = lasted - (np.bincount(fine, lasted) / np.bincount(fine))[fine]  # (14.1)
    # If age and term settle the matter, what is left is only the width of our bands.
    if np.sum(rest**2) < np.sum(lasted**2) / 10:
        return lambda bins: 0.0
    return lambda bins: explained_share(rest, bins * (coarse.max() + 1) + coarse)
