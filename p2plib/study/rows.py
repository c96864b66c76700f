"""Account for every row: left out, used to select, or used to test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from p2plib.binning import MIN_LEVEL_ROWS
from p2plib.columns import TargetKind
from p2plib.errors import InputError
from p2plib.study.book import LoanBook
from p2plib.study.options import Options
from p2plib.validation.sample import Sample
from p2plib.validation.split import (
    TEST_SHARE,
    first_test_date,
    random_groups,
    separate_groups,
)

MIN_ROWS, MIN_OF_EACH_OUTCOME = 40, 5


@dataclass(frozen=True)
class Rows:
    """Masks over the rows of `book`. A rating's `classes` have the values `scale`."""

    book: LoanBook
    selection: np.ndarray
    test: np.ndarray
    classes: tuple[str, ...]
    scale: np.ndarray
    left_out: dict[str, int]
    first_test_date: str | None

    @property
    def counts(self) -> pd.DataFrame:
        used = {"selection": self.selection.sum(), "test": self.test.sum()}
        counts = {"read": len(self.test), **self.left_out, "used": sum(used.values())}
        return pd.DataFrame({"rows": counts | used})

    @property
    def split(self) -> pd.Categorical:
        codes = self.selection + 2 * self.test
        return pd.Categorical.from_codes(codes, ["left out", "selection", "test"])

    def learning(self, table: pd.DataFrame) -> Sample:
        """The selection rows of every age, with their outcomes so far."""
        return self._sample(table, self.selection, self.book.timing.so_far)

    def judged(self, table: pd.DataFrame, rows: np.ndarray) -> Sample:
        """Those of the rows old enough to judge, with their outcomes at the horizon."""
        timing = self.book.timing
        return self._sample(table, rows & timing.judged, timing.at_horizon)

    def _sample(self, table: pd.DataFrame, rows: np.ndarray, y: np.ndarray) -> Sample:
        book, kind = self.book, self.book.outcome.kind
        y = y if kind == "continuous" else np.searchsorted(self.scale, y)
        exposure = book.timing.exposure
        whole = Sample(table, y, kind, book.weights, book.groups, exposure, book.time)
        return whole.take(np.flatnonzero(rows))


def divide_rows(book: LoanBook, options: Options) -> Rows:
    """Hold out a share of the loans that are old enough to judge, or their latest."""
    timing, groups, kind = book.timing, book.groups, book.outcome.kind
    used, judged, y = timing.used, timing.judged, timing.at_horizon
    if used.sum() < MIN_ROWS:
        raise InputError(
            f"Too few usable rows: {used.sum()} of {len(used):,}. Give at least "
            f"{MIN_ROWS}, so that some can select the factors and others test them."
        )
    if book.borrower and len(np.unique(groups[used])) < MIN_LEVEL_ROWS:
        raise InputError(
            f"--group names {book.borrower!r}, which has too few values to split the "
            "loans by. Name the column that identifies each borrower."
        )
    left_out, first, seed = dict(book.left_out), None, options.random_state
    if options.date is None:
        test = judged.copy()
        test[judged] = random_groups(y[judged], groups[judged], TEST_SHARE, seed)
        selection = used & ~np.isin(groups, groups[test])
        left_out["a young loan of a test borrower"] = np.sum(used & ~selection & ~test)
    else:
        dates = book.table[options.date]
        first = first_test_date(dates[judged])
        later = (dates >= first).to_numpy(dtype=bool, na_value=False)
        left_out["too young to test on"] = np.sum(used & later & ~judged)
        before, after = used & ~later, judged & later
        selection, test = separate_groups(before, after, groups, seed)
        torn = (before | after) & ~selection & ~test
        left_out["its borrower is on the other side of the split"] = torn.sum()

    scale, classes = np.unique(y[selection]), []
    if kind == "multiclass":
        new = test & ~np.isin(y, scale)
        left_out["a class that no selection row has"] = new.sum()
        test &= ~new
        levels = book.outcome.levels
        classes = [levels[int(c)] if levels else f"{c:g}" for c in scale]
    for side, rows in {"selection": selection & judged, "test": test}.items():
        _require_contrast(y[rows], kind, side, options.date)
    left_out = {reason: int(count) for reason, count in left_out.items() if count}
    first = None if first is None else str(first).removesuffix(" 00:00:00")
    return Rows(book, selection, test, tuple(classes), scale, left_out, first)


def _require_contrast(
    y: np.ndarray, kind: TargetKind, side: str, date: str | None
) -> None:
    unusual = len(y) - np.unique(y, return_counts=True)[1].max(initial=0)
    if unusual >= MIN_OF_EACH_OUTCOME:
        return
    found = (
        f"{y.sum():,.0f} bad and {(1 - y).sum():,.0f} good loans"
        if kind == "binary"
        else f"{unusual} that differ from the commonest outcome"
    )
    remedy = "Give more loans." if date is None else "Leave out --date, or add loans."
    raise InputError(
        f"The {side} rows hold {found}, where at least {MIN_OF_EACH_OUTCOME} "
        f"are needed. {remedy}"
    )
