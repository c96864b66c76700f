"""Glowworm swarm optimisation in a box of real numbers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from p2plib.errors import InputError
from p2plib.swarm.ledger import generator, require_count
from p2plib.swarm.rules import Lights, headings, squared_distances
from p2plib.swarm.settings import PAPER


def gso(
    objective: Callable[[np.ndarray], np.ndarray],
    start: ArrayLike,
    radius: float,
    iterations: int = 100,
    random_state: int | None = 0,
    *,
    step: float = PAPER.step,
    decay: float = PAPER.decay,
    gain: float = PAPER.gain,
    radius_rate: float = PAPER.radius_rate,
    wanted_neighbours: int = PAPER.wanted_neighbours,
) -> np.ndarray:
    """Let glowworms gather in the minima of a function of real numbers."""
    require_count("iterations", iterations)
    positions = np.array(start, dtype=float)
    if positions.ndim != 2:
        raise InputError("Give one row a glowworm.")
    settings = replace(
        PAPER,
        n_glowworms=len(positions),
        initial_radius=radius,
        max_radius=radius,
        decay=decay,
        gain=gain,
        radius_rate=radius_rate,
        wanted_neighbours=wanted_neighbours,
    )
    rng, lights, path = generator(random_state), Lights(settings, radius), [positions]
    for _ in range(iterations):
        distances = np.sqrt(squared_distances(positions))
        leaders = lights.choose_leaders(objective(positions), distances, rng)
        positions = positions + step * headings(positions, leaders)
        path.append(positions)
    return np.array(path)
