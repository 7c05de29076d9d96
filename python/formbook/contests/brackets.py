"""Each team's exact chance of reaching each round of a knockout."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from formbook.arrays import Array, Floats
from formbook.contests.files import read_listings
from formbook.contests.seasons import (
    check_history,
    has_contest_calendar,
    read_seeds,
    tournament_start,
)
from formbook.contests.submissions import Submission
from formbook.errors import InputError, some, whole_number
from formbook.games import Games
from formbook.models.base import Model, as_model
from formbook.reading.layouts import Layout
from formbook.sources import as_games
from formbook.tables import Library, Table, to_table

_SLOTS = Layout(
    "slots",
    {"Season": "season", "Slot": "slot", "StrongSeed": "strongseed", "WeakSeed": "weakseed"},
)
_NAMES = Layout("names", {"TeamID": "teamid", "TeamName": "teamname"})


@dataclass(frozen=True)
class Bracket:
    """A knockout of any shape, with byes and play-ins.

    Raises:
        InputError: The slots do not lead every seed to one final.
    """

    teams: Mapping[str, str]
    """The team of each seed."""
    slots: Mapping[str, tuple[str, str]]
    """The two sides of each game: seeds, or other slots, which stand for their winners."""
    season: int | None = None
    names: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What the table shows for each team."""

    def __post_init__(self) -> None:
        self._depths()

    def chances(self, forecaster: Model | Submission) -> Table:
        """Each team's chance of reaching each round, with the likeliest champion first.

        Games are independent and on neutral ground, and a coin settles a draw.

        Args:
            forecaster: A submission, or a model that was fitted before the tournament.

        Returns:
            ``seed``, ``team``, and then ``last_64``, ``last_32`` and so on to ``final`` and
            ``champion``. The first round that not every team reaches comes first.
        """
        teams = np.array(list(self.teams.values()), dtype=object)
        reached = self._reached(self._win_chances(forecaster, teams))
        library: Library = "polars"
        names = dict(self.names)
        if isinstance(forecaster, Model):
            library = forecaster.origin.library
            names = forecaster.learned.games.contents.names | names

        columns = {"seed": np.array(list(self.teams), dtype=object), "team": teams}
        if names.keys() & set(teams):
            shown = np.array([names.get(team, team) for team in teams], dtype=object)
            columns |= {"team": shown, "id": teams}
        for depth in reversed(range(len(reached))):
            columns[{0: "champion", 1: "final"}.get(depth, f"last_{2**depth}")] = reached[depth]
        order = np.argsort(-reached[0], kind="stable")
        return to_table({name: column[order] for name, column in columns.items()}, library)

    def _reached(self, beats: Floats) -> Floats:
        """Depths x teams: the chance of holding a place at that depth, or of starting above it."""
        depths = self._depths()
        holder = dict(zip(self.teams, np.eye(len(self.teams)), strict=True))
        start = np.array([depths[seed] for seed in self.teams])
        reached = (np.arange(start.max())[:, None] >= start).astype(np.float64)
        for slot in reversed(depths):
            if slot in self.slots:
                one, other = (holder.pop(side) for side in self.slots[slot])
                holder[slot] = one * (beats @ other) + other * (beats @ one)
                reached[depths[slot]] += holder[slot]
        return reached

    def _win_chances(self, forecaster: Model | Submission, teams: Array) -> Floats:
        """The chance that the team of each row beats that of each column."""
        a, b = np.triu_indices(len(teams), 1)
        if isinstance(forecaster, Submission):
            fixtures = Games(teams[a], teams[b], season=self.season)
        else:
            fixtures = self._fixtures_for(as_model(forecaster), teams[a], teams[b])
        beats = np.zeros((len(teams), len(teams)))
        beats[a, b] = forecaster.predict(fixtures)
        beats[b, a] = 1 - beats[a, b]
        return beats

    def _fixtures_for(self, model: Model, a: Array, b: Array) -> Games:
        """Neutral games after the model's last, with the teams spelt as the model knows them."""
        known, spelt = model.learned.games, as_games({"a": a, "b": b}, model.origin)
        if self.season is None or not has_contest_calendar(known):
            return Games(spelt.a, spelt.b, time=known.time.max() if known.has_times else None)
        start = tournament_start(self.season)
        if (known.played & (known.time >= start)).any():
            raise InputError(
                f"the model has seen games from the {self.season} tournament or later; fit it to "
                f"before_tournament(games, {self.season})"
            )
        check_history(known, self.season, np.union1d(spelt.a, spelt.b))
        return Games(spelt.a, spelt.b, season=self.season, time=start)

    def _depths(self) -> dict[str, int]:
        """How many games each slot and seed is from the final's winner, nearest first."""
        if both := self.slots.keys() & self.teams.keys():
            raise InputError(f"{some(sorted(both))} is both a seed and a slot")
        sides = [side for pair in self.slots.values() for side in pair]
        for side in sides:
            if side not in self.slots and side not in self.teams:
                raise InputError(f"the slots name {side!r}, which is neither a seed nor a slot")
            if sides.count(side) > 1:
                raise InputError(f"the slots send {side!r} to more than one place")
        if len(finals := [slot for slot in self.slots if slot not in sides]) != 1:
            raise InputError(f"the slots must lead to one final, not to {some(finals) or 'none'}")
        depths, waiting = {finals[0]: 0}, finals
        for slot in waiting:
            for side in self.slots.get(slot, ()):
                depths[side] = depths[slot] + 1
                waiting.append(side)
        if stranded := [name for name in (*self.teams, *self.slots) if name not in depths]:
            raise InputError(f"no slot leads from {some(stranded)} to the final")
        return depths


def read_bracket(
    seeds: Any, slots: Any, season: int | None = None, *, names: Any = None
) -> Bracket:
    """Read one tournament's draw.

    Args:
        seeds: A file or frame with the columns Season, Seed and TeamID.
        slots: One with the columns Season, Slot, StrongSeed and WeakSeed.
        season: By default, the latest that has seeds. A file without seasons holds for any.
        names: A file or frame with the columns TeamID and TeamName.
    """
    every_seed = list(read_seeds(seeds))
    if season is None:
        season = max((seed.season for seed in every_seed if seed.season is not None), default=None)
    else:
        season = whole_number("season", season, 0)

    teams: dict[str, str] = {}
    for seed in every_seed:
        if seed.season in (season, None) and teams.setdefault(seed.name, seed.team) != seed.team:
            raise InputError(
                f"the seed {seed.name!r} belongs to both {teams[seed.name]} and {seed.team}; "
                "give the seeds of one tournament"
            )
    games = _read_slots(slots, season)
    if not (teams and games):
        which = "slots" if teams else "seeds"
        raise InputError(f"there are no {which} for {season or 'seeds without a season'}")
    return Bracket(teams, games, season, {} if names is None else _read_names(names))


def _read_names(source: Any) -> dict[str, str]:
    return {
        team: name
        for listing in read_listings(source, _NAMES)
        for team, name in zip(listing.texts("TeamID"), listing.texts("TeamName"), strict=True)
    }


def _read_slots(source: Any, season: int | None) -> dict[str, tuple[str, str]]:
    slots = {}
    for listing in read_listings(source, _SLOTS):
        cells = map(listing.texts, ("Slot", "StrongSeed", "WeakSeed"))
        for row, (year, slot, *sides) in enumerate(zip(listing.seasons(), *cells, strict=True)):
            if year in (season, None):
                if slot in slots:
                    listing.refuse(row, "Slot", "is listed twice")
                slots[slot] = sides[0], sides[1]
    return slots
