"""The findings in plain words, the same on a terminal and in the report."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from p2plib.columns import TargetKind

MEASURE_NAMES = {
    "auc": "AUC",
    "gini": "Gini",
    "ks": "KS",
    "brier": "Brier score",
    "accuracy": "Accuracy",
    "r2": "R²",
    "mae": "Mean absolute error",
}

# Lending Club's commonest abbreviations. Any other name speaks for itself.
PLAIN_NAMES = {
    "acc_open_past_24mths": "accounts opened in the past two years",
    "addr_state": "borrower's state",
    "all_util": "share of all credit in use",
    "annual_inc": "annual income",
    "avg_cur_bal": "average balance of accounts",
    "bc_open_to_buy": "unused credit on bank cards",
    "bc_util": "share of bank card credit in use",
    "delinq_2yrs": "late payments in the past two years",
    "dti": "debt-to-income ratio",
    "earliest_cr_line": "date of first credit line",
    "emp_length": "length of employment",
    "emp_title": "job title",
    "fico_range_high": "credit score",
    "fico_range_low": "credit score",
    "funded_amnt": "amount funded",
    "funded_amnt_inv": "amount funded by investors",
    "inq_last_12m": "credit enquiries in the past year",
    "inq_last_6mths": "credit enquiries in the past six months",
    "installment": "monthly repayment",
    "int_rate": "interest rate",
    "issue_d": "month of issue",
    "loan_amnt": "loan amount",
    "mort_acc": "number of mortgages",
    "num_il_tl": "number of instalment accounts",
    "open_acc": "open credit lines",
    "pub_rec": "adverse public records",
    "revol_bal": "revolving balance",
    "revol_util": "share of revolving credit in use",
    "tot_cur_bal": "total balance of accounts",
    "tot_hi_cred_lim": "total credit limit",
    "total_acc": "number of credit lines",
    "total_bc_limit": "total bank card limit",
}

SHAPES = {
    "rises": "{rise} with {name}",
    "falls": "{fall} with higher {name}",
    "valley": "{be} {lowest} at middling values of {name}",
    "hump": "{be} {highest} at middling values of {name}",
    "missing raises": "{be} {higher} when {name} is missing",
    "missing lowers": "{be} {lower} when {name} is missing",
    "levels": "{be} {higher} when {name} is “{top}” than when it is “{bottom}”",
    "flat": "does not vary with {name}",
}


def plain_name(column: str) -> str:
    return PLAIN_NAMES.get(column, re.sub(r"(?<=\w)_(?=\w)", " ", column))


def number(value: float, digits: int = 3, sign: str = "") -> str:
    """At most `digits` decimals, fewer for a large number, and no negative zero."""
    if not np.isfinite(value):
        return "n/a"
    return f"{value:{sign}z,.{0 if abs(value) >= 100 else digits}f}"


def percent(share: float, digits: int = 1) -> str:
    return f"{share:z.{digits}%}" if np.isfinite(share) else "n/a"


def within_months(horizon: int | None) -> str:
    """The horizon, with a space before it."""
    return f" within {horizon} months" if horizon else ""


@dataclass(frozen=True)
class Wording:
    """Sentences about one target, whose standard deviation is `spread`.

    A lettered rating has `levels`, and default may have a `horizon` in months.
    """

    target: str
    kind: TargetKind
    spread: float
    levels: tuple[str, ...] = ()
    horizon: int | None = None

    @property
    def within(self) -> str:
        return within_months(self.horizon)

    @property
    def subject(self) -> str:
        if self.kind == "binary":
            return "The default rate"
        return f"The {'' if self.levels else 'average '}{plain_name(self.target)}"

    def level(self, value: float) -> str:
        """A mean of the target. For a rating, the nearest letter."""
        if self.kind == "binary":
            return percent(value)
        if self.levels and np.isfinite(value):
            nearest = int(np.clip(round(value), 0, len(self.levels) - 1))
            return f"{self.levels[nearest]} ({value - nearest:+z.1f})"
        return self.amount(value)

    def amount(self, value: float, sign: str = "") -> str:
        """A size in the target's unit, to about a hundredth of its spread."""
        if self.kind == "binary":
            return number(100 * value, 1, sign)
        return number(value, max(0, 2 - int(np.floor(np.log10(self.spread)))), sign)

    def direction(self, name: str, effect: pd.Series) -> str:
        """The factor's pattern, with "may" unless the test rows confirm it."""
        may, s, be = ("", "s", "is") if effect["low"] > 0 else ("may ", "", "may be")
        words = {"be": be, "rise": f"{may}rise{s}", "fall": f"{may}fall{s}"}
        words |= {word: word for word in ("higher", "lower", "highest", "lowest")}
        if self.levels:  # a rating has ends, not heights
            first, last, move = self.levels[0], self.levels[-1], f"{may}move{s} towards"
            words |= {"rise": f"{move} {last}", "fall": f"{move} {first}"}
            words |= {"higher": f"nearer {last}", "lower": f"nearer {first}"}
            words |= {"highest": f"nearest {last}", "lowest": f"nearest {first}"}
        words |= {"top": effect["highest"], "bottom": effect["lowest"]}
        pattern = SHAPES[effect["shape"]].format(name=plain_name(name), **words)
        return f"{self.subject} {pattern}."

    def signed(self, effect: pd.Series) -> tuple[str, str, list[str]]:
        """The two groups and the effect with its limits, as the sentence runs.

        "Falls with higher income" compares high incomes with low, and is negative.
        """
        groups, sizes = effect[["highest", "lowest"]], effect[["effect", "low", "high"]]
        if effect["shape"] in ("falls", "valley", "missing lowers"):
            groups, sizes = groups.iloc[::-1], -effect[["effect", "high", "low"]]
        group, reference = groups
        return group, reference, [self.amount(size, "+") for size in sizes]

    def size(self, effect: pd.Series) -> str:
        if np.isnan(effect["effect"]):
            return "Not measured: too few test rows, or another column marks the same."
        group, reference, (size, low, high) = self.signed(effect)
        unit = " points" if self.kind == "binary" else " steps" if self.levels else ""
        sentence = f"“{group}” against “{reference}”: {size}{unit} ({low} to {high})."
        if effect["low"] <= 0:
            return f"{sentence} The test rows do not confirm it."
        if effect["mean_highest"] < effect["mean_lowest"]:
            return f"{sentence} Alone, it points the other way."
        return sentence

    def warnings(self, effect: pd.Series) -> list[str]:
        """What must stand beside a factor wherever it is listed."""
        warnings = ["Doubtful: it may be a leak"] if effect.get("doubt") else []
        if (share := effect.get("chosen_or_stand_in", 1)) < 0.5:
            warnings.append(f"Unstable: chosen in {percent(share, 0)} of resamples")
        return warnings

    def skill(self, value: float) -> str:
        """What the leading measure means."""
        if self.kind == "continuous":
            return (
                f"The factors explain {percent(max(value, 0), 0)} of the variation in "
                f"{plain_name(self.target)}. Guessing the average explains none."
            )
        task = (
            "Given one bad and one good loan, the factors point to the bad one"
            if self.kind == "binary"
            else "Given a row of one class and a row of another, the factors tell which"
            " is which"
        )
        return f"{task} {100 * value:.0f} times in 100. A coin toss manages 50."
