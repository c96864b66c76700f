"""Find the best subset under any score, where higher is better."""

from collections.abc import Callable, Sequence

Score = Callable[[Sequence[int]], float]

# Scores closer than this are tied, and the earlier item wins.
TIE = 1e-6


def best_addition(score: Score, chosen: list[int], items: Sequence[int]) -> int:
    """The item, not yet chosen, that raises the score most."""
    scores = {item: score([*chosen, item]) for item in items if item not in chosen}
    top = max(scores.values())
    return min(item for item, value in scores.items() if value > top - TIE)


def forward(score: Score, items: Sequence[int], size: int) -> list[int]:
    """Add the best item, `size` times."""
    chosen: list[int] = []
    for _ in range(size):
        chosen.append(best_addition(score, chosen, items))
    return chosen


def swap(score: Score, items: Sequence[int], chosen: list[int]) -> list[int]:
    """Replace each item in turn by the best for its place, until none changes."""
    settled = 0
    while settled < len(chosen):
        first, *rest = chosen
        swapped = [*rest, best_addition(score, rest, items)]
        if score(swapped) > score(chosen) + TIE:
            chosen, settled = swapped, 1
        else:
            chosen, settled = [*rest, first], settled + 1
    return chosen


def search(score: Score, items: Sequence[int], size: int) -> list[int]:
    """Forward steps, then swaps."""
    return swap(score, items, forward(score, items, size))
