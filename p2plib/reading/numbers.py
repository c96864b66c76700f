"""Read numbers as people write them: 13.5%, $1,200, 1.200,50 or 10+ years."""

import re
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from p2plib.reading.cells import SAMPLE_SIZE, matches, sample, simplify

MAX_EXACT_DIGITS = 15
# Zeros in front, or very many digits, mark a code.
CODE = rf"0\d+|\d{{{MAX_EXACT_DIGITS}}}\d+"
CURRENCY = r"(?:us|[rac])?\$|[€£¥₹元]|usd|eur|gbp|cny|rmb|chf|pln|sek|inr|kr|zł"
UNITS = (
    "%|percent|pct",
    "years?|yrs?|jahre?|年|岁",
    "months?|mths?|mos?|monate?|个月|月",
    "weeks?",
    "days?|tage?|天",
)
# What may stand round the digits, which are written here as 0.
DECORATION = re.compile(
    r"(?:[<>]=|[≤≥]|(?P<below><|less than)|(?P<above>>|more than))? ?(?P<sign>[-+(])? ?"
    rf"(?P<before>{CURRENCY})? ?(?P<inner_sign>[-(])?0 ?"
    rf"(?P<times>[k万亿])?\+? ?(?P<after>{CURRENCY}|{'|'.join(UNITS)})?(?P<end>[-)])?"
)


def read_numerals(cells: pa.Array) -> tuple[np.ndarray, bool] | None:
    """The usual column, bare numerals with one meaning, and whether it has a point."""
    # Arrow is slow to fail on a whole column, so a sample goes first.
    head = [text.lstrip("-") for text in sample(cells).to_pylist()]
    # Before three digits, the point could also separate thousands.
    proof = re.compile(r"(0|\d{4,})\.\d+|\d*\.(?!\d{3}$)\d+(e.+)?")
    has_point = any(map(proof.fullmatch, head))
    if not has_point and not all(map(str.isdecimal, head)):
        return None
    try:
        typed = cells.cast(pa.float64() if has_point else pa.int64())
    except pa.ArrowInvalid:
        return None
    numbers = np.require(typed.to_numpy(zero_copy_only=False), requirements="W")
    if has_point:
        has_word = np.count_nonzero(np.isnan(numbers)) > cells.null_count
        return None if has_word else (narrow(numbers), True)
    # A code, as in CODE, is smaller than its length would have it.
    length = np.array(pc.binary_length(cells).fill_null(1))
    least = np.r_[0, 0, 10 ** np.arange(1, MAX_EXACT_DIGITS), np.inf]
    is_code = (numbers >= 0) & (numbers < least.take(length, mode="clip"))
    return None if is_code.any() else (numbers, False)


def narrow(numbers: np.ndarray) -> np.ndarray:
    """The numbers as integers, if that changes none."""
    parts = numbers[:SAMPLE_SIZE], numbers
    if numbers.dtype != float or any((p != p.round()).any() for p in parts):
        return numbers
    exact = (np.abs(numbers) < 10**MAX_EXACT_DIGITS).all()
    return numbers.astype(np.int64) if exact else numbers


def read_numbers(texts: pa.Array) -> dict[str, np.ndarray]:
    """The values under each decimal mark. NaN if in another unit than most."""
    if numerals := read_numerals(texts):
        return dict.fromkeys("." if numerals[1] else ".,", numerals[0])
    digits = r"[.,]?\d(?:[\d.,'\x{2019} ]*\d)?\.?(?:e[-+]?\d+)?|inf(?:inity)?"
    pattern = rf"^(?P<before>\D*?)(?P<digits>{digits})(?P<after>\D*)$"
    before, digits, after = pc.extract_regex(simplify(texts), pattern).flatten()
    # However many the numbers, their decorations are few, and each is read once.
    around = pc.binary_join_element_wise(before, after, "0").fill_null("")
    around = around.dictionary_encode()
    meanings = zip(*map(_read_decoration, around.dictionary.to_pylist()))
    scale, step, units = (np.array(found)[around.indices] for found in meanings)
    values = scale * np.array([_read_digits(digits, *marks) for marks in (".,", ",.")])
    if np.isnan(values).any(axis=1).all() and not (np.ptp(values, axis=0) > 0).any():
        values[:] = np.fmax(*values)  # 1.5 beside 2,5, and none with two meanings
    values += step * (values == values.round())
    unit, is_bare = mode(units[units != ""].tolist() or [""]), units == ""
    # Beside 13.5%, a bare 0.135 is a fraction, and so in another unit.
    is_fraction = 0 < np.nanmax(np.abs(values[:, is_bare]), initial=0) < 1
    fits = (units == unit) | (is_bare & (unit != UNITS[0] or not is_fraction))
    return dict(zip(".,", np.where(fits, values, np.nan)))


def number_custom(texts: pa.Array) -> str | None:
    """Dollars and pounds have a decimal point, unless it stands as in $1.234."""
    has_sign = matches(texts, r"[^A-Za-z]*[$£].*").any()
    return "." if has_sign and not matches(texts, r".*\..*").any() else None


def _read_decoration(text: str) -> tuple[float, int, str]:
    """What multiplies the digits, what is added to a whole number, and the unit."""
    if not (found := DECORATION.fullmatch(text.replace("\N{MINUS SIGN}", "-"))):
        return np.nan, 0, ""
    parts = found.groupdict("")
    signs = parts["sign"] + parts["inner_sign"] + parts["end"]
    scale = {"": 1, "+": 1, "-": -1, "()": -1}.get(signs, np.nan)
    scale *= {"": 1, "k": 1e3, "万": 1e4, "亿": 1e8}[parts["times"]]
    # "< 1 year" must stay apart from "1 year", so it is 0.
    step = bool(parts["above"]) - bool(parts["below"])
    unit = parts["before"] + parts["after"]
    return scale, step, next((u for u in UNITS if re.fullmatch(u, unit)), unit)


def _read_digits(digits: pa.Array, mark: str, other: str) -> np.ndarray:
    if pc.all(pc.ascii_is_decimal(digits)).as_py():
        return np.array(digits.cast(pa.float64()))
    separators = other + "' \N{RIGHT SINGLE QUOTATION MARK}"
    threes = rf"[1-9]\d{{0,2}}([{separators}]\d{{3}})+"
    indian_twos = rf"[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}}"
    numeral = rf"(\d*|{threes}|{indian_twos})([{mark}]\d*)?(e.+)?|inf.*"
    digits = pc.if_else(matches(digits, numeral), digits, None)
    for old, new in (dict.fromkeys(separators, "") | {mark: "."}).items():
        digits = pc.replace_substring(digits, old, new)
    return np.array(digits.cast(pa.float64()))
