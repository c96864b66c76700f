"""The findings of a study: tables, a summary, JSON, and scores for new loans."""

import json
from collections.abc import Hashable
from dataclasses import asdict, dataclass
from textwrap import TextWrapper
from typing import Any

import numpy as np
import pandas as pd

from p2plib.columns import TargetKind
from p2plib.study.options import Options
from p2plib.study.terminal import printable
from p2plib.study.wording import MEASURE_NAMES, Wording, number, percent
from p2plib.validation import performance as models
from p2plib.validation.scoring import Scorer

FINDINGS_FORMAT = 1


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """What `find_key_factors` found. The tables name each column by text.

    Attributes
    ----------
    factors : list
        The key factors, strongest first. It is empty if no column predicts.
    effects : DataFrame
        A row a factor: the `effect` (from `low` to `high`) of being in its `highest`
        group and not its `lowest`, with `iv`, `psi`, `vif`, `stand_ins`, and the
        share of resamples in which it is `chosen`.
    pairs : DataFrame
        The same for two factors that act together: "a / b" is their ratio, and
        "a & b" their combinations.
    points, coefficients : DataFrame
        The scorecard's points, and a regression in the columns' own units.
    vintages : DataFrame
        Each vintage's `default_rate` by its age in `months`, if the loans have dates.
    design : dict
        What followed from the options, such as `horizon_months` and `mean_outcome`.
    scorer : Scorer
        The tested scorecard, as `load_scorecard` gives it back.
    bins : DataFrame
        A row for each bin of each factor: its test `loans`, `mean` outcome and `woe`.
    performance : DataFrame
        Each measure of each model on the test rows, and its `gap` to the key factors.
    curve, calibration : DataFrame
        The leading measure by number of factors, and predicted against observed.
    candidates : DataFrame
        The sets of columns that the method's judge compared, with their scores.
    method_tables : dict of DataFrame
        With "xia2019", Xia's own tables: dimensions, probit and combinations.
    decisions : DataFrame
        What became of every column, and why.
    rows : DataFrame
        What became of the rows, in counts.
    split : Series
        For each row of the table: "selection", "test" or "left out".
    set_aside : dict
        The columns that the audit barred, each with its reason.
    cautions, notes : list of str
        What to know before trusting the findings, and how the table was understood.
    provenance : dict
        The command, the data's hash, the seed and the versions.

    Examples
    --------
    >>> from p2plib import datasets, find_key_factors
    >>> loans = datasets.simulate_loans(2000).table
    >>> findings = find_key_factors(loans, "default", n_resamples=0)
    >>> findings.rows["rows"].to_dict()
    {'read': 2000, 'used': 2000, 'selection': 1400, 'test': 600}
    >>> list(findings.score(loans.head()))[:2]
    ['default_probability', 'fallbacks']
    """

    factors: list[Hashable]
    effects: pd.DataFrame
    pairs: pd.DataFrame
    bins: pd.DataFrame
    coefficients: pd.DataFrame
    performance: pd.DataFrame
    curve: pd.DataFrame
    calibration: pd.DataFrame
    vintages: pd.DataFrame
    candidates: pd.DataFrame
    method_tables: dict[str, pd.DataFrame]
    decisions: pd.DataFrame
    rows: pd.DataFrame
    split: pd.Series
    set_aside: dict[str, str]
    cautions: list[str]
    notes: list[str]
    provenance: dict[str, Any]
    design: dict[str, Any]
    options: Options
    wording: Wording
    scorer: Scorer

    @property
    def kind(self) -> TargetKind:
        return self.scorer.model.kind

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.scorer.classes)

    @property
    def points(self) -> pd.DataFrame:
        return self.scorer.points

    @property
    def measure(self) -> str:
        """The leading measure: "auc", or "r2" for a quantity."""
        return self.performance.index[0][1]

    @property
    def order(self) -> str:
        """How the factors are listed. Cui's score is no measure of strength."""
        if self.options.method == "cui2016":
            return "highest score first"
        return "strongest first"

    @property
    def headline(self) -> pd.DataFrame:
        """The leading measure of the key factors, and of their main rivals."""
        leading = self.performance.xs(self.measure, level="measure")
        minor = [models.BOOSTED_FACTORS, models.NO_FACTORS]
        return leading.drop(minor, errors="ignore")

    @property
    def terms(self) -> list[tuple[Any, pd.Series]]:
        """The name and the row of each factor, and then of each pair."""
        return [*self.effects.iterrows(), *self.pairs.iterrows()]

    @property
    def basis(self) -> list[str]:
        """Sentences on what the figures mean: the horizon, and what is held equal."""
        design, lines = self.design, []
        if self.kind == "binary":
            span = self.wording.within or " in their life"
            lines.append(f"{percent(design['mean_outcome'])} of loans default{span}.")
        if self.wording.horizon:
            covered = "an unknown share of"
            if np.isfinite(share := design["lifetime_share"]):
                covered = f"{percent(share, 0)} of the oldest loans'"
            lines.append(
                "Every rate, effect and probability is for that horizon, which covers "
                f"{covered} lifetime default."
            )
        held = ["vintage and loan age"] if design["date"] else []
        held += self.options.beyond
        if held and self.options.method == "conditional":
            lines.append(f"Held equal: {', '.join(held)}.")
        if design["weight"]:
            lines.append(f"Rows count by their sampling weight, {design['weight']!r}.")
        if (others := design["without_doubtful"]) is not None:
            listed = ", ".join(others) or "none"
            lines.append(f"Without the doubtful columns, the factors are: {listed}.")
        return lines

    def score(self, loans: pd.DataFrame) -> pd.DataFrame:
        """Score new loans with the model that was tested: see `Scorer.score`."""
        return self.scorer.score(loans)

    def to_dict(self) -> dict[str, Any]:
        """The contents of findings.json."""
        holdout: dict[str, Any] = {}
        for measure, row in self.performance.loc[models.KEY_FACTORS].iterrows():
            holdout[str(measure)] = row["value"]
            holdout[f"{measure}_interval"] = [row["low"], row["high"]]
        counts = self.rows["rows"].to_dict()
        rows = {key: counts.pop(key) for key in ("read", "used", "selection", "test")}
        tables = (
            *("effects", "pairs", "bins", "points", "coefficients", "performance"),
            *("curve", "calibration", "vintages", "candidates", "method_tables"),
        )
        return _plain(
            {
                "format": FINDINGS_FORMAT,
                "factors": list(self.effects.index),
                "set_aside": self.set_aside,
                "rows": rows | {"excluded": counts},
                "holdout": holdout,
                "cautions": self.cautions,
                "notes": self.notes,
                "kind": self.kind,
                "classes": self.classes,
                "options": asdict(self.options),
                "design": self.design,
                **{name: getattr(self, name) for name in tables},
                "decisions": self.decisions,
                "provenance": self.provenance,
            }
        )

    def to_json(self) -> str:
        """`to_dict` as strict JSON, in which a figure that does not exist is null."""
        return json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"

    def __repr__(self) -> str:
        say = self.wording
        lines = [f"Key factors of {self.options.target}, {self.order}:"]
        if not self.factors:
            lines = ["No key factors: no column was found to predict the target."]
        for place, (name, effect) in enumerate(self.terms, 1):
            label = f"{place}." if place <= len(self.factors) else "+"
            lines.append(f"{label:>4} {name}: {say.direction(name, effect)}")
            warnings = [f"{warning}." for warning in say.warnings(effect)]
            lines.append(" ".join(["    ", say.size(effect), *warnings]))
        if self.factors and self.kind == "binary":
            lines.append("Effects are in percentage points, other factors held equal.")
        if self.basis:
            lines.append(" ".join(self.basis))
        lines.append(
            f"{MEASURE_NAMES[self.measure]} on {self.rows['rows']['test']:,} test rows "
            "(95% interval):"
        )
        for model, row in self.headline.iloc[0 if self.factors else 1 :].iterrows():
            value, low, high = map(number, row[["value", "low", "high"]])
            lines.append(f"     {value} ({low} to {high})  {model}")
        if names := list(self.set_aside):
            more = f" and {len(names) - 6} more" if len(names) > 6 else ""
            lines.append(f"Set aside: {', '.join(names[:6])}{more}")
        lines += [f"Caution: {caution}" for caution in self.cautions]
        wrapper = TextWrapper(
            76, "", " " * 5, break_long_words=False, break_on_hyphens=False
        )
        return "\n".join(wrapper.fill(printable(line)) for line in lines)


def _plain(value: Any) -> Any:
    """Lists, dicts and rounded numbers, with None for NaN."""
    if isinstance(value, pd.DataFrame):
        named = any(value.index.names)
        return _plain(value.reset_index(drop=not named).to_dict("records"))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.8g}") if np.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value
