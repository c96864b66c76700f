"""The error for input that cannot be used."""

from collections.abc import Hashable, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


def require_columns(names: Iterable[Hashable], columns: Iterable[Hashable]) -> None:
    """Refuse a name that is not a column, and suggest the nearest one."""
    known = list(columns)
    by_folded_name = {str(column).casefold(): column for column in known}
    for name in names:
        if name in known:
            continue
        nearest = get_close_matches(str(name).casefold(), by_folded_name, n=1)
        if nearest:
            remedy = f"Did you mean {by_folded_name[nearest[0]]!r}?"
        else:
            shown = ", ".join(map(repr, known[:20]))
            remedy = f"Choose from {shown}{', ...' if len(known) > 20 else '.'}"
        raise InputError(f"There is no column {name!r}. {remedy}")
