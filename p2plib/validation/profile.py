"""One factor, bin by bin: its outcome, weight of evidence and drift."""

from typing import Any

import numpy as np
import pandas as pd

from p2plib.binning import Bins, in_digits
from p2plib.validation.measures import Estimate
from p2plib.validation.sample import Sample


def _value_in_words(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value.date())
    if isinstance(value, bool | np.bool_ | pd.Timedelta):
        return str(value)
    may_be_a_year = value in range(1900, 2100)
    return f"{value:.0f}" if may_be_a_year else in_digits(value, 4)


def bin_labels(bins: Bins, column: pd.Series) -> list[str]:
    """Name each bin of a number by the values that it holds."""
    labels = bins.labels
    if bins.edges is None:
        return labels
    last = len(bins.edges)
    ranges = column.groupby(bins.assign(column)).agg(["min", "max"])
    for place, *ends in ranges.loc[:last].itertuples():
        low, high = map(_value_in_words, ends)
        if low == high:
            labels[place] = low
        elif place == 0 and last > 0:
            labels[place] = f"up to {high}"
        elif place == last and last > 0:
            labels[place] = f"{low} and over"
        else:
            labels[place] = f"{low} to {high}"
    return labels


def group_means(places: np.ndarray, sample: Sample) -> pd.DataFrame:
    """The `loans` in each place, and their `mean` outcome from `low` to `high`."""
    from statsmodels.stats.proportion import proportion_confint  # slow to import

    table = {}
    for place in np.unique(places):
        rows = places == place
        y, weights = sample.y[rows], sample.weights[rows]
        exposure = np.mean(weights * sample.exposure[rows])
        mean = np.mean(weights * y) / exposure
        influence = weights * (y - mean * sample.exposure[rows]) / exposure
        estimate = Estimate(mean, influence).clustered(sample.groups[rows])
        interval = estimate.interval
        if sample.kind == "binary":
            # Wilson's interval, for as many independent loans as these are worth.
            worth = len(estimate.influence)
            if 0 < mean < 1 and estimate.error > 0:
                worth = mean * (1 - mean) / estimate.error**2
            interval = proportion_confint(min(mean, 1) * worth, worth, method="wilson")
        table[place] = [rows.sum(), mean, *interval]
    columns = ["loans", "mean", "low", "high"]
    return pd.DataFrame.from_dict(table, "index", columns=columns)


def _shares(counts: Any) -> Any:
    # Half a loan is added to every count, so that an empty bin has a finite logarithm.
    return (counts + 0.5) / (counts + 0.5).sum()


def divergence_parts(first: Any, second: Any) -> Any:
    """Each bin's part of the symmetric Kullback-Leibler divergence of two counts.

    Between good and bad loans it is the information value (15.2), and between two
    samples it is the population stability index (15.4).
    """
    return (_shares(first) - _shares(second)) * np.log(_shares(first) / _shares(second))


def bin_table(
    selection_bins: np.ndarray, test_bins: np.ndarray, test: Sample
) -> pd.DataFrame:
    """A row for each bin in use. `iv` and `psi` are its parts of the factor's total."""
    before = pd.Series(selection_bins).value_counts().rename("selection_loans")
    table = pd.concat([before, group_means(test_bins, test)], axis=1).sort_index()
    counts = ["selection_loans", "loans"]
    table[counts] = table[counts].fillna(0).astype(int)
    if test.kind == "binary":
        weights = pd.Series(test.relative_weights)
        bad = (weights * test.y).groupby(test_bins).sum()
        good = weights.groupby(test_bins).sum() - bad
        table["woe"] = np.log(_shares(good) / _shares(bad))
        table["iv"] = divergence_parts(good, bad)
    table["psi"] = divergence_parts(table["loans"], table["selection_loans"])
    return table
