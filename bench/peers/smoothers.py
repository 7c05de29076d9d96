"""kickscore and whr as forecasters, tuned on the same earlier games as formbook's models.

Each gets a home term, and kickscore gets the margins where there are any. Their settings are
searched one after another, and a scale and a home term for their forecasts are fitted for each
candidate. One fit takes them seconds to minutes, so they sit out the walks.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import kickscore
import numpy as np
import whr
from scipy.optimize import minimize
from scipy.special import expit, logit

import formbook as fb
from bench.protocols import Protocol
from formbook.arrays import Floats
from formbook.games import in_time_order
from formbook.models.leaderboard import ELO_POINTS

SEASONS_KEPT = 2
"""Where there are seasons, a fit takes the current one and the one before, to save time."""
TUNING_GAMES = 375
"""The latest tuning folds are used, as many as it takes to have this many test games."""
_STEP = 2.5
_MOST_STEPS = 4

Settings = dict[str, float]


@dataclass(frozen=True)
class Peer:
    """How to start a search from some training games, and how to get log-odds for test games."""

    start: Callable[[fb.Games], Settings]
    log_odds: Callable[[fb.Games, fb.Games, Settings], Floats]


def _whr_start(train: fb.Games) -> Settings:
    home_score = 0.5 + np.mean((train.result - 0.5) * train.home)
    return {
        "w2": 100**2 / np.ptp(train.clock),
        "virtual_games": 2,
        "home": ELO_POINTS * logit(home_score),
    }


def _whr(train: fb.Games, test: fb.Games, settings: Settings) -> Floats:
    base = whr.Base(w2=settings["w2"], virtual_games=max(round(settings["virtual_games"]), 1))
    winners = {1.0: "B", 0.5: "D", 0.0: "W"}
    for a, b, result, time, home in _rows(train, train.result):
        base.create_game(a, b, winners[result], int(time), home * settings["home"])
    base.iterate_until_converge(verbose=False)
    latest = {name: history[-1][1] for name, history in base.get_ordered_ratings()}
    leads = [latest.get(a, 0) - latest.get(b, 0) for a, b, *_ in _rows(test, test.result)]
    return np.array(leads) / ELO_POINTS


def _kickscore_start(train: fb.Games) -> Settings:
    return {"drifting": 0.1, "lasting": 0.25, "length": np.ptp(train.clock) / 2}


def _kickscore(train: fb.Games, test: fb.Games, settings: Settings) -> Floats:
    if train.margin is None:
        draw_margin = logit((1 + np.mean(train.result == 0.5)) / 2) / 1.6
        model, outcome = kickscore.TernaryModel(margin=draw_margin), train.result
    else:
        model, outcome = kickscore.DifferenceModel(var=0.5), train.margin / train.margin.std()
    kernel = kickscore.kernel.Constant(settings["lasting"]) + kickscore.kernel.Exponential(
        settings["drifting"], settings["length"]
    )
    for label in np.unique(np.concatenate([train.a, train.b, test.a, test.b])):
        model.add_item(str(label), kernel)
    model.add_item("home", kickscore.kernel.Constant(1.0))
    for a, b, value, time, home in _rows(train, outcome):
        first, second = [a] + ["home"] * (home > 0), [b] + ["home"] * (home < 0)
        if train.margin is not None:
            model.observe(first, second, diff=value, t=time)
        elif value < 0.5:
            model.observe(second, first, t=time)
        else:
            model.observe(first, second, t=time, tie=value == 0.5)
    model.fit(tol=1e-2)
    chances = np.array(
        [model.probabilities([a], [b], t=time) for a, b, _, time, _ in _rows(test, test.result)]
    )
    return logit((1 + chances[:, 0] - chances[:, -1]) / 2)


PEERS = {"whr": Peer(_whr_start, _whr), "kickscore": Peer(_kickscore_start, _kickscore)}


def tuned_score(peer: Peer, protocol: Protocol) -> float | None:
    """The score on the test games, or None for a walk."""
    if protocol.test[0].walk:
        return None
    later_games = np.cumsum([len(fold.test) for fold in reversed(protocol.batch_tuning)])
    folds = protocol.batch_tuning[-1 - int(np.searchsorted(later_games, TUNING_GAMES)) :]

    def trial(settings: Settings) -> tuple[float, Floats]:
        score_of = _scorer(peer, settings, folds, protocol.metric)
        fitted = minimize(score_of, [1.0, 0.1], method="Nelder-Mead")
        print(f"{fitted.fun:.5f}: {settings}", file=sys.stderr)
        return fitted.fun, fitted.x

    settings = peer.start(_history(folds[-1]))
    score, link = trial(settings)
    for name in settings:
        first = settings[name]
        for step in (_STEP, 1 / _STEP):
            for _ in range(_MOST_STEPS if settings[name] == first else 0):
                moved = settings | {name: settings[name] * step}
                moved_score, moved_link = trial(moved)
                if moved_score >= score:
                    break
                settings, score, link = moved, moved_score, moved_link
    return _scorer(peer, settings, protocol.test, protocol.metric)(link)


def _scorer(
    peer: Peer, settings: Settings, folds: Sequence[fb.Fold], metric: str
) -> Callable[[Floats], float]:
    """Fits the peer, and returns its score as a function of the scale and the home term."""
    log_odds = np.concatenate([peer.log_odds(_history(f), f.test, settings) for f in folds])
    test = fb.concat([fold.test for fold in folds])
    return lambda link: fb.score(test, expit(link[0] * log_odds + link[1] * test.home), metric)


def _history(fold: fb.Fold) -> fb.Games:
    games = in_time_order(fold.train)[0]
    return games if games.season is None else games[games.season > games.season[-1] - SEASONS_KEPT]


def _rows(games: fb.Games, outcome: Floats) -> list[tuple[str, str, float, float, int]]:
    columns = games.a.astype(str), games.b.astype(str), outcome, games.clock, games.home
    return list(zip(*(column.tolist() for column in columns), strict=True))
