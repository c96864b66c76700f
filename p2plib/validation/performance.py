"""How well the factors predict the test rows, beside the natural rivals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from p2plib.binning import Bins
from p2plib.validation.challenger import boosted_predictions
from p2plib.validation.measures import MEASURES, mean_interval
from p2plib.validation.sample import Sample
from p2plib.validation.scorecard import Scorecard, encode

KEY_FACTORS = "key factors"
KEY_FACTORS_BOOSTED = "key factors, boosted trees"
ALL_COLUMNS = "all columns, boosted trees"
GRADE_ALONE = "grade alone"
NO_FACTORS = "no factors"

MAX_CURVE_POINTS = 12
ROWS_PER_CALIBRATION_GROUP = 100


@dataclass(frozen=True)
class Assessment:
    scorecard: Scorecard
    performance: pd.DataFrame
    curve: pd.DataFrame
    calibration: pd.DataFrame


def assess(
    fitting: Sample,
    test: Sample,
    factors: list[str],
    all_columns: list[str],
    grade: str | None,
) -> Assessment:
    """Fit every model on the same rows, and score it on the test rows."""
    scorecard = Scorecard.fit(fitting.X[factors], fitting.y, fitting.kind)
    ours = scorecard.predict(test.X)
    predictions = {KEY_FACTORS: ours}
    if factors:
        predictions[KEY_FACTORS_BOOSTED] = boosted_predictions(fitting, test, factors)
    predictions[ALL_COLUMNS] = boosted_predictions(fitting, test, all_columns)
    if grade is not None:
        predictions[GRADE_ALONE] = scorecard_predictions(fitting, test, [grade])
    if factors and test.kind != "binary":
        predictions[NO_FACTORS] = scorecard_predictions(fitting, test, [])
    return Assessment(
        scorecard,
        compare_models(predictions, test),
        performance_curve(scorecard, fitting, test),
        calibration_table(ours, test),
    )


def scorecard_predictions(
    fitting: Sample, test: Sample, names: list[str]
) -> np.ndarray:
    return Scorecard.fit(fitting.X[names], fitting.y, fitting.kind).predict(test.X)


def compare_models(predictions: dict[str, np.ndarray], test: Sample) -> pd.DataFrame:
    """Each measure of each model, and its paired difference from the key factors."""
    rows = {}
    for name, measure in MEASURES[test.kind].items():
        estimates = {model: measure(test.y, p) for model, p in predictions.items()}
        for model, estimate in estimates.items():
            gap = estimate - estimates[KEY_FACTORS]
            rows[model, name] = [
                *(estimate.value, *estimate.interval),
                *(gap.value, *gap.interval),
            ]
    columns = ["value", "low", "high", "gap", "gap_low", "gap_high"]
    table = pd.DataFrame(rows, index=columns).T.rename_axis(["model", "measure"])
    return table.loc[list(predictions)]


def performance_curve(
    scorecard: Scorecard, fitting: Sample, test: Sample
) -> pd.DataFrame:
    """The leading measure with the strongest 0, 1, 2, ... of a scorecard's factors."""
    measure = next(iter(MEASURES[test.kind].values()))
    terms = list(scorecard.terms.items())
    learnt, tested = (encode(scorecard.terms, rows.X) for rows in (fitting, test))
    rows = {}
    for size in np.unique(np.linspace(0, len(terms), MAX_CURVE_POINTS + 1, dtype=int)):
        model = scorecard
        if size < len(terms):
            model = Scorecard.fit_inputs(
                dict(terms[:size]), learnt, fitting.y, test.kind
            )
        points = [tested[name] @ weights for name, weights in model.weights.items()]
        estimate = measure(test.y, model.combine(points, len(test)))
        rows[size] = [estimate.value, *estimate.interval]
    return pd.DataFrame(rows, index=["value", "low", "high"]).T.rename_axis("factors")


def calibration_table(predicted: np.ndarray, test: Sample) -> pd.DataFrame:
    """Predicted against observed, in up to ten groups of rising prediction.

    For a rating: the chance given to the likeliest class, and how often it is right.
    """
    observed = test.y
    if test.kind == "multiclass":
        observed = predicted.round(10).argmax(axis=1) == test.y
        predicted = predicted.max(axis=1)
    rows = pd.DataFrame({"predicted": predicted, "observed": observed}, dtype=float)
    n_groups = int(np.clip(len(test) // ROWS_PER_CALIBRATION_GROUP, 3, 10))
    groups = Bins.fit(rows["predicted"], n_groups).assign(rows["predicted"])
    table = rows.groupby(groups).agg(
        loans=("observed", "size"),
        predicted=("predicted", "mean"),
        observed=("observed", "mean"),
        deviation=("observed", "std"),
    )
    table["low"], table["high"] = mean_interval(
        table["observed"], table["deviation"], table["loans"], test.kind != "continuous"
    )
    return table.drop(columns="deviation").reset_index(drop=True)
