"""Plots of the competitors: how good they are, how good they were, and whom they met."""

from typing import TYPE_CHECKING

import numpy as np

from formbook.arrays import Array, factorise
from formbook.errors import need, whole_number
from formbook.games import in_time_order
from formbook.models.base import Model, as_model
from formbook.plots.canvas import FAINT, WIDE, canvas, grid, legend, verbatim
from formbook.plots.columns import (
    Competitors,
    best_table,
    chosen_rows,
    columns_of,
    labels_in,
    names_of,
)
from formbook.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NETWORK = (7.0, 7.0)
"""The size of its figure."""


def ratings_size(rows: int) -> tuple[float, float]:
    """The size of a figure that gives each competitor a line."""
    return WIDE[0], 0.9 + 0.22 * rows


def ratings(
    source: Model | Table,
    competitors: Competitors = None,
    *,
    top: int = 20,
    ax: "Axes | None" = None,
) -> "Axes":
    """A dot for each rating, with a bar for its interval.

    Args:
        source: A fitted model, which gives 95% intervals if it has any. Or a table from
            ``ratings`` or ``bootstrap``, whose ``lower`` and ``upper`` are the bars.
        competitors: Whom to show, by label or name. By default, the best.
        top: How many of the best.
        ax: Where to draw.
    """
    table = best_table(source) if isinstance(source, Model) else source
    columns = columns_of(table, "competitor", "rating")
    rows = chosen_rows(columns, competitors, whole_number("top", top, 1))
    ax, places = canvas(ax, ratings_size(len(rows))), np.arange(len(rows))
    (dots,) = ax.plot(columns["rating"][rows], places, "o", markersize=5)
    if {"lower", "upper"} <= columns.keys():
        lower, upper = columns["lower"][rows], columns["upper"][rows]
        ax.hlines(places, lower, upper, color=dots.get_color(), alpha=0.35, linewidth=3)
    ax.set_yticks(places, names_of(columns, rows), **verbatim())
    ax.set(xlabel="rating", ylim=(len(rows) - 0.4, -0.6))
    ax.tick_params(axis="y", length=0)
    grid(ax, "x")
    return ax


def history(
    source: Model | Table,
    competitors: Competitors = None,
    *,
    top: int = 6,
    bands: bool = True,
    ax: "Axes | None" = None,
) -> "Axes":
    """A line for each competitor's rating over time.

    Args:
        source: A fitted model, or a table from its ``history``.
        competitors: Whom to show, by label or name. By default, those who end highest.
        top: How many of those.
        bands: Shade one ``deviation`` on either side, if the table has that column.
        ax: Where to draw.
    """
    table = source.history() if isinstance(source, Model) else source
    columns = columns_of(table, "competitor", "time", "rating")
    in_order = np.argsort(columns["time"], kind="stable")
    codes = factorise(labels_in(columns))[0][in_order]
    last_rows = in_order[::-1][np.unique(codes[::-1], return_index=True)[1]]
    latest = {name: column[last_rows] for name, column in columns.items()}
    chosen = chosen_rows(latest, competitors, whole_number("top", top, 1))

    ax, lines = canvas(ax), []
    for code in chosen:
        rows = in_order[codes == code]
        time, rating = columns["time"][rows], columns["rating"][rows]
        lines += ax.plot(time, rating, linewidth=1.4, marker="o", markersize=4, markevery=[-1])
        if bands and "deviation" in columns:
            reach, colour = columns["deviation"][rows], lines[-1].get_color()
            ax.fill_between(time, rating - reach, rating + reach, color=colour, alpha=0.1, lw=0)
    if columns["time"].dtype.kind == "M":
        dates = need("matplotlib.dates", "plot")
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
    else:
        ax.set_xlabel("time")
    ax.set_ylabel("rating")
    grid(ax, "y")
    legend(ax, lines, names_of(latest, chosen, 24), loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def network(
    model: Model,
    competitors: Competitors = None,
    *,
    top: int = 24,
    latest: int = 5,
    ax: "Axes | None" = None,
) -> "Axes":
    """Competitors clockwise on a circle, sized by rating and joined by their latest games.

    Args:
        model: A fitted model.
        competitors: Whom to show, by label or name. By default, the best.
        top: How many of the best.
        latest: How many of each one's games against the others to draw. A pair that met more
            than once in those gets a thicker line.
        ax: Where to draw.
    """
    columns = columns_of(as_model(model).ratings(), "competitor", "rating")
    rows = chosen_rows(columns, competitors, whole_number("top", top, 1))
    pairs = _latest_pairs(model, labels_in(columns)[rows], whole_number("latest", latest, 1))
    angles = 90 - 360 * (np.arange(len(rows)) + 0.5) / len(rows)
    points = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    rating = columns["rating"][rows]
    diameters = 6 + 12 * (rating - rating.min()) / (np.ptp(rating) or 1)

    ax, properties = canvas(ax, NETWORK), verbatim()
    edges, meetings = np.unique(pairs, axis=0, return_counts=True)
    lines = need("matplotlib.collections", "plot").LineCollection
    ax.add_collection(lines(points[edges], linewidths=0.8 * meetings.clip(max=5), colors=FAINT))
    ax.scatter(points[:, 0], points[:, 1], s=diameters**2, edgecolors="white", zorder=3)
    for name, point, angle in zip(names_of(columns, rows, 20), points, angles, strict=True):
        on_left = angle < -90
        ax.text(
            1.1 * point[0],
            1.1 * point[1],
            name,
            rotation=angle + 180 * on_left,
            rotation_mode="anchor",
            ha="right" if on_left else "left",
            va="center",
            fontsize="small",
            **properties,
        )
    ax.set(xlim=(-1.75, 1.75), ylim=(-1.75, 1.75), aspect="equal")
    ax.set_axis_off()
    return ax


def _latest_pairs(model: Model, labels: Array, latest: int) -> Array:
    """For each game that is drawn, the places in ``labels`` of its sides, the lower first."""
    sides = in_time_order(model.learned.games)[0].contents.sides
    place_of = {label: place for place, label in enumerate(labels.tolist())}
    places = np.array([place_of.get(label, -1) for label in sides.labels.values.tolist()])
    pairs = np.sort(np.column_stack([places[sides.a], places[sides.b]]), axis=1)
    pairs = pairs[pairs[:, 0] >= 0]
    recent = [np.flatnonzero((pairs == place).any(axis=1))[-latest:] for place in place_of.values()]
    return np.asarray(pairs[np.unique(np.concatenate(recent))])
