"""FCBGSO."""

import numpy as np

from p2plib.swarm.ledger import Ledger, Objective, SearchResult, generator
from p2plib.swarm.population import Swarm, fly, largest
from p2plib.swarm.rules import headings
from p2plib.swarm.settings import Settings

DEFAULTS = Settings()


def fcbgso(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int | None = 0,
    *,
    settings: Settings = DEFAULTS,
) -> SearchResult:
    """Minimise an objective over the subsets of a given size."""
    ledger = Ledger(objective, n_items, subset_size, max_evaluations)
    rng = generator(random_state)
    swarm = Swarm(ledger, settings, rng)

    def iterate() -> None:
        leaders = swarm.choose_leaders()
        x = swarm.positions
        w = rng.uniform(*settings.inertia_range, (len(x), 1))
        z = w * x + settings.step * headings(x, leaders)
        keys = settings.steepness * z + rng.logistic(size=x.shape)
        for glowworm, subset in enumerate(largest(keys, subset_size)):
            if leaders[glowworm] != glowworm:
                swarm.settle(glowworm, subset)
        best = int(swarm.values.argmin())
        keys = x[best] * np.log(n_items * 8) + rng.logistic(
            size=(settings.sparks, n_items)
        )
        swarm.offer(best, largest(keys, subset_size))

    return fly(swarm, iterate, max_evaluations)
