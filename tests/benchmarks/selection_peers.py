"""Other selectors, and the judge. A ranker returns its best `k` columns, in order."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import RFECV, mutual_info_classif
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.preprocessing import TargetEncoder, scale
from sklearn.svm import l1_min_c


def text_columns(X):
    return list(X.select_dtypes(exclude="number"))


def target_encoded(X, y):
    """Text as out-of-fold default rates. Gaps in numbers stay."""
    X, text = X.copy(), text_columns(X)
    if text:
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        codes = X[text].apply(lambda column: pd.factorize(column)[0])
        X[text] = TargetEncoder(cv=folds).fit_transform(codes, y)
    return X.loc[:, X.nunique() > 1].astype(float)


def filled(X, y):
    """Also fill gaps with the median, and clip the outer 0.5% of each tail."""
    X = target_encoded(X, y)
    X = X.fillna(X.median())
    X = X.clip(X.quantile(0.005), X.quantile(0.995), axis=1)
    return X.loc[:, X.nunique() > 1]


def best(columns, scores, k):
    return list(columns[np.argsort(-np.asarray(scores), kind="stable")[:k]])


def booster():
    """The peers' own boosted trees, which are not the judge's."""
    return HistGradientBoostingClassifier(
        max_iter=25, learning_rate=0.2, max_depth=3, max_bins=63, early_stopping=False
    )


def forest():
    return RandomForestClassifier(
        50, max_depth=5, class_weight="balanced", random_state=0
    )


def mrmr(X, y, k):
    from mrmr import mrmr_classif

    X = filled(X, y)
    return mrmr_classif(X, pd.Series(y, X.index), k, n_jobs=1, show_progress=False)


def information_value(X, y, k):
    from optbinning import BinningProcess

    X, text = X.loc[:, X.nunique() > 1], text_columns(X)
    text = [name for name in text if name in X]
    process = BinningProcess(
        list(X),
        categorical_variables=text,
        binning_fit_params={name: {"cat_cutoff": 0.01} for name in text},
    )
    process.fit(X.astype(dict.fromkeys(text, object)), y)
    return best(X.columns, process.summary()["iv"].astype(float), k)


def mutual_information(X, y, k):
    X = filled(X, y)
    discrete = (X.nunique() <= 10).to_numpy()
    X.loc[:, discrete] = X.loc[:, discrete].rank(method="dense")
    scores = mutual_info_classif(X, y, discrete_features=discrete, random_state=0)
    return best(X.columns, scores, k)


def l1(X, y, k):
    """The first penalty on the path that leaves `k` columns, by coefficient."""
    X = filled(X, y)
    standard = scale(X)
    for strength in l1_min_c(standard, y, loss="log") * np.geomspace(1.2, 1e4, 40):
        model = LogisticRegression(
            C=strength,
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=10,
            random_state=0,
        )
        sizes = np.abs(model.fit(standard, y).coef_[0])
        if np.count_nonzero(sizes) >= k:
            break
    return best(X.columns, sizes, k)


def permutation(X, y, k):
    X = target_encoded(X, y)
    X_fit, X_check, y_fit, y_check = train_test_split(
        X.to_numpy(), y, test_size=0.3, stratify=y, random_state=0
    )
    X_fit[:, np.isnan(X_fit).all(axis=0)] = 0
    model = booster().fit(X_fit, y_fit)
    drops = permutation_importance(
        model, X_check, y_check, scoring="roc_auc", random_state=0
    )
    return best(X.columns, drops.importances_mean, k)


def sequential(X, y, k):
    """The path of `SequentialFeatureSelector`, which itself reports only its end."""
    X, path = filled(X, y), []

    def score(name):
        columns = X.loc[:, X.columns.isin([*path, name])].to_numpy()
        return cross_val_score(booster(), columns, y, cv=3, scoring="roc_auc").mean()

    while len(path) < k:
        path.append(max(X.columns.drop(path), key=score))
    return path


def boruta(X, y):
    from boruta import BorutaPy

    X = filled(X, y)
    found = BorutaPy(forest(), n_estimators=50, max_iter=30, random_state=0)
    found.fit(X.to_numpy(), y)
    return list(X.columns[found.support_ | found.support_weak_])


def rfecv(X, y):
    X = filled(X, y)
    found = RFECV(forest(), step=0.1, cv=3, scoring="roc_auc").fit(X.to_numpy(), y)
    return list(X.columns[found.support_])


def judging_trees():
    return HistGradientBoostingClassifier(
        max_iter=80, learning_rate=0.07, max_leaf_nodes=10, early_stopping=False
    )


def judge_on_rates(X_train, X_test, y_train, y_test, columns):
    """The judge's trees, with text as out-of-fold default rates, as peers see it."""
    columns = [name for name in columns if X_train[name].nunique() > 1]
    train, test = X_train[columns].copy(), X_test[columns].copy()
    if text := text_columns(train):
        encoder = TargetEncoder(cv=StratifiedKFold(5, shuffle=True, random_state=0))
        train[text] = encoder.fit_transform(train[text].map(str), y_train)
        test[text] = encoder.transform(test[text].map(str))
    risk = judging_trees().fit(train, y_train).decision_function(test)
    return roc_auc_score(y_test, risk)


def judge(X_train, X_test, y_train, y_test, columns):
    """The held-out AUC of boosted trees on `columns`, with text as categories."""
    columns = [name for name in columns if X_train[name].nunique() > 1]
    if not columns:
        return 0.5
    as_categories = dict.fromkeys(text_columns(X_train[columns]), "category")
    model = judging_trees().fit(X_train[columns].astype(as_categories), y_train)
    risk = model.decision_function(X_test[columns].astype(as_categories))
    return roc_auc_score(y_test, risk)
