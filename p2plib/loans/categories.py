"""Find the categories that a file stores as numbers: codes, and one-hot columns."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from p2plib.binning import MAX_LEVELS
from p2plib.codes import shows_no_order, split_codes
from p2plib.columns import is_number, to_numbers
from p2plib.loans.roles import named_as
from p2plib.names import shared_start

# For each field, its one-hot columns and the level that each one marks.
Fields = dict[str, dict[str, str]]


def is_coded(column: pd.Series, y: np.ndarray) -> bool:
    """Whether numbers are category codes, by their name or by their effect."""
    if not is_number(column):
        return False
    if named_as("category", [column.name]) and 2 < column.nunique() <= MAX_LEVELS:
        return True
    amounts, _ = split_codes(to_numbers(column))
    return shows_no_order(amounts, y)


def as_codes(column: pd.Series) -> pd.Series:
    """Numbers as the levels of a category."""
    codes = column.astype("category")
    return codes.cat.rename_categories([f"{c:.10g}" for c in codes.cat.categories])


def one_hot_fields(table: pd.DataFrame, names: list[str]) -> Fields:
    """Group the 0/1 columns whose names start alike and that never overlap."""
    by_prefix = defaultdict(list)
    for name in names:
        flag = table[name]
        if flag.dtype.kind in "biuf" and flag.max() == 1 and flag.isin([0, 1]).all():
            # "has_car" and "has_house" are no levels of a field called "has".
            for separator in re.finditer(r"(?<=\w)(?<!^has)(?<!^is)[\W_]", name):
                by_prefix[name[: separator.start()]].append(name)
    fields: Fields = {}
    for prefix in sorted(by_prefix, key=len):
        members = by_prefix[prefix]
        taken = any(members[0] in levels for levels in fields.values())
        counts = table[members].sum().to_numpy(dtype=float)
        # Rare flags fail to overlap by chance, which shows nothing.
        by_chance = (counts.sum() ** 2 - counts @ counts) / 2 / len(table)
        if taken or by_chance < 5 or table[members].sum(axis=1).max() > 1:
            continue
        shared = shared_start(members)
        field = re.sub(r"[\W_]+$", "", shared)
        while field in table.columns or field in fields:
            field += "*"
        fields[field] = {name: name.removeprefix(shared) for name in members}
    return fields


def from_one_hot(table: pd.DataFrame, levels: dict[str, str]) -> pd.Series:
    """The field that some one-hot columns came from. A dropped level is "(none)"."""
    marks = [to_numbers(table[name]) == 1 for name in levels]
    places = np.select(marks, range(len(marks)), len(marks))
    return pd.Series(pd.Categorical([*levels.values(), "(none)"])[places], table.index)
