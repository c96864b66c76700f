"""Compare names and labels, whatever their case, spacing and punctuation."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from itertools import takewhile
from typing import Any


def fold(value: Any) -> str:
    """What two spellings have in common. A grade keeps its closing + or -.

    Examples
    --------
    >>> fold("Charged Off"), fold("BB+"), fold(1.0)
    ('chargedoff', 'bb+', '1')
    """
    try:
        return str(float(value)).removesuffix(".0")
    except (TypeError, ValueError):
        word = str(value).strip().casefold()
    notch = word[-1] if word.endswith(("+", "-")) else ""
    return re.sub(r"[\W_]", "", word) + notch


def respelt(values: Collection, names: Collection) -> list:
    """Each value, or the one of `names` that is another spelling of it.

    Examples
    --------
    >>> respelt(["RENT", "boat", 36], ["Rent", "36"])
    ['Rent', 'boat', '36']
    """
    known = set(names)
    if known.issuperset(values):
        return list(values)
    n_alike = Counter(map(fold, known))
    spelling = {fold(name): name for name in known if n_alike[fold(name)] == 1}
    return [v if v in known else spelling.get(fold(v), v) for v in values]


def listed(given: Any, names: Collection = ()) -> list:
    """An option that takes several values may be given one, or None.

    A tuple is one value if it is among the `names`, as in a two-row header.
    """
    if given is None:
        return []
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    if is_one or (isinstance(given, tuple) and given in names):
        return [given]
    return sorted(given, key=str) if isinstance(given, set) else list(given)


def words(name: Hashable) -> list[str]:
    """The words of a name, in lower case: `wdzjPlatId` has three."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", str(name))
    return re.findall(r"[a-z]+|[^\W\d_a-z]+", spaced.lower())


def shared_start(names: list[str]) -> str:
    """The whole words with which all the names begin, with the mark after them."""
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*names))
    return re.sub(r"[a-zA-Z\d]*$", "", "".join(letters[0] for letters in same))


def named_like(pattern: str, names: Iterable[str]) -> list[str]:
    """The names that match a regular expression once they are folded."""
    return [name for name in names if re.fullmatch(pattern, fold(name))]
