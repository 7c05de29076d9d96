"""March Mania's submission files: a chance for each pair of teams that could meet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from formbook.arrays import Array, Floats, frozen
from formbook.contests.chances import as_expected_scores
from formbook.contests.files import read_listings
from formbook.contests.seasons import (
    before_tournament,
    check_history,
    contest_games,
    tournament_games,
    tournament_start,
)
from formbook.errors import InputError, some
from formbook.games import Games
from formbook.models.base import Model, as_model
from formbook.reading.layouts import Layout
from formbook.sources import GamesLike
from formbook.validation import score
from formbook.writing import PathLike, replacing

_LAYOUT = Layout("submissions", {"ID": "id", "Pred": "pred"})
_ID = re.compile(r"(\d{4})_(\d{1,9})_(\d{1,9})")


@dataclass(frozen=True, eq=False)
class Submission:
    """The rows of a submission file. Its methods return a new one, and never change it."""

    ids: Array = field(repr=False)
    """Each row's season, first team and second team."""
    forecasts: Floats
    """The chance that the first team wins, or NaN for an empty cell."""
    header: tuple[str, str]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def fixtures(self) -> Games:
        """The rows as games on neutral ground, on the first day of their tournament."""
        season, a, b = self.ids.T
        return Games(a, b, season=season, time=tournament_start(season))

    def fill(self, model: Model, games: GamesLike, *, n_threads: int | None = None) -> "Submission":
        """Forecast each season's rows from the games before that season's tournament.

        Competitions that never meet, such as the men's and the women's, are fitted apart.

        Args:
            model: Its settings are used. It is not changed.
            games: March Mania's results, of any seasons. Later games are never seen.
            n_threads: The result does not depend on it.
        """
        model, games = as_model(model), contest_games(games)[0]
        fixtures, forecasts = self.fixtures, np.empty(len(self))
        for season in np.unique(self.ids[:, 0]).tolist():
            rows = np.flatnonzero(self.ids[:, 0] == season)
            for known, part in _competitions(before_tournament(games, season), fixtures[rows]):
                check_history(known, season, self.ids[rows[part], 1:])
                fitted = model.clone().fit(known, n_threads=n_threads)
                forecasts[rows[part]] = fitted.predict(fixtures[rows[part]])
        return self.with_forecasts(forecasts)

    def with_forecasts(self, forecasts: ArrayLike) -> "Submission":
        """The same rows with other forecasts, such as sharpened or blended ones."""
        checked = as_expected_scores("forecasts", forecasts)
        if len(checked) != len(self):
            raise InputError(f"there are {len(checked):,} forecasts and {len(self):,} rows")
        return replace(self, forecasts=frozen(checked))

    def predict(self, games: Games) -> Floats:
        """Side a's chance in each game, from the row for its season and teams in either order."""
        if games.season is None or games.season.dtype.hasobject:
            raise InputError("a submission can only forecast games whose season is a year")
        chance_of = {}
        for (season, a, b), chance in zip(self.ids.tolist(), self.forecasts, strict=True):
            if not np.isnan(chance):
                chance_of[f"{season}_{a}_{b}"], chance_of[f"{season}_{b}_{a}"] = chance, 1 - chance
        sides = zip(games.season, games.a, games.b, strict=True)
        wanted = [f"{season:g}_{a}_{b}" for season, a, b in sides]
        if absent := [name for name in wanted if name not in chance_of]:
            raise InputError(f"the submission has no forecast for {some(absent)}")
        return np.array([chance_of[name] for name in wanted], dtype=np.float64)

    def score(self, results: GamesLike, seeds: Any, metric: str = "log_loss") -> float:
        """Score the rows whose games were played, without the play-ins, as the contest does.

        Args:
            results: Tournament results. Other games and other seasons are left out.
            seeds: The seeds file or files, which tell the play-ins.
            metric: ``log_loss``, ``brier``, or another that ``formbook.score`` knows.
        """
        games, season = contest_games(results)
        games = tournament_games(games[np.isin(season, self.ids[:, 0])], seeds)
        if len(games) == 0:
            seasons = some(np.unique(self.ids[:, 0]).tolist())
            raise InputError(f"the results have no tournament games to score from {seasons}")
        return score(games, self.predict(games), metric)

    def write(self, path: PathLike) -> None:
        """Save as CSV, with the header and the order of rows that were read."""
        forecasts = as_expected_scores(self.header[1], self.forecasts).tolist()
        rows = zip(self.ids.tolist(), forecasts, strict=True)
        lines = [",".join(self.header), *(f"{year}_{a}_{b},{p}" for (year, a, b), p in rows)]
        with replacing(path) as file:
            file.write("\n".join([*lines, ""]).encode())


def read_submission(source: Any) -> Submission:
    """Read a sample or a finished submission, whose ids are like ``2017_1112_1116``.

    Args:
        source: A file or frame with the columns ID and Pred, or a list of them.
    """
    listings = read_listings(source, _LAYOUT)
    ids, forecasts, seen = [], [], set()
    for listing in listings:
        for row, text in enumerate(listing.texts("ID")):
            if not (parts := _ID.fullmatch(text)) or int(parts[2]) == int(parts[3]):
                listing.refuse(row, "ID", "is not a season and two teams, as in 2017_1112_1116")
            season, a, b = map(int, parts.groups())
            if (pair := (season, min(a, b), max(a, b))) in seen:
                listing.refuse(row, "ID", "repeats an earlier row's teams")
            seen.add(pair)
            ids.append((season, a, b))
        forecasts.append(chances := listing.numbers("Pred"))
        if (wrong := (chances < 0) | (chances > 1)).any():
            listing.refuse(int(wrong.argmax()), "Pred", "is not a chance from 0 to 1")
    header = listings[0].columns["ID"].name, listings[0].columns["Pred"].name
    return Submission(frozen(np.array(ids)), frozen(np.concatenate(forecasts)), header)


def _competitions(games: Games, fixtures: Games) -> Iterator[tuple[Games, Array]]:
    """For each group of teams that is linked by games or fixtures: its games, and its fixtures."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    played = games.contents.sides
    coming = fixtures.contents.sides.recoded(played.labels)
    a, b = np.concatenate([played.a, coming.a]), np.concatenate([played.b, coming.b])
    links = coo_array((np.ones(len(a)), (a, b)), shape=(len(coming.labels), len(coming.labels)))
    group_of = connected_components(links, directed=False)[1]
    for group in np.unique(group_of[coming.a]):
        yield games[group_of[played.a] == group], group_of[coming.a] == group
