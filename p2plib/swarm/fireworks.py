"""Explosions of one-swap sparks: equation 11, and our reading of equation 12."""

import numpy as np

from p2plib.swarm.guide import Guide
from p2plib.swarm.ledger import Subset
from p2plib.swarm.population import Swarm
from p2plib.swarm.rules import finite
from p2plib.swarm.settings import Settings

EPSILON = np.finfo(float).tiny


def spark_counts(values: np.ndarray, settings: Settings) -> np.ndarray:
    """Equation 11: the better a glowworm, the more sparks, and at least one."""
    values = finite(values)
    margins = values.max() - values
    shares = (margins + EPSILON) / (margins.sum() + EPSILON)
    least, most = settings.spark_limits
    counts = settings.sparks * np.minimum(np.maximum(shares, least), most)
    # Halves go up, and rounding noise must not decide on which side they fall.
    return np.maximum(1, counts + (0.5 + 1e-9)).astype(int)


class Fireworks:
    """Lets glowworms explode, and remembers the swaps that each has yet to try."""

    def __init__(self, swarm: Swarm, guide: Guide) -> None:
        self.swarm, self.guide = swarm, guide
        self.untried: dict[int, tuple[Subset, np.ndarray]] = {}

    def explode(self) -> None:
        """Each glowworm may throw sparks, and moves to the best if that is better."""
        swarm, settings = self.swarm, self.swarm.settings
        counts = spark_counts(swarm.values, settings).tolist()
        exploding = swarm.rng.random(len(counts)) < settings.explosion
        if settings.elitism:
            exploding[swarm.values.argmin()] = True
        for glowworm in exploding.nonzero()[0].tolist():
            if sparks := self._sparks(glowworm, counts[glowworm]):
                swarm.offer(glowworm, sparks)
            else:
                swarm.jump(glowworm, next(swarm.unseen))

    def _sparks(self, glowworm: int, count: int) -> list[Subset]:
        swarm, fresh = self.swarm, self.swarm.settings.fresh_sparks
        parent, untried = swarm.subsets[glowworm], self._untried(glowworm)
        sparks = []
        for swap in self._most_promising_first(parent, untried):
            place, item = divmod(int(swap), swarm.ledger.n_items)
            spark = tuple(sorted((*parent[:place], item, *parent[place + 1 :])))
            untried[place, item] = not fresh
            if not (fresh and spark in swarm.ledger.values):
                sparks.append(spark)
            if len(sparks) == count:
                break
        return sparks

    def _untried(self, glowworm: int) -> np.ndarray:
        """A mask with a row for each item going out, and a column for each going in."""
        parent = self.swarm.subsets[glowworm]
        if glowworm not in self.untried or self.untried[glowworm][0] != parent:
            mask = np.ones((len(parent), self.swarm.ledger.n_items), dtype=bool)
            mask[:, parent] = False
            self.untried[glowworm] = parent, mask
        return self.untried[glowworm][1]

    def _most_promising_first(self, parent: Subset, untried: np.ndarray) -> np.ndarray:
        (swaps,) = untried.ravel().nonzero()
        promise = self.swarm.rng.standard_normal(len(swaps))
        if weight := self.swarm.settings.spark_guidance:
            merit = weight * self.guide.hunches(1)[0]
            promise += (merit - merit.take(parent)[:, None]).take(swaps)
        return swaps[(-promise).argsort()]
