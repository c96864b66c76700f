"""Xia's four stages: search, screen, add the expert's priors, judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from p2plib.errors import InputError

Subset = tuple[str, ...]

# Every combination of the priors is judged, and each prior doubles their number.
MAX_PRIORS = 8


@dataclass(frozen=True)
class Stages:
    """What each stage left. `scores[i]` is the judge's score of `candidates[i]`."""

    preliminary: Subset
    screened: Subset
    candidates: list[Subset]
    scores: np.ndarray

    @property
    def winner(self) -> Subset:
        """The best candidate. A tie goes to the one with the fewest priors."""
        return self.candidates[int(np.argmax(self.scores.round(10)))]


def with_priors(base: Subset, priors: Sequence[str]) -> list[Subset]:
    """`base` alone, then with every non-empty combination of the other priors."""
    others = [prior for prior in dict.fromkeys(priors) if prior not in base]
    sizes = range(len(others) + 1)
    return [base + added for size in sizes for added in combinations(others, size)]


def run_stages(
    search: Callable[[], Subset],
    screen: Callable[[Subset], Subset],
    judge: Callable[[list[Subset]], np.ndarray],
    *,
    keep: Sequence[str] = (),
    priors: Sequence[str] = (),
) -> Stages:
    """Run the stages with the given parts. The judge scores higher for better.

    Columns in `keep` are in every candidate, whatever the screen finds.
    """
    if len(set(priors)) > MAX_PRIORS:
        raise InputError(
            f"{len(set(priors))} priors make too many combinations to judge. "
            f"Offer at most {MAX_PRIORS}."
        )
    preliminary = tuple(dict.fromkeys([*search(), *keep]))
    passed = {*screen(preliminary), *keep}
    screened = tuple(name for name in preliminary if name in passed)
    candidates = with_priors(screened, priors)
    return Stages(preliminary, screened, candidates, np.asarray(judge(candidates)))
