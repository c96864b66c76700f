from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_t

from p2plib.binning import Bins, bin_numbers, quantile_edges
from p2plib.conditional.basis import level_basis, number_basis
from p2plib.conditional.criterion import SUBSET_EFFECT, Criterion
from p2plib.conditional.model import fit_reference
from p2plib.conditional.moments import STEPS, Products
from p2plib.conditional.sample import MAX_SAMPLE, Sample, choose_rows
from p2plib.conditional.search import forward, search
from p2plib.errors import InputError
from p2plib.stages import run_stages


def problem(n_rows, kind="continuous", weighted=False):
    rng = np.random.default_rng(0)
    x, other = rng.normal(size=(2, n_rows))
    level = rng.integers(0, 4, n_rows)
    y = 0.5 * x + 0.3 * level + rng.normal(size=n_rows)
    if kind == "binary":
        order = np.argsort(y > 1)
        x, level, y = x[order], level[order], 1 * (y[order] > 1)
    other[::7] = np.nan
    sample = Sample.of(y, kind, rng.random(n_rows) if weighted else None)
    bases = [number_basis(x, sample), level_basis(level, sample)]
    return [*bases, number_basis(other, sample)], sample


def dense(bases, sample):
    parts = [(np.rint(b.values * STEPS).T / STEPS * b.spreads)[b.bins] for b in bases]
    design = np.hstack(parts)
    return design - np.average(design, axis=0, weights=sample.weights)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", ["binary", "continuous"])
def test_moments_added_in_two_steps_match_the_dense_products(kind, weighted):
    bases, sample = problem(5_000, kind, weighted)
    products = Products(sample.weights)
    products.add(bases[:1])
    moments = products.add(bases[1:])
    design = dense(bases, sample)
    weighed = design.T * sample.weights
    np.testing.assert_allclose(moments.gram, weighed @ design, atol=1e-8)
    np.testing.assert_allclose(moments.cross, weighed @ sample.response.T, atol=1e-8)


def test_evidence_and_gain_match_their_definitions_on_the_rows(monkeypatch):
    monkeypatch.setattr("p2plib.conditional.criterion.MIN_NOISE", 0)
    bases, sample = problem(200)
    criterion = Criterion(bases, sample)
    reference, noise = fit_reference(Products(sample.weights).add(bases), sample)
    z, design = sample.response[0], dense(bases[:2], sample) * SUBSET_EFFECT
    alone = noise * np.eye(len(z))
    signal = design @ design.T
    # With no degrees of freedom, a t distribution is a normal of unknown scale.
    ratio = multivariate_t(shape=alone + signal, df=1e-9).logpdf(z)
    ratio -= multivariate_t(shape=alone, df=1e-9).logpdf(z)
    assert criterion.evidence((0, 1)) == pytest.approx(ratio)

    truth = dense(bases, sample) @ reference[:, 0]
    fitted = signal @ np.linalg.solve(alone + signal, z)
    saved = truth @ truth - (truth - fitted) @ (truth - fitted)
    assert criterion.gain((0, 1)) == pytest.approx(saved / noise)


def test_a_long_table_keeps_every_row_of_its_rare_class():
    target = 1 * (np.arange(1_000_000) % 100 == 0)
    rows = choose_rows(target, "binary", 0)
    assert len(np.unique(rows)) == MAX_SAMPLE
    assert target[rows].sum() == target.sum()


def test_swaps_undo_a_greedy_mistake():
    covers = [{1, 2, 4, 5}, {0, 1, 2}, {3, 4, 5}, *[set()] * 20]

    def covered(subset):
        return len(set().union(*(covers[item] for item in subset)))

    # The first item looks best alone, and two others make it needless.
    covers += [{6, 7}]
    assert covered(forward(covered, range(24), 3)) == 7
    optimum = max(map(covered, combinations(range(24), 3)))
    assert covered(search(covered, range(24), 3)) == optimum == 8


@pytest.mark.parametrize("seed", range(5))
def test_bins_agree_with_repeated_rows_and_a_binary_search(seed):
    rng = np.random.default_rng(seed)
    numbers, counts = rng.normal(size=300).round(1), rng.integers(1, 4, 300)
    numbers[::9] = np.nan
    edges = quantile_edges(numbers, 8, counts)
    np.testing.assert_array_equal(edges, quantile_edges(numbers.repeat(counts), 8))
    expected = np.searchsorted(edges, numbers) + np.isnan(numbers)
    np.testing.assert_array_equal(bin_numbers(numbers, edges), expected)


def test_bins_place_rare_values_new_levels_and_gaps():
    flag = pd.Series([0] + [1] * 99)
    assert list(np.bincount(Bins.fit(flag).assign(flag))) == [1, 99]
    bins = Bins.fit(pd.Series(["b", "a"] * 20 + ["c"]))
    places = bins.assign(pd.Series(["b", "c", "new", None]))
    assert [bins.labels[p] for p in places] == ["b", "(other)", "(other)", "(missing)"]


def test_stages_keep_what_they_must_and_judge_every_combination():
    def judge(candidates):
        return np.array([1.0 * ("p" in candidate) for candidate in candidates])

    parts = (lambda: ("a", "b"), lambda subset: subset[:1], judge)
    stages = run_stages(*parts, keep=["k"], priors=["p", "q", "a"])
    assert (stages.preliminary, stages.screened) == (("a", "b", "k"), ("a", "k"))
    assert len(stages.candidates) == 4
    assert stages.winner == ("a", "k", "p")
    with pytest.raises(InputError, match="at most 8"):
        run_stages(*parts, priors=list("123456789"))
