"""Some rows of a study, with all that is known of each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from p2plib.columns import TargetKind
from p2plib.sampling import subsample


@dataclass(frozen=True)
class Sample:
    """`y` is a quantity, or a class number from 0. Ratings are in order.

    Rows with one number in `groups` are one borrower's. `time` holds the vintage and
    the age, which are held equal but can never score a new loan. A row's expected `y`
    is its `exposure` times its rate at the horizon.
    """

    X: pd.DataFrame
    y: np.ndarray
    kind: TargetKind
    weights: np.ndarray
    groups: np.ndarray
    exposure: np.ndarray
    time: pd.DataFrame

    @classmethod
    def of(cls, X: pd.DataFrame, y: np.ndarray, kind: TargetKind) -> "Sample":
        """Rows that are finished, alike and independent."""
        ones = np.ones(len(y))
        return cls(X, y, kind, ones, np.arange(len(y)), ones, X[[]])

    def __len__(self) -> int:
        return len(self.y)

    @property
    def mean(self) -> float:
        """The rate at the horizon, or the mean of another target."""
        return float(self.weights @ self.y / (self.weights @ self.exposure))

    @property
    def relative_weights(self) -> np.ndarray:
        return self.weights / self.weights.mean()

    def take(self, rows: np.ndarray) -> "Sample":
        X, time = (t.iloc[rows].reset_index(drop=True) for t in (self.X, self.time))
        weights, groups = self.weights[rows], self.groups[rows]
        exposure = self.exposure[rows]
        return Sample(X, self.y[rows], self.kind, weights, groups, exposure, time)

    def columns(self, names: list[str]) -> "Sample":
        return replace(self, X=self.X[names])

    def at_most(self, n_rows: int, random_state: int) -> "Sample":
        """A random part with each class in proportion."""
        if len(self) <= n_rows:
            return self
        strata = np.zeros(len(self), int) if self.kind == "continuous" else self.y
        return self.take(subsample(strata, n_rows, random_state))

    def as_quantity(self, scale: np.ndarray) -> "Sample":
        """A rating as the number that `scale` gives each class. Others stay as is."""
        if self.kind != "multiclass":
            return self
        return replace(self, y=scale[self.y], kind="continuous")
