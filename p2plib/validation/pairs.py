"""Columns made from two factors that act together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from p2plib.binning import Bins
from p2plib.columns import is_text, to_numbers, with_columns
from p2plib.validation.terms import TextTerm


@dataclass(frozen=True)
class PairColumn:
    """The "ratio" of two amounts, or the "product" of any two columns.

    A product is a category: the two columns' coarse bins, crossed. `cuts` holds
    each column's quartiles or, for text, its commonest levels.
    """

    form: str
    first: str
    second: str
    cuts: list[list]

    @classmethod
    def fit(
        cls, table: pd.DataFrame, form: str, first: str, second: str
    ) -> "PairColumn":
        bins = [Bins.fit(table[name], 4, max_levels=8) for name in (first, second)]
        cuts = [b.labels[:-2] if b.edges is None else b.edges.tolist() for b in bins]
        return cls(form, first, second, cuts if form == "product" else [])

    @property
    def name(self) -> str:
        return f"{self.first} {'/' if self.form == 'ratio' else '&'} {self.second}"

    def values(self, table: pd.DataFrame) -> pd.Series:
        first, second = table[self.first], table[self.second]
        if self.form == "ratio":
            with np.errstate(divide="ignore", invalid="ignore"):
                return pd.Series(to_numbers(first) / to_numbers(second), table.index)
        rows, across = map(_coarse, (first, second), self.cuts)
        labels = [f"{a} & {b}" for a in rows.categories for b in across.categories]
        cells = rows.codes.astype(int) * len(across.categories) + across.codes
        return pd.Series(pd.Categorical(labels)[cells], table.index)


def _coarse(column: pd.Series, cuts: list) -> pd.Categorical:
    if is_text(column):
        term = TextTerm(cuts, rare=[], saw_missing=True)
        return pd.Categorical(term.labels)[term.places(column)]
    bins = Bins(edges=np.array(cuts))
    return pd.Categorical(bins.labels)[bins.assign(column)]


def with_pairs(table: pd.DataFrame, pairs: list[PairColumn]) -> pd.DataFrame:
    return with_columns(table, {pair.name: pair.values(table) for pair in pairs})
