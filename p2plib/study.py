"""The whole study: outcome, split, audit, selection, and then the evidence."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from p2plib import cautions, methods
from p2plib.audit import audit_columns, protected_attributes
from p2plib.decisions import decide_columns, judged_candidates
from p2plib.errors import InputError
from p2plib.options import Options, column_names
from p2plib.report import Report
from p2plib.terminal import progress
from p2plib.validation.effects import describe_factors
from p2plib.validation.loans import Loans, column_labels
from p2plib.validation.performance import assess, find_grade
from p2plib.validation.provenance import provenance
from p2plib.validation.stability import share_choosing
from p2plib.wording import Wording

MAX_FITTING_ROWS = 60_000

Columns = Hashable | Iterable[Hashable]


def find_key_factors(
    table: pd.DataFrame,
    target: Hashable,
    *,
    bad: Any = (),
    good: Any = (),
    k: int | None = None,
    date: Hashable | None = None,
    keep: Columns = (),
    priors: Columns = (),
    exclude: Columns = (),
    grade: Hashable | None = None,
    method: str = "conditional",
    n_resamples: int = 20,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Report:
    """Find the columns that predict a loan's outcome, and test them on other loans.

    About 70% of the rows are audited for leaks and choose the factors. The rest,
    which take no part in that, measure the effects and the performance.

    Parameters
    ----------
    table : DataFrame
        One row a loan, with any text and gaps. It is left as it is.
    target : column name
        Status words, a flag (1 is bad), a rating or a quantity.
    bad, good : list of values, optional
        The target's values on each side, if they are not known status words.
    k : int, optional
        How many factors to choose. By default the method decides. Only Xia's method
        adds priors beyond `k`; the default lets them win near-ties within it.
    date : column name, optional
        Test on the latest loans by this column, and not on random ones.
    keep, priors, exclude : list of column names, optional
        Columns to force in past the audit, to offer to the judge, or to leave out.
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
        `p2plib.findings.Findings` that can also be shown and saved as a web page.

    Examples
    --------
    >>> from p2plib.datasets import simulate_loans
    >>> loans = simulate_loans(3000, leak=True).table
    >>> findings = find_key_factors(loans, "default", k=1, n_resamples=0)
    >>> findings.factors, "amount_repaid" in findings.set_aside
    (['interest_rate'], True)
    """
    originals = column_labels(table)
    labels = list(originals.values())
    options = Options(
        target=str(target),
        method=method,
        k=k,
        date=None if date is None else str(date),
        grade=None if grade is None else str(grade),
        keep=column_names(keep, labels),
        priors=column_names(priors, labels),
        exclude=column_names(exclude, labels),
        n_resamples=n_resamples,
        random_state=random_state,
    )
    options.check(list(originals))
    if n_jobs is not None and not (isinstance(n_jobs, int) and n_jobs):
        raise InputError(f"--jobs is {n_jobs!r}. Give 1 or more, or -1 for every core.")

    with progress() as show:
        show("Checking the rows")
        loans = Loans.prepare(table, options, bad, good)
        report = _study(loans, options, n_jobs, show)
    return replace(report, factors=[originals[name] for name in report.effects.index])


def _study(
    loans: Loans, options: Options, n_jobs: int | None, show: Callable[[str], None]
) -> Report:
    rows, columns, seed = loans.rows, list(loans.table.columns), options.random_state
    show("Auditing the columns")
    barred = {options.target, options.date, *options.exclude}
    offered = [name for name in columns if name not in barred]
    options.check_candidates(offered, {})
    selection = loans.sample(rows.selection, offered)
    audit = audit_columns(
        selection.X,
        pd.Series(selection.y, name=options.target),
        keep=options.keep,
        dates=loans.issue_dates(options.date, rows.selection),
        random_state=seed,
    )
    set_aside = {str(name): reason for name, reason in audit.set_aside.items()}
    doubts = {str(name): note for name, note in audit.notes.items()}
    allowed = [name for name in offered if name not in set_aside]
    options.check_candidates(allowed, set_aside)
    selection = selection.columns(allowed)

    show("Choosing the factors")
    choice = methods.choose(options, selection, n_jobs)
    factors = choice.factors
    show(f"Choosing again on {options.n_resamples} resamples")
    choices = methods.choose_again(options, choice, selection, n_jobs)

    show("Testing the factors")
    duplicates = [n for n, why in set_aside.items() if why.startswith("Duplicate")]
    grade = options.grade or find_grade([*allowed, *options.exclude, *duplicates])
    if grade is not None and grade not in allowed:
        selection.X[grade] = loans.sample(rows.selection, [grade]).X[grade]
    fitting = selection.at_most(MAX_FITTING_ROWS, seed)
    # Letting go of the other columns first keeps a large table within memory.
    selection = selection.columns(factors).as_quantity(rows.scale)
    test = loans.sample(rows.test, list(fitting.X.columns))
    tested = assess(fitting, test, factors, allowed, grade)
    test = test.columns(factors).as_quantity(rows.scale)
    effects, bins = describe_factors(tested.scorecard, selection, test, seed)
    effects = effects.join(_about_the_choice(choice, choices))

    return Report(
        factors=list(factors),
        effects=effects,
        bins=bins,
        performance=tested.performance,
        curve=tested.curve,
        calibration=tested.calibration,
        candidates=judged_candidates(choice.stages),
        decisions=decide_columns(columns, options, choice, set_aside, doubts),
        rows=rows.counts,
        split=pd.Series(rows.roles, loans.index, name="split"),
        set_aside=set_aside,
        cautions=[
            *filter(None, [methods.FLAWS.get(options.method)]),
            *cautions.outcome_cautions(test, set_aside),
            *(f"{name!r}: {doubts[name]}" for name in factors if name in doubts),
            *cautions.performance_cautions(tested.performance, test, len(factors)),
            *cautions.row_cautions(rows),
            *cautions.identifier_cautions(loans.table, rows, set_aside),
            *cautions.factor_cautions(effects),
        ],
        notes=loans.notes,
        provenance=provenance(loans.table, loans.hashes, seed),
        design={
            "simulated": loans.simulated,
            "method": methods.DESCRIPTIONS[options.method],
            "grade": grade,
            "mean_outcome": float(test.y.mean()),
            "first_test_date": loans.first_test_date(options.date),
            "fitting_rows": len(fitting),
            "resamples": len(choices),
            "resample_rows": methods.resample_rows(options, selection),
        },
        options=options,
        classes=rows.classes,
        wording=Wording(
            options.target,
            loans.outcome.kind,
            spread=float(selection.y.std()),
            lettered=bool(loans.outcome.levels),
        ),
        scorecard=tested.scorecard,
    )


def _about_the_choice(choice: methods.Choice, choices: list[list[str]]) -> pd.DataFrame:
    protected = protected_attributes(choice.factors)
    rows = []
    for name in choice.factors:
        stand_ins = list(choice.stand_ins.get(name, ()))
        shares = [share_choosing(choices, [name, *also]) for also in ([], stand_ins)]
        rows.append([stand_ins, *shares, protected.get(name, "")])
    columns = ["stand_ins", "chosen", "chosen_or_stand_in", "protected"]
    return pd.DataFrame(rows, choice.factors, columns)
