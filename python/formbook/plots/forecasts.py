"""Plots of how a model forecasts: what it heeds, how true it runs, and how its members agree."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from formbook.arrays import Floats, factorise
from formbook.ensemble.mixed import Mixed
from formbook.ensemble.pooling import expected_score
from formbook.ensemble.report import Report
from formbook.errors import InputError, whole_number
from formbook.games import Games
from formbook.models.base import Model, as_model
from formbook.models.batch import WeightedModel
from formbook.plots.canvas import FAINT, SQUARE, canvas, grid
from formbook.sources import GamesLike, as_games
from formbook.validation.metrics import score

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GAMES_IN_BIN = 30  # With fewer, a point shows little but luck.
_NEGLIGIBLE_WEIGHT = 0.002
_DASHES = ("-", "--", ":", "-.")  # Members often share a curve, and one would hide the rest.


def weighted_models(model: Model) -> list[WeightedModel]:
    """The model, or those of its members, that can weight games by age."""
    members = getattr(as_model(model), "members_", [model])
    return [member for member in members if isinstance(member, WeightedModel)]


def time_weights(model: Model, *, ax: "Axes | None" = None) -> "Axes":
    """The weight that a fit gave its games, by their age. A curve ends where it has all but faded.

    Args:
        model: A fitted model that has a ``half_life``, or a blend with such members.
        ax: Where to draw. Draw several models on one to compare them.
    """
    games = as_model(model).learned.games
    if not (members := weighted_models(model)):
        raise InputError(f"{type(model).__name__} does not weight games by age; BradleyTerry does")
    ax = canvas(ax)
    for member in members:
        clock = member.learned.games.clock
        ages, first = np.unique(clock.max() - clock, return_index=True)
        weights = member._details()["fading"][first]
        end = np.count_nonzero(weights >= _NEGLIGIBLE_WEIGHT) + 1
        dashes = _DASHES[len(ax.lines) % len(_DASHES)]
        ax.plot(ages[:end], weights[:end], linestyle=dashes, label=_describe(member))
    unit = " in days" if games.has_dates else "" if games.has_times else " in rows"
    ax.set(xlabel=f"age of a game{unit}", ylabel="weight", ylim=(0, 1.05))
    ax.legend(frameon=False, loc="best")
    grid(ax)
    return ax


def _describe(model: WeightedModel) -> str:
    settings, name = model.learned.settings, type(model).__name__
    if settings["half_life"] is None:
        return name
    return f"{name}: {settings['decay']}, half-life {settings['half_life']:.4g}"


def calibration(
    games: GamesLike, forecasts: ArrayLike, *, bins: int = 10, ax: "Axes | None" = None
) -> "Axes":
    """What favourites were expected to score, against what they did score.

    Each game is seen from its favourite's side, so it does not matter who is listed first. A bar
    reaches two standard errors each way; draws make that a little generous.

    Args:
        games: Those without a result are left out.
        forecasts: From ``predict``, ``predict_proba`` or ``walk_forward``. NaN is left out.
        bins: The most points. They share the games about equally.
        ax: Where to draw.
    """
    bins = whole_number("bins", bins, 1)
    expected, scored = _as_favourites(as_games(games), forecasts)
    bins = min(bins, max(len(expected) // _GAMES_IN_BIN, 1))
    edges = np.quantile(expected, np.arange(1, bins) / bins)
    group = factorise(edges.searchsorted(expected))[0]
    sizes = np.bincount(group)
    mean_expected, mean_scored, variance = (
        np.bincount(group, values) / sizes
        for values in (expected, scored, expected * (1 - expected))
    )
    ax = canvas(ax, SQUARE)
    ax.errorbar(mean_expected, mean_scored, 2 * np.sqrt(variance / sizes), fmt="o", markersize=5)
    ax.plot([0.5, 1], [0.5, 1], color=FAINT, linewidth=1, linestyle="--", zorder=1)
    ax.set(xlabel="the favourite's expected score", ylabel="its mean score")
    grid(ax)
    return ax


def _as_favourites(games: Games, forecasts: ArrayLike) -> tuple[Floats, Floats]:
    """The favourite's expected score and its result. With no favourite, both are a half."""
    try:
        given = np.asarray(forecasts, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"forecasts must be numbers: {error}") from None
    score(games, np.nan_to_num(given, nan=1 / 3))  # It refuses wrong shapes and impossible chances.
    lead = (expected_score(given) if given.ndim == 2 else given) - 0.5
    if not (known := games.played & ~np.isnan(lead)).any():
        raise InputError("there is nothing to plot: no game has both a result and a forecast")
    lead, surplus = lead[known].clip(-0.5, 0.5), games.result[known] - 0.5
    return 0.5 + np.abs(lead), 0.5 + np.sign(lead) * surplus


def correlation(blend: Model | Report, *, ax: "Axes | None" = None) -> "Axes":
    """How alike the errors of a blend's members are. The less alike, the more a blend gains.

    Args:
        blend: A fitted ``Blend`` or ``Auto``, or its ``report()``.
        ax: Where to draw.
    """
    report = blend.report() if isinstance(blend, Mixed) else blend
    if not isinstance(report, Report):
        raise InputError(f"expected a fitted Blend or Auto, not {type(blend).__name__}")
    names = [member.partition("(")[0] for member in report.members]
    if len(set(names)) < len(names):
        names = [f"{place}. {name}" for place, name in enumerate(names, 1)]
    matrix, places = report.correlation, np.arange(len(names))

    ax = canvas(ax, SQUARE)
    # Errors share the luck of the games, so all are near 1 and the scale must start high.
    lowest = min(matrix.min(), 0.999)
    ax.imshow(matrix, cmap="Blues", vmin=lowest - (1 - lowest) / 4, vmax=1)
    for (row, column), value in np.ndenumerate(matrix):
        colour = "white" if value > (1 + lowest) / 2 else "black"
        ax.text(column, row, f"{value:.3f}", ha="center", va="center", color=colour)
    ax.set_xticks(places, names, rotation=30, ha="right", rotation_mode="anchor")
    ax.set_yticks(places, map("{} ({:.0%})".format, names, report.weights))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax
