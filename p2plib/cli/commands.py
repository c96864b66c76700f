"""What each command does. Each writes its files, and returns what to print."""

import argparse
import hashlib
from pathlib import Path

import pandas as pd

import p2plib
from p2plib.datasets.bundled import COHORT, bundled_path
from p2plib.errors import InputError, quoted
from p2plib.loans.roles import named_as
from p2plib.report.saving import require_writable, write_whole
from p2plib.study.options import Options
from p2plib.study.terminal import printable, progress
from p2plib.study.wording import within_months


def select(asked: argparse.Namespace) -> str:
    names = ("report.html", "findings.json", "scorecard.json")
    outputs = [Path(asked.out, name).expanduser() for name in names]
    require_writable(outputs)
    lines, path = [], Path(asked.file or bundled_path(COHORT)).expanduser()
    if asked.file is None:
        lines.append(
            "No file was named, so these are Lending Club's loans of 2007 to 2011."
        )
    with progress() as show:
        show("Reading the file")
        # A slip in an excluded column is no reason to refuse the file.
        text = [*asked.text, *asked.exclude]
        table = p2plib.read_loans(path, **_reading(asked), text=text)
        if asked.target is None:
            asked.target = _default_target(list(table.columns))
            lines.append(f"The target is {asked.target!r}. Name another with --target.")
        options = {name: vars(asked)[name] for name in Options.__dataclass_fields__}
        findings = p2plib.find_key_factors(table, **options, n_jobs=asked.jobs)
        show("Writing the report")
        findings.provenance["command"] = asked.line
        if path.is_file():
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            findings.provenance.update(file=path.name, file_sha256=digest)
        texts = findings.page(), findings.to_json(), findings.scorer.to_json()
        write_whole(dict(zip(outputs, texts)))
    lines += findings.notes[:1]  # how the outcome was read
    written = printable(f"Wrote {', '.join(names)} in {asked.out}")
    return "\n".join([*map(printable, lines), "", repr(findings), "", written])


def score(asked: argparse.Namespace) -> str:
    out, path = Path(asked.out).expanduser(), Path(asked.file).expanduser()
    require_writable([out])
    if out.suffix.lower() != ".csv" or out.resolve() == path.resolve():
        raise InputError("Write the scores elsewhere: --out must name a new .csv file.")
    scorer = p2plib.load_scorecard(asked.study)
    reading = scorer.reading | _reading(asked)
    reading["missing"] = [*scorer.spelling["missing"], *asked.missing]
    loans = p2plib.read_loans(path, **reading, convert=scorer.columns)
    scores = scorer.score(loans)
    sheet = loans.rename(columns={name: f"{name} (given)" for name in scores})
    sheet = sheet.join(scores)
    write_whole({out: "\ufeff" + _as_spreadsheet(sheet)})  # Excel needs the mark

    lines = [f"Scored {len(scores):,} loan{'s' * (len(scores) != 1)}."]
    if "default_probability" in scores:
        within = within_months(scorer.horizon_months)
        mean = scores["default_probability"].mean()
        lines.append(f"The mean probability of default{within} is {mean:.1%}.")
    lines += [
        f"Values that the study never saw: {scores['fallbacks'].sum():,}. "
        f"Numbers outside its range: {scores['out_of_range'].sum():,}.",
        "Drift from the study's loans (PSI; in a large batch, over 0.25 is much):",
        *(f"  {psi:6.3f}  {name}" for name, psi in scorer.drift(loans).items()),
        f"Wrote {out}",
    ]
    return "\n".join(map(printable, lines))


def _reading(asked: argparse.Namespace) -> dict:
    options = ("encoding", "sheet", "decimal", "date_order", "missing")
    return {name: vars(asked)[name] for name in options if vars(asked)[name]}


def _default_target(names: list[str]) -> str:
    """The one column whose name says that it is the outcome."""
    found = named_as("status", names)
    if len(found) == 1:
        return found[0]
    shown = quoted(found or names, at_most=30)
    raise InputError(f"Name the outcome with --target COL. Choose from {shown}.")


def _as_spreadsheet(table: pd.DataFrame) -> str:
    """CSV in which an apostrophe stops any text from being taken for a formula."""

    def as_text(texts: pd.Series) -> pd.Series:
        texts = texts.astype("str").where(texts.notna())
        formula = texts.str.match(r"\s*[-+=@]|[\t\r]", na=False)
        is_number = pd.to_numeric(texts, errors="coerce").notna()
        return texts.mask(formula & ~is_number, "'" + texts)

    text = table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"])
    table = table.assign(**{name: as_text(text[name]) for name in text})
    header = as_text(table.columns.to_series()).tolist()
    return table.to_csv(index=False, header=header, lineterminator="\n")
