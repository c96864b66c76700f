"""Explosions of one-swap sparks: Xia's equation 11, and our reading of 12."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from p2plib.swarm.guide import Guide
from p2plib.swarm.ledger import Subset
from p2plib.swarm.population import Swarm
from p2plib.swarm.rules import finite
from p2plib.swarm.settings import Settings


def spark_counts(values: np.ndarray, settings: Settings) -> np.ndarray:
    """The better a glowworm, the more sparks (8.2), and at least one."""
    values = finite(values)
    margins = values.max() - values
    # The paper adds a tiny epsilon to both sides of this ratio, to make 0 / 0 one.
    shares = margins / margins.sum() if margins.any() else np.ones(len(values))
    counts = settings.sparks * shares.clip(*settings.spark_limits)
    # Halves go up, and rounding noise must not decide on which side they fall.
    return np.maximum(1, counts + (0.5 + 1e-9)).astype(int)


def explode(swarm: Swarm, guide: Guide) -> None:
    """Each glowworm may throw sparks, and moves to the best if that is better."""
    counts = spark_counts(swarm.values, swarm.settings).tolist()
    exploding = swarm.rng.random(len(counts)) < swarm.settings.explosion
    if swarm.settings.elitism:
        exploding[swarm.values.argmin()] = True
    for glowworm in exploding.nonzero()[0].tolist():
        swaps = _swaps(swarm.subsets[glowworm], swarm, guide)
        if sparks := list(islice(swaps, counts[glowworm])):
            swarm.offer(glowworm, sparks)
        else:
            swarm.jump(glowworm, next(swarm.unseen))


def _swaps(parent: Subset, swarm: Swarm, guide: Guide) -> Iterator[Subset]:
    """The subsets one swap away: the most promising first, or in random order."""
    outside = [item for item in range(swarm.ledger.n_items) if item not in parent]
    # A row for each item that may go out, and a column for each that may come in.
    promise = swarm.rng.standard_normal((len(parent), len(outside)))
    if swarm.settings.spark_guidance:
        merit = swarm.settings.spark_guidance * guide.draw_merits(1)[0]
        promise += merit[outside] - merit.take(parent)[:, None]
    for swap in (-promise).argsort(axis=None).tolist():
        out, new = divmod(swap, len(outside))
        spark = tuple(sorted((*parent[:out], outside[new], *parent[out + 1 :])))
        if not (swarm.settings.fresh_sparks and spark in swarm.ledger.values):
            yield spark
