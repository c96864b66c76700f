"""Glowworms that stand for subsets, and the loop that flies them."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
from scipy.spatial.distance import cdist

from p2plib.errors import InputError
from p2plib.swarm.ledger import BudgetSpent, Ledger, SearchResult, Subset
from p2plib.swarm.rules import Lights
from p2plib.swarm.settings import Settings

# A swarm that meets no new subset in this many iterations has stalled.
STALLED_ITERATIONS = 5


def largest(keys: np.ndarray, size: int) -> list[Subset]:
    """For each row of keys, the `size` items with the largest."""
    items = (-keys).argsort(axis=1, kind="stable")[:, :size]
    return list(map(tuple, np.sort(items).tolist()))


def bits(subsets: list[Subset], n_items: int) -> np.ndarray:
    """A row of zeros and ones for each subset."""
    rows = np.zeros((len(subsets), n_items))
    rows[np.arange(len(subsets))[:, None], subsets] = 1
    return rows


class Swarm:
    """Each glowworm's position, the subset that it stands for, and its value."""

    def __init__(
        self, ledger: Ledger, settings: Settings, rng: np.random.Generator
    ) -> None:
        if not isinstance(settings, Settings):
            raise InputError(f"settings is {settings!r}. Give Settings, such as PAPER.")
        self.ledger, self.settings, self.rng = ledger, settings, rng
        self.unseen = ledger.unseen(rng)
        self.values = np.zeros(settings.n_glowworms)

    def scatter(self) -> None:
        """Start every glowworm at a random subset that was not tried before."""
        self.lights = Lights(self.settings, reach=self.ledger.n_items + 1)
        keys = self.rng.uniform(-0.5, 0.5, (len(self.values), self.ledger.n_items))
        self.subsets = largest(keys, self.ledger.subset_size)
        self.positions = self._positions(keys, self.subsets)
        tried = self.ledger.values.keys() & self.subsets
        for glowworm, subset in enumerate(self.subsets):
            self.jump(glowworm, next(self.unseen) if subset in tried else subset)

    def _positions(self, keys: np.ndarray, subsets: list[Subset]) -> np.ndarray:
        if not self.settings.binarisation:
            return keys
        if self.settings.fixed_size:
            return bits(subsets, self.ledger.n_items)
        return (keys > 0).astype(float)

    def choose_leaders(self) -> np.ndarray:
        """By the rules of chapter 6. A glowworm that stays is its own leader."""
        # Between rows of bits, the squared distance is the Hamming distance.
        distances = cdist(self.positions, self.positions, "sqeuclidean")
        if self.settings.coevolution and self.settings.independent_thirds:
            ranks = self.values.argsort(kind="stable").argsort()
            third = np.digitize(ranks, [len(ranks) // 3, 2 * len(ranks) // 3])
            distances[third[:, None] != third] = np.inf
        leaders = self.lights.choose_leaders(self.values, distances, self.rng)
        if self.settings.elitism:
            best = self.values.argmin()
            leaders[best] = best
        return leaders

    def move(self, leaders: np.ndarray, keys: np.ndarray) -> None:
        """Send each glowworm that has a leader to the largest keys in its row."""
        (movers,) = (leaders != np.arange(len(leaders))).nonzero()
        subsets = largest(keys[movers], self.ledger.subset_size)
        self.positions[movers] = self._positions(keys[movers], subsets)
        for glowworm, subset in zip(movers.tolist(), subsets):
            self.subsets[glowworm] = subset
            may_wander = self.settings.wander and subset in self.ledger.values
            if may_wander and self.rng.random() < self.settings.wander:
                self.jump(glowworm, next(self.unseen))
            else:
                self.values[glowworm] = self.ledger(subset)

    def jump(self, glowworm: int, subset: Subset) -> None:
        """Put a glowworm at a subset: items that trade places trade coordinates."""
        position, old = self.positions[glowworm], self.subsets[glowworm]
        for out, new in zip(sorted({*old} - {*subset}), sorted({*subset} - {*old})):
            position[out], position[new] = position[new], position[out]
        self.subsets[glowworm] = subset
        self.values[glowworm] = self.ledger(subset)

    def offer(self, glowworm: int, offspring: Iterable[Subset]) -> None:
        """Replace a glowworm by the best of its offspring, if that is better."""
        best = min(offspring, key=self.ledger)
        if self.ledger(best) < self.values[glowworm]:
            self.jump(glowworm, best)


def fly(
    swarm: Swarm, iterate: Callable[[], None], max_evaluations: int | None
) -> SearchResult:
    """Call `iterate` until the budget is spent or, with none, the iterations are."""
    ledger, iterations = swarm.ledger, swarm.settings.iterations
    with suppress(BudgetSpent):
        if max_evaluations is None and iterations is not None:
            swarm.scatter()
            for _ in range(iterations):
                ledger.iteration_ends.append(len(ledger))
                iterate()
        else:
            ledger.budget = ledger.budget if max_evaluations else ledger.default_budget
            while True:
                swarm.scatter()
                _fly_until_stuck(swarm, iterate)
    ledger.iteration_ends.append(len(ledger))
    return ledger.result()


def _fly_until_stuck(swarm: Swarm, iterate: Callable[[], None]) -> None:
    ledger = swarm.ledger
    patience = swarm.settings.patience * ledger.subset_size * ledger.n_items
    record, record_set_at, idle = swarm.values.min(), len(ledger), 0
    while idle < STALLED_ITERATIONS and len(ledger) - record_set_at < patience:
        ledger.iteration_ends.append(len(ledger))
        iterate()
        idle = 0 if len(ledger) > ledger.iteration_ends[-1] else idle + 1
        if (best := swarm.values.min()) < record:
            record, record_set_at = best, len(ledger)
