"""Trivial forecasts, which any model worth using must beat."""

import numpy as np

from formbook.arrays import Array, Floats
from formbook.ensemble.careers import both_sides
from formbook.ensemble.pooling import EVEN, drawishness, split_score
from formbook.ensemble.records import Records
from formbook.games import Games, counted_games, in_time_order, played_games
from formbook.models.walk import Walk, plan_walk
from formbook.validation.folds import Fold
from formbook.validation.metrics import MARGIN_METRICS


def baseline_forecasts(fold: Fold, metric: str) -> dict[str, Floats]:
    """Rows of win, draw, loss and margin for the fold's test games that have a result."""
    walk = _as_walk(fold)
    base_rate = _base_rate(walk)
    can_draw = base_rate[:, [1]] > 0
    found = {"coin": np.where(can_draw, [1 / 3, 1 / 3, 1 / 3, 0], EVEN), "base rate": base_rate}
    if metric not in MARGIN_METRICS:
        share = Records(walk.history).careers(walk.test, walk.known).share
        strength = np.log(share / (1 - share))
        lead = strength[:, 0] - strength[:, 1]
        found["win share"] = split_score(lead, drawishness(base_rate), base_rate[:, 3])
    return {name: forecasts[walk.row_order] for name, forecasts in found.items()}


def _as_walk(fold: Fold) -> Walk:
    if fold.walk:
        return plan_walk(*fold.joined())
    history, test = in_time_order(counted_games(fold.train))[0], played_games(fold.test)
    return Walk(history, test, np.full(len(test), len(history), np.int32), np.arange(len(test)))


def _base_rate(walk: Walk) -> Floats:
    """How often games are drawn, and how the home side fares. Being listed first is no help."""
    history: Games = walk.history

    def total(values: Array | int) -> Floats:
        return np.append(0, np.cumsum(history.weight * np.asarray(values)))[walk.known]

    at_home, venue = total(history.home != 0), walk.test.home
    draw = total(history.result == 0.5) / (total(1) + 2)
    edge = venue * total(history.home * np.sign(history.result - 0.5))
    edge /= total((history.home != 0) & (history.result != 0.5)) + 2
    margins = 0 if history.margin is None else np.nan_to_num(history.margin)
    margin = venue * total(history.home * margins) / (at_home + 1)
    win, loss = (both_sides(1 + edge, 1 - edge) * (1 - draw)[:, None] / 2).T
    return np.column_stack([win, draw, loss, margin])
