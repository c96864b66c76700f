"""What a method of selection returns, and the record of Xia's four stages.

They are to search, to screen, to add the expert's priors and to judge.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from p2plib.errors import InputError

Names = tuple[str, ...]

# Every combination of the priors is judged, and each prior doubles their number.
MAX_PRIORS = 8


@dataclass(frozen=True)
class Stages:
    """What each stage left. `scores[i]` is the judge's score of `candidates[i]`."""

    preliminary: Names
    screened: Names
    candidates: list[Names]
    scores: np.ndarray

    @property
    def winner(self) -> Names:
        """The best candidate. A tie goes to the one with the fewest priors (19.2)."""
        return self.candidates[int(np.argmax(self.scores.round(10)))]


@dataclass(frozen=True)
class Choice:
    """The factors that a method chose, and what else it can tell of them.

    `stand_ins`, `interactions` and `capped` come from chapter 12's selector, `scores`
    from the graphs, and `tables` from Xia's pipeline.
    """

    factors: list[str]
    stages: Stages | None = None
    stand_ins: dict[str, list[str]] = field(default_factory=dict)
    interactions: list[tuple[str, str, str]] = field(default_factory=list)
    capped: bool = False
    scores: dict[str, float] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def with_priors(base: Names, priors: Sequence[str]) -> list[Names]:
    """`base` alone, then with every non-empty combination of the other priors."""
    if len(set(priors)) > MAX_PRIORS:
        raise InputError(
            f"{len(set(priors))} priors make too many combinations to judge. "
            f"Offer at most {MAX_PRIORS}."
        )
    others = [prior for prior in dict.fromkeys(priors) if prior not in base]
    sizes = range(len(others) + 1)
    return [base + added for size in sizes for added in combinations(others, size)]
