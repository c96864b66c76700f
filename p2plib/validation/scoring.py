"""Score new loans, with a scorecard that can be saved as JSON and read back."""

import json
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from p2plib.columns import as_frame, to_numbers
from p2plib.errors import InputError
from p2plib.loans.categories import Fields, from_one_hot
from p2plib.names import respelt
from p2plib.reading import typed_table
from p2plib.validation.pairs import PairColumn, with_pairs
from p2plib.validation.profile import divergence_parts
from p2plib.validation.scorecard import Scorecard, to_prediction
from p2plib.validation.terms import NumberTerm, TextTerm
from p2plib.validation.units import as_in_the_study, out_of_range

SCORECARD_FORMAT = 1
# The usual scale (17.2): 600 points at odds of 50 to 1, and 20 more to double them.
POINTS_PER_LOG_ODDS = 20 / np.log(2)
POINTS_AT_EVEN_ODDS = 600 - POINTS_PER_LOG_ODDS * np.log(50)


@dataclass(frozen=True)
class Scorer:
    """A study's scorecard, with all that it takes to read new loans as it read its own.

    Attributes
    ----------
    horizon_months : int or None
        The probabilities are of default within this many months, or else ever.
    spelling : dict
        The `decimal`, `date_order` and `missing` with which the study's file was read.

    Examples
    --------
    >>> from p2plib import datasets, find_key_factors
    >>> loans = datasets.simulate_loans(2000).table
    >>> scorer = find_key_factors(loans, "default", k=1, n_resamples=0).scorer
    >>> scorer.columns, list(scorer.score(loans))[:4]
    (['interest_rate'], ['default_probability', 'fallbacks', 'out_of_range', 'points'])
    """

    model: Scorecard
    target: str
    classes: list[str]
    horizon_months: int | None
    spelling: dict[str, Any]
    fields: Fields
    pairs: list[PairColumn]

    @property
    def columns(self) -> list[str]:
        """The columns that new loans must have."""
        made = [pair.name for pair in self.pairs]
        names = [name for name in self.model.terms if name not in made]
        return [column for name in names for column in self.fields.get(name, [name])]

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `read_loans` that read a file as the study did."""
        terms = self.model.terms
        text = [name for name in self.columns if isinstance(terms.get(name), TextTerm)]
        return self.spelling | {"text": text}

    def score(self, loans: Any) -> pd.DataFrame:
        """Score each loan. A column that is plainly in another unit is refused.

        Returns
        -------
        DataFrame
            `default_probability`; `fallbacks`, the count of values that the study
            never saw and that get the average loan's points; `out_of_range`, the
            count of numbers beyond the study's, which get those of the nearest end;
            `points`; and `reason_1` to `reason_3`, the factors that cost most points.
            Other targets get `prediction` or each class's probability, and the counts.
        """
        loans = as_frame(loans)
        table, model = self._inputs(loans), self.model
        names = {
            "binary": ["default_probability"],
            "multiclass": [f"probability_{name}" for name in self.classes],
            "continuous": ["prediction"],
        }
        total = model.total(table)
        predictions = to_prediction(total, model.kind)
        scores = pd.DataFrame(predictions, columns=names[model.kind])
        terms = model.terms.items()
        scores["fallbacks"] = sum(term.unseen(table[name]) for name, term in terms)
        scores["out_of_range"] = sum(
            out_of_range(term, to_numbers(table[name]))
            for name, term in terms
            if isinstance(term, NumberTerm)
        )
        if model.kind == "binary":
            scores["points"] = POINTS_AT_EVEN_ODDS - POINTS_PER_LOG_ODDS * total[:, 0]
            scores = scores.join(self._reasons(table))
        return scores.set_axis(loans.index)

    def _reasons(self, table: pd.DataFrame) -> pd.DataFrame:
        """The three terms that most raise each loan's risk above the average."""
        names = np.array([*self.model.terms, "", "", ""], dtype=object)
        costs = np.zeros((len(table), len(names)))
        for place, name in enumerate(self.model.terms):
            costs[:, place] = self.model.points(name, table)[:, 0].round(9)
        worst = np.argsort(-costs, axis=1, kind="stable")[:, :3]
        reasons = np.where(np.take_along_axis(costs, worst, 1) > 0, names[worst], "")
        return pd.DataFrame(reasons, columns=["reason_1", "reason_2", "reason_3"])

    def drift(self, loans: Any) -> pd.Series:
        """Each factor's population stability index (PSI) against the study's loans."""
        table, drifts = self._inputs(as_frame(loans)), {}
        for name, term in self.model.terms.items():
            before = self.model.shares[name]
            after = np.bincount(term.places(table[name]), minlength=len(before))
            # Both sides get the same size, and so the same allowance for empty bins.
            drifts[name] = divergence_parts(after, before * len(table)).sum()
        return pd.Series(drifts, name="psi", dtype=float)

    @property
    def points(self) -> pd.DataFrame:
        """The points table. Between two listed numbers, the points are interpolated.

        For good and bad loans more points are safer. Other targets are in their own
        units, or for a rating in each class's log-odds.
        """
        model, binary = self.model, self.model.kind == "binary"
        scale = -POINTS_PER_LOG_ODDS if binary else 1
        base = binary * POINTS_AT_EVEN_ODDS + scale * model.intercept
        rows = [("(base)", "every loan", 1.0, *base)]
        for name, term in model.terms.items():
            lines = zip(term.labels, model.shares[name], scale * model.tables[name])
            rows += [(name, at, share, *points) for at, share, points in lines if share]
        names = [f"points_{name}" for name in self.classes] or ["points"]
        return pd.DataFrame(rows, columns=["factor", "value", "share", *names])

    def _inputs(self, loans: pd.DataFrame) -> pd.DataFrame:
        """The model's columns, typed as they were in the study, and checked."""
        table = loans.set_axis([str(name) for name in loans.columns], axis=1)
        others = table.columns.difference(self.columns)
        lacking = [name for name in self.columns if name not in table.columns]
        table = table.rename(columns=dict(zip(respelt(lacking, others), lacking)))
        if absent := [name for name in self.columns if name not in table.columns]:
            raise InputError(
                f"The loans to score lack {', '.join(map(repr, absent))}. "
                "Give a column for every factor, under the name it had in the study."
            )
        table = table[self.columns].reset_index(drop=True)
        table = typed_table(table, convert=self.columns, **self.reading)
        for name, term in self.model.terms.items():
            if name in self.fields:
                table[name] = from_one_hot(table, self.fields[name])
            elif name in table and isinstance(term, NumberTerm):
                table[name] = as_in_the_study(term, table[name])
        return with_pairs(table, self.pairs)

    def to_json(self) -> str:
        """The contents of scorecard.json."""
        model = self.model
        terms = {
            name: {
                "type": "text" if isinstance(term, TextTerm) else "number",
                **asdict(term),
                "effects": model.tables[name].tolist(),
                "shares": model.shares[name].tolist(),
            }
            for name, term in model.terms.items()
        }
        record: dict[str, Any] = {"format": SCORECARD_FORMAT, "kind": model.kind}
        record |= {key: value for key, value in vars(self).items() if key != "model"}
        record |= {"intercept": model.intercept.tolist(), "terms": terms}
        return json.dumps(record, indent=1, allow_nan=False, default=asdict) + "\n"


def load_scorecard(path: str | PathLike[str]) -> Scorer:
    """Read the scorecard that a study saved.

    Parameters
    ----------
    path : str or Path
        A scorecard.json, or the folder that holds one.

    Examples
    --------
    >>> scorer = load_scorecard("p2plib-report")  # doctest: +SKIP
    >>> scorer.score(new_loans)["default_probability"]  # doctest: +SKIP
    """
    path = Path(path).expanduser()
    path = path / "scorecard.json" if path.is_dir() else path
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        if (found := record.pop("format")) != SCORECARD_FORMAT:
            raise ValueError(f"its format is {found!r}, which needs a newer p2plib")
        terms, tables, shares = {}, {}, {}
        for name, saved in record.pop("terms").items():
            tables[name] = np.array(saved.pop("effects"), dtype=float)
            shares[name] = np.array(saved.pop("shares"), dtype=float)
            term = {"text": TextTerm, "number": NumberTerm}[saved.pop("type")]
            terms[name] = term(**saved)
        intercept = np.array(record.pop("intercept"), dtype=float)
        model = Scorecard(terms, tables, shares, intercept, record.pop("kind"))
        pairs = [PairColumn(**pair) for pair in record.pop("pairs")]
        return Scorer(model, pairs=pairs, **record)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"Cannot read {str(path)!r} as a scorecard ({error}). Name the folder that "
            "'p2plib select' wrote, or its scorecard.json."
        ) from error
