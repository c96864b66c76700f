"""Open every built page in Chromium with no network."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest

from p2plib.figures import slider
from tools.chapters import ROOT

pytestmark = pytest.mark.pages
BUILT = ROOT / "_build/html"
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
VIEWS = {"desktop, light": (1280, "light"), "phone, dark": (390, "dark")}
RAW_MARKUP = re.compile(
    r"\\[a-zA-Z]{2,}|\$\$|\$\w\$|```|:::|\{\w+\}`|\]\(|\*\*\w|\| ---"
)

PROSE = """() => {
  const article = document.querySelector('article').cloneNode(true);
  article.querySelectorAll('pre, code, script, style, mjx-container, .sig')
    .forEach(element => element.remove());
  return article.textContent;
}"""
# Wider than the screen, with nothing around it that scrolls.
CLIPPED = """() =>
  [...document.querySelectorAll('article :is(table, img, mjx-math, pre)')]
  .filter(element => {
    if (element.getBoundingClientRect().right <= innerWidth) return false;
    for (let box = element; box.tagName != 'ARTICLE'; box = box.parentElement)
      if (['auto', 'scroll'].includes(getComputedStyle(box).overflowX)
          && box.getBoundingClientRect().right <= innerWidth) return false;
    return true;
  }).map(element => element.outerHTML.slice(0, 80))"""
HIDDEN_STARTS = """() => [...document.querySelectorAll('article div.math')]
  .filter(equation => [...equation.querySelectorAll('mjx-c')].some(symbol =>
    symbol.getBoundingClientRect().width
    && symbol.getBoundingClientRect().left < equation.getBoundingClientRect().left - 3))
  .map(equation => equation.id || equation.textContent)"""
SCROLLS = """selector => [...document.querySelectorAll(selector)]
  .filter(box => box.clientWidth && box.scrollWidth > box.clientWidth + 2)
  .filter(box => ['auto', 'scroll'].includes(getComputedStyle(box).overflowX))
  .map(box => box.textContent.trim().slice(0, 80))"""
OFF_THE_PAPER = """() =>
  [...document.querySelectorAll('article :is(table, img, mjx-math, pre, pre span)')]
  .filter(element => element.getBoundingClientRect().right > innerWidth + 1)
  .map(element => element.textContent.slice(0, 80))"""
BAD_IMAGES = """() => [...document.querySelectorAll('article img')]
  .filter(image => !image.naturalWidth || !image.alt.includes(' '))
  .map(image => image.src.slice(0, 80))"""


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if the page logs an error or asks the network."""
    errors = []
    context = browser.new_context(offline=True)

    def open_page(address, width=1280, theme="light"):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=theme)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("requestfailed", lambda request: errors.append(request.url))
        page.on("console", lambda log: log.type == "error" and errors.append(log.text))
        page.goto(f"{BUILT.as_uri()}/{address}")
        page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return page

    yield open_page
    context.close()
    assert errors == []


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", PAGES)
def test_page_renders_and_its_links_lead_somewhere(visit, name, view):
    width, theme = VIEWS[view]
    page = visit(f"{name}.html", width, theme)
    assert page.locator("html").get_attribute("data-theme") == theme
    assert RAW_MARKUP.findall(page.evaluate(PROSE)) == []
    assert page.locator("mjx-merror").count() == 0
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate(HIDDEN_STARTS) == []
    assert page.evaluate(BAD_IMAGES) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for link in page.locator("article a[href]").evaluate_all("a => a.map(a => a.href)"):
        address = urlsplit(link)
        if address.scheme == "file":
            target = Path(url2pathname(address.path)).read_text("utf-8")
            assert not address.fragment or f'id="{unquote(address.fragment)}"' in target
    if theme == "light":
        page.evaluate(
            "document.querySelectorAll('details').forEach(d => d.open = true)"
        )
        assert page.evaluate(SCROLLS, "article *") == []
    else:
        page.set_viewport_size({"width": 700, "height": 900})  # A4, within its margins
        page.emulate_media(media="print")
        page.wait_for_selector("html[data-theme=light]")
        assert page.evaluate(OFF_THE_PAPER) == []
        assert page.evaluate(SCROLLS, "article *") == []


@pytest.mark.parametrize("chapter", ["05_multifractal", "06_glowworms", "10_elm"])
def test_a_slider_changes_the_picture(visit, chapter):
    control = visit(f"notebooks/{chapter}.html").locator(".slider").first
    before = control.locator("img:visible").get_attribute("src")
    control.locator("input").fill("2")
    assert control.locator("img:visible").get_attribute("src") != before


@pytest.fixture
def sliding(browser, tmp_path, monkeypatch):
    path = tmp_path / "slider.html"
    monkeypatch.setattr(
        "IPython.display.display_html", lambda html, raw: path.write_text(html, "utf-8")
    )
    slider(lambda figure, value: None, range(9), "Step", "An empty frame.")
    with browser.new_page() as page:
        page.clock.install()
        page.goto(path.as_uri())
        yield page


def test_play_can_be_stopped(sliding):
    sliding.get_by_text("Play").click()
    sliding.clock.run_for(900)
    sliding.get_by_text("Stop").click()
    stopped_at = sliding.input_value("input")
    sliding.clock.run_for(5000)
    assert "0" != stopped_at == sliding.input_value("input") != "8"
    assert sliding.inner_text("button") == "Play"


def test_the_thumb_and_the_frame_agree_after_back(sliding):
    sliding.fill("input", "5")
    sliding.goto("about:blank")
    sliding.go_back()
    frame = sliding.locator("img:visible").get_attribute("data-value")
    assert sliding.input_value("input") == frame


@pytest.mark.parametrize(
    ("query", "term", "chapter"),
    [
        ("VIF", "VIF", "book/"),
        ("KS", "KS", "notebooks/"),
        ("renyi", "Rényi", "05_multifractal"),
        ("luciferin", "Luciferin", "06_glowworms"),
    ],
)
def test_search_shows_excerpts_and_lands_on_the_term(visit, query, term, chapter):
    page = visit(f"search.html?q={query}")
    assert page.locator(f"ul.search li:has(a[href*='{chapter}']) mark").count()
    page.locator("ul.search a").first.click()
    page.wait_for_url("**/glossary.html*")
    assert term in page.locator("li.term:target").inner_text()


def test_equation_numbers_and_names_are_links(visit):
    page = visit("notebooks/03_jensen_shannon.html")
    assert page.locator("p a[href^='02_random_walks.html#equation-2-']").count()
    page = visit("book/api.html")
    assert page.locator("p a[href$='#p2plib.find_key_factors'] code").count()


def test_a_column_is_not_linked_to_a_property_of_the_same_name(visit):
    page = visit("notebooks/00_tour.html")
    assert page.locator("p > code > :text-is('points')").count()
    assert not page.locator("a > code > :text-is('points')").count()


def test_a_chapter_leads_to_its_source(visit):
    page = visit("notebooks/03_jensen_shannon.html")
    page.locator("article a[href^='../p2plib/']").first.click()
    page.wait_for_url("**/p2plib/**")
    source = ROOT / page.inner_text("article h1")
    source = source / "__init__.py" if source.is_dir() else source
    assert page.text_content("article pre") == source.read_text("utf-8")
    assert page.locator("article pre span.sd").count()


def test_source_lines_do_not_wrap_on_a_laptop(visit):
    code = visit("p2plib/graph.html", width=1200).locator("article pre")
    height = code.bounding_box()["height"]
    code.evaluate("pre => pre.style.whiteSpace = 'pre'")
    assert code.bounding_box()["height"] == height


def test_the_contents_drawer_closes_after_a_tap(visit):
    page = visit("notebooks/03_jensen_shannon.html", width=390)
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open] a:visible").nth(2).click()
    assert page.locator("dialog[open]").count() == 0
    page.wait_for_function("scrollY > 500")


def test_a_notebook_downloads_from_disk(visit):
    page = visit("notebooks/02_random_walks.html")
    page.get_by_label("Download this page").hover()
    with page.expect_download() as download:
        page.click(".btn-download-source-button")
    assert download.value.suggested_filename == "02_random_walks.ipynb"
    original = ROOT / "notebooks/02_random_walks.ipynb"
    assert download.value.path().read_bytes() == original.read_bytes()


def test_headers_line_up_with_their_numbers(visit):
    table = visit("notebooks/03_jensen_shannon.html").locator(".dataframe").first
    sides = "cells => cells.map(cell => getComputedStyle(cell).textAlign)"
    assert set(table.locator("th, td").evaluate_all(sides)) == {"right"}
