"""A table binned once, on any rows of which the factors can then be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from p2plib.columns import TargetKind
from p2plib.conditional.basis import Basis, column_basis, control_bins
from p2plib.conditional.response import Response
from p2plib.conditional.selection import Selection
from p2plib.sampling import subsample
from p2plib.stages import Choice, Stages

# More rows than this, with the rarer classes kept first, hardly change the choice.
MAX_ROWS = 30_000


def draw_rows(target: np.ndarray, kind: TargetKind, seed: int | None) -> np.ndarray:
    """The positions of at most `MAX_ROWS` rows."""
    strata = np.zeros(len(target), int) if kind == "continuous" else target
    return subsample(strata, MAX_ROWS, seed, balanced=True)


@dataclass(frozen=True)
class BinnedTable:
    """A constant column has no basis. `groups` is None if the rows are unrelated."""

    bases: dict[str, Basis | None]
    target: np.ndarray
    kind: TargetKind
    weights: np.ndarray
    groups: np.ndarray | None
    controls: list[np.ndarray]

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        target: np.ndarray,
        kind: TargetKind,
        weights: np.ndarray,
        borrowers: np.ndarray,
        controls: pd.DataFrame,
    ) -> "BinnedTable":
        groups = pd.factorize(borrowers)[0]
        _, one_each = np.unique(groups, return_index=True)
        are_related = len(one_each) < len(groups)
        unrelated = one_each if are_related else slice(None)
        # Sorted, so that a tie does not depend on the order of the columns.
        bases = {n: column_basis(table[n], target, unrelated) for n in sorted(table)}
        held = [control_bins(column) for _, column in controls.items()]
        return cls(bases, target, kind, weights, groups if are_related else None, held)

    # NumPy and SciPy each bring a BLAS. Used in turn, their threads fight for cores.
    @ThreadpoolController().wrap(limits=1, user_api="blas")
    def choose(
        self,
        size: int | None,
        keep: Sequence[str],
        suggested: Sequence[str],
        rows: np.ndarray | slice = slice(None),
    ) -> Choice:
        """The choice on some rows. A `size` is always met, by constants if need be."""
        usable = {name: basis for name, basis in self.bases.items() if basis}
        kept = tuple(keep)
        choice = Choice(list(kept), Stages(kept, kept, [kept], np.zeros(1)))
        if usable and np.ptp(self.target[rows]):
            selection = Selection(usable, rows, self._response(rows), kept)
            choice = selection.choose(size, suggested)
        ranked = list(dict.fromkeys([*choice.factors, *usable, *self.bases]))
        return replace(choice, factors=ranked[:size]) if size else choice

    def _response(self, rows: np.ndarray | slice) -> Response:
        target = self.target[rows]
        flags = [np.unique(bins[rows])[:, None] == bins[rows] for bins in self.controls]
        controls = np.vstack([np.empty((0, len(target)), bool), *flags])
        groups = None if self.groups is None else self.groups[rows]
        return Response(target, self.kind, self.weights[rows], groups, controls)
