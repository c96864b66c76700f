"""Four plain searches to hold a swarm against."""

from collections.abc import Callable
from contextlib import suppress
from itertools import combinations, islice

import numpy as np

from p2plib.errors import InputError
from p2plib.swarm.ledger import (
    BudgetSpent,
    Ledger,
    Objective,
    SearchResult,
    Subset,
    generator,
)

# The ledger keeps every subset, at a few hundred bytes each.
MOST_TO_ENUMERATE = 5_000_000


def enumerate_subsets(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int | None = 0,
) -> SearchResult:
    """Try every subset in dictionary order, and so find the true optimum.

    The parameters are those of `fcbgso`. A budget below the number of subsets
    cuts the list short. `random_state` has no effect.

    Examples
    --------
    >>> result = enumerate_subsets(sum, 17, 4)
    >>> result.subset, result.evaluations
    ((0, 1, 2, 3), 2380)
    """
    ledger = Ledger(objective, n_items, subset_size, max_evaluations)
    if max_evaluations is None and ledger.n_subsets > MOST_TO_ENUMERATE:
        raise InputError(
            f"There are more than {MOST_TO_ENUMERATE:,} ways to choose {subset_size} "
            f"of {n_items} items. Use fcbgso, or give max_evaluations."
        )
    with suppress(BudgetSpent):
        for subset in combinations(range(n_items), subset_size):
            ledger(subset)
    return ledger.result()


def random_search(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int | None = 0,
) -> SearchResult:
    """Try subsets at random, never the same one twice.

    The parameters and the default budget are those of `fcbgso`.

    Examples
    --------
    >>> random_search(sum, 17, 4, max_evaluations=100).evaluations
    100
    """
    ledger = Ledger(objective, n_items, subset_size, max_evaluations)
    if max_evaluations is None:
        ledger.budget = ledger.default_budget
    with suppress(BudgetSpent):
        for subset in ledger.unseen(generator(random_state)):
            ledger(subset)
    return ledger.result()


def greedy_search(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int | None = 0,
) -> SearchResult:
    """Fill the places of a subset one by one, each with the best item for it.

    The objective only ever sees subsets of the full size, so random items hold
    the places not yet filled. The parameters are those of `fcbgso`. With no
    budget it makes one pass. With one, it starts afresh until that is spent.

    Examples
    --------
    >>> greedy_search(sum, 17, 4).subset
    (0, 1, 2, 3)
    """
    ledger = Ledger(objective, n_items, subset_size, max_evaluations)
    return _restart(_fill, ledger, random_state, once=max_evaluations is None)


def swap_search(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int | None = 0,
) -> SearchResult:
    """From a random subset, take the first swap that helps, until none does.

    The parameters are those of `fcbgso`. With no budget it stops at the first
    local minimum. With one, it starts afresh until that is spent.

    Examples
    --------
    >>> swap_search(sum, 17, 4).subset
    (0, 1, 2, 3)
    """
    ledger = Ledger(objective, n_items, subset_size, max_evaluations)
    return _restart(_descend, ledger, random_state, once=max_evaluations is None)


def _restart(
    improve: Callable[..., None], ledger: Ledger, random_state: int | None, once: bool
) -> SearchResult:
    """Improve one random subset, or one after another until the budget is spent."""
    rng = generator(random_state)
    with suppress(BudgetSpent):
        for start in islice(ledger.unseen(rng), 1 if once else None):
            improve(ledger, start, rng)
    return ledger.result()


def _fill(ledger: Ledger, start: Subset, rng: np.random.Generator) -> None:
    chosen = rng.permutation(start).tolist()
    for _ in start:
        others = chosen[1:]
        free = [j for j in rng.permutation(ledger.n_items).tolist() if j not in others]
        chosen = min(([*others, item] for item in free), key=ledger)


def _descend(ledger: Ledger, start: Subset, rng: np.random.Generator) -> None:
    chosen, value = list(start), ledger(start)
    improved = True
    while improved:
        improved = False
        for swap in rng.permutation(ledger.subset_size * ledger.n_items).tolist():
            place, item = divmod(swap, ledger.n_items)
            trial = [*chosen[:place], item, *chosen[place + 1 :]]
            if item not in chosen and ledger(trial) < value:
                chosen, value, improved = trial, ledger(trial), True
