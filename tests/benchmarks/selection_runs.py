"""One peer, or the judge, on one split. `P2PLIB_CACHE` names a folder to keep them."""

import os
from time import process_time

from joblib import Memory

from tests.benchmarks import selection_peers as peers
from tests.benchmarks.selection_tables import split

memory = Memory(os.environ.get("P2PLIB_CACHE"), verbose=0)


@memory.cache
def peer_choice(peer, table, seed, *size):
    """The columns that a peer chooses, and the CPU seconds that it takes."""
    X, _, y, _ = split(table, seed)
    start = process_time()
    columns = getattr(peers, peer)(X, y, *size)
    return columns, process_time() - start


@memory.cache
def judged(table, seed, sorted_columns):
    return peers.judge(*split(table, seed), sorted_columns)


@memory.cache
def judged_on_rates(table, seed, sorted_columns):
    return peers.judge_on_rates(*split(table, seed), sorted_columns)
