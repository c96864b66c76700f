"""A table or a target means the same to every part, in whatever form it comes."""

import re
import subprocess
import sys
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from p2plib import (
    ELMClassifier,
    FractalSelector,
    GraphSelector,
    KeyFactorSelector,
    find_key_factors,
    graph,
)
from p2plib.alignment import alignment
from p2plib.audit import audit_columns
from p2plib.columns import encode_target, to_numbers
from p2plib.comparators.rankings import top_columns
from p2plib.datasets import simulate_loans
from p2plib.errors import InputError
from p2plib.loans.outcome import read_outcome
from p2plib.loans.vintages import incidence
from p2plib.probit import fit_probit
from p2plib.reading import type_columns
from p2plib.sampling import balanced_split, undersample
from p2plib.validation.measures import auc
from p2plib.validation.scorecard import Scorecard
from p2plib.xia import xia2019

SELECTORS = [KeyFactorSelector, GraphSelector]
SPELLINGS = [lambda x: Decimal(str(x)), str, "{}%".format]


@pytest.fixture(scope="module")
def loans():
    table = simulate_loans(3000).table
    return table[["loan_amount", "interest_rate", "occupation"]], table["default"]


def test_ranks_are_no_identifiers(loans):
    X, y = loans
    ranks = X.drop(columns="occupation").rank(method="first")
    assert KeyFactorSelector().fit(ranks, y).factors_ == ["interest_rate"]


def test_an_ordered_categorical_keeps_its_order():
    levels = ["none", "some", "all"]
    column = pd.Series(pd.Categorical(["all", "none", "some"], levels, ordered=True))
    assert to_numbers(column).tolist() == encode_target(column)[0].tolist() == [2, 0, 1]
    assert read_outcome(column).levels == tuple(levels)


def test_a_sub_grade_is_one_kind_of_target():
    grades = pd.Series([f"{letter}{n}" for letter in "ABCDEFG" for n in range(1, 6)])
    assert encode_target(grades)[1] == read_outcome(grades).kind == "continuous"


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_numbers_count_however_they_are_stored(loans, selector, spelling):
    X, y = loans
    spelt = X.assign(interest_rate=X["interest_rate"].map(spelling))
    assert selector(1).fit(spelt, y).factors_ == ["interest_rate"]


@pytest.mark.parametrize("selector", [*SELECTORS, FractalSelector])
def test_a_polars_frame_keeps_its_names(loans, selector):
    X, y = loans
    fitted = selector(2).fit(pl.from_pandas(X), pl.from_pandas(y))
    assert fitted.factors_ == selector(2).fit(X, y).factors_
    assert set(fitted.transform(pl.from_pandas(X)).columns) == set(fitted.factors_)


@pytest.mark.parametrize("selector", SELECTORS)
def test_arrow_dates_count_in_a_table_with_no_text(loans, selector):
    X, y = loans
    days = pd.to_datetime((100 * X["interest_rate"]).round(), unit="D")
    X = X[["loan_amount"]].assign(opened=days.astype("date32[pyarrow]"))
    assert selector(1).fit(X, y).factors_ == ["opened"]


def test_the_study_takes_a_polars_frame(loans):
    table = loans[0].join(loans[1])
    ours, plain = (
        find_key_factors(each, "default", n_resamples=0)
        for each in (pl.from_pandas(table), table)
    )
    pd.testing.assert_frame_equal(ours.score(pl.from_pandas(table)), plain.score(table))


@pytest.mark.parametrize(
    "call",
    [
        KeyFactorSelector().fit,
        GraphSelector().fit,
        ELMClassifier().fit,
        fit_probit,
        audit_columns,
        graph.fisher_scores,
        graph.class_target_walk,
        lambda X, y: graph.cui_scores(X, y, discrete=True),
        lambda X, y: graph.cui_scores(X, y, discrete=False),
        lambda X, y: graph.jensen_shannon(X["rate"] / X["rate"].sum(), y / y.sum()),
        lambda X, y: alignment(X["rate"], y),
        lambda X, y: top_columns("correlation", X, y, 1),
        lambda X, y: ELMClassifier().fit(X, y.sort_index()).score(X, y),
        lambda X, y: KeyFactorSelector().fit(X.to_numpy(), y, X["rate"]),
        lambda X, y: Scorecard.fit(X, y, "binary"),
        lambda X, y: auc(y, X["rate"]),
        lambda X, y: incidence(X["rate"], y),
        lambda X, y: undersample(y, X["rate"] > 12),
        lambda X, y: balanced_split(y, 0.3, X["rate"] > 12),
    ],
)
def test_a_target_in_another_order_is_refused(loans, call):
    X, y = loans[0]["interest_rate"].to_frame("rate"), loans[1]
    with pytest.raises(InputError, match="different orders"):
        call(X, y.sample(frac=1, random_state=0))


@pytest.mark.parametrize("estimator", [*SELECTORS, ELMClassifier])
def test_an_array_like_with_no_length_is_matched_to_its_target(loans, estimator):
    class Rates:
        def __array__(self, dtype=None, copy=None):
            return loans[0][["interest_rate"]].to_numpy()[:200]

    with pytest.raises(InputError, match="X has 200 rows but y has 3000"):
        estimator().fit(Rates(), loans[1])


def test_an_array_has_no_index_to_disagree_with(loans):
    table = loans[0].join(loans[1]).sample(frac=1, random_state=0)
    X, y = table[["loan_amount", "interest_rate"]].to_numpy(), table["default"]
    assert KeyFactorSelector().fit(X, y, 1 + y).factors_ == ["x1"]


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_quantity_is_a_target_however_it_is_stored(loans, selector, spelling):
    X = loans[0]
    y = (X["interest_rate"] + np.random.default_rng(0).normal(size=len(X))).round(2)
    assert selector(1).fit(X, y.map(spelling)).factors_ == ["interest_rate"]


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_label_of_the_target_may_look_like_a_missing_value(loans, selector):
    X, y = loans
    assert selector(1).fit(X, y.map({0: "-", 1: "x"})).factors_ == ["interest_rate"]


STORES = [pl.from_pandas, *(partial(pd.DataFrame.map, func=f) for f in SPELLINGS)]


@pytest.mark.parametrize("store", STORES)
def test_functions_type_a_table_as_the_estimators_do(store):
    loans = simulate_loans(2000, leak=True)
    X, y = loans.X[["age", "interest_rate", "amount_repaid", "loan_amount"]], loans.y
    assert audit_columns(store(X), y) == audit_columns(X, y)
    assert list(audit_columns(X, y).set_aside) == ["amount_repaid"]
    assert top_columns("information", store(X), y, 1) == ["amount_repaid"]


@pytest.mark.parametrize("fit", [fit_probit, partial(Scorecard.fit, kind="binary")])
@pytest.mark.parametrize("store", STORES[:2])
def test_a_model_takes_polars_and_decimals(loans, fit, store):
    X, y = loans[0].drop(columns="occupation"), loans[1]
    np.testing.assert_allclose(fit(store(X), y).predict(store(X)), fit(X, y).predict(X))


def test_every_stage_of_xia_keeps_the_text_that_was_asked_for(loans):
    X, y = loans
    X = X.assign(occupation=10 ** pd.factorize(X["occupation"])[0])
    as_text, as_category = (
        xia2019(each, y, size=1, repeats=1).selector.scaling_.dimensions
        for each in (
            type_columns(X, text="occupation"),
            X.astype({"occupation": "category"}),
        )
    )
    np.testing.assert_array_equal(as_text, as_category)


PREDICTORS = [
    lambda X, y: ELMClassifier().fit(X, y).predict_proba(X)[:, 1],
    lambda X, y: (
        find_key_factors(X.assign(y=y), "y", n_resamples=0)
        .score(X)["default_probability"]
        .to_numpy()
    ),
]


@pytest.mark.parametrize("predict", PREDICTORS)
@pytest.mark.parametrize(
    "labels",
    [
        pd.Categorical([30, 10, 20] * 2),
        pd.Categorical(["NA", "EU", "null"] * 2),
        pd.Categorical([" a", " b", " c"] * 2),
        pd.cut([1, 2, 3] * 2, 3),
        np.array(["own", "rent", "boat", "OWN", "Rent ", "boat"]),
    ],
)
def test_a_level_means_in_prediction_what_it_meant_in_the_fit(predict, labels):
    rng = np.random.default_rng(0)
    places = rng.integers(6, size=3000)
    chance = np.array([0.1, 0.5, 0.9])[places % 3]
    X, y = pd.DataFrame({"home": labels[places]}), 1 * (rng.random(3000) < chance)
    np.testing.assert_allclose(predict(X, y), chance, atol=0.06)


def test_every_documented_name_is_there_after_a_bare_import():
    page = (Path(__file__).parents[1] / "book/api.md").read_text("utf-8")
    code = ";".join(["import p2plib", *re.findall(r"auto\w+:: (\S+)", page)])
    subprocess.run([sys.executable, "-c", code], check=True)
