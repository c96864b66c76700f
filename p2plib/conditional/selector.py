"""The recommended selector: Xia's four stages around a conditional criterion."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from p2plib.binning import MAX_LEVELS
from p2plib.columns import encode_target, number_groups, require_same_rows
from p2plib.conditional.binned import BinnedTable, draw_rows
from p2plib.errors import InputError, require_columns
from p2plib.estimator import TableSelector
from p2plib.names import listed
from p2plib.reading import typed_table


class KeyFactorSelector(TableSelector):
    """Choose the columns that each add most to what the others say of the target.

    The target may be binary, multi-class or continuous. The table may hold
    numbers, text, dates and missing values. Of several near-copies it takes one.
    Of more than 400 columns it compares only the 400 that are strongest alone.

    Parameters
    ----------
    n_features_to_select : int or None
        How many columns to choose. None chooses up to 12, and perhaps none, with a
        false discovery rate of 5%: that is the expected share of the list that adds
        nothing to the rest. A number is always met: near-copies, and then
        constants, fill the list if nothing else is left.
    keep : sequence of str
        Columns to choose whatever the data say. They count towards the number.
    random_state : int or None
        The seed. It matters only above 30,000 rows, where that many are drawn,
        the rarer classes first.
    priors : sequence of str
        Columns that an expert suggests. Each is added if it is expected to help
        on new rows. When the number is fixed, they win near-ties instead.

    Attributes
    ----------
    factors_ : list of str
        The chosen columns, strongest first. An array's are named x0, x1 and so on.
    stand_ins_ : dict
        For each factor, the unchosen columns that say nearly the same.
    interactions_ : list of (str, str, str)
        Factors that act together: `("ratio", first, second)` if the target follows
        first / second, or `("product", first, second)`.
    capped_ : bool
        Whether an open list stopped at 12, so that more columns may matter.
    stages_ : Stages
        What the search, the screen and the judge each left.

    Examples
    --------
    >>> from p2plib.datasets import simulate_loans
    >>> loans = simulate_loans()
    >>> selector = KeyFactorSelector().fit(loans.X, loans.y)
    >>> set(selector.factors_) == set(loans.planted)
    True
    >>> selector.stand_ins_["interest_rate"]
    ['credit_rating']
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        keep: Sequence[str] = (),
        random_state: int | None = 0,
        *,
        priors: Sequence[str] = (),
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.keep = keep
        self.random_state = random_state
        self.priors = priors

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        controls: Any = None,
    ) -> "KeyFactorSelector":
        """Choose the factors.

        Parameters
        ----------
        X : DataFrame or array of shape (n_samples, n_features)
            The candidate columns.
        y : array-like of shape (n_samples,)
            The target.
        sample_weight : array-like of shape (n_samples,), optional
            Sampling weights. Only their proportions count, and the evidence is that
            of the effective sample size. A row with a weight of 0 is left out.
        groups : array-like of shape (n_samples,), optional
            Each row's borrower. Rows of one borrower are not independent evidence.
            A row with a missing value is a group of its own.
        controls : DataFrame with n_samples rows, optional
            Columns to hold equal, such as a loan's age. They are never factors.
        """
        table = self._read_candidates(X)
        outcome = self._read_target(y, X)
        size = self.n_features_to_select
        keep, suggested = list(dict.fromkeys(listed(self.keep))), listed(self.priors)
        require_columns([*keep, *suggested], table.columns)
        if size is not None and len(keep) > size:
            raise InputError(
                f"Cannot keep {len(keep)} columns in a choice of {size}. "
                "Keep fewer, or choose more."
            )
        weights = _read_weights(sample_weight, table)
        borrowers, held = _read_groups(groups, table), _read_controls(controls, table)
        require_same_rows(
            X=X, y=y, sample_weight=sample_weight, groups=groups, controls=controls
        )
        target, kind = encode_target(outcome[weights > 0])
        if kind == "multiclass" and target.max() >= MAX_LEVELS:
            raise InputError(
                f"The target has {target.max() + 1:,} classes. Group them into at "
                f"most {MAX_LEVELS}, or give a quantity as numbers."
            )

        drawn = draw_rows(target, kind, self.random_state)
        rows = np.flatnonzero(weights)[drawn]
        free = table.iloc[rows].drop(columns=held.columns, errors="ignore")
        binned = BinnedTable.of(
            free, target[drawn], kind, weights[rows], borrowers[rows], held.iloc[rows]
        )
        keep = [name for name in keep if name in free]
        suggested = [name for name in suggested if name in free]
        choice = binned.choose(size, keep, suggested)
        self._choose(table, choice.factors)
        self.stand_ins_ = {n: choice.stand_ins.get(n, []) for n in choice.factors}
        self.interactions_ = choice.interactions
        self.capped_, self.stages_ = choice.capped, choice.stages
        return self


def _read_weights(given: Any, X: pd.DataFrame) -> np.ndarray:
    weights = np.ones(len(X)) if given is None else np.asarray(given, dtype=float)
    if weights.shape != (len(X),):
        raise InputError(
            f"sample_weight has shape {weights.shape}. Give one weight for each of "
            f"the {len(X)} rows."
        )
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError(
            "Sample weights are missing, negative or all zero. Give finite weights "
            "of zero or more, with some above zero."
        )
    return weights / weights.max()


def _read_groups(given: Any, X: pd.DataFrame) -> np.ndarray:
    if given is None:
        return np.arange(len(X))
    if np.ndim(given) != 1:
        raise InputError("groups is not one column. Give each row's borrower.")
    return number_groups(pd.Series(given))


def _read_controls(given: Any, X: pd.DataFrame) -> pd.DataFrame:
    if given is None:
        return pd.DataFrame(index=range(len(X)))
    plain = isinstance(given, pd.Series | np.ndarray)
    return typed_table(pd.DataFrame(given) if plain else given)
