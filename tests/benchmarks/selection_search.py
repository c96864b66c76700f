"""Which search finds the best subset under the conditional criterion."""

from functools import cache

import numpy as np

from p2plib.conditional.columns import Columns
from p2plib.conditional.sample import Sample, choose_rows
from p2plib.conditional.search import TIE, forward, search
from p2plib.swarm import fcbgso
from tests.benchmarks.measure import markdown_table
from tests.benchmarks.selection_tables import split

SIZE = 8
SEARCHES = {
    "Forward steps": lambda score, m: forward(score, range(m), SIZE),
    "Forward steps and swaps": lambda score, m: search(score, range(m), SIZE),
    "`fcbgso`": lambda score, m: fcbgso(lambda s: -score(s), m, SIZE).subset,
}


def values_and_evaluations(table, seed):
    X, _, y, _ = split(table, seed)
    rows = choose_rows(y, "binary", 0)
    columns = Columns(X, rows, Sample.of(y[rows], "binary"))
    for find in SEARCHES.values():
        value = cache(columns.criterion.value)
        found = find(lambda s, value=value: value(tuple(sorted(s))), len(columns.names))
        yield value(tuple(sorted(found))), value.cache_info().currsize


def search_table(tables):
    runs = [list(values_and_evaluations(t, seed)) for t in tables for seed in range(2)]
    values, evaluations = np.array(runs).T
    best = values.max(axis=0)
    return markdown_table(
        [
            {
                "Search": name,
                "Best of the three": f"{(value > best - TIE).sum()} of {len(best)}",
                "Mean shortfall": f"{np.mean((best - value) / np.abs(best)):.2%}",
                "Mean evaluations": f"{count.mean():,.0f}",
            }
            for name, value, count in zip(SEARCHES, values, evaluations)
        ]
    )
