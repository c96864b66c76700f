"""Each factor's effect: its highest group of loans against its lowest.

The selection rows name the two groups, and the test rows measure the gap between
them. One contrast suits text, gaps and U shapes alike, where a slope would not.
"""

import numpy as np
import pandas as pd
from scipy.linalg import orth
from statsmodels.regression.linear_model import OLS

from p2plib.probit import fit_probit
from p2plib.validation.profile import bin_labels, bin_table, report_bins
from p2plib.validation.sample import Sample
from p2plib.validation.scorecard import Scorecard

# A bin can stand for a factor if it has this share of the loans, or this many.
GROUP_SHARE, GROUP_ROWS = 0.04, 500
MIN_TEST_ROWS_IN_GROUP = 5
MAX_EFFECT_ROWS = 100_000
# A shape is a trend if its two ends account for this much of its range.
TREND = 0.75
NOT_ESTIMATED = {"effect": np.nan, "low": np.nan, "high": np.nan}

FACTOR_COLUMNS = [
    *("shape", "lowest", "highest", "mean_lowest", "mean_highest"),
    *("effect", "low", "high", "iv", "psi", "vif", "fallbacks"),
]


def describe_factors(
    scorecard: Scorecard, selection: Sample, test: Sample, random_state: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each factor, and a row for each bin of each factor."""
    part = selection.at_most(MAX_EFFECT_ROWS, random_state)
    if scorecard.kind != test.kind:  # the effect on a rating is a change in its mean
        scorecard = Scorecard.fit(part.X, part.y, test.kind)
    is_share = test.kind == "binary"
    fitted = test.at_most(MAX_EFFECT_ROWS, random_state)
    points = {name: scorecard.points(name, fitted.X)[:, 0] for name in scorecard.terms}
    rows, tables = {}, {}
    for name, term in scorecard.terms.items():
        bins = report_bins(selection.X[name], len(test))
        labels = bin_labels(bins, pd.concat([selection.X[name], test.X[name]]))
        places = bins.assign(part.X[name])
        own_points = scorecard.points(name, part.X)[:, 0]
        means = pd.Series(own_points).groupby(places).mean()[_large_bins(places)]
        two_values = not term.levels and len(term.values) <= 2
        shape, lowest, highest = _shape(
            means.round(10), len(labels) - 1, not (term.levels or two_values)
        )

        table = bin_table(
            bins.assign(selection.X[name]), bins.assign(test.X[name]), test.y, is_share
        )
        others = {key: value for key, value in points.items() if key != name}
        groups = bins.assign(fitted.X[name])
        rows[name] = {
            "shape": shape,
            "lowest": labels[lowest],
            "highest": labels[highest],
            "mean_lowest": table["mean"][lowest],
            "mean_highest": table["mean"][highest],
            **_contrast(
                groups == lowest,
                (groups == highest) & (highest != lowest),
                pd.DataFrame(others, index=range(len(fitted))),
                fitted.y,
                is_share,
            ),
            "iv": table["iv"].sum() if is_share else np.nan,
            "psi": table["psi"].sum(),
            "fallbacks": int(term.unseen(test.X[name]).sum()),
        }
        tables[name] = table.rename(index=dict(enumerate(labels)))
    factors = pd.DataFrame(list(rows.values()), list(rows), FACTOR_COLUMNS)
    factors["vif"] = _variance_inflation(scorecard, fitted)
    if not tables:
        empty = pd.MultiIndex.from_tuples([], names=["factor", "bin"])
        return factors.rename_axis("factor"), pd.DataFrame(index=empty)
    return factors.rename_axis("factor"), pd.concat(tables, names=["factor", "bin"])


def _large_bins(places: np.ndarray) -> np.ndarray:
    """The bins with enough loans, and in any case the two largest."""
    counts = np.bincount(places)
    second_largest = np.sort(counts[counts > 0])[-2:][0]
    enough = min(GROUP_SHARE * len(places), GROUP_ROWS, second_largest)
    return np.flatnonzero(counts >= enough)


def _shape(points: pd.Series, missing: int, ordered: bool) -> tuple[str, int, int]:
    """A word for how the points run across the bins, and the bins to compare."""
    lowest, highest = points.sort_values(kind="stable").index[[0, -1]]
    known = points.drop(missing, errors="ignore")
    if lowest == highest:
        return "flat", lowest, highest
    spread = known.max() - known.min()
    if spread < (points[highest] - points[lowest]) / 2:
        return "gap raises" if highest == missing else "gap lowers", lowest, highest
    if not ordered:
        return "gap raises" if highest == missing else "levels", lowest, highest
    ends = known.iloc[[0, -1]]
    climb = ends.iloc[1] - ends.iloc[0]
    if abs(climb) < TREND * spread:
        return "valley" if ends.mean() > known.mean() else "hump", lowest, highest
    # A trend is measured from end to end, or to the gaps if they lie further out.
    outer = points[points.index.isin([*ends.index, missing])]
    return "rises" if climb > 0 else "falls", outer.idxmin(), outer.idxmax()


def _contrast(
    lowest: np.ndarray,
    highest: np.ndarray,
    others: pd.DataFrame,
    y: np.ndarray,
    is_share: bool,
) -> dict[str, float]:
    """The gap between two groups with the other factors' points held equal."""
    rows = lowest | highest
    smaller = min(lowest.sum(), highest.sum())
    if smaller < MIN_TEST_ROWS_IN_GROUP or np.ptp(y[rows]) == 0:
        return NOT_ESTIMATED
    y, highest, others = y[rows], highest[rows], others[rows].add_prefix("points of ")
    if rows.sum() <= others.shape[1] + 2 * MIN_TEST_ROWS_IN_GROUP:
        return NOT_ESTIMATED
    if not is_share:
        # An orthonormal basis lets the other factors be copies of each other.
        controls = orth(np.column_stack([np.ones(len(y)), others / y.std()]))
        inputs = np.column_stack([highest, controls])
        if np.linalg.matrix_rank(inputs) < inputs.shape[1]:
            return NOT_ESTIMATED
        line = OLS(y, inputs).fit(cov_type="HC1")
        return dict(zip(NOT_ESTIMATED, [line.params[0], *line.conf_int()[0]]))
    group = pd.DataFrame({"group": np.where(highest, "highest", "lowest")})
    terms = fit_probit(group, y, controls=others.reset_index(drop=True)).terms
    terms = terms[["effect", "effect_low", "effect_high"]]
    if "group = highest" in terms.index:
        return dict(zip(NOT_ESTIMATED, terms.loc["group = highest"]))
    if "group = lowest" in terms.index:
        return dict(zip(["effect", "high", "low"], -terms.loc["group = lowest"]))
    return NOT_ESTIMATED


def _variance_inflation(scorecard: Scorecard, sample: Sample) -> np.ndarray:
    """1 / (1 - R²) of each factor on the others.

    A number stands as its percentile, and a level of text as its mean outcome.
    """
    coded = np.empty((len(sample), len(scorecard.terms)))
    for place, (name, term) in enumerate(scorecard.terms.items()):
        if term.levels:
            levels = term.levels.assign(sample.X[name])
            coded[:, place] = pd.Series(sample.y).groupby(levels).transform("mean")
        else:
            coded[:, place] = term.percentiles(sample.X[name])
    coded -= coded.mean(axis=0)
    lengths = np.linalg.norm(coded, axis=0)
    coded /= np.where(lengths > 1e-9, lengths, np.inf)
    correlations = coded.T @ coded
    np.fill_diagonal(correlations, 1 + 1e-9)  # exact copies get a huge, finite VIF
    return np.diag(np.linalg.inv(correlations))
