"""The whole study: outcome, split, audit, selection, and then the evidence."""

from collections.abc import Callable

import pandas as pd

from p2plib.audit import audit_columns, protected_attributes
from p2plib.study import cautions, methods
from p2plib.study.decisions import decide_columns, judged_candidates
from p2plib.study.findings import Findings
from p2plib.study.loans import Loans
from p2plib.study.options import Options, find_grade
from p2plib.study.provenance import provenance
from p2plib.study.wording import Wording
from p2plib.validation.effects import describe_factors
from p2plib.validation.performance import assess
from p2plib.validation.sample import Sample
from p2plib.validation.stability import share_choosing

MAX_FITTING_ROWS = 60_000


def run_study(
    loans: Loans, options: Options, n_jobs: int | None, show: Callable[[str], None]
) -> Findings:
    """Audit and select on the selection rows, then measure on the test rows."""
    rows, columns, seed = loans.rows, list(loans.table.columns), options.random_state
    show("Auditing the columns")
    barred = {options.target, options.date, *options.exclude}
    offered = [name for name in columns if name not in barred]
    options.check_candidates(offered, {})
    selection = loans.sample(rows.selection, offered)
    set_aside, doubts = _audit(loans, options, selection)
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

    return Findings(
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
            *cautions.calibration_cautions(tested.calibration, test),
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


def _audit(
    loans: Loans, options: Options, selection: Sample
) -> tuple[dict[str, str], dict[str, str]]:
    """The offered columns that are barred, and those in doubt, with the reasons."""
    rows = loans.rows.selection
    # A leak may show only in its ratio to an excluded column. Those come last, so
    # that no offered column is set aside as a duplicate of one.
    witnesses = loans.numbers_among(options.exclude, rows)
    audit = audit_columns(
        pd.concat([selection.X, *witnesses], axis=1),
        pd.Series(selection.y, name=options.target),
        keep=options.keep,
        dates=loans.issue_dates(options.date, rows),
        random_state=options.random_state,
    )
    offered = selection.X.columns
    return (
        {name: audit.set_aside[name] for name in offered if name in audit.set_aside},
        {name: audit.notes[name] for name in offered if name in audit.notes},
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
