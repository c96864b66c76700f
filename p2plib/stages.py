"""Xia's four stages: search, screen, add the expert's priors, judge."""

from collections.abc import Callable, Sequence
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
    """The factors that a method chose, and what else it can tell of them."""

    factors: list[str]
    stages: Stages | None = None
    stand_ins: dict[str, list[str]] = field(default_factory=dict)
    interactions: list[tuple[str, str, str]] = field(default_factory=list)
    capped: bool = False
    scores: dict[str, float] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def with_priors(base: Names, priors: Sequence[str]) -> list[Names]:
    """`base` alone, then with every non-empty combination of the other priors."""
    others = [prior for prior in dict.fromkeys(priors) if prior not in base]
    sizes = range(len(others) + 1)
    return [base + added for size in sizes for added in combinations(others, size)]


def run_stages(
    found: Names,
    screen: Callable[[Names], Names],
    judge: Callable[[list[Names]], np.ndarray],
    *,
    keep: Sequence[str] = (),
    priors: Sequence[str] = (),
) -> Stages:
    """Screen what a search has `found`, and judge it. A higher score is better.

    Columns in `keep` are in every candidate, whatever the screen finds.
    """
    if len(set(priors)) > MAX_PRIORS:
        raise InputError(
            f"{len(set(priors))} priors make too many combinations to judge. "
            f"Offer at most {MAX_PRIORS}."
        )
    preliminary = tuple(dict.fromkeys([*found, *keep]))
    passed = {*screen(preliminary), *keep}
    screened = tuple(name for name in preliminary if name in passed)  # (19.1)
    candidates = with_priors(screened, priors)
    return Stages(preliminary, screened, candidates, np.asarray(judge(candidates)))
