"""Xia's pipeline (chapter 19): undersample, search, screen, add priors, judge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from p2plib.elm.judge import N_HIDDEN, REPEATS, elm_accuracies
from p2plib.encode import encode_binary
from p2plib.errors import InputError, require_columns, require_count
from p2plib.fractal.selector import FractalSelector
from p2plib.names import listed
from p2plib.probit import SIGNIFICANCE, Probit, fit_probit
from p2plib.reading import type_columns
from p2plib.sampling import balanced_split
from p2plib.stages import Names, Stages, with_priors

JUDGED_SHARE = 0.3


@dataclass(frozen=True)
class XiaResult:
    """What each stage of `xia2019` found.

    Attributes
    ----------
    factors : list of str
        The winning combination, strongest first by its probit tests.
    stages : p2plib.stages.Stages
        The subsets. Its scores are mean accuracies.
    selector : FractalSelector
        The fitted first stage, with the table's dimensions.
    probit : p2plib.probit.Probit
        The screen's model, Xia's Table 1.
    accuracy : DataFrame
        Xia's Table 4: each combination's `stage`, `columns`, and `max` and `mean`
        accuracy. The winner was picked on these figures, so its own are optimistic.
    training_rows, judged_rows : ndarray
        The positions of the rows that were learnt from, and of those that judged.

    Examples
    --------
    >>> from p2plib.datasets import simulate_loans
    >>> loans = simulate_loans(1000)
    >>> tables = xia2019(loans.X, loans.y, size=1, repeats=2).tables()
    >>> list(tables["combinations"]["stage"])
    ['all columns', 'search', 'screen']
    """

    factors: list[str]
    stages: Stages
    selector: FractalSelector
    probit: Probit
    accuracy: pd.DataFrame
    training_rows: np.ndarray
    judged_rows: np.ndarray

    def tables(self) -> dict[str, pd.DataFrame]:
        """Xia's tables, with only text, numbers and booleans in their cells.

        "dimensions" has a row an order, "probit" a row a term (in the units of
        `Probit.terms`), and "combinations" a row for each subset that was judged.
        """
        scaling = self.selector.scaling_
        dimensions = pd.DataFrame({"order": scaling.q}).assign(
            all_columns=scaling.dimensions,
            search=self.selector.dimensions_,
            r_squared=scaling.r_squared,
        )
        probit = self.probit.terms.reset_index(names="term")
        probit["column_p_value"] = probit["column"].map(self.probit.tests["p_value"])
        probit["kept"] = probit["column"].isin(self.stages.screened)
        judged = self.accuracy.reset_index()
        judged["columns"] = judged["columns"].map(", ".join)
        winner = self.stages.candidates.index(self.stages.winner)
        judged["winner"] = judged.index == 2 + winner  # after the table and the search
        return {"dimensions": dimensions, "probit": probit, "combinations": judged}


def xia2019(
    X: pd.DataFrame,
    y: ArrayLike,
    *,
    size: int | None = None,
    keep: Sequence[str] = (),
    priors: Sequence[str] = (),
    controls: Sequence[str] = (),
    strata: str | None = None,
    significance: float = SIGNIFICANCE,
    selector: FractalSelector | None = None,
    n_hidden: int = N_HIDDEN,
    alpha: float | None = None,
    repeats: int = REPEATS,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> XiaResult:
    """Select key factors as Xia, Ni, Zhu and Ni (2019) do.

    The classes are balanced. On 70% of that sample FCBGSO finds a subset with the
    table's dimension, and a probit model screens it. What is left is judged on the
    other 30%, alone and with each combination of priors, by mean ELM accuracy.
    The search never sees the target, so it can miss the strongest factors.

    Parameters
    ----------
    X, y : DataFrame, array of shape (n_rows,)
        The candidates, from pandas or polars, and a target with two classes.
        Effects are on the later class in sorted order, so code a default as 1.
    size : int, optional
        How many columns the search picks. None takes it from the table's dimension.
    keep, priors, controls : sequence of str
        Columns that are forced in; that the expert offers to the judge; and that
        the probit model holds fixed, unless the search picked them.
    strata : str, optional
        A column whose mix the undersampling preserves within each class.
    significance : float
        The level of the probit screen.
    selector : FractalSelector, optional
        Another reading of the first stage, which is given `random_state`. The default
        scales columns by their range.
    n_hidden, alpha, repeats
        The nodes and ridge penalty of each ELM, and the ELMs for each combination.
        None chooses the penalty, and 0 is the paper's pseudo-inverse.
    random_state, n_jobs : int
        The seed, and joblib's workers. The workers do not change the answer.

    Examples
    --------
    >>> from p2plib.datasets import simulate_loans
    >>> loans = simulate_loans(3000)
    >>> found = xia2019(loans.X, loans.y, size=1, priors=["interest_rate"], repeats=2)
    >>> found.factors[0]
    'interest_rate'
    """
    X = type_columns(X)  # its `attrs` tell each stage that the types are settled
    if not all(isinstance(name, str) for name in X):
        raise InputError("X must be a DataFrame whose column names are strings.")
    keep, priors, controls = map(listed, (keep, priors, controls))
    require_columns([*keep, *priors, *controls, *filter(None, [strata])], X.columns)
    require_count("random_state", random_state, least=0)
    outcome = encode_binary(y, X)
    training_rows, judged_rows = balanced_split(
        outcome, JUDGED_SHARE, X[strata] if strata else None, random_state
    )
    training, y_training = X.iloc[training_rows], outcome[training_rows]
    first_stage = clone(selector or FractalSelector(scaling="range"))
    first_stage.set_params(random_state=random_state)
    if size is not None:
        first_stage.set_params(n_features_to_select=size)
    preliminary = tuple(dict.fromkeys([*first_stage.fit(training).factors_, *keep]))

    def fit(names: Names) -> Probit:
        held = training[[name for name in controls if name not in names]]
        return fit_probit(training[list(names)], y_training, held)

    probit = fit(preliminary)
    passed = {*probit.significant(significance), *keep}
    screened = tuple(name for name in preliminary if name in passed)  # (19.1)

    candidates = with_priors(screened, priors)
    subsets = [tuple(X.columns), preliminary, *candidates]
    scores = elm_accuracies(
        (training, y_training),
        (X.iloc[judged_rows], outcome[judged_rows]),
        subsets,
        n_hidden=n_hidden,
        alpha=alpha,
        repeats=repeats,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    stages = Stages(preliminary, screened, candidates, scores[2:].mean(axis=1))

    is_tested = set(stages.winner) <= set(preliminary)
    tests = (probit if is_tested else fit(stages.winner)).tests
    # A useless column's statistic averages its df, so many levels earn nothing.
    strength = (tests["statistic"] - tests["df"]).round(6)
    factors = sorted(stages.winner, key=lambda name: -strength[name])
    accuracy = _accuracy_table(subsets, scores)
    return XiaResult(
        factors, stages, first_stage, probit, accuracy, training_rows, judged_rows
    )


def _accuracy_table(subsets: list[Names], scores: np.ndarray) -> pd.DataFrame:
    screened = subsets[2]
    stages = ["all columns", "search", "screen"]
    stages += ["+ " + ", ".join(subset[len(screened) :]) for subset in subsets[3:]]
    numbers = pd.RangeIndex(1, len(subsets) + 1, name="combination")
    table = pd.DataFrame({"stage": stages, "columns": subsets}, numbers)
    return table.assign(max=scores.max(axis=1), mean=scores.mean(axis=1))
