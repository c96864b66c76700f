"""What nbval cannot see: that each chapter is listed, executed and complete."""

import ast
import re
from decimal import Decimal
from pkgutil import resolve_name
from types import ModuleType

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tests import quoted
from tools.chapters import CHAPTERS, ROOT, read, tags

LINK = re.compile(r"\]\(([^)#:]+\.(?:ipynb|md))#?([^)]*)\)")


def on(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


after_the_tour = on(CHAPTERS[1:])
components = on([path for path in CHAPTERS if 2 <= int(path.stem[:2]) <= 12])


@pytest.fixture(params=CHAPTERS, ids=lambda path: path.stem)
def path(request):
    return request.param


def cells(path, kind):
    return [cell for cell in read(path).cells if cell.cell_type == kind]


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


def exercises(path):
    return [part for part in quoted.parts(path) if re.match(r"Exercise \d", part.title)]


def unbacked(path):
    return {
        section.title or "The opening": quoted.in_words(figures)
        for section, allowed in quoted.allowed(quoted.sections(path))
        if (figures := quoted.results(section.prose) - allowed)
    }


def test_is_in_the_table_of_contents(path):
    assert f"file: notebooks/{path.stem}\n" in (ROOT / "_toc.yml").read_text("utf-8")


def test_was_executed_once_from_top_to_bottom(path):
    counts = [cell.execution_count for cell in cells(path, "code")]
    assert counts == list(range(1, len(counts) + 1))


def test_no_cell_escapes_nbval(path):
    for cell in cells(path, "code"):
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source)
        escapes = "nbval|skip-execution|raises-exception"
        assert not re.search(escapes, " ".join(tags(cell)))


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


def test_figures_in_the_prose_come_from_a_cell_of_their_section(path):
    missing = unbacked(path)
    assert not missing, f"Print or assert these, as quoted: {missing}"


def test_an_invented_percentage_would_seldom_pass(path):
    invented = {(Decimal(whole), "%") for whole in range(1, 100)}
    allowed = [figures for _, figures in quoted.allowed(quoted.sections(path))]
    passing = sum(len(invented & figures) for figures in allowed) / len(allowed)
    assert passing < 15


@pytest.mark.parametrize(
    ("prose", "printed", "passes"),
    [
        ("It is 15%.", "15%", True),
        ("It is 15%.", "0.15", True),
        ("It is 15%.", "15 loans", False),
        ("It is 15%.", "0.151", False),
        ("It is 0.99.", "0.987", False),
        ("It wins 22 of 40.", "21 of 40", False),
        ("There are 9,857.", "9857", True),
        ("It is 15%.\n\n## Another", "15%", False),
    ],
)
def test_a_figure_needs_its_unit_precision_and_section(
    prose, printed, passes, tmp_path
):
    cell = new_code_cell(outputs=[new_output("stream", text=printed)])
    chapter = new_notebook(cells=[new_markdown_cell(f"## One\n\n{prose}"), cell])
    nbformat.write(chapter, tmp_path / "chapter.ipynb")
    assert (not unbacked(tmp_path / "chapter.ipynb")) == passes


def test_checks_on_the_prose_do_not_stop_a_reader(path):
    for cell in cells(path, "code"):
        if {"check", "solution"} & set(tags(cell)):
            for statement in ast.parse(cell.source).body:
                code = ast.unparse(statement)
                if not code.startswith(("with quoted_results():", "def ")):
                    assert "assert " not in code, "Put it under quoted_results()"


@after_the_tour
def test_has_three_figures_and_five_solved_exercises(path):
    assert sum("image/png" in str(output) for output in outputs(path)) >= 3
    assert len(exercises(path)) >= 5
    for exercise in exercises(path):
        assert any("solution" in tags(cell) for cell in exercise.cells), exercise.title


@after_the_tour
def test_ends_with_take_aways_further_reading_and_exercises(path):
    *_, take_aways, reading, last = (s for s in quoted.sections(path) if s.level == 2)
    titles = [take_aways.title, reading.title, last.title]
    assert titles == ["Take-aways", "Further reading", "Exercises"]
    assert reading.prose.count("](") >= 2


def test_every_solution_in_code_shows_its_result(path):
    for cell in cells(path, "code"):
        assert cell.outputs or "solution" not in tags(cell), cell.source


@components
def test_a_component_has_both_kinds_of_markable_exercise(path):
    kinds = {exercise.title.split()[-1] for exercise in exercises(path)}
    assert {"(implement)", "(calculate)"} <= kinds


def test_a_markable_exercise_has_a_check_a_scaffold_and_a_solution(path):
    for exercise in exercises(path):
        code = [cell for cell in exercise.cells if cell.cell_type == "code"]
        tagged = {tag: cell.source for cell in reversed(code) for tag in tags(cell)}
        _, number, *kind = exercise.title.split()
        if kind == ["(implement)"]:
            assert "<summary>Hint" in exercise.prose, exercise.title
        elif kind == ["(calculate)"]:
            assert tagged["variant"].startswith("seed = 0"), exercise.title
        else:
            continue
        check = f"check_{number.replace('.', '_')}("
        assert f"def {check}" in tagged["exercise-check"]
        assert tagged["scaffold"].splitlines()[-1].startswith(f"# {check}")
        assert re.search(f"^{re.escape(check)}", tagged["solution"], re.M)


@after_the_tour
def test_a_chapter_after_the_tour_links_to_its_source(path):
    prose = quoted.landing(path, "").prose
    sources = re.findall(r"\]\((\.\./p2plib/[^)#]*)", prose)
    assert sources
    assert [source for source in sources if not (path.parent / source).exists()] == []


def test_each_equation_that_the_source_cites_is_in_the_book():
    source = "".join(p.read_text("utf-8") for p in (ROOT / "p2plib").rglob("*.py"))
    book = "".join(path.read_text("utf-8") for path in CHAPTERS)
    cited = set(re.findall(r" \(([1-9]\d?\.\d\d?)\)", source))
    assert cited
    assert cited - set(re.findall(r"tag\{(.+?)\}", book)) == set()


def names_from_the_package(path):
    """What a chapter imports, or reaches through a module that it imports."""
    sources = [c.source for c in cells(path, "code") if "install" not in tags(c)]
    code = "\n".join(sources)
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("p2plib"):
            for alias in node.names:
                name = f"{node.module}.{alias.name}"
                if isinstance(resolve_name(name), ModuleType):
                    used = rf"(?<![\w.]){alias.asname or alias.name}\.(\w+)"
                    yield from (f"{name}.{part}" for part in re.findall(used, code))
                else:
                    yield name
    yield from re.findall(r"(?<!from )\bp2plib(?:\.\w+)+(?=\()", code)


def test_the_api_page_has_every_name_that_the_chapters_import():
    page = (ROOT / "book/api.md").read_text("utf-8")
    entries = re.findall(r"\.\. auto\w+:: (\S+)", page)
    documented = {id(resolve_name(entry)) for entry in entries}

    def is_on_the_page(name):
        value = resolve_name(name)
        if callable(value):
            return id(value) in documented
        return re.search(rf"\b{name.split('.')[-1]}\b", page)

    names = {name for path in CHAPTERS for name in names_from_the_package(path)}
    missing = sorted(name for name in names if not is_on_the_page(name))
    assert names
    assert not missing, f"Add to book/api.md: {missing}"


def where_the_links_land(line, page):
    sections = [quoted.landing(page.parent / to, at) for to, at in LINK.findall(line)]
    return quoted.Section(cells=[cell for part in sections for cell in part.cells])


def shown(section):
    prose = section.prose
    return quoted.figures(prose) | quoted.spelt_out(prose) | section.printed


def test_each_figure_of_a_verdict_stands_where_its_link_lands():
    page = ROOT / "book/verdicts.md"
    lines = page.read_text("utf-8").splitlines()
    rows = [line for line in lines if line.startswith("|") and LINK.search(line)]
    missing = {}
    for row in rows:
        claim, findings = row.strip("| ").split(" | ", 1)
        section = where_the_links_land(row, page)
        lacking = quoted.in_words(quoted.quoted(findings) - shown(section))
        lacking += quoted.lists(findings) - quoted.lists(section.prose)
        if lacking:
            missing[claim] = lacking
    assert rows
    assert not missing, f"The linked sections lack these: {missing}"


@pytest.mark.parametrize("page", ["README.md", "book/intro.md"])
def test_headline_figures_stand_where_their_links_land(page):
    page = ROOT / page
    lines = page.read_text("utf-8").splitlines()
    claims = [line for line in lines if line.startswith(("|", "- "))]
    assert any(map(quoted.results, claims))
    for claim in claims:
        assert quoted.results(claim) <= shown(where_the_links_land(claim, page)), claim
