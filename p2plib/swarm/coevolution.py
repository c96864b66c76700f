"""Crossover between the thirds of the swarm: our reading of Xia's equation 10."""

import numpy as np

from p2plib.swarm.ledger import Subset
from p2plib.swarm.population import Swarm, bits, largest


def cross(
    elite: Subset, mates: list[Subset], n_items: int, rng: np.random.Generator
) -> list[Subset]:
    """Two children with each mate. They share out the items that only one parent has.

    Each item has its own mixing weight. A single weight would return the parents.
    """
    parents = bits([elite, *mates], n_items)
    shift = rng.random((len(mates), n_items)) * (parents[1:] - parents[0])
    blends = np.concatenate([parents[0] + shift, parents[1:] - shift])  # (8.1)
    return largest(blends, len(elite))


def coevolve(swarm: Swarm) -> None:
    """Cross the best glowworm with the best of the second and of the last third."""
    size = len(swarm.values)
    for _ in range(swarm.rng.binomial(size, swarm.settings.competition)):
        ranking = swarm.values.argsort(kind="stable").tolist()
        mates = [swarm.subsets[ranking[third * size // 3]] for third in (1, 2)]
        elite = swarm.subsets[ranking[0]]
        swarm.offer(ranking[0], cross(elite, mates, swarm.ledger.n_items, swarm.rng))
