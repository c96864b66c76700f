"""Read numbers as people write them: 13.5%, $1,200, 1.200,50 or 10+ years."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from p2plib.reading.cells import extract

PLAIN = r"[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:inf|infinity))"
CURRENCY = r"(?:us|[rac])?\$|[€£¥￥₹元]|usd|eur|gbp|cny|rmb|chf|pln|sek|inr|kr|zł"
UNITS = {
    "%": "%|\uff05|percent|pct",
    "years": "years?|yrs?|年|岁",
    "months": "months?|mths?|mos?|个月|月",
    "weeks": "weeks?",
    "days": "days?|天",
    "万": "万元?",
}
DECORATED = (
    rf"^(?P<bound>[<>]=?|[≤≥])? ?(?P<sign>[-+(])? ?(?P<before>{CURRENCY})? ?"
    r"(?P<inner_sign>[-(])?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:e[-+]?\d+)?) ?"
    rf"(?P<plus>\+)? ?(?P<after>{CURRENCY}|{'|'.join(UNITS.values())})?"
    r"(?P<end>[-)])?$"
)
# Thousands come in threes, or in the Indian twos before a last three.
_WHOLE = r"(\d*|[1-9]\d{{0,2}}([{0}' ]\d{{3}})+|[1-9]\d?({0}\d\d)+{0}\d{{3}})"
WRITTEN_WITH = {
    ".": _WHOLE.format(",") + r"(\.\d+)?(e[-+]?\d+)?",
    ",": _WHOLE.format(r"\.") + r"(,\d+)?(e[-+]?\d+)?",
}


@dataclass
class Numbers:
    """What some texts mean under each decimal mark. NaN where they mean nothing."""

    readings: dict[str, pd.Series]
    units: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))


def parse_numbers(texts: pd.Series) -> Numbers:
    """Read each text with a decimal point and with a decimal comma."""
    is_plain = texts.str.fullmatch(PLAIN)
    plain = texts[is_plain]
    point = _to_float(plain)
    # Only 1234 and 1.234 can also come from a writer of decimal commas.
    comma = point.mask(plain.str.contains(".", regex=False))
    grouped = plain[plain.str.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}")]
    comma[grouped.index] = (point[grouped.index] * 1000).round()
    readings = {".": point, ",": comma}
    if is_plain.all():
        return Numbers(readings)

    parts = _split(texts[~is_plain])
    signs = parts["sign"] + parts["inner_sign"] + parts["end"]
    sign = signs.map({"": 1, "+": 1, "-": -1, "()": -1}).astype(float)
    # "< 1 year" must stay apart from "1 year".
    step = parts["bound"].map({"<": -1, ">": 1}).astype(float).fillna(0)
    for mark, pattern in WRITTEN_WITH.items():
        digits = parts["digits"][parts["digits"].str.fullmatch(pattern)]
        digits = digits.str.replace(rf"[^\de+\-{mark}]", "", regex=True)
        number = sign * _to_float(digits.str.replace(",", "."))
        number = number + step * (number % 1 == 0)
        readings[mark] = pd.concat([readings[mark], number]).reindex(texts.index)
    units = parts["before"] + parts["after"]
    spellings = pd.Series(units.unique(), dtype=str)
    names = spellings.replace({f"^({v})$": k for k, v in UNITS.items()}, regex=True)
    return Numbers(readings, units.map(dict(zip(spellings, names)))[units != ""])


def _split(texts: pd.Series) -> pd.DataFrame:
    tidy = texts.str.lower().str.replace("[\\s\xa0\u202f\u2009]+", " ", regex=True)
    tidy = tidy.str.replace("\u2212", "-").str.replace("\u2019", "'")
    return extract(tidy, DECORATED)


def _to_float(texts: pd.Series) -> pd.Series:
    numbers = pc.cast(pa.array(texts), pa.float64())
    return pd.Series(np.array(numbers), index=texts.index)
