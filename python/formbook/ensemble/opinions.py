"""The features that come from a model: its forecast of a game, and its ratings of the sides."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from formbook.arrays import Array, Flags, Floats
from formbook.ensemble.careers import Careers, both_sides
from formbook.ensemble.columns import Columns
from formbook.ensemble.pooling import EVEN, log_odds
from formbook.ensemble.refits import REFIT_GROWTH, thrifty_walk
from formbook.games import Games
from formbook.models.base import Model
from formbook.models.compiled import CompiledModel
from formbook.models.learned import Learned
from formbook.models.online import OnlineModel
from formbook.models.walk import Walk

_Model = TypeVar("_Model", bound=Model)


@dataclass(frozen=True)
class Opinion:
    """What one model made of some games before they were played."""

    forecasts: Floats
    ratings: dict[str, Floats]
    """The skill of each side, and perhaps its deviation."""

    def columns(self, name: str, model: Model, history: Games) -> Columns:
        """The features, named after the model."""
        name = name.replace("-", "_")
        signed = {f"{name}_log_odds": log_odds(self.forecasts)}
        if model.forecasts_margins and history.margin is not None:
            signed[f"{name}_margin"] = self.forecasts[:, 3]
        sided = {f"{name}_{kind}": values for kind, values in self.ratings.items()}
        return Columns(signed, {f"{name}_draw": self.forecasts[:, 1]}, sided)


def mean_forecasts(opinions: Sequence[Opinion]) -> Floats:
    """Rows of win, draw, loss and margin."""
    return np.asarray(sum(opinion.forecasts for opinion in opinions) / len(opinions))


def distinct_names(models: Sequence[Model]) -> list[str]:
    """The models' names, numbered from the second of a kind."""
    seen: Counter[str] = Counter()
    names = []
    for model in models:
        seen[model.name] += 1
        names.append(model.name if seen[model.name] == 1 else f"{model.name}-{seen[model.name]}")
    return names


def fitted(model: _Model, learned: Learned) -> _Model:
    """A copy of the model that has learned this."""
    copy = type(model)(**learned.settings)
    copy._learned = learned
    return copy


def opinion_now(model: Model, fixtures: Games, careers: Careers) -> Opinion:
    """That of a fitted model."""
    if isinstance(model, OnlineModel):
        learned = model.learned
        by_game = learned.remember("ratings by game", lambda: model.ratings_by_game(learned.games))
        return Opinion(model._forecast(fixtures)[0], _latest_ratings(model, by_game, careers))
    return Opinion(model._forecast(fixtures)[0], {"skill": _skills(model, fixtures)})


def opinion_then(
    model: Model, games: Games, careers: Careers, every: float | None, n_threads: int | None
) -> Opinion:
    """A model's opinion of each of the games, which are in time order, from earlier ones."""
    everything = np.ones(len(games), dtype=bool)
    if isinstance(model, OnlineModel):
        ratings = _latest_ratings(model, model.ratings_by_game(games), careers)
        return Opinion(model.walk(games, everything, None, n_threads), ratings)
    walk = _checked_walk(model, games, everything, every)
    forecasts, skills = np.tile(EVEN, (len(games), 1)), np.zeros((len(games), 2))
    for rows, refitted in _refits(model, walk, n_threads):
        test = walk.test[rows]
        forecasts[rows], skills[rows] = refitted._forecast(test)[0], _skills(refitted, test)
    return Opinion(forecasts, {"skill": skills})


def _checked_walk(model: Model, games: Games, tested: Flags, every: float | None) -> Walk:
    if isinstance(model, CompiledModel):
        model.check_games(games)
    return thrifty_walk(games, tested, every, 0 if every else REFIT_GROWTH)


def _refits(model: Model, walk: Walk, n_threads: int | None) -> Iterator[tuple[slice, Model]]:
    """Each stage that has earlier games, and the model as it stood then."""
    seen = chose_on = 0
    for stage in walk.stages():
        if (known := walk.known[stage.start]) == 0:
            continue
        # An ensemble takes long to choose its ways, and keeps them through an update.
        if isinstance(model, CompiledModel) or known >= 2 * chose_on:
            learned, chose_on = model._learn(walk.history[:known], n_threads), known
        else:
            learned = model._learn_more(walk.history[seen:known], n_threads)
        model, seen = fitted(model, learned), known
        yield stage, model


def _skills(model: Model, games: Games) -> Floats:
    sides = games.contents.sides.recoded(model.learned.labels)
    codes: Array = both_sides(sides.a, sides.b)
    return np.where(codes < len(model.skill_), model.skill_.take(codes, mode="clip"), 0.0)


def _latest_ratings(
    model: OnlineModel, by_game: dict[str, Floats], careers: Careers
) -> dict[str, Floats]:
    """Each side's rating as it stood after the last time that it played."""
    # A game of next to no weight leaves its sides at the prior.
    prior = model.ratings_by_game(Games([0], [1], [0.5], weight=[1e-12]))
    return {
        kind: careers.latest.of(by_game[kind], prior[kind][0].round(9))
        for kind in (["skill", "deviation"] if model.has_deviation else ["skill"])
    }
