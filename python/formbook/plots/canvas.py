"""The look that the plots share, and how they write the user's own words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from formbook.errors import need
from formbook.spreadsheet import visible

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

WIDE, SQUARE = (7.5, 4.2), (6.0, 5.6)
"""Figure sizes, in inches."""
FAINT = "0.6"

# matplotlib's own font has Greek, Cyrillic, Arabic and Hebrew, but no Asian script.
_ASIAN_FONTS = (
    *("Noto Sans CJK JP", "WenQuanYi Micro Hei", "Noto Sans Devanagari", "Noto Sans Thai"),
    *("Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)


def canvas(ax: "Axes | None", size: tuple[float, float] = WIDE) -> "Axes":
    """The axes that were given, or those of a new figure, with a light frame."""
    if ax is None:
        ax = need("matplotlib.pyplot", "plot").figure(figsize=size, layout="constrained").gca()
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def grid(ax: "Axes", axis: Any = "both") -> None:
    """Rule lines that stay behind the data."""
    ax.grid(axis=axis, color=FAINT, alpha=0.25, linewidth=0.6)


def verbatim() -> dict[str, Any]:
    """Text properties under which ``$x$`` is not maths, and every script has a font."""
    installed = need("matplotlib.font_manager", "plot").get_font_names()
    usual = need("matplotlib", "plot").rcParams["font.family"]
    family = [*usual, *(font for font in _ASIAN_FONTS if font in installed)]
    return {"parse_math": False, "usetex": False, "fontfamily": family}


def shortened(text: object, width: int = 30) -> str:
    """One line of about this width at most. Long names often differ at the end, so that stays."""
    line = visible(str(text))
    if cell_len(line) <= width:
        return line
    kept = (width - 1) * len(line) // cell_len(line)
    return f"{line[: kept - kept // 3]}…{line[len(line) - kept // 3 :]}"


def legend(ax: "Axes", handles: Sequence["Artist"], names: Sequence[str], **placing: Any) -> None:
    """A legend whose names are set afterwards, or those with a leading underscore would vanish."""
    box = ax.legend(handles, [""] * len(handles), frameon=False, **placing)
    properties = verbatim()
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=name, **properties)
