"""Columns that are unusable whatever the target: constants, names, copies."""

from collections.abc import Collection, Hashable
from hashlib import sha256

import numpy as np
import pandas as pd

from p2plib.audit.verdicts import Verdict, Verdicts, leak
from p2plib.binning import MAX_LEVELS, MIN_LEVEL_ROWS
from p2plib.columns import is_text, to_numbers, value_counts
from p2plib.loans.identifiers import NEARLY_ALL, identifier_reason

SENTENCE_WORDS = 6


def unusable(table: pd.DataFrame) -> Verdicts:
    """The empty and constant columns, the identifiers and the free text."""
    verdicts = {name: _fault(x) for name, x in table.items()}
    return {name: verdict for name, verdict in verdicts.items() if verdict}


def _fault(column: pd.Series) -> Verdict | None:
    filled, n_rows = column.count(), len(column)
    if filled < min(MIN_LEVEL_ROWS, n_rows / 100):
        return Verdict("empty", f"Empty: {filled} of {n_rows:,} rows have a value.")
    if filled == n_rows and (column == column.iloc[0]).all():
        return Verdict("constant", f"Constant: every row is {column.iloc[0]}.")
    if reason := identifier_reason(column):
        return Verdict("identifier", reason)
    if not is_text(column):
        return None
    counts = value_counts(column)
    if len(counts) <= min(MAX_LEVELS, max(NEARLY_ALL * filled, MIN_LEVEL_ROWS)):
        return None
    variety = f"Free text: it has {len(counts):,} different values in {filled:,} rows"
    if counts[counts < MIN_LEVEL_ROWS].sum() > filled / 2:
        return Verdict("free text", f"{variety}, mostly too rare to learn from.")
    n_words = np.average(counts.index.astype(str).str.count(r"\S+"), weights=counts)
    if n_words >= SENTENCE_WORDS:
        return Verdict("free text", f"{variety}, of {n_words:.0f} words on average.")
    return None


def duplicates(
    sample: pd.DataFrame, table: pd.DataFrame, leaks: Collection
) -> Verdicts:
    """Each column of `sample` that repeats an earlier one in all rows of `table`."""
    prints = pd.Series({name: _fingerprint(x) for name, x in sample.items()})
    first: dict[str, Hashable] = {}
    verdicts = {}
    for name in prints.index[prints.duplicated(keep=False)]:
        original = first.setdefault(_fingerprint(table[name]), name)
        finding = f"apart from labels and units, it repeats {original}"
        if original in leaks:
            verdicts[name] = leak(f"{finding}, itself a leak")
        elif original != name:
            verdicts[name] = Verdict("duplicate", f"Duplicate: {finding}.")
    return verdicts


def _fingerprint(column: pd.Series) -> str:
    """A hash that survives new labels and units: which rows share a value.

    Any two columns with a value for each loan, or for each borrower, would match.
    So those with many values must also share their order, forwards or backwards.
    """
    codes, values = pd.factorize(column, use_na_sentinel=False)
    patterns = [codes]
    if len(values) > min(MAX_LEVELS, column.count() / 2):
        numbers = to_numbers(column)
        known, ranks = ~np.isnan(numbers), np.unique(numbers, return_inverse=True)[1]
        backwards = ranks[known].max(initial=0) - ranks
        patterns = [np.where(known, each, -1) for each in (ranks, backwards)]
    return min(sha256(p.astype(np.int32).tobytes()).hexdigest() for p in patterns)
