"""The plots of a study. Each draws on the axes that it is given."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from p2plib.errors import require_columns
from p2plib.figures import BLUE, GREY, ORANGE, RED
from p2plib.study.findings import Findings
from p2plib.study.wording import MEASURE_NAMES
from p2plib.validation.performance import ALL_COLUMNS, GRADE_ALONE

LONGEST_LABEL = 26


@cache
def _drawable() -> frozenset[str]:
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    return frozenset(filter(str.isprintable, map(chr, font.get_charmap())))


def label(text: str, otherwise: str) -> str:
    """`text`, cut short, or `otherwise` if the font lacks some of its characters."""
    if not _drawable().issuperset(text):
        return otherwise
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def _percent(share: float, _: float) -> str:
    return f"{round(100 * share, 6):zg}%"


def _bars(table: pd.DataFrame, middle: str) -> np.ndarray:
    return np.abs([table[middle] - table["low"], table["high"] - table[middle]])


def plot_bins(axes: Axes, findings: Findings, factor: str) -> None:
    """The outcome in each bin of a factor, on the test rows, with 95% intervals.

    A bin whose name the font cannot draw is numbered, as in the report's table.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from p2plib import datasets, find_key_factors
    >>> loans = datasets.simulate_loans(1000).table
    >>> findings = find_key_factors(loans, "default", keep="age", n_resamples=0)
    >>> plot_bins(Figure().subplots(), findings, "age")
    """
    require_columns([str(factor)], findings.effects.index)
    bins = findings.bins.loc[str(factor)]
    places = np.arange(len(bins))
    axes.errorbar(bins["mean"], places, xerr=_bars(bins, "mean"), fmt="o", color=BLUE)
    overall = findings.design["mean_outcome"]
    axes.axvline(overall, color=GREY, linestyle="--", linewidth=1)
    labels = [label(name, f"bin {at}") for at, name in enumerate(bins.index, 1)]
    axes.set_yticks(places, labels, parse_math=False)
    axes.set_ylim(len(bins) - 0.5, -0.5)
    axes.grid(axis="y", color="0.93")
    axes.locator_params(axis="x", nbins=5)
    if findings.kind == "binary":
        axes.set_xlim(left=0)
        axes.xaxis.set_major_formatter(_percent)
        axes.set_xlabel("Default rate (dashed: all loans)")
    else:
        axes.set_xlabel("Mean outcome (dashed: all rows)")


def plot_curve(axes: Axes, findings: Findings) -> None:
    """Performance against the number of factors, beside the baselines."""
    curve = findings.curve
    axes.fill_between(curve.index, curve["low"], curve["high"], color=BLUE, alpha=0.15)
    axes.plot(curve["value"], "o-", color=BLUE, label="key factors (95% band)")
    leading = findings.headline["value"]
    for model, colour, line in [(ALL_COLUMNS, RED, "--"), (GRADE_ALONE, ORANGE, ":")]:
        if model in leading:
            axes.axhline(leading[model], color=colour, linestyle=line, label=model)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_xlabel(f"Number of factors, {findings.order}")
    axes.set_ylabel(f"{MEASURE_NAMES[findings.measure]} on the test rows")
    axes.legend(
        loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, ncols=2, fontsize=9
    )


def plot_calibration(axes: Axes, findings: Findings) -> None:
    """Observed against predicted, with 95% intervals. Perfect is the diagonal."""
    groups = findings.calibration
    axes.errorbar(
        groups["predicted"],
        groups["observed"],
        yerr=_bars(groups, "observed"),
        fmt="o",
        color=BLUE,
        label="a group of test rows",
    )
    corner = (groups["predicted"].mean(),) * 2
    axes.axline(corner, slope=1, color=GREY, linestyle="--", label="perfect")
    predicted, observed = {
        "binary": ("Predicted default rate", "Observed default rate"),
        "multiclass": ("Chance given to the likeliest class", "Share that is right"),
        "continuous": ("Mean prediction", "Mean outcome"),
    }[findings.kind]
    axes.set(xlabel=predicted, ylabel=observed)
    axes.locator_params(nbins=6)
    if findings.kind != "continuous":
        axes.xaxis.set_major_formatter(_percent)
        axes.yaxis.set_major_formatter(_percent)
    axes.legend(loc="upper left")
