"""Find the key risk factors in peer-to-peer lending data."""

from importlib import import_module
from typing import Any

# Names load on first use, so that `p2plib --help` does not wait for scikit-learn.
_HOMES = {
    "read_loans": "reading",
    "find_key_factors": "api",
    "KeyFactorSelector": "selectors.key_factor",
    "GraphSelector": "selectors.graph",
    "FractalSelector": "selectors.fractal",
    "ELMClassifier": "elm",
}
_MODULES = ("datasets", "elm", "fractal", "graph", "probit", "swarm")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"p2plib.{_HOMES[name]}"), name)
    if name in _MODULES:
        return import_module(f"p2plib.{name}")
    raise AttributeError(f"module 'p2plib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, *_MODULES]
