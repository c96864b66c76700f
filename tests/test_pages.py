"""Open every built page in Chromium with no network."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.pages
ROOT = Path(__file__).parents[1]
BUILT = ROOT / "_build/html"
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())
VIEWS = {"desktop, light": (1400, "light"), "phone, dark": (390, "dark")}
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
BAD_IMAGES = """() => [...document.querySelectorAll('article img')]
  .filter(image => !image.naturalWidth || !image.alt.includes(' '))
  .map(image => image.src.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if the page logs an error or asks the network."""
    errors = []
    context = browser.new_context(offline=True)

    def open_page(address, width=1400, theme="light"):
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
    assert page.evaluate(BAD_IMAGES) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for link in page.locator("article a[href]").evaluate_all("a => a.map(a => a.href)"):
        address = urlsplit(link)
        if address.scheme == "file":
            target = Path(url2pathname(address.path)).read_text("utf-8")
            assert not address.fragment or f'id="{unquote(address.fragment)}"' in target


@pytest.mark.parametrize("chapter", ["05_multifractal", "06_glowworms", "10_elm"])
def test_a_slider_changes_the_picture(visit, chapter):
    slider = visit(f"notebooks/{chapter}.html").locator(".slider").first
    before = slider.locator("img:visible").get_attribute("src")
    slider.locator("input").fill("2")
    assert slider.locator("img:visible").get_attribute("src") != before


def test_search_finds_a_chapter(visit):
    page = visit("search.html?q=luciferin")
    page.wait_for_selector("#search-results a[href*='06_glowworms']")
