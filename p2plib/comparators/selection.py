"""The four methods of Xia's Table 5.

The paper does not say how it adapted them, and we have not seen their sources.
Each is our own method in the style of the one that Xia names. The three searches
pick a given number of columns, so that they compare like with like, and have the
population and the iterations of Xia's swarm.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

from p2plib.columns import is_text, plain_frame
from p2plib.comparators.swarms import dgso
from p2plib.encode import encode_binary, number_matrix
from p2plib.fractal.selector import FractalSelector
from p2plib.probit import fit_probit
from p2plib.sampling import subsample
from p2plib.swarm import PAPER
from p2plib.swarm.ledger import BudgetSpent, Ledger, Objective, SearchResult, Subset

# Neighbourhoods compare every pair of rows, so they use a sample.
ROUGH_SET_ROWS = 400


def harmony_mfd(X: pd.DataFrame, size: int, random_state: int = 0) -> list[str]:
    """Harmony search on the fractal objective, in the style of Xia's reference 19.

    >>> harmony_mfd(pd.DataFrame({"flag": [0, 1] * 50, "rate": range(100)}), 1)
    ['rate']
    """
    selector = FractalSelector(size, random_state, scaling="range")
    return selector.set_params(search=harmony_search).fit(X).factors_


def dgso_mfd(X: pd.DataFrame, size: int, random_state: int = 0) -> list[str]:
    """Discrete glowworms on the fractal objective, in the style of reference 50.

    >>> dgso_mfd(pd.DataFrame({"flag": [0, 1] * 50, "rate": range(100)}), 1)
    ['rate']
    """
    selector = FractalSelector(size, random_state, scaling="range")
    return selector.set_params(search=dgso).fit(X).factors_


def rough_set_fish(
    X: pd.DataFrame, y: np.ndarray, size: int, random_state: int = 0
) -> list[str]:
    """A fish swarm on rough-set dependency, in the style of reference 29.

    >>> rough_set_fish(pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 1]}), [0, 1, 1], 1)
    ['b']
    """
    X, y = plain_frame(X), encode_binary(y, X)
    rows = subsample(y, ROUGH_SET_ROWS, random_state, balanced=True)
    objective = boundary_share(X.iloc[rows], y[rows])
    found = fish_swarm(objective, X.shape[1], size, random_state=random_state)
    return list(X.columns[list(found.subset)])


def probit_expert(X: pd.DataFrame, y: np.ndarray, expert: Sequence[str]) -> list[str]:
    """The expert's columns that pass a probit screen, in the style of reference 52.

    >>> probit_expert(pd.DataFrame({"a": range(99)}), np.arange(99) > 49, ["a"])
    ['a']
    """
    return list(fit_probit(X[list(expert)], y).significant())


def boundary_share(X: pd.DataFrame, y: np.ndarray, radius: float = 0.15) -> Objective:
    """One minus the dependency: the share of rows with a neighbour of another class.

    Numbers are scaled by their range, and different labels are a distance 1 apart.
    """
    opposed = y[:, None] != y
    squares = []
    for (_, column), numbers in zip(X.items(), number_matrix(X).T):
        apart = numbers[:, None] - numbers
        apart = apart != 0 if is_text(column) else apart / (np.ptp(numbers) or 1)
        squares.append(np.square(apart, dtype=np.float32))

    def objective(subset: Subset) -> float:
        near = sum(squares[column] for column in subset) <= radius**2
        return float((near & opposed).any(axis=1).mean())

    return objective


def harmony_search(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int = 0,
    memory_rate: float = 0.9,
    pitch_rate: float = 0.3,
) -> SearchResult:
    """Build each subset from remembered items, and let it replace the worst."""
    ledger = Ledger(objective, n_items, subset_size, max_evaluations)
    rng = np.random.default_rng(random_state)
    with suppress(BudgetSpent):
        memory = _population(ledger, rng)
        for _ in range(len(memory) * (PAPER.iterations or 0)):
            harmony: set[int] = set()
            while len(harmony) < subset_size:
                item = int(rng.integers(n_items))
                if rng.random() < memory_rate:
                    item = memory[rng.integers(len(memory))][rng.integers(subset_size)]
                    if rng.random() < pitch_rate:
                        item = (item + (1 if rng.random() < 0.5 else -1)) % n_items
                harmony.add(item)
            memory.append(tuple(sorted(harmony)))
            memory.remove(max(memory, key=ledger))
    return ledger.result()


def fish_swarm(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int = 0,
    sight: int = 3,
    crowded: float = 0.6,
    tries: int = 3,
) -> SearchResult:
    """Each fish follows a better neighbour, joins the shoal's centre, or hunts.

    A fish sees those within `sight` swaps. It hunts, with a few `tries`, if it sees
    nothing better or more than the `crowded` share of the shoal.
    """
    ledger = Ledger(objective, n_items, subset_size, max_evaluations)
    rng = np.random.default_rng(random_state)

    def swim(fish: Subset) -> Subset:
        seen = [other for other in shoal if 0 < len({*other} - {*fish}) <= sight]
        if 0 < len(seen) < crowded * len(shoal):
            votes = np.bincount(np.ravel(seen), minlength=n_items)
            centre = np.argsort(-votes, kind="stable")[:subset_size].tolist()
            goal = min([*seen, tuple(centre)], key=ledger)
            if ledger(goal) < ledger(fish):
                return _step(fish, goal, rng)
        for _ in range(tries):
            prey = _step(fish, range(n_items), rng)
            if ledger(prey) < ledger(fish):
                break
        return prey

    with suppress(BudgetSpent):
        shoal = _population(ledger, rng)
        for _ in range(PAPER.iterations or 0):
            shoal = [swim(fish) for fish in shoal]
    return ledger.result()


def _step(fish: Subset, goal: Sequence[int], rng: np.random.Generator) -> Subset:
    """Take in one item of `goal`, and let go of one, if possible not in `goal`."""
    gained = rng.choice(sorted({*goal} - {*fish}))
    lost = rng.choice(sorted({*fish} - {*goal}) or fish)
    return tuple(sorted({*fish, int(gained)} - {int(lost)}))


def _population(ledger: Ledger, rng: np.random.Generator) -> list[Subset]:
    """Distinct random subsets, the best first."""
    drawn = islice(ledger.unseen(rng), PAPER.n_glowworms)
    scored = sorted((ledger(subset), subset) for subset in drawn)
    return [subset for _, subset in scored]
