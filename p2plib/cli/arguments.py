"""The options of the two commands."""

import argparse
from collections.abc import Callable
from typing import Any, NoReturn

from p2plib.errors import InputError
from p2plib.study.options import METHODS, Options


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="p2plib",
        description="Find the key risk factors in peer-to-peer lending data.",
        epilog="Try 'p2plib select', which studies the bundled Lending Club loans.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    select = commands.add_parser(
        "select",
        help="find the key factors in a loan file, and write a report",
        description="Find the key factors in a loan file, test them on other loans, "
        "and write report.html, findings.json and scorecard.json. Options marked + "
        "can be repeated.",
    )
    select.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="a table of loans (default: Lending Club's loans of 2007 to 2011)",
    )
    _add_study_options(select)

    score = commands.add_parser(
        "score",
        help="score new loans with a study's scorecard",
        description="Give each loan its probability of default, its points and its "
        "main reasons, and print each factor's drift.",
    )
    score.add_argument("study", metavar="DIR", help="the folder that select wrote")
    score.add_argument("file", metavar="FILE", help="a table of new loans")
    _add_file_options(score, "the file (default: read as in the study)")
    add = _group(score, "the run")
    add("--out", "FILE", "default: %(default)s", default="scores.csv")
    return parser


def _group(command: argparse.ArgumentParser, title: str) -> Callable[..., None]:
    """A function that adds an option under a title. One marked + can be repeated."""
    group = command.add_argument_group(title)

    def add(flag: str, metavar: str | None, meaning: str, **settings: Any) -> None:
        if meaning.startswith("+"):
            settings |= {"action": "append", "default": []}
        group.add_argument(flag, metavar=metavar, help=meaning, **settings)

    return add


def _add_file_options(command: argparse.ArgumentParser, title: str) -> Callable:
    add = _group(command, title)
    add("--encoding", "NAME", "such as cp1252 or gb18030")
    add("--sheet", "NAME", "the sheet of a workbook")
    add("--decimal", "MARK", "the decimal mark: . or ,")
    add("--date-order", "FIRST", "what 01/02/2018 starts with: day or month")
    add("--missing", "VALUE", "+ a value that means missing")
    return add


def _add_study_options(select: argparse.ArgumentParser) -> None:
    add = _group(select, "the outcome")
    add("--target", "COL", "a status, flag, rating or quantity to predict")
    add("--bad", "VALUE", "+ a value that means a bad loan")
    add("--good", "VALUE", "+ a value that means a good loan")
    add("--horizon", "MONTHS", "count default within these months", type=int)

    add = _group(select, "the loans (default: found by name)")
    add("--date", "COL", "the issue date; also tests on the latest loans")
    add("--default-date", "COL", "when each bad loan defaulted")
    add("--term", "COL", "the term, in months")
    add("--as-of", "DATE", "the day of the export, such as 2012-07-31")
    add("--group", "COL", "the borrower")
    add("--weight", "COL", "sampling weights")
    add("--grade", "COL", "the platform's grade, as a baseline")

    add = _group(select, "the factors")
    add("-k", "N", "how many to choose (default: as needed)", type=int)
    add("--beyond", "COL", "+ hold a column equal, and never list it")
    add("--keep", "COL", "+ force a column in, even past the audit")
    add("--prior", "COL", "+ offer a column to the judge", dest="priors")
    add("--exclude", "COL", "+ leave a column out")
    methods = "default: %(default)s. The last two are as published, with their flaws"
    add("--method", None, methods, choices=METHODS)

    add = _add_file_options(select, "the file")
    add("--text", "COL", "+ read a column as text")

    add = _group(select, "the run")
    repeats = "repeats of the selection (default: %(default)s)"
    add("--resamples", "N", repeats, type=int, dest="n_resamples")
    add("--seed", "N", "default: %(default)s", type=int, dest="random_state")
    add("--jobs", "N", "processes, or -1 for every core", type=int)
    add("--out", "DIR", "default: %(default)s", default="p2plib-report")
    for name in ("method", "n_resamples", "random_state"):
        select.set_defaults(**{name: getattr(Options, name)})
