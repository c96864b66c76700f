"""Numbers that are not amounts: special codes, and the codes of categories."""

import numpy as np
from scipy.special import chdtrc

from p2plib.binning import MIN_LEVEL_ROWS, mid_ranks


def split_codes(numbers: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """The numbers with NaN for each special code, and those codes.

    A special code, such as -7 or 9999, stands for a reason and not for an amount.
    They are up to three recurring values at one end of the range, which are either
    its only negative values, or are not round and lie far from the rest.

    Examples
    --------
    >>> split_codes(np.repeat([-8.0, -7, *range(30), 999], 10))[1]
    [-8.0, -7.0, 999.0]
    """
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    n_low = int(np.sum(values < 0))
    # On a scale such as -3 to 3, the negative values are many, and in step.
    apart = len(values) > 4 * n_low or np.diff(values[: n_low + 2], 2)[-1:].sum() < 0
    if not (n_low <= 3 and apart and counts[:n_low].sum() >= MIN_LEVEL_ROWS):
        n_low = _n_far_above(-values[::-1], counts[::-1])
    n_high = _n_far_above(values[n_low:], counts[n_low:])
    codes = np.r_[values[:n_low], values[len(values) - n_high :]].tolist()
    amounts = np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers
    return amounts, codes


def _n_far_above(values: np.ndarray, counts: np.ndarray) -> int:
    """How many of the last of some rising values are cut off from the others."""
    for n in range(min(3, len(values) - 2), 0, -1):
        if counts[-n:].sum() < MIN_LEVEL_ROWS or not (values[-n:] % 10).all():
            continue
        rest, below = values[:-n], counts[:-n].cumsum()
        quartiles = rest[np.searchsorted(below, below[-1] * np.array([0.25, 0.75]))]
        usual_step = np.diff(rest[-5:]).mean()
        if values[-n] - rest[-1] > max(10 * usual_step, np.ptp(quartiles)):
            return n
    return 0


def shows_no_order(amounts: np.ndarray, y: np.ndarray) -> bool:
    """Whether whole numbers of up to three digits act on `y` as categories do.

    They do if neighbouring values differ beyond chance, nearly as much as distant
    ones, and a parabola leaves over a third of the differences unexplained.
    """
    known = ~np.isnan(amounts)
    values = amounts[known]
    if np.abs(values).max(initial=0) >= 1000 or (values != values.round()).any():
        return False
    places = (values - values.min(initial=0)).astype(int)
    counts, totals = np.bincount(places), np.bincount(places, y[known])
    common = counts >= MIN_LEVEL_ROWS
    if common.sum() < 4 or not y.std():
        return False
    counts, means = counts[common], totals[common] / counts[common] / y.std()
    means -= np.average(means, weights=counts)
    ranks = mid_ranks(counts)
    parabola = np.polyval(np.polyfit(ranks, means, 2, w=np.sqrt(counts)), ranks)

    # Three chi-square statistics, each less its degrees of freedom.
    df = len(means) - 1
    overall = counts @ means**2 - df
    neighbours = np.sum(np.diff(means) ** 2 / (1 / counts[1:] + 1 / counts[:-1])) - df
    unexplained = counts @ (means - parabola) ** 2 - (df - 2)
    is_sure = chdtrc(df - 2, unexplained + df - 2) < 1e-4
    return bool(is_sure and min(neighbours, unexplained) > overall / 3)
