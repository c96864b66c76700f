"""Leaks that show only in a sum of several columns."""

from collections.abc import Collection, Hashable

import numpy as np
import pandas as pd

from p2plib.audit.evidence import weigh
from p2plib.audit.pairs import standardise, surprising
from p2plib.audit.single import Reasons
from p2plib.audit.structure import NEARLY_ALL
from p2plib.encode import number_matrix

RIDGE = 1e-6
MIN_INFLATION = 2  # the other columns explain at least half of its variance
LEDGER_ROWS, PENNIES = 5000, 0.05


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
    scores = standardise(number_matrix(table))
    precision = np.linalg.inv(
        scores.T @ scores / len(scores) + RIDGE * np.eye(table.shape[1])
    )
    # Column j of the product is what a regression on the others leaves of column j.
    remainders = scores @ precision
    inflation = np.diag(precision).round(3)
    # A sum is explained better than any of its terms, so it is tried first.
    for j in np.argsort(-inflation, kind="stable"):
        if inflation[j] < MIN_INFLATION:
            break
        evidence = weigh(pd.Series(remainders[:, j]), bad)
        if not evidence.too_strong:
            continue
        if surprising(evidence.auc, weigh(table.iloc[:, j], bad).auc):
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
