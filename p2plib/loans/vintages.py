"""How default builds up with a loan's age, when young loans are censored.

Each curve holds, for months 0, 1, 2 and so on, the share of loans that have
defaulted by that age: the cumulative incidence of default.
"""

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from p2plib.binning import MIN_LEVEL_ROWS
from p2plib.columns import require_same_rows
from p2plib.loans.calendar import Calendar


def incidence(
    age: np.ndarray, default_age: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The product-limit estimate of the share of loans that default by each month.

    A repaid loan stays in the count for as long as it could have been watched, since
    it is known not to have defaulted. So no dates of repayment are needed.

    Parameters
    ----------
    age : array of shape (n_loans,)
        The months from each loan's issue to the day of the export.
    default_age : array of shape (n_loans,)
        The months from issue to default, or infinity.
    weights : array of shape (n_loans,), optional
        Sampling weights.

    Examples
    --------
    >>> incidence(np.array([1, 2, 2, 2]), np.array([np.inf, 1, 2, np.inf]))
    array([0.   , 0.25 , 0.625])
    """
    require_same_rows(age=age, default_age=default_age, weights=weights)
    watched, default_month = np.floor(age), np.ceil(default_age).clip(1)
    last_month = np.minimum(watched, default_month).astype(int)
    weights = np.ones(len(age)) if weights is None else weights
    n_months = int(watched.max()) + 1
    leaving = np.bincount(last_month, weights, n_months)
    defaults = np.bincount(last_month, weights * (default_month <= watched), n_months)
    at_risk = leaving[::-1].cumsum()[::-1]
    hazard = np.divide(defaults, at_risk, out=np.zeros(n_months), where=at_risk > 0)
    return 1 - np.cumprod(1 - hazard)  # (16.2), with the hazard of (16.3)


def incidence_from_status(
    age: np.ndarray, bad: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The same curve with no default dates (current status data).

    The loans of each age show one point of it. We fit those by least squares with a
    line that never falls and may bend every quarter. A penalty on the bends smooths
    it, the more so at high ages, where curves are flat and loans are few.
    """
    month, weights = np.rint(age).astype(int), weights / weights.mean()
    loans, defaults = np.bincount(month, weights), np.bincount(month, weights * bad)
    months = np.arange(len(loans))
    knots = months[::3]
    ramps = ((months[:, None] - knots) / 3).clip(0, 1)
    bends = np.diff(np.eye(len(knots)), axis=0) * knots[1:, None] / 24
    root, stiffness = np.sqrt(loans), np.sqrt(min(len(age), 15_000) / 3)
    rises, _ = nnls(
        np.vstack([ramps * root[:, None], stiffness * bends]),
        np.r_[defaults / np.where(loans, root, 1), np.zeros(len(bends))],
    )
    return ramps @ rises


def vintage_table(
    calendar: Calendar | None, used: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    """Each vintage's default rate by age or, with no default dates, to this day."""
    columns = ["vintage", "loans", "months", "default_rate"]
    if calendar is None:
        return pd.DataFrame(columns=columns)
    places, months = np.flatnonzero(used), np.ptp(calendar.age[used])
    period = "Y" if months > 30 else "Q" if months > 9 else "M"
    vintages, records = calendar.issued.iloc[places].dt.to_period(period), []
    for vintage, members in sorted(vintages.groupby(vintages).indices.items()):
        rows, dated = places[members], calendar.default_age
        if len(rows) < MIN_LEVEL_ROWS:
            continue
        age = calendar.age[rows]
        rates = {round(age.mean()): np.average(y[rows], weights=weights[rows])}
        if dated is not None:
            # Beyond the vintage's median age, few of its loans hold the curve up.
            last = min(np.median(age), dated[np.isfinite(dated)].max() + 1)
            curve = incidence(age, dated[rows], weights[rows])
            rates = dict(enumerate(curve[: int(last) + 1]))
        records += [(str(vintage), len(rows), *point) for point in rates.items()]
    return pd.DataFrame(records, columns=columns)
