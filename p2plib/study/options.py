"""What the user asked for, checked for contradictions before any work starts."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations

from p2plib.errors import InputError, require_columns, require_count

METHODS = {
    "conditional": "conditional selection, which asks what each column adds",
    "graph": "graph alignment, the repaired form of Cui et al. (2016)",
    "cui2016": "the graph score of Cui et al. (2016), as published",
    "xia2019": "the four stages of Xia et al. (2019), in our reading",
}


@dataclass(frozen=True)
class Options:
    """The options of a study, with every column and value named by text."""

    target: str
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    method: str = "conditional"
    k: int | None = None
    date: str | None = None
    default_date: str | None = None
    term: str | None = None
    as_of: str | None = None
    horizon: int | None = None
    group: str | None = None
    weight: str | None = None
    grade: str | None = None
    keep: tuple[str, ...] = ()
    priors: tuple[str, ...] = ()
    beyond: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    n_resamples: int = 20
    random_state: int = 0

    def check(self, columns: list[str]) -> None:
        """Refuse unknown columns, impossible numbers and options that disagree."""
        if self.method not in METHODS:
            raise InputError(
                f"There is no method {self.method!r}. Choose from {', '.join(METHODS)}."
            )
        for option, value in {"-k": self.k, "--horizon": self.horizon}.items():
            if value is not None:
                require_count(option, value)
        require_count("--resamples", self.n_resamples, least=0)
        require_count("--seed (random_state)", self.random_state, least=0)
        self._check_columns(columns)
        if self.k is not None and len(self.keep) > self.k:
            raise InputError(
                f"--keep names {len(self.keep)} columns, but -k allows {self.k}. "
                "Raise -k, or keep fewer."
            )
        if self.method == "xia2019" and self.k == len(self.keep):
            raise InputError("--keep leaves Xia's search no room within -k. Raise -k.")
        if self.priors and self.method not in ("conditional", "xia2019"):
            raise InputError(
                f"The method {self.method} has no judge to weigh --prior. Use --keep, "
                "or the method conditional or xia2019."
            )
        if self.beyond and self.method != "conditional":
            raise InputError(
                f"The method {self.method} cannot hold columns equal. Leave out "
                "--beyond, or use the method conditional."
            )

    def _check_columns(self, columns: list[str]) -> None:
        roles: dict[str, Sequence[str | None]] = {
            "--target": [self.target],
            "--date": [self.date],
            "--default-date": [self.default_date],
            "--group": [self.group],
            "--weight": [self.weight],
            "--keep": self.keep,
            "--prior": self.priors,
            "--beyond": self.beyond,
        }
        named = {role: {*names} - {None} for role, names in roles.items()}
        others = {self.grade, self.term, *self.exclude} - {None}
        require_columns(sorted(others.union(*named.values()), key=str), columns)
        never_candidates = {self.date, self.default_date, self.group}
        named["--exclude"] = {n for n in self.exclude if n not in never_candidates}
        for first, second in combinations(named, 2):
            for name in named[first] & named[second]:
                raise InputError(
                    f"Both {first} and {second} name {name!r}. "
                    "Give that column to one of them."
                )
        if self.grade == self.target:
            raise InputError("--grade names the target. Name another column.")

    def check_candidates(
        self, names: list[str], set_aside: dict[Hashable, str]
    ) -> None:
        """Refuse what cannot be done with the columns that the audit left."""
        for prior in self.priors:
            if prior in set_aside:
                raise InputError(
                    f"The audit set aside the prior {prior!r}: {set_aside[prior]} "
                    "Leave it out, or force it in with --keep."
                )
        if not names:
            reasons = [f" {name!r}: {why}" for name, why in set_aside.items()]
            raise InputError(
                f"No column is left to choose from.{''.join(reasons[:5])} Add columns "
                "that were known when the loans were issued, or use --keep."
            )
        if self.k is not None and self.k > len(names):
            raise InputError(
                f"-k asks for {self.k} factors, but the columns left to choose from "
                f"number {len(names)}. Ask for fewer."
            )

    def as_call(self) -> str:
        """The call of `find_key_factors` that asks for all this."""
        given = [
            f"{name}={list(value) if isinstance(value, tuple) else value!r}"
            for name, value in vars(self).items()
            if value != getattr(Options, name, None)
        ]
        return f"find_key_factors(table, {', '.join(given)})"
