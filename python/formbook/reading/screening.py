"""The rows that are left out of a read, each with a word to the user."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from formbook.arrays import Array, Flags, take
from formbook.errors import InputError
from formbook.games import Games, from_contents
from formbook.labels import Labels, encode
from formbook.reading import layouts, mirrors
from formbook.reading.names import as_numbers
from formbook.reading.table import Table

_UNKNOWN_PLAYER = "?"
_BYES = {"bye", "byeweek", "fullpointbye", "halfpointbye", "zeropointbye"}
_SOURCES_LISTED = 5


class Screen:
    """The games that are still in, and the sources' rows that they came from."""

    def __init__(self, tables: Sequence[Table], games: Games) -> None:
        self._tables, self._games = tables, games
        self._starts = np.cumsum([0, *map(len, tables)])
        self._source_rows: Array | None = None  # None while no row has been left out.
        self.notes: list[str] = []

    def refuse_self_play(self) -> None:
        """Raise if a competitor plays itself."""
        if len(rows := np.flatnonzero(self._self_play())):
            raise InputError(f"{self._where(rows)}: a competitor plays itself; correct the row")

    def leave_out_unusable(self) -> None:
        """Leave out results against an unknown player, byes and self-play."""
        sides = self._games.contents.sides
        if (
            not sides.labels.are_numbers
            and (unknown := sides.labels.values == _UNKNOWN_PLAYER).any()
        ):
            # Rating all unknown players as one would link people who share no opponent.
            rows = (unknown[sides.a] | unknown[sides.b]) & self._games.played
            self._leave_out(np.flatnonzero(rows), f"a side is unknown ({_UNKNOWN_PLAYER!r})")
        self._leave_out_byes()
        self._leave_out(np.flatnonzero(self._self_play()), "a competitor plays itself")

    def count_mirrors_once(self, mirrored: bool | None) -> None:
        """Leave out each game's second listing if the signs are clear, and warn if they are not."""
        games = self._games
        if mirrored is not None:
            if mirrored:
                self._drop(mirrors.find_mirrors(games).rows)
            return
        # A log of each team's games is mirrored by nature. Other layouts can be so by chance.
        is_log = all(table.plan.layout is layouts.TEAM_AND_OPPONENT for table in self._tables)
        least_share = 0.5 if is_log else 0.9
        if not is_log and not mirrors.may_be_mirrored(games, least_share):
            return
        found = mirrors.find_mirrors(games)
        throughout, has_points = found.share >= least_share, games.margin is not None
        if (throughout and (is_log or games.has_times or has_points)) or (
            is_log and games.has_dates and has_points
        ):
            reason = "a game is listed twice, once for each side (mirrored=False counts both)"
            self._leave_out(found.rows, reason)
        elif len(found.rows) > 0 and (throughout or (is_log and games.has_times)):
            self.notes.append(
                f"{len(found.rows):,} game(s) may be listed twice, once for each side, and both "
                f"rows count: {self._where(found.rows)}; pass mirrored=True to count them once, "
                "or mirrored=False if they are different games"
            )

    def remaining(self) -> Games:
        """The games that are left, with the labels that ``Games`` itself would give them."""
        sides = self._games.contents.sides
        numbers = sides.labels.values if sides.labels.are_numbers else None
        if numbers is None and self._source_rows is not None:
            sides = sides.without_unused_labels()
            numbers = as_numbers(sides.labels.values.tolist())
        if numbers is not None:
            sides = encode(take(numbers, sides.a), take(numbers, sides.b))
        return from_contents(replace(self._games.contents, sides=sides))

    def _leave_out_byes(self) -> None:
        """Bye is a surname too, so one that wins or that earlier games had is a competitor."""
        contents, earlier = self._games.contents, self._tables[0].naming.known
        for code, name in _called_bye(contents.sides.labels, contents.names):
            if name in earlier:
                continue
            sides, result = self._games.contents.sides, self._games.result
            is_a, is_b = sides.a == code, sides.b == code
            rows = np.flatnonzero(is_a | is_b)
            if name.isalpha() and ((is_a & (result > 0.5)) | (is_b & (result < 0.5))).any():
                self.notes.append(
                    f"{name!r} has won a game, so it is taken for a competitor: "
                    f"{self._where(rows)}; remove those rows if they are byes"
                )
            else:
                remedy = "; if that is a competitor, give it another name with aliases="
                self._leave_out(rows, f"a side is {name!r}, which is no game", remedy)

    def _self_play(self) -> Flags:
        sides = self._games.contents.sides
        return np.equal(sides.a, sides.b)

    def _leave_out(self, rows: Array, reason: str, remedy: str = "") -> None:
        if len(rows) > 0:
            where = self._where(rows)
            self.notes.append(f"left out {len(rows):,} row(s) where {reason}: {where}{remedy}")
            self._drop(rows)

    def _drop(self, rows: Array) -> None:
        kept = np.delete(np.arange(len(self._games)), rows)
        self._games, self._source_rows = self._games[kept], self._in_sources(kept)

    def _in_sources(self, rows: Array) -> Array:
        return rows if self._source_rows is None else self._source_rows[rows]

    def _where(self, rows: Array) -> str:
        by_table = np.split(rows := self._in_sources(rows), np.searchsorted(rows, self._starts[1:]))
        places = [
            table.sheet.where((own - start).tolist())
            for table, start, own in zip(self._tables, self._starts, by_table, strict=False)
            if len(own) > 0
        ]
        return "; ".join(places[:_SOURCES_LISTED]) + "; and more" * (len(places) > _SOURCES_LISTED)


def _called_bye(labels: Labels, names: Mapping[str, str]) -> list[tuple[int, str]]:
    """The code and name of each side that a table would show as a bye."""
    if labels.are_numbers and not names:
        return []
    shown = labels.as_text().tolist()
    shown = list(map(names.get, shown, shown)) if names else shown
    if "bye" not in "".join(shown).lower():
        return []
    likely = ((code, name) for code, name in enumerate(shown) if "bye" in name.lower())
    return [(code, name) for code, name in likely if layouts.key(name) in _BYES]
