"""`find_key_factors`: run a study, and return its findings as a report."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from p2plib.columns import as_frame
from p2plib.errors import InputError, require_distinct
from p2plib.names import listed
from p2plib.report.page import Report
from p2plib.study.options import Options
from p2plib.study.run import run_study
from p2plib.study.terminal import progress

Columns = Hashable | Iterable[Hashable]


def find_key_factors(
    table: pd.DataFrame,
    target: Hashable,
    *,
    bad: Any = (),
    good: Any = (),
    k: int | None = None,
    date: Hashable | None = None,
    default_date: Hashable | None = None,
    term: Hashable | None = None,
    as_of: Any = None,
    horizon: int | None = None,
    group: Hashable | None = None,
    weight: Hashable | None = None,
    beyond: Columns = (),
    keep: Columns = (),
    priors: Columns = (),
    exclude: Columns = (),
    grade: Hashable | None = None,
    method: str = Options.method,
    n_resamples: int = Options.n_resamples,
    random_state: int = Options.random_state,
    n_jobs: int | None = None,
) -> Report:
    """Find the columns that predict a loan's outcome, and test them on other loans.

    About 70% of the rows are audited for leaks and choose the factors. The rest,
    which take no part in that, measure the effects and the performance.

    Parameters
    ----------
    table : DataFrame
        One row a loan, in pandas or polars. It is left as it is.
    target : column name
        Status words, a flag (1 is bad), a rating or a quantity.
    bad, good : list of values, optional
        The target's values on each side, if they are not known status words.
    k : int, optional
        How many factors to choose. By default the method decides. Only Xia's method
        adds priors beyond `k`; the default lets them win near-ties within it.
    date : column name, optional
        The issue date. Naming it tests on the latest loans, and not on random ones.
    default_date, term : column name, optional
        When each bad loan defaulted, and its term in months. These, the issue date,
        the group and the weight are found by name if they are not given.
    as_of : date, optional
        The day of the export. By default, that of the latest event in the table.
    horizon : int, optional
        The months from issue within which default counts. By default it is a loan's
        whole life if all have ended, and otherwise the longest that the ages support.
    group, weight : column name, optional
        The borrower, whose loans are not independent, and the sampling weights.
    beyond : list of column names, optional
        Controls: columns to hold equal, which are never listed as factors.
    keep, priors, exclude : list of column names, optional
        Columns to force in past the audit, to offer to the judge, or to leave out.
        The audit still uses excluded numbers to expose leaks among the others.
    grade : column name, optional
        The platform's own grade, as a baseline. By default it is found by its name.
    method : {"conditional", "graph", "cui2016", "xia2019"}
        The last two are as published, with their flaws.
    n_resamples : int
        How often to repeat the selection, to see whether each choice lasts.
    random_state : int
        The seed. One seed gives one answer, at any number of jobs.
    n_jobs : int, optional
        The number of joblib workers.

    Returns
    -------
    Report
        `p2plib.study.findings.Findings` that can also be shown and saved as a web page.

    Examples
    --------
    >>> from p2plib.datasets import simulate_loans
    >>> loans = simulate_loans(3000, leak=True).table
    >>> findings = find_key_factors(loans, "default", k=1, n_resamples=0)
    >>> findings.factors, "amount_repaid" in findings.set_aside
    (['interest_rate'], True)
    """
    table = as_frame(table)
    require_distinct(map(str, table.columns))
    if not len(table):
        raise InputError("The table has no rows. Give one row a loan.")
    labels = {str(label): label for label in table.columns}
    one = {"date": date, "default_date": default_date, "term": term, "as_of": as_of}
    one |= {"group": group, "weight": weight, "grade": grade}
    many = {"bad": bad, "good": good, "keep": keep, "priors": priors}
    many |= {"beyond": beyond, "exclude": exclude}
    texts: dict[str, Any] = {k: str(v) for k, v in one.items() if v is not None}
    for option, values in many.items():
        texts[option] = tuple(dict.fromkeys(map(str, listed(values, labels.values()))))
    options = Options(
        str(target),
        method=method,
        k=k,
        horizon=horizon,
        n_resamples=n_resamples,
        random_state=random_state,
        **texts,
    )
    options.check(list(labels))
    if n_jobs is not None and not (isinstance(n_jobs, int) and n_jobs):
        raise InputError(f"--jobs is {n_jobs!r}. Give 1 or more, or -1 for every core.")
    with progress() as show:
        findings = run_study(table, options, n_jobs, show)
    factors = [labels.get(name, name) for name in findings.effects.index]
    return Report(**vars(replace(findings, factors=factors)))
