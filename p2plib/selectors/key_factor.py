"""The recommended selector: Xia's four stages around a conditional criterion."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import _check_sample_weight

from p2plib.conditional.basis import is_serial_number, level_basis, number_basis
from p2plib.conditional.criterion import Criterion
from p2plib.conditional.sample import Sample, choose_rows
from p2plib.conditional.search import forward, search
from p2plib.encode import encode_target, is_text, to_numbers
from p2plib.errors import require_columns
from p2plib.selectors.base import TableSelector
from p2plib.stages import run_stages


class KeyFactorSelector(TableSelector):
    """Choose the columns that each add most to the others."""

    def __init__(
        self,
        n_features_to_select: int | None = None,
        keep: Sequence[str] = (),
        random_state: int | None = 0,
        *,
        priors: Sequence[str] = (),
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.keep = keep
        self.random_state = random_state
        self.priors = priors
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "KeyFactorSelector":
        """Choose the factors."""
        table = self._read_table(X, 2)
        target, kind = encode_target(self._read_target(y, table))
        require_columns([*self.keep, *self.priors], table.columns)
        rows = choose_rows(target, kind, self.random_state)
        weights = (
            None
            if sample_weight is None
            else _check_sample_weight(sample_weight, table)[rows]
        )
        sample = Sample.of(target[rows], kind, weights)
        bases = {}
        for name in sorted(table):
            column = table[name].take(rows)
            if is_text(column):
                basis = level_basis(pd.factorize(column)[0] + 1, sample)
            elif is_serial_number(to_numbers(column)):
                continue
            else:
                basis = number_basis(to_numbers(column), sample)
            if len(basis.values):
                bases[name] = basis
        names = list(bases)
        criterion = Criterion(list(bases.values()), sample)
        kept = [names.index(name) for name in self.keep if name in names]
        free = [j for j in range(len(names)) if j not in kept]
        size = min((self.n_features_to_select or 12) - len(kept), len(free))
        found = kept + search(lambda s: criterion.value([*kept, *s]), free, size)
        while self.n_features_to_select is None and len(found) > len(kept):
            loss, j = min(
                (
                    criterion.evidence(found)
                    - criterion.evidence([i for i in found if i != j]),
                    j,
                )
                for j in found[len(kept) :]
            )
            if loss > max(np.log(4 * len(names)), 0.005 * criterion.evidence(found)):
                break
            found.remove(j)
        found = forward(criterion.gain, found, len(found))
        self.stages_ = run_stages(
            lambda: tuple(names[j] for j in found),
            lambda s: s,
            lambda c: np.array(
                [criterion.value([names.index(n) for n in s if n in names]) for s in c]
            ),
            keep=self.keep,
            priors=self.priors,
        )
        self._choose(table, list(self.stages_.winner))
        self.stand_ins_ = {
            f: [names[j] for j in sorted(criterion.copies[names.index(f)])]
            if f in names
            else []
            for f in self.factors_
        }
        return self
