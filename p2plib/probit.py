"""Probit regression (chapter 9), on statsmodels: effects, and one test a column."""

import warnings
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, log_ndtr, ndtr, ndtri
from scipy.stats import norm

from p2plib.columns import as_frame, require_same_rows
from p2plib.encode import Design, encode_binary
from p2plib.errors import InputError

SIGNIFICANCE = 0.01
# A term is collinear when earlier terms leave less than this share of it unexplained.
COLLINEAR = 1e-9
# Under separation each term gets one imaginary row of each class, at this value.
# That is close to a normal prior on its coefficient, with standard deviation 2.2.
PSEUDO_ROW = 0.4


@dataclass(frozen=True)
class Probit:
    """A fitted probit model.

    Attributes
    ----------
    terms : DataFrame
        A row for each number and each level, with its `column`, `coefficient`,
        `std_error` and `p_value`. `effect`, from `effect_low` to `effect_high`, is
        the average change in probability. For a number, it and the coefficient are
        per standard deviation, which is `unit`. A level is compared with the
        commonest level, and a missing number with the mean.
    tests : DataFrame
        A row for each column: the Wald `statistic` of all its terms together, `df`,
        `p_value`, and a `note` that names separation, collinearity or constancy.
        A column that separates the classes gets a likelihood-ratio test instead,
        and one that is left with no term has a p-value of 1.
    """

    terms: pd.DataFrame
    tests: pd.DataFrame
    design: Design
    intercept: float
    coefficients: np.ndarray
    n_rows: int
    log_likelihood: float

    def significant(self, alpha: float = SIGNIFICANCE) -> tuple[str, ...]:
        """The columns whose joint test has a p-value below `alpha`."""
        if not 0 < alpha <= 1:
            raise InputError(f"{alpha} is not a significance level. Try 0.01.")
        return tuple(self.tests.index[self.tests["p_value"] < alpha])

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """The probability of class 1. `table` must hold the controls too."""
        return ndtr(self.intercept + self.design.transform(table) @ self.coefficients)

    def summary(self) -> Any:
        """The fit as statsmodels prints one, with each number in its own units."""
        from statsmodels.iolib.summary2 import Summary  # slow to import

        terms, summary = self.terms, Summary()
        coef = terms["coefficient"] / terms["unit"]
        error = terms["std_error"] / terms["unit"]
        table = {"coef": coef, "std err": error, "z": coef / error}
        table |= {"P>|z|": terms["p_value"], "dy/dx": terms["effect"] / terms["unit"]}
        fit = f"{self.log_likelihood:.1f}"
        summary.add_title("Probit regression")
        summary.add_dict({"Observations:": str(self.n_rows), "Log-likelihood:": fit})
        for part in (pd.DataFrame(table), self.tests.drop(columns="note")):
            if len(part):
                summary.add_df(part.map("{:.4g}".format))
        for name, note in self.tests["note"][self.tests["note"] != ""].items():
            summary.add_text(f"{name}: {note}")
        return summary


def fit_probit(
    table: pd.DataFrame,
    y: ArrayLike,
    controls: pd.DataFrame | None = None,
    level: float = 0.95,
) -> Probit:
    """Fit a probit model to the columns of a table.

    Of collinear terms, the first stays. If the classes are separated, so that no
    finite estimate exists, a weak prior keeps the estimates finite. `Probit.tests`
    notes both.

    Parameters
    ----------
    table : DataFrame
        Numbers, text and missing values, which `p2plib.encode.Design` encodes.
    y : array of shape (n_rows,)
        Two classes. The later in sorted order is class 1.
    controls : DataFrame, optional
        Columns that are in the model, but are neither tested nor reported.
    level : float
        The confidence level of the effects' intervals.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> table = pd.DataFrame(rng.normal(size=(2000, 2)), columns=["rate", "noise"])
    >>> fit_probit(table, table["rate"] + rng.normal(size=2000) > 1).significant()
    ('rate',)
    """
    require_same_rows(table=table, y=y, controls=controls)
    table = as_frame(table)
    outcome = encode_binary(y, table)
    if not 0 < level < 1:
        raise InputError(f"level={level} is not a coverage. Give one such as 0.95.")
    whole = table
    if controls is not None:
        whole = pd.concat([as_frame(controls).set_axis(table.index), table], axis=1)
    design = Design.fit(whole)
    matrix = np.ones((len(whole), 1 + len(design.names)), order="F")
    matrix[:, 1:] = design.transform(whole)
    kept = independent_terms(matrix)
    matrix = matrix if kept.all() else matrix[:, kept]
    place = np.cumsum(kept) - 1  # each term's place among those kept
    groups = {name: place[at + 1][kept[at + 1]] for name, at in design.groups.items()}

    separating = [n for n, at in groups.items() if _separates(matrix[:, at], outcome)]
    fit = None if separating else _maximise(matrix, outcome)
    if fit is None:
        separating = separating or list(groups)
        fit = _maximise_with_prior(matrix, outcome)
    beta, covariance = fit.params, fit.normalized_cov_params
    log_likelihood = _log_likelihood(matrix, outcome, beta)

    fitted = list(compress([(None, "intercept", 1.0), *design.terms], kept))
    terms, tests = {}, {}
    for name in table.columns:
        at = groups[name]
        if name in separating:  # which fools Wald's test, but not the likelihood ratio
            rest = np.delete(matrix, at, axis=1)
            reduced = _maximise_with_prior(rest, outcome).params
            lost = log_likelihood - _log_likelihood(rest, outcome, reduced)
            statistic = max(0.0, 2 * lost)
        else:  # (9.10)
            statistic = beta[at] @ np.linalg.solve(covariance[np.ix_(at, at)], beta[at])
        note = _note(len(design.codings[name].units), len(at), name in separating)
        p_value = chdtrc(len(at), statistic) if len(at) else 1.0
        tests[name] = (statistic, len(at), p_value, note)
        for term in at:
            _, label, unit = fitted[term]
            if label == str(name):  # a number, not an indicator
                effect, gradient = _number_effect(matrix, beta, term)
            else:
                changes, gradient = level_effect(matrix, beta, term, at)
                effect = changes.mean()
            # The delta method.
            margin = ndtri(0.5 + level / 2) * np.sqrt(gradient @ covariance @ gradient)
            error = np.sqrt(covariance[term, term])
            p_value = 2 * ndtr(-abs(beta[term]) / error)
            effects = effect, effect - margin, effect + margin
            terms[label] = (name, beta[term], error, p_value, *effects, unit)
    coefficients = np.where(kept, beta[place], 0.0)
    fields = ["column", "coefficient", "std_error", "p_value"]
    fields += ["effect", "effect_low", "effect_high", "unit"]
    return Probit(
        pd.DataFrame.from_dict(terms, "index", columns=fields),
        pd.DataFrame.from_dict(
            tests, "index", columns=["statistic", "df", "p_value", "note"]
        ),
        design,
        intercept=coefficients[0],
        coefficients=coefficients[1:],
        n_rows=len(table),
        log_likelihood=log_likelihood,
    )


def independent_terms(matrix: np.ndarray) -> np.ndarray:
    """Which terms are not linear combinations of earlier ones."""
    gram = matrix.T @ matrix
    floors = COLLINEAR * gram.diagonal()
    kept = np.zeros(len(gram), bool)
    for term, floor in enumerate(floors):
        if gram[term, term] > floor:
            kept[term] = True
            gram -= np.outer(gram[term], gram[term] / gram[term, term])
    return kept


def _separates(block: np.ndarray, outcome: np.ndarray) -> bool:
    """Whether a threshold on one term, or on the reference level, splits classes."""
    for term in [*block.T, block.sum(axis=1)] if block.size else []:
        ones, zeros = term[outcome == 1], term[outcome == 0]
        if ones.max() <= zeros.min() or zeros.max() <= ones.min():
            return True
    return False


def _maximise_with_prior(matrix: np.ndarray, outcome: np.ndarray) -> Any:
    rows = PSEUDO_ROW * np.eye(matrix.shape[1])[1:]
    classes = np.repeat([0, 1], len(rows))
    fit = _maximise(np.r_[matrix, rows, rows], np.r_[outcome, classes])
    if fit is None:
        raise InputError("The probit fit does not converge. Give it fewer columns.")
    return fit


def _maximise(matrix: np.ndarray, outcome: np.ndarray) -> Any:
    """The statsmodels fit, or None if Newton's method does not settle."""
    from statsmodels.discrete.discrete_model import Probit as Model  # slow to import

    with warnings.catch_warnings():
        # What statsmodels would warn of is dealt with here, and told in the notes.
        warnings.simplefilter("ignore")
        model = Model(outcome, matrix, check_rank=False, hasconst=True)
        try:
            fit = model.fit(method="newton", disp=False)
        except np.linalg.LinAlgError:
            return None
    settled = fit.mle_retvals["converged"] and np.isfinite(fit.params).all()
    return fit if settled and fit.normalized_cov_params is not None else None


def _log_likelihood(matrix: np.ndarray, outcome: np.ndarray, beta: np.ndarray) -> float:
    return log_ndtr((2 * outcome - 1) * (matrix @ beta)).sum()  # (9.3)


def _number_effect(
    matrix: np.ndarray, beta: np.ndarray, term: int
) -> tuple[float, np.ndarray]:
    """A number's average marginal effect (9.9), and its gradient in beta."""
    index = matrix @ beta
    density = norm.pdf(index)
    gradient = -beta[term] * (index * density) @ matrix / len(matrix)
    gradient[term] += density.mean()
    return beta[term] * density.mean(), gradient


def level_effect(
    matrix: np.ndarray,
    beta: np.ndarray,
    term: int,
    siblings: np.ndarray,
    weights: np.ndarray | float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's change in probability from the reference level to that of `term`,
    and the gradient of their mean. `siblings` are all the terms of its column.
    """
    others = beta.copy()
    others[siblings] = 0
    before = matrix @ others
    after = before + beta[term]
    density = weights * norm.pdf(after)
    gradient = (density - weights * norm.pdf(before)) @ matrix / len(matrix)
    gradient[siblings] = 0
    gradient[term] = density.mean()
    return ndtr(after) - ndtr(before), gradient


def _note(n_terms: int, n_kept: int, separates: bool) -> str:
    notes = []
    if not n_terms:
        notes.append("constant, or no level is common enough to test")
    if n_kept < n_terms:
        left_out = f"{n_terms - n_kept} of {n_terms} terms left out"
        notes.append(f"collinear with earlier columns: {left_out}")
    if separates and n_kept:
        notes.append("separation: estimates are shrunk towards zero to stay finite")
    return "; ".join(notes)
