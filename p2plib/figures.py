"""The one style of every figure, and a slider that needs no kernel."""

import base64
import io
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib as mpl
from cycler import cycler
from markupsafe import Markup
from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#808080", "#000000"

STYLE: Any = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BLACK]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "figure.constrained_layout.use": True,
    "figure.dpi": 100,
    # An opaque ground keeps the text legible on a dark page.
    "figure.facecolor": "white",
    "figure.figsize": (7, 3.6),
    "font.size": 10,
    "image.cmap": "cividis",
    "legend.frameon": False,
}

_SLIDER = Markup("""<div class="slider">
{frames}
<p><label>{label} <input type="range" min="0" max="{last}" value="0" oninput="
const frames = this.closest('.slider').querySelectorAll('img');
frames.forEach((frame, at) => frame.style.display = at == this.value ? '' : 'none');
this.nextElementSibling.value = frames[this.value].dataset.value">
<output>{first}</output></label>
<button type="button" onclick="
const range = this.parentElement.querySelector('input');
const show = place => {{
  range.value = place; range.oninput();
  if (place < range.max) this.timer = setTimeout(show, 400, place + 1);
}};
clearTimeout(this.timer); show(0)">Play</button></p>
</div>""")
_FRAME = Markup('<img alt="{}" data-value="{}" style="{}" src="{}">')


def use_style() -> None:
    """Draw all later figures in the book's style."""
    mpl.rcParams.update(STYLE)


def data_address(figure: Figure) -> str:
    """The figure as a PNG that can stand inside a page."""
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def slider(
    draw: Callable[[Figure, Any], object], values: Iterable[Any], label: str, alt: str
) -> None:
    """Draw a frame for each value, behind a slider that works in a static page.

    `draw(figure, value)` fills an empty figure, and `alt` describes the frames.
    """
    from IPython.display import display_html  # only a notebook has IPython

    values = list(values)
    frames: list[Markup] = []
    for value in values:
        figure = Figure(dpi=80)
        draw(figure, value)
        style = "display: none" if frames else ""
        caption = f"{alt} {label}: {value}."
        frames.append(_FRAME.format(caption, value, style, data_address(figure)))
    page = _SLIDER.format(
        frames=Markup("\n").join(frames),
        label=label,
        last=len(values) - 1,
        first=values[0],
    )
    display_html(str(page), raw=True)
