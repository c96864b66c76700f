"""NiaPy's algorithms as subset searches, behind the same cache and budget."""

from contextlib import suppress

import numpy as np
from niapy.problems import Problem
from niapy.task import Task

from p2plib.swarm.ledger import BudgetSpent, Ledger

# Repeats are free, so a converged population must be restarted to spend its budget.
IDLE_CALLS = 100
TOURNAMENT = 5


class Converged(Exception):
    pass


def from_keys(x, n_items, size):
    """One coordinate an item: the subset is the largest coordinates."""
    return np.argsort(-x, kind="stable")[:size].tolist()


def from_indices(x, n_items, size):
    """One coordinate a place: it names an item, or the next one that is free."""
    items = []
    for coordinate in x.tolist():
        item = min(int(coordinate * n_items), n_items - 1)
        while item in items:
            item = (item + 1) % n_items
        items.append(item)
    return items


class SubsetProblem(Problem):
    def __init__(self, ledger, decode):
        size = ledger.n_items if decode is from_keys else ledger.subset_size
        super().__init__(size, 0, 1)
        self.ledger, self.decode, self.idle = ledger, decode, 0

    def _evaluate(self, x):
        ledger, before = self.ledger, len(self.ledger)
        value = ledger(self.decode(x, ledger.n_items, ledger.subset_size))
        self.idle = 0 if len(ledger) > before else self.idle + 1
        if self.idle == IDLE_CALLS:
            raise Converged
        return value


def unchanged(population, place, *_, **__):
    return population[place].x


def breed(population, _, rate, task, rng):
    """Tournaments, uniform crossover and mutation in one operator.

    NiaPy 2.7's genetic algorithm overwrites the results of its own selection and
    crossover, and so walks at random. Only the mutation slot takes effect.
    """
    tournaments = rng.integers(len(population), size=(2, TOURNAMENT)).tolist()
    mother, father = (
        min((population[i] for i in entrants), key=lambda parent: parent.f).x
        for entrants in tournaments
    )
    side, mutate, fresh = rng.random((3, task.dimension))
    return np.where(mutate < rate, fresh, np.where(side < 0.5, mother, father))


def as_search(algorithm, decode, **settings):
    def search(objective, n_items, subset_size, max_evaluations, random_state):
        ledger = Ledger(objective, n_items, subset_size, max_evaluations)
        rng = np.random.default_rng(random_state)
        with suppress(BudgetSpent):
            while True:
                task = Task(SubsetProblem(ledger, decode), max_iters=10**9)
                with suppress(Converged):
                    algorithm(seed=rng.integers(2**31), **settings).run(task)
        return ledger.result()

    return search
