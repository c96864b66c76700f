"""Balance the classes by stratified undersampling."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from p2plib.errors import InputError

MIN_CLASS_ROWS = 20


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
        raise InputError("The target is empty or has gaps. Give every row a class.")
    rng = np.random.default_rng(random_state)
    order = rng.permutation(len(classes))
    if strata is not None:
        if np.shape(strata) != classes.shape:
            raise InputError("strata and y differ in length. Give one stratum a row.")
        codes = pd.factorize(pd.Series(strata))[0]
        order = order[np.argsort(codes[order], kind="stable")]
    sizes = np.bincount(classes)
    drawn = []
    for label, size in enumerate(sizes):
        # Evenly spaced picks from rows in order of stratum are a proportional sample.
        picks = (np.arange(sizes.min()) * size + rng.integers(size)) // sizes.min()
        drawn.append(order[classes[order] == label][picks])
    return np.sort(np.concatenate(drawn))


def balanced_split(
    y: np.ndarray,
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
    rarest = np.bincount(y).min()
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
