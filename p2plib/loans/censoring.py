"""Tell from a file's dates what has become of the loans that had not ended."""

from dataclasses import dataclass

import numpy as np

from p2plib.loans.calendar import Calendar, by_quarter, thins_out
from p2plib.loans.vintages import incidence

# Leaving out this share of the loans moves a default rate by under half a point.
FEW = 0.03


@dataclass(frozen=True)
class Export:
    """The loans on the day of the export. Each array has every row of the file.

    `ended` marks the usable loans that the file gives an outcome, rightly or not.
    """

    y: np.ndarray
    weights: np.ndarray
    ended: np.ndarray
    running: np.ndarray
    calendar: Calendar

    @property
    def matured(self) -> np.ndarray:
        """The loans that are old enough to have run their whole term."""
        age, term = self.calendar.age, self.calendar.term
        end_age = self.calendar.end_age
        if term is not None:
            return age >= term
        if self.running.any():
            return age > np.nanquantile(age[self.running], 1 - FEW)
        if end_age is not None:
            return age >= np.nanquantile(end_age[self.ended], 1 - FEW)
        # Removing the running loans thins every vintage after the fullest one.
        return age >= 3 * by_quarter(age[self.ended]).argmax()

    def are_young(self, rows: np.ndarray) -> bool:
        """Whether some rows with no known outcome are young, as running loans are."""
        age = self.calendar.age
        return _surely_below(age[rows], age[self.ended], ratio=0.9)

    def running_were_removed(self, says_ended: bool) -> bool:
        """Whether the file holds young loans, but hardly any that did not end early."""
        calendar, y = self.calendar, self.y
        age, end_age = calendar.age, calendar.end_age
        old, young = self.ended & self.matured, self.ended & ~self.matured
        # Those who drop the current loans often leave in the few that are late.
        were_kept = self.running.sum() > young.sum() / 5
        if were_kept or not are_many(young, self.ended):
            return False
        if calendar.as_of_is_known:
            if says_ended and (calendar.term is not None or end_age is not None):
                return True
            if end_age is not None:
                # A running loan has no closing date, or has paid in the last month.
                return bool((end_age < age - 1)[young].mean() > 3 / 4)
        elif end_age is not None or calendar.default_age is not None:
            return False  # the book has run off
        # With no more to go on: few loans of the last vintages would have ended yet.
        differ = _surely_below(y[young], y[old]) or _surely_below(y[old], y[young])
        return thins_out(age[self.ended]) and (differ or old.sum() < FEW * len(y))

    def running_are_coded_good(self) -> bool:
        """Whether loans that count as good are too young to have shown defaults."""
        calendar, age = self.calendar, self.calendar.age[self.ended]
        if calendar.default_age is not None:
            curve = incidence(age, calendar.default_age[self.ended])
            return bool(curve[age.astype(int)].mean() < (1 - FEW) * curve[-1])
        if calendar.as_of_is_known and calendar.term is not None:
            return are_many(self.ended & (calendar.age < calendar.term), self.ended)
        return _surely_below(*self._youngest_and_older(), ratio=0.5)

    def returns_are_unfinished(self) -> bool:
        """Whether the youngest loans' returns are further off than a vintage's are."""
        youngest, older = self._youngest_and_older()
        return bool(len(older) and abs(youngest.mean() - older.mean()) > older.std())

    def _youngest_and_older(self) -> tuple[np.ndarray, np.ndarray]:
        """The outcomes of the youngest tenth of the loans, and of the older half."""
        age, y = self.calendar.age[self.ended], self.y[self.ended]
        youngest = age <= np.quantile(age, 0.1)
        return y[youngest], y[~youngest & (age >= np.median(age))]


def are_many(rows: np.ndarray, others: np.ndarray) -> bool:
    """Whether some rows are too many to leave out from among the others."""
    return bool(rows.sum() > FEW * (rows | others).sum())


def _surely_below(first: np.ndarray, second: np.ndarray, ratio: float = 1) -> bool:
    """Whether one mean is below `ratio` times another, by three standard errors."""
    if min(len(first), len(second)) < 2:
        return False
    error = np.r_[first, second].std() * np.sqrt(1 / len(first) + 1 / len(second))
    lower = first.mean() < ratio * second.mean()
    return bool(lower and second.mean() - first.mean() > 3 * error)
