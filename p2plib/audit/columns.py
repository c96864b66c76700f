"""Put every column through the audit's rules, the surest evidence first."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from p2plib.audit import arithmetic, strength, structure, timing
from p2plib.audit.dictionaries import look_up
from p2plib.audit.verdicts import Audit, Verdict, Verdicts, leak
from p2plib.columns import encode_target, is_date, require_same_rows, to_numbers
from p2plib.errors import InputError, require_columns
from p2plib.names import listed
from p2plib.reading import typed_column, typed_table
from p2plib.sampling import subsample

SAMPLE_ROWS = 21_000


def audit_columns(
    X: pd.DataFrame,
    y: pd.Series,
    *,
    keep: Iterable[Hashable] = (),
    witnesses: Iterable[Hashable] = (),
    dates: pd.Series | None = None,
    running: np.ndarray | None = None,
    random_state: int | None = 0,
) -> Audit:
    """Find constants, identifiers, free text, dates, duplicates and leaks.

    Parameters
    ----------
    X : DataFrame
        The candidate columns. Give only rows that will not score the result.
    y : Series
        The target: binary with 1 for bad, a rating, or a quantity.
    keep : list of column names
        Columns that stay in. One that would have been barred becomes doubtful.
    witnesses : list of column names
        Columns that are there only to expose leaks. They displace no duplicate.
    dates : Series, optional
        The issue date of each row.
    running : array of bool, optional
        The loans that have not ended. They expose leaks, and their `y` is ignored.
    random_state : int
        Seeds the sample of a large table that supplies the evidence.

    Examples
    --------
    >>> from p2plib.datasets import simulate_loans
    >>> loans = simulate_loans(5000, leak=True)
    >>> list(audit_columns(loans.X, loans.y).set_aside)
    ['amount_repaid', 'late_fees']
    """
    X, keep, witnesses = typed_table(X), listed(keep), listed(witnesses)
    require_columns([*keep, *witnesses], X.columns)
    require_same_rows(X=X, y=y, dates=dates, running=running)
    y = pd.Series(y)
    running = np.zeros(len(X), bool) if running is None else np.asarray(running, bool)
    if running.all():
        raise InputError("The table has no loans that ended. Give at least two.")
    target = np.zeros(len(X))
    target[~running], kind = encode_target(typed_column(y[~running]))
    bad = (target == 1) & (kind == "binary")
    rows = subsample(bad + 2 * running, SAMPLE_ROWS, random_state, balanced=True)
    # Taking the columns by name makes the evidence the same in any order.
    sample = X.iloc[rows][sorted(X.columns, key=str)].reset_index(drop=True)
    target, bad, ended = target[rows], bad[rows], ~running[rows]
    issue = pd.Series(np.full(len(X), np.nan) if dates is None else dates)
    issue = typed_column(issue).iloc[rows]
    issued = to_numbers(issue)

    named, prices = look_up(X.columns, y.name)
    known_at_issue = {*prices, *timing.named_terms(sample)}
    # Numbers can put loans in order, but cannot be compared with a date.
    dated = timing.judge_dates(sample, issued if is_date(issue) else np.nan)
    later_dates = sample[[name for name in dated if dated[name].kind == "leak"]]
    found = dated | {name: leak(why) for name, why in named.items()}

    def record(verdicts: Verdicts) -> None:
        for name, verdict in verdicts.items():
            if name in known_at_issue and verdict.kind in ("leak", "doubtful"):
                continue
            was_doubted = name in found and found[name].kind == "doubtful"
            if name not in found or (was_doubted and verdict.kind != "doubtful"):
                found[name] = verdict

    def rest() -> pd.DataFrame:
        return sample.drop(columns=list(Audit(found).set_aside))

    def leaks() -> list[Hashable]:
        return [name for name in sample if name in found and found[name].kind == "leak"]

    record(structure.unusable(X.drop(columns=list(found))))
    # Of two duplicates the one listed first stays: by default, the shorter name.
    names = [name for name in sample if name not in found]
    names.sort(key=lambda name: (name not in keep, name in witnesses, len(str(name))))
    record(structure.duplicates(sample[leaks() + names], X, leaks()))
    if dates is None and dated:
        issued = to_numbers(sample[sample[list(dated)].count().idxmax()])
    record(timing.calendars(rest(), issued))
    record(timing.written_with(rest(), later_dates))
    terms = timing.possible_terms(rest(), issued, bad, ended)
    for clock in timing.clocks(later_dates, issued, bad, ended):
        record(timing.judge_by_clock(rest(), clock, issued, terms))
    if kind == "binary":
        record(strength.judge_alone(rest(), bad, ended))
        record(arithmetic.judge_together(rest()[ended], bad[ended]))
        if not later_dates.empty and bad.sum() >= timing.MIN_CLOCK_ROWS:
            record(arithmetic.later_readings(rest()[ended], bad[ended]))
    else:
        record(strength.restatements(rest()[ended], target[ended]))
    record(arithmetic.parts_of_leaks(rest(), sample[leaks()]))

    for name in Audit(found).set_aside.keys() & keep:
        reason = f"Kept as you asked, against the audit. {found[name].reason}"
        found[name] = Verdict("doubtful", reason)
    return Audit({name: found[name] for name in X if name in found})
