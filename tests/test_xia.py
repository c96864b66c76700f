import ast
import json
from collections import ChainMap
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pandas.testing import assert_frame_equal

from p2plib import ELMClassifier, FractalSelector
from p2plib.comparators import selection
from p2plib.datasets import simulate_loans
from p2plib.elm.judge import elm_accuracies
from p2plib.errors import InputError
from p2plib.fractal import generalized_dimensions
from p2plib.sampling import balanced_split, undersample
from p2plib.swarm import enumerate_subsets
from p2plib.xia import xia2019
from tools.chapters import ROOT, read

QUICK = {"size": 2, "repeats": 2, "n_hidden": 20}
PRIORS = ["interest_rate", "overdue_times", "past_loans"]


@pytest.fixture(scope="module")
def loans():
    return simulate_loans(4000)


@pytest.mark.parametrize("seed", range(5))
def test_undersampling_balances_and_keeps_each_stratum_in_proportion(seed):
    rng = np.random.default_rng(seed)
    y, strata = rng.choice(3, 900, p=[0.6, 0.3, 0.1]), rng.integers(7, size=900)
    rows = undersample(y, strata, seed)
    assert len(set(rows)) == len(rows) == 3 * np.bincount(y).min()
    expected = pd.crosstab(y, strata, normalize="index") * len(rows) / 3
    assert (abs(pd.crosstab(y[rows], strata[rows]) - expected) < 1).all(axis=None)


def test_three_priors_give_the_ten_combinations(loans):
    # Columns of the search's choosing are no longer priors, so it must pick others.
    first_two = FractalSelector(search=partial(enumerate_subsets, max_evaluations=1))
    options = {"priors": PRIORS, "keep": ["owns_car"], "selector": first_two, **QUICK}
    found = xia2019(loans.X, loans.y, **options)
    table, stages = found.accuracy, found.stages
    assert not set(PRIORS) & set(stages.screened)
    assert len(table) == 10
    assert list(table["columns"][:3]) == [
        tuple(loans.X),
        stages.preliminary,
        stages.screened,
    ]
    assert set(stages.screened) == {*found.probit.significant(), "owns_car"}
    assert (table["max"] >= table["mean"]).all()
    assert stages.winner == table["columns"][table["mean"].loc[3:].idxmax()]
    assert sorted(found.factors) == sorted(stages.winner)
    assert found.factors[0] == "interest_rate"


@pytest.mark.parametrize("signal", [0, 1])
def test_the_tables_are_flat_and_tell_what_each_stage_found(signal):
    loans = simulate_loans(3000, signal=signal)
    X = loans.X[["age", "investors", "loan_amount", "interest_rate", "past_loans"]]
    found = xia2019(X, loans.y, priors=PRIORS[::2], keep=["age"], **QUICK)
    tables = found.tables()
    assert list(tables) == ["dimensions", "probit", "combinations"]
    for table in tables.values():
        records = table.to_dict("records")
        assert json.loads(json.dumps(records, allow_nan=False)) == records
    dimensions, probit, combinations = tables.values()
    chosen = X.iloc[found.training_rows][found.selector.factors_]
    expected = generalized_dimensions(chosen, levels=found.selector.scaling_.levels)
    assert dimensions["search"].tolist() == pytest.approx(expected)
    assert set(probit["column"][probit["kept"]]) == set(found.stages.screened)
    [winner] = combinations["columns"][combinations["winner"]]
    assert sorted(winner.split(", ")) == sorted(found.factors)


@pytest.mark.parametrize("form", ["polars", "decimal", "text"])
def test_the_form_of_the_numbers_does_not_matter(loans, form):
    X, y = loans.X[["interest_rate", "age", "investors", "gender"]], loans.y
    rate = X["interest_rate"].astype(str)
    if form == "polars":
        polars = pytest.importorskip("polars")
        other = polars.from_pandas(X), polars.Series(np.asarray(y))
    else:
        rate = rate.map(Decimal) if form == "decimal" else rate + "%"
        other = X.assign(interest_rate=rate), y
    options = {"keep": ["interest_rate"], **QUICK}
    found = xia2019(*other, **options).tables()
    for name, expected in xia2019(X, y, **options).tables().items():
        assert_frame_equal(found[name], expected)


def test_renrendai_counts_that_chapter_20_quotes(outside):
    sample = pd.read_csv(outside / "renrendai_sample.csv")
    bad, overdue = sample["标的状态"] == "BAD_DEBT", sample["逾期次数"] > 0
    assert set(sample["标的状态"][~bad]) == {"CLOSED"}
    assert pd.crosstab(bad, overdue).to_numpy().tolist() == [[184, 3], [0, 14]]
    only_loan = sample[bad & (sample["成功借款"] == 1)]
    assert only_loan["逾期次数"].tolist() == [12, 12]
    assert only_loan["还款期限(月)"].tolist() == [12, 12]
    assert ((sample["风险等级"] == "A") & ~bad).sum() == 183


def test_the_judged_rows_reach_only_the_judge(loans):
    found = xia2019(loans.X, loans.y, **QUICK)
    assert (
        loans.y[found.judged_rows].mean() == loans.y[found.training_rows].mean() == 0.5
    )
    spoilt = loans.X.copy()
    spoilt.iloc[found.judged_rows] = loans.X.iloc[found.judged_rows[::-1]]
    again = xia2019(spoilt, loans.y, **QUICK)
    assert_frame_equal(again.probit.tests, found.probit.tests)
    assert again.accuracy["mean"][1] < found.accuracy["mean"][1]


def test_workers_do_not_change_the_answer(loans):
    options = {"priors": PRIORS[:1], "strata": "gender", "controls": ["age"], **QUICK}
    with parallel_config(backend="threading"):
        runs = [xia2019(loans.X, loans.y, n_jobs=jobs, **options) for jobs in (1, 2)]
    assert_frame_equal(runs[0].accuracy, runs[1].accuracy, check_exact=True)


def test_noise_gives_no_factors():
    noise = simulate_loans(2000, signal=0)
    found = xia2019(noise.X, noise.y, **QUICK)
    assert found.factors == []
    assert found.accuracy["mean"][3] == 0.5


@pytest.mark.parametrize("alpha", [None, 0, 1000])
def test_the_judge_is_the_public_classifier(loans, alpha):
    columns = ["age", "income", "occupation"]
    X, y = loans.X[columns], (loans.X["age"] + 9 * loans.y > 36).to_numpy(dtype=int)
    training, test = (X[:2000], y[:2000]), (X[2000:], y[2000:])
    options = {"n_hidden": 8, "alpha": alpha}
    [scores] = elm_accuracies(training, test, [tuple(columns)], repeats=3, **options)
    models = [ELMClassifier(random_state=(0, r), **options) for r in range(3)]
    expected = [model.fit(*training).score(*test) for model in models]
    assert scores == pytest.approx(expected, abs=1e-3)


def test_bad_input_names_its_cause(loans):
    X, y = loans.X, loans.y
    for arguments, options, cause in [
        ((X, 0 * y), {}, "one class"),
        ((X, X["age"]), {}, "two classes"),
        ((X[:40], y[:40]), {}, "Too few rows"),
        ((X.to_numpy(), y), {}, "DataFrame"),
        ((X, y), {"priors": ["agee"]}, "Did you mean 'age'"),
        ((X, y[::-1]), {}, "different orders"),
        ((X, y), {"size": 1, "alpha": -1}, "alpha"),
        ((X, y), {"size": 99}, "Cannot select"),
        ((X, y), {"random_state": None}, "random_state"),
        ((X, y), {"size": 1, "repeats": 0}, "repeats"),
        ((X, y), {"size": 1, "significance": 5}, "significance level"),
    ]:
        with pytest.raises(InputError, match=cause):
            xia2019(*arguments, **options)


@pytest.mark.parametrize("search", [selection.harmony_search, selection.fish_swarm])
def test_comparison_searches_find_an_easy_optimum(search):
    assert search(sum, 17, 4).subset == (0, 1, 2, 3)
    assert search(sum, 17, 4, max_evaluations=40).evaluations == 40
    assert search(sum, 3, 3).subset == (0, 1, 2)


def test_rough_set_boundary_by_hand():
    table = pd.DataFrame({"x": [0, 0.1, 0.5, 1], "t": list("abaa")})
    objective = selection.boundary_share(table, np.array([0, 1, 0, 1]))
    assert [objective(subset) for subset in [(0,), (1,), (0, 1)]] == [0.5, 0.75, 0]


def test_comparison_methods_find_what_they_look_for():
    a, b = np.random.default_rng(0).random((2, 1000))
    table, y = pd.DataFrame({"a": a, "copy": 2 * a, "b": b}), (b > 0.5).astype(int)
    assert "b" in selection.harmony_mfd(table, 2)
    assert "b" in selection.dgso_mfd(table, 2)
    assert selection.rough_set_fish(table, y, 1) == ["b"]
    assert selection.probit_expert(table, y, ["a", "b"]) == ["b"]


def functions_of(number):
    [path] = (ROOT / "notebooks").glob(f"{number}_*.ipynb")
    cells = [cell.source for cell in read(path).cells if cell.cell_type == "code"]
    return [
        {node.name: ast.dump(node) for node in body if type(node) is ast.FunctionDef}
        for body in (ast.parse(cell).body for cell in cells)
    ]


def test_chapter_19_repeats_the_readers_functions_word_for_word():
    [parts] = [cell for cell in functions_of("19") if "newton" in cell]
    earlier = ChainMap(*functions_of("05"), *functions_of("09"), *functions_of("10"))
    assert parts == {name: earlier[name] for name in parts}


def test_controls_are_held_in_the_ranking_when_a_prior_wins():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(4000, 4)), columns=["a", "b", "prior", "control"])
    X["a"] = X["control"] + 0.3 * X["a"]
    y = X["control"] + 0.4 * X["b"] + X["prior"] + rng.normal(size=4000) > 1
    first_two = FractalSelector(2, search=partial(enumerate_subsets, max_evaluations=1))
    options = {"keep": ["a", "b"], "priors": "prior", "controls": "control"}
    found = xia2019(X, y, selector=first_two, repeats=2, **options)
    assert found.factors == ["prior", "b", "a"]


def test_a_balanced_split_goes_by_position_and_needs_two_classes():
    y = np.repeat([0, 1], [90, 30])
    relabelled = pd.Series(y, index=np.arange(120)[::-1])
    for given in (relabelled, y.tolist()):
        np.testing.assert_equal(balanced_split(given, 0.3), balanced_split(y, 0.3))
    for target, share in [(np.arange(120) % 3, 0.3), (y, 30)]:
        with pytest.raises(InputError, match="zeros and ones, and a test_share"):
            balanced_split(target, share)
