"""How each column of a scorecard becomes inputs. A term's fields are plain JSON."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from p2plib.binning import MISSING, OTHER, Bins, bin_numbers, in_digits
from p2plib.codes import split_codes
from p2plib.columns import is_date, is_text, levels_of, to_numbers
from p2plib.names import respelt

# A number's points follow a line that may bend at these quantiles.
KNOTS = (0.005, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.995)


@dataclass(frozen=True)
class NumberTerm:
    """Points at each knot, joined by straight lines and level beyond the ends.

    Each special code has points of its own, and so do missing values. `sizes` holds
    the 0, 5, 95 and 100% points of the non-zero magnitudes, by which we recognise
    another unit, and `limits` the least and the greatest value.
    """

    knots: list[float]
    codes: list[float]
    saw_missing: bool
    is_date: bool
    limits: list[float]
    sizes: list[float]

    @classmethod
    def fit(cls, column: pd.Series, quantiles: tuple[float, ...]) -> "NumberTerm":
        numbers = to_numbers(column)
        amounts, codes = split_codes(numbers)
        amounts = amounts[~np.isnan(amounts)]
        amounts = amounts if len(amounts) else np.zeros(1)
        limits = np.array([amounts.min(), amounts.max()])
        knots = np.unique(np.quantile(amounts, quantiles, method="inverted_cdf"))
        sizes = np.abs(amounts[amounts != 0])
        return cls(
            (knots if len(knots) > 1 else np.unique(limits)).tolist(),
            codes,
            bool(np.isnan(numbers).any()),
            is_date(column),
            limits.tolist(),
            np.quantile(sizes, [0, 0.05, 0.95, 1]).tolist() if len(sizes) else [],
        )

    @property
    def labels(self) -> list[str]:
        knots = list(map(in_digits, self.knots))
        if self.is_date:
            knots = [str(np.datetime64(int(knot), "D")) for knot in self.knots]
        return [*knots, *(f"code {code:.10g}" for code in self.codes), MISSING]

    def places(self, column: pd.Series) -> np.ndarray:
        """Each row's nearest knot, its code, or the last place if it is missing."""
        middles = np.convolve(self.knots, [0.5, 0.5])[1:-1]
        return bin_numbers(to_numbers(column), middles, self.codes)

    def unseen(self, column: pd.Series) -> np.ndarray:
        return np.isnan(to_numbers(column)) & (not self.saw_missing)

    def points(self, column: pd.Series, table: np.ndarray) -> np.ndarray:
        """Look each row up in a `table` that has a row for each label."""
        places, n_knots = self.places(column), len(self.knots)
        numbers = to_numbers(column)
        lines = [np.interp(numbers, self.knots, each) for each in table[:n_knots].T]
        return np.where((places < n_knots)[:, None], np.transpose(lines), table[places])

    @property
    def steps(self) -> np.ndarray:
        """The model's inputs at each label. A coefficient is the rise between two
        knots, so the ridge penalty smooths the line. A code starts from its middle.
        """
        n_knots = len(self.knots)
        steps = np.eye(len(self.labels))
        steps[:n_knots, :n_knots] = np.tri(n_knots)
        steps[n_knots:, :n_knots] = np.tri(n_knots).mean(axis=0)
        return steps[:, 1:]

    def inputs(self, column: pd.Series) -> np.ndarray:
        return self.points(column, self.steps)


@dataclass(frozen=True)
class TextTerm:
    """Points for each common level, for the `rare` ones together, and if missing."""

    levels: list[str]
    rare: list[str]
    saw_missing: bool

    @classmethod
    def fit(cls, column: pd.Series) -> "TextTerm":
        common = Bins.fit(column).labels[:-2]
        rare = sorted(set(map(str, levels_of(column)[1])) - set(common))
        return cls(common, rare, bool(column.isna().any()))

    @property
    def labels(self) -> list[str]:
        return [*self.levels, OTHER, MISSING]

    def _look_up(self, column: pd.Series) -> np.ndarray:
        """Each row's place, whatever its spelling, or -1 for a level never seen."""
        known = dict.fromkeys(self.rare, len(self.levels))
        known |= {level: place for place, level in enumerate(self.levels)}
        rows, values = pd.factorize(column)
        places = [known.get(v, -1) for v in respelt(list(map(str, values)), known)]
        return np.array([*places, len(self.levels) + 1])[rows]

    def places(self, column: pd.Series) -> np.ndarray:
        places = self._look_up(column)
        return np.where(places < 0, len(self.levels), places)

    def unseen(self, column: pd.Series) -> np.ndarray:
        missing = column.isna().to_numpy()
        return (self._look_up(column) < 0) | (missing & (not self.saw_missing))

    def points(self, column: pd.Series, table: np.ndarray) -> np.ndarray:
        return table[self.places(column)]

    @property
    def steps(self) -> sparse.csr_array:
        """One-hot inputs. They are sparse, since there may be hundreds of levels."""
        return sparse.eye_array(len(self.labels), format="csr")

    def inputs(self, column: pd.Series) -> sparse.csr_array:
        return self.steps[self.places(column)]


Term = NumberTerm | TextTerm


def fit_term(column: pd.Series, straight: bool = False) -> Term:
    """The term for a column. A `straight` number has knots only at its ends."""
    if is_text(column):
        return TextTerm.fit(column)
    return NumberTerm.fit(column, (0, 1) if straight else KNOTS)
