"""A plot as an address that holds the picture itself."""

import base64
import io
import warnings
from collections.abc import Callable

from formbook.errors import need

# Text stays text, so the browser draws every script. The salt makes the bytes repeatable.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "formbook"}


def picture(plot: Callable[..., object], size: tuple[float, float]) -> str:
    """Call a plot with ``ax=``, and return a ``data:`` address of the SVG."""
    style, svg = need("matplotlib.style", "plot"), io.BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = need("matplotlib.figure", "plot").Figure(size, layout="constrained")
        plot(ax=figure.add_subplot())
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
