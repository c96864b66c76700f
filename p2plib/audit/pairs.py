"""Leaks that show only beside a second column, as a ratio or a difference."""

from collections.abc import Hashable, Iterator
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from p2plib.audit.evidence import LEAK_AUC, weigh
from p2plib.audit.single import CHECK, DOUBTFUL_AUC, Reasons, describe_cliff
from p2plib.audit.structure import MIN_ROWS

N_PARTNERS, MIN_CORRELATION = 3, 0.3
SYNERGY = 1.1  # how far a pair must beat two independent factors of equal strength
CLEAR_AUC_GAP, CLEARLY_FINER, CLEAR_CORRELATION_GAP = 0.05, 1.25, 0.05
CLEAR_MAJORITY = 1.0
TREND = "{} less its trend in {}"
DECIMALS = 9  # hides rounding noise, so that equal ratios are equal


class Suspect(NamedTuple):
    """A pair that is too good together."""

    decisive: bool
    auc: float
    column: Hashable
    partner: Hashable
    clear: bool  # whether the witnesses agree on which of the two is guilty
    evidence: str


def leaks_in_pairs(
    numbers: pd.DataFrame, bad: np.ndarray
) -> tuple[Reasons, Reasons, set[Hashable]]:
    """Bar one column of each pair that gives the outcome away.

    Returns the leaks, the notes, and the innocent partners of the leaks.
    """

    @cache
    def alone(name: Hashable) -> float:
        return weigh(numbers[name], bad).auc

    @cache
    def examine(a: Hashable, b: Hashable) -> list[Suspect]:
        return list(_suspects(numbers[a], numbers[b], bad, alone(a), alone(b)))

    # A ratio to a yes-or-no flag means nothing, and would incriminate the amount.
    numbers = numbers.loc[:, ~numbers.fillna(0).isin([0, 1]).all()]
    ranks = numbers.rank(pct=True).fillna(0.5).to_numpy()
    names = numbers.columns
    closeness = pd.DataFrame(np.abs(correlations(ranks)), names, names)
    leaks: Reasons = {}
    notes: Reasons = {}
    partners = set()
    while found := [s for pair in _close_pairs(closeness) for s in examine(*pair)]:
        worst = max(found, key=lambda suspect: (suspect.decisive, suspect.auc))
        if worst.decisive:
            leaks[worst.column] = f"Leak: {worst.evidence}."
            partners.add(worst.partner)
            if not worst.clear:
                notes[worst.partner] = (
                    f"We set {worst.column} aside because {worst.evidence}, but the "
                    f"leak could be this column instead. {CHECK}"
                )
        else:
            notes[worst.column] = f"Unusually strong: {worst.evidence}. {CHECK}"
        closeness = closeness.drop(index=[worst.column], columns=[worst.column])
    return leaks, notes, partners


def _suspects(
    a: pd.Series, b: pd.Series, bad: np.ndarray, auc_a: float, auc_b: float
) -> Iterator[Suspect]:
    decided = False
    for form, contrast in _contrasts(a, b):
        if decided and form == TREND:  # the plainer forms place the blame better
            return
        evidence = weigh(contrast, bad)
        strong = evidence.auc_low > DOUBTFUL_AUC
        strong = strong and surprising(evidence.auc, auc_a, auc_b)
        if not strong and not evidence.too_steep:
            continue
        votes = _blame(a, b, contrast, bad, auc_a - auc_b)
        column, partner = (a, b) if votes > 0 else (b, a)
        finding = f"predicts the outcome with AUC {evidence.auc:.2f}"
        if evidence.too_steep and evidence.auc < LEAK_AUC:
            finding = describe_cliff(contrast, bad, evidence)
        decisive = evidence.too_steep or evidence.auc >= LEAK_AUC
        decided = decided or decisive
        yield Suspect(
            decisive=decisive,
            auc=evidence.auc,
            column=column.name,
            partner=partner.name,
            clear=abs(votes) >= CLEAR_MAJORITY,
            evidence=f"{form.format(a.name, b.name)} {finding}",
        )


def _close_pairs(closeness: pd.DataFrame) -> list[tuple[Hashable, Hashable]]:
    """Only columns that move together can cancel out and leave the outcome bare."""
    matrix = closeness.to_numpy().round(DECIMALS) - np.eye(len(closeness))
    nearest = np.argsort(-matrix, axis=1, kind="stable")[:, :N_PARTNERS]
    pairs = {
        (min(i, j), max(i, j))
        for i, row in enumerate(nearest)
        for j in row
        if matrix[i, j] >= MIN_CORRELATION
    }
    return [(closeness.index[i], closeness.index[j]) for i, j in sorted(pairs)]


def _contrasts(a: pd.Series, b: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    yield "the ratio of {} to {}", (a / b).round(DECIMALS)
    yield "{} minus {}", (a - b).round(DECIMALS)
    both = a.notna() & b.notna()
    if both.sum() > MIN_ROWS and a[both].std() > 0 and b[both].std() > 0:
        slope = np.sign(a.corr(b)) * a[both].std() / b[both].std()
        yield TREND, (a - slope * b).round(DECIMALS)


def surprising(auc: float, *aucs_alone: float) -> bool:
    """Two honest factors are also stronger together, but by a known amount."""

    def separation(auc: float) -> float:
        return NormalDist().inv_cdf(min(max(auc, 0.5), 0.9999))

    honest = np.linalg.norm([separation(alone) for alone in aucs_alone])
    return bool(separation(auc) > SYNERGY * honest)


def _blame(
    a: pd.Series, b: pd.Series, contrast: pd.Series, bad: np.ndarray, auc_gap: float
) -> float:
    """Positive if `a` was made from `b` and the outcome, negative for the reverse.

    Three witnesses vote. The later column says more about the outcome, has more
    distinct values, and moves with the contrast among loans of the same outcome.
    """
    ranks = pd.concat([contrast, a, b], axis=1).rank(pct=True)
    within = (ranks - ranks.groupby(bad).transform("mean")).fillna(0)
    _, with_a, with_b = np.abs(correlations(within.to_numpy())[0])
    witnesses = np.array(
        [
            auc_gap / CLEAR_AUC_GAP,
            np.log(a.nunique() / b.nunique()) / np.log(CLEARLY_FINER),
            (with_a - with_b) / CLEAR_CORRELATION_GAP,
        ]
    )
    return float(witnesses.clip(-1, 1).sum() + auc_gap)


def standardise(matrix: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and variance 1. A constant column becomes 0."""
    spread = matrix.std(axis=0)
    return (matrix - matrix.mean(axis=0)) / np.where(spread > 0, spread, 1)


def correlations(matrix: np.ndarray) -> np.ndarray:
    """Unlike `np.corrcoef`, this gives 0 for a constant column."""
    scores = standardise(matrix)
    return scores.T @ scores / len(scores)
