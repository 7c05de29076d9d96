"""March Mania's calendar and seeds: which games come before a tournament, and which are scored."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from formbook.arrays import Array, Floats
from formbook.contests.files import read_listings
from formbook.errors import InputError, some, warn, whole_number
from formbook.games import Games, played_games
from formbook.reading.layouts import Layout
from formbook.reading.times import DAYS_A_SEASON
from formbook.sources import GamesLike, as_games

_FIRST_TOURNAMENT_DAY = 134  # The files number each season's days so that the draw is on day 132.

_SEEDS = Layout("seeds", {"Season": "season", "Seed": "seed", "TeamID": "teamid team teamname"})


@dataclass(frozen=True)
class Seed:
    """A team's place in a draw."""

    season: int | None
    name: str
    """Such as W01. The two teams of a play-in have the names W16a and W16b."""
    team: str


def read_seeds(source: Any) -> Iterator[Seed]:
    """The rows of one or more seeds files."""
    seen = set()
    for listing in read_listings(source, _SEEDS):
        rows = zip(listing.seasons(), listing.texts("Seed"), listing.texts("TeamID"), strict=True)
        for row, (season, name, team) in enumerate(rows):
            if (season, team) in seen:
                listing.refuse(row, "TeamID", "has a seed in this season already")
            seen.add((season, team))
            yield Seed(season, name, team)


def tournament_start(season: int | Floats) -> Any:
    """The time at which a season's tournament begins, on the clock that ``read`` gives it."""
    return DAYS_A_SEASON * season + _FIRST_TOURNAMENT_DAY


def has_contest_calendar(games: Games) -> bool:
    """Whether the times were read from the columns Season and DayNum."""
    if games.season is None or games.season.dtype.hasobject or games.has_dates:
        return False
    day = games.time - DAYS_A_SEASON * games.season
    return games.has_times and bool(((day >= 0) & (day < DAYS_A_SEASON)).all())


def contest_games(source: GamesLike) -> tuple[Games, Floats]:
    """The games that have a result, and their seasons."""
    games = played_games(as_games(source))
    if games.season is None or not has_contest_calendar(games):
        raise InputError(
            "these games do not show where a tournament begins; read them from March Mania's "
            "results files, which have the columns Season and DayNum"
        )
    return games, games.season


def before_tournament(games: GamesLike, season: int) -> Games:
    """The games that were played before a season's tournament began, earlier seasons included."""
    played = contest_games(games)[0]
    return played[played.time < tournament_start(whole_number("season", season, 0))]


def check_history(known: Games, season: int, teams: Array) -> None:
    """Refuse to forecast a tournament from no games, and warn if none is from its season."""
    named = some(np.unique(teams).tolist(), 3)
    if len(known) == 0:
        raise InputError(
            f"the teams {named} have no games before the {season} tournament; give the results "
            "of every competition in the submission"
        )
    if known.season is not None and (latest := known.season.max()) < season:
        warn(f"the teams {named} have no games in {season}; their latest are from {latest:g}")


def tournament_games(games: GamesLike, seeds: Any) -> Games:
    """The games that the contest scores: those of the tournaments, without the play-ins.

    Args:
        games: March Mania's results. Those of regular seasons are left out.
        seeds: The seeds file or files, for every tournament among the games.
    """
    played, season = contest_games(games)
    inside = played.time >= tournament_start(season)
    played, seed_of = played[inside], {(s.season, s.team): s.name for s in read_seeds(seeds)}

    def line(year: int, team: object) -> str:
        """The team's line in the draw, which the two teams of a play-in share."""
        if (name := seed_of.get((year, str(team)))) is None:
            raise InputError(f"team {team} played in the {year} tournament, but has no seed in it")
        return name.casefold().rstrip("ab")

    sides = zip(map(int, season[inside]), played.a.tolist(), played.b.tolist(), strict=True)
    return played[np.array([line(year, a) != line(year, b) for year, a, b in sides], dtype=bool)]
