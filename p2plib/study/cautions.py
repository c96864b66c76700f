"""What a reader must be told before trusting the findings."""

from collections.abc import Iterator

import pandas as pd

from p2plib.columns import is_date
from p2plib.stages import Choice
from p2plib.study.evidence import Evidence
from p2plib.study.methods import FLAWS
from p2plib.study.options import Options
from p2plib.study.rows import Rows
from p2plib.study.wording import MEASURE_NAMES
from p2plib.validation.measures import mean
from p2plib.validation.performance import ALL_COLUMNS, KEY_FACTORS

# The customary limits of drift and of overlap.
LARGE_PSI, LARGE_VIF = 0.25, 5.0


def gather_cautions(
    rows: Rows,
    options: Options,
    choice: Choice,
    evidence: Evidence,
    effects: pd.DataFrame,
) -> list[str]:
    """Every caution that applies, the gravest first."""
    return [
        *filter(None, [FLAWS.get(options.method)]),
        *(f"{name!r}: {doubt}" for name, doubt in effects["doubt"].items() if doubt),
        *_about_performance(evidence, choice),
        *_about_rows(rows, options),
        *_about_factors(effects),
    ]


def _about_performance(evidence: Evidence, choice: Choice) -> Iterator[str]:
    test, performance = evidence.test, evidence.performance
    measure = performance.index[0][1]
    ours, rival = (performance.loc[m, measure] for m in (KEY_FACTORS, ALL_COLUMNS))
    chance = 0.5 if measure == "auc" else 0
    if choice.factors and ours["low"] <= chance:
        yield "The test rows do not show that these factors beat chance."
    if rival["gap"] > 0.02 and rival["gap_low"] > 0 and rival["low"] > chance:
        yield (
            f"Boosted trees on all columns do better, by {rival['gap']:.2f} in "
            f"{MEASURE_NAMES[measure]}. More factors (-k), or their interactions, "
            "hold signal that this list misses."
        )
    if choice.capped:
        yield "The list has reached its greatest length. Ask for more factors with -k."
    cases, noun = len(test), "rows"
    if test.kind == "binary":
        n_bad = test.y.sum()
        cases, noun = min((n_bad, "bad loans"), (cases - n_bad, "good loans"))
        yield from _about_default(evidence, ours["value"])
    if cases < 100:
        yield f"The test has only {cases} {noun}, so its figures are rough."


def _about_default(evidence: Evidence, auc: float) -> Iterator[str]:
    test = evidence.test
    if test.mean > 0.5:
        yield (
            f"Most loans count as bad ({test.mean:.0%}). Check that the target "
            "records default, and is the right way round. --bad can reverse it."
        )
    if auc > 0.9:
        yield (
            "An AUC over 0.9 is rare in lending. Check that every factor was known "
            "on the day that the loan was issued."
        )
    error = mean(test.y, test.weights).clustered(test.groups).error
    if abs(evidence.mean_prediction - test.mean) > max(test.mean / 10, 3 * error):
        yield (
            f"The scorecard predicts that {evidence.mean_prediction:.1%} of the test "
            f"loans default, and {test.mean:.1%} did. Recalibrate it before you use "
            "its probabilities."
        )


def _about_rows(rows: Rows, options: Options) -> Iterator[str]:
    book = rows.book
    if book.timing.caution:
        yield book.timing.caution
    dates = [name for name, column in book.table.items() if is_date(column)]
    if dates and book.roles.date is None and book.outcome.kind == "binary":
        yield (
            "With no issue date we cannot see whether loans are still running. If "
            f"{' or '.join(map(repr, dates[:3]))} is that date, give it as --date."
        )
    if rows.left_out:
        reasons = ", ".join(f"{why} ({n:,})" for why, n in rows.left_out.items())
        yield f"Rows left out: {reasons}."
    if book.borrower is not None:
        yield (
            f"Related rows: loans that share their {book.borrower!r} count as one "
            "borrower's, in the split and in every interval."
        )
    if options.method != "conditional" and (book.borrower or book.roles.weight):
        yield "This method takes no account of borrowers or weights when it chooses."


def _about_factors(effects: pd.DataFrame) -> Iterator[str]:
    for name, factor in effects.iterrows():
        if factor["protected"]:
            yield (
                f"{name!r} looks like a protected attribute or its proxy "
                f"({factor['protected']}). The law may forbid its use in lending. "
                "--exclude leaves it out."
            )
        if factor["psi"] > LARGE_PSI:
            yield (
                f"{name!r} is spread differently in the test rows "
                f"(PSI {factor['psi']:.2f}). Check that it still means the same."
            )
        if factor["fallbacks"]:
            yield (
                f"Test rows with a level or a missing value in {name!r} that the "
                f"selection rows never had: {factor['fallbacks']:,}. They get the "
                "average loan's points for that factor."
            )
    if overlapping := list(effects.index[effects["vif"] > LARGE_VIF]):
        yield (
            f"Much overlap with other factors (VIF over {LARGE_VIF:g}) blurs the "
            f"separate effect of {', '.join(map(repr, overlapping))}."
        )
