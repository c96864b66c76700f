"""Read dates as people write them: Dec-2011, 2018/5/1, 31.12.2011 or 2017Q1."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from p2plib.reading.cells import SAMPLE_SIZE, is_among, matches, simplify

# A two-digit year from this one on is in the 1900s: birth dates reach far back.
CENTURY_PIVOT = 40
# Under such a name, 20111231 and a spreadsheet's day count 40908 are dates.
DATE_NAME = re.compile(r"(?i:(^|[ _.])(date|datum|dt)($|[ _.])|_d$)|[a-z]Date$|日期")
MONTHS = {"sept": 9, "q1": 1, "q2": 4, "q3": 7, "q4": 10} | {
    spelling: number
    for number in range(1, 13)
    for name in [pd.Timestamp(2000, number, 1).month_name().lower()]
    for spelling in (name, name[:3], f"{number}", f"{number:02}")
}
PARTS = {
    "Y": r"(?P<year>[12]\d{3}|9999)",
    "y": r"(?P<year>[12]\d{3}|9999|\d\d)",
    "m": r"(?P<month>\d\d?)",
    "b": "(?P<month>[a-z]{3,9}|q[1-4])",
    "d": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
}
TIME = (
    r",?[ t](?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?"
    r"(?:(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?"
)


def read_dates(texts: pa.Array) -> dict[str, np.ndarray]:
    """Seconds since 1970, with the day first and with the month first, or NaN."""
    texts, seconds = simplify(texts), np.full(len(texts), np.nan)
    for layout in ("Ymd", "by", "bY", "dby", "bdy", "Ybd", "Ym", "Yb", "mY"):
        seconds = _fill(seconds, texts, layout)
    return {"day": _fill(seconds, texts, "dmy"), "month": _fill(seconds, texts, "mdy")}


def read_numbered_dates(texts: pa.Array, numbers: np.ndarray) -> dict[str, np.ndarray]:
    """Read 20111231 or a spreadsheet's day count, if every number is one."""
    days = numbers + np.datetime64("1899-12-30").astype(int)
    earliest, latest = np.array(["1980", "2050"], "M8[D]").astype(int)
    seconds = (days * pd.Timedelta(days=1).total_seconds()).round()
    if not ((earliest <= days) & (days < latest)).all():
        parts = pc.replace_substring_regex(texts, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
        seconds = read_dates(parts)["day"]
    return {} if np.isnan(seconds).any() else {"day": seconds, "month": seconds}


def date_custom(texts: pa.Array, readings: dict[str, np.ndarray]) -> str | None:
    """Habits strong enough to settle dates that could be read both ways."""
    if matches(texts, r"\d+\..*").all():
        return "day"
    # Monthly dates fall on the first, not on 1 to 12 January of several years.
    for order, seconds in readings.items():
        dates = pd.DatetimeIndex(seconds.astype("M8[s]"))
        if (dates.day == 1).all() and 1 < dates.year.nunique() < len(dates) / 2:
            return order
    return None


def _fill(seconds: np.ndarray, texts: pa.Array, layout: str) -> np.ndarray:
    """Read the texts still unread in a layout, whose letters are `strftime`'s."""
    # 2017Q3 needs no separator.
    separator = "[-/.,年月 ]{0,2}" if layout in ("bY", "Yb") else "[-/.,年月 ]{1,2}"
    pattern = f"^{separator.join(map(PARTS.__getitem__, layout))}[日月]?(?:{TIME})?$"
    unread, seconds = np.flatnonzero(np.isnan(seconds)), seconds.copy()
    if any(re.match(pattern, texts[place].as_py()) for place in unread[:SAMPLE_SIZE]):
        seconds[unread] = _seconds(pc.extract_regex(texts.take(unread), pattern))
    return seconds


def _seconds(found: pa.StructArray) -> np.ndarray:
    fields = dict(zip((field.name for field in found.type), found.flatten()))

    def number(name: str) -> np.ndarray:
        return np.array(pc.utf8_lpad(fields[name], 1, "0").cast(pa.float64()))

    year, hour = number("year"), number("hour")
    year += np.select([year < CENTURY_PIVOT, year < 100], [2000, 1900])
    place = pc.index_in(fields["month"], pa.array(MONTHS))
    month = np.array(pa.array(MONTHS.values()).take(place))
    start = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days_in = number("day") - 1 if "day" in fields else np.zeros(1)
    day = start + days_in.astype("m8[D]")
    is_am, is_pm = (is_among(fields["half"], [half]) for half in ("am", "pm"))
    hour = np.where(is_am | is_pm, hour % 12 + 12 * is_pm, hour)
    zone = number("zone") * 60 + np.copysign(number("zone_minute"), number("zone"))
    time = (hour * 60 + number("minute") - zone) * 60 + number("second")
    midnight = (day - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    # 31 April has run on into May, and is no date.
    return np.where(day.astype("M8[M]") == start, midnight + time, np.nan)
