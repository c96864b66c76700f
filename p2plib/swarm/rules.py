"""Plain glowworm swarm optimisation (chapter 6), for Xia's equations 1 to 5."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from p2plib.errors import InputError, require_count
from p2plib.swarm.ledger import generator
from p2plib.swarm.settings import PAPER, Settings

# Values past this count as infinite, so that sums of them cannot overflow.
HUGE = 1e300


def finite(values: np.ndarray) -> np.ndarray:
    """The values, with infinities moved in to the ends of the finite range."""
    usable = values[np.abs(values) < HUGE]
    return values.clip(usable.min(), usable.max()) if len(usable) else np.sign(values)


def headings(positions: np.ndarray, leaders: np.ndarray) -> np.ndarray:
    """The unit vector from each glowworm to its leader, as in (6.4), or zero."""
    arrows = positions[leaders] - positions
    lengths = np.sqrt((arrows * arrows).sum(axis=1, keepdims=True))
    return arrows / np.where(lengths > 0, lengths, 1)


class Lights:
    """Every glowworm's luciferin and radius. A radius set to None is `reach`."""

    def __init__(self, settings: Settings, reach: float) -> None:
        self.settings = settings
        self.max_radius = settings.max_radius or reach
        radius = settings.initial_radius or self.max_radius
        self.radii = np.full(settings.n_glowworms, float(radius))
        self.luciferin = np.full(settings.n_glowworms, settings.initial_luciferin)

    def choose_leaders(
        self, values: np.ndarray, distances: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """The neighbour that each glowworm follows: itself, if it sees none."""
        settings = self.settings
        light = -finite(values)  # J in (6.1)
        self.luciferin = (1 - settings.decay) * self.luciferin + settings.gain * light

        margins = self.luciferin - self.luciferin[:, None]
        neighbours = (distances < self.radii[:, None]) & (margins > 0)  # (6.2)
        counts = neighbours.sum(axis=1)

        # (6.3), by roulette wheel: each neighbour's slice is its margin of light.
        wheel = (margins * neighbours).cumsum(axis=1)
        spins = rng.random((len(values), 1)) * wheel[:, -1:]
        leaders = (wheel > spins).argmax(axis=1)

        change = settings.radius_rate * (settings.wanted_neighbours - counts)  # (6.5)
        self.radii = np.minimum(self.max_radius, np.maximum(0, self.radii + change))
        return np.where(counts > 0, leaders, np.arange(len(values)))


def gso(
    objective: Callable[[np.ndarray], ArrayLike],
    start: ArrayLike,
    radius: float,
    iterations: int = 100,
    random_state: int | None = 0,
    *,
    settings: Settings = PAPER,
) -> np.ndarray:
    """Let glowworms gather in the minima of a function, several at once.

    Parameters
    ----------
    objective : callable
        Takes all positions, a row each, and returns a value for each. Lower is
        better, and NaN is worst.
    start : array of shape (glowworms, dimensions)
        The starting positions.
    radius : float
        The initial and the largest decision radius.
    iterations, random_state : int
        The number of moves, and the seed.
    settings : Settings
        Only the step and the constants of equations 1 and 5 are used.

    Returns
    -------
    ndarray of shape (iterations + 1, glowworms, dimensions)
        The positions at the start and after each move.

    Examples
    --------
    >>> start = np.linspace(-2, 2, 20)[:, None]
    >>> path = gso(lambda x: (x[:, 0] ** 2 - 1) ** 2, start, radius=0.5)
    >>> np.unique(path[-1].round()).tolist()
    [-1.0, 1.0]
    """
    require_count("iterations", iterations, least=0)
    positions = np.array(start, dtype=float)
    if positions.ndim != 2 or not positions.size or not np.isfinite(positions).all():
        raise InputError(
            f"Cannot start from this array of shape {positions.shape}. "
            "Give a row of finite numbers for each glowworm."
        )
    settings = replace(
        settings, n_glowworms=len(positions), initial_radius=radius, max_radius=radius
    )
    rng, lights, path = generator(random_state), Lights(settings, radius), [positions]
    for _ in range(iterations):
        values = np.asarray(objective(positions), dtype=float)
        if values.shape != (len(positions),):
            raise InputError(
                f"The objective gave shape {values.shape} for {len(positions)} "
                "glowworms. Return one number for each row."
            )
        values = np.where(np.isnan(values), np.inf, values)
        leaders = lights.choose_leaders(values, cdist(positions, positions), rng)
        positions = positions + settings.step * headings(positions, leaders)
        path.append(positions)
    return np.array(path)
