"""Read dates as people write them: Dec-2011, 2018/5/1, 31.12.2011 or 2011年12月."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from p2plib.reading.cells import contains, fold, look_up, matches, split, to_floats
from p2plib.reading.readings import Readings

DAY = 86_400
# A two-digit year from this one on is in the 1900s: birth dates reach far back.
CENTURY_PIVOT = 40
# Under such a name, 20111231 and a spreadsheet's day count 40908 are dates.
DATE_NAME = re.compile(r"(?i:(^|[ _.])(date|datum|dt)($|[ _.])|_d$)|[a-z]Date$|日期")
SERIAL_OF_1970 = 25_569
SERIAL_RANGE = (29_221, 54_789)  # 1980 to 2050

_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
MONTHS = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(_NAMES, start=1)
    for spelling in (name, name[:3], f"{number}", f"{number:02}")
}
_PARTS = {
    "Y": r"(?P<year>[12]\d{3}|9999)",
    "y": r"(?P<year>[12]\d{3}|9999|\d\d)",
    "m": r"(?P<month>\d\d?)",
    "b": "(?P<month>[a-z]{3,9})",
    "d": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
}
_GAP = "[-/.,年月 ]{1,2}"
_TIME = (
    r"[日月]?(?:,?[ t](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?"
    r"(?:(?P<side>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
CLEAR_LAYOUTS = ("Ymd", "by", "dby", "bdy", "Ybd", "Ym", "Yb", "mY")


def read_dates(texts: pa.Array) -> Readings:
    """Read each text with the day first and with the month first."""
    texts = fold(texts)
    values = np.full((2, len(texts)), np.nan)
    for layout in CLEAR_LAYOUTS:
        if (unread := np.isnan(values[0])).any():
            values[:, unread] = _seconds(texts.filter(unread), layout)
    if (unread := np.isnan(values[0])).any():
        values[:, unread] = [_seconds(texts.filter(unread), o) for o in ("dmy", "mdy")]
    readings = Readings("dates", ("day", "month"), values, np.ones(len(texts), bool))
    if (doubtful := readings.doubtful).any():
        readings.custom = _custom(texts.filter(doubtful), values[:, doubtful])
    return readings


def read_numbered_dates(texts: pa.Array, numbers: np.ndarray) -> Readings | None:
    """Read 20111231 or a spreadsheet's day count, if every number is one."""
    if ((SERIAL_RANGE[0] <= numbers) & (numbers < SERIAL_RANGE[1])).all():
        values = np.tile(((numbers - SERIAL_OF_1970) * DAY).round(), (2, 1))
        return Readings("dates", ("day", "month"), values, np.ones(len(texts), bool))
    spaced = pc.replace_substring_regex(texts, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
    readings = read_dates(spaced)
    return readings if readings.understood.all() else None


def _custom(texts: pa.Array, values: np.ndarray) -> str | None:
    """Habits strong enough to settle dates that could be read both ways."""
    if contains(texts, r"^\d+\.").all():
        return "day"
    # Monthly dates fall on the first, not on 1 to 12 January of several years.
    for order, seconds in zip(("day", "month"), values):
        days = seconds.astype("datetime64[s]").astype("datetime64[D]")
        on_the_first = (days == days.astype("datetime64[M]")).all()
        years = np.unique(days.astype("datetime64[Y]"))
        if on_the_first and 1 < len(years) < len(days) / 2:
            return order
    return None


def _seconds(texts: pa.Array, layout: str) -> np.ndarray:
    pattern = _GAP.join(_PARTS[part] for part in layout) + _TIME
    seconds = np.full(len(texts), np.nan)
    fits = matches(texts, pattern)
    if not fits.any():
        return seconds
    _, parts = split(texts.filter(fits), pattern)

    def number(name: str) -> np.ndarray:
        return to_floats(pc.utf8_lpad(parts[name], 1, "0"))

    year = number("year").astype(int)
    year += (year < 100) * np.where(year < CENTURY_PIVOT, 2000, 1900)
    month = look_up(parts["month"], MONTHS, default=0)
    day = number("day").astype(int) if "d" in layout else 1
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1) * np.timedelta64(1, "D")
    exists = (month > 0) & (days.astype("datetime64[M]") == months)

    noon = look_up(parts["half"], {"am": 0, "pm": 12})
    hour = np.where(np.isnan(noon), number("hour"), number("hour") % 12 + noon)
    side = look_up(parts["side"], {"-": -1}, default=1)
    zone = side * (60 * number("zone_hour") + number("zone_minute"))
    time = 60 * (60 * hour + number("minute") - zone) + number("second")
    seconds[fits] = np.where(exists, DAY * days.astype(float) + time, np.nan)
    return seconds
