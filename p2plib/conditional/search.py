"""Find the best subset under any score, where higher is better."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from math import comb

Subset = tuple[int, ...]
Score = Callable[[Subset], float]

# Scores closer than this are tied, and the earlier subset wins.
TIE = 1e-6


def search(
    score: Score, items: Sequence[int], size: int, hints: Iterable[Subset] = ()
) -> Subset:
    """Enumerate where that costs no more than stepping. Otherwise step, then swap.

    Each of the `hints` is a group of items that may be worth something only
    together, which single steps would miss.
    """
    if comb(len(items), size) <= 2 * size * len(items):
        return best(score, combinations(items, size))
    chosen = swap(score, items, forward(score, items, size))
    for hint in hints:
        trial = (*chosen, *(item for item in hint if item not in chosen))
        while len(trial) > size:
            trial = best(score, combinations(trial, len(trial) - 1))
        if score(trial) > score(chosen) + TIE:
            chosen = swap(score, items, trial)
    return chosen


def best(score: Score, subsets: Iterable[Subset]) -> Subset:
    """The first of the subsets with the highest score."""
    scores = {subset: score(subset) for subset in subsets}
    top = max(scores.values())
    return next(subset for subset, value in scores.items() if value >= top - TIE)


def extend(score: Score, items: Sequence[int], chosen: Subset) -> Subset:
    """Add the item that raises the score most."""
    return best(score, ((*chosen, item) for item in items if item not in chosen))


def forward(score: Score, items: Sequence[int], size: int) -> Subset:
    """Add the best item, `size` times."""
    chosen: Subset = ()
    for _ in range(size):
        chosen = extend(score, items, chosen)
    return chosen


def backward(score: Score, chosen: Subset, bar: float) -> Subset:
    """Drop the least useful item, until each adds more than `bar` to the others."""
    while chosen:
        rest = best(score, combinations(chosen, len(chosen) - 1))
        if score(chosen) - score(rest) > bar:
            break
        chosen = rest
    return chosen


def swap(score: Score, items: Sequence[int], chosen: Subset) -> Subset:
    """Replace each item in turn by the best for its place, until none changes."""
    settled = 0
    while settled < len(chosen):
        swapped = extend(score, items, chosen[1:])
        if score(swapped) > score(chosen) + TIE:
            chosen, settled = swapped, 1
        else:
            chosen, settled = (*chosen[1:], chosen[0]), settled + 1
    return chosen
