"""The whole study: describe the loans, split, audit, select, and test."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from p2plib.audit import protected_attributes
from p2plib.loans.vintages import vintage_table
from p2plib.stages import Choice
from p2plib.study import methods
from p2plib.study.book import LoanBook
from p2plib.study.candidates import Candidates, find_candidates
from p2plib.study.cautions import gather_cautions
from p2plib.study.decisions import decide_columns, judged_candidates
from p2plib.study.evidence import Evidence, gather_evidence
from p2plib.study.findings import Findings
from p2plib.study.options import METHODS, Options
from p2plib.study.provenance import provenance
from p2plib.study.rows import Rows, divide_rows
from p2plib.study.wording import Wording
from p2plib.validation.sample import Sample
from p2plib.validation.scoring import Scorer


def run_study(
    table: pd.DataFrame,
    options: Options,
    n_jobs: int | None,
    show: Callable[[str], None],
) -> Findings:
    """Audit and select on the selection rows, then measure on the test rows."""
    show("Describing the loans")
    book = LoanBook.describe(table, options)
    rows = divide_rows(book, options)
    show("Auditing the columns")
    candidates = find_candidates(rows, options)

    show("Choosing the factors")
    # The other methods cannot hold age equal, so they get one horizon's outcome.
    selection = (
        rows.learning(candidates.table)
        if options.method == "conditional"
        else rows.judged(candidates.table, rows.selection)
    )
    choice = methods.choose(options, selection, n_jobs)
    undoubted = _without_doubtful(options, choice, candidates, selection)
    show(f"Choosing again on {options.n_resamples} resamples")
    choices = methods.choose_again(options, choice, selection, n_jobs)
    resampling = {
        "resamples": len(choices),
        "resample_rows": methods.resample_rows(options, len(selection)),
    }
    del selection  # a large table needs the memory

    show("Testing the factors")
    evidence = gather_evidence(rows, candidates, options, choice, undoubted)
    effects = evidence.effects.loc[choice.factors]
    effects = effects.join(_about_the_choice(choice, choices, candidates))
    binary = book.outcome.kind == "binary"
    calendar = book.calendar if binary else None
    scorer = Scorer(
        evidence.scorecard,
        options.target,
        list(rows.classes),
        book.timing.horizon,
        book.attrs["spelling"],
        {name: at for name, at in candidates.fields.items() if name in choice.factors},
        evidence.pairs,
    )
    return Findings(
        factors=list(choice.factors),
        effects=effects,
        pairs=evidence.effects.drop(choice.factors),
        bins=evidence.bins,
        coefficients=evidence.coefficients,
        performance=evidence.performance,
        curve=evidence.curve,
        calibration=evidence.calibration,
        vintages=vintage_table(
            calendar, book.timing.used, book.outcome.y, book.weights
        ),
        candidates=judged_candidates(choice.stages),
        method_tables=choice.tables,
        decisions=decide_columns(book, options, choice, candidates),
        rows=rows.counts,
        split=pd.Series(rows.split, table.index, name="split"),
        set_aside={str(n): why for n, why in candidates.audit.set_aside.items()},
        cautions=gather_cautions(rows, options, choice, evidence, effects),
        notes=[*book.notes, *candidates.notes, *_code_notes(evidence)],
        provenance=provenance(book.table, book.hashes, options),
        design=_design(rows, options, evidence)
        | resampling
        | {"without_doubtful": undoubted},
        options=options,
        wording=Wording(
            options.target,
            book.outcome.kind,
            float(evidence.test.y.std()),
            book.outcome.levels,
            book.timing.horizon,
        ),
        scorer=scorer,
    )


def _without_doubtful(
    options: Options, choice: Choice, candidates: Candidates, selection: Sample
) -> list[str] | None:
    """The factors chosen from the columns that are in no doubt, if those differ."""
    doubtful = candidates.audit.notes
    if not doubtful.keys() & choice.factors:
        return None
    left = [name for name in candidates.allowed if name not in doubtful]
    if not left:
        return []
    options = replace(
        options,
        k=options.k and min(options.k, len(left)),
        keep=tuple(name for name in options.keep if name in left),
        priors=tuple(name for name in options.priors if name in left),
    )
    return methods.choose(options, selection.columns([*left, *options.beyond])).factors


def _about_the_choice(
    choice: Choice, choices: list[list[str]], candidates: Candidates
) -> pd.DataFrame:
    def share_choosing(*names: str) -> float:
        hits = [not set(names).isdisjoint(each) for each in choices]
        return sum(hits) / len(hits) if hits else np.nan

    protected, rows = protected_attributes(choice.factors), []
    for name in choice.factors:
        stand_ins = list(choice.stand_ins.get(name, ()))
        shares = share_choosing(name), share_choosing(name, *stand_ins)
        marks = protected.get(name, ""), candidates.audit.notes.get(name, "")
        rows.append([stand_ins, *shares, *marks])
    columns = ["stand_ins", "chosen", "chosen_or_stand_in", "protected", "doubt"]
    return pd.DataFrame(rows, choice.factors, columns)


def _code_notes(evidence: Evidence) -> list[str]:
    return [
        f"In {name!r}, each of {', '.join(f'{code:.10g}' for code in codes)} is taken "
        "as a special code, and has a bin of its own."
        for name, term in evidence.scorecard.terms.items()
        if (codes := getattr(term, "codes", None))
    ]


def _design(rows: Rows, options: Options, evidence: Evidence) -> dict[str, object]:
    book, timing = rows.book, rows.book.timing
    return {
        "simulated": bool(book.attrs.get("simulated")),
        "method": METHODS[options.method],
        "grade": evidence.grade,
        "date": book.roles.date,
        "as_of": book.calendar and str(book.calendar.as_of.date()),
        "horizon_months": timing.horizon,
        "mean_outcome": float(timing.mean),
        "lifetime_share": timing.lifetime_share,
        "running_loans": int(timing.running.sum()),
        "group": book.borrower,
        "weight": book.roles.weight,
        "test_outcome": evidence.test.mean,
        "first_test_date": rows.first_test_date,
        "fitting_rows": evidence.fitting_rows,
    }
