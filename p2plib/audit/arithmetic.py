"""Leaks that show only in arithmetic with other columns."""

from collections.abc import Collection, Hashable, Iterator
from functools import cache
from statistics import NormalDist

import numpy as np
import pandas as pd

from p2plib.audit.evidence import Evidence, weigh
from p2plib.audit.single import Reasons, describe_cliff
from p2plib.audit.structure import MIN_ROWS, NEARLY_ALL
from p2plib.encode import number_matrix

N_PARTNERS, MIN_CORRELATION = 3, 0.3
SYNERGY = 1.2  # how far a pair must beat two independent factors of equal strength
CLEAR_AUC_GAP, CLEARLY_FINER, CLEAR_CORRELATION_GAP = 0.05, 1.25, 0.05
DECIMALS = 9  # hides rounding noise, so that equal ratios are equal
RIDGE = 1e-6
LEDGER_ROWS, PENNIES = 5000, 0.05


def leaks_in_pairs(
    numbers: pd.DataFrame, bad: np.ndarray
) -> tuple[Reasons, set[Hashable]]:
    """Bar one column of each pair that gives the outcome away.

    Returns the leaks and their innocent partners.
    """

    @cache
    def alone(name: Hashable) -> float:
        return weigh(numbers[name], bad).auc

    @cache
    def test(a: Hashable, b: Hashable) -> list[tuple[float, str, Hashable, Hashable]]:
        found = []
        for form, values in _contrasts(numbers[a], numbers[b]):
            evidence = weigh(values, bad)
            if _gives_away(evidence, alone(a), alone(b)):
                blame = _blame(numbers[a], numbers[b], values, bad, alone(a) - alone(b))
                leak, partner = (a, b) if blame > 0 else (b, a)
                found.append((evidence.auc, form, leak, partner))
        return found

    leaks: Reasons = {}
    partners = set()
    ranks = numbers.rank(pct=True).fillna(0.5)
    closeness = pd.DataFrame(
        np.abs(_correlations(ranks.to_numpy())), *[ranks.columns] * 2
    )
    while found := [hit for pair in _close_pairs(closeness) for hit in test(*pair)]:
        _, form, leak, partner = max(found, key=lambda hit: hit[0])
        values = dict(_contrasts(numbers[leak], numbers[partner]))[form]
        leaks[leak] = f"Leak: its {form} {partner} {_describe(values, bad)}."
        partners.add(partner)
        closeness = closeness.drop(index=[leak], columns=[leak])
    return leaks, partners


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
    yield "ratio to", (a / b).round(DECIMALS)
    yield "difference from", (a - b).round(DECIMALS)
    both = a.notna() & b.notna()
    if both.sum() > MIN_ROWS and a[both].std() > 0 and b[both].std() > 0:
        slope = np.sign(a.corr(b)) * a[both].std() / b[both].std()
        yield "departure from the trend in", (a - slope * b).round(DECIMALS)


def _gives_away(evidence: Evidence, *aucs_alone: float) -> bool:
    """Two honest factors are also stronger together, but by a known amount."""

    def separation(auc: float) -> float:
        return NormalDist().inv_cdf(min(max(auc, 0.5), 0.9999))

    honest = np.linalg.norm([separation(auc) for auc in aucs_alone])
    surprising = separation(evidence.auc) > SYNERGY * honest
    return evidence.has_cliff() or bool(evidence.too_strong and surprising)


def _blame(
    a: pd.Series, b: pd.Series, contrast: pd.Series, bad: np.ndarray, auc_gap: float
) -> float:
    """Positive if `a` was made from `b` and the outcome, negative for the reverse.

    Three witnesses vote. The later column says more about the outcome, has more
    distinct values, and moves with the contrast among loans of the same outcome.
    """
    ranks = pd.concat([contrast, a, b], axis=1).rank(pct=True)
    within = (ranks - ranks.groupby(bad).transform("mean")).fillna(0)
    _, with_a, with_b = np.abs(_correlations(within.to_numpy())[0])
    witnesses = np.array(
        [
            auc_gap / CLEAR_AUC_GAP,
            np.log(a.nunique() / b.nunique()) / np.log(CLEARLY_FINER),
            (with_a - with_b) / CLEAR_CORRELATION_GAP,
        ]
    )
    return float(witnesses.clip(-1, 1).sum() + auc_gap)


def _describe(values: pd.Series, bad: np.ndarray) -> str:
    evidence = weigh(values, bad)
    if evidence.too_strong or not evidence.has_cliff():
        return f"predicts the outcome with AUC {evidence.auc:.2f}"
    return describe_cliff(values, bad, evidence)


def leaks_in_sums(numbers: pd.DataFrame, bad: np.ndarray) -> Reasons:
    """Columns that the others explain, all but a remainder that is the outcome."""
    leaks: Reasons = {}
    for logarithms in (False, True):
        table = numbers.drop(columns=list(leaks))
        if logarithms:  # a product is a sum of logarithms
            table = np.log(table.loc[:, table.min() > 0])
        while table.shape[1] > 2 and (found := _best_remainder(table, bad)):
            leaks |= found
            table = table.drop(columns=list(found))
    return leaks


def _best_remainder(table: pd.DataFrame, bad: np.ndarray) -> Reasons:
    scores = _standardise(number_matrix(table))
    precision = np.linalg.inv(_correlations(scores) + RIDGE * np.eye(table.shape[1]))
    # Column j of the product is what a regression on the others leaves of column j.
    remainders = scores @ precision
    inflation = np.diag(precision).round(3)
    # A sum is explained better than any of its terms, so it is tried first.
    for j in np.argsort(-inflation, kind="stable"):
        if inflation[j] < 2:
            break
        evidence = weigh(pd.Series(remainders[:, j]), bad)
        if evidence.too_strong and _gives_away(
            evidence, weigh(table.iloc[:, j], bad).auc
        ):
            return {
                table.columns[j]: "Leak: what the other columns leave unexplained of "
                f"it predicts the outcome with AUC {evidence.auc:.2f}."
            }
    return {}


def parts_of_leaks(numbers: pd.DataFrame, leaks: Collection[Hashable]) -> Reasons:
    """Follow the books: if a leak is a total of payments, its parts come later too."""
    from scipy.optimize import nnls

    ledger = numbers.iloc[:: len(numbers) // LEDGER_ROWS + 1].fillna(0)
    ledger = ledger.loc[:, (ledger.min() >= 0) & (ledger.max() > 0)]
    found: Reasons = {}
    for total in (name for name in ledger if name in leaks):
        others = ledger.drop(columns=[total])
        fits = others.le(ledger[total] + PENNIES, axis=0).mean() >= NEARLY_ALL
        smaller = others.loc[:, fits]
        if smaller.shape[1] < 2:
            continue
        weights, _ = nnls(smaller, ledger[total], maxiter=100 * smaller.shape[1])
        parts = smaller.loc[:, weights.round() == 1]
        if not any(name in leaks for name in parts):
            continue
        balances = (parts.sum(axis=1) - ledger[total]).abs() <= PENNIES
        for name in parts:
            share = balances[parts[name] > PENNIES].mean()
            if name not in leaks and min(share, balances.mean()) >= NEARLY_ALL:
                found[name] = (
                    f"Leak: {' + '.join(map(str, parts))} adds up to {total}, itself "
                    f"a leak, in {balances.mean():.0%} of rows."
                )
    return found


def _standardise(matrix: np.ndarray) -> np.ndarray:
    spread = matrix.std(axis=0)
    return (matrix - matrix.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _correlations(matrix: np.ndarray) -> np.ndarray:
    """Unlike `np.corrcoef`, this gives 0 for a constant column."""
    scores = _standardise(matrix)
    return scores.T @ scores / len(scores)
