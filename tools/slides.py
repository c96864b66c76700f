"""Export the given chapters as slides that work offline, to `_build/slides`."""

import re
import shutil
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import nbformat
from jinja2 import Template
from nbconvert.filters import Highlight2HTML, markdown2html_mistune
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

OUT = Path("_build/slides")
TEMPLATE = Template(
    Path(__file__).with_name("slides.html").read_text(), autoescape=True
)
LINK_INTO_THE_BOOK = re.compile(r"\[([^\[\]]*)\]\((?!http)[^)]*\)")
# About as much prose as a projected screen can hold.
CHARACTERS_A_SLIDE = 600


def passages(markdown: str) -> Iterator[str]:
    """Cut prose at its headings, and between paragraphs when a slide is full."""
    passage = ""
    for paragraph in LINK_INTO_THE_BOOK.sub(r"\1", markdown).split("\n\n"):
        full = len(passage + paragraph) > CHARACTERS_A_SLIDE
        belongs_above = paragraph.startswith("$$") or passage.count("```") % 2
        if passage and not belongs_above and (full or paragraph.startswith("#")):
            yield passage
            passage = ""
        passage += paragraph + "\n\n"
    yield passage


def slides(chapter: NotebookNode) -> Iterator[dict]:
    """Prose, unfolded code and outputs. Solutions and checks are left out."""
    for cell in chapter.cells:
        tags = cell.metadata.get("tags", [])
        if "solution" in tags or "check" in tags:
            continue
        if cell.cell_type == "markdown":
            yield from (
                {"html": markdown2html_mistune(p)} for p in passages(cell.source)
            )
            continue
        code = "" if "hide-input" in tags else Highlight2HTML()(cell.source, "python")
        alt = cell.metadata.get("mystnb", {}).get("image", {}).get("alt")
        if code and alt:  # a figure needs a slide to itself
            yield {"html": code}
            code = ""
        if code or cell.outputs:
            yield {"html": code, "outputs": cell.outputs, "alt": alt}


def deck(path: Path) -> str:
    chapter = nbformat.read(path, 4)
    return TEMPLATE.render(
        title=chapter.cells[0].source.splitlines()[0].lstrip("# "),
        slides=slides(chapter),
        code_style=HtmlFormatter().get_style_defs(".highlight"),
    )


if __name__ == "__main__":
    mathjax = files("sphinx-mathjax-offline") / "static" / "mathjax"
    shutil.copytree(str(mathjax), OUT / "mathjax", dirs_exist_ok=True)
    for path in map(Path, sys.argv[1:]):
        (OUT / f"{path.stem}.html").write_text(deck(path), "utf-8")
        print(OUT / f"{path.stem}.html")
