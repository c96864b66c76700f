"""The model that scores loans: each factor adds points, and the points add up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, Ridge

from p2plib.columns import TargetKind, plain_frame, require_same_rows
from p2plib.validation.sample import Sample
from p2plib.validation.terms import Term, fit_term

# The ridge penalty: a prior of about 0.45 log-odds on each step in a factor's points.
PENALTY = 5.0


def fit_additive(
    blocks: Sequence[np.ndarray | sparse.csr_array], sample: Sample, penalty: float
) -> tuple[list[np.ndarray], np.ndarray]:
    """Ridge regression, which is logistic for classes (17.4).

    Returns each block's coefficients, then the intercept. They have a column for each
    class of a rating, and otherwise one.
    """
    # The column of zeros lets a model with no blocks fit its intercept.
    blocks = [*blocks, np.zeros((len(sample), 1))]
    ends = np.cumsum([block.shape[1] for block in blocks])
    if wide := ends[-1] > 250:  # text with hundreds of levels
        X = sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    else:
        X = np.hstack([b if isinstance(b, np.ndarray) else b.toarray() for b in blocks])
    if sample.kind == "continuous":
        model = Ridge()
    else:
        direct = sample.kind == "binary" and not wide
        solver = "newton-cholesky" if direct else "newton-cg"
        model = LogisticRegression(solver=solver, tol=1e-6)
    # The weights sum to the effective sample size. Lighter rows make the default
    # penalty of 1 heavier, whose own option differs between versions of scikit-learn.
    weights = sample.weights * sample.weights.sum() / (sample.weights @ sample.weights)
    model.fit(X, sample.y, sample_weight=weights / penalty)
    coefficients = np.split(np.atleast_2d(model.coef_).T, ends)[: len(blocks) - 1]
    return coefficients, np.atleast_1d(model.intercept_)


def to_prediction(total: np.ndarray, kind: TargetKind) -> np.ndarray:
    """The chance of default, the chance of each class, or the predicted value."""
    if kind == "multiclass":
        return softmax(total, axis=1)
    return expit(total[:, 0]) if kind == "binary" else total[:, 0]


def shift_to_mean(log_odds: np.ndarray, sample: Sample) -> float:
    """What to add to the log-odds so that they predict the sample's default rate."""

    def excess(shift: float) -> float:
        return np.average(expit(log_odds + shift), weights=sample.weights) - sample.mean

    return brentq(excess, -50, 50)


@dataclass(frozen=True)
class Scorecard:
    """An additive model: logistic for classes, linear for a quantity.

    `tables[name]` has a row for each label of the term: what it adds to the
    log-odds, or to the predicted value, beyond what it adds for the average loan.
    `shares[name]` is the share of the fitting rows at each label.

    Examples
    --------
    >>> table = pd.DataFrame({"home": ["own", "rent"] * 500})
    >>> scorecard = Scorecard.fit(table, np.tile([0, 1, 0, 0], 250), "binary")
    >>> scorecard.predict(table[:2]).round(1)
    array([0. , 0.5])
    """

    terms: dict[str, Term]
    tables: dict[str, np.ndarray]
    shares: dict[str, np.ndarray]
    intercept: np.ndarray
    kind: TargetKind

    @classmethod
    def fit(cls, table: pd.DataFrame, y: np.ndarray, kind: TargetKind) -> "Scorecard":
        """Fit on every column of `table`. Classes are numbered from 0."""
        require_same_rows(table=table, y=y)
        return cls.fit_sample(Sample.of(plain_frame(table), y, kind))

    @classmethod
    def fit_sample(cls, sample: Sample, straight: bool = False) -> "Scorecard":
        """Fit with the sample's time held equal, then score as for an average time."""
        terms = {name: fit_term(sample.X[name], straight) for name in sample.X}
        blocks = [term.inputs(sample.X[name]) for name, term in terms.items()]
        blocks += time_inputs(sample)
        coefficients, intercept = fit_additive(blocks, sample, PENALTY)
        means = [
            np.average(block @ each, axis=0, weights=sample.weights)
            for block, each in zip(blocks, coefficients)
        ]
        tables, shares = {}, {}
        for (name, term), each, mean in zip(terms.items(), coefficients, means):
            places = term.places(sample.X[name])
            counts = np.bincount(places, sample.weights, len(term.labels))
            tables[name] = term.steps @ each - mean
            shares[name] = counts / counts.sum()
        return cls(terms, tables, shares, sum(means, intercept), sample.kind)

    def calibrated(self, sample: Sample) -> "Scorecard":
        """The same points, from a base that gives the sample's default rate."""
        if self.kind != "binary":
            return self
        shift = shift_to_mean(self.total(sample.X)[:, 0], sample)
        return replace(self, intercept=self.intercept + shift)

    def points(self, name: str, table: pd.DataFrame) -> np.ndarray:
        """What one term adds in each row. A value that it never saw adds nothing."""
        term = self.terms[name]
        points = term.points(table[name], self.tables[name])
        points[term.unseen(table[name])] = 0
        return points

    def total(self, table: pd.DataFrame) -> np.ndarray:
        base = np.tile(self.intercept, (len(table), 1))
        return sum((self.points(name, table) for name in self.terms), base)

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """The chance of default, the chance of each class, or the predicted value."""
        return to_prediction(self.total(plain_frame(table)), self.kind)


def time_inputs(sample: Sample) -> list[np.ndarray]:
    """Curves in the vintage and the age. They are scaled up to escape the penalty."""
    return [10 * fit_term(column).inputs(column) for _, column in sample.time.items()]
