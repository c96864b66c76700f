"""Each factor's effect: its highest group of loans against its lowest.

The selection rows name the two groups, and the test rows measure the difference
between them. One contrast suits text, missing values and U shapes alike, where a
slope would not.
"""

import warnings

import numpy as np
import pandas as pd

from p2plib.binning import MAX_LEVELS, MIN_LEVEL_ROWS, Bins, bin_numbers, quantile_edges
from p2plib.columns import is_text
from p2plib.probit import level_effect
from p2plib.validation.measures import Estimate
from p2plib.validation.pairs import PairColumn
from p2plib.validation.profile import bin_labels, bin_table
from p2plib.validation.regression import regress
from p2plib.validation.sample import Sample
from p2plib.validation.scorecard import Scorecard, time_inputs
from p2plib.validation.terms import NumberTerm


def describe_terms(
    scorecard: Scorecard,
    names: list[str],
    pairs: list[PairColumn],
    selection: Sample,
    test: Sample,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each of the named terms, and a row for each of its bins."""
    points = {name: scorecard.points(name, test.X)[:, 0] for name in scorecard.terms}
    made = [pair.name for pair in pairs]
    inflation = _variance_inflation(test.X.drop(columns=made), points)
    rows, tables = {}, {}
    for name in names:
        term, before, after = scorecard.terms[name], selection.X[name], test.X[name]
        # The parts of a pair move together, so none is held equal to another.
        trios = [{pair.name, pair.first, pair.second} for pair in pairs]
        related = sorted({name}.union(*(trio for trio in trios if name in trio)))
        parts = [scorecard.points(part, selection.X)[:, 0] for part in related]
        own_points = np.sum(parts, axis=0)
        if len(term.labels) > MAX_LEVELS:
            before, after = _in_bands(before, after, own_points)
        # Tenths of a number, or fifths in a small study.
        n_bins = 10 if len(test) >= 3000 else 5
        bins = Bins.fit(before, n_bins, codes=getattr(term, "codes", ()))
        labels = bin_labels(bins, pd.concat([before, after]))
        places, groups = bins.assign(before), bins.assign(after)
        means = pd.Series(own_points).groupby(places).mean().round(10)
        means = means[_comparable_bins(places, len(labels) - 1, selection)]
        shape, lowest, highest = _shape(means, bins, term)

        others = [points[other] for other in points if other not in related]
        compared = np.flatnonzero(np.isin(groups, [lowest, highest]))
        effect = _contrast(
            groups[compared] == highest,
            [column[compared] for column in others],
            test.take(compared),
        )
        table = bin_table(places, groups, test)
        rows[name] = [
            *(shape, labels[lowest], labels[highest]),
            *table["mean"][[lowest, highest]],
            *((effect.value, *effect.interval) if effect else [np.nan] * 3),
            table["iv"].sum() if test.kind == "binary" else np.nan,
            table["psi"].sum(),
            inflation.get(name, np.nan),
            int(term.unseen(test.X[name]).sum()),
        ]
        tables[name] = table.rename(index=dict(enumerate(labels)))
    columns = ["shape", "lowest", "highest", "mean_lowest", "mean_highest"]
    columns += ["effect", "low", "high", "iv", "psi", "vif", "fallbacks"]
    effects = pd.DataFrame(list(rows.values()), list(rows), columns)
    if not tables:
        empty = pd.MultiIndex.from_tuples([], names=["factor", "bin"])
        return effects.rename_axis("factor"), pd.DataFrame(index=empty)
    return effects.rename_axis("factor"), pd.concat(tables, names=["factor", "bin"])


def _in_bands(
    before: pd.Series, after: pd.Series, points: np.ndarray
) -> tuple[pd.Series, pd.Series]:
    """Too many levels to list, put into five bands by their points."""
    bands = bin_numbers(points, quantile_edges(points, 5))
    names: dict[object, str] = {}
    for band, column in before.astype(object).groupby(bands):
        levels = column.value_counts().index
        for commonest in levels[:1]:
            label = f"band {band + 1}: {commonest} and {len(levels) - 1} more"
            names |= dict.fromkeys(levels, label)
    return before.astype(object).map(names), after.astype(object).map(names)


def _comparable_bins(places: np.ndarray, missing: int, sample: Sample) -> np.ndarray:
    """The bins with 4% of the loans or 500, and in any case the two largest."""
    counts = np.bincount(places, minlength=missing + 1)
    if sample.time.shape[1] and 0 < counts[missing] < len(places):
        # A field that began or ended in some year is missing by the calendar alone.
        vintage = sample.time.iloc[:, 0]
        periods = Bins.fit(vintage, 20).assign(vintage)
        is_missing = pd.Series(places == missing)
        if is_missing.groupby(periods).transform("mean").var() > is_missing.var() / 2:
            counts[missing] = 0
    second_largest = np.sort(counts[counts > 0])[-2:][0]
    return np.flatnonzero(counts >= min(0.04 * len(places), 500, second_largest))


def _shape(points: pd.Series, bins: Bins, term: object) -> tuple[str, int, int]:
    """A word for how the points run across the bins, and the two bins to compare."""
    lowest, highest = points.sort_values(kind="stable").index[[0, -1]]
    if lowest == highest:
        return "flat", lowest, highest
    missing = len(bins.labels) - 1
    amounts = points[points.index < missing - len(bins.codes)]
    spread = amounts.max() - amounts.min() if len(amounts) else 0
    if spread < (points[highest] - points[lowest]) / 3 and missing in (lowest, highest):
        shape = "missing raises" if highest == missing else "missing lowers"
        return shape, lowest, highest
    if not (isinstance(term, NumberTerm) and len(term.knots) > 1 and len(amounts) > 1):
        return "missing raises" if highest == missing else "levels", lowest, highest
    if term.limits == [0, 1] and len(term.knots) == 2:  # a flag
        return "levels", lowest, highest
    first, last = amounts.index[[0, -1]]
    climb = amounts[last] - amounts[first]
    # A trend is a shape whose two ends account for most of its range.
    if abs(climb) < 0.75 * spread:
        bowl = amounts[[first, last]].mean() > amounts.mean()
        return "valley" if bowl else "hump", amounts.idxmin(), amounts.idxmax()
    return ("rises", first, last) if climb > 0 else ("falls", last, first)


def _contrast(
    highest: np.ndarray, others: list[np.ndarray], sample: Sample
) -> Estimate | None:
    """The difference between two groups, with time and the others' points held equal.

    For good and bad loans it is a probit model's average marginal effect.
    """
    smaller = min(highest.sum(), (~highest).sum())
    if 2 * smaller < MIN_LEVEL_ROWS or np.ptp(sample.y) == 0:
        return None
    held = np.column_stack([np.ones(len(sample)), *others, *time_inputs(sample)])
    inputs = np.column_stack([held, highest])
    # The probit has no finite fit if one group has a single outcome, and its errors
    # are too small with few defaults for each input. Least squares serves then.
    fewest = min(np.bincount(2 * highest + (sample.y > 0), minlength=4))
    enough_defaults = sample.y.sum() > 5 * held.shape[1]
    probit = sample.kind == "binary" and fewest > 0 and enough_defaults
    fit = regress(inputs, sample, "Probit" if probit else "Identity")
    if fit is None or not fit.kept[-1] or len(sample) < MIN_LEVEL_ROWS + fit.kept.sum():
        return None
    effect, influence = fit.coefficients[-1], fit.influence[:, -1]
    if probit:
        weights, last = sample.relative_weights, np.array([-1])
        changes, gradient = level_effect(
            inputs[:, fit.kept], fit.coefficients, -1, last, weights
        )
        effect = np.mean(weights * changes)
        influence = fit.influence @ gradient + weights * (changes - effect)
    exposure = np.average(sample.exposure, weights=sample.weights)
    estimate = Estimate(effect / exposure, influence / exposure)
    estimate = estimate.clustered(sample.groups)
    says_nothing = sample.kind == "binary" and np.ptp(estimate.interval) > 1
    return None if says_nothing else estimate


def _variance_inflation(table: pd.DataFrame, points: dict[str, np.ndarray]) -> dict:
    """The VIF (15.3) of each column: of its rank or, for text, of its points."""
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    coded = {
        name: points[name] if is_text(column) else column.rank(pct=True).fillna(0.5)
        for name, column in table.items()
    }
    varying = [name for name, values in coded.items() if np.ptp(values) > 1e-9]
    matrix = np.column_stack([*(coded[name] for name in varying), np.ones(len(table))])
    factors = dict.fromkeys(coded, 1.0)
    with np.errstate(divide="ignore"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The design matrix")  # copies get a huge VIF
        for place, name in enumerate(varying):
            factors[name] = min(variance_inflation_factor(matrix[:5000], place), 1e9)
    return factors
