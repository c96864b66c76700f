"""Find the key risk factors in peer-to-peer lending data.

The methods, which a student reads beside their chapters:

    graph        2 to 4    Cui's random walks, kernel and target graph
    fractal      5         multifractal dimension
    swarm        6 to 8    glowworm swarms
    probit       9         the probit screen
    elm          10        extreme learning machines
    alignment    11        the repair of Cui's kernel
    conditional  12        conditional selection
    xia, stages  19        Xia's pipeline, assembled
    comparators  18 to 21  the papers' rivals

The study, which an analyst runs on a lender's file, in the order of its steps:

    reading      15         a file becomes a typed table
    loans        16         each loan's outcome, age, borrower and weight
    audit        14         which columns cannot be factors
    validation   1, 15, 17  the split, the scorecard and its measures
    study        15         those steps in order, and their findings
    report, cli  15         the page and the command

Both parts share the loose modules, which turn columns into numbers (`columns`,
`binning`, `codes`, `encode`), draw rows (`sampling`) and draw figures (`figures`).
"""

from importlib import import_module
from typing import Any

from p2plib.lazy import submodule

# Names load on first use, so that `p2plib --help` does not wait for scikit-learn.
_HOMES = {
    "read_loans": "reading",
    "find_key_factors": "report.api",
    "load_scorecard": "validation.scoring",
    "KeyFactorSelector": "conditional.selector",
    "GraphSelector": "alignment.selector",
    "FractalSelector": "fractal.selector",
    "ELMClassifier": "elm",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"p2plib.{_HOMES[name]}"), name)
    return submodule("p2plib", name)


def __dir__() -> list[str]:
    from pkgutil import iter_modules

    modules = [module.name for module in iter_modules(__path__)]
    return [*_HOMES, *(name for name in modules if name != "__main__")]
