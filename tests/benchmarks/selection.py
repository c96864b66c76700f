"""How well the chosen columns predict, against other selectors.

Set `P2PLIB_OUTSIDE_DATA` to include the tables that we cannot ship.
"""

import os
from functools import cache
from time import process_time

import numpy as np
from sklearn.feature_selection import SequentialFeatureSelector

from p2plib import KeyFactorSelector
from tests.benchmarks import selection_peers as peers
from tests.benchmarks.measure import markdown_table, verdict
from tests.benchmarks.selection_runs import judged, judged_on_rates, peer_choice
from tests.benchmarks.selection_search import search_table
from tests.benchmarks.selection_tables import EVERY_TABLE, TABLES, split

SIZES = (3, 5, 8)
OURS = "KeyFactorSelector"
PEERS = {
    "mrmr": "mrmr",
    "Information value": "information_value",
    "Mutual information": "mutual_information",
    "L1": "l1",
    "Permutation": "permutation",
}
METHODS = [OURS, *PEERS]
COSTLY_MAX_ROWS = 10_000
SEQUENTIAL_SPLITS = 3
RESAMPLES = 2_000

METHOD = """\
Each selector sees only the training rows of a stratified split. Boosted trees that no
selector uses (80 trees of 10 leaves, text as categories) are fitted on the chosen
columns and scored on up to 30,000 other rows. Regret is the mean AUC below that of the
best of the six methods on that table and size, in thousandths. The 95% intervals
resample the splits within each table. Splits share rows, so the intervals say nothing
of other tables.

The peers get text as out-of-fold default rates. Those that cannot take gaps, and
`SequentialFeatureSelector`, get medians and clipped tails, so they do not see what a
gap says. Information value is optbinning's, on the raw columns. No peer was tuned.

We tuned `KeyFactorSelector` against this judge, on the development tables and on the
seven other tables below, where its lead is much smaller. We first ran it on the
held-out tables after fixing its design. We have since corrected its rules for
near-copies, identifiers and gaps in text, without using those tables. Renrendai's
credit score and verification flags give its target away. We saw that only in the first
run, and then removed them for every method."""


@cache
def our_choice(table, seed, size):
    X, _, y, _ = split(table, seed)
    start = process_time()
    return KeyFactorSelector(size).fit(X, y).factors_, process_time() - start


def auc(method, table, seed, size, judge):
    if method == OURS:
        columns, _ = our_choice(table, seed, size)
    else:
        # Only L1's smaller choices are not the start of its longer ones.
        asked = size if method == "L1" else max(SIZES)
        columns, _ = peer_choice(PEERS.get(method, method), table, seed, asked)
    return judge(table, seed, sorted(columns[:size]))


def aucs(methods, table, n_splits, judge=judged):
    """An array by split, method and size."""
    return np.array(
        [
            [[auc(method, table, seed, k, judge) for k in SIZES] for method in methods]
            for seed in range(n_splits)
        ]
    )


def resampled_means(by_split, rng):
    """The mean over the splits, followed by its bootstrap replicates."""
    draws = rng.integers(len(by_split), size=(RESAMPLES, len(by_split)))
    return np.concatenate([[by_split.mean(axis=0)], by_split[draws].mean(axis=1)])


def with_interval(replicates, digits=1):
    if np.ptp(replicates) == 0:
        return f"{replicates[0]:.{digits}f}"
    low, high = np.quantile(replicates[1:], [0.025, 0.975])
    return f"{replicates[0]:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def regret_tables(tables, judge=judged):
    rng = np.random.default_rng(0)
    regrets, by_table = {}, []
    for name in tables:
        means = resampled_means(
            aucs(METHODS, name, EVERY_TABLE[name].splits, judge), rng
        )
        regrets[name] = 1000 * (means.max(axis=1, keepdims=True) - means)
        X, _, y, _ = split(name, 0)
        by_table.append(
            {
                "Table": name + " (held out)" * EVERY_TABLE[name].held_out,
                "Rows x columns, positives, splits": f"{len(X):,} x {X.shape[1]}, "
                f"{y.mean():.0%}, {EVERY_TABLE[name].splits}",
                "Our AUC": f"{means[0, 0].mean():.3f}",
                "Our regret": with_interval(regrets[name][:, 0].mean(axis=1)),
            }
            | {p: f"{r.mean():.1f}" for p, r in zip(PEERS, regrets[name][0, 1:])}
        )
    groups = {
        "All": tables,
        "Development": [name for name in tables if not EVERY_TABLE[name].held_out],
        "Held out": [name for name in tables if EVERY_TABLE[name].held_out],
    }
    summary = []
    for group, names in groups.items():
        if group == "All" or 0 < len(names) < len(tables):
            regret = np.mean([regrets[name] for name in names], axis=0)
            sizes = {k: regret[..., place] for place, k in enumerate(SIZES)}
            for size, part in (sizes | {"mean": regret.mean(axis=2)}).items():
                summary.append({"Tables": group, "Factors": size} | summary_row(part))
    return summary, by_table


def summary_row(regret):
    peer = 1 + regret[0, 1:].argmin()
    ratio = regret[0, 0] / regret[0, peer]
    return {
        "Our regret": with_interval(regret[:, 0]),
        "Best peer": METHODS[peer],
        "Its regret": with_interval(regret[:, peer]),
        "Ratio": f"{ratio:.2f}",
        "Target": verdict("0.5", ratio <= 0.5),
    }


def check_the_traced_path():
    X, _, y, _ = split("Club 2007-14, small", 0)
    numbers = peers.filled(X, y)
    theirs = SequentialFeatureSelector(
        peers.booster(), n_features_to_select=3, scoring="roc_auc", cv=3
    )
    assert set(theirs.fit(numbers, y).get_feature_names_out()) == set(
        peers.sequential(X, y, 3)
    )


def sequential_table(tables):
    check_the_traced_path()
    rng = np.random.default_rng(0)
    gaps, times, rows = [], [], []
    for name in tables:
        small = TABLES[name].train_rows <= COSTLY_MAX_ROWS
        n_splits = SEQUENTIAL_SPLITS if small else 1
        scores = aucs([OURS, "sequential"], name, n_splits).mean(axis=2)
        gaps.append(resampled_means(scores[:, 0] - scores[:, 1], rng))
        seconds = [
            (our_choice(name, seed, 8)[1], peer_choice("sequential", name, seed, 8)[1])
            for seed in range(n_splits)
        ]
        times.append(np.mean(seconds, axis=0))
    gaps.append(np.mean(gaps, axis=0))
    times.append(np.mean(times, axis=0))
    for name, gap, (ours, theirs) in zip([*tables, "Mean"], gaps, times):
        rows.append(
            {
                "Table": name,
                "Our AUC less its AUC": with_interval(gap, 3),
                "Target": verdict("-0.002", gap[0] >= -0.002),
                "Its CPU time over ours": f"{theirs / ours:,.0f}",
                "Speed target": verdict("50", theirs / ours >= 50),
            }
        )
    return markdown_table(rows)


def own_size_table(tables):
    rows = []
    for name in tables:
        choices = {
            OURS: our_choice(name, 0, None)[0],
            "Boruta": peer_choice("boruta", name, 0)[0],
            "RFECV": peer_choice("rfecv", name, 0)[0],
        }
        cells = {
            method: f"{judged(name, 0, sorted(columns)):.3f} with {len(columns)}"
            for method, columns in choices.items()
        }
        rows.append({"Table": name} | cells)
    return markdown_table(rows)


def run():
    outside = bool(os.environ.get("P2PLIB_OUTSIDE_DATA"))
    tables = [name for name, table in TABLES.items() if table.bundled or outside]
    small = [name for name in tables if TABLES[name].train_rows <= COSTLY_MAX_ROWS]
    summary, by_table = regret_tables(tables)
    on_rates, _ = regret_tables(small, judged_on_rates)
    parts = [
        METHOD,
        markdown_table(summary),
        "The regret of each method by table, averaged over 3, 5 and 8 factors:",
        markdown_table(by_table),
        "That judge may suit us: it takes text as categories, which the peers mostly "
        "do not, and we tuned against it. Here the same trees get text as the peers "
        f"do, on the tables of up to {COSTLY_MAX_ROWS:,} rows:",
        markdown_table([row for row in on_rates if row["Factors"] == "mean"]),
        "Against forward `SequentialFeatureSelector` with boosting (25 trees of depth "
        f"3, three folds), on {SEQUENTIAL_SPLITS} splits a table, or one above "
        f"{COSTLY_MAX_ROWS:,} rows. AUCs are means over 3, 5 and 8 factors, from one "
        "traced path. Times are for 8.",
        sequential_table(tables),
        "The AUC and the number of columns when each method chooses that number, on "
        "one split, so small differences mean little. Boruta (30 rounds, tentative "
        "columns kept) and RFECV use forests of 50 trees of depth 5.",
        own_size_table(small),
        "Three searches for 8 factors under the selector's own criterion, on two "
        "splits of each table:",
        search_table(tables),
    ]
    return "\n\n".join(parts)
