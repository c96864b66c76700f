"""Small boosted trees on any columns: the flexible rival of a study's scorecard."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier as Classifier
from sklearn.ensemble import HistGradientBoostingRegressor as Regressor
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder
from threadpoolctl import threadpool_limits

from p2plib.binning import Bins
from p2plib.columns import is_text
from p2plib.validation.sample import Sample
from p2plib.validation.scorecard import shift_to_mean


def boosted_predictions(fitting: Sample, judged: Sample, test: Sample) -> np.ndarray:
    """Predict `test` as for a typical time, at the default rate of `judged`."""
    # The penalty slows learning on a small table, and is slight on a large one.
    trees = (Regressor if fitting.kind == "continuous" else Classifier)(
        max_iter=80,
        max_depth=2,
        learning_rate=0.2,
        l2_regularization=200.0,
        early_stopping=False,
        random_state=0,
    )
    is_shifted = fitting.kind == "binary" and not fitting.time.empty
    others = [test, judged] if is_shifted else [test]
    inputs, (of_test, *of_judged) = _inputs(fitting, others, judged.time.median())
    weights = fitting.relative_weights if np.ptp(fitting.weights) else None
    # Threads only wait for each other on trees this small.
    with threadpool_limits(1, "openmp"):
        trees.fit(inputs, fitting.y, weights)
        if fitting.kind == "continuous":
            return trees.predict(of_test)
        if fitting.kind == "multiclass":
            return trees.predict_proba(of_test)
        shift = 0.0
        if is_shifted:
            shift = shift_to_mean(trees.decision_function(of_judged[0]), judged)
        return expit(trees.decision_function(of_test) + shift)


def _inputs(
    fitting: Sample, others: list[Sample], time: pd.Series
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each number as its bin, and each level as its mean outcome (target encoding)."""
    names = list(fitting.X)
    tables = [pd.concat([fitting.X, fitting.time], axis=1)]
    tables += [pd.concat([s.X[names], s.time.assign(**time)], axis=1) for s in others]
    bins = [Bins.fit(column, n_bins=50) for _, column in tables[0].items()]
    learnt, *rest = (
        np.array([b.assign(x) for b, (_, x) in zip(bins, table.items())], float).T
        for table in tables
    )
    text = np.array([is_text(column) for _, column in tables[0].items()])
    if text.any():
        levels, encoder = learnt[:, text], TargetEncoder(target_type="continuous")
        # A row takes its mean from other folds, or the trees would read its outcome
        # in it. Versions of scikit-learn disagree on how to seed the encoder's folds.
        for train, fold in KFold(5, shuffle=True, random_state=0).split(levels):
            encoder.fit(levels[train], fitting.y[train])
            learnt[np.ix_(fold, text)] = encoder.transform(levels[fold])
        encoder.fit(levels, fitting.y)
        for inputs in rest:
            inputs[:, text] = encoder.transform(inputs[:, text])
    return learnt, rest
