import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from p2plib import read_loans
from p2plib.audit import audit_columns, columns, protected_attributes
from p2plib.audit.dictionaries import known_leaks
from p2plib.audit.evidence import Z, weigh
from p2plib.audit.single import leaks_alone
from p2plib.datasets import load_credit, load_lending_club, simulate_loans
from p2plib.errors import InputError
from tests.planted import HONEST, LEAKS, disguise, flag, plant, score

N = 3000
SYMMETRIC = "Copy, reversed in large loans"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def loans():
    table = simulate_loans(N).table.sample(frac=1, random_state=0)
    X = table[["loan_amount", "income", "interest_rate", "occupation"]]
    return X, table["default"]


@pytest.fixture(scope="module")
def club():
    return load_lending_club(with_leak=True).sample(5000, random_state=0)


def reasons(loans, keep=(), dates=None, **added):
    X, y = loans
    return audit_columns(X.assign(**added), y, keep=keep, dates=dates).set_aside


def kinds(set_aside):
    return {name: reason.split(":")[0] for name, reason in set_aside.items()}


@pytest.mark.parametrize("kind", [kind for kind in LEAKS if kind != SYMMETRIC])
def test_a_planted_leak_goes_and_nothing_else(loans, kind, rng):
    X, planted = plant(*loans, LEAKS[kind], ["loan_amount", "income"], rng)
    assert list(audit_columns(X, loans[1]).set_aside) == planted


@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_column_stays(loans, kind, rng):
    X, _ = plant(*loans, HONEST[kind], ["loan_amount", "income"], rng)
    assert audit_columns(X, loans[1]).set_aside == {}


def test_trees_break_up_a_pair_that_no_simple_rule_sees(loans, rng):
    X, planted = plant(*loans, LEAKS[SYMMETRIC], ["loan_amount", "income"], rng)
    [(name, reason)] = audit_columns(X, loans[1]).set_aside.items()
    assert "boosted trees" in reason
    # Each of the two is the other one, flipped by the outcome, so either may go.
    assert name in [*planted, "loan_amount"]


def test_the_stronger_column_of_a_pair_can_be_the_innocent_one(loans, rng):
    y = loans[1].to_numpy()
    bureau = score(y, rng, 0.83).round()
    later = bureau + 60 * y + rng.normal(0, 15, N)
    assert list(reasons(loans, bureau=bureau, later=later)) == ["later"]


def test_a_harmless_looking_part_of_a_leaking_total_goes(loans, rng):
    X, y = loans
    principal = X["loan_amount"] * np.where(y, rng.uniform(0, 0.5, N), 1)
    interest = rng.gamma(2, 50, N).round(2)
    total = principal + interest
    assert reasons(loans, interest=interest) == {}
    found = reasons(loans, principal=principal, interest=interest, total=total)
    assert set(found) == {"principal", "interest", "total"}
    assert "adds up to total" in found["interest"]


def test_a_strong_score_gets_a_note(loans, rng):
    X, y = loans
    audit = audit_columns(X.assign(bureau=score(y.to_numpy(), rng, 0.85)), y)
    assert list(audit.notes) == ["bureau"]


@pytest.mark.parametrize("n_rows", [200, 1000, 20_000])
def test_slopes_and_many_small_levels_are_not_cliffs(n_rows, rng):
    for _ in range(5):
        bad = (rng.random(n_rows) < 0.1).astype(int)
        postcode = rng.integers(0, n_rows // 14, n_rows).astype(str)
        X = pd.DataFrame({"score": score(bad, rng, 0.84), "postcode": postcode})
        assert leaks_alone(X, bad)[0] == {}


@pytest.mark.parametrize("sign", [1, -1])
def test_a_steep_tail_stays_but_a_code_at_its_end_goes(sign, rng):
    n = 20_000
    tails = {
        "arrears": 0.9 * (rng.random(n) < 0.1) * rng.geometric(0.3, n),
        "searches": 2.0 * rng.poisson(0.3, n),
        "heavy score": 0.5 * rng.lognormal(0, 1, n),
    }
    for name, x in tails.items():
        bad = (rng.random(n) < expit(x - 3.5)).astype(int)
        coded = np.where(flag(bad, rng, 0.3, 0.001), -1, x)
        X = sign * pd.DataFrame({name: x, "coded": coded})
        assert list(leaks_alone(X, bad)[0]) == ["coded"]


def test_trees_bar_nothing_when_separate_causes_decide_the_outcome(rng):
    causes = pd.DataFrame(rng.normal(size=(N, 4)))
    audit = audit_columns(causes, causes.sum(axis=1) + rng.normal(0, 0.3, N) > 1)
    assert not audit.set_aside and audit.notes


def test_a_close_verdict_on_a_pair_is_noted_on_the_column_that_stays(rng):
    y, shared = rng.integers(0, 2, N), rng.normal(100, 10, N)
    a, b = (shared + side * y + rng.normal(0, 0.3, N) for side in (1, -1))
    audit = audit_columns(pd.DataFrame({"a": a, "b": b}), y)
    [barred], [noted] = audit.set_aside, audit.notes
    assert f"We set {barred} aside" in audit.notes[noted]


def test_a_decision_made_from_the_columns_is_not_called_plain_leakage(rng):
    y = rng.integers(0, 2, 500)
    X = pd.DataFrame({j: flag(y, rng, 0.9, 0.1) for j in range(9)})
    reasons = audit_columns(X, y).set_aside
    assert set(kinds(reasons).values()) == {"Leak, or grounds for a decision"}


def test_threads_do_not_change_the_audit(loans, rng):
    X, _ = plant(*loans, LEAKS["Ratio to an amount"], ["loan_amount", "income"], rng)
    X = X.assign(a=score(loans[1], rng, 0.85), b=score(loans[1], rng, 0.85))
    audits = [audit_columns(X, loans[1])]  # Loads the libraries that we limit below.
    for n_threads in (1, 2):
        with threadpool_limits(n_threads):
            audits.append(audit_columns(X, loans[1]))
    assert audits[0].set_aside and audits[0] == audits[1] == audits[2]


def test_evidence_agrees_with_scikit_learn_and_scipy(rng):
    bad = rng.integers(0, 2, N)
    late = flag(bad, rng, 0.4, 0.1)
    evidence = weigh(pd.Series(late), bad)
    assert evidence.auc == pytest.approx(roc_auc_score(bad, late), abs=0.002)

    def odds_low(hits):
        test = binomtest(int(hits.sum()), len(hits))
        share = test.proportion_ci(2 * norm.cdf(Z) - 1, method="wilson").low
        return share / (1 - share)

    expected = odds_low(bad[late] == 1) * odds_low(bad[~late] == 0)
    assert evidence.cliff_low == pytest.approx(expected)
    assert (evidence.beyond_cliff == late).all()


def test_structure(loans, rng):
    X, _ = loans
    found = reasons(
        loans,
        empty=np.nan,
        nearly_empty=[1.5, 2.5] + [np.nan] * (N - 2),
        constant="EUR",
        counter=np.arange(N),
        tens=10 * rng.permutation(2 * N)[:N],
        account=rng.integers(10**8, 10**9, N),
        ListingNumber=rng.choice(10**6, N, replace=False),
        inquiry_number=rng.geometric(0.05, N),
        member_id=rng.integers(0, 500, N),
        code=[f"L{number:x}" for number in range(N)],
        story=[f"I need {number} to mend my roof" for number in rng.integers(0, 99, N)],
        twin=X["income"],
        percent=1 - X["interest_rate"] / 100,
        job_code=pd.factorize(X["occupation"])[0],
        cents=rng.lognormal(16, 1, N).round(),
        one_value_and_gaps=rng.choice([1, np.nan], N),
    )
    assert kinds(found) == {
        **dict.fromkeys(["empty", "nearly_empty"], "Empty"),
        "constant": "Constant",
        **dict.fromkeys(
            ["counter", "tens", "account", "ListingNumber", "member_id", "code"],
            "Identifier",
        ),
        "story": "Free text",
        **dict.fromkeys(["twin", "percent", "job_code"], "Duplicate"),
    }


def test_constants_and_duplicates_are_judged_on_every_row(loans, monkeypatch):
    monkeypatch.setattr(columns, "SAMPLE_ROWS", 100)
    first, last = np.zeros((2, N))
    first[0] = last[-1] = 1
    near_twin = np.where(last, "pilot", loans[0]["occupation"])
    assert reasons(loans, first=first, last=last, near_twin=near_twin) == {}


def test_sparse_amounts_in_the_same_rows_are_not_duplicates(loans, rng):
    income, debt = np.where(np.arange(N) < 40, rng.random((2, N)), np.nan)
    assert reasons(loans, joint_income=income, joint_debt=debt) == {}


def test_keep_overrides_and_says_so(loans):
    X, y = loans
    X = X.assign(copy=y, twin=X["income"])
    audit = audit_columns(X, y, keep=["copy", "twin"])
    assert list(audit.set_aside) == ["income"]
    assert list(audit.notes) == ["copy"]
    assert "Leak" in audit.notes["copy"]


def test_dates(loans, rng):
    def days(low, high):
        return pd.to_timedelta(rng.integers(low, high, N), unit="D")

    issued = pd.Series(pd.Timestamp("2015-01-01") + days(0, 2500), loans[0].index)
    dated = {
        "applied": issued - days(0, 20),
        "last_paid": issued + days(40, 900),
        "joined": issued - days(200, 2000),
        "first_credit": issued - days(1000, 12_000),
        "vintage": issued.dt.year,
    }
    assert kinds(reasons(loans, dates=issued, **dated)) == {
        "applied": "Date",
        "last_paid": "Leak",
        "vintage": "Date",
    }
    assert list(reasons(loans, **dated)) == [
        "applied",
        "last_paid",
        "joined",
        "vintage",
    ]


def test_dictionaries_ignore_case_and_punctuation():
    names = ["Total Pymnt", "lp.customer.payments", "WORSE_LATE_CATEGORY", "int_rate"]
    assert list(known_leaks(names, "bad")) == names[:3]


def test_a_generic_name_is_barred_only_in_the_platforms_own_export():
    generic = ["balance", "Status", "PrincipalBalance", "recoveries", "grade"]
    assert known_leaks(generic, "interest_rate") == {}
    bondora = [*generic, "NewCreditCustomer", "AppliedAmount", "UseOfLoan"]
    assert list(known_leaks(bondora, "bad")) == ["Status", "PrincipalBalance"]


def test_total_pymnt_goes_under_any_name_and_in_any_order(club, rng):
    for _ in range(2):
        X, true_names = disguise(club.drop(columns="loan_status"), rng)
        set_aside = audit_columns(X, club["loan_status"]).set_aside
        assert [true_names[name] for name in set_aside] == ["total_pymnt"]


def test_column_order_does_not_change_the_evidence(club):
    X, y = club.drop(columns="loan_status").add_prefix("x"), club["loan_status"]
    assert audit_columns(X, y) == audit_columns(X.iloc[:, ::-1], y)


def test_the_rate_as_target_loses_the_grades_and_what_came_later(club):
    X, y = club.drop(columns="int_rate"), club["int_rate"]
    expected = {"grade", "sub_grade", "installment", "loan_status", "total_pymnt"}
    assert set(audit_columns(X, y).set_aside) == expected
    hidden = audit_columns(X.add_prefix("x"), y.rename("y"))
    assert set(hidden.set_aside) == {"xgrade", "xsub_grade"}


def test_credit_data_is_clean():
    X = load_credit()
    audit = audit_columns(X, X.pop("Status") == "bad")
    assert (audit.set_aside, audit.notes) == ({}, {})


def test_a_raw_export_with_its_names_hidden(outside, rng):
    X = read_loans(outside / "lending_club_wide_2000.csv")
    X = X[X["loan_status"].isin(["Fully Paid", "Charged Off"])]
    y = X.pop("loan_status") == "Charged Off"
    hidden, true_names = disguise(X, rng)
    found = {
        true_names[c]: why for c, why in audit_columns(hidden, y).set_aside.items()
    }
    later = known_leaks(X, "loan_status").keys()
    assert len(later) > 30
    assert later <= found.keys()
    assert {name for name, kind in kinds(found).items() if kind == "Leak"} <= later


@pytest.mark.parametrize("repeats", [1, 50])
@pytest.mark.parametrize("binary", [True, False])
def test_awkward_columns_are_no_error(repeats, binary, rng):
    awkward = {
        0: [1, np.inf, 2, 3],
        1: pd.array([1, None, 2, 2], "Int64"),
        2: [1, 1, None, "a"],
        3: pd.to_timedelta([1, 2, 1, 3], "D"),
        4: [1e308, -1e308, -1e308, 1],
        5: pd.Categorical(list("aaaa"), list("ab")),
    }
    X = pd.concat([pd.DataFrame(awkward)] * repeats)
    y = rng.permutation(len(X)) % (2 if binary else len(X))
    assert kinds(audit_columns(X, y).set_aside) == {5: "Constant"}


def test_bad_input(loans):
    X, y = loans
    with pytest.raises(InputError, match="Did you mean 'income'"):
        audit_columns(X, y, keep=["incme"])
    with pytest.raises(InputError, match="one value for each row"):
        audit_columns(X, y[:5])
    with pytest.raises(InputError, match="Two columns"):
        audit_columns(X[["income", "income"]], y)


def test_protected_attributes_match_whole_words():
    innocent = ["mortgage", "average", "Essex", "statement", "loan_age", "trace"]
    flagged = ["Gender", "DateOfBirth", "addr_state", "借款人年龄", "Marital", "AGE2"]
    found = protected_attributes(innocent + flagged)
    assert list(found) == flagged
    assert found["借款人年龄"] == found["DateOfBirth"] == "age"


@pytest.mark.parametrize("seed", range(4))
def test_a_fee_is_barred_and_described_by_whether_any_is_owed(seed):
    rng = np.random.default_rng(seed)
    bad = rng.random(8000) < 0.17
    owes = rng.random(8000) < np.where(bad, 0.2, 0.02)
    fees = pd.DataFrame({"fee": owes * rng.gamma(2, 20, 8000).round(2)})
    reason = audit_columns(fees, pd.Series(bad)).set_aside["fee"]
    assert f"other than zero for {owes[bad].mean():.1%} of bad loans" in reason
