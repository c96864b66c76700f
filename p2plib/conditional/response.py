"""The target of some rows, weighted, standardised and with the controls taken out."""

import numpy as np
import pandas as pd
from scipy.linalg.blas import sgemm
from scipy.sparse import csr_array
from scipy.special import ndtri

from p2plib.binning import mid_ranks
from p2plib.columns import TargetKind

# The least variance that we assume, of a rare class or of what a model leaves.
# Dividing by less would let a handful of rows decide.
MIN_VARIANCE = 0.02


class Response:
    """What the columns must explain.

    Every function of the rows is multiplied by `roots`, the square roots of the
    weights, so that weighted least squares needs only plain sums of products.

    Attributes
    ----------
    values : ndarray of shape (n_dimensions, n_rows)
        The target, times `roots`. Classes have one dimension fewer than their number.
    n_effective : float
        The effective sample size n, which is the sum of the weights.
    design_effect : float
        How many times more the rows would be worth if each were its own group.
    skewness : float
        The size of the target's third moment.
    """

    def __init__(
        self,
        target: np.ndarray,
        kind: TargetKind,
        weights: np.ndarray,
        groups: np.ndarray | None,
        controls: np.ndarray,
    ) -> None:
        self.groups = groups
        target = pd.factorize(target, sort=True)[0]
        if kind == "binary":
            # Half-way to balanced classes, since AUC ignores how rare defaults are.
            weights = weights / np.sqrt(np.bincount(target, weights))[target]
        weights = weights / weights.sum()
        values = _class_scores(np.bincount(target, weights), kind).take(target, axis=1)
        if kind == "binary" and len(controls):
            values, weights = _working_response(target, weights, controls)

        roots = np.sqrt(weights)
        self.controls = _orthonormal(controls, roots)
        values = (values * roots).astype(np.float32, order="C")
        self.adjust(values)
        values /= np.sqrt(max((values**2).sum(axis=1).max(), MIN_VARIANCE))
        # A mean of equal, independent rows has a variance of one over their number.
        by_row, by_group = (
            max(float((part**2).sum()) / len(values), 1 / len(target))
            for part in (values * roots, self.by_group(values * roots))
        )
        self.n_effective = 1 / max(by_row, by_group)
        self.design_effect = 1 / by_row / self.n_effective
        self.roots = (roots * self.n_effective**0.5).astype(np.float32)
        self.values = values * self.n_effective**0.5
        self.skewness = abs(float((values[-1] ** 2 * values[-1] / roots).sum()))

    def noise(self, residuals: np.ndarray) -> float:
        """The variance of a residual, if all rows were equally noisy and unrelated."""
        spare = max(1 - len(self.controls) / len(self.roots), MIN_VARIANCE)
        variance = (residuals**2).sum() / len(residuals) / self.n_effective
        return float(max(variance, MIN_VARIANCE) / spare / self.design_effect)

    def adjust(self, functions: np.ndarray) -> np.ndarray:
        """Subtract, in place, each function's mean and its fit on the controls (12.11).

        Returns the coefficients of that fit, without those of the mean.
        """
        coefficients = functions @ self.controls.T
        # This is `functions -= coefficients @ self.controls`, without a copy.
        columns = functions.T
        columns[:] = sgemm(
            -1, self.controls.T, coefficients.T, 1, columns, overwrite_c=1
        )
        return coefficients[:, 1:]

    def by_group(self, values: np.ndarray) -> np.ndarray:
        """Sum each line of `values` within each group of rows."""
        if self.groups is None:
            return values
        rows = np.arange(len(self.groups) + 1)
        members = csr_array((np.ones(len(self.groups)), self.groups, rows))
        return values @ members


def _class_scores(shares: np.ndarray, kind: TargetKind) -> np.ndarray:
    """Normal scores for a quantity, and uncorrelated contrasts for classes."""
    if kind == "multiclass":
        variances, axes = np.linalg.eigh(np.diag(shares) - np.outer(shares, shares))
        return (axes / np.sqrt(variances.clip(MIN_VARIANCE))).T[1:]
    return ndtri(mid_ranks(shares).clip(1e-9, 1 - 1e-9))[None]


def _working_response(
    target: np.ndarray, weights: np.ndarray, controls: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The response and weights of a Newton step of logistic regression.

    It starts from the controls' own fit. Effects are then in log odds, and so do not
    seem to fade among young loans, which have had little time to default.
    """
    roots = np.sqrt(weights)
    basis = _orthonormal(controls, roots)
    chance = basis @ (target * roots).astype(np.float32) @ basis / roots
    variance = np.maximum(chance * (1 - chance), MIN_VARIANCE)
    weights = weights * variance
    return ((target - chance) / variance)[None], weights / weights.sum()


def _orthonormal(controls: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the weighted constant, first, and of the controls."""
    constant = roots.astype(np.float32)
    centred = controls * constant
    centred -= np.outer(centred @ constant, constant)
    sizes, axes = np.linalg.eigh(centred @ centred.T)
    # Controls overlap. A direction that holds under half a row is rounding error.
    real = sizes > 0.5 / len(roots)
    return np.vstack([constant, (axes[:, real] / np.sqrt(sizes[real])).T @ centred])
