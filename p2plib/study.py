"""The whole study: outcome, split, audit, selection, and then the evidence."""

import hashlib
import platform
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from p2plib import cautions, methods
from p2plib.audit import audit_columns, protected_attributes
from p2plib.decisions import decide_columns, judged_candidates
from p2plib.errors import InputError
from p2plib.options import Options, column_names
from p2plib.outcome import read_outcome
from p2plib.reading import type_columns
from p2plib.report import Report
from p2plib.terminal import progress
from p2plib.validation import performance, stability
from p2plib.validation.effects import describe_factors
from p2plib.validation.rows import Rows, divide_rows
from p2plib.validation.sample import Sample
from p2plib.validation.split import row_hashes
from p2plib.wording import Wording

LIBRARIES = ("p2plib", "numpy", "pandas", "scipy", "scikit-learn", "statsmodels")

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
        How many factors to choose, before priors. By default the method decides.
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
    originals = _column_labels(table)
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
        index, simulated = table.index, bool(table.attrs.get("simulated"))
        table = table.set_axis(list(originals), axis=1).reset_index(drop=True)
        table = type_columns(table)
        # pandas would copy these at every operation.
        attrs, table.attrs = table.attrs, {}
        outcome = read_outcome(table[options.target], bad, good)
        hashes = row_hashes(table)
        rows = divide_rows(table, hashes, outcome, options.date, random_state)

        def sample(mask: np.ndarray, names: list[str]) -> Sample:
            X = table[names][mask].reset_index(drop=True)
            return Sample(X, rows.y[mask], outcome.kind)

        show("Auditing the columns")
        barred = {options.target, options.date, *options.exclude}
        offered = [name for name in table.columns if name not in barred]
        _require_candidates(offered, options, {})
        selection = sample(rows.selection, offered)
        dated = date is not None and table[options.date].dtype.kind == "M"
        audit = audit_columns(
            selection.X,
            pd.Series(selection.y, name=options.target),
            keep=options.keep,
            dates=table[options.date][rows.selection] if dated else None,
            random_state=random_state,
        )
        allowed = [name for name in offered if name not in audit.set_aside]
        _require_candidates(allowed, options, audit.set_aside)
        selection = selection.columns(allowed)

        show("Choosing the factors")
        choice = methods.choose(options, selection, n_jobs)
        show(f"Choosing again on {n_resamples} resamples")
        choices = _resample(options, choice, selection, n_jobs)

        show("Testing the factors")
        baseline = options.grade or performance.find_grade(
            [name for name in table.columns if name in {*allowed, *options.exclude}]
        )
        compared = list(dict.fromkeys([*allowed, *filter(None, [baseline])]))
        if baseline and baseline not in allowed:
            selection = sample(rows.selection, compared)
        test = sample(rows.test, compared)
        tested = performance.assess(
            selection, test, choice.factors, allowed, baseline, random_state
        )
        effects, bins = describe_factors(
            tested.scorecard, selection, test, random_state
        )

    stand_ins = [list(choice.stand_ins.get(name, ())) for name in choice.factors]
    effects["stand_ins"] = pd.Series(stand_ins, effects.index, dtype=object)
    effects["chosen"] = [stability.share_choosing(choices, [n]) for n in effects.index]
    effects["chosen_or_stand_in"] = [
        stability.share_choosing(choices, [name, *others])
        for name, others in zip(choice.factors, stand_ins)
    ]
    protected = protected_attributes(choice.factors)
    effects["protected"] = [protected.get(name, "") for name in choice.factors]
    return Report(
        factors=[originals[name] for name in choice.factors],
        effects=effects,
        bins=bins,
        performance=tested.performance,
        curve=tested.curve,
        calibration=tested.calibration,
        candidates=judged_candidates(choice.stages),
        decisions=decide_columns(
            list(originals), options, choice, audit.set_aside, audit.notes
        ),
        rows=rows.counts,
        split=pd.Series(rows.roles, index, name="split"),
        set_aside=dict(audit.set_aside),
        cautions=[
            *([methods.FLAWS[method]] if method in methods.FLAWS else []),
            *(f"{n!r}: {audit.notes[n]}" for n in choice.factors if n in audit.notes),
            *cautions.row_cautions(rows),
            *cautions.performance_cautions(tested.performance, test, len(effects)),
            *cautions.factor_cautions(effects),
        ],
        notes=[*outcome.notes, *rows.notes, *attrs.get("notes", [])],
        provenance=_provenance(table, hashes, random_state),
        design={
            "simulated": simulated,
            "method": methods.DESCRIPTIONS[method],
            "grade": baseline,
            "mean_outcome": float(test.y.mean()),
            "first_test_date": _first_test_date(table, rows, options),
            "fitting_rows": tested.fitting_rows,
            "resamples": len(choices),
            "resample_rows": stability.resample_rows(len(selection)),
        },
        options=options,
        classes=rows.classes,
        wording=Wording(options.target, outcome.kind, float(selection.y.std())),
        scorecard=tested.scorecard,
    )


def _column_labels(table: pd.DataFrame) -> dict[str, Hashable]:
    """The table's own label for each column, under its name in text."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"The table is a {type(table).__name__}, not a DataFrame. "
            "To read a file, call read_loans first."
        )
    names = pd.Index([str(label) for label in table.columns])
    if names.has_duplicates:
        name = names[names.duplicated()][0]
        raise InputError(f"Two columns are called {name!r}. Rename or drop one.")
    if not len(table):
        raise InputError("The table has no rows. Give one row a loan.")
    return dict(zip(names, table.columns))


def _require_candidates(
    names: list[str], options: Options, set_aside: dict[str, str]
) -> None:
    for prior in options.priors:
        if prior in set_aside:
            raise InputError(
                f"The audit set aside the prior {prior!r}: {set_aside[prior]} "
                "Leave it out, or force it in with --keep."
            )
    if not names:
        reasons = [f" {name!r}: {why}" for name, why in set_aside.items()]
        raise InputError(
            f"No column is left to choose from.{''.join(reasons[:5])} Add columns "
            "that were known when the loans were issued, or use --keep."
        )
    if options.k is not None and options.k > len(names):
        raise InputError(
            f"-k asks for {options.k} factors, but the columns left to choose from "
            f"number {len(names)}. Ask for fewer."
        )


def _resample(
    options: Options, choice: methods.Choice, selection: Sample, n_jobs: int | None
) -> list[list[str]]:
    if not choice.factors:
        return []
    if options.method != "xia2019":
        # Fewer rows would justify fewer factors, which is not what we are asking.
        found = choice.stages.screened if choice.stages else choice.factors
        options = replace(options, k=len(found) or None)
    choose = partial(methods.factors_only, options)
    return stability.resampled_choices(
        choose, selection, options.n_resamples, options.random_state, n_jobs
    )


def _first_test_date(table: pd.DataFrame, rows: Rows, options: Options) -> str | None:
    if options.date is None:
        return None
    return str(table[options.date][rows.test].min()).removesuffix(" 00:00:00")


def _provenance(table: pd.DataFrame, hashes: np.ndarray, seed: int) -> dict[str, Any]:
    digest = hashlib.sha256(ascii(list(table.columns)).encode())
    digest.update(hashes.astype("<u8").tobytes())
    versions = {name: version(name) for name in LIBRARIES}
    return {
        "data_hash": digest.hexdigest(),
        "seed": seed,
        "versions": versions | {"python": platform.python_version()},
    }
