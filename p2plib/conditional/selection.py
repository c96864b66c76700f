"""Xia's four stages around the conditional criterion, for some rows of a table."""

from collections.abc import Sequence

import numpy as np

from p2plib.conditional.basis import MAX_WIDTH, Basis
from p2plib.conditional.criterion import NEAR_TIE, Criterion, evidence
from p2plib.conditional.moments import Moments
from p2plib.conditional.pairs import SHORTLIST, find_pairs, pairs_to_name
from p2plib.conditional.response import Response
from p2plib.conditional.search import Subset, forward, search
from p2plib.conditional.significance import screen
from p2plib.stages import Choice, Names, Stages, with_priors

LONGEST_LIST = 12
STAND_IN_OVERLAP = 0.65


class Selection:
    """Some `rows` of the columns, ready to search. `keep` is in every subset."""

    def __init__(
        self,
        bases: dict[str, Basis],
        rows: np.ndarray | slice,
        response: Response,
        keep: Sequence[str] = (),
    ) -> None:
        self.n_tests, self.keep = len(bases), tuple(keep)
        if len(bases) > MAX_WIDTH:
            alone = {n: _evidence_alone(b, rows, response) for n, b in bases.items()}
            offered = {*sorted(bases, key=alone.__getitem__)[-MAX_WIDTH:], *keep}
            bases = {name: bases[name] for name in bases if name in offered}
        self.names, self.bases = list(bases), list(bases.values())
        self.moments = Moments(
            [b.functions(rows, response) for b in self.bases], response
        )
        self.pairs, self.ratios = find_pairs(self.bases, rows, self.moments)
        self.moments.add_pairs({p.columns: p.functions for p in self.pairs})
        self.criterion = Criterion(self.moments)

    def choose(self, size: int | None, suggested: Sequence[str]) -> Choice:
        """Run the stages. If the `size` is fixed, the search alone decides."""
        if size is None:
            found = self.search(LONGEST_LIST)
            screened = self.screen(found)
            candidates = with_priors(screened, suggested)
        else:
            found = screened = self.search(size - len(self.keep), suggested)
            candidates = [found]
        stages = Stages(found, screened, candidates, self.judge(candidates))
        factors = self.ranked(stages.winner)
        stand_ins = {name: self.stand_ins(name, factors) for name in factors}
        n_passed = len(screened) - len(self.keep)
        capped = not size and LONGEST_LIST == n_passed < self.n_tests - len(self.keep)
        return Choice(list(factors), stages, stand_ins, self.pairs_of(factors), capped)

    def search(self, size: int, favoured: Sequence[str] = ()) -> Names:
        """The kept columns and the best `size` others. `favoured` win near-ties."""
        kept, bonus = self._places(self.keep), set(self._places(favoured))

        def score(subset: Subset) -> float:
            extra = NEAR_TIE * len(bonus.intersection(subset))
            return self.criterion.value(kept + subset) + extra

        def offer(subset: Subset) -> list[int]:
            taken = kept + subset
            gains = self.criterion.rough_gains(taken)
            order = np.argsort(-gains, kind="stable").tolist()
            shortlist = [j for j in order if j not in taken][:SHORTLIST]
            return sorted(bonus.difference(kept).union(shortlist))

        # Two near-copies whose difference matters are both weak alone.
        hints = [self.criterion.largest, *(pair.columns for pair in self.pairs)]
        hints = [hint for hint in hints if not {*hint} & {*kept}]
        size = min(size, len(self.names) - len(kept))
        return self.ranked(self.keep + self._named(search(score, offer, size, hints)))

    def screen(self, subset: Names) -> Names:
        """The kept columns and the significant ones, less any second near-copy."""
        kept, copies = self._places(self.keep), self.criterion.count_copies
        free: Subset = ()
        for j in self._places(subset):
            if j not in kept and copies((*kept, *free, j)) == copies(kept):
                free = (*free, j)
        encoded = [basis.encoded for basis in self.bases]
        passed = self._named(screen(self.criterion, free, kept, encoded, self.n_tests))
        return tuple(name for name in subset if name in (*passed, *self.keep))

    def judge(self, candidates: list[Names]) -> np.ndarray:
        """The value of each candidate, per row. The shorter wins a near-tie."""
        value = self.criterion.value
        values = [value(self._places(c)) - NEAR_TIE * len(c) for c in candidates]
        return np.array(values) / self.criterion.n_effective

    def ranked(self, subset: Names) -> Names:
        """The strongest column first, then the one that adds most, and so on."""
        places = sorted(self._places(subset))
        order = forward(self.criterion.gain, lambda _: places, len(places))
        return self._named(order) + tuple(n for n in subset if n not in self.names)

    def stand_ins(self, factor: str, taken: Sequence[str]) -> list[str]:
        """The columns not `taken` that reproduce most of a factor, nearest first."""
        if factor not in self.names:
            return []
        overlap = self.criterion.overlap[:, self.names.index(factor)].round(4)
        order = np.argsort(-overlap, kind="stable")
        near = self._named(order[overlap[order] > STAND_IN_OVERLAP].tolist())
        return [name for name in near if name not in taken]

    def pairs_of(self, factors: Sequence[str]) -> list[tuple[str, str, str]]:
        """The form and the two names of each pair among the factors."""
        chosen = set(self._places(factors))
        pairs = pairs_to_name(chosen, self.pairs, self.ratios, self.moments)
        names = self.names
        return [(p.form, names[p.columns[0]], names[p.columns[1]]) for p in pairs]

    def _places(self, names: Sequence[str]) -> Subset:
        return tuple(self.names.index(name) for name in names if name in self.names)

    def _named(self, places: Sequence[int]) -> Names:
        return tuple(self.names[place] for place in places)


def _evidence_alone(
    basis: Basis, rows: np.ndarray | slice, response: Response
) -> float:
    functions = basis.functions(rows, response)
    response.adjust(functions)
    return evidence([functions], response)
