"""Rewrite the measured blocks of the book's pages: all, or those that are named.

The block between `<!-- measured: NAME -->` and `<!-- end -->` is whatever
`run()` returns in the module `tests.benchmarks.NAME`.
"""

import os
import re
import sys
from importlib import import_module
from pathlib import Path

BLOCK = r"(<!-- measured: ({}) -->\n).*?(<!-- end -->)"
FOLDERS = {
    "platforms": "P2PLIB_OUTSIDE_DATA",
    "selection_elsewhere": "P2PLIB_PACKAGED_DATA",
}

for page in sorted(Path("book").glob("*.md")):
    for _, name, _ in re.findall(BLOCK.format(r"\w+"), page.read_text("utf-8"), re.S):
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        if name in FOLDERS and not os.environ.get(FOLDERS[name]):
            print(f"Skipped {name}, which needs a folder in {FOLDERS[name]}.")
            continue
        measured = import_module(f"tests.benchmarks.{name}").run()
        print(f"\n{name}\n\n{measured}", flush=True)
        text = page.read_text("utf-8")
        block = re.search(BLOCK.format(name), text, re.S)
        before, after = text[: block.end(1)], text[block.start(3) :]
        page.write_text(f"{before}\n{measured}\n\n{after}", "utf-8")
