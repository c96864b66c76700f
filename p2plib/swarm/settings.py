"""Every constant of the swarm: our defaults, and the paper's settings."""

from dataclasses import dataclass

from p2plib.swarm.ledger import Ledger

# With no budget given, a search may try about ten times every swap of one subset.
DEFAULT_SWEEPS = 10


def default_budget(ledger: Ledger) -> int:
    """The evaluations allowed to a search that has no other reason to stop."""
    return min(ledger.n_subsets, DEFAULT_SWEEPS * ledger.subset_size * ledger.n_items)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The constants of a swarm."""

    n_glowworms: int = 6
    iterations: int | None = None
    decay: float = 0.4
    gain: float = 0.6
    initial_luciferin: float = 5.0
    initial_radius: float | None = None
    max_radius: float | None = None
    radius_rate: float = 0.08
    wanted_neighbours: int = 5
    step: float = 1.0
    inertia: bool = True
    inertia_range: tuple[float, float] = (0.4, 0.9)
    inertia_noise: float = 0.2
    binarisation: bool = True
    steepness: float = 10.0
    centre: float = 0.0
    repair_position: bool = True
    coevolution: bool = True
    competition: float = 0.1
    fireworks: bool = True
    explosion: float = 0.3
    sparks: int = 10
    spark_limits: tuple[float, float] = (0.04, 0.8)
    guidance: float = 1.0
    curiosity: float = 1.0
    patience: int = 20


PAPER = Settings(
    n_glowworms=30,
    iterations=20,
    initial_radius=8,
    max_radius=12,
    step=0.03,
    steepness=1.0,
    sparks=50,
    guidance=0.0,
)
