"""The shape of the package: one-way imports, and an example for each public name."""

import ast
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import p2plib

ROOT = Path(__file__).parents[1]
# A module may import only those before it.
ORDER = """
    lazy errors names columns binning codes encode sampling figures checks
    reading estimator
    graph alignment swarm fractal probit stages elm conditional xia comparators
    loans datasets audit validation study plots report cli __init__ __main__
""".split()  # noqa: SIM905
API = re.findall(r"auto\w+:: (\S+)", (ROOT / "book/api.md").read_text("utf-8"))


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield from re.findall(r"^p2plib\.(\w+)", prefix + alias.name)


def test_imports_point_backwards():
    for path in (ROOT / "p2plib").rglob("*.py"):
        part = path.relative_to(ROOT).parts[1].removesuffix(".py")
        allowed = ORDER[: ORDER.index(part) + 1]
        assert set(imported_parts(path)) - set(allowed) == set(), path


@pytest.mark.parametrize("name", API)
def test_a_public_name_has_an_example(name):
    assert ">>>" in pkgutil.resolve_name(name).__doc__


def test_the_reference_lists_every_top_level_name():
    assert {f"p2plib.{name}" for name in p2plib.__all__} <= set(API)


def test_the_command_starts_without_numpy():
    code = "import sys, p2plib.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
