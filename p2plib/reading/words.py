"""The words that lenders use for the state of a loan, and for its rating."""

import re
from collections.abc import Iterable
from typing import Any

RUNNING, CANCELLED = "still running", "cancelled"

# Matched after case, spaces and punctuation are removed.
_POLICY = "(doesnotmeet(the)?creditpolicystatus)?"
STATUS_WORDS = {
    "bad": _POLICY + "(charged?off|default(ed)?|writ(ten|e)off|bad(loan)?)",
    "good": _POLICY + "(fullypaid|paid(off|infull)?|repaid|completed|good(loan)?"
    "|no[nt]?default(ed)?)",
    RUNNING: _POLICY + r"(current|issued|(in)?graceperiod|(late|pastdue)(\d.*)?"
    "|finalpaymentinprogress|active|open|ongoing|running|performing|inprogress"
    "|(in)?repayment|delinquent|overdue|(in)?arrears)",
    CANCELLED: "cancell?ed",
}
FLAGS = dict.fromkeys(["1", "yes", "y", "true", "t", "是"], True)
FLAGS |= dict.fromkeys(["0", "no", "n", "false", "f", "否"], False)
RATING_SCALE = (
    *("aaa", "aa", "a", "bbb", "bb", "b", "ccc", "cc", "c", "d", "e", "f", "g", "hr"),
    *("verylow", "low", "medium", "high", "veryhigh"),
)
NOTCHES = ("+", "", "-", *"123456789")
# Under such a name, 1, 2, 3 or A, B, C are codes for states and have no order.
STATUS_NAME = re.compile("status|outcome|(?<![a-z])state$|状态", re.IGNORECASE)
# Under such a name, a third number beside 0 and 1 is a code too.
FLAG_NAME = re.compile("default|bad|good|paid|flag|违约", re.IGNORECASE)
# Under such a name, 1 means a good loan.
GOOD_NAME = re.compile(
    f"(is|was)?(loan)?({STATUS_WORDS['good']}|paidback|creditworthy)(flag|ind)?"
)


def word_key(value: Any) -> str:
    """What two spellings of one value have in common."""
    try:
        return str(float(value)).removesuffix(".0")
    except (TypeError, ValueError):
        word = str(value).strip().casefold()
    notch = word[-1] if word.endswith(("+", "-")) else ""
    return re.sub(r"[\W_]", "", word) + notch


def status_meaning(key: str) -> str | None:
    """Whether a status word is bad, good, running or cancelled, if we know it."""
    return next(
        (m for m, words in STATUS_WORDS.items() if re.fullmatch(words, key)), None
    )


def rating_places(values: Iterable[Any]) -> dict[Any, int]:
    """Each value's place on a rating scale, in order, or nothing if one has none."""
    steps = {}
    for value in values:
        key = word_key(value).removesuffix("risk")
        letters = key.rstrip("".join(NOTCHES))
        notch = key.removeprefix(letters)
        if letters not in RATING_SCALE or notch not in NOTCHES:
            return {}
        steps[value] = RATING_SCALE.index(letters), NOTCHES.index(notch)
    scale = sorted(set(steps.values()))
    ordered = sorted(steps, key=steps.__getitem__)
    return {v: scale.index(steps[v]) for v in ordered} if len(scale) > 2 else {}
