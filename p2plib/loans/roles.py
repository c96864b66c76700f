"""Find the columns that describe a loan: its dates, term, weight and grade."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from p2plib.columns import as_rating, is_date, is_text, to_numbers
from p2plib.errors import InputError
from p2plib.loans.words import COLUMN_NAMES
from p2plib.names import named_like

DATE_ROLES = (
    *("date", "vague_date", "default_date"),
    *("closed_date", "last_payment", "record_date"),
)


def named_as(role: str, names: Iterable[str]) -> list[str]:
    """The names that platforms give to a role."""
    return named_like(COLUMN_NAMES[role], names)


@dataclass(frozen=True)
class Roles:
    """The column that plays each role, if any. `date` is the issue date."""

    date: str | None = None
    term: str | None = None
    default_date: str | None = None
    closed_date: str | None = None
    last_payment: str | None = None
    record_date: str | None = None
    weight: str | None = None

    @classmethod
    def find(cls, table: pd.DataFrame, given: dict[str, str | None]) -> "Roles":
        """Take each role as the user gave it, or else by its name and type."""
        found: dict[str, str | None] = {}
        for role in cls.__dataclass_fields__:
            kinds = "M" if role in DATE_ROLES else "iuf"
            if (name := given.get(role)) is not None:
                # Numbers that rise with time can order the loans for a test.
                _require_type(table[name], role, kinds + "iuf" * (role == "date"))
                found[role] = name
                continue
            names = named_as(role, table)
            names += named_as("vague_date", table) if role == "date" else []
            fitting = (
                name
                for name in names
                if name not in given.values()
                and table[name].dtype.kind in kinds
                and _acts_as(role, table[name], table, found)
            )
            found[role] = next(fitting, None)
        return cls(**found)

    def weights(self, table: pd.DataFrame) -> np.ndarray:
        """Each row's sampling weight."""
        if self.weight is None:
            return np.ones(len(table))
        weights = to_numbers(table[self.weight])
        if not ((weights >= 0).all() and weights.any()):
            raise InputError(
                f"The sampling weights in {self.weight!r} are missing, negative or all "
                "zero. Correct them or, if they are no weights, --exclude the column."
            )
        return weights


def _acts_as(
    role: str, column: pd.Series, table: pd.DataFrame, found: dict[str, str | None]
) -> bool:
    """Whether a column bears its name out: a later event is not set by a schedule."""
    if column.isna().all():
        return False
    if not is_date(column) or not found.get("date"):
        return True
    lag = pd.Series(to_numbers(column) - to_numbers(table[found["date"]])).dropna()
    if lag.median() <= 0 or role in ("default_date", "record_date"):
        return bool(lag.median() > 0)
    term = table[found["term"]] if found["term"] else pd.Series(0, table.index)
    days_off_schedule = (lag - lag.groupby(term).transform("median")).abs()
    return bool((days_off_schedule > 5).mean() > 0.1)


def _require_type(column: pd.Series, role: str, kinds: str) -> None:
    option = f"--{role.replace('_', '-')} names {column.name!r}"
    if column.isna().all():
        raise InputError(f"{option}, which is empty. Name another.")
    if column.dtype.kind not in kinds:
        held = "text" if is_text(column) else "values"
        wanted = "dates, such as 2018-05-31 or May-2018" if "M" in kinds else "numbers"
        raise InputError(
            f"{option}, which holds {held} such as {str(column.dropna().iloc[0])!r}. "
            f"Name a column of {wanted}."
        )


def grade_columns(table: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """The platform's finest grade, then those that cover the eras which it lacks."""
    found = named_as("grade", names)
    found = [name for name in found if is_text(table[name])] or found
    found.sort(key=lambda name: (-table[name].nunique(), -table[name].count(), name))
    chosen, covered = [], np.zeros(len(table), dtype=bool)
    for name in found:
        filled = table[name].notna().to_numpy()
        if (filled & ~covered).sum() > filled.sum() / 2:
            chosen.append(name)
            covered |= filled
    return chosen


def joined_grade(table: pd.DataFrame, names: list[str]) -> pd.Series:
    """One grade from the columns of several eras, as a number if it has an order."""
    grade = table[names[0]]
    for name in names[1:]:
        grade = grade.astype(object).fillna(table[name].astype(object))
    grade = as_rating(grade.infer_objects())
    ordered = getattr(grade.dtype, "ordered", False)
    return pd.Series(to_numbers(grade), grade.index) if ordered else grade
