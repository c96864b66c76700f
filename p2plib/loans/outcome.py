"""Decide what a target column means: good and bad loans, a rating or a quantity."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from p2plib.columns import (
    MAX_CLASSES_IN_ORDER,
    TargetKind,
    as_rating,
    encode_target,
    is_ordered,
    is_text,
    value_counts,
)
from p2plib.errors import InputError
from p2plib.loans.words import FLAGS, RUNNING, STATUS_WORDS, status_meanings
from p2plib.names import fold

MIN_LOANS_A_SIDE = 30
BLANK, UNNAMED = "blank outcome", "named by neither --bad nor --good"


@dataclass(frozen=True)
class Outcome:
    """A target column, with an entry for every row.

    Attributes
    ----------
    y : ndarray
        1 for a bad loan and 0 for any other, a rating's place in `levels`, or the
        numbers as given.
    states : Series
        "bad", "repaid", "good" (which may be running), "still running", "measured"
        for a rating or a quantity, or the reason why the row has no outcome.
    notes : list of str
        How the column was understood, in plain sentences.
    running : ndarray of bool
        The loans whose target is not final yet.
    levels : tuple of str
        A lettered rating's levels, from the safest.
    says_ended : bool
        Whether words such as "repaid" show that the loans with an outcome have ended.
    is_return : bool
        Whether the target, like a return, is final only when a loan has ended.
    fate : str or None
        A column beside the target that says what became of each loan.

    Examples
    --------
    >>> read_outcome(pd.Series(["B", "HR", "AA"])).levels
    ('AA', 'B', 'HR')
    """

    y: np.ndarray
    states: pd.Series
    kind: TargetKind
    notes: list[str]
    running: np.ndarray
    levels: tuple[str, ...] = ()
    says_ended: bool = False
    is_return: bool = False
    fate: str | None = None

    def is_in(self, *states: str) -> np.ndarray:
        return self.states.isin(states).to_numpy(copy=True)

    @property
    def known(self) -> np.ndarray:
        """The rows whose outcome the column gives."""
        return self.is_in("bad", "repaid", "good", "measured")


def read_outcome(
    values: pd.Series, bad: Iterable[Any] = (), good: Iterable[Any] = ()
) -> Outcome:
    """Read a column of status words, flags, a rating or numbers.

    `bad` and `good` name values in any case or spacing, and "1" names the number 1.
    One list adds to the known words. Two lists replace them.

    Examples
    --------
    >>> status = pd.Series(["Fully Paid", "Charged Off", "Current"] * 40)
    >>> read_outcome(status).states[:3].tolist()
    ['repaid', 'bad', 'still running']
    """
    title = "The target" if values.name is None else f"The target {values.name!r}"
    if values.dtype.kind in "mM":
        raise InputError(f"{title} holds dates. Name a status, a rating or a number.")
    blank = values.isna() | values.isin([np.inf, -np.inf])
    if is_text(values):
        blank |= values.isin([v for v in values.unique() if not str(v).strip()])
    counts = value_counts(values[~blank])
    if not len(counts):
        raise InputError(f"{title} is blank in every row. Name another column.")
    if len(counts) == 1:
        raise InputError(
            f"{title} has one class: every row is {_label(counts.index[0])!r}. "
            "Give rows with at least two different outcomes."
        )

    named = {"bad": list(bad), "good": list(good)}
    if len(counts) > 2 and not any(named.values()) and not _are_codes(counts, values):
        scale = as_rating(values[~blank])
        if is_ordered(scale):
            return _read_scale(scale, blank, title)

    meanings, notes = _meanings(counts, named, title, fold(values.name))
    not_bad = meanings.isin(["repaid", "good"])
    _require_enough(counts[meanings == "bad"], "defaults", "--bad", counts, title)
    survivors = counts[not_bad | (meanings == RUNNING)]
    _require_enough(survivors, "good loans", "--good", counts, title)
    sides = meanings.mask(not_bad, "good")
    summary = [
        f"{side.capitalize()}: {_tally(counts[sides == side])}."
        for side in dict.fromkeys(["bad", "good", *sides])
        if (sides == side).any()
    ]
    places = pd.Index(counts.index, dtype=object).get_indexer(values)
    states = pd.Series(pd.Categorical([*meanings, BLANK])[places])
    y = (states == "bad").to_numpy(float)
    notes, running = [" ".join(summary), *notes], (states == RUNNING).to_numpy()
    return Outcome(
        y, states, "binary", notes, running, says_ended="repaid" in {*meanings}
    )


def _read_scale(scale: pd.Series, blank: pd.Series, title: str) -> Outcome:
    """A rating or a quantity."""
    places, kind = encode_target(scale)
    y = np.zeros(len(blank))
    y[~blank] = places if is_text(scale) else scale
    states = pd.Series(pd.Categorical.from_codes(1 * blank, ["measured", BLANK]))
    meaning, levels = "classes" if kind == "multiclass" else "a quantity", []
    if is_text(scale):
        levels = list(map(_label, scale.cat.remove_unused_categories().cat.categories))
        meaning = f"a rating of {len(levels)} levels, from {levels[0]} to {levels[-1]}"
    notes, running = [f"{title} is read as {meaning}."], np.zeros(len(y), bool)
    return Outcome(y, states, kind, notes, running, tuple(levels))


def _are_codes(counts: pd.Series, column: pd.Series) -> bool:
    """Whether a few values stand for states, or for a flag and 'not known'."""
    if len(counts) > MAX_CLASSES_IN_ORDER:
        return False
    values, name = set(counts.index), str(column.name).lower()
    if re.search("status|outcome|(?<![a-z])state$|状态", name):
        return True
    named_as_flag = re.search("default|bad|good|paid|flag|违约", name)
    could_be_a_scale = values & {-1, 2} and not named_as_flag
    return len(values) == 3 and {0, 1} < values and not could_be_a_scale


def _meanings(
    counts: pd.Series, named: dict[str, list[Any]], title: str, name: str
) -> tuple[pd.Series, list[str]]:
    """The state that each distinct value stands for, with any cautions."""
    keys = pd.Series(list(map(fold, counts.index)), counts.index, dtype=str)
    chosen = {side: _find(names, keys, counts, title) for side, names in named.items()}
    if (twice := chosen["bad"] & chosen["good"]).any():
        raise InputError(
            f"Both --bad and --good name {_tally(counts[twice])}. Choose one."
        )
    known = pd.Series(status_meanings(list(keys)), keys.index, dtype=object)
    meanings, notes = known.fillna(UNNAMED), []
    n_lists = sum(map(bool, named.values()))
    if n_lists == 2 or (n_lists and keys.nunique() == 2):
        meanings[known.isin(["bad", "repaid", "good"])] = UNNAMED
    elif not n_lists and keys.isin(FLAGS).all():
        good = f"{STATUS_WORDS['repaid']}|{STATUS_WORDS['good']}|paidback|creditworthy"
        reverse = re.fullmatch(f"(is|was)?(loan)?({good})(flag|ind)?", name)
        yes, no = ("good", "bad") if reverse else ("bad", "good")
        meanings = keys.map(FLAGS).map({True: yes, False: no})
        notes.append(
            f"We take 1, yes or true to mean a {yes} loan. If it is the other way "
            "round, say so with --bad."
        )
    for side, is_chosen in chosen.items():
        meanings[is_chosen] = side

    late = (keys == "late") & (meanings == RUNNING)
    if late.any() and (keys == "repaid").any() and not (meanings == "bad").any():
        meanings[late] = "bad"
        notes.append(
            "No status means default, so 'Late' counts as bad. Some late loans will "
            "recover. Bondora marks true defaults in DefaultDate: include that column."
        )

    unknown = meanings == UNNAMED
    sides = meanings.replace("repaid", "good")
    absent = [side for side in named if not (sides == side).any()]
    if unknown.any() and (not n_lists or (absent and n_lists == 1)):
        # Beside a known status, several unknown ones may well include running loans.
        if not n_lists or (keys[unknown].nunique() > 1 and known.notna().any()):
            raise InputError(
                f"{title} has values that we do not know: {_tally(counts[unknown])}. "
                "Name those that mean a bad loan with --bad VALUE (bad= in Python), "
                "and those that mean a repaid loan with --good VALUE."
            )
        meanings[unknown] = absent[0]
        notes.append(
            f"Every value that you did not name counts as {absent[0]}. If some mark "
            "running loans, give both --bad and --good."
        )
    return meanings.mask((meanings == "good") & (known == "repaid"), "repaid"), notes


def _find(
    names: list[Any], keys: pd.Series, counts: pd.Series, title: str
) -> pd.Series:
    """Which distinct values the user named."""
    found = pd.Series(False, index=keys.index)
    absent = []
    for name in names:
        key = fold(name)
        matches = keys == key
        if not matches.any() and key in FLAGS:
            matches = keys.map(FLAGS) == FLAGS[key]
        if not matches.any():
            absent.append(name)
        found |= matches
    for name in absent:
        # One list of status words can serve several files. A misspelling cannot.
        if not (found.any() and status_meanings([fold(name)])[0]):
            nearest = keys.isin(get_close_matches(fold(name), keys, n=1))
            hint = ""
            if nearest.any():
                hint = f" Did you mean {_label(nearest.idxmax())!r}?"
            raise InputError(
                f"{title} has no value {name!r}.{hint} It holds {_tally(counts)}."
            )
    return found


def _require_enough(
    loans: pd.Series, noun: str, option: str, counts: pd.Series, title: str
) -> None:
    if loans.sum() < MIN_LOANS_A_SIDE:
        raise InputError(
            f"Too few {noun} to learn from: {loans.sum()}, where at least "
            f"{MIN_LOANS_A_SIDE} are needed. {title} holds {_tally(counts)}. "
            f"Use more or older loans, or count more values with {option} VALUE."
        )


def _label(value: Any) -> str:
    return str(value).strip().removesuffix(".0")


def _tally(counts: pd.Series, most: int = 12) -> str:
    shown = counts.sort_values(ascending=False, kind="stable").head(most)
    text = ", ".join(f"{_label(value)!r} ({n:,})" for value, n in shown.items())
    rest = len(counts) - len(shown)
    return f"{text} and {rest:,} more" if rest else text
