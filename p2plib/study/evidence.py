"""Fit the models on the selection rows, and measure them on the test rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from p2plib.columns import with_columns
from p2plib.loans.roles import grade_columns, joined_grade
from p2plib.stages import Choice
from p2plib.study.candidates import Candidates
from p2plib.study.options import Options
from p2plib.study.rows import Rows
from p2plib.validation import performance as models
from p2plib.validation.effects import describe_terms
from p2plib.validation.pairs import PairColumn, with_pairs
from p2plib.validation.regression import coefficient_table
from p2plib.validation.sample import Sample
from p2plib.validation.scorecard import Scorecard
from p2plib.validation.trees import boosted_predictions

MAX_FITTING_ROWS = 60_000


@dataclass(frozen=True)
class Evidence:
    """The tested scorecard and its tables. `effects` has a row for each pair too."""

    scorecard: Scorecard
    pairs: list[PairColumn]
    test: Sample
    mean_prediction: float
    fitting_rows: int
    grade: str | None
    performance: pd.DataFrame
    curve: pd.DataFrame
    calibration: pd.DataFrame
    effects: pd.DataFrame
    bins: pd.DataFrame
    coefficients: pd.DataFrame


def gather_evidence(
    rows: Rows,
    candidates: Candidates,
    options: Options,
    choice: Choice,
    undoubted: list[str] | None,
) -> Evidence:
    """`undoubted` is the choice without the doubtful columns, if any was chosen."""
    factors, beyond, seed = choice.factors, list(options.beyond), options.random_state
    pairs = [
        PairColumn.fit(candidates.table[[a, b]][rows.selection], form, a, b)
        for form, a, b in choice.interactions
    ]
    table = with_pairs(candidates.table, pairs)
    grades = _grades(rows, candidates, options)
    if grades:
        grade = joined_grade(rows.book.table, grades)
        table = with_columns(table, {models.GRADE_ALONE: grade})
    fitting = rows.learning(table).at_most(MAX_FITTING_ROWS, seed)
    judged = rows.judged(table, rows.selection).at_most(MAX_FITTING_ROWS, seed)
    test = rows.judged(table, rows.test)

    def scorecard(names: list[str], straight: bool = False) -> Scorecard:
        return Scorecard.fit_sample(fitting.columns(names), straight).calibrated(judged)

    # A control is there from the start, and a pair joins with its second factor.
    entries = dict.fromkeys(beyond, 0) | {n: at for at, n in enumerate(factors, 1)}
    for pair in pairs:
        entries[pair.name] = max(entries[pair.first], entries[pair.second])
    ours = scorecard(list(entries))
    predicted = ours.predict(test.X)
    predictions = {models.KEY_FACTORS: predicted}
    if factors:
        chosen = fitting.columns([*beyond, *factors])
        predictions[models.BOOSTED_FACTORS] = boosted_predictions(chosen, judged, test)
    allowed = fitting.columns(list(candidates.table))
    predictions[models.ALL_COLUMNS] = boosted_predictions(allowed, judged, test)
    if grades:
        # A straight line keeps the order that the platform gave its grades.
        by_grade = scorecard([models.GRADE_ALONE], straight=test.kind == "binary")
        predictions[models.GRADE_ALONE] = by_grade.predict(test.X)
    if beyond:
        predictions["controls alone"] = scorecard(beyond).predict(test.X)
    if undoubted is not None:
        cautious = scorecard([*beyond, *undoubted])
        predictions["without doubtful columns"] = cautious.predict(test.X)
    if factors and test.kind != "binary":
        predictions[models.NO_FACTORS] = scorecard([]).predict(test.X)

    # The effect on a rating is a change in its mean.
    before, after = (
        s.columns(list(entries)).as_quantity(rows.scale) for s in (fitting, test)
    )
    for_effects = ours if after.kind == ours.kind else Scorecard.fit_sample(before)
    described = [name for name in entries if name not in beyond]
    effects, bins = describe_terms(for_effects, described, pairs, before, after)
    regressed = after.columns([*beyond, *factors]).at_most(MAX_FITTING_ROWS // 2, seed)
    return Evidence(
        ours,
        pairs,
        replace(after, X=after.X[[]]),
        float(np.average(predicted, axis=0, weights=test.weights).mean()),
        len(fitting),
        " + ".join(grades) or None,
        models.compare_models(predictions, test),
        models.performance_curve(ours, entries, fitting, test),
        models.calibration_table(predicted, test),
        effects,
        bins,
        coefficient_table(regressed),
    )


def _grades(rows: Rows, candidates: Candidates, options: Options) -> list[str]:
    if options.grade is not None:
        return [options.grade]
    table = rows.book.table
    leaks = [n for n, v in candidates.audit.verdicts.items() if v.kind == "leak"]
    return grade_columns(table, table.columns.difference([options.target, *leaks]))
