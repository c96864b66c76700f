"""A linear surrogate model of the objective. This is ours, not the paper's."""

import numpy as np

from p2plib.binning import mid_ranks
from p2plib.swarm.population import Swarm, bits

# Refitting only when the ledger has grown by a tenth keeps the cost an evaluation low.
REFIT_GROWTH = 1.1


def rank_marks(values: np.ndarray) -> np.ndarray:
    """The log-odds of beating another value, at mean 0 and unit variance.

    Ranks make the guide blind to the objective's scale, outliers and infinities.
    """
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    beaten_by = mid_ranks(ties)
    marks = np.log(1 / beaten_by - 1)[place]
    return (marks - marks.mean()) / (marks.std() or 1)


class Guide:
    """A ridge regression of each subset's rank on the items that it holds."""

    def __init__(self, swarm: Swarm) -> None:
        self.ledger, self.settings, self.rng = swarm.ledger, swarm.settings, swarm.rng
        self.n_fitted = 0
        self.merit = self.standard_error = np.zeros(self.ledger.n_items)

    def update(self) -> None:
        """Estimate every item's merit, and roughly its standard error."""
        needed = self.settings.guidance or self.settings.spark_guidance
        if not needed or len(self.ledger) <= REFIT_GROWTH * self.n_fitted:
            return
        self.n_fitted, n_items = len(self.ledger), self.ledger.n_items
        rows = bits(list(self.ledger.values), n_items)
        rows -= rows.mean(axis=0)
        marks = rank_marks(np.fromiter(self.ledger.values.values(), float))
        gram = rows.T @ rows + self.settings.shrinkage * np.eye(n_items)
        merit = np.linalg.solve(gram, marks @ rows)  # (8.4)
        variance = np.mean((marks - rows @ merit) ** 2)
        spread = merit.std() or 1
        self.merit = merit / spread
        self.standard_error = np.sqrt(variance / gram.diagonal()) / spread

    def draw_merits(self, count: int) -> np.ndarray:
        """Rows of plausible merits. A rarely tried item sometimes looks the best."""
        noise = self.rng.standard_normal((count, len(self.merit)))
        return self.merit + self.settings.curiosity * self.standard_error * noise
