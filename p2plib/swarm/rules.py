"""Who follows whom: equations 1 to 5 of Xia et al., in their textbook forms."""

import numpy as np

from p2plib.swarm.settings import Settings

# Values past this count as infinite, so that sums of them cannot overflow.
HUGE = 1e300


def finite(values: np.ndarray) -> np.ndarray:
    """The values, with infinities moved in to the ends of the finite range."""
    usable = values[np.abs(values) < HUGE]
    if len(usable) == len(values):
        return values
    return values.clip(usable.min(), usable.max()) if len(usable) else np.sign(values)


def squared_distances(positions: np.ndarray) -> np.ndarray:
    """Between all pairs of rows. For rows of bits this is the Hamming distance."""
    gaps = positions[:, None] - positions
    return np.einsum("ijd,ijd->ij", gaps, gaps)


def headings(positions: np.ndarray, leaders: np.ndarray) -> np.ndarray:
    """The unit vector from each glowworm to its leader (equation 4), or zero."""
    gaps = positions[leaders] - positions
    lengths = np.sqrt((gaps * gaps).sum(axis=1, keepdims=True))
    return gaps / np.where(lengths > 0, lengths, 1)


class Lights:
    """The luciferin and the decision radius of every glowworm.

    `reach` stands in for a radius that the settings leave open.
    """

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
        light = -finite(values)
        self.luciferin = (1 - settings.decay) * self.luciferin + settings.gain * light

        excess = self.luciferin - self.luciferin[:, None]
        neighbours = (distances < self.radii[:, None]) & (excess > 0)
        counts = neighbours.sum(axis=1)

        wheel = (excess * neighbours).cumsum(axis=1)
        spins = rng.random((len(values), 1)) * wheel[:, -1:]
        leaders = (wheel > spins).argmax(axis=1)

        change = settings.radius_rate * (settings.wanted_neighbours - counts)
        self.radii = np.minimum(self.max_radius, np.maximum(0, self.radii + change))
        return np.where(counts > 0, leaders, np.arange(len(values)))
