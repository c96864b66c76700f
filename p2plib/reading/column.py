"""Decide whether a column holds numbers, dates or labels, and convert it."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from p2plib.errors import InputError
from p2plib.reading.cells import Cells, quoted
from p2plib.reading.dates import parse_dates
from p2plib.reading.numbers import PLAIN, parse_numbers

GAPS = {"", "-", "--", "---", "\u2013", "\u2014", "?", "\\n", "#n/a", "<na>", "n/a"}
GAPS |= {"na", "n.a.", "nan", "nat", "null", "(null)", "(blank)"}
# Among labels these are levels: NONE is a kind of home ownership.
GAPS_AMONG_NUMBERS = {".", "none", "nil", "missing", "unknown", "not available"}
GAPS_AMONG_NUMBERS |= {"not applicable", "not provided", "no data", "n.a", "n/d", "tbd"}
GAPS_AMONG_NUMBERS |= {"#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"}
GAPS_AMONG_NUMBERS |= {"无", "暂无", "未知", "缺失"}

SAMPLE_ROWS = 300
# With this share of numbers or dates, the other values look like slips.
NEARLY_ALL = 0.9
MAX_CODES = 10
MAX_EXACT_DIGITS = 15
MIN_IDENTIFIERS = 100

REMEDIES = {
    "numbers": "Name the decimal mark with --decimal . or --decimal , (decimal= in "
    "Python).",
    "dates": "Say which comes first with --date-order day or --date-order month "
    "(date_order= in Python).",
}


@dataclass
class Column:
    """A column's distinct values, and what they mean under each convention.

    The conventions are the two decimal marks for numbers, and the day or the
    month first for dates. Labels have no `readings`.
    """

    name: Hashable
    cells: Cells
    lines: np.ndarray | None
    texts: pd.Series = field(init=False)
    kind: str = "labels"
    readings: pd.DataFrame = field(default_factory=pd.DataFrame)
    remarks: list[str] = field(default_factory=list)

    def read(self, missing: set[str], as_text: bool) -> None:
        """Set the gaps aside, and try the other values as numbers and as dates."""
        folded = self.cells.values.str.lower()
        self.texts = self.cells.values[~folded.isin(GAPS | missing)]
        if as_text:
            return
        texts = self.texts[~folded[self.texts.index].isin(GAPS_AMONG_NUMBERS)]
        if texts.empty:
            self.kind = "numbers" if self.texts.empty else "labels"
        elif folded[texts.index].isin(["true", "false"]).all():
            self.kind, self.texts = "flags", texts
        elif self._read_numbers(texts) or self._read_dates(texts):
            self.texts = texts

    def _sample(self, texts: pd.Series) -> pd.Series:
        """The values of evenly spaced rows, to rule a type out cheaply."""
        rows = np.cumsum(self.cells.counts[texts.index])
        places = np.searchsorted(rows, np.linspace(1, rows[-1], SAMPLE_ROWS))
        return texts.iloc[places].reset_index(drop=True)

    def _read_numbers(self, texts: pd.Series) -> bool:
        if self._sample(texts).str.contains(r"\d").mean() < 0.5:
            return False
        if len(texts) > SAMPLE_ROWS and _few(
            parse_numbers(self._sample(texts)).readings
        ):
            return False
        whole = texts[texts.str.isdecimal()]
        codes = whole[whole.str.match(rf"0\d|\d{{{MAX_EXACT_DIGITS + 1}}}")]
        if len(codes) and len(whole) > len(texts) / 2:
            self.remarks.append(f"is kept as text, to preserve {quoted(codes[:1])}")
            return False
        numbers = parse_numbers(texts)
        if not self._accept("numbers", texts, numbers.readings):
            return False
        examples = texts[numbers.units.drop_duplicates().index]
        if len(examples) > 1:
            raise self._fault(
                examples[1:],
                f"but also {quoted(examples[:1])}, in another unit. Convert the "
                f"column to one unit, or {self._keep_as_text}",
            )
        bare = self.readings["."].drop(numbers.units.index).abs()
        if (numbers.units == "%").any() and 0 < bare.max() < 1:
            raise self._fault(
                texts[bare.index[bare > 0]],
                f"which may be a fraction, beside {quoted(examples)}. Write every "
                "value in the same way",
            )
        return True

    def _read_dates(self, texts: pd.Series) -> bool:
        sample = self._sample(texts)
        dated = sample.str.contains(r"\d\d") & sample.str.contains("[-/. 年]")
        if (dated & (sample.str.len() < 40)).mean() < 0.5:
            return False
        if len(texts) > SAMPLE_ROWS and _few(parse_dates(sample)):
            return False
        return self._accept("dates", texts, parse_dates(texts))

    def _accept(
        self, kind: str, texts: pd.Series, options: dict[str, pd.Series]
    ) -> bool:
        """Take the readings if all values have one. Refuse if nearly all have."""
        readings = pd.DataFrame(options)
        understood = readings.notna().any(axis=1).to_numpy()
        if understood.all():
            self.kind, self.readings = kind, readings
            return True
        counts = self.cells.counts[texts.index]
        share, strays = counts[understood].sum() / counts.sum(), texts[~understood]
        is_quantity = understood.sum() > MAX_CODES and not self._is_identifier(texts)
        if share >= NEARLY_ALL and is_quantity:
            raise self._fault(
                strays,
                f"among {kind}. Correct it, count it as a gap with --missing VALUE "
                f"(missing= in Python), or {self._keep_as_text}",
            )
        if share > 0.5:
            self.remarks.append(
                f"is kept as text: it has {quoted(strays)} among {kind}"
            )
        return False

    def _is_identifier(self, texts: pd.Series) -> bool:
        distinct = len(texts) == len(self.cells.codes) >= MIN_IDENTIFIERS
        return distinct and texts.str.fullmatch(r"[\w-]+").all()

    @property
    def _keep_as_text(self) -> str:
        return f"keep the column as text with --text {self.name!r} (text= in Python)"

    def _fault(self, values: pd.Series, problem: str) -> InputError:
        row = int(np.argmax(self.cells.codes == values.index[0]))
        where = (
            f"row {row + 1:,}" if self.lines is None else f"line {self.lines[row]:,}"
        )
        return InputError(
            f"Column {self.name!r}, {where}, has {quoted(values)}, "
            f"{problem.removesuffix('.')}."
        )

    def conventions(self) -> set[str]:
        """The conventions that some value cannot be read without."""
        valid = self.readings.notna()
        return set(valid.columns[valid[valid.sum(axis=1) == 1].any()])

    def convert(self, stated: str | None, usual: str | None) -> pd.Series:
        """The typed column, by the convention stated, its own, or the file's usual."""
        if self.kind == "labels":
            typed = self._merge_spellings()
        elif self.kind == "flags":
            typed = self.texts.str.lower() == "true"
        elif self.texts.empty:
            typed = pd.Series(dtype=float)
        else:
            typed = self._resolve(stated, usual)
            self._remark_on_spelling(typed)
        gaps = self.cells.values.drop(self.texts.index)
        if len(words := gaps[gaps != ""]):
            n_cells = self.cells.counts[words.index].sum()
            self.remarks.append(f"has {quoted(words.unique())} as a gap ({n_cells:,})")
        if self.kind == "flags" and len(gaps):
            typed = typed.astype(float)
        elif self.kind == "numbers" and not len(gaps):
            exact = (typed.abs() < 10**MAX_EXACT_DIGITS) & (typed == typed.round())
            typed = typed.astype("int64") if exact.all() else typed
        values = typed.reindex(self.cells.values.index).array
        return pd.Series(values.take(self.cells.codes), copy=False)

    def _resolve(self, stated: str | None, usual: str | None) -> pd.Series:
        one, other = (reading for _, reading in self.readings.items())
        doubtful = self.texts[one.notna() & other.notna() & (one != other)]
        if doubtful.empty:
            return one.fillna(other)
        own = self.conventions() or self._customs(doubtful) or {usual}
        choice = stated or (own.pop() if len(own) == 1 else None)
        if choice is None:
            first = doubtful.index[0]
            meanings = " or ".join(_show(reading[first]) for reading in (one, other))
            raise self._fault(
                doubtful[:1], f"which could be {meanings}. {REMEDIES[self.kind]}"
            )
        return self.readings[choice].fillna(one).fillna(other)

    def _customs(self, doubtful: pd.Series) -> set[str]:
        """Habits strong enough to settle a column that could be read both ways."""
        if self.kind == "numbers":
            return {"."} if doubtful.str.fullmatch(r"-?[$£][\d,]+").all() else set()
        if doubtful.str.match(r"\d+\.").all():
            return {"day"}
        # Monthly dates fall on the first, not on 1 to 12 January of several years.
        return {
            str(order)
            for order, dates in self.readings.items()
            if (dates.dt.day == 1).all() and dates.dt.year.nunique() > 1
            if dates.dt.month.nunique() > 2
        }

    def _remark_on_spelling(self, typed: pd.Series) -> None:
        texts = self.texts
        if self.kind == "numbers":
            texts = texts[~texts.str.fullmatch(PLAIN) | (typed != self.readings["."])]
            bounds = texts[texts.str.contains(r"[<>≤≥]|\d ?\+")]
            texts = pd.concat([texts.drop(bounds.index)[:1], bounds[:2]])
        else:
            doubtful = texts[self.readings["day"] != self.readings["month"]]
            texts = (doubtful if len(doubtful) else texts)[:1]
        if len(texts):
            pairs = (f"{text!r} is {_show(typed[at])}" for at, text in texts.items())
            self.remarks.append(f"is read as {self.kind} ({', '.join(pairs)})")

    def _merge_spellings(self) -> pd.Series:
        """Give labels that differ in case or spaces their commonest spelling."""
        if self._is_identifier(self.texts):
            return self.texts
        texts = self.texts.str.replace("[ \t\xa0]{2,}|[\t\xa0]", " ", regex=True)
        levels, distinct = pd.factorize(texts.str.lower())
        if len(distinct) == len(texts):
            return texts
        counts = self.cells.counts[texts.index]
        order = np.lexsort((-counts, levels))
        commonest = order[np.searchsorted(levels[order], np.arange(len(distinct)))]
        merged = texts.iloc[commonest[levels]].set_axis(texts.index)
        if len(changed := texts.index[merged != texts]):
            self.remarks.append(
                f"has {counts[merged != texts].sum():,} cell(s) respelt in case "
                f"({quoted(texts[changed[:1]])} is {quoted(merged[changed[:1]])})"
            )
        return merged


def _few(readings: dict[str, pd.Series]) -> bool:
    return bool(pd.DataFrame(readings).notna().any(axis=1).mean() < 0.5)


def _show(value: float | pd.Timestamp) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value.day} {value:%B %Y}"
    return f"{value:.15g}"
