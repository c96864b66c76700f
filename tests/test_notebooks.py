"""What nbval cannot see: that each chapter is listed, executed and complete."""

import re
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted((ROOT / "notebooks").glob("*.ipynb"))
NOT_A_RESULT = re.compile(
    r"\$\$.*?\$\$|\$.*?\$|`.*?`|\]\(.*?\)|\(\d+\.\d+\)"
    r"|(?:Exercise|[Ss]ection|Python) \d+\.\d+",
    re.S,
)
RESULT = re.compile(r"\d[\d,]*\.\d+|\d{1,3}(?:,\d{3})+|\d+(?=%)")
NUMBER = re.compile(r"\d+(?:[,_]\d{3})*(?:\.\d+)?")


@pytest.fixture(params=CHAPTERS, ids=lambda path: path.stem)
def path(request):
    return request.param


def cells(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


def numbers(pattern, text):
    return {float(re.sub("[,_]", "", number)) for number in pattern.findall(text)}


def unbacked(prose, paths):
    """The figures in `prose` that no cell, output or page among `paths` shows."""
    evidence = []
    for path in paths:
        if path.suffix == ".md":
            evidence += [path.read_text("utf-8")]
            continue
        evidence += [cell.source for cell in cells(path, "code")]
        for output in outputs(path):
            evidence += [output.get("text", "")]
            evidence += [output.get("data", {}).get("text/plain", "")]
    shown = numbers(NUMBER, " ".join(evidence))
    shown |= {round(100 * number, 8) for number in shown}
    return numbers(RESULT, NOT_A_RESULT.sub(" ", prose)) - shown


def test_is_in_the_table_of_contents(path):
    assert f"file: notebooks/{path.stem}\n" in (ROOT / "_toc.yml").read_text()


def test_was_executed_once_from_top_to_bottom(path):
    counts = [cell.execution_count for cell in cells(path, "code")]
    assert counts == list(range(1, len(counts) + 1))


def test_no_cell_escapes_nbval(path):
    for cell in cells(path, "code"):
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source)
        tags = " ".join(cell.metadata.get("tags", []))
        assert not re.search("nbval|skip-execution|raises-exception", tags)


def test_shows_no_warning_or_truncated_table(path):
    for output in outputs(path):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        assert "..." not in output.get("data", {}).get("text/plain", "")


def test_every_figure_has_its_own_alt_text(path):
    for cell in cells(path, "code"):
        figures = [out for out in cell.outputs if "image/png" in out.get("data", {})]
        if figures:
            assert len(figures) == 1
            assert len(cell.metadata["mystnb"]["image"]["alt"]) > 30


def test_figures_in_the_prose_come_from_a_cell(path):
    prose = "\n".join(cell.source for cell in cells(path, "markdown"))
    assert unbacked(prose, [path]) == set()


@pytest.mark.parametrize("path", CHAPTERS[1:], ids=lambda path: path.stem)
def test_has_three_figures_and_three_solved_exercises(path):
    assert sum("image/png" in str(output) for output in outputs(path)) >= 3
    outline = ""
    for cell in nbformat.read(path, 4).cells:
        outline += "E" * cell.source.count("### Exercise")
        outline += "s" * ("solution" in cell.metadata.get("tags", []))
    assert re.fullmatch("(Es+){3,}", outline)


@pytest.mark.parametrize("page", ["README.md", "book/intro.md", "book/verdicts.md"])
def test_figures_on_other_pages_come_from_the_page_that_they_link_to(page):
    page = ROOT / page
    checked = 0
    for line in page.read_text("utf-8").splitlines():
        if line.startswith(("|", "- ")):
            links = re.findall(r"\]\(([^)#]+\.(?:ipynb|md))", line)
            assert unbacked(line, [page.parent / link for link in links]) == set(), line
            checked += bool(RESULT.search(line))
    assert checked
