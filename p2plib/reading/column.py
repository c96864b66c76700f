"""Decide whether a column holds numbers, dates or labels, and convert it."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from p2plib.binning import MIN_LEVEL_ROWS
from p2plib.errors import InputError, quoted
from p2plib.reading.cells import is_among, matches, sample, simplify
from p2plib.reading.dates import DATE_NAME, date_custom, read_dates, read_numbered_dates
from p2plib.reading.numbers import CODE, narrow, number_custom, read_numbers

ALWAYS_MISSING = {
    *("", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", "?", "\\n", "#n/a", "n/a"),
    *("na", "<na>", "n.a.", "nan", "nat", "null", "(null)", "(blank)"),
}
# Among labels these are levels: NONE is a kind of home ownership.
MISSING_AMONG_NUMBERS = {
    *(".", "none", "nil", "missing", "unknown", "not available", "not applicable"),
    *("not provided", "no data", "n.a", "n/d", "k.a.", "tbd", "无", "暂无", "未知"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"),
    *("0000-00-00", "0000-00-00 00:00:00"),
}
# With no more distinct values than this, a column is still of use as text.
FEW_VALUES = 20
MAX_SHARE_OF_SLIPS = 0.1


class Column:
    """A column that has been examined, and waits for its doubts to be settled.

    Each distinct value is read once: row `i` holds `values[codes[i]]`, and `present`
    marks the values that are not missing. `readings` has their meanings under each
    convention that fits them all: "." or "," for numbers, "day" or "month" for dates.
    """

    def __init__(
        self, name: str, cells: pa.Array, rows: pd.Index, missing: set, expected: str
    ) -> None:
        self.name, self.rows, self.kind = name, rows, "labels"
        encoded = pc.dictionary_encode(cells, null_encoding="encode").combine_chunks()
        trimmed = pc.utf8_trim_whitespace(encoded.dictionary.fill_null(""))
        self.values = pc.utf8_trim(trimmed, "\0\ufeff")
        self.codes = np.array(encoded.indices).astype(np.min_scalar_type(len(trimmed)))
        self.counts = np.bincount(self.codes, minlength=len(trimmed))
        self.readings: dict[str, np.ndarray] = {}
        self.remarks: list[str] = []

        lower = pc.utf8_lower(self.values)
        in_labels = ~is_among(lower, ALWAYS_MISSING | missing)
        self.present = in_labels & ~is_among(lower, MISSING_AMONG_NUMBERS)
        head = sample(self.texts).to_pylist()
        if expected == "text":
            self.kind = "text"
        elif not head:
            self.kind = "numbers" if expected or not in_labels.any() else "labels"
        elif is_among(lower, ["true", "false"])[self.present].all():
            self.kind = "flags"
        elif sum(bool(re.search(r"\d", text)) for text in head) >= len(head) / 2:
            self._read_quantity()
        if self.kind in ("labels", "text"):
            self.present = in_labels

    @property
    def texts(self) -> pa.Array:
        """The distinct values that are not missing."""
        return self.values.filter(self.present)

    def _read_quantity(self) -> None:
        whole = self.texts.filter(pc.ascii_is_decimal(self.texts))
        mostly_whole = len(whole) > self.present.sum() / 2
        if mostly_whole and (is_code := matches(whole, CODE)).any():
            code = quoted([whole[is_code.argmax()]])
            self.remarks.append(f"is kept as text, to preserve {code}")
        elif not self._try(read_numbers, "numbers"):
            self._try(read_dates, "dates")
        elif DATE_NAME.search(str(self.name)):
            numbers = next(iter(self.readings.values()))
            if dates := read_numbered_dates(self.texts, numbers):
                self.kind, self.readings = "dates", dates

    def _try(self, read: Callable[[pa.Array], dict], kind: str) -> bool:
        """Whether all values can be read so. An error, if a few slips cannot."""
        texts, counts = self.texts, self.counts[self.present]
        head = sample(texts)
        if len(head) < len(texts) and _understood(read(head)).mean() < 0.5:
            return False
        readings = read(texts)
        if (understood := _understood(readings)).all():
            self.readings = {c: v for c, v in readings.items() if not np.isnan(v).any()}
            self.kind = kind
            return True
        strays, stray_counts = texts.filter(~understood), counts[~understood]
        are_words = not matches(strays, r"(?s).*\d.*").any()
        is_quantity = understood.sum() > FEW_VALUES
        # A word as common as a level is no slip: it marks a missing value.
        if is_quantity and are_words and stray_counts.min() >= MIN_LEVEL_ROWS:
            self.present[self.present] = understood
            return self._try(read, kind)
        is_quantity |= understood.sum() > max(2, counts.sum() / 2)
        are_slips = stray_counts.sum() <= max(1, MAX_SHARE_OF_SLIPS * counts.sum())
        # Values in a second unit or date order are slips, however many they are.
        are_slips |= understood.sum() > FEW_VALUES and _understood(read(strays)).all()
        # Where no value repeats, 1043 and A1044 are both labels.
        are_labels = self._never_repeats and matches(texts, r"[\w-]*\d[\w-]*").all()
        if is_quantity and are_slips and not are_labels:
            raise self._fault(
                ~understood,
                f"among {kind} such as {quoted([texts[understood.argmax()]])}. Correct "
                "it, name it with --missing VALUE, or keep the column as text with "
                f"--text {self.name!r} (missing= and text= in Python)",
            )
        if understood.mean() >= 0.5:
            shown = quoted(strays)
            self.remarks.append(f"is kept as text: it has {shown} among {kind}")
        return False

    @property
    def _never_repeats(self) -> bool:
        return self.present.sum() == len(self.codes) > FEW_VALUES

    def _fault(self, is_wrong: np.ndarray, problem: str) -> InputError:
        row = np.argmax(self.codes == np.flatnonzero(self.present)[is_wrong.argmax()])
        place = f"Column {self.name!r}, {self.rows.name} {self.rows[row]:,}"
        values = quoted(self.texts.filter(is_wrong))
        return InputError(f"{place}, has {values}, {problem}.")

    def convert(self, stated: set, usual: set) -> pd.Series | np.ndarray:
        """The typed values, given the user's and the file's conventions."""
        is_marker = ~self.present & (np.array(pc.binary_length(self.values)) > 0)
        if is_marker.any():
            markers = quoted(self.values.filter(is_marker).unique())
            n_rows = self.counts[is_marker].sum()
            self.remarks.append(f"has {markers} as missing ({n_rows:,})")
        if self.kind in ("labels", "text"):
            places = pa.array(np.cumsum(self.present) - 1, mask=~self.present)
            labels = self._merge_spellings().cast(pa.large_string()).take(places)
            return labels.take(self.codes).to_pandas().values
        values = np.full(len(self.values), np.nan)
        if self.kind == "flags":
            values[self.present] = matches(self.texts, "(?i)true")
            return (values.astype(bool) if self.present.all() else values)[self.codes]
        if self.readings:
            values[self.present] = self._settle(stated, usual)
        if self.kind == "dates":
            return (values * 1e3).round().astype("M8[ms]").astype("M8[us]")[self.codes]
        return narrow(values)[self.codes]

    def _settle(self, stated: set, usual: set) -> np.ndarray:
        """Leave one convention if it matters, and note how telling values were read."""
        texts, readings, is_dates = self.texts, self.readings, self.kind == "dates"
        values, *others = readings.values()
        is_doubtful = values != (others[0] if others else values)
        if is_doubtful.any():
            custom = date_custom(texts, readings) if is_dates else number_custom(texts)
            hints = [[c for c in readings if c in h] for h in (stated, {custom}, usual)]
            choices = [hint[0] for hint in hints if len(hint) == 1]
            if not choices:
                raise self._ambiguity(int(is_doubtful.argmax()))
            values = readings[choices[0]]
            self.readings = {choices[0]: values}

        is_notable = ~matches(texts, r"[-+]?[\d.]+([eE][-+]?\d+)?")
        is_notable |= is_dates or set(self.readings) == {","}
        if is_notable.any():
            first = np.argmax(is_notable * (1 + is_doubtful))
            bounds = np.flatnonzero(matches(texts, r"[<>≤≥].*|.*than.*|.*\d\+( .*)?"))
            pairs = ", ".join(
                f"{texts[place].as_py()!r} is {self._show(values[place])}"
                for place in dict.fromkeys([first, *bounds[:2]])
            )
            self.remarks.insert(0, f"is read as {self.kind} ({pairs})")
        return values

    def _ambiguity(self, place: int) -> InputError:
        meanings = " or ".join(self._show(v[place]) for v in self.readings.values())
        option = "date_order" if self.kind == "dates" else "decimal"
        flags = " or ".join(f"--{option.replace('_', '-')} {c}" for c in self.readings)
        problem = f"which could be {meanings}. Give {flags} ({option}= in Python)"
        return self._fault(np.arange(len(self.texts)) == place, problem)

    def _show(self, value: float) -> str:
        if self.kind == "numbers":
            return f"{value:.15g}"
        date = np.datetime64(int(value), "s").item()
        return f"{date.day} {date:%B %Y}"

    def _merge_spellings(self) -> pa.Array:
        """Give labels that differ in case or spaces their commonest spelling."""
        texts = self.texts
        if self.kind == "text" or self._never_repeats:
            return texts
        keys = pc.utf8_rtrim(simplify(texts), ".").dictionary_encode()
        if len(keys.dictionary) == len(texts):
            return texts
        levels, counts = keys.indices.to_numpy(), self.counts[self.present]
        order = np.lexsort((np.array(pc.rank(texts)), -counts, levels))
        merged = texts.take(order[np.searchsorted(levels[order], levels)])
        changed = np.array(pc.not_equal(merged, texts))
        if changed.any():
            old, new = (quoted(t.filter(changed)[:1]) for t in (texts, merged))
            examples = f"such as {old} into {new} ({counts[changed].sum():,} in all)"
            self.remarks.append(f"has spellings merged, {examples}")
        return merged


def _understood(readings: dict[str, np.ndarray]) -> np.ndarray:
    """Which values fit the convention that fits most."""
    return max((~np.isnan(values) for values in readings.values()), key=np.sum)
