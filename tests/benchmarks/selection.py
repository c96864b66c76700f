"""How well the chosen columns predict, against other selectors."""

from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from p2plib import KeyFactorSelector
from tests.benchmarks import selection_peers as peers
from tests.benchmarks.measure import markdown_table, verdict
from tests.benchmarks.selection_tables import DEVELOPMENT, HELD_OUT, TABLES, split

PEERS = {
    "probatus": peers.probatus,
    "Permutation": peers.permutation,
    "abess": peers.abess,
    "mrmr": peers.mrmr,
    "Information value": peers.information_value,
}
METHODS = ["Ours", *PEERS]
TRIALS = {
    "Held-out tables, held-out judge": (HELD_OUT, peers.forest_judge),
    "Held-out tables, boosted judge": (HELD_OUT, peers.boosted_judge),
    "Development tables, boosted judge": (DEVELOPMENT, peers.boosted_judge),
}
RESAMPLES = 2_000


def one_split(table, seed):
    """For each judge, AUCs by method and size, and of our open list and all columns."""
    X, _, y, _ = parts = split(table, seed)
    ours = [KeyFactorSelector(size).fit(X, y).factors_ for size in peers.SIZES]
    choices = [ours, *(peer(X, y) for peer in PEERS.values())]
    left_open = KeyFactorSelector().fit(X, y).factors_

    @cache
    def auc(judge, columns):
        return peers.judged(judge, *parts, sorted(columns))

    return {
        trial: {
            "aucs": [[auc(judge, frozenset(c)) for c in lists] for lists in choices],
            "lost": auc(judge, frozenset(X)) - auc(judge, frozenset(left_open)),
            "length": len(left_open),
        }
        for trial, (tables, judge) in TRIALS.items()
        if table in tables
    }


def regrets(aucs, rng):
    """Each method's regret over the splits, followed by its bootstrap replicates."""
    draws = rng.integers(len(aucs), size=(RESAMPLES, len(aucs)))
    means = np.concatenate([[aucs.mean(axis=0)], aucs[draws].mean(axis=1)])
    return 1000 * (means.max(axis=1, keepdims=True) - means).mean(axis=2)


def with_interval(replicates):
    low, high = np.quantile(replicates[1:], [0.025, 0.975])
    return f"{replicates[0]:z.1f} ({low:z.1f} to {high:z.1f})"


def summarise(trial, results):
    """One row for the trial, and one for each of its tables."""
    rng, by_table, rows, lost = np.random.default_rng(0), [], [], []
    for name, table in TRIALS[trial][0].items():
        runs = pd.DataFrame(results[name, seed][trial] for seed in range(table.splits))
        by_table.append(regrets(np.array(runs["aucs"].tolist()), rng))
        lost.append(1000 * runs["lost"].mean())
        rows.append(
            {"Table": "{}, {:,} x {}".format(name, *split(name, 0)[0].shape)}
            | {method: f"{r:.1f}" for method, r in zip(METHODS, by_table[-1][0])}
            | {"Open list": f"{lost[-1]:.1f} with {runs['length'].mean():.0f}"}
        )
    regret = np.mean(by_table, axis=0)
    peer = 1 + regret[0, 1:].argmin()
    return {
        "Trial": trial,
        "Our regret": f"{regret[0, 0]:.1f}",
        "Best peer": f"{regret[0, peer]:.1f}, {METHODS[peer]}",
        "Our lead (95% interval)": with_interval(regret[:, peer] - regret[:, 0]),
        "Target": verdict("half", regret[0, 0] <= regret[0, peer] / 2),
        "Open list": f"{np.mean(lost):.1f}",
        "Its target": verdict("5", np.mean(lost) <= 5),
    }, rows


def report(results):
    summaries, tables = zip(*(summarise(trial, results) for trial in TRIALS))
    return "\n\n".join(
        [
            markdown_table(summaries),
            "Each held-out table, with its training rows and columns, under the "
            "held-out judge:",
            markdown_table(tables[0]),
            "Each development table:",
            markdown_table(tables[-1]),
        ]
    )


def run():
    for name in TABLES:
        split(name, 0)  # fetches the packages before the workers need them
    runs = [(name, seed) for name, t in TABLES.items() for seed in range(t.splits)]
    return report(dict(zip(runs, Parallel(-1)(delayed(one_split)(*r) for r in runs))))
