"""Running loans: the horizon, the vintage curves, and how a file can hide them."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

import p2plib
from p2plib.datasets import load_lending_club_2011, simulate_loans
from p2plib.errors import InputError
from p2plib.loans.vintages import incidence, incidence_from_status

find = partial(p2plib.find_key_factors, n_resamples=0)
COLUMNS = ["interest_rate", "overdue_times", "owns_car", "app_user", "term_months"]
TRUE = {"interest_rate", "overdue_times"}


@pytest.fixture(scope="module")
def loans():
    return simulate_loans(20_000, as_of="2018-12-31")


@pytest.fixture(scope="module")
def export(loans):
    return loans.table[[*COLUMNS, "issue_date", "default_date", "loan_status"]]


def true_rate(loans, findings):
    horizon = findings.design["horizon_months"] or 1000
    return (loans.truth["default_months"] <= horizon).mean()


def test_incidence_is_kaplan_meier_with_repaid_loans_kept_in():
    rng = np.random.default_rng(0)
    age, weights = rng.integers(1, 40, 2000), rng.integers(1, 4, 2000)
    default = np.where(rng.random(2000) < 0.3, rng.integers(1, 30, 2000), np.inf)
    fit = SurvfuncRight(np.minimum(age, default), default <= age, freq_weights=weights)
    curve = incidence(age, default, weights)
    assert curve[fit.surv_times.astype(int)] == pytest.approx(1 - fit.surv_prob)

    repaid = np.where(np.isinf(default), rng.integers(1, 60, 2000), np.inf)
    state = np.select([default <= age, repaid <= age], [1, 2], 0)
    competing = CumIncidenceRight(np.min([age, default, repaid], axis=0), state)
    at_24 = competing.cinc[0][competing.times == 24]
    assert incidence(age, default)[24] == pytest.approx(at_24, abs=0.005)


def test_a_curve_is_recovered_from_the_status_at_each_age():
    age = np.arange(1.0, 49).repeat(1000)
    bad = np.tile(np.arange(1000), 48) < 10 * np.minimum(age, 24)
    curve = incidence_from_status(age, bad, np.ones(len(age)))
    assert curve[[6, 18, 36]] == pytest.approx([0.06, 0.18, 0.24], abs=0.005)


def as_flag(table):
    return table.assign(loan_status=1 * (table["loan_status"] == "Charged Off"))


FILES = {
    "as exported": lambda t: t,
    "no default dates": lambda t: t.drop(columns="default_date"),
    "running coded as 0": as_flag,
    "coded as 0, no default dates": lambda t: as_flag(t).drop(columns="default_date"),
    "running left blank": lambda t: t.replace({"loan_status": {"Current": None}}),
    "a mistyped date": lambda t: t.assign(
        default_date=t["default_date"].mask(
            t.index == t["default_date"].idxmin(), pd.Timestamp("2031")
        )
    ),
    "a scheduled last payment": lambda t: t.drop(columns="default_date").assign(
        last_payment_date=t["issue_date"] + t["term_months"] * pd.Timedelta(days=30.44)
    ),
    "dates as numbers": lambda t: t.assign(
        issue_date=t["issue_date"].dt.strftime("%Y%m%d").astype(int)
    ),
    "dates as categories": lambda t: t.assign(
        **t[["issue_date", "default_date"]].astype("string").astype("category")
    ),
    "a vague name for the date": lambda t: as_flag(t).rename(
        columns={"issue_date": "start_date"}
    ),
    "term in years, running removed": lambda t: t[t["loan_status"] != "Current"].assign(
        term_months=t["term_months"] // 12
    ),
    "bad from the last payment": lambda t: t.rename(
        columns={"default_date": "last_payment_date"}
    ),
    "a flag beside the status": lambda t: as_flag(t).assign(state=t["loan_status"]),
    "running removed": lambda t: t[t["loan_status"] != "Current"],
    "all but the late removed": lambda t: t[
        (t["loan_status"] != "Current") | (t.index % 25 == 0)
    ],
}


@pytest.mark.parametrize("saved", FILES)
def test_the_rate_and_the_factors_are_right_however_the_file_was_saved(
    loans, export, saved
):
    findings = find(FILES[saved](export), "loan_status")
    assert set(findings.factors) == TRUE
    # Only the few oldest loans are left of a file without its running loans.
    error = 0.025 if "removed" in saved else 0.01
    assert findings.design["mean_outcome"] == pytest.approx(
        true_rate(loans, findings), abs=error
    )
    predicted = findings.score(export)["default_probability"].mean()
    assert predicted == pytest.approx(true_rate(loans, findings), abs=2 * error)
    assert (findings.design["horizon_months"] is None) == ("removed" in saved)
    counts = findings.to_dict()["rows"]
    assert counts["read"] == counts["used"] + sum(counts["excluded"].values())


def test_loans_that_have_all_ended_are_judged_on_their_whole_life():
    loans = simulate_loans(5000, as_of="2025-01-01")
    for table in (loans.table, as_flag(loans.table)):
        findings = find(table, "loan_status", k=1)
        assert findings.design["horizon_months"] is None
        assert findings.rows["rows"]["used"] == 5000
    within = find(loans.table, "loan_status", k=1, horizon=12)
    assert within.design["mean_outcome"] == pytest.approx(
        true_rate(loans, within), abs=0.003
    )
    share = true_rate(loans, within) / loans.truth["default"].mean()
    assert within.design["lifetime_share"] == pytest.approx(share, abs=0.1)
    assert "within 12 months" in repr(within) and "by vintage" in within.to_html()


@pytest.mark.parametrize("day", ["2011-07-01", "2012-07-01", "2013-07-01"])
def test_a_replay_states_the_rate_that_the_loans_really_reached(day):
    kept = ["issue_d", "loan_status", "last_pymnt_d", "int_rate", "term"]
    findings = find(load_lending_club_2011(day)[kept], "loan_status", k=1)
    cohort = load_lending_club_2011().query("issue_d <= @day")
    last_paid = cohort["last_pymnt_d"].fillna(cohort["issue_d"])
    months = (last_paid - cohort["issue_d"]).dt.days / 30.44 + 5
    within = months.round() <= findings.design["horizon_months"]
    truth = (cohort["loan_status"].str.endswith("Off") & within).mean()
    assert findings.design["as_of"] == day
    assert findings.design["mean_outcome"] == pytest.approx(truth, abs=0.01)


@pytest.mark.parametrize("hint", ["term", "last_pymnt_d"])
def test_running_loans_show_the_day_of_an_export_long_after_the_last_issue(hint):
    export = load_lending_club_2011("2013-07-01")
    table = export[["issue_d", "loan_status", "int_rate", hint]]
    findings = find(table.rename(columns={"last_pymnt_d": "c7"}), "loan_status", k=1)
    assert "2013-06-01" <= findings.design["as_of"] <= "2013-08-01"


def test_a_test_out_of_time_uses_loans_old_enough_to_judge(export):
    findings = find(export, "loan_status", date="issue_date", k=1)
    issued = export["issue_date"].groupby(findings.split, observed=True)
    horizon = pd.DateOffset(months=findings.design["horizon_months"])
    assert issued.max()["selection"] < issued.min()["test"]
    assert issued.max()["test"] + horizon <= pd.Timestamp("2018-12-31")


def test_a_default_date_makes_a_loan_bad_whatever_its_status(export):
    words = {"Fully Paid": "Repaid", "Charged Off": "Late"}
    status = export["loan_status"].replace(words)
    status[(status == "Late") & (status.index % 4 == 0)] = "Repaid"
    status[(status == "Current") & (status.index % 9 == 0)] = "Late"
    names = {"issue_date": "LoanDate", "default_date": "DefaultDate"}
    bondora = export.assign(loan_status=status).rename(columns=names)
    ours, plain = (find(t, "loan_status", k=1).design for t in (bondora, export))
    named = find(bondora, "loan_status", k=1, good="Repaid").design
    assert ours["mean_outcome"] == named["mean_outcome"] == plain["mean_outcome"]
    assert ours["running_loans"] == plain["running_loans"]


def test_only_the_latest_snapshot_of_a_loan_counts(export):
    latest = export.assign(loan_id=export.index, recorddate=pd.Timestamp("2018-12-31"))
    first = latest[latest["issue_date"] < "2018"].assign(
        loan_status="Current", default_date=pd.NaT, recorddate=pd.Timestamp("2018")
    )
    ours, plain = (
        find(t, "loan_status", k=1) for t in (pd.concat([latest, first]), latest)
    )
    assert ours.rows["rows"]["an earlier row of the same loan_id"] == len(first)
    pd.testing.assert_frame_equal(ours.performance, plain.performance)


def book_of_three_terms(as_of, n_loans=20_000):
    """Each month 1% of loans default and 2% are repaid, so long terms default more."""
    rng = np.random.default_rng(0)
    term, days = rng.choice([12, 24, 48], n_loans), rng.integers(0, 1800, n_loans)
    to_default, to_repay = rng.exponential([[100], [50]], (2, n_loans))
    life = np.min([term, to_default, to_repay], axis=0)
    issued = pd.Timestamp("2014-01-01") + pd.to_timedelta(days, "D")
    closed = issued + pd.to_timedelta((life * 30.4).round(), "D")
    table = pd.DataFrame({"issue_date": issued, "term": term, "closed_date": closed})
    table["default"] = 1 * (life == to_default)
    ended = table["closed_date"] <= as_of
    export = table.assign(
        closed_date=table["closed_date"].where(ended), default=table["default"] * ended
    )
    return export, ended, np.where(table["default"], life, np.inf)


@pytest.mark.parametrize("horizon", [None, 24])
@pytest.mark.parametrize("as_of", ["2018-12-31", "2025-01-01"])
def test_closing_dates_show_whether_running_loans_were_removed(as_of, horizon):
    export, ended, default_age = book_of_three_terms(as_of)
    findings = find(export[ended], "default", horizon=horizon)
    assert findings.design["horizon_months"] == horizon
    assert (findings.rows["rows"]["used"] == ended.sum()) == ended.all()
    truth = np.mean(default_age <= (horizon or 48))
    assert findings.design["mean_outcome"] == pytest.approx(truth, abs=0.007)
    assert not any("--as-of" in caution for caution in findings.cautions)


@pytest.mark.parametrize(("name", "per_month"), [("years", 1 / 12), ("days", 30.4)])
def test_the_name_of_the_term_gives_its_unit(name, per_month):
    export, _, _ = book_of_three_terms("2025-01-01", 3000)
    table = export[["issue_date", "default"]]
    table = table.assign(**{f"term_{name}": export["term"] * per_month})
    for as_of, all_ended in {"2020-01-01": False, "2025-01-01": True}.items():
        design = find(table, "default", as_of=as_of).design
        assert (design["horizon_months"] is None) == all_ended


@pytest.mark.parametrize("as_of", ["2018-12-06", "2019-09-01"])
def test_the_day_of_the_export_is_found_when_few_loans_run_their_term(as_of):
    export, ended, _ = book_of_three_terms(as_of, 60_000)
    status = np.where(ended, np.where(export["default"], "bad", "paid"), "open")
    table = export[["issue_date", "term"]].assign(status=status).query("term == 48")
    kept = (table["status"] != "open") | (table.index % 2 == 0)
    found = find(table[kept].assign(x=table["term"].cumsum() % 7), "status").design
    assert abs(pd.Timestamp(found["as_of"]) - pd.Timestamp(as_of)).days < 15


def test_a_horizon_on_ended_loans_needs_enough_dated_defaults():
    export, _, _ = book_of_three_terms("2025-01-01", 1000)
    with pytest.raises(InputError, match="Raise --horizon"):
        find(export, "default", horizon=1)
    with pytest.raises(InputError, match="needs the day of each default"):
        find(export.drop(columns="closed_date"), "default", horizon=12)


@pytest.mark.parametrize("as_of", ["2018-12-31", "2025-01-01"])
def test_the_term_shows_whether_loans_coded_as_good_may_be_running(as_of):
    export, ended, default_age = book_of_three_terms(as_of)
    design = find(export.drop(columns="closed_date"), "default", as_of=as_of).design
    assert (design["horizon_months"] is None) == ended.all()
    truth = np.mean(default_age <= (design["horizon_months"] or 48))
    assert design["mean_outcome"] == pytest.approx(truth, abs=0.01)


@pytest.mark.parametrize("saved", ["removed", "as 0", "no status", "ended", "no dates"])
def test_a_return_is_that_of_finished_loans_however_the_file_was_saved(saved):
    finished = saved in ("ended", "no dates")
    export, ended, default_age = book_of_three_terms("2025" if finished else "2019")
    final = np.where(np.isfinite(default_age), -0.5, 0.2)
    noise = np.random.default_rng(1).normal(0, 0.05, len(final))
    table = export.assign(roi=np.where(ended, final, -0.6) + noise)
    table = table[ended] if saved == "removed" else table.drop(columns="closed_date")
    dropped = {"no status": ["default"], "no dates": ["issue_date"]}.get(saved, [])
    findings = find(table.drop(columns=dropped), "roi")
    assert findings.factors == ["term"]
    assert findings.design["mean_outcome"] == pytest.approx(final.mean(), abs=0.007)
    assert (findings.rows["rows"]["used"] == len(table)) == finished


@pytest.mark.parametrize("target", ["default", "roi"])
def test_a_status_beside_the_target_shows_running_loans_that_need_a_date(
    export, target
):
    bad = export["loan_status"] == "Charged Off"
    table = export.assign(default=1 * bad, roi=export["interest_rate"] / 100 - bad)
    with pytest.raises(InputError, match=r"still running.*--date"):
        find(table[[target, "loan_status", "owns_car"]], target)


def test_a_date_of_unknown_meaning_is_asked_about(export):
    table = as_flag(export).drop(columns="default_date")
    findings = find(table.rename(columns={"issue_date": "c1"}), "loan_status", k=1)
    assert any("If 'c1' is that date" in caution for caution in findings.cautions)


def test_a_loan_that_leaves_the_snapshots_at_its_end_keeps_its_age():
    export, _, default_age = book_of_three_terms("2018-12-31")
    last_seen = export["closed_date"].fillna(pd.Timestamp("2018-12-31"))
    design = find(export.assign(snapshot_date=last_seen), "default").design
    truth = np.mean(default_age <= design["horizon_months"])
    assert design["mean_outcome"] == pytest.approx(truth, abs=0.007)


def test_a_column_that_only_marks_the_calendar_is_no_factor():
    loans = simulate_loans(20_000).table
    late, rng = loans["issue_date"] > "2016-08-10", np.random.default_rng(0)
    table = loans[["interest_rate", "issue_date"]].assign(
        default=loans["default"] | (late & (rng.random(len(loans)) < 0.1)),
        new_field=np.where(late, rng.normal(size=len(loans)), np.nan),
    )
    findings = find(table, "default")
    assert findings.factors == ["interest_rate"]
    assert len(findings.vintages) == 5
    kept = find(table, "default", keep="new_field").effects.loc["new_field"]
    assert "(missing)" not in kept[["lowest", "highest"]].tolist()


def test_a_return_comes_only_from_loans_that_have_run_their_term(loans, export):
    paid = {"Fully Paid": 0.2, "Charged Off": -0.5, "Current": -0.6}
    noise = np.random.default_rng(0).normal(0, 0.05, len(export))
    table = export.assign(gain=export["loan_status"].map(paid) + noise)
    findings = find(table.rename(columns={"loan_status": "c3"}), "gain", k=1)
    assert "c3" in findings.set_aside
    truth = 0.2 - 0.7 * loans.truth["default"].mean()
    assert findings.design["mean_outcome"] == pytest.approx(truth, abs=0.02)
    price = find(table.drop(columns="gain"), "interest_rate", k=1)
    assert price.rows["rows"]["used"] == len(table)


@pytest.mark.parametrize(
    ("dropped", "options", "message"),
    [
        (["issue_date"], {}, r"still running.*--date"),
        (["issue_date"], {"horizon": 12}, "needs dates of issue"),
        ([], {"as_of": "2017-01-01"}, "runs to 2018-12"),
        ([], {"as_of": "soon"}, "Give a date"),
        ([], {"horizon": 0}, "--horizon is 0"),
        ([], {"horizon": 120}, "the oldest is"),
        ([], {"default_date": "owns_car"}, "Name a column of dates"),
    ],
)
def test_what_the_dates_cannot_support_is_refused(export, dropped, options, message):
    with pytest.raises(InputError, match=message):
        find(export.drop(columns=dropped), "loan_status", **options)


@pytest.mark.parametrize("seed", range(2))
def test_the_rate_is_named_and_not_rebuilt_from_the_instalment(seed):
    findings = find(load_lending_club_2011(), "loan_status", random_state=seed)
    assert findings.factors[0] == "int_rate"
    assert "installment" not in findings.factors


def test_a_late_export_that_does_not_show_its_day_is_refused():
    export = load_lending_club_2011("2013-07-01")
    export = export[["issue_d", "loan_status", "int_rate"]]
    with pytest.raises(InputError, match=r"exported later.*--as-of"):
        find(export, "loan_status")
    assert find(export, "loan_status", as_of="2013-07-01").factors == ["int_rate"]


def test_vintages_that_improve_are_not_taken_for_running_loans():
    export, _, _ = book_of_three_terms("2025-01-01")
    chances = np.interp(export["issue_date"].rank(pct=True), [0, 1], [0.35, 0.1])
    bad = np.random.default_rng(1).random(len(export)) < chances
    table = export[["issue_date", "term"]]
    in_words = table.assign(status=np.where(bad, "Charged Off", "Fully Paid"))
    flags = table.assign(status=1 * bad)
    with pytest.raises(InputError, match="--as-of"):
        find(flags, "status")
    for findings in (find(in_words, "status"), find(flags, "status", as_of="2025")):
        assert findings.design["horizon_months"] is None
        assert findings.design["mean_outcome"] == pytest.approx(bad.mean())


@pytest.mark.parametrize("n_old", [2400, 3600])
def test_unfinished_returns_show_however_the_dates_are_tied(n_old):
    old = np.arange(6000) < n_old
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=6000), "term": 24})
    table["issue_date"] = pd.to_datetime(np.where(old, "2015-01-01", "2018-01-01"))
    table["roi"] = np.where(old, 0.1, -0.7) + rng.normal(0, 0.05, 6000)
    assert find(table, "roi").design["mean_outcome"] == pytest.approx(0.1, abs=0.01)
