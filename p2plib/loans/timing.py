"""Give every loan an outcome that can be compared, whatever its age (chapter 16)."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from p2plib.binning import MIN_LEVEL_ROWS
from p2plib.errors import InputError
from p2plib.loans.calendar import Calendar
from p2plib.loans.censoring import FEW, Export, are_many
from p2plib.loans.outcome import BLANK, MIN_LOANS_A_SIDE, UNNAMED, Outcome
from p2plib.loans.vintages import incidence, incidence_from_status

HORIZONS = np.array([1, 3, 6, 9, 12, 18, 24, 36, 48, 60, 84, 120])


@dataclass(frozen=True)
class Timing:
    """The outcome of every row, for a horizon in months (None is a loan's whole life).

    Attributes
    ----------
    used, judged : ndarray of bool
        The rows that can teach something, and those old enough to test on.
    so_far, at_horizon : ndarray
        The outcome to learn from with age held equal, and the outcome to test on.
    exposure : ndarray
        A judged loan's expected `at_horizon`, over its chance of default within the
        horizon. It is above 1 only where an old loan's default has no date.
    mean : float
        The default rate within the horizon, or the mean of another target.
    lifetime_share : float
        The share of lifetime default that falls within the horizon, or NaN.
    left_out : dict
        For each reason, the rows that time has made unusable.
    """

    used: np.ndarray
    judged: np.ndarray
    running: np.ndarray
    so_far: np.ndarray
    at_horizon: np.ndarray
    exposure: np.ndarray
    mean: float
    horizon: int | None = None
    lifetime_share: float = np.nan
    left_out: dict[str, np.ndarray] = field(default_factory=dict)
    caution: str | None = None

    @classmethod
    def whole_life(
        cls, y: np.ndarray, rows: np.ndarray, weights: np.ndarray
    ) -> "Timing":
        mean = np.average(y[rows], weights=weights[rows]) if rows.any() else np.nan
        return cls(rows, rows, np.zeros_like(rows), y, y, np.ones(len(y)), mean)


def time_outcomes(
    outcome: Outcome,
    rows: np.ndarray,
    weights: np.ndarray,
    calendar: Calendar | None,
    horizon: int | None,
) -> Timing:
    """Choose between a horizon, the matured loans alone, and all the `rows` as is."""
    running = rows & outcome.running
    ended = rows & outcome.known & ~running
    as_is = Timing.whole_life(outcome.y, ended, weights)
    if horizon and outcome.kind != "binary":
        raise InputError("--horizon is for good and bad loans. Leave it out.")
    if outcome.kind != "binary" and not outcome.is_return:
        return as_is  # a price or a grade is final from the day of issue
    unknown = rows & outcome.is_in(BLANK, UNNAMED) & (outcome.kind == "binary")
    if calendar is None:
        return _undated(as_is, running, unknown, horizon)

    export = Export(outcome.y, weights, ended, running, calendar)
    if export.are_young(unknown):
        export = replace(export, running=running | unknown)
    many_run = are_many(export.running, ended)
    if outcome.kind != "binary":
        # A return is known only at a loan's end, and early ends are not typical.
        unfinished = not outcome.says_ended and export.returns_are_unfinished()
        if many_run or unfinished or export.running_were_removed(says_ended=True):
            return _matured_only(export)
        return as_is
    if export.running_were_removed(outcome.says_ended):
        return _of_ended_loans(export, horizon, _matured_only)
    may_run = outcome.is_in("good").any()  # unlike a loan that is said to be repaid
    if many_run or (may_run and export.running_are_coded_good()):
        return _within_horizon(export, horizon)
    return _of_ended_loans(export, horizon, _all_ended)


def _undated(
    timing: Timing, running: np.ndarray, unknown: np.ndarray, horizon: int | None
) -> Timing:
    if horizon is not None:
        raise InputError("--horizon needs dates of issue. Name them with --date.")
    if are_many(running, timing.used):
        raise InputError(
            f"{running.sum():,} loans are still running, and leaving them out would "
            "bias the results. Name a column of issue dates with --date (date= in "
            "Python), or give only vintages in which every loan has ended."
        )
    if not are_many(unknown, timing.used):
        return timing
    caution = (
        "Many loans have no outcome. If they are still running, every rate is "
        "biased: name the issue dates with --date."
    )
    return replace(timing, caution=caution)


def _of_ended_loans(
    export: Export, horizon: int | None, timed: Callable[[Export], Timing]
) -> Timing:
    """Their whole life, unless the user asked for a horizon."""
    life, default_age = timed(export), export.calendar.default_age
    if horizon is None:
        return life
    if default_age is None:
        raise InputError(
            "These loans have ended, so --horizon needs the day of each default. "
            "Name it with --default-date, or leave out --horizon."
        )
    early = 1.0 * (default_age <= horizon)
    if early[life.used].sum() < MIN_LOANS_A_SIDE:
        raise InputError(f"Too few defaults within {horizon} months. Raise --horizon.")
    within = timed(replace(export, y=early))
    return replace(within, horizon=horizon, lifetime_share=within.mean / life.mean)


def _all_ended(export: Export) -> Timing:
    return Timing.whole_life(export.y, export.ended, export.weights)


def _matured_only(export: Export) -> Timing:
    y, calendar, old = export.y, export.calendar, export.ended & export.matured
    bias = "Only those young loans that ended early have an outcome here"
    if np.sum(y[old] != np.median(y[export.ended])) >= MIN_LOANS_A_SIDE:
        # Short terms mature first. The oldest vintages show the true mix of terms.
        term = np.zeros(old.sum()) if calendar.term is None else calendar.term[old]
        kinds, weights = pd.factorize(term)[0], export.weights[old]
        means = np.bincount(kinds, weights * y[old]) / np.bincount(kinds, weights)
        oldest = calendar.age[old] >= np.quantile(term, 1 - FEW, method="lower")
        return replace(
            Timing.whole_life(y, old, export.weights),
            mean=np.average(means[kinds], weights=weights * oldest),
            left_out={"too young to have run its term": export.ended & ~old},
            caution=f"{bias}, so we use only loans old enough to have matured.",
        )
    if calendar.as_of_is_known or export.running.any():
        raise InputError(
            f"{bias}, and only {old.sum():,} loans are old enough to have run their "
            "term. Give older loans, or study default with the running loans left in."
        )
    caution = (
        "The latest vintages are thin, as if running loans had been removed. If so, "
        "every rate is biased. Export the file again with its running loans."
    )
    return replace(_all_ended(export), caution=caution)


def _within_horizon(export: Export, asked: int | None) -> Timing:
    y, weights, calendar = export.y, export.weights, export.calendar
    rows, age = export.ended | export.running, calendar.age
    caution = None if calendar.as_of_is_known else _doubt_the_day(export, rows)
    horizon = _choose_horizon(calendar, rows, y, asked)
    if calendar.default_age is None:
        curve = incidence_from_status(age[rows], y[rows], weights[rows])
        at_horizon = y
    else:
        curve = incidence(age[rows], calendar.default_age[rows], weights[rows])
        at_horizon = 1.0 * (calendar.default_age <= horizon)
    rate = curve[horizon]
    if not rate:
        raise InputError(f"No loan defaults within {horizon} months. Raise --horizon.")
    seen = np.interp(age, np.arange(len(curve)), curve) / rate
    too_young = rows & (seen < 1 / 20)

    # The oldest tenth shows lifetime default, if it has ended.
    oldest, lifetime_share = rows & (age >= np.quantile(age[rows], 0.9)), np.nan
    unfinished = export.running if export.running.any() else ~export.matured
    if unfinished[oldest].mean() <= FEW and y[oldest].sum() >= MIN_LOANS_A_SIDE:
        within = rate if calendar.default_age is None else at_horizon[oldest]
        in_life = weights[oldest] @ y[oldest]
        lifetime_share = min(1.0, np.sum(weights[oldest] * within) / in_life)
    return Timing(
        used=rows & ~too_young,
        judged=rows & (age >= horizon),
        running=export.running,
        so_far=y if asked is None else at_horizon,
        at_horizon=at_horizon,
        exposure=seen if calendar.default_age is None else np.ones(len(y)),
        mean=float(rate),
        horizon=horizon,
        lifetime_share=lifetime_share,
        left_out={"too young to have defaulted": too_young},
        caution=caution,
    )


def _doubt_the_day(export: Export, rows: np.ndarray) -> str:
    """The caution for an inferred day of export. Refuse one that is plainly early."""
    day, y = export.calendar.as_of.date(), export.y
    newest = y[rows & (export.calendar.age < 1)]
    if newest.sum() >= MIN_LEVEL_ROWS and newest.mean() >= y[rows].mean() / 3:
        raise InputError(
            f"The file's dates end on {day}, but {newest.mean():.0%} of that month's "
            "loans have already defaulted, so it was exported later. Give the day of "
            "the export with --as-of (as_of= in Python)."
        )
    return (
        f"We take the file to be from {day}. If it is later, the loans are older and "
        "the horizon is longer than stated: give --as-of."
    )


def _choose_horizon(
    calendar: Calendar, rows: np.ndarray, y: np.ndarray, asked: int | None
) -> int:
    """The longest usual horizon that enough of the loans have lived through."""
    age, default_age = calendar.age[rows], calendar.default_age
    # With no default dates, only a long horizon says much about the older loans.
    enough = 1 / 3 if default_age is None else 1 / 2
    if default_age is None:
        default_age = np.where(y, 0, np.inf)
    horizons = HORIZONS[:, None] if asked is None else np.array([[asked]])
    old_enough = age >= horizons
    n_defaults = (old_enough & (default_age[rows] <= horizons)).sum(axis=1)
    if n_defaults.max() < MIN_LOANS_A_SIDE:
        raise InputError(
            f"Too few defaults to learn from: {n_defaults.max()} fall within the "
            f"horizon among loans that old, and the oldest is {age.max():.0f} "
            "months old. Give older loans or another --horizon, or check --as-of."
        )
    supported = old_enough.mean(axis=1) >= enough
    # Failing that, the shortest horizon that leaves enough defaults to test on.
    testable = n_defaults >= min(2 * MIN_LOANS_A_SIDE, n_defaults.max())
    return int(horizons[supported & testable].max(initial=horizons[testable].min()))
