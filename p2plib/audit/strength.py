"""Columns that say too much of the target. Strength alone mostly earns a doubt."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from p2plib.audit import evidence
from p2plib.audit.verdicts import Verdict, Verdicts, doubt, leak
from p2plib.binning import MIN_LEVEL_ROWS
from p2plib.columns import is_number, is_text, to_numbers
from p2plib.loans.identifiers import NEARLY_ALL

STRONG_AUC, DECISIVE_AUC = 0.75, 0.96
STEEP, FEE_ODDS = 5, 3.5  # odds ratios
PURE = 200  # how many times as common among bad loans as among good ones
RESTATES = 0.95  # a share of the variance of ranks


def judge_alone(table: pd.DataFrame, bad: np.ndarray, ended: np.ndarray) -> Verdicts:
    """Judge each column by what it says of the outcome of the loans that ended."""

    def examine(column: pd.Series, bad: np.ndarray) -> Verdict | None:
        return _charge(column, bad) or judge(column, bad, "it")

    # A long term may so far have ended only in default. Its running loans clear it.
    return {
        name: verdict
        for name, column in table.items()
        if (verdict := examine(column[ended], bad[ended]))
        and (
            examine(column, bad)
            or evidence.binned_auc(column[ended], bad[ended]) >= DECISIVE_AUC
        )
    }


def judge(column: pd.Series, bad: np.ndarray, subject: str) -> Verdict | None:
    """A leak if it all but decides the outcome, or marks a group with no good loans."""
    auc = evidence.binned_auc(column, bad)
    strong = f"{subject} predicts the outcome with AUC {auc:.2f}"
    # An AUC is about as sure as a share measured on the rarer class.
    n_rarer = min(bad.sum(), (~bad).sum())
    sure_odds = evidence.cautious_odds(auc * n_rarer, (1 - auc) * n_rarer)
    if auc >= DECISIVE_AUC and sure_odds >= STEEP:
        return leak(f"{strong}, which all but decides it")
    verdict = doubt(strong) if auc >= STRONG_AUC and sure_odds > 1 else None
    for rows, sure in _steep_groups(column, bad):
        # The far tail of an honest number can be all bad, but it is small.
        apart = _is_set_apart(column, rows)
        pure = rows[bad].mean() >= PURE * rows[~bad].mean() and sure >= 2 * STEEP
        if pure and (apart or rows[bad].mean() > 0.5):
            return leak(f"{subject} is {_describe(column, rows, bad)}")
        if verdict is None and (apart or sure >= STEEP):
            verdict = doubt(f"{subject} is {_describe(column, rows, bad)}")
    return verdict


def _steep_groups(column: pd.Series, bad: np.ndarray) -> Iterator[tuple]:
    """The rows of each group with far worse odds than the rest, the surest first.

    We try each bin, all but each bin, and both sides of each cut between numbers.
    """
    bins = evidence.fine_bins(column)
    each = np.eye(bins.max() + 1, dtype=bool)
    above, below = np.triu(~each)[1:], np.tril(~each)[1:] & ~each[0]
    groups = np.vstack([each, ~each] + ([] if is_text(column) else [above, below]))
    counts = evidence.count_outcomes(bins, bad, len(each))
    inside, outside = groups @ counts, ~groups @ counts
    sure = _sure_odds_ratio(inside, outside)
    steep = inside[:, 1] * outside[:, 0] >= STEEP * inside[:, 0] * outside[:, 1]
    steep &= inside[:, 1] >= max(MIN_LEVEL_ROWS, bad.sum() / 20)
    # The best of an honest rating are far safer than the rest, so we ask more there.
    steep &= sure >= np.where(outside[:, 0] > inside[:, 0], STEEP / 2, 2 * STEEP)
    for group in sorted(np.flatnonzero(steep), key=lambda group: -sure[group]):
        yield groups[group][bins], sure[group]


def _sure_odds_ratio(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """A lower bound on the odds ratio (14.4), from counts of good and of bad loans."""
    return evidence.cautious_odds(*inside.T[::-1]) * evidence.cautious_odds(*outside.T)


def _is_set_apart(column: pd.Series, rows: np.ndarray) -> bool:
    """Whether these rows are labels, or they or all the others hold one value."""
    sides = column[rows], column[~rows].dropna()
    return is_text(column) or any(side.nunique() <= 1 for side in sides)


def _charge(column: pd.Series, bad: np.ndarray) -> Verdict | None:
    """Money that few good loans owe, and that is a bad sign however little is owed.

    The risk of an honest debt grows with its size. That of a late fee does not.
    """
    size = np.abs(to_numbers(column))
    owing = size > 0
    rare = np.mean(size[~bad] == 0) > NEARLY_ALL
    if not (rare and owing.any() and evidence.is_amount(column)):
        return None
    bands = np.digitize(np.nan_to_num(size), [0, np.median(size[owing])], right=True)
    nothing, little, much = evidence.count_outcomes(bands, bad, 3)
    steep = little[1] * nothing[0] >= FEE_ODDS * little[0] * nothing[1]
    flat = _sure_odds_ratio(much, little) < FEE_ODDS / 2
    if steep and flat and _sure_odds_ratio(little + much, nothing) >= FEE_ODDS / 2:
        return leak(f"like a late fee, it is {_describe(column, owing, bad)}")
    return None


def _describe(column: pd.Series, rows: np.ndarray, bad: np.ndarray) -> str:
    inside, outside = column[rows].dropna(), column[~rows].dropna()
    or_missing = " or missing" if column[rows].hasnans else ""
    if inside.empty or outside.empty:
        values = "missing" if inside.empty else "filled in"
    elif inside.nunique() == 1:
        values = f"{inside.iloc[0]}{or_missing}"
    elif outside.nunique() == 1 or is_text(column):
        values = f"other than {outside.iloc[0]}"
    else:
        spec = ",.6g" if is_number(column) else ""
        values = f"from {inside.min():{spec}} to {inside.max():{spec}}{or_missing}"
    shares = rows[bad].mean(), rows[~bad].mean()
    return "{} for {:.1%} of bad loans and {:.1%} of good ones".format(values, *shares)


def restatements(table: pd.DataFrame, target: np.ndarray) -> Verdicts:
    """The columns that restate a rating or a quantity, and those that nearly do."""
    verdicts = {}
    for name, share in evidence.explained_shares(table, target).items():
        finding = f"alone it explains {share:.0%} of the variation in the target"
        # A label loses some of what it restates by being coarse.
        if share >= (0.85 if is_text(table[name]) else RESTATES):
            verdicts[name] = leak(f"{finding}, so it restates it")
        elif share >= 0.75:
            verdicts[name] = doubt(finding)
    return verdicts
