"""Special codes, category codes and the one subsampler."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from p2plib.binning import Bins
from p2plib.codes import shows_no_order, split_codes
from p2plib.datasets import load_lending_club_2011
from p2plib.loans.categories import is_coded
from p2plib.sampling import subsample

N = 6000
AMOUNTS = {
    "months": lambda rng: rng.geometric(0.1, N) - 1,
    "rare count": lambda rng: rng.poisson(0.4, N),
    "heavy tail": lambda rng: rng.pareto(1.5, N).round(),
    "zero or an amount": lambda rng: rng.integers(0, 2, N) * rng.normal(900, 50, N),
    "capped": lambda rng: rng.normal(80, 20, N).clip(1, 99.5),
    "terms": lambda rng: rng.choice([6, 12, 36], N),
    "ladder": lambda rng: rng.choice([1000, 2000, 5000, 10_000, 50_000], N),
    "scale": lambda rng: rng.integers(-3, 4, N),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("kind", AMOUNTS)
def test_zeros_caps_and_tails_are_no_codes(kind, rng):
    assert split_codes(AMOUNTS[kind](rng).astype(float))[1] == []


@pytest.mark.parametrize("codes", [[-8, -7], [-1], [996, 998], [365_243], [-9, 9999]])
@pytest.mark.parametrize("kind", ["months", "rare count", "capped"])
def test_codes_are_found_at_either_end(kind, codes, rng):
    numbers = np.r_[AMOUNTS[kind](rng), np.repeat(codes, 40), np.nan]
    assert split_codes(numbers)[1] == codes


def test_each_code_has_a_bin_before_the_missing_values():
    column = pd.Series([-8, -7, np.nan, *range(10)])
    bins = Bins.fit(column, 2, codes=[-8, -7])
    labels = [bins.labels[place] for place in bins.assign(column)]
    assert labels[:4] == ["code -8", "code -7", "(missing)", "up to 5"]


@pytest.mark.parametrize("n_levels", [12, 20, 200])
def test_whole_numbers_are_categories_only_if_they_show_no_order(n_levels, rng):
    x = rng.integers(0, n_levels, N)
    position = x / n_levels

    def judged(risk):
        return shows_no_order(1.0 * x, 1 * (rng.random(N) < expit(risk - 1)))

    assert judged(rng.normal(size=n_levels)[x])
    for risk in (0 * x, 2 * position, 8 * (position - 0.5) ** 2, position > 0.6):
        assert not judged(risk)


def test_no_number_of_the_real_cohort_is_taken_for_a_category():
    loans = load_lending_club_2011()
    bad = loans["loan_status"].str.endswith("Off").to_numpy(int)
    assert [name for name in loans if is_coded(loans[name], bad)] == []


def test_a_subsample_keeps_every_stratum():
    strata = np.repeat([0, 1, 2], [500, 1, 499])
    assert np.bincount(strata[subsample(strata, 50, 0)]).tolist() == [25, 1, 25]
    assert np.bincount(strata[subsample(strata, 9, 0, balanced=True)])[1] == 1
