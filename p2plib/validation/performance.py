"""How well the factors predict the test rows, beside the natural rivals."""

from dataclasses import replace

import numpy as np
import pandas as pd

from p2plib.binning import Bins
from p2plib.validation.measures import MEASURES, Estimate
from p2plib.validation.profile import group_means
from p2plib.validation.sample import Sample
from p2plib.validation.scorecard import (
    Scorecard,
    fit_additive,
    time_inputs,
    to_prediction,
)

KEY_FACTORS, ALL_COLUMNS = "key factors", "all columns, boosted trees"
GRADE_ALONE = "grade alone"
BOOSTED_FACTORS, NO_FACTORS = "key factors, boosted trees", "no factors"


def _measure(name: str, predicted: np.ndarray, test: Sample) -> Estimate:
    if name == "brier":
        predicted = predicted * test.exposure
    estimate = MEASURES[test.kind][name](test.y, predicted, test.weights)
    return estimate.clustered(test.groups)


def compare_models(predictions: dict[str, np.ndarray], test: Sample) -> pd.DataFrame:
    """Each measure of each model, and its paired difference from the key factors."""
    rows = {}
    for name in MEASURES[test.kind]:
        estimates = {model: _measure(name, p, test) for model, p in predictions.items()}
        for model, estimate in estimates.items():
            difference = estimate - estimates[KEY_FACTORS]
            rows[model, name] = [
                *(estimate.value, *estimate.interval),
                *(difference.value, *difference.interval),
            ]
    columns = ["value", "low", "high", "gap", "gap_low", "gap_high"]
    table = pd.DataFrame(rows, index=columns).T.rename_axis(["model", "measure"])
    return table.loc[list(predictions)]


def performance_curve(
    scorecard: Scorecard, entries: dict[str, int], fitting: Sample, test: Sample
) -> pd.DataFrame:
    """The leading measure with the strongest 0, 1, 2, ... factors.

    `entries` says at how many factors each term joins. A shorter model keeps the
    shape of each term's points, and refits only their size.
    """
    leading = next(iter(MEASURES[test.kind]))
    n_factors = max(entries.values(), default=0)
    learnt, tested = (
        {name: scorecard.points(name, rows.X) for name in entries}
        for rows in (fitting, test)
    )
    time, rows = time_inputs(fitting), {}
    for size in np.unique(np.linspace(0, n_factors, 13, dtype=int)):
        if size == n_factors:
            total = scorecard.total(test.X)
        else:
            names = [name for name in entries if entries[name] <= size]
            blocks = [*(learnt[name] for name in names), *time]
            sizes, intercept = fit_additive(blocks, fitting, penalty=1)
            for block, each in zip(time, sizes[len(names) :]):
                intercept = intercept + block.mean(axis=0) @ each
            parts = (tested[name] @ each for name, each in zip(names, sizes))
            total = sum(parts, np.tile(intercept, (len(test), 1)))
        estimate = _measure(leading, to_prediction(total, test.kind), test)
        rows[size] = [estimate.value, *estimate.interval]
    return pd.DataFrame(rows, index=["value", "low", "high"]).T.rename_axis("factors")


def calibration_table(predicted: np.ndarray, test: Sample) -> pd.DataFrame:
    """Predicted against observed, in up to ten groups of rising prediction.

    For a rating: the chance given to the likeliest class, and how often it is right.
    """
    if test.kind == "multiclass":
        right = predicted.round(10).argmax(axis=1) == test.y
        predicted, test = predicted.max(axis=1), replace(test, y=right, kind="binary")
    n_groups = int(np.clip(len(test) // 100, 3, 10))
    places = Bins.fit(pd.Series(predicted), n_groups).assign(pd.Series(predicted))
    table = group_means(places, test).rename(columns={"mean": "observed"})
    totals, weights = (np.bincount(places, test.weights * v) for v in (predicted, 1))
    table.insert(1, "predicted", totals[table.index] / weights[table.index])
    return table.reset_index(drop=True)
