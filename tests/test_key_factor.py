import os
import subprocess
import sys
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from p2plib import KeyFactorSelector
from p2plib.conditional.basis import column_basis
from p2plib.conditional.binned import BinnedTable
from p2plib.datasets import load_credit, load_lending_club, simulate_loans
from p2plib.errors import InputError
from tests.benchmarks.recovery import TRUE, bonferroni, draw

TOWNS = [f"town {a}{b}" for a in ascii_lowercase[:12] for b in ascii_lowercase]


@pytest.fixture(scope="module")
def loans():
    return simulate_loans(8_000)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def normal_table(rng, n_rows=2_000):
    return pd.DataFrame(rng.normal(size=(n_rows, 6)), columns=list("abcdef"))


def default(risk, rng):
    return np.asarray(risk + rng.normal(size=len(risk)) > 0.5)


def chosen(X, y, *size, sample_weight=None, groups=None, controls=None, **options):
    selector = KeyFactorSelector(*size, **options)
    return selector.fit(X, y, sample_weight, groups=groups, controls=controls).factors_


def extras(make, true, seeds=range(20)):
    """How many of the true factors are missed, and how many picks are false."""
    picks = [set(make(np.random.default_rng(seed))) for seed in seeds]
    return sum(len({*true} - p) for p in picks), sum(len(p - {*true}) for p in picks)


@parametrize_with_checks(
    [KeyFactorSelector(), KeyFactorSelector(1)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "A weight is a sampling "
        "weight. A row of weight 5 is one piece of evidence, and five rows are five."
    },
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_finds_the_planted_factors_and_names_their_copies(loans):
    selector = KeyFactorSelector().fit(loans.X, loans.y)
    assert set(selector.factors_) == set(loans.planted)
    assert selector.factors_[0] == "interest_rate"
    named = {copy: f for f, copies in selector.stand_ins_.items() for copy in copies}
    assert named == loans.redundant
    assert not set(selector.stages_.preliminary).intersection(loans.redundant)
    pd.testing.assert_frame_equal(
        selector.transform(loans.X), loans.X[sorted(loans.planted)]
    )


@pytest.mark.parametrize("n_rows", [500, 1_000, 5_000, 227_214])
def test_takes_one_of_the_three_forms_of_the_grade(n_rows):
    X = load_lending_club().sample(n_rows, random_state=0)
    y = X.pop("loan_status")
    trio = {"int_rate", "grade", "sub_grade"}
    for size in (None, 10):
        selector = KeyFactorSelector(size).fit(X, y)
        (taken,) = trio.intersection(selector.factors_)
        assert set(selector.stand_ins_[taken]) == trio - {taken}


def test_near_copies_are_both_taken_when_their_difference_matters(rng):
    X = normal_table(rng)
    X["b"] = X["a"] + 0.3 * X["b"]
    assert set(chosen(X, default(3 * (X["b"] - X["a"]), rng))) == {"a", "b"}


@pytest.mark.parametrize("size", [None, 2])
def test_finds_two_columns_that_matter_only_together(rng, size):
    X = pd.DataFrame(rng.normal(size=(2_000, 30))).add_prefix("c")
    assert set(chosen(X, default(X["c7"] * X["c21"], rng), size)) == {"c7", "c21"}


@pytest.mark.parametrize("kind", ["continuous", "skewed", "classes"])
def test_other_targets(rng, kind):
    X = normal_table(rng)
    y = X["a"] + 0.4 * X["b"] ** 2 + rng.normal(size=len(X))
    y = {"continuous": y, "skewed": np.exp(3 * y), "classes": pd.qcut(y, 4, [*"DBCA"])}
    assert chosen(X, y[kind]) == ["a", "b"]


@pytest.mark.parametrize(
    "column",
    [
        lambda flag, rng: np.where(flag, np.nan, rng.normal(size=len(flag))),
        lambda flag, rng: np.where(flag, np.inf, 1.0),
        lambda flag, rng: np.where(flag, None, rng.choice(["p", "q"], len(flag))),
        lambda flag, rng: pd.Categorical(np.where(flag, "x", "y"), ["z", "y", "x"]),
        lambda flag, rng: pd.array(np.where(flag, None, 3), dtype="Int64"),
        lambda flag, rng: pd.array(np.where(flag, None, True), dtype="boolean"),
        lambda flag, rng: pd.to_datetime(400 * flag, unit="D", utc=True),
        lambda flag, rng: pd.to_timedelta(1 * flag, unit="D"),
        lambda flag, rng: np.array(["n/a", 7], dtype=object)[1 * flag],
        lambda flag, rng: flag,
    ],
)
def test_signal_is_found_in_any_type_and_in_missing_values(rng, column):
    X = normal_table(rng, 1_000)
    flag = rng.random(len(X)) < 0.3
    assert chosen(X.assign(z=column(flag, rng)), default(flag, rng)) == ["z"]


def test_junk_only_fills_a_list_that_nothing_else_can(rng):
    X = normal_table(rng)
    y = default(X["a"], rng)
    junk = {
        "name": [f"loan {row}" for row in range(len(X))],
        "constant": 1.0,
        "empty": np.nan,
    }
    X = X.assign(**junk)
    assert chosen(X, y) == ["a"]
    assert set(chosen(X, y, 6)) == set("abcdef")
    assert chosen(X[list(junk)], y) == []
    for size in range(1, X.shape[1] + 1):
        assert len(set(chosen(X, y, size))) == size


def test_hundreds_of_levels_are_chosen_only_for_signal_of_their_own(rng):
    X = normal_table(rng, 10_000)
    town, street = rng.integers(0, 300, (2, len(X)))
    X["a"] += rng.normal(size=300)[street]
    y = default(X["a"] + rng.normal(0, 0.6, 300)[town], rng)
    X = X.assign(town=town.astype(str), street=street.astype(str))
    assert chosen(X, y) == ["a", "town"]


@pytest.mark.parametrize("effect", [0.4, 0.7])
def test_the_missing_values_of_text_count_when_its_many_levels_do_not(rng, effect):
    X = normal_table(rng, 5_000)
    blank = rng.random(len(X)) < 0.15
    X["title"] = np.where(blank, None, rng.choice(TOWNS, len(X)))
    assert chosen(X, default(X["a"] + effect * blank, rng)) == ["a", "title"]


def test_ranks_are_not_identifiers(rng):
    X = normal_table(rng)
    y = default(X["a"] - 0.5 * X["b"], rng)
    assert chosen(X.rank(), y) == chosen(X, y) == ["a", "b"]


@pytest.mark.parametrize("shape", [lambda q: 0.5 * q, lambda q: 1.5 * (q > 1)])
@pytest.mark.parametrize("spread", [0.08, 1])
def test_a_ratio_of_amounts_is_found_and_named(rng, shape, spread):
    X = np.exp(pd.DataFrame(rng.normal(size=(4_000, 20)))).add_prefix("c")
    burden = rng.normal(size=len(X))
    X["payment"] = X["c0"] * np.exp(spread * burden)
    selector = KeyFactorSelector(2).fit(X, default(shape(burden), rng))
    assert selector.interactions_ == [("ratio", "payment", "c0")]


def test_only_columns_that_act_together_are_named_as_a_pair(rng):
    X = normal_table(rng, 30_000)
    a, b, c, d = X.to_numpy().T[:4]
    y = rng.logistic(size=len(X)) < -3 + 1.2 * a + 0.9 * b + 0.4 * c * d
    selector = KeyFactorSelector().fit(np.exp(X), y)
    assert selector.interactions_ == [("product", "c", "d")]


def test_an_overwhelming_product_of_amounts_is_not_called_a_ratio(rng):
    X = normal_table(rng, 30_000)
    selector = KeyFactorSelector().fit(np.exp(X), X["a"] * X["b"] > 0)
    assert selector.interactions_ == [("product", "a", "b")]


@pytest.mark.parametrize(("n_true", "capped"), [(11, False), (15, True)])
def test_a_list_says_when_it_stopped_at_its_cap(rng, n_true, capped):
    X = rng.normal(size=(10_000, 20))
    selector = KeyFactorSelector().fit(X, default(0.3 * X[:, :n_true].sum(axis=1), rng))
    assert (len(selector.factors_), selector.capped_) == (min(n_true, 12), capped)


def test_two_hundred_rows_give_as_many_true_factors_as_bonferroni():
    ours = theirs = false = 0
    for seed in range(100):
        X, y, _ = draw(np.random.default_rng(seed), 200)
        factors = {*chosen(X, y)}
        ours, false = ours + len(factors & {*TRUE}), false + len(factors - {*TRUE})
        theirs += bonferroni(X, y).isin(TRUE).sum()
    assert ours >= theirs > 50 and false < ours / 10


def test_an_ordered_category_keeps_its_order(rng):
    steps = rng.integers(0, 40, 600)
    rating = pd.Categorical.from_codes(steps, rng.permutation(TOWNS)[:40], True)
    assert chosen(pd.DataFrame({"r": rating}), default(steps / 60, rng)) == ["r"]


def test_special_codes_are_flags_beside_a_line(rng):
    months = rng.integers(0, 60, 2_000)
    column = pd.Series(np.where(rng.random(2_000) < 0.1, -7, months))
    functions = column_basis(column, rng.random(2_000))
    line, flag = functions.table[[0, -1]][:, functions.bins]
    assert ((flag > 0) == (column == -7)).all() and not line[column == -7].any()


def test_a_very_wide_table_is_cut_down_first(rng):
    X = rng.integers(0, 2, (400, 450))
    y = default(2 * X[:, 449] - 2 * X[:, 3], rng)
    assert set(chosen(X, y)) == {"x3", "x449"}


@pytest.mark.parametrize("share", [0.01, 0.3])
def test_chooses_nothing_on_noise(loans, rng, share):
    targets = rng.random((10, 2_000)) < share
    assert sum(bool(chosen(loans.X[:2_000], y)) for y in targets) <= 1


def test_order_and_spelling_do_not_matter(rng):
    X = load_credit()
    y = X.pop("Status")
    X["Twin"] = X["Seniority"]
    expected = chosen(X, y, 8)
    assert "Twin" not in expected
    rows = rng.permutation(len(X))
    assert chosen(X.iloc[rows, ::-1], y.iloc[rows], 8) == expected
    respelt = X.assign(Home=X["Home"].str[::-1], Job=X["Job"].str[::-1])
    assert chosen(respelt, y == "bad", 8) == expected


def test_another_process_gives_the_same_answer():
    code = (
        "import p2plib; s = p2plib.datasets.simulate_loans(31_000);"
        "print(p2plib.KeyFactorSelector(9).fit(s.X, s.y).factors_)"
    )
    settings = os.environ | {"PYTHONHASHSEED": "7", "OPENBLAS_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=settings)
    loans = simulate_loans(31_000)
    assert printed.decode().strip() == str(chosen(loans.X, loans.y, 9))


def test_class_weights_on_noise_choose_nothing():
    def run(rng):
        y = rng.random(2_000) < 0.3
        return chosen(normal_table(rng), y, sample_weight=np.where(y, 1, 5))

    assert extras(run, [])[1] <= 2


def test_a_few_heavy_rows_are_not_much_evidence():
    def run(rng):
        weights = rng.lognormal(0, 2, 2_000)
        return chosen(normal_table(rng), rng.random(2_000) < 0.3, sample_weight=weights)

    assert extras(run, [])[1] <= 2


def test_repeat_borrowers_are_not_independent_evidence():
    def run(rng, grouped=True):
        who = np.repeat(range(500), 8)
        X = normal_table(rng, 500).assign(
            region=rng.choice([*"pqrstuvw"], 500), town=rng.choice(TOWNS[:100], 500)
        )
        X["a"] = (50 * X["a"]).round()
        X = X.iloc[who].assign(loan=rng.normal(size=len(who)))
        y = default(0.012 * X["a"] + 0.2 * X["loan"] + rng.normal(size=500)[who], rng)
        return chosen(X, y, groups=who if grouped else None)

    missed, false = extras(run, ["a", "loan"])
    assert missed == 0 and false <= 3
    assert extras(lambda rng: run(rng, False), ["a", "loan"])[1] > 20


@pytest.mark.parametrize("daily", [False, True])
def test_columns_that_mark_the_calendar_are_not_factors(daily):
    def run(rng, held=True):
        X = normal_table(rng, 20_000)[["a", "b"]]
        age = rng.uniform(1, 36, len(X)).round(2 * daily)
        late = age < 20.3
        risk = np.exp(-3 + 0.8 * X["a"] + 0.5 * X["b"] + late) * age / 12
        X = X.assign(
            new_field=np.where(late, rng.normal(size=len(X)), np.nan),
            era=np.where(late, "new", "old"),
            drifting=age / 10 + rng.normal(size=len(X)),
        )
        y = rng.exponential(size=len(X)) < risk
        return chosen(X, y, controls=pd.DataFrame({"age": age}) if held else None)

    assert extras(run, "ab", range(5)) == (0, 0)
    assert extras(lambda rng: run(rng, False), "ab", range(1))[1] > 0


def test_controls_and_their_copies_are_never_factors():
    X = load_lending_club()[:40_000]
    y = X.pop("loan_status")
    for size in (None, 5):
        factors = chosen(X, y, size, controls=X[["int_rate"]])
        assert "annual_inc" in factors
        assert not {"int_rate", "grade", "sub_grade"}.intersection(factors)


@pytest.mark.parametrize("name", ["sample_weight", "groups", "controls"])
def test_rows_in_another_order_are_refused(loans, name):
    with pytest.raises(InputError, match="different orders"):
        chosen(loans.X, loans.y, **{name: loans.X["age"].fillna(30)[::-1]})


def test_some_rows_of_a_binned_table_give_what_a_fit_on_them_gives(loans):
    X, y, rows = loans.X, loans.y.to_numpy(), np.arange(len(loans.y))
    binned = BinnedTable.of(X, y, "binary", np.ones(len(y)), rows, X[[]])
    selector = KeyFactorSelector(5, keep=["gender"])
    for part in (rows, rows[::2]):
        expected = selector.fit(X.iloc[part], y[part]).factors_
        assert binned.choose(5, ["gender"], [], part).factors == expected
    assert binned.choose(None, [], [], rows[:1]).factors == []


def test_weights_shift_the_choice_but_add_no_evidence(rng):
    X = normal_table(rng)
    first = np.arange(len(X)) < 1_000
    y = default(np.where(first, X["a"], X["b"]), rng)
    for scale in (1e-6, 1e6):
        assert chosen(X, y, sample_weight=np.where(first, 1, 0.01) * scale) == ["a"]
        assert chosen(X, y, sample_weight=np.where(first, 0.01, 1) * scale) == ["b"]


def test_kept_columns_count_and_displace_their_copies(loans):
    factors = chosen(loans.X, loans.y, 4, keep=["credit_rating", "gender"])
    assert len(factors) == 4 and factors[-1] == "gender"
    assert "credit_rating" in factors and "interest_rate" not in factors
    assert chosen(loans.X.assign(one=1), loans.y, keep="one")[-1] == "one"


def test_the_judge_takes_a_weak_prior_and_refuses_a_useless_one(rng):
    X = normal_table(rng, 30_000)
    y = X["a"] + 0.025 * X["b"] + rng.normal(size=len(X))
    assert chosen(X, y) == ["a"]
    selector = KeyFactorSelector(priors=["b", "c"]).fit(X, y)
    assert selector.factors_ == ["a", "b"]
    assert len(selector.stages_.candidates) == 4


def test_a_prior_wins_a_tie_when_the_number_is_fixed(rng):
    X = normal_table(rng).assign(twin=lambda table: table["a"])
    assert chosen(X, default(X["a"], rng), 1, priors=["twin"]) == ["twin"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": ["agee"]}, "Did you mean 'age'"),
        ({"priors": ["agee"]}, "Did you mean 'age'"),
        ({"keep": ["age", "city"], "n_features_to_select": 1}, "Cannot keep 2"),
        ({"n_features_to_select": 18}, "from 1 to 17"),
        ({"sample_weight": -np.ones(8_000)}, "negative"),
        ({"groups": "member_id"}, "not one column"),
        ({"sample_weight": [1, 2]}, "one weight for each"),
    ],
)
def test_bad_options_are_named(loans, options, message):
    with pytest.raises(InputError, match=message):
        chosen(loans.X, loans.y, **options)


def test_bad_targets_are_named(loans):
    with pytest.raises(InputError, match="one class"):
        chosen(loans.X, loans.y * 0)
    with pytest.raises(InputError, match="8,000 classes"):
        chosen(loans.X, "loan " + loans.X.index.astype(str))


def test_long_borrower_ids_stay_distinct_beside_a_missing_one(rng):
    X = normal_table(rng)
    ids = pd.array([None, *(2**62 + np.arange(1, len(X)) // 2)], dtype="Int64")
    assert chosen(X, default(X["a"], rng), groups=pd.Series(ids)) == ["a"]
