"""What the selector loses when each of its parts is switched off."""

from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit
from sklearn.model_selection import train_test_split

from p2plib import KeyFactorSelector
from p2plib.conditional.basis import _curves
from tests.benchmarks import selection_peers as peers
from tests.benchmarks.measure import markdown_table
from tests.benchmarks.selection import RESAMPLES, with_interval
from tests.benchmarks.selection_tables import TABLES, split

SIMULATED_SPLITS = 12
# Each part, with the name in `p2plib.conditional` that we replace, and by what.
SWITCHES = {
    "Curves, leaving a line": ("basis._curves", lambda counts: _curves(counts)[:1]),
    "The cubic alone": ("basis._curves", lambda counts: _curves(counts)[:2]),
    "A prior for each column (ARD)": ("criterion.REFITS", 1),
    "Special codes": ("basis.split_codes", lambda numbers: (numbers, [])),
    "Category codes": ("basis.shows_no_order", lambda amounts, y: False),
    "Ratios and products": ("selection.find_pairs", lambda *given: ([], [])),
    "Swaps": ("search.swap", lambda score, offer, chosen: chosen),
}


def simulated(seed, n_rows=12_000):
    """A product, a ratio and both kinds of code, among eight weak straight lines."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 10))).add_prefix("x")
    X["value"] = rng.lognormal(10, 1, n_rows)
    X["loan"] = X["value"] * rng.lognormal(0, 0.2, n_rows)
    X["job"] = rng.integers(0, 12, n_rows)
    X["months"] = rng.integers(0, 60, n_rows)
    X["months"] = X["months"].mask(rng.random(n_rows) < 0.2, -7 - X["job"] % 2)
    risk = 0.2 * X.loc[:, "x2":"x9"].sum(axis=1) + 0.5 * X["x0"] * X["x1"]
    risk += 2.5 * np.log(X["loan"] / X["value"]) + rng.normal(0, 0.5, 12)[X["job"]]
    risk += 1.0 * (X["months"] == -7) - 1.0 * (X["months"] == -8)
    y = 1 * (rng.random(n_rows) < expit(risk - 1.5).to_numpy())
    return train_test_split(X, y, test_size=0.5, stratify=y, random_state=seed)


def changes(table, seed):
    """For each switch, the change in AUC in thousandths, over the three sizes."""
    X, _, y, _ = parts = split(table, seed) if table in TABLES else simulated(seed)

    @cache
    def auc(columns):
        return peers.judged(peers.boosted_judge, *parts, sorted(columns))

    def mean_auc():
        lists = (KeyFactorSelector(size).fit(X, y).factors_ for size in peers.SIZES)
        return np.mean([auc(frozenset(factors)) for factors in lists])

    whole, found = mean_auc(), []
    for name, replacement in SWITCHES.values():
        with patch(f"p2plib.conditional.{name}", replacement):
            found.append(1000 * (mean_auc() - whole))
    return found


def summary(splits):
    """The mean over some tables, with an interval from resampling their splits."""
    rng, means = np.random.default_rng(0), []
    for table, count in splits.items():
        found = np.array(Parallel(-1)(delayed(changes)(table, s) for s in range(count)))
        draws = rng.integers(count, size=(RESAMPLES, count))
        means.append([found.mean(axis=0), *found[draws].mean(axis=1)])
    return list(map(with_interval, np.mean(means, axis=0).T))


def run():
    for name in TABLES:
        split(name, 0)  # fetches the packages before the workers need them
    real = summary({name: table.splits for name, table in TABLES.items()})
    planted = summary({"simulated": SIMULATED_SPLITS})
    return markdown_table(
        [
            {"Without": part, "The eleven real tables": a, "The simulated table": b}
            for part, a, b in zip(SWITCHES, real, planted)
        ]
    )
