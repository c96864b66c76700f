"""The error for input that cannot be used."""

from collections import Counter
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy.

    Examples
    --------
    >>> from p2plib.errors import require_columns
    >>> require_columns(["grde"], ["grade", "term"])
    Traceback (most recent call last):
    p2plib.errors.InputError: There is no column 'grde'. Did you mean 'grade'?
    """


def quoted(values: Iterable[object], at_most: int = 3) -> str:
    """The first few values, short enough for a message."""
    texts = list(map(str, values))
    shown = [repr(t if len(t) <= 60 else t[:60] + "...") for t in texts[:at_most]]
    rest = len(texts) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")


def require_columns(names: Iterable[Hashable], columns: Iterable[Hashable]) -> None:
    """Refuse a name that is not a column, and suggest the nearest one."""
    known = list(columns)
    by_folded_name = {str(column).casefold(): column for column in known}
    for name in names:
        if name in known:
            continue
        nearest = get_close_matches(str(name).casefold(), by_folded_name, n=1)
        remedy = f"Choose from {quoted(known, 20)}."
        if nearest:
            remedy = f"Did you mean {by_folded_name[nearest[0]]!r}?"
        raise InputError(f"There is no column {name!r}. {remedy}")


def require_distinct(columns: Iterable[Hashable]) -> None:
    """Refuse a table in which two columns share a name."""
    for name, count in Counter(columns).most_common(1):
        if count > 1:
            raise InputError(f"Two columns are called {name!r}. Rename or drop one.")


def require_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(
            f"{name} is {value!r}. Give a whole number of at least {least}."
        )
