"""What the evaluations so far say about each item. This is ours, not the paper's."""

import numpy as np

from p2plib.swarm.population import Swarm, bits

# Refitting only when the ledger has grown by a tenth keeps the cost an evaluation low.
REFIT_GROWTH = 1.1
# Until evaluations outnumber this share of the items, a close fit proves little.
PRIOR_SHARE = 0.3


def rank_scores(values: np.ndarray) -> np.ndarray:
    """The log-odds of beating another value, at mean 0 and unit variance.

    Ranks make the guide blind to the objective's scale, outliers and infinities.
    """
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    beaten_by = (ties.cumsum() - ties / 2) / len(values)
    scores = np.log(1 / beaten_by - 1)[place]
    scores -= scores.sum() / len(scores)
    return scores / (_root_mean_square(scores) or 1)


def _root_mean_square(x: np.ndarray) -> float:
    return float(x @ x / len(x)) ** 0.5


class Guide:
    """A ridge regression of each subset's rank on the items that it holds."""

    def __init__(self, swarm: Swarm) -> None:
        self.ledger, self.settings, self.rng = swarm.ledger, swarm.settings, swarm.rng
        n_items = self.ledger.n_items
        self.needed = self.settings.guidance > 0 or self.settings.spark_guidance > 0
        self.subsets = np.zeros((0, self.ledger.subset_size), dtype=int)
        self.together = np.zeros((n_items, n_items) if self.needed else 0)
        self.merit = self.doubt = np.zeros(n_items)

    def update(self) -> None:
        """Estimate every item's merit, and the doubt about it."""
        seen, n_items = len(self.ledger), self.ledger.n_items
        if not self.needed or seen <= REFIT_GROWTH * len(self.subsets):
            return
        new = list(self.ledger.values)[len(self.subsets) :]
        rows = bits(new, n_items)
        self.together += rows.T @ rows
        self.subsets = np.concatenate([self.subsets, new])

        scores = rank_scores(np.fromiter(self.ledger.values.values(), float))
        repeated = scores.repeat(self.ledger.subset_size)
        totals = np.bincount(self.subsets.ravel(), repeated, n_items)
        counts = self.together.diagonal()
        gram = self.together - counts[:, None] * (counts / seen)
        gram.flat[:: n_items + 1] += self.settings.shrinkage
        merit = np.linalg.solve(gram, totals)

        residuals = scores - merit[self.subsets].sum(axis=1) + counts @ merit / seen
        prior = PRIOR_SHARE * n_items
        variance = (residuals @ residuals + prior) / (seen + prior)
        spread = _root_mean_square(merit) or 1
        self.merit = merit / spread
        self.doubt = np.sqrt(variance / gram.diagonal()) / spread

    def hunches(self, count: int) -> np.ndarray:
        """Rows of plausible merits. A rarely tried item sometimes looks the best."""
        noise = self.rng.standard_normal((count, len(self.merit)))
        return self.merit + self.settings.curiosity * self.doubt * noise
