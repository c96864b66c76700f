"""Every constant of the swarm: our defaults, and the paper's settings."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

from p2plib.errors import InputError, require_count


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The constants and switches of a glowworm swarm.

    The defaults are ours, chosen to spend few evaluations. `PAPER` holds the
    settings of Xia et al. (2019). Equations here have the paper's numbers. Our copy
    has lost them: 1 to 6 and 11 take their textbook forms, and the rest are ours.

    Parameters
    ----------
    n_glowworms : int
        The size of the population.
    iterations : int or None
        When to stop if no budget is given. None spends the default budget.
    decay, gain, initial_luciferin : float
        Equation 1: rho, gamma and the starting level.
    initial_radius, max_radius : float or None
        Equations 2 and 5, as Hamming distances. None reaches every glowworm.
    radius_rate : float
        Equation 5: beta.
    wanted_neighbours : int
        Equation 5: the number of neighbours at which a radius stays as it is.
    step : float
        Equations 4 and 7: the length of a step towards the leader.
    inertia, inertia_range, inertia_noise
        Equation 6: its switch, the limits of the uniform part and the standard
        deviation of the normal part. Switched off, the weight is 1.
    binarisation, steepness, centre
        Equations 8 and 9: a bit is on with probability
        sigmoid(steepness * (z - centre)). Switched off, positions stay real and
        stand for their largest coordinates.
    fixed_size : bool
        Whether a position has exactly `subset_size` bits on, which makes `centre`
        irrelevant. If not, only the subset that is scored is cut to that size.
    coevolution, competition
        Equation 10: its switch, and the chance that a glowworm sets it off.
    independent_thirds : bool
        Section 2.3. With coevolution on, a glowworm follows only neighbours in
        its own third of the swarm. The thirds are formed anew in each iteration.
    fireworks, explosion, sparks, spark_limits
        Equations 11 and 12: their switch, the chance that a glowworm explodes,
        H, and the least and the most sparks of an explosion as shares of H.
    elitism : bool
        Ours. The best glowworm does not move, and always explodes.
    fresh_sparks : bool
        Ours. Sparks skip subsets already seen, and a glowworm with none left
        starts again at random.
    guidance, spark_guidance : float
        Ours. How strongly moves and sparks favour items that have done well so
        far. With both at 0, nothing is learnt about single items.
    curiosity, shrinkage : float
        Ours. The noise on an item's merit, in standard errors, and the ridge
        penalty of its estimate.
    wander : float
        Ours. The chance that a glowworm which lands on a subset already seen
        starts again at random.
    patience : float
        Ours. The swarm starts again after `patience * subset_size * n_items`
        evaluations with no improvement.

    Examples
    --------
    >>> from dataclasses import replace
    >>> replace(PAPER, fireworks=False).n_glowworms
    30
    """

    n_glowworms: int = 8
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
    steepness: float = 8.0
    centre: float = 0.0
    fixed_size: bool = True
    coevolution: bool = True
    competition: float = 0.04
    independent_thirds: bool = False
    fireworks: bool = True
    explosion: float = 0.05
    sparks: int = 16
    spark_limits: tuple[float, float] = (0.04, 0.8)
    elitism: bool = True
    fresh_sparks: bool = True
    guidance: float = 6.0
    spark_guidance: float = 2.0
    curiosity: float = 0.8
    shrinkage: float = 1.0
    wander: float = 0.5
    patience: float = 1.0

    def __post_init__(self) -> None:
        require_count("n_glowworms", self.n_glowworms)
        require_count("sparks", self.sparks)
        require_count("wanted_neighbours", self.wanted_neighbours, least=0)
        if self.iterations is not None:
            require_count("iterations", self.iterations, least=0)
        self._require("a finite number", math.isfinite, "initial_luciferin", "centre")
        chances = "decay", "competition", "explosion", "wander"
        self._require("a number from 0 to 1", lambda x: 0 <= x <= 1, *chances)
        sizes = "gain", "radius_rate", "step", "inertia_noise", "steepness"
        ours = "guidance", "spark_guidance", "curiosity"
        self._require("0 or more", lambda x: 0 <= x < math.inf, *sizes, *ours)
        self._require("a number above 0", lambda x: x > 0, "patience")
        self._require(
            "a finite number above 0", lambda x: 0 < x < math.inf, "shrinkage"
        )
        for name in ("initial_radius", "max_radius"):
            if getattr(self, name) is not None:
                self._require("None or a number above 0", lambda x: x > 0, name)
        for name in ("inertia_range", "spark_limits"):
            match pair := getattr(self, name):
                case (Real(), Real()) if 0 <= pair[0] <= pair[1] < math.inf:
                    continue
            raise InputError(f"{name} is {pair!r}. Give a pair, 0 <= lower <= upper.")

    def _require(self, wanted: str, allows: Callable[..., bool], *names: str) -> None:
        for name in names:
            if not (isinstance(value := getattr(self, name), Real) and allows(value)):
                raise InputError(f"{name} is {value!r}. Give {wanted}.")


#: The population, iterations and radii that the paper states, the literal reading of
#: equations 6 to 9 with the textbook step, and none of our additions. The two
#: chances are ours, since our copy of the paper gives neither.
PAPER = Settings(
    n_glowworms=30,
    iterations=20,
    initial_radius=8,
    max_radius=12,
    step=0.03,
    steepness=1.0,
    competition=0.3,
    independent_thirds=True,
    explosion=0.3,
    sparks=50,
    elitism=False,
    fresh_sparks=False,
    guidance=0.0,
    spark_guidance=0.0,
    wander=0.0,
    patience=math.inf,
)
