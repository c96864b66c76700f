from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import chi2, multivariate_t

from p2plib.binning import Bins, bin_numbers, quantile_edges
from p2plib.conditional.basis import SUBSET_EFFECT, column_basis
from p2plib.conditional.binned import MAX_ROWS, draw_rows
from p2plib.conditional.criterion import Criterion, evidence, fit_reference
from p2plib.conditional.moments import Moments
from p2plib.conditional.response import Response
from p2plib.conditional.search import forward, search
from p2plib.conditional.significance import robust_tail, tail_probability
from p2plib.errors import InputError
from p2plib.stages import Stages, with_priors


def problem(n_rows, weights=None, groups=None, controls=None):
    rng = np.random.default_rng(0)
    x, other = rng.normal(size=(2, n_rows))
    level = rng.integers(0, 4, n_rows)
    y = 0.5 * x + 0.3 * level + rng.normal(size=n_rows)
    other[::7] = np.nan
    weights = np.ones(n_rows) if weights is None else weights
    controls = np.empty((0, n_rows)) if controls is None else controls
    response = Response(y, "continuous", weights, groups, controls)
    columns = [pd.Series(x), pd.Series(level, dtype="category"), pd.Series(other)]
    rows = np.arange(n_rows)
    return [column_basis(c, y).functions(rows, response) for c in columns], response


def test_moments_give_the_coefficients_of_a_weighted_fit_with_controls():
    rng = np.random.default_rng(1)
    weights, flags = rng.random(900), np.eye(5)[rng.integers(0, 5, 900)]
    columns, response = problem(900, weights, controls=flags.T)
    moments = Moments(columns[:1], response)
    design = np.hstack([(columns[0] / response.roots).T, flags])
    theirs = sm.WLS(response.values[0] / response.roots, design, weights).fit()
    ours = np.linalg.solve(moments.gram, moments.cross)[:, 0]
    np.testing.assert_allclose(ours, theirs.params[:3], atol=1e-4)


def test_the_size_of_a_weighted_sample_is_about_kishs():
    weights = np.random.default_rng(1).lognormal(0, 0.7, 20_000)
    kish = weights.sum() ** 2 / (weights**2).sum()
    assert problem(20_000, weights)[1].n_effective == pytest.approx(kish, rel=0.05)


def test_evidence_and_gain_match_their_definitions_on_the_rows():
    columns, response = problem(200)
    moments = Moments(columns, response)
    reference, noise = fit_reference(moments)
    z = response.values[0].astype(float)
    design = np.vstack(moments.functions[:2]).T.astype(float) * SUBSET_EFFECT
    alone, signal = np.eye(len(z)), design @ design.T
    # With no degrees of freedom, a t distribution is a normal of unknown scale.
    ratio = multivariate_t(shape=alone + signal, df=1e-9).logpdf(z)
    ratio -= multivariate_t(shape=alone, df=1e-9).logpdf(z)
    assert evidence(moments.functions[:2], response) == pytest.approx(ratio, 1e-4)

    truth = np.vstack(moments.functions).T @ reference[:, 0]
    fitted = signal @ np.linalg.solve(noise * alone + signal, z)
    saved = truth @ truth - (truth - fitted) @ (truth - fitted)
    assert Criterion(moments).gain((0, 1)) == pytest.approx(saved / noise, 1e-4)


def test_the_tail_is_exact_for_equal_weights_and_close_for_others():
    assert tail_probability(9, np.eye(2), 2) == pytest.approx(chi2.sf(9, 4))
    weights = np.array([0.8, 0.3, 0.1])
    draws = np.random.default_rng(0).chisquare(1, (400_000, 3)) @ weights
    for level in (0.05, 0.002):
        bar = np.quantile(draws, 1 - level)
        assert tail_probability(bar, np.diag(weights)) == pytest.approx(level, rel=0.15)


def test_the_robust_tail_of_a_mean_is_the_cluster_robust_test():
    rng = np.random.default_rng(0)
    groups = np.repeat(range(2_000), 3)
    r = rng.normal(size=2_000)[groups] + rng.normal(size=6_000) + 0.05
    ones, response = np.ones((1, 6_000)), problem(6_000, groups=groups)[1]
    theirs = sm.OLS(r, ones.T).fit(cov_type="cluster", cov_kwds={"groups": groups})
    ours = robust_tail(r.sum() ** 2, ones, r[None], np.eye(1), response)
    assert ours == pytest.approx(theirs.pvalues[0], rel=0.03)


def test_a_long_table_keeps_every_row_of_its_rare_class():
    target = 1 * (np.arange(1_000_000) % 100 == 0)
    rows = draw_rows(target, "binary", 0)
    assert len(np.unique(rows)) == MAX_ROWS
    assert target[rows].sum() == target.sum()


def test_swaps_undo_a_greedy_mistake():
    covers = [{1, 2, 4, 5}, {0, 1, 2}, {3, 4, 5}, *[set()] * 20]

    def covered(subset):
        return len(set().union(*(covers[item] for item in subset)))

    # The first item looks best alone, and two others make it needless.
    covers += [{6, 7}]
    assert covered(forward(covered, lambda _: range(24), 3)) == 7
    optimum = max(map(covered, combinations(range(24), 3)))
    assert covered(search(covered, lambda _: range(24), 3)) == optimum == 8


@pytest.mark.parametrize("seed", range(5))
def test_bins_agree_with_quantiles_and_a_binary_search(seed):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=300).round(1)
    numbers[::9] = np.nan
    edges, shares = quantile_edges(numbers, 8), np.arange(1, 8) / 8
    theirs = np.nanquantile(numbers, shares, method="inverted_cdf")
    np.testing.assert_array_equal(edges, theirs)
    expected = np.searchsorted(edges, numbers) + np.isnan(numbers)
    np.testing.assert_array_equal(bin_numbers(numbers, edges), expected)


def test_bins_place_rare_values_new_levels_and_missing_values():
    flag = pd.Series([0] + [1] * 99)
    assert list(np.bincount(Bins.fit(flag).assign(flag))) == [1, 99]
    bins = Bins.fit(pd.Series(["b", "a"] * 20 + ["c"]))
    places = bins.assign(pd.Series(["b", "c", "new", None]))
    assert [bins.labels[p] for p in places] == ["b", "(other)", "(other)", "(missing)"]


def test_every_combination_of_new_priors_is_judged_and_the_fewest_win_a_tie():
    base = ("a", "k")
    candidates = with_priors(base, ["p", "q", "a"])
    assert [each[2:] for each in candidates] == [(), ("p",), ("q",), ("p", "q")]
    scores = np.array([1.0 * ("p" in each) for each in candidates])
    assert Stages(base, base, candidates, scores).winner == ("a", "k", "p")
    with pytest.raises(InputError, match="at most 8"):
        with_priors(base, list("123456789"))
