"""Decide whether a column holds numbers, dates or labels, and convert it."""

from collections.abc import Callable, Hashable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from p2plib.errors import InputError
from p2plib.reading.cells import Cells, contains, fold, is_among, matches, quoted
from p2plib.reading.dates import DATE_NAME, read_dates, read_numbered_dates
from p2plib.reading.numbers import read_numbers, read_plain_numbers
from p2plib.reading.readings import Readings

GAPS = {
    *("", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", "?", "\\n", "#n/a", "n/a"),
    *("na", "<na>", "n.a.", "nan", "nat", "null", "(null)", "(blank)"),
}
# Among labels these are levels: NONE is a kind of home ownership.
GAPS_AMONG_NUMBERS = {
    *(".", "none", "nil", "missing", "unknown", "not available", "not applicable"),
    *("not provided", "no data", "n.a", "n/d", "k.a.", "tbd", "无", "暂无", "未知"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"),
    *("0000-00-00", "0000-00-00 00:00:00"),
}

SAMPLE_VALUES = 100
# With no more distinct values than this, a column is still of use as text.
MAX_LEVELS = 20
MAX_SHARE_OF_SLIPS = 0.1
# A word that stands this often among numbers is the exporter's word for a gap.
MIN_GAP_WORD_ROWS, MAX_GAP_WORDS = 10, 3
MAX_EXACT_DIGITS = 15
CODE = rf"0\d+|\d{{{MAX_EXACT_DIGITS + 1},}}"
MIN_IDENTIFIERS = 100

REMEDIES = {
    "numbers": "Name the decimal mark with --decimal . or --decimal , (decimal= in "
    "Python)",
    "dates": "Say which comes first with --date-order day or --date-order month "
    "(date_order= in Python)",
}


class Column:
    """A column that has been examined, and waits for its doubts to be settled.

    `present` marks the distinct values that are not gaps. `readings` says what they
    mean if they are numbers or dates, and `remarks` what the user should be told.
    """

    def __init__(
        self,
        name: Hashable,
        cells: Cells,
        lines: np.ndarray | None,
        missing: set[str],
        as_text: bool,
    ) -> None:
        self.name, self.cells, self.lines = name, cells, lines
        self.readings: Readings | None = None
        self.remarks: list[str] = []
        lower = pc.utf8_lower(cells.values)
        self.present = in_labels = ~is_among(lower, GAPS | missing)
        if missing:
            whole = pc.replace_substring_regex(lower, r"[.,]0{1,2}$", "")
            in_labels &= ~is_among(whole, missing)
        self.is_text, self.is_flag = as_text, False
        if as_text or not self.present.any():
            return
        self.present = in_labels & ~is_among(lower, GAPS_AMONG_NUMBERS)
        if self.present.any():
            self.readings = self._as_numbers() or self._try(read_dates)
            self.is_flag = not self.readings and bool(
                is_among(lower, ["true", "false"])[self.present].all()
            )
        if not self.readings and not self.is_flag:
            self.present, self.is_text = in_labels, True

    @property
    def texts(self) -> pa.Array:
        """The distinct values that are not gaps."""
        return self.cells.values.filter(self.present)

    def _as_numbers(self) -> Readings | None:
        texts = self.texts
        whole = texts.filter(pc.ascii_is_decimal(texts))
        if len(whole) > len(texts) / 2 and (is_code := matches(whole, CODE)).any():
            code = quoted([whole[int(is_code.argmax())]])
            self.remarks.append(f"is kept as text, to preserve {code}")
            return None
        readings = read_plain_numbers(texts) or self._try(read_numbers)
        if readings and DATE_NAME.search(str(self.name)):
            return read_numbered_dates(self.texts, readings.under(".")) or readings
        if not readings or len(readings.units) < 2:
            return readings
        first, *others = sorted(readings.units.values())
        clash = f"in another unit than {quoted(self.texts[first : first + 1])}"
        if len(texts) > MAX_LEVELS:
            raise self._fault(others, f"{clash}. Use one unit, or {self._keep_as_text}")
        self.remarks.append(
            f"is kept as text: {quoted(self.texts.take(others[:1]))} is {clash}"
        )
        return None

    def _try(self, read: Callable[[pa.Array], Readings]) -> Readings | None:
        """The readings, if all values have one. An error, if a few slips have none."""
        texts = self.texts
        sample = texts[:: len(texts) // SAMPLE_VALUES + 1]
        if contains(fold(sample), r"\d").mean() < 0.5:
            return None
        if len(sample) < len(texts) and read(sample).understood.mean() < 0.5:
            return None
        readings = read(texts)
        understood = readings.understood
        if understood.all():
            return readings
        counts = self.cells.counts[self.present]
        places, strays = np.flatnonzero(~understood), texts.filter(~understood)
        has_digit = contains(strays, r"\d")
        is_quantity = understood.sum() > MAX_LEVELS
        is_gap_word = ~has_digit & (counts[places] >= MIN_GAP_WORD_ROWS)
        if is_quantity and is_gap_word.all() and len(strays) <= MAX_GAP_WORDS:
            self.present[np.flatnonzero(self.present)[places]] = False
            return read(self.texts)
        is_quantity |= understood.sum() > max(2, counts.sum() / 2)
        are_slips = counts[places].sum() <= max(1, MAX_SHARE_OF_SLIPS * counts.sum())
        if is_quantity and are_slips and not (has_digit.all() and self._is_identifier):
            raise self._fault(
                places,
                f"among {readings.kind}. Correct it, count it as a gap with --missing "
                f"VALUE (missing= in Python), or {self._keep_as_text}",
            )
        if understood.mean() > 0.5:
            found = quoted(strays.to_pylist())
            self.remarks.append(
                f"is kept as text: it has {found} among {readings.kind}"
            )
        return None

    @property
    def _is_identifier(self) -> bool:
        distinct = self.present.sum() == len(self.cells.codes) >= MIN_IDENTIFIERS
        return distinct and not contains(self.texts, "[ ,]").any()

    @property
    def _keep_as_text(self) -> str:
        return f"keep the column as text with --text {self.name!r} (text= in Python)"

    def _fault(self, places: np.ndarray | list[int], problem: str) -> InputError:
        row = np.argmax(self.cells.codes == np.flatnonzero(self.present)[places[0]])
        line = f"row {row + 1:,}" if self.lines is None else f"line {self.lines[row]:,}"
        values = quoted(self.texts.take(places).to_pylist())
        return InputError(f"Column {self.name!r}, {line}, has {values}, {problem}.")

    def convert(self, stated: dict, usual: dict) -> pd.Series:
        """The typed column, given the user's and the file's conventions."""
        cells = self.cells
        if (is_word := cells.is_filled & ~self.present).any():
            words = quoted(cells.values.filter(is_word).unique())
            self.remarks.append(
                f"has {words} as a gap ({cells.counts[is_word].sum():,})"
            )
        if self.is_text:
            places = pa.array(np.cumsum(self.present) - 1, mask=~self.present)
            labels = self._merge_spellings().take(places)
            return pd.Series(labels.take(cells.codes), dtype="str")

        values = np.full(len(cells.values), np.nan)
        if self.is_flag:
            values[self.present] = matches(self.texts, "(?i)true")
        elif self.readings:
            values[self.present] = self._settle(self.readings, stated, usual)
        exact = (values == values.round()) & (np.abs(values) < 10**MAX_EXACT_DIGITS)
        if self.readings and self.readings.kind == "dates":
            values = (values * 1e3).round().astype("M8[ms]").astype("M8[us]")
        elif exact.all():
            values = values.astype(bool if self.is_flag else np.int64)
        return pd.Series(values.take(cells.codes), copy=False)

    def _settle(self, readings: Readings, stated: dict, usual: dict) -> np.ndarray:
        """Choose a convention, and note how some telling values were read."""
        kind, doubtful = readings.kind, readings.doubtful
        proven = readings.proven
        own = proven.pop() if len(proven) == 1 else None
        choice = own or stated[kind]
        if not proven:
            choice = choice or readings.custom or usual.get(kind)
        if not choice and doubtful.any():
            first = int(doubtful.argmax())
            meanings = " or ".join(map(readings.show, readings.values[:, first]))
            raise self._fault([first], f"which could be {meanings}. {REMEDIES[kind]}")
        values = readings.under(choice or readings.conventions[0])

        notable = readings.notable | (doubtful & (values != readings.values[0]))
        if notable.any():
            texts = self.texts
            bounds = np.flatnonzero(contains(texts, r"^[<>≤≥]|than|\d\+( |$)"))[:2]
            first = int(np.argmax(notable * (1 + doubtful)))
            pairs = ", ".join(
                f"{texts[place].as_py()!r} is {readings.show(values[place])}"
                for place in dict.fromkeys([first, *bounds])
            )
            self.remarks.insert(0, f"is read as {kind} ({pairs})")
        return values

    def _merge_spellings(self) -> pa.Array:
        """Give labels that differ in case or spaces their commonest spelling."""
        texts = self.texts
        if self._is_identifier:
            return texts
        keys = pc.utf8_rtrim(fold(texts), ".").dictionary_encode()
        if len(keys.dictionary) == len(texts):
            return texts
        levels, counts = keys.indices.to_numpy(), self.cells.counts[self.present]
        order = np.lexsort((np.array(pc.rank(texts)), -counts, levels))
        merged = texts.take(order[np.searchsorted(levels[order], levels)])
        changed = np.array(pc.not_equal(merged, texts))
        if changed.any():
            old, new = (quoted(t.filter(changed)[:1]) for t in (texts, merged))
            self.remarks.append(
                f"has spellings merged, such as {old} into {new} "
                f"({counts[changed].sum():,} in all)"
            )
        return merged
