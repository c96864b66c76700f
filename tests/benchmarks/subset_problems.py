"""Simulated objectives over subsets. Each family takes (n_items, size, rng)."""

import math

import numpy as np

from p2plib.fractal import FractalObjective

ROWS = 300


def additive(n_items, size, rng):
    weights = (-rng.exponential(size=n_items)).tolist()
    return lambda subset: sum(weights[item] for item in subset)


def planted(n_items, size, rng):
    wanted = set(rng.choice(n_items, size, replace=False).tolist())
    return lambda subset: len(wanted.difference(subset))


def correlations(n_items, size, rng):
    """Among columns that come in clusters, and with a target made from a few."""
    sources = rng.normal(size=(ROWS, n_items // 4))
    loadings = rng.uniform(0.3, 0.97, n_items)
    X = sources[:, rng.integers(n_items // 4, size=n_items)] * loadings
    X += rng.normal(size=X.shape) * np.sqrt(1 - loadings**2)
    signal = X[:, rng.choice(n_items, size + 3, replace=False)] @ rng.normal(
        size=size + 3
    )
    y = signal / signal.std() + 0.7 * rng.normal(size=ROWS)
    matrix = np.corrcoef(X, y, rowvar=False)
    return matrix[:-1, :-1], matrix[-1, :-1]


def quadratic(pairs, singles):
    np.fill_diagonal(pairs, singles)
    terms = pairs.tolist()
    return lambda subset: sum(terms[i][j] for i in subset for j in subset)


def redundancy(n_items, size, rng):
    among, with_target = correlations(n_items, size, rng)
    return quadratic(np.abs(among) * rng.uniform(0.15, 0.5), -np.abs(with_target))


def random_pairs(n_items, size, rng):
    pairs = np.triu(rng.normal(0, 0.5, (n_items, n_items)))
    return quadratic(pairs, rng.normal(size=n_items))


def regression(n_items, size, rng):
    among, with_target = correlations(n_items, size, rng)

    def unexplained(subset):
        items = np.array(subset)
        slopes = np.linalg.solve(among[items[:, None], items], with_target[items])
        return 1 - slopes @ with_target[items]

    return unexplained


def target_sum(n_items, size, rng):
    """No item is good in itself: the items' vectors must add up to a given one."""
    vectors = rng.random((n_items, 1)) * rng.normal(1, 0.3, (n_items, 5))
    target = 1.3 * size * vectors.mean(axis=0)
    return lambda subset: math.dist(vectors[list(subset)].sum(axis=0), target)


def multifractal(n_items, size, rng):
    """Xia's objective, on skewed and noisy mixtures of `size` sources."""
    sources = rng.random((2 * ROWS, size))
    main, minor = (sources[:, rng.integers(size, size=n_items)] for _ in range(2))
    X = main + rng.uniform(0, 0.4, n_items) * minor + 0.05 * rng.random(main.shape)
    return FractalObjective(X ** rng.lognormal(0.3, 0.7, n_items))


def coverage(n_items, size, rng):
    """Each item is a site, and each of 200 customers goes to the nearest chosen."""
    sites, customers = rng.normal(size=(n_items, 1, 3)), rng.normal(size=(200, 3))
    distances = np.linalg.norm(sites - customers, axis=2)
    return lambda subset: distances[list(subset)].min(axis=0).sum()


def volume(n_items, size, rng):
    """The columns with the largest determinant of their covariance."""
    scales = rng.lognormal(0, 0.15, n_items)
    covariance = correlations(n_items, size, rng)[0] * np.outer(scales, scales)
    return lambda subset: -np.linalg.slogdet(covariance[np.ix_(subset, subset)])[1]


def hidden_pairs(n_items, size, rng):
    """Planted items that are worth little until their partner is there too."""
    items = rng.choice(n_items, size, replace=False)
    pairs, singles = np.zeros((n_items, n_items)), rng.normal(0, 0.1, n_items)
    pairs[items[::2], items[1::2]] = -1
    singles[items] -= 0.15
    return quadratic(pairs, singles)


DEVELOPMENT = [
    additive,
    planted,
    redundancy,
    random_pairs,
    regression,
    target_sum,
    multifractal,
]
HELD_OUT = [coverage, volume, hidden_pairs]
