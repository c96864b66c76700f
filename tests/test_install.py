"""Install the package as a user would, far from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_command_and_a_copied_chapter_run(source, tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, p2plib, jupyter = (
        tmp_path / "env/bin" / n for n in ["pip", "p2plib", "jupyter"]
    )
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(pip, "wheel", "--no-deps", package, cwd=tmp_path)
        (package,) = tmp_path.glob("p2plib-*.whl")
    run(pip, "install", package, cwd=tmp_path)
    installed = run(pip, "list", cwd=tmp_path).lower()
    assert "jupyter" not in installed
    assert "ipython" not in installed

    run(p2plib, "select", "--out", "out", cwd=tmp_path)
    findings = json.loads((tmp_path / "out/findings.json").read_text("utf-8"))
    assert findings["rows"]["read"] == 227_214
    assert "total_pymnt" in findings["set_aside"]

    run(pip, "install", "nbclient", "ipykernel", cwd=tmp_path)
    chapter = shutil.copy(ROOT / "notebooks/05_multifractal.ipynb", tmp_path)
    run(jupyter, "execute", chapter, cwd=tmp_path)
