"""The columns to choose from: regrouped, audited, and with their codes recognised."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from p2plib.audit import Audit, audit_columns
from p2plib.audit.verdicts import leak
from p2plib.columns import is_number, with_columns
from p2plib.loans.categories import (
    Fields,
    as_codes,
    from_one_hot,
    is_coded,
    one_hot_fields,
)
from p2plib.study.options import Options
from p2plib.study.rows import Rows


@dataclass(frozen=True)
class Candidates:
    """`table` has every row of the columns that are `allowed`, and of the controls."""

    table: pd.DataFrame
    allowed: list[str]
    audit: Audit
    fields: Fields
    notes: list[str]


def find_candidates(rows: Rows, options: Options) -> Candidates:
    """Decide what each column is. Only the selection rows' outcomes are looked at."""
    book, table = rows.book, rows.book.table
    barred = {options.target, *options.exclude, *options.beyond, *book.described}
    offered = [name for name in table if name not in barred or name in options.keep]
    named = {*options.keep, *options.priors, options.grade}
    fields = one_hot_fields(table, [name for name in offered if name not in named])
    table = with_columns(table, {f: from_one_hot(table, fields[f]) for f in fields})
    parts = {name for levels in fields.values() for name in levels}
    offered = [name for name in [*offered, *fields] if name not in parts]
    options.check_candidates(offered, {})

    # A leak may show only beside a column that is no candidate.
    witnesses = [n for n in (*options.beyond, *options.exclude) if is_number(table[n])]
    # One loan a borrower, or a borrower's luck would pass for a column's effect.
    rng = np.random.default_rng(options.random_state)
    places = rng.permutation(np.flatnonzero(rows.selection))
    places = np.sort(places[~pd.Index(book.groups[places]).duplicated()])
    X = table[[*offered, *witnesses]].iloc[places].reset_index(drop=True)
    y = book.timing.so_far[places]
    calendar, running = book.calendar, book.timing.running[places]
    verdicts = audit_columns(
        X,
        pd.Series(y, name=options.target),
        keep=options.keep,
        witnesses=witnesses,
        dates=calendar and calendar.issued.iloc[places].reset_index(drop=True),
        running=running if np.ptp(y[~running]) else None,
        random_state=options.random_state,
    ).verdicts
    if book.outcome.fate not in (None, *options.keep, *Audit(verdicts).set_aside):
        verdicts[book.outcome.fate] = leak("it says how each loan ended")
    audit = Audit({name: verdicts[name] for name in offered if name in verdicts})
    allowed = [name for name in offered if name not in audit.set_aside]
    options.check_candidates(allowed, audit.set_aside)

    coded = [name for name in allowed if is_coded(X[name], y)]
    table = table[[*allowed, *options.beyond]]
    table = table.assign(**{name: as_codes(table[name]) for name in coded})
    notes = [f"Column {name!r} is read as category codes." for name in coded]
    notes += [f"The one-hot columns of {name!r} are one field." for name in fields]
    return Candidates(table, allowed, audit, fields, notes)
