"""Fill the report's templates. Every name and value is escaped on the way in."""

import base64
import io
import math
import threading
import warnings
from collections.abc import Callable
from functools import cache

import matplotlib.style
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from p2plib import plots
from p2plib.binning import in_digits
from p2plib.figures import STYLE
from p2plib.study import wording
from p2plib.study.findings import Findings
from p2plib.study.methods import FLAWS
from p2plib.study.terminal import printable
from p2plib.validation.performance import KEY_FACTORS

# Matplotlib's settings are global, so two threads must not swap them at once.
_drawing = threading.Lock()


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("p2plib.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters.update(
        number=wording.number,
        digits=in_digits,
        percent=wording.percent,
        plain=wording.plain_name,
        count="{:,.0f}".format,
    )
    templates.tests.update(finite=math.isfinite)
    return templates


def _picture(plot: Callable[..., None], height: float, *arguments: object) -> str:
    """A plot as SVG whose text stays text, so the reader's own fonts can draw it."""
    style = ["default", STYLE, {"svg.fonttype": "none", "svg.hashsalt": "p2plib"}]
    with _drawing, matplotlib.style.context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, svg = Figure((4.8, height)), io.BytesIO()
        plot(figure.subplots(), *arguments)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    # Few readers have matplotlib's own font, so we name a fallback.
    picture = svg.getvalue().replace(b"'DejaVu Sans'", b"'DejaVu Sans', sans-serif")
    return "data:image/svg+xml;base64," + base64.b64encode(picture).decode()


def render(findings: Findings, template: str) -> str:
    def picture(name: str) -> str:
        return _picture(getattr(plots, f"plot_{name}"), 3.3, findings)

    def bins_picture(factor: str) -> str:
        height = 0.65 + 0.25 * len(findings.bins.loc[factor])
        return _picture(plots.plot_bins, height, findings, factor)

    page, terms = _templates().get_template(template), findings.terms
    return page.render(
        f=findings,
        say=findings.wording,
        binary=findings.kind == "binary",
        counts=findings.rows["rows"],
        measure_names=wording.MEASURE_NAMES,
        ours=findings.headline.loc[KEY_FACTORS],
        rivals=findings.headline.drop(KEY_FACTORS),
        flaw=FLAWS.get(findings.options.method),
        terms=terms,
        largest_effect=pd.Series([term["effect"] for _, term in terms]).max(),
        picture=picture,
        bins_picture=bins_picture,
    )
