"""The move (chapter 7): our reading of Xia's equations 6 to 9."""

import numpy as np

from p2plib.swarm.rules import headings
from p2plib.swarm.settings import Settings


def inertia_weights(
    count: int, settings: Settings, rng: np.random.Generator
) -> np.ndarray:
    """A fresh random weight (7.1) for each glowworm, one to a row."""
    if not settings.inertia:
        return np.ones((count, 1))
    uniform = rng.uniform(*settings.inertia_range, (count, 1))
    return uniform + settings.inertia_noise * rng.standard_normal((count, 1))


def move_keys(
    positions: np.ndarray,
    leaders: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
) -> np.ndarray:
    """A key (7.5) for each bit: the bit is on if its key is positive.

    Logistic noise exceeds -t with probability sigmoid(t), so this is the usual
    coin for each bit. The keys also say which bits to keep at a fixed size.

    >>> stay, rng = np.array([0]), np.random.default_rng(0)
    >>> move_keys(np.array([[0, 1, 0]]), stay, Settings(steepness=99), rng).argmax(1)
    array([1])
    """
    weights = inertia_weights(len(positions), settings, rng)
    z = weights * positions + settings.step * headings(positions, leaders)  # (7.2)
    if not settings.binarisation:
        return z
    return settings.steepness * (z - settings.centre) + rng.logistic(size=z.shape)
