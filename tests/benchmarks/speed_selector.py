"""The speed of `KeyFactorSelector` against mrmr-selection, Boruta and RFECV."""

from functools import partial

import numpy as np
import pandas as pd
from mrmr import mrmr_classif

from p2plib import KeyFactorSelector
from p2plib.datasets import simulate_loans
from tests.benchmarks import selection_peers as peers
from tests.benchmarks.measure import markdown_table, race
from tests.benchmarks.selection_tables import club_2014


def fastest_mrmr(X, y):
    codes = {name: pd.factorize(X[name])[0] for name in peers.text_columns(X)}
    return mrmr_classif(
        X.assign(**codes), pd.Series(y), 8, n_jobs=1, show_progress=False
    )


def widened(n_rows, n_columns):
    loans = simulate_loans(n_rows)
    shape = n_rows, n_columns - loans.X.shape[1]
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=shape)).add_prefix("n")
    return loans.X.join(noise), loans.y.to_numpy()


def run():
    X, y = club_2014()
    y = y.to_numpy()
    cases = [("Lending Club", X[:n], y[:n]) for n in (10_000, 30_000, 100_000, len(y))]
    cases += [("simulated", *widened(n, m)) for n, m in [(10_000, 150), (100_000, 150)]]
    rows = []
    for name, table, target in cases:
        ours = partial(KeyFactorSelector(8).fit, table, target)
        peer = partial(fastest_mrmr, table, target)
        assert len(ours().factors_) == len(peer()) == 8
        shape = f"{len(table):,} x {table.shape[1]}"
        rows.append(race(f"8 factors, {name}, {shape}: mrmr", ours, peer, 2, 3))
    table, target = X[:10_000], y[:10_000]
    ours = partial(KeyFactorSelector().fit, table, target)
    for name, peer in {"Boruta": peers.boruta, "RFECV": peers.rfecv}.items():
        work = f"Choosing the number, Lending Club, 10,000 x 14: {name}"
        rows.append(race(work, ours, partial(peer, table, target), 20, repeats=1))
    return (
        "mrmr-selection runs at its fastest: the F statistic, Pearson correlation, one "
        "job and text as integer codes. Boruta and RFECV use small forests, of 50 "
        "trees of depth 5. Times include encoding. Above 30,000 rows our selector "
        f"draws a sample, as it does for any user.\n\n{markdown_table(rows)}"
    )
