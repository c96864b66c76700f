"""Read dates as people write them: Dec-2011, 2018/5/1, 31.12.2011 or 2011年12月."""

import pandas as pd

from p2plib.reading.cells import extract

# A two-digit year from this one on is in the 1900s: birth dates reach far back.
CENTURY_PIVOT = 40

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_MONTH_NAME = "|".join([*_MONTHS, *(name[:3] for name in _MONTHS), "sept"])
_PARTS = {
    "Y": r"(?P<year>[12]\d{3})",
    "y": r"(?P<year>[12]\d{3}|\d\d)",
    "m": r"(?P<month>\d\d?)",
    "b": f"(?P<month>{_MONTH_NAME})",
    "d": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
}
_GAP = "[-/.,年月 ]{1,2}"
_TIME = (
    r"(?:,?[ t](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt|[-+]\d\d:?\d\d)?)?"
)
CLEAR_LAYOUTS = ("Ymd", "by", "dby", "bdy", "Ybd", "Ym", "Yb", "mY")
ORDERS = {"day": "dmy", "month": "mdy"}


def parse_dates(texts: pd.Series) -> dict[str, pd.Series]:
    """Read each text with the day first and with the month first. NaT if no date."""
    texts = texts.str.lower()
    clear = pd.Series(pd.NaT, index=texts.index, dtype="datetime64[us]")
    for layout in CLEAR_LAYOUTS:
        clear = clear.fillna(_read(texts[clear.isna()], layout))
    rest = texts[clear.isna()]
    return {first: clear.fillna(_read(rest, order)) for first, order in ORDERS.items()}


def _read(texts: pd.Series, layout: str) -> pd.Series:
    date = _GAP.join(_PARTS[part] for part in layout)
    parts = extract(texts, f"^{date}[日月]?{_TIME}$")
    if parts.empty:
        return pd.Series(dtype="datetime64[us]")
    half = parts.pop("half")
    if "b" in layout:
        place = {name[:3]: str(n) for n, name in enumerate(_MONTHS, start=1)}
        parts["month"] = parts["month"].str[:3].map(place)
    numbers = parts.replace("", "0").astype("int64[pyarrow]").astype(int)
    year, hour = numbers["year"], numbers["hour"]
    century = (year < 100) * (1900 + 100 * (year < CENTURY_PIVOT))
    numbers = numbers.assign(
        year=year + century,
        day=numbers.get("day", 1),
        hour=hour.where(half == "", hour % 12 + 12 * (half == "pm")),
    )
    return pd.to_datetime(numbers, errors="coerce").astype("datetime64[us]")
