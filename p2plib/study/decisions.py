"""Say what became of every column."""

import pandas as pd

from p2plib.stages import Choice, Stages
from p2plib.study.book import LoanBook
from p2plib.study.candidates import Candidates
from p2plib.study.options import Options

ORDER = (
    *("factor", "control", "stand-in", "not chosen", "set aside", "excluded"),
    *("date", "group", "weight", "target"),
)


def decide_columns(
    book: LoanBook, options: Options, choice: Choice, candidates: Candidates
) -> pd.DataFrame:
    """A decision and a reason for each column, factors first."""
    audit = candidates.audit
    columns = [*book.table.columns, *candidates.fields]
    rows = {name: ("not chosen", _why_not(name, options, choice)) for name in columns}
    for factor, names in reversed(choice.stand_ins.items()):
        rows |= dict.fromkeys(names, ("stand-in", f"Says much the same as {factor!r}."))
    rows |= {name: ("set aside", reason) for name, reason in audit.set_aside.items()}
    rows |= dict.fromkeys(options.exclude, ("excluded", "You excluded it."))
    rows |= book.described
    rows |= dict.fromkeys(options.beyond, ("control", "You asked to hold it equal."))
    rows[options.target] = ("target", "The outcome to predict.")
    for name in choice.factors:
        del rows[name]
        rows[name] = ("factor", _why(name, options, choice.stages))
    for field, levels in candidates.fields.items():
        rows |= dict.fromkeys(levels, (rows[field][0], f"It is a level of {field!r}."))
    table = pd.DataFrame(list(rows.values()), list(rows), ["decision", "reason"])
    table["note"] = [audit.notes.get(name, "") for name in rows]
    if choice.scores:
        table["score"] = pd.Series(choice.scores)
    table = table.sort_values(
        "decision", key=lambda decisions: decisions.map(ORDER.index), kind="stable"
    )
    return table.rename_axis("column")


def _why(name: str, options: Options, stages: Stages | None) -> str:
    if name in options.keep:
        return "You kept it."
    if stages and name not in stages.screened:
        return "You offered it as a prior, and the judge took it."
    return "The method chose it."


def _why_not(name: str, options: Options, choice: Choice) -> str:
    if name in options.priors:
        return "You offered it as a prior, but it adds too little."
    if options.method == "xia2019" and choice.stages:
        if name in choice.stages.preliminary:
            return "The swarm found it, but it failed the probit screen."
        return "The swarm did not pick it."
    if options.method == "cui2016":
        return "Other columns score higher."
    if not choice.factors:
        return "The selection rows do not show clearly that it predicts."
    if options.k is not None:
        return "Other columns add more."
    return "It adds too little to the factors."


def judged_candidates(stages: Stages | None) -> pd.DataFrame:
    """The sets that the judge compared, if it had more than one."""
    rows = []
    if stages and len(stages.candidates) > 1:
        for names, score in zip(stages.candidates, stages.scores):
            added = [name for name in names if name not in stages.screened]
            rows.append((added, float(score), names == stages.winner))
    return pd.DataFrame(rows, columns=["priors", "score", "won"])
