"""Fill the report's templates. Every name and value is escaped on the way in."""

import math
from collections.abc import Callable
from functools import cache

import matplotlib.style
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from p2plib import plots
from p2plib.figures import STYLE, data_address
from p2plib.study import wording
from p2plib.study.findings import Findings
from p2plib.study.methods import FLAWS
from p2plib.study.terminal import printable
from p2plib.validation.performance import KEY_FACTORS

WIDTH, HEIGHT, HEIGHT_OF_A_BIN, HEIGHT_OF_AN_AXIS = 4.8, 3.3, 0.25, 0.65  # inches
DOTS_AN_INCH = 140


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
        percent=wording.percent,
        plain=wording.plain_name,
        count="{:,.0f}".format,
    )
    templates.tests.update(finite=math.isfinite)
    return templates


def render(findings: Findings, template: str) -> str:
    def picture(plot: Callable[..., None], height: float, *factor: str) -> str:
        with matplotlib.style.context(["default", STYLE]):
            figure = Figure((WIDTH, height), DOTS_AN_INCH)
            plot(figure.subplots(), findings, *factor)
            return data_address(figure)

    def bins_picture(factor: str) -> str:
        height = HEIGHT_OF_AN_AXIS + HEIGHT_OF_A_BIN * len(findings.bins.loc[factor])
        return picture(plots.plot_bins, height, factor)

    return (
        _templates()
        .get_template(template)
        .render(
            f=findings,
            percent=wording.percent,
            say=findings.wording,
            binary=findings.kind == "binary",
            counts=findings.rows["rows"],
            measure_names=wording.MEASURE_NAMES,
            ours=findings.headline.loc[KEY_FACTORS],
            rivals=findings.headline.drop(KEY_FACTORS),
            flaw=FLAWS.get(findings.options.method),
            largest_effect=findings.effects["effect"].max(),
            curve_picture=lambda: picture(plots.plot_curve, HEIGHT),
            calibration_picture=lambda: picture(plots.plot_calibration, HEIGHT),
            bins_picture=bins_picture,
        )
    )
