"""Write the chapters without their solutions, to `_build/student`."""

import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode

OUT = Path("_build/student")


def without_solutions(chapter: NotebookNode) -> NotebookNode:
    """The chapter, with an empty cell where each solution stood."""
    cells = []
    for cell in chapter.cells:
        if "solution" not in cell.metadata.get("tags", []):
            cells.append(cell)
        elif cells[-1].source:
            cells.append(nbformat.v4.new_code_cell())
    return nbformat.v4.new_notebook(cells=cells, metadata=chapter.metadata)


if __name__ == "__main__":
    # The chapters link to the reference pages, so those go with them.
    for folder in ("book", "data"):
        tables = shutil.ignore_patterns("*.gz", "_*")
        shutil.copytree(folder, OUT / folder, ignore=tables, dirs_exist_ok=True)
    (OUT / "notebooks").mkdir(exist_ok=True)
    for path in sorted(Path("notebooks").glob("*.ipynb")):
        nbformat.write(without_solutions(nbformat.read(path, 4)), OUT / path)
        print(OUT / path)
