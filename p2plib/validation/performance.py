"""How well the factors predict the test rows, beside the natural rivals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)

from p2plib.binning import Bins
from p2plib.encode import is_text
from p2plib.options import named_like
from p2plib.validation.measures import MEASURES, mean_interval
from p2plib.validation.sample import Sample
from p2plib.validation.scorecard import Scorecard, common_levels, encode

KEY_FACTORS = "key factors"
KEY_FACTORS_BOOSTED = "key factors, boosted trees"
ALL_COLUMNS = "all columns, boosted trees"
GRADE_ALONE = "grade alone"
NO_FACTORS = "no factors"

MAX_FITTING_ROWS = 60_000
MAX_CURVE_POINTS = 12
TREE_BINS = 50
ROWS_FOR_DEEPER_TREES = 5_000
ROWS_PER_CALIBRATION_GROUP = 100
# Names for a platform's own grade, the likeliest first.
GRADE_NAMES = (
    "(loan|credit|risk)?grade|prosperratingalpha|(credit|risk)?rating|信用等级|信用评级",
    "subgrade|prosperrating.*",
)


@dataclass(frozen=True)
class Assessment:
    scorecard: Scorecard
    performance: pd.DataFrame
    curve: pd.DataFrame
    calibration: pd.DataFrame
    fitting_rows: int


def assess(
    selection: Sample,
    test: Sample,
    factors: list[str],
    all_columns: list[str],
    grade: str | None,
    random_state: int,
) -> Assessment:
    """Fit every model on the same selection rows, and score it on the test rows."""
    fitting = selection.at_most(MAX_FITTING_ROWS, random_state)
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
        len(fitting),
    )


def find_grade(names: list[str]) -> str | None:
    """The column whose name says that it is the platform's grade."""
    found = [name for pattern in GRADE_NAMES for name in named_like(pattern, names)]
    return found[0] if found else None


def boosted_predictions(fitting: Sample, test: Sample, names: list[str]) -> np.ndarray:
    """A challenger that, unlike the scorecard, can use interactions."""
    text = [is_text(fitting.X[name]) for name in names]
    bins = [
        common_levels(fitting.X[name])
        if words
        else Bins.fit(fitting.X[name], TREE_BINS)
        for name, words in zip(names, text)
    ]

    def coded(table: pd.DataFrame) -> np.ndarray:
        codes = np.empty((len(table), len(names)), order="F")
        for place, name in enumerate(names):
            codes[:, place] = bins[place].assign(table[name])
        return codes

    large = len(fitting) >= ROWS_FOR_DEEPER_TREES
    settings = {
        "max_depth": 3 if large else 2,
        "learning_rate": 0.12 if large else 0.06,
        "max_iter": 80,
        "l2_regularization": 10.0,
        "categorical_features": text,
        "early_stopping": False,
    }
    if fitting.kind == "continuous":
        model = HistGradientBoostingRegressor(**settings)
        return model.fit(coded(fitting.X), fitting.y).predict(coded(test.X))
    model = HistGradientBoostingClassifier(**settings)
    chances = model.fit(coded(fitting.X), fitting.y).predict_proba(coded(test.X))
    return chances[:, 1] if fitting.kind == "binary" else chances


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
