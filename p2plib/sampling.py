"""Draw some of the rows: a subsample, a balanced sample, or a balanced split."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from p2plib.columns import require_same_rows
from p2plib.errors import InputError

MIN_CLASS_ROWS = 20


def subsample(
    strata: np.ndarray, n_rows: int, random_state: int | None, *, balanced: bool = False
) -> np.ndarray:
    """The positions of about `n_rows` random rows, or of all if there are no more.

    Each stratum, numbered from 0, keeps its share and at least one row. If `balanced`,
    the commonest strata lose rows first, so that rare defaults are all kept.

    Examples
    --------
    >>> y = np.repeat([0, 1], [90, 10])
    >>> [np.bincount(y[subsample(y, 30, 0, balanced=b)]).tolist() for b in (0, 1)]
    [[27, 3], [20, 10]]
    """
    if len(strata) <= n_rows:
        return np.arange(len(strata))
    sizes = np.bincount(strata)
    quotas = np.ceil(sizes * n_rows / len(strata)).astype(int)
    if balanced:
        for done, stratum in enumerate(np.argsort(sizes, kind="stable")):
            quotas[stratum] = min(sizes[stratum], n_rows // (len(sizes) - done))
            n_rows -= quotas[stratum]
    rng = np.random.default_rng(random_state)
    drawn = [
        rng.choice(np.flatnonzero(strata == stratum), quota, False, shuffle=False)
        for stratum, quota in enumerate(quotas)
    ]
    return np.sort(np.concatenate(drawn))


def undersample(
    y: ArrayLike, strata: ArrayLike | None = None, random_state: int = 0
) -> np.ndarray:
    """Draw as many rows from each class as the rarest has. Return their positions.

    Parameters
    ----------
    y : array of shape (n_rows,)
        The classes.
    strata : array of shape (n_rows,), optional
        Within each class, every stratum keeps its share of the rows, to one row.
    random_state : int
        The seed.

    Examples
    --------
    >>> y = np.array([0, 0, 0, 0, 1, 1])
    >>> y[undersample(y)]
    array([0, 0, 1, 1])
    """
    classes = pd.factorize(pd.Series(y))[0]
    if not len(classes) or classes.min() < 0:
        raise InputError("The target is empty or incomplete. Give every row a class.")
    rng = np.random.default_rng(random_state)
    order = rng.permutation(len(classes))
    if strata is not None:
        if np.ndim(strata) != 1:
            raise InputError("strata is not one column. Give one stratum a row.")
        require_same_rows(y=y, strata=strata)
        places = pd.factorize(pd.Series(strata))[0]
        order = order[np.argsort(places[order], kind="stable")]
    sizes = np.bincount(classes)
    drawn = []
    for label, size in enumerate(sizes):
        # Evenly spaced picks from rows in order of stratum are a proportional sample.
        picks = (np.arange(sizes.min()) * size + rng.integers(size)) // sizes.min()
        drawn.append(order[classes[order] == label][picks])
    return np.sort(np.concatenate(drawn))


def balanced_split(
    y: ArrayLike,
    test_share: float,
    strata: ArrayLike | None = None,
    random_state: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Undersample a target of zeros and ones, and split it into two balanced parts.

    Examples
    --------
    >>> training, test = balanced_split(np.repeat([0, 1], [900, 100]), test_share=0.3)
    >>> len(training), len(test)
    (140, 60)
    """
    require_same_rows(y=y, strata=strata)
    y = np.asarray(y)
    if set(np.unique(y)) != {0, 1} or not 0 < test_share < 1:
        raise InputError(
            "Give a target of zeros and ones, and a test_share such as 0.3."
        )
    rarest = min(np.sum(y == 0), np.sum(y == 1))
    if rarest < MIN_CLASS_ROWS:
        raise InputError(
            f"Too few rows: the rarer class has {rarest}. Xia's method needs at least "
            f"{MIN_CLASS_ROWS} of each class."
        )
    rng = np.random.default_rng(random_state)
    rows = rng.permutation(undersample(y, strata, random_state))
    by_class = np.array([rows[y[rows] == label] for label in (0, 1)])
    test, training = np.hsplit(by_class, [round(test_share * rarest)])
    return np.sort(training, axis=None), np.sort(test, axis=None)
