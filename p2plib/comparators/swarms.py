"""Four simpler glowworm swarms, in the style of those that Xia et al. compare with.

The paper does not say how it adapted them to subsets, so these are our versions.
Each has the signature of `p2plib.swarm.fcbgso` and runs at the paper's settings.
"""

from dataclasses import replace

import numpy as np

from p2plib.swarm import PAPER, SearchResult, Settings, fcbgso
from p2plib.swarm.ledger import Ledger, Objective, generator
from p2plib.swarm.population import Swarm, bits, fly
from p2plib.swarm.rules import headings


def _bare(settings: Settings, *, binarisation: bool) -> Settings:
    return replace(
        settings,
        binarisation=binarisation,
        inertia=False,
        coevolution=False,
        fireworks=False,
        guidance=0.0,
        spark_guidance=0.0,
    )


def gso(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int | None = 0,
    *,
    settings: Settings = PAPER,
) -> SearchResult:
    """Plain GSO on real vectors, each standing for its largest coordinates.

    Examples
    --------
    >>> gso(sum, 17, 4, max_evaluations=100).evaluations
    100
    """
    bare = _bare(settings, binarisation=False)
    return fcbgso(
        objective, n_items, subset_size, max_evaluations, random_state, settings=bare
    )


def bgso(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int | None = 0,
    *,
    settings: Settings = PAPER,
) -> SearchResult:
    """Binary GSO: the sigmoid, with no inertia weight, coevolution or fireworks.

    Examples
    --------
    >>> bgso(sum, 17, 4, max_evaluations=100).evaluations
    100
    """
    bare = _bare(settings, binarisation=True)
    return fcbgso(
        objective, n_items, subset_size, max_evaluations, random_state, settings=bare
    )


def igso(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int | None = 0,
    *,
    settings: Settings = PAPER,
) -> SearchResult:
    """GSO on real vectors, with a step weighted by similarity to the leader.

    The step falls from twice `settings.step`, when their subsets share no item,
    to `settings.step` when they share all.

    Examples
    --------
    >>> igso(sum, 17, 4, max_evaluations=100).evaluations
    100
    """
    ledger = Ledger(objective, n_items, subset_size, max_evaluations)
    swarm = Swarm(ledger, _bare(settings, binarisation=False), generator(random_state))

    def iterate() -> None:
        leaders = swarm.choose_leaders()
        chosen = bits(swarm.subsets, n_items)
        shared = (chosen * chosen[leaders]).sum(axis=1, keepdims=True) / subset_size
        steps = settings.step * (2 - shared) * headings(swarm.positions, leaders)
        swarm.move(leaders, swarm.positions + steps)

    return fly(swarm, iterate, max_evaluations)


def dgso(
    objective: Objective,
    n_items: int,
    subset_size: int,
    max_evaluations: int | None = None,
    random_state: int | None = 0,
    *,
    settings: Settings = PAPER,
    copy_chance: float = 0.5,
    swap_chance: float = 0.5,
) -> SearchResult:
    """Discrete GSO: copy some of the leader's bits, then perhaps swap one item.

    Each bit is copied with `copy_chance`, and the size is restored at random.

    Examples
    --------
    >>> dgso(sum, 17, 4).subset
    (0, 1, 2, 3)
    """
    ledger = Ledger(objective, n_items, subset_size, max_evaluations)
    rng = generator(random_state)
    binary = replace(_bare(settings, binarisation=True), fixed_size=True)
    swarm = Swarm(ledger, binary, rng)

    def iterate() -> None:
        leaders, own = swarm.choose_leaders(), swarm.positions
        copied = np.where(rng.random(own.shape) < copy_chance, own[leaders], own)
        # Bits that are on come first, then the two glowworms' other items.
        keys = copied + np.maximum(own, own[leaders]) + rng.random(own.shape)
        for row in keys:
            if rng.random() < swap_chance:
                ranking = (-row).argsort()
                out = ranking[rng.integers(subset_size)]
                new = ranking[rng.integers(subset_size, n_items)]
                row[out], row[new] = row[new], row[out]
        swarm.move(leaders, keys)

    return fly(swarm, iterate, max_evaluations)
