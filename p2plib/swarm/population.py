"""Glowworms that stand for subsets, and the loop that flies them."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from p2plib.swarm.ledger import BudgetSpent, Ledger, SearchResult, Subset
from p2plib.swarm.rules import Lights, squared_distances
from p2plib.swarm.settings import Settings, default_budget


def largest(keys: np.ndarray, size: int) -> list[Subset]:
    """For each row of keys, the `size` items with the largest."""
    items = np.argsort(-keys, axis=1, kind="stable")[:, :size]
    return list(map(tuple, np.sort(items, axis=1).tolist()))


def finite(values: np.ndarray) -> np.ndarray:
    """The values, with infinities moved in to the ends of the finite range."""
    usable = values[np.isfinite(values)]
    if len(usable) == len(values):
        return values
    return values.clip(usable.min(), usable.max()) if len(usable) else np.sign(values)


class Swarm:
    """Each glowworm's position, the subset that it stands for, and its value."""

    def __init__(
        self, ledger: Ledger, settings: Settings, rng: np.random.Generator
    ) -> None:
        self.ledger, self.settings, self.rng = ledger, settings, rng
        self.unseen = ledger.unseen(rng)
        self.positions = np.zeros((settings.n_glowworms, ledger.n_items))
        self.subsets: list[Subset] = [()] * settings.n_glowworms
        self.values = np.zeros(settings.n_glowworms)

    def scatter(self) -> None:
        """Start every glowworm at a random subset that has not been tried."""
        self.lights = Lights(self.settings, reach=self.ledger.n_items + 1)
        self.positions[:] = 0
        for glowworm in range(len(self.subsets)):
            self.settle(glowworm, next(self.unseen))

    def settle(self, glowworm: int, subset: Subset) -> None:
        """Put a glowworm at a subset, and evaluate it."""
        self.values[glowworm] = self.ledger(subset)
        self.positions[glowworm].put(self.subsets[glowworm], 0)
        self.positions[glowworm].put(subset, 1)
        self.subsets[glowworm] = subset

    def offer(self, glowworm: int, offspring: Iterable[Subset]) -> None:
        """Replace a glowworm by the best of its offspring, if that is better."""
        best = min(offspring, key=self.ledger, default=self.subsets[glowworm])
        if self.ledger(best) < self.values[glowworm]:
            self.settle(glowworm, best)

    def choose_leaders(self) -> np.ndarray:
        """Equations 1, 2, 3 and 5, at the present positions."""
        distances = squared_distances(self.positions)
        return self.lights.choose_leaders(finite(self.values), distances, self.rng)


def fly(
    swarm: Swarm, iterate: Callable[[], None], max_evaluations: int | None
) -> SearchResult:
    """Call `iterate` until the budget is spent or, with none, the iterations are."""
    ledger, settings = swarm.ledger, swarm.settings
    iterations = settings.iterations if max_evaluations is None else None
    if iterations is None and max_evaluations is None:
        ledger.budget = default_budget(ledger)
    with suppress(BudgetSpent):
        swarm.scatter()
        record, idle = np.inf, 0
        while len(ledger.iteration_ends) != iterations:
            ledger.end_iteration()
            if iterations is None and idle >= settings.patience:
                swarm.scatter()
                record = np.inf
            iterate()
            idle = 0 if swarm.values.min() < record else idle + 1
            record = min(record, swarm.values.min())
    ledger.end_iteration()
    return ledger.result()
