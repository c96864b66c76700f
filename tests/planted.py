"""Simulated leaks and honest columns, to plant in any table of loans.

Each maker takes the outcome `y` (1 is bad), two amounts from the table and a
generator, and returns one or more columns.
"""

import numpy as np
import pandas as pd
from scipy.stats import norm


def score(y, rng, auc):
    """A bureau score with a smooth effect and the given AUC."""
    return 680 + 50 * (rng.normal(size=len(y)) - np.sqrt(2) * norm.ppf(auc) * y)


def flag(y, rng, if_bad, if_good):
    return rng.random(len(y)) < np.where(y, if_bad, if_good)


def noise(y, rng, scale):
    return rng.normal(0, scale, len(y))


def repaid(y, amount, rng):
    share = np.where(y, rng.beta(2, 2, len(y)), rng.uniform(1.02, 1.3, len(y)))
    return (amount * share).round(2)


def days_later(days):
    return pd.Timestamp("2015-01-01") + pd.to_timedelta(days.round(), unit="D")


def group_rate(y, rng, size):
    groups = rng.integers(0, len(y) // size, len(y))
    return pd.Series(y).groupby(groups).transform("mean").to_numpy()


# The rules were developed against these.
LEAKS = {
    "Copy, 10% flipped": lambda y, a, b, rng: [flag(y, rng, 0.9, 0.1).astype(int)],
    "Copy plus noise": lambda y, a, b, rng: [y + noise(y, rng, 0.4)],
    "Missing when bad": lambda y, a, b, rng: [
        np.where(flag(y, rng, 0.6, 0.03), np.nan, noise(y, rng, 1))
    ],
    "Ratio to an amount": lambda y, a, b, rng: [repaid(y, a, rng)],
    "Small difference from an amount": lambda y, a, b, rng: [
        a + 100 * (y + noise(y, rng, 0.3))
    ],
    "Sum of two amounts, shifted": lambda y, a, b, rng: [
        a + b + 500 * (y + noise(y, rng, 0.3))
    ],
    "Rare, nearly pure flag": lambda y, a, b, rng: [flag(y, rng, 0.08, 0.0005)],
    "Date of last payment": lambda y, a, b, rng: [
        days_later(np.where(y, 500, 900) + noise(y, rng, 250))
    ],
    "Text status": lambda y, a, b, rng: [
        np.where(
            flag(y, rng, 0.5, 0.01),
            rng.choice(["agency", "court"], len(y)),
            rng.choice(["post", "phone", "web"], len(y)),
        )
    ],
    "Copy, reversed in large loans": lambda y, a, b, rng: [
        np.where(a > np.median(a), 1 - y, y)
    ],
    "Three that mask each other": lambda y, a, b, rng: [
        repaid(y, a, rng) for _ in range(3)
    ],
}

# These were never used to shape a rule.
UNSEEN_LEAKS = {
    "Count of reminders": lambda y, a, b, rng: [rng.poisson(np.where(y, 3, 0.4))],
    "Code amid other codes": lambda y, a, b, rng: [
        np.where(flag(y, rng, 0.3, 0.005), 5, rng.choice([1, 2, 8, 9], len(y)))
    ],
    "Wider spread when bad": lambda y, a, b, rng: [noise(y, rng, 1) * (1 + 9 * y)],
    "Copy, in large loans only": lambda y, a, b, rng: [
        np.where(a > np.quantile(a, 0.7), y, flag(y, rng, 0.5, 0.5))
    ],
    "Product of two amounts, scaled": lambda y, a, b, rng: [
        a * b * np.exp(noise(y, rng, 0.05) - 0.2 * y)
    ],
    "Default rate of five similar loans": lambda y, a, b, rng: [group_rate(y, rng, 5)],
    "Rounded when bad": lambda y, a, b, rng: [
        np.where(y, 1, 0.01) * rng.integers(1, np.where(y, 1000, 100_000))
    ],
    "Copy, 30% flipped": lambda y, a, b, rng: [flag(y, rng, 0.7, 0.3)],
}

HONEST = {
    "Score, AUC 0.80": lambda y, a, b, rng: [score(y, rng, 0.80).round()],
    "Score, AUC 0.85": lambda y, a, b, rng: [score(y, rng, 0.85).round()],
    "Score in five bands, AUC 0.85 before banding": lambda y, a, b, rng: [
        pd.qcut(score(y, rng, 0.85), 5, labels=list("EDCBA")).astype(str)
    ],
    "Two scores, AUC 0.80 each": lambda y, a, b, rng: [
        score(y, rng, 0.8),
        -score(y, rng, 0.8),
    ],
    "Flag, odds ratio 4": lambda y, a, b, rng: [flag(y, rng, 0.31, 0.1)],
    "Debt whose ratio to an amount has AUC 0.80": lambda y, a, b, rng: [
        a * np.exp(-score(y, rng, 0.8) / 300)
    ],
    "Count of arrears, odds times 4 with each": lambda y, a, b, rng: [
        rng.poisson(np.where(y, 1.2, 0.3))
    ],
    "Amount with no ties": lambda y, a, b, rng: [rng.lognormal(10, 1, len(y))],
}


def plant(X, y, make, amounts, rng):
    """`X` with the maker's columns added, and their names."""
    a, b = (X[name].fillna(X[name].median()).to_numpy(float) for name in amounts)
    columns = make(np.asarray(y, dtype=int), a, b, rng)
    added = {f"planted {i}": np.asarray(column) for i, column in enumerate(columns)}
    return X.assign(**added), list(added)


def disguise(X, rng):
    """`X` with its columns shuffled and renamed, and the true name of each."""
    true_names = {
        f"c{i}": X.columns[j] for i, j in enumerate(rng.permutation(X.shape[1]))
    }
    return X[list(true_names.values())].set_axis(list(true_names), axis=1), true_names
