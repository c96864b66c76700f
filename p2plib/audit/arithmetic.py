"""Leaks that show only beside other columns: in a ratio, a remainder or a sum."""

from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from p2plib.audit import evidence
from p2plib.audit.evidence import binned_auc
from p2plib.audit.strength import DECISIVE_AUC, STRONG_AUC, judge
from p2plib.audit.verdicts import Verdicts, doubt, leak
from p2plib.binning import MIN_LEVEL_ROWS
from p2plib.encode import number_matrix

LEDGER_ROWS = 2000
AUC_MARGIN = 0.05  # by which one column clearly says more than another
ROUNDING = 0.002  # of a typical total


def judge_together(table: pd.DataFrame, bad: np.ndarray) -> Verdicts:
    """Judge what is left of each amount when related amounts are taken out of it."""
    amounts = evidence.amounts(table)
    close = evidence.closeness(amounts)
    aucs = pd.Series({name: binned_auc(x, bad) for name, x in amounts.items()})
    # Of two amounts, the later says more of the outcome, or has more distinct values:
    # people borrow round sums, and do not repay them.
    lateness = aucs + AUC_MARGIN * np.log(amounts.nunique())
    verdicts: Verdicts = {}

    def is_barred(name: Hashable, contrast: pd.Series, subject: str) -> bool:
        strong = binned_auc(contrast, bad) >= max(STRONG_AUC, aucs[name] + AUC_MARGIN)
        verdict = judge(contrast, bad, subject) if strong else None
        if verdict:
            verdicts[name] = verdict
        return verdict is not None and verdict.kind == "leak"

    order = lateness.sort_values(kind="stable").index
    for place, name in enumerate(order):
        earlier = close[name][order[:place]].filter(list(amounts))
        for other in evidence.partners(earlier):
            ratio = evidence.ratio(amounts[name], amounts[other])
            if is_barred(name, ratio, f"its ratio to {other}"):
                amounts.pop(name)
                break
    subject = "what a regression on the other amounts leaves of it"
    for name, remainder in _remainders(amounts, bad):
        is_barred(name, remainder, subject)
    return _crossing(table.drop(columns=list(verdicts)), bad) | verdicts


def _remainders(amounts: pd.DataFrame, bad: np.ndarray) -> Iterator[tuple]:
    """The amount that others explain, all but a remainder that tells the outcome."""
    # A product is a sum of logarithms.
    for table in (amounts, np.log(amounts.loc[:, amounts.min() > 0])):
        scores = evidence.standardise(number_matrix(table))
        precision = np.linalg.inv(scores.T @ scores + 1e-6 * np.eye(table.shape[1]))
        inflation = pd.Series(np.diag(precision), table.columns).round(3)
        # Column j is what a regression on the others leaves of amount j.
        rest = pd.DataFrame(scores @ precision, table.index, table.columns)
        explained = rest.loc[:, inflation > 2]  # over half of their variance
        aucs = pd.Series({name: binned_auc(x, bad) for name, x in explained.items()})
        if aucs.max() >= STRONG_AUC:
            # Every term of a sum leaves the same remainder. The sum is explained best.
            terms = aucs.index[aucs >= aucs.max() - AUC_MARGIN]
            name = (inflation[terms] * table[terms].nunique()).idxmax()
            yield name, rest[name]
            if aucs.max() >= DECISIVE_AUC:
                yield from _remainders(amounts.drop(columns=[name]), bad)
                return


def _crossing(table: pd.DataFrame, bad: np.ndarray) -> Verdicts:
    """Doubt the two columns that interact most, if together they give the outcome."""
    if table.shape[1] < 2:
        return {}
    ranks = evidence.rank_matrix(table)
    scores = evidence.standardise(ranks)
    interaction = np.abs(np.triu(scores.T * (bad - bad.mean()) @ scores, 1))
    pair = list(np.unravel_index(interaction.round(9).argmax(), interaction.shape))
    cells = pd.Series(np.floor(4 * ranks[:, pair]) @ [4, 1]).astype("category")
    verdict, (a, b) = judge(cells, bad, "it"), table.columns[pair]
    if verdict is None or verdict.kind != "leak":
        return {}
    return dict.fromkeys([a, b], doubt(f"{a} and {b} together give the outcome away"))


def later_readings(table: pd.DataFrame, bad: np.ndarray) -> Verdicts:
    """In a table with later dates: a very strong amount that follows a weak one."""
    amounts = evidence.amounts(table)
    aucs = pd.Series({name: binned_auc(x, bad) for name, x in amounts.items()})
    weak, verdicts = aucs.index[aucs < STRONG_AUC - AUC_MARGIN], {}
    for name in aucs.index[aucs >= STRONG_AUC + AUC_MARGIN]:
        close = evidence.closeness(amounts.loc[~bad, [name, *weak]])
        for first in evidence.partners(close[name][weak])[:1]:
            verdicts[name] = leak(
                "the table records later events, and this looks like a later reading "
                f"of {first}, with AUC {aucs[name]:.2f} against {aucs[first]:.2f}"
            )
    return verdicts


def parts_of_leaks(table: pd.DataFrame, leaks: pd.DataFrame) -> Verdicts:
    """Follow the books: if a leak is a sum of amounts, in any units, they are leaks."""
    totals = evidence.amounts(leaks)
    if totals.empty:
        return {}
    ledger = totals.join(evidence.amounts(table)).fillna(0).abs()
    ledger = ledger.iloc[:: len(ledger) // LEDGER_ROWS + 1]
    ledger /= ledger[ledger > 0].mean().fillna(1)
    verdicts: Verdicts = {}
    for total in totals:
        paid = ledger[total] > 0
        # A part is zero wherever its total is.
        inside = (ledger[~paid] > 0).mean().fillna(0) < ROUNDING
        others = ledger.loc[paid, inside & (ledger.columns != total)]
        distance = others.sub(ledger.loc[paid, total], axis=0).abs().mean()
        copies = [[name] for name in distance.index[distance < ROUNDING / 2]]
        for parts in [_parts(others, ledger.loc[paid, total]), *copies]:
            terms = " + ".join(map(str, parts))
            verdict = leak(f"in the right units, {terms} equals the leak {total}")
            verdicts |= {name: verdict for name in parts if name in table}
    return verdicts


def _parts(others: pd.DataFrame, total: pd.Series) -> list[Hashable]:
    """The columns that add up to the total in 99% of rows, if any do."""
    if others.empty or len(total) < others.shape[1] + MIN_LEVEL_ROWS:
        return []
    rows = total > 0
    for _ in range(2):  # the second fit leaves out the few rows that do not add up
        weights, _ = nnls(others[rows], total[rows], maxiter=100 * others.shape[1])
        errors = (others @ weights - total).abs()
        rows = errors <= errors.quantile(0.99)
    error = max(errors[rows].max(), 1e-6)
    matters = (others * weights > 10 * error).sum() >= MIN_LEVEL_ROWS
    return list(others.columns[matters]) if error <= ROUNDING else []
