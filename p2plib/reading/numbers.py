"""Read numbers as people write them: 13.5%, $1,200, 1.200,50 or 10+ years."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from p2plib.reading.cells import contains, fold, look_up, matches, split, to_floats
from p2plib.reading.readings import Readings

PLAIN = r"[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:inf|infinity))"
PLAIN_OR_THOUSANDS = r"[-+]?[1-9]\d{0,2}\.\d{3}"
CURRENCY = r"(?:us|[rac])?\$|[€£¥₹元]|usd|eur|gbp|cny|rmb|chf|pln|sek|inr|kr|zł"
UNITS = {
    "%": "%|percent|pct",
    "years": "years?|yrs?|jahre?|年|岁",
    "months": "months?|mths?|mos?|monate?|个月|月",
    "weeks": "weeks?",
    "days": "days?|tage?|天",
}
UNIT = "|".join([CURRENCY, *UNITS.values()])
MULTIPLES = {"k": 1e3, "万": 1e4, "亿": 1e8}
SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
# "< 1 year" must stay apart from "1 year", so it is 0.
BOUNDS = {"<": -1, "less than": -1, ">": 1, "more than": 1}
DECORATED = (
    rf"(?P<bound>[<>]=|[≤≥]|{'|'.join(BOUNDS)})? ?(?P<sign>[-+(])? ?"
    rf"(?P<before>{CURRENCY})? ?(?P<inner_sign>[-(])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:e[-+]?\d+)?) ?"
    rf"(?P<multiple>{'|'.join(MULTIPLES)})?\+? ?(?P<after>{UNIT})?(?P<end>[-)])?"
)
# Thousands come in threes, or in the Indian twos before a last three.
_WHOLE = r"(\d*|[1-9]\d{{0,2}}([{0}' ]\d{{3}})+|[1-9]\d?({0}\d\d)+{0}\d{{3}})"
WRITTEN_WITH = {
    ".": _WHOLE.format(",") + r"(\.\d+)?(e[-+]?\d+)?",
    ",": _WHOLE.format(r"\.") + r"(,\d+)?(e[-+]?\d+)?",
}


def read_plain_numbers(texts: pa.Array) -> Readings | None:
    """A short cut for the usual column: bare numerals with only one meaning."""
    try:
        to_floats(texts[:1])  # Arrow is slow to fail on a whole column of words.
        numbers = to_floats(texts)
    except pa.ArrowInvalid:
        return None
    point = np.array(pc.find_substring(texts, "."))
    decimals = (np.array(pc.binary_length(texts)) - point - 1)[point >= 0]
    if np.isnan(numbers).any() or (len(decimals) and (decimals == 3).all()):
        return None
    values = np.array([numbers, np.where(point >= 0, np.nan, numbers)])
    return Readings("numbers", (".", ","), values, np.zeros(len(texts), bool))


def read_numbers(texts: pa.Array) -> Readings:
    """Read each text with a decimal point and with a decimal comma."""
    values = np.full((2, len(texts)), np.nan)
    plain = matches(texts, PLAIN) & ~matches(texts, PLAIN_OR_THOUSANDS)
    values[:, plain] = to_floats(texts.filter(plain))
    values[1, np.array(pc.match_substring(texts, "."))] = np.nan
    readings = Readings("numbers", (".", ","), values, np.zeros(len(texts), bool))
    if not plain.all():
        _read_decorated(texts.filter(~plain), np.flatnonzero(~plain), readings)
    return readings


def _read_decorated(texts: pa.Array, places: np.ndarray, readings: Readings) -> None:
    tidy = pc.replace_substring(fold(texts), "\N{MINUS SIGN}", "-")
    tidy = pc.replace_substring(tidy, "\N{RIGHT SINGLE QUOTATION MARK}", "'")
    fits, parts = split(tidy, DECORATED)
    places = places[fits]

    def joined(*names: str) -> pa.Array:
        nothing = pa.scalar("", texts.type)
        return pc.binary_join_element_wise(*(parts[name] for name in names), nothing)

    scale = look_up(joined("sign", "inner_sign", "end"), SIGNS)
    scale *= look_up(parts["multiple"], MULTIPLES, default=1)
    step = look_up(parts["bound"], BOUNDS, default=0)
    for row, (mark, pattern) in zip(readings.values, WRITTEN_WITH.items()):
        valid = matches(parts["digits"], pattern)
        digits = parts["digits"].filter(valid)
        for grouping in ".,' ".replace(mark, ""):
            digits = pc.replace_substring(digits, grouping, "")
        number = scale[valid] * to_floats(pc.replace_substring(digits, ",", "."))
        row[places[valid]] = number + step[valid] * (number == number.round())

    readings.notable[places] = ~matches(texts, PLAIN)[fits]
    units = joined("before", "after")
    for unit in filter(None, units.unique().to_pylist()):
        name = next((n for n, p in UNITS.items() if re.fullmatch(p, unit)), unit)
        readings.units.setdefault(name, places[units.index(unit).as_py()])
    if "%" in readings.units:
        # Beside 13.5%, a bare 0.135 is a fraction, and so in another unit.
        bare = np.abs(readings.under("."))
        bare[places[contains(units, ".")]] = np.nan
        if 0 < np.nanmax(bare, initial=0) < 1:
            readings.units["fraction"] = int(np.nanargmax(bare))
    if {"$", "£"} & set(readings.units) and not contains(texts, r"\.\d{3}").any():
        readings.custom = "."
