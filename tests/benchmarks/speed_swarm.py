"""What FCBGSO itself costs an evaluation, against NiaPy's glowworm swarm."""

from functools import partial

import numpy as np
from niapy.algorithms.basic import GlowwormSwarmOptimization
from niapy.problems import Problem
from niapy.task import Task

from p2plib.swarm import PAPER, Settings, fcbgso
from tests.benchmarks.measure import markdown_table, race

SIZES = [(17, 4, 600), (50, 6, 1500), (150, 8, 1500)]


class Linear(Problem):
    def __init__(self, weights):
        super().__init__(len(weights), 0, 1)
        self.weights = weights

    def _evaluate(self, x):
        return self.weights @ x


def ours(weights, size, budget, settings):
    def objective(subset):
        return sum(weights[item] for item in subset)

    return fcbgso(objective, len(weights), size, budget, settings=settings).evaluations


def peer(weights, budget):
    task = Task(Linear(weights), max_evals=budget)
    GlowwormSwarmOptimization(population_size=PAPER.n_glowworms, seed=0).run(task)
    return task.evals


def run():
    rows = []
    for n_items, size, budget in SIZES:
        weights = np.random.default_rng(0).normal(size=n_items)
        for name, settings in [("defaults", Settings()), ("`PAPER`", PAPER)]:
            work = partial(ours, weights.tolist(), size, budget, settings)
            peer_work = partial(peer, weights, budget)
            assert work() == peer_work() == budget
            label = f"{size} of {n_items}, {budget:,} evaluations, {name}"
            rows.append(race(label, work, peer_work, target=2))
    return (
        "Both minimise a sum of weights, which costs about a microsecond, so the time "
        "is the search's own. NiaPy's glowworm swarm has the paper's 30 glowworms. It "
        "is spared the decoding into subsets and every call counts as an evaluation, "
        "while `fcbgso` gets credit only for new subsets.\n\n" + markdown_table(rows)
    )
