"""Copy the first figure of the comparison chapter, for the README."""

import base64
from pathlib import Path

import nbformat

cells = nbformat.read("notebooks/13_comparison.ipynb", 4).cells
results = [out.get("data", {}) for cell in cells for out in cell.get("outputs", [])]
figure = next(result["image/png"] for result in results if "image/png" in result)
Path("book/comparison.png").write_bytes(base64.b64decode(figure))
