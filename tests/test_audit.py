import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_auc_score

from p2plib.audit import audit_columns, columns, protected_attributes
from p2plib.audit.dictionaries import look_up
from p2plib.audit.evidence import Z, binned_auc, cautious_odds, explained_share
from p2plib.datasets import (
    load_credit,
    load_lending_club,
    load_lending_club_2011,
    simulate_loans,
)
from p2plib.errors import InputError
from p2plib.loans.identifiers import identifier_reason
from p2plib.reading import read_loans
from tests.planted import HONEST, LEAKS, disguise, plant, score, snapshot

N = 3000
BARRED = [
    "Ratio to an amount",
    "Small difference from an amount",
    "Sum of two amounts, shifted",
    "Product of two amounts, scaled",
    "Three that mask each other",
    "Count of reminders",
]
MISSED = [
    "Rounded when bad",
    "Copy, 30% flipped",
    "Logins after issue",
    "Price on the secondary market",
    "Limit, cut after trouble",
]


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


def kinds(loans, dates=None, **added):
    """The kind of each barred column."""
    X, y = loans
    audit = audit_columns(X.assign(**added), y, dates=dates)
    return {name: audit.verdicts[name].kind for name in audit.set_aside}


def blind_verdicts(X, y, rng, **options):
    hidden, true_names = disguise(X, rng)
    verdicts = audit_columns(hidden, y.rename("y"), **options).verdicts
    return {true_names[name]: verdict.kind for name, verdict in verdicts.items()}


def blind_export(table, status, date, rng):
    bad = table[status].str.contains("Charged|Default")
    running = ~bad & ~table[status].str.contains("Fully Paid|Completed")
    X = table.drop(columns=[status, date])
    found = blind_verdicts(X, bad, rng, dates=table[date], running=running)
    # A flag on a handful of loans can be neither convicted nor chosen.
    later = {n for n in look_up(X, status)[0] if X[n].duplicated().sum() < len(X) - 2}
    return found, later


@pytest.mark.parametrize("kind", [kind for kind in LEAKS if kind not in MISSED])
def test_a_planted_leak_is_barred_or_doubted_and_nothing_else_barred(loans, kind, rng):
    X, planted = plant(*loans, LEAKS[kind], ["loan_amount", "income"], rng)
    audit = audit_columns(X, loans[1])
    assert set(audit.set_aside) <= set(planted) <= set(audit.verdicts)
    assert kind not in BARRED or list(audit.set_aside) == planted


@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_column_stays(loans, kind, rng):
    X, _ = plant(*loans, HONEST[kind], ["loan_amount", "income"], rng)
    assert audit_columns(X, loans[1]).set_aside == {}


def test_strength_earns_a_doubt_until_it_decides_the_outcome(loans, rng):
    X, y = loans
    scores = {auc: score(y.to_numpy(), rng, auc) for auc in (0.7, 0.9, 0.99)}
    found = blind_verdicts(X.join(pd.DataFrame(scores, X.index)), y, rng)
    assert found == {0.9: "doubtful", 0.99: "leak"}


@pytest.mark.parametrize("terms", [[36, 60], [3, 6, 12, 24, 48], range(3, 37)])
@pytest.mark.parametrize("prepayment", [1e-9, 0.02])
def test_running_loans_convict_no_honest_column(terms, prepayment, rng):
    X, y, issued, running = snapshot(8000, terms, prepayment, rng)
    found = blind_verdicts(X, y, rng, dates=issued, running=running)
    assert all(name.startswith("later") for name in found if found[name] != "doubtful")


@pytest.mark.parametrize("binary", [True, False])
def test_running_loans_expose_what_the_outcome_does_not(binary, rng):
    X, y, issued, running = snapshot(8000, [36, 60], 0.02, rng)
    y = y if binary else pd.Series(rng.normal(size=len(y))).mask(running)
    found = blind_verdicts(X, y, rng, dates=issued, running=running)
    assert found == {"later_fees": "leak", "later_due": "leak"}
    ended = audit_columns(X[~running], y[~running], dates=issued[~running])
    assert "later_fees" not in ended.set_aside


@pytest.mark.parametrize("as_of", [None, "2011-01-01", "2012-07-01", "2015-01-01"])
def test_a_replay_loses_its_later_columns_with_names_hidden(as_of, rng):
    table = load_lending_club_2011(as_of)
    found, _ = blind_export(table, "loan_status", "issue_d", rng)
    later = dict.fromkeys(
        table.loc[:, "total_pymnt":].columns.drop("loan_status", "ignore"), "leak"
    )
    del found["id"], found[min({"fico_range_low", "fico_range_high"} & set(found))]
    assert found == later


@pytest.mark.parametrize(
    ("file", "status", "date"),
    [
        ("lending_club_wide_2000.csv", "loan_status", "issue_d"),
        ("prosper.csv.gz", "LoanStatus", "LoanOriginationDate"),
    ],
)
def test_a_raw_export_with_its_names_hidden(outside, file, status, date, rng):
    table = read_loans(outside / file).dropna(subset=status)
    found, later = blind_export(table, status, date, rng)
    assert len(later) > 10
    assert later <= {name for name, kind in found.items() if kind != "doubtful"}
    leaks = {name for name, kind in found.items() if kind == "leak"}
    assert leaks <= look_up(table, status)[0].keys()


def test_copies_and_parts_of_a_named_leak_go_in_any_unit(loans, rng):
    fees, interest, other = rng.gamma(2, 500, (3, N)).round(2)
    assert kinds(loans, fees=fees, interest=interest) == {}
    found = kinds(
        loans,
        copy=other,
        in_euros=(other / 1.1).round(1),
        fees=100 * fees,
        interest=-interest,
        total_pymnt=fees + interest,
        total_rec_int=other,
    )
    assert set(found.values()) == {"leak"} and len(found) == 6


def test_a_field_set_with_a_later_date_goes(loans, rng):
    issued = pd.Series(pd.Timestamp("2015-01-01"), loans[0].index)
    helped = rng.random(N) < 0.03
    added = {
        "helped_on": (issued + pd.Timedelta(days=200)).where(helped),
        "helped": helped,
        "relief": np.where(helped, rng.random(N), np.nan),
    }
    assert kinds(loans, dates=issued, **added) == dict.fromkeys(added, "leak")


def test_arrears_and_their_ratios_are_only_doubtful(rng):
    trouble = (rng.random(20_000) < 0.08) * rng.gamma(1, 2, 20_000)
    X = pd.DataFrame({days: rng.poisson(trouble) for days in (30, 60, 90)})
    y = rng.random(20_000) < expit(-3 + 1.5 * np.sqrt(X[90]) + X[60])
    audit = audit_columns(X, y)
    assert not audit.set_aside and 90 in audit.notes


def test_nothing_is_barred_when_separate_causes_decide_the_outcome(rng):
    causes = pd.DataFrame(rng.normal(size=(N, 4)))
    assert not audit_columns(causes, causes.sum(axis=1) > 1).set_aside


def test_units_order_and_seed_do_not_change_the_verdicts(rng):
    loans = simulate_loans(30_000, leak=True)
    expected = audit_columns(loans.X, loans.y)
    assert audit_columns(loans.X.iloc[:, ::-1], loans.y) == expected
    X = loans.X.assign(
        late_fees=(100 * loans.X["late_fees"]).round().astype(int),
        amount_repaid=loans.X["amount_repaid"] / 1000,
    )
    for seed in range(3):
        audit = audit_columns(X, loans.y, random_state=seed)
        assert audit.verdicts.keys() == audit.set_aside.keys() == set(loans.leaks)


def test_measures_agree_with_scikit_learn_scipy_and_a_loop(rng):
    bad = rng.random(N) < 0.3
    count = pd.Series(rng.poisson(0.3 + bad))
    assert binned_auc(count, bad) == pytest.approx(roc_auc_score(bad, count), abs=0.005)
    share = binomtest(30, 42).proportion_ci(2 * norm.cdf(Z) - 1, method="wilson").low
    assert cautious_odds(30, 12) == pytest.approx(share / (1 - share))
    target, cells = rng.normal(size=50), rng.integers(0, 6, 50)
    others = [np.delete(target, i)[np.delete(cells, i) == cells[i]] for i in range(50)]
    errors = target - [np.mean([*rows, 0, 0]) for rows in others]
    expected = 1 - np.sum(errors**2) / np.sum(target**2)
    assert explained_share(target, cells) == pytest.approx(expected)


@pytest.mark.parametrize("n_loans", [2, 8, 20, "mixed"])
def test_a_repeated_borrower_is_an_identifier_as_text_or_number(n_loans, rng):
    sizes = rng.integers(2, 21, 300) if n_loans == "mixed" else n_loans
    who = rng.permutation(np.repeat(np.arange(300), sizes))
    for ids in (
        who + 1000,
        rng.integers(10**7, 10**8, 300)[who],
        [f"u{i}" for i in who],
    ):
        assert identifier_reason(pd.Series(ids, name="x"))


def test_prices_scores_branches_and_postcodes_are_no_identifiers(rng):
    honest = {
        "price": rng.lognormal(14.5, 0.25, 2000).round(),
        "score": rng.integers(300, 850, 5000),
        "office": [f"b{i}" for i in rng.integers(0, 200, 20_000)],
        "zip_code": [f"{i}xx" for i in rng.integers(0, 900, 2000)],
    }
    assert not [n for n, x in honest.items() if identifier_reason(pd.Series(x, name=n))]


def test_structure(loans, rng):
    X, _ = loans
    found = kinds(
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
    assert found == {
        **dict.fromkeys(["empty", "nearly_empty"], "empty"),
        "constant": "constant",
        **dict.fromkeys(
            ["counter", "tens", "account", "ListingNumber", "member_id", "code"],
            "identifier",
        ),
        "story": "free text",
        **dict.fromkeys(["income", "interest_rate", "occupation"], "duplicate"),
    }


def test_constants_and_duplicates_are_judged_on_every_row(loans, monkeypatch):
    monkeypatch.setattr(columns, "SAMPLE_ROWS", 100)
    first, last = np.zeros((2, N))
    first[0] = last[-1] = 1
    near_twin = np.where(last, "pilot", loans[0]["occupation"])
    assert kinds(loans, first=first, last=last, near_twin=near_twin) == {}


def test_sparse_amounts_in_the_same_rows_are_not_duplicates(loans, rng):
    income, debt = np.where(np.arange(N) < 40, rng.random((2, N)), np.nan)
    assert kinds(loans, joint_income=income, joint_debt=debt) == {}


def test_amounts_of_the_same_repeat_borrowers_are_not_duplicates(loans, rng):
    wage, savings = rng.random((2, N // 8))[:, np.arange(N) // 8]
    assert kinds(loans, wage=wage, savings=savings) == {}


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
    assert kinds(loans, dates=issued, **dated) == {
        "applied": "date",
        "last_paid": "leak",
        "vintage": "date",
    }
    assert list(kinds(loans, **dated)) == [
        "applied",
        "last_paid",
        "joined",
        "vintage",
    ]


def test_numbers_as_issue_dates_convict_no_date(loans, rng):
    born = pd.Timestamp("1950") + pd.to_timedelta(rng.integers(0, 15_000, N), "D")
    assert kinds(loans, dates=rng.integers(2010, 2015, N), born=born) == {}


def test_the_term_stays_though_a_later_count_has_caught_up_with_it(loans, rng):
    term = rng.choice([6, 12, 24], N)
    assert kinds(loans, 借款期限=term, 当前到期期数=term) == {"当前到期期数": "leak"}


def test_dictionaries_ignore_case_and_punctuation():
    names = ["Total Pymnt", "lp.customer.payments", "WORSE_LATE_CATEGORY", "int_rate"]
    assert list(look_up(names, "bad")[0]) == names[:3]


def test_a_generic_name_is_barred_only_in_the_platforms_own_export():
    generic = ["balance", "Status", "PrincipalBalance", "recoveries", "grade"]
    assert look_up(generic, "interest_rate")[0] == {}
    bondora = [*generic, "NewCreditCustomer", "AppliedAmount", "UseOfLoan"]
    assert list(look_up(bondora, "bad")[0]) == ["Status", "PrincipalBalance"]


def test_total_pymnt_goes_under_any_name_and_in_any_order(club, rng):
    for _ in range(2):
        X, true_names = disguise(club.drop(columns="loan_status"), rng)
        set_aside = audit_columns(X, club["loan_status"]).set_aside
        assert [true_names[name] for name in set_aside] == ["total_pymnt"]


def test_chinese_exports_lose_only_what_came_later():
    known = [
        "初始评级",
        "借款成功日期",
        "总待还本金",
        "历史逾期还款期数",
        "我的投资金额",
    ]
    later = ["待还本金", "已还利息", "标当前逾期天数"]
    assert list(look_up(known + later, "标当前状态")[0]) == later
    renrendai = ["风险等级", "申请借款", "逾期次数"]
    assert list(look_up(renrendai, "标的状态")[0]) == ["逾期次数"]
    assert look_up(["逾期次数"], "违约")[0] == {}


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
    assert list(audit_columns(X, y).set_aside) == [5]


def test_bad_input(loans):
    X, y = loans
    with pytest.raises(InputError, match="Did you mean 'income'"):
        audit_columns(X, y, keep=["incme"])
    with pytest.raises(InputError, match="same rows"):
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
    assert f"other than 0.0 for {owes[bad].mean():.1%} of bad loans" in reason
