"""Regression on statsmodels, with errors that respect weights and borrowers."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from p2plib.codes import split_codes
from p2plib.columns import is_text, to_numbers
from p2plib.encode import Design
from p2plib.probit import independent_terms
from p2plib.validation.measures import Estimate
from p2plib.validation.sample import Sample
from p2plib.validation.scorecard import time_inputs


@dataclass(frozen=True)
class Regression:
    """Coefficients of the `kept` inputs, and each row's influence on each of them."""

    kept: np.ndarray
    coefficients: np.ndarray
    influence: np.ndarray


def regress(inputs: np.ndarray, sample: Sample, link: str) -> Regression | None:
    """Fit with the "Identity", "Logit" or "Probit" link, or fail to converge."""
    from statsmodels.genmod import families  # slow to import
    from statsmodels.genmod.generalized_linear_model import GLM

    kept = independent_terms(inputs)
    family = families.Gaussian if link == "Identity" else families.Binomial
    model = GLM(
        sample.y,
        inputs[:, kept],
        family(getattr(families.links, link)()),
        var_weights=sample.relative_weights,
        hasconst=True,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # we look at the outcome of the fit instead
        fit = model.fit(maxiter=30, tol=1e-6, scale=1.0, wls_method="qr")
        information = -model.hessian(fit.params, scale=1.0, observed=False)
        scores = model.score_obs(fit.params, scale=1.0)
    n_groups = len(np.unique(sample.groups))
    if not np.isfinite(information).all() or n_groups <= kept.sum():
        return None
    # The sandwich: a row's influence is its score over the mean information. The
    # last factor makes up for the residuals that the fit has absorbed.
    influence = len(sample) * scores @ np.linalg.pinv(information, hermitian=True)
    influence *= np.sqrt(n_groups / (n_groups - kept.sum()))
    return Regression(kept, fit.params, influence)


def coefficient_table(sample: Sample) -> pd.DataFrame:
    """One regression on every column, in the column's own unit, with time held equal.

    It is logistic for good and bad loans. A level is compared with the commonest
    level. A special code counts as missing, and extreme numbers are clipped.
    """
    X = sample.X.copy()
    for name in (name for name in X if not is_text(X[name])):
        X[name], _ = split_codes(to_numbers(X[name]))
    design = Design.fit(X)
    held = [np.ones((len(X), 1)), *time_inputs(sample)]
    inputs = np.hstack([*held, design.transform(X)])
    fit = regress(inputs, sample, "Logit" if sample.kind == "binary" else "Identity")
    rows, n_held = [], inputs.shape[1] - len(design.names)
    for place, (name, term, unit) in enumerate(design.terms, n_held):
        if fit and fit.kept[place]:
            j = fit.kept[:place].sum()
            slope = Estimate(fit.coefficients[j] / unit, fit.influence[:, j] / unit)
            slope = slope.clustered(sample.groups)
            rows.append((name, term, slope.value, slope.error, *slope.interval))
    columns = ["factor", "term", "coefficient", "std_error", "low", "high"]
    return pd.DataFrame(rows, columns=columns)
