"""Plots of what ``sweep`` and ``tune`` tried."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from formbook.arrays import Array, Floats
from formbook.errors import InputError, unknown
from formbook.plots.canvas import FAINT, canvas, grid, shortened, verbatim
from formbook.plots.columns import Columns, columns_of
from formbook.tables import Table
from formbook.tuning import Tuning

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TICKS = 10
_SHARE_IN_SCALE = 0.9  # The worst scores would squeeze the good ones together.
_BEST: dict[str, Any] = {"marker": "*", "color": "C3", "markersize": 14, "markeredgecolor": "white"}


@dataclass(frozen=True)
class _Search:
    """A table of trials, and which way is better."""

    columns: Columns
    metric: str
    sign: int
    """It turns a score into a loss."""

    @classmethod
    def of(cls, source: Tuning[Any] | Table, maximize: bool) -> "_Search":
        is_tuning = isinstance(source, Tuning)
        columns = columns_of(source.trials if is_tuning else source, "score")
        scores = columns["score"] = columns["score"].astype(np.float64)
        if not (finite := scores[np.isfinite(scores)]).size:
            raise InputError("there is nothing to plot: no candidate has a score")
        scores[~np.isfinite(scores)] = np.nan
        if is_tuning:
            maximize = finite.max() - source.score < source.score - finite.min()
        return cls(columns, source.metric if is_tuning else "score", -1 if maximize else 1)

    @property
    def scores(self) -> Floats:
        return self.columns["score"]

    @property
    def best(self) -> int:
        return int(np.nanargmin(self.sign * self.scores))

    @property
    def good_range(self) -> list[float]:
        """From the best score to one that few are worse than, in rising order."""
        losses = np.nanquantile(self.sign * self.scores, [0, _SHARE_IN_SCALE], method="higher")
        return sorted(self.sign * losses)

    def best_by(self, groups: Array, size: int) -> Floats:
        """The best score in each group, or NaN if it has none."""
        losses = np.full(size, np.nan)
        np.fmin.at(losses, groups, self.sign * self.scores)
        return np.asarray(self.sign * losses)


@dataclass(frozen=True)
class _Setting:
    """One column of the trials, as an axis."""

    name: str
    levels: Array
    """Its distinct values, in order."""
    ranks: Array
    """Each trial's place among them."""

    @classmethod
    def of(cls, name: str, values: Array) -> "_Setting":
        if values.dtype.kind not in "iuf":  # pandas has NaN where the others have None.
            values = np.array([str(value if value == value else None) for value in values])
        return cls(name, *np.unique(values, return_inverse=True))

    def place(self, ax: "Axes", axis: Literal["x", "y"], *, by_rank: bool = False) -> Array:
        """Set the axis up, and return where each level lies on it."""
        scale, levels = getattr(ax, f"{axis}axis"), self.levels
        scale.set_label_text(shortened(self.name), **verbatim())
        if not by_rank and levels.dtype.kind in "iuf" and np.isfinite(levels).all():
            if levels[0] > 0 and np.median(levels) < np.ptp(levels) / 4:
                ax.set(**{f"{axis}scale": "log"})
            return levels
        ranks = np.arange(len(levels))
        ticks = ranks[:: -(-len(levels) // _MOST_TICKS)]
        scale.set_ticks(ticks, [_as_tick(level) for level in levels[ticks].tolist()], **verbatim())
        return ranks


def _as_tick(level: float | str) -> str:
    if isinstance(level, float):
        return "None" if np.isnan(level) else f"{float(f'{level:.3g}'):g}"
    return shortened(level, 14)


def landscape(
    source: Tuning[Any] | Table,
    x: str | None = None,
    y: str | None = None,
    *,
    maximize: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """The score over one setting as a curve, or over two in colour. A star marks the best.

    Where further settings vary, each place shows the best score that was found there.

    Args:
        source: A table from ``sweep`` or ``read_journal``, or the result of ``tune``.
        x: The setting along the bottom. By default, the first two that vary are shown.
        y: The setting up the side.
        maximize: Whether a table's higher scores are better, as with accuracy.
        ax: Where to draw.
    """
    search = _Search.of(source, maximize)
    settings = _settings(search.columns, x, y)
    ax = canvas(ax)
    if len(settings) == 1:
        _draw_curve(ax, search, *settings)
    else:
        _draw_map(ax, search, *settings)
    return ax


def _settings(columns: Columns, x: str | None, y: str | None) -> list[_Setting]:
    names = [name for name in columns if name not in ("score", "failure")]
    if x is None and y is not None:
        raise InputError("y needs x, the setting along the bottom")
    if asked := [name for name in (x, y) if name is not None]:
        if strange := [name for name in asked if name not in names]:
            raise unknown("setting", strange[0], names)
        return [_Setting.of(name, columns[name]) for name in asked]
    every = (_Setting.of(name, columns[name]) for name in names)
    if not (varying := [setting for setting in every if len(setting.levels) > 1]):
        raise InputError("there is nothing to plot: no setting has more than one value")
    return varying[:2]


def _draw_curve(ax: "Axes", search: _Search, x: _Setting) -> None:
    across, best = x.place(ax, "x"), search.best
    ax.plot(across, search.best_by(x.ranks, len(across)), marker=".")
    ax.plot(across[x.ranks[best]], search.scores[best], **_BEST)
    ax.set_ylabel(search.metric, **verbatim())
    grid(ax)


def _draw_map(ax: "Axes", search: _Search, x: _Setting, y: _Setting) -> None:
    """Cells for a grid, and dots for scattered trials."""
    cells = len(x.levels) * len(y.levels)
    is_grid = cells <= 2 * len(search.scores)
    across, up = x.place(ax, "x", by_rank=is_grid), y.place(ax, "y", by_rank=is_grid)
    low, high = search.good_range
    colours: dict[str, Any] = {"cmap": "viridis_r" if search.sign > 0 else "viridis"}
    colours |= {"vmin": low, "vmax": high}
    drawn: Any
    if is_grid:
        scores = search.best_by(y.ranks * len(across) + x.ranks, cells).reshape(len(up), -1)
        drawn = ax.imshow(scores, origin="lower", aspect="auto", interpolation="none", **colours)
    else:
        rows = np.argsort(-search.sign * search.scores)  # The best are drawn last, on top.
        drawn = ax.scatter(
            across[x.ranks[rows]], up[y.ranks[rows]], s=18, c=search.scores[rows], **colours
        )
    ax.plot(across[x.ranks[search.best]], up[y.ranks[search.best]], **_BEST)
    bar = ax.figure.colorbar(drawn, ax=ax, extend="max" if search.sign > 0 else "min")
    bar.set_label(search.metric, **verbatim())


def progress(
    source: Tuning[Any] | Table, *, maximize: bool = False, ax: "Axes | None" = None
) -> "Axes":
    """Each trial's score in the order tried, and the best so far. The worst tenth is off the scale.

    Args:
        source: The result of ``tune``, or a table of trials.
        maximize: Whether a table's higher scores are better, as with accuracy.
        ax: Where to draw.
    """
    search = _Search.of(source, maximize)
    trials = np.arange(1, len(search.scores) + 1)
    so_far = search.sign * np.fmin.accumulate(search.sign * search.scores)
    ax = canvas(ax)
    ax.plot(trials, search.scores, ".", color=FAINT, markersize=3)
    ax.plot(trials, so_far, drawstyle="steps-post")
    ax.plot(trials[search.best], search.scores[search.best], **_BEST)
    shown = [*search.good_range, so_far[~np.isnan(so_far)][0]]
    if room := np.ptp(shown) / 20:
        ax.set_ylim(min(shown) - room, max(shown) + room)
    ax.set_xlabel("trial")
    ax.set_ylabel(search.metric, **verbatim())
    grid(ax, "y")
    return ax
