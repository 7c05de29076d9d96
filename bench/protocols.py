"""The forecasting tests: which games choose a model's settings, and which games judge it.

Every tuning game comes before every test game.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

import formbook as fb
from bench.harness import data_folder
from formbook.arrays import Array, Floats

DAYS_BETWEEN_REFITS = 7
"""In a walk, for a batch model. It is tuned on fewer years and fewer refits, to save time."""
DAYS_BETWEEN_REFITS_IN_TUNING = 28
YEARS_OF_BATCH_TUNING = 4


@dataclass(frozen=True)
class Protocol:
    """Folds to tune on, and folds to be judged on."""

    metric: str
    batch_tuning: list[fb.Fold]
    online_tuning: list[fb.Fold]
    test: list[fb.Fold]
    published: Floats | None = None
    """FiveThirtyEight's forecasts of the test games."""

    def score(self, model: fb.Model) -> float:
        """The score over all the test games."""
        evaluation = fb.evaluate(model, self.test, self.metric)
        return float(np.average(evaluation.scores, weights=evaluation.games))


def chess() -> Protocol:
    """Months 96 to 100 of the 2010 contest, from months 1 to 95."""
    games = fb.read(data_folder() / "chess_2010/training_data.csv")
    earlier, later = games[games.time <= 95], games[games.time > 95]
    tuning = fb.rolling_folds(earlier, n=6, horizon=5)
    return Protocol("period_rmse", tuning, tuning, [fb.Fold(earlier, later)])


def ncaa() -> Protocol:
    """The men's tournaments of 2003 to 2021 without play-ins, each from the games before it."""
    folder = data_folder() / "ncaa_men"
    tournaments = fb.read(folder / "MNCAATourneyCompactResults.csv")
    games = fb.concat([fb.read(folder / "MRegularSeasonCompactResults.csv"), tournaments])
    seeds = pl.read_csv(folder / "MNCAATourneySeeds.csv")
    seed = {(season, team): text for season, text, team in seeds.iter_rows()}

    def fold(season: int) -> fb.Fold:
        tournament = tournaments[tournaments.season == season]
        # The two sides of a play-in share a seed, as in W16a and W16b.
        sides = zip(tournament.a.tolist(), tournament.b.tolist(), strict=True)
        proper = [seed[season, a][:3] != seed[season, b][:3] for a, b in sides]
        return fb.Fold(games[games.time < tournament.time.min()], tournament[proper])

    return Protocol(
        "log_loss",
        batch_tuning=[fold(season) for season in range(1990, 2003)],
        online_tuning=[_walk(games, games.season, 1990, 2002)],
        test=[fold(season) for season in range(2003, 2022) if season != 2020],
    )


def atp() -> Protocol:
    """Men's tennis in 2015 to 2024, with the surface as the context."""
    games = fb.read(data_folder() / "atp/atp_matches_*.csv.gz")
    return _walked("log_loss", games, _year(games), tuning=(2000, 2014), test=(2015, 2024))


def nba() -> Protocol:
    """The seasons 2001 to 2020."""
    games = fb.read(data_folder() / "nba/nba_elo.csv.gz", extra=["elo_prob1"])
    games = games[games.played]
    return _walked("log_loss", games, games.season, tuning=(1985, 2000), test=(2001, 2020))


def nfl() -> Protocol:
    """The seasons 2001 to 2020."""
    games = fb.read(data_folder() / "nfl/nfl_games.csv", extra=["elo_prob1"])
    return _walked("log_loss", games, games.season, tuning=(1975, 2000), test=(2001, 2020))


def football() -> Protocol:
    """Men's internationals in 2011 to 2025, scored on win, draw and loss."""
    games = fb.read(data_folder() / "football/results.csv")
    return _walked("log_loss_3way", games, _year(games), tuning=(1990, 2010), test=(2011, 2025))


PROTOCOLS: dict[str, Callable[[], Protocol]] = {
    protocol.__name__: protocol for protocol in (chess, ncaa, atp, nba, nfl, football)
}


def _walked(
    metric: str, games: fb.Games, year: Array, tuning: tuple[int, int], test: tuple[int, int]
) -> Protocol:
    recent = tuning[1] - YEARS_OF_BATCH_TUNING + 1, tuning[1]
    judged = _walk(games, year, *test, every=DAYS_BETWEEN_REFITS)
    published = judged.test.extra.get("elo_prob1")
    return Protocol(
        metric,
        batch_tuning=[_walk(games, year, *recent, every=DAYS_BETWEEN_REFITS_IN_TUNING)],
        online_tuning=[_walk(games, year, *tuning)],
        test=[judged],
        published=None if published is None else published.astype(np.float64),
    )


def _walk(games: fb.Games, year: Array, first: int, last: int, every: int | None = None) -> fb.Fold:
    tested = games[(year >= first) & (year <= last)]
    return fb.Fold(games[year < first], tested, walk=True, every=every)


def _year(games: fb.Games) -> Array:
    return games.time.astype("datetime64[Y]").astype(np.int64) + 1970
