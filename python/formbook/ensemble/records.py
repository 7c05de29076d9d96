"""The features that need no model: what each side had done before a game."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from formbook import _core
from formbook.arrays import Array, Codes, Floats, factorise
from formbook.ensemble.careers import Careers, Entries, both_sides, cautious_share
from formbook.ensemble.columns import Columns
from formbook.ensemble.refits import lagged, runs
from formbook.games import Games
from formbook.labels import Sides
from formbook.models.coding import Coding
from formbook.models.walk import games_before
from formbook.runtime import thread_count

_RPI_GROWTH = 1 / 32  # Of the season's games, between one reckoning and the next.


class Records:
    """Some games that count, in time order, filed by competitor, by pair and by context.

    ``known`` is how many of them each game may see, and never falls. If it is None they all count,
    and after the first such call the time no longer depends on their number.
    """

    def __init__(self, history: Games, n_threads: int | None = None) -> None:
        self.history, self._sides, self._n_threads = history, history.contents.sides, n_threads
        self._coding = Coding.of(history, ("time", "covariates"))[0]
        self._view = Coding.of(history, ("margin",))[1]
        self._final: dict[str, Sequence[Array]] = {}

    def careers(self, games: Games, known: Codes | None) -> Careers:
        """What each side of these games had done."""
        count, won, form, margin_form, latest = self._by_side(self._standings, games, known)
        has_margins = self.history.margin is not None
        return Careers(count, won, form, margin_form if has_margins else None, Entries(latest))

    def columns(self, games: Games, known: Codes | None, careers: Careers, last: int) -> Columns:
        """The features of some games, with each side's ``last`` few games in full."""
        self._coding.view(games)  # It refuses another kind of time, or a missing covariate.
        history = self.history
        sided = {"games": careers.games, "share": careers.share, "form": careers.form}
        if careers.margin_form is not None:
            sided["margin_form"] = careers.margin_form
        if history.has_times:
            sided["rest"] = self._time_since(games, careers.latest)
        if history.context is not None:
            sided["context_share"] = self._context_share(games, known)
        sided["schedule"], sided["rpi"] = self._by_side(self._rpi, games, known)
        if last:
            sided |= self._last_games(games, careers.latest, last)
        venue = Columns({"home": games.home.astype(np.float64)}, sided=sided)
        covariates = Columns({name: games.covariates[name].copy() for name in history.covariates})
        return venue | self._head_to_head(games, known) | covariates

    def _recoded(self, games: Games) -> Sides:
        return games.contents.sides.recoded(self._sides.labels)

    def _threads(self, games: int) -> int:
        return thread_count(self._n_threads, games)

    def _by_side(
        self,
        reckon: Callable[[_core.Games, Codes], Sequence[Array]],
        games: Games,
        known: Codes | None,
    ) -> list[Array]:
        """What ``reckon`` finds for each side, with a row for each game."""
        sides = self._recoded(games)
        if known is not None:
            return [
                found.T for found in reckon(_core.Games(len(sides.labels), sides.a, sides.b), known)
            ]
        if reckon.__name__ not in self._final:
            # The last code stands for any newcomer.
            everyone = np.arange(len(self._sides.labels) + 1, dtype=np.int32)
            view = _core.Games(len(everyone), everyone, everyone)
            found = reckon(view, np.full_like(everyone, len(self.history)))
            self._final[reckon.__name__] = [table[0] for table in found]
        codes = np.stack([sides.a, sides.b])
        return [
            final.take(codes, mode="clip").T if len(final) else final
            for final in self._final[reckon.__name__]
        ]

    def _standings(self, asked: _core.Games, known: Codes) -> Sequence[Array]:
        fold = _core.Fold(self._view, asked, known=known)
        return _core.standings(fold, self._threads(len(known)))

    def _rpi(self, asked: _core.Games, known: Codes) -> Sequence[Array]:
        starts = _season_starts(self.history.season)
        since = starts[np.searchsorted(starts[1:], known)]
        held = np.concatenate(
            [since[rows] + lagged(known[rows] - since[rows], _RPI_GROWTH) for rows in runs(since)]
        )
        fold = _core.Fold(self._view, asked, known=held)
        return _core.rpi(fold, since, self._pairs, self._threads(len(known)))

    def _time_since(self, games: Games, entries: Entries) -> Floats:
        """A game with no time, or one that is not later than the history, is taken to be next."""
        now = games.clock[:, None] if games.has_times else self._times[-1, 0]
        gaps = entries.of(self._times, now)
        return np.asarray(np.maximum(np.subtract(now, gaps, out=gaps), 0, out=gaps))

    @cached_property
    def _times(self) -> Floats:
        return self.history.clock.repeat(2).reshape(-1, 2)

    def _head_to_head(self, games: Games, known: Codes | None) -> Columns:
        keys, signs = _pairings(self._recoded(games))
        limits = None if known is None else known.astype(np.int64)
        meetings, lead = self._pairs.look_up(keys, limits, self._threads(len(games)))
        lead *= signs
        lead += 0.0  # It clears the sign of a zero.
        return Columns(signed={"head_to_head": lead}, neutral={"meetings": meetings})

    @cached_property
    def _pairs(self) -> _core.Ledger:
        keys, signs = _pairings(self._sides)
        return _core.Ledger(keys, signs * (2 * self.history.result - 1))

    def _context_share(self, games: Games, known: Codes | None) -> Floats:
        numbers, ledger = self._contexts
        codes, distinct = factorise(
            np.full(len(games), None) if games.context is None else games.context
        )
        contexts = np.array([numbers.get(name, len(numbers)) for name in distinct], np.int32)[codes]
        keys = _in_contexts(self._recoded(games), contexts)
        limits = None if known is None else 2 * known.astype(np.int64).repeat(2)
        played, won = ledger.look_up(keys, limits, self._threads(len(games)))
        return cautious_share(won, played).reshape(-1, 2)

    @cached_property
    def _contexts(self) -> tuple[dict[str | None, int], _core.Ledger]:
        assert self.history.context is not None
        codes, distinct = factorise(self.history.context)
        ledger = _core.Ledger(_in_contexts(self._sides, codes), self._scores)
        return {name: code for code, name in enumerate(distinct)}, ledger

    def _last_games(self, games: Games, entries: Entries, last: int) -> dict[str, Floats]:
        found = {}
        for back in range(1, last + 1):
            if back > 1:
                entries = Entries(entries.of(self._previous, -1))
            for name, (values, otherwise) in self._facts.items():
                found[f"last{back}_{name}"] = entries.of(values, otherwise)
            if self.history.has_times:
                found[f"last{back}_age"] = self._time_since(games, entries)
        return found

    @cached_property
    def _previous(self) -> Array:
        rows = np.arange(len(self.history), dtype=np.int32)
        return np.ascontiguousarray(self.careers(self.history, rows).latest.places)

    @cached_property
    def _scores(self) -> Floats:
        return both_sides(self.history.result, 1 - self.history.result)

    @cached_property
    def _facts(self) -> dict[str, tuple[Floats, float]]:
        """What is listed of each game, and what stands in for a game that was never played."""
        history = self.history
        share = self.careers(history, games_before(history.clock)).share
        facts = {
            "result": (self._scores, 0.5),
            "home": (_signed(history.home), 0.0),
            "opponent": (both_sides(share[:, 1], share[:, 0]), 0.5),
        }
        if history.margin is not None:
            facts["margin"] = (_signed(np.nan_to_num(history.margin)), 0.0)
        if history.score_a is not None and history.score_b is not None:
            facts["points"] = (np.nan_to_num(both_sides(history.score_a, history.score_b)), 0.0)
        return facts


def _signed(for_a: Array) -> Floats:
    return both_sides(for_a, -for_a) + 0.0


def _paired(codes: Codes, others: Codes) -> Array:
    keys = codes.astype(np.int64)
    keys <<= 32
    keys |= others
    return keys


def _pairings(sides: Sides) -> tuple[Array, Array]:
    """A key for the two in each game, and 1 or -1 for which of them is a."""
    keys = _paired(np.minimum(sides.a, sides.b), np.maximum(sides.a, sides.b))
    return keys, np.sign(sides.b - sides.a)


def _in_contexts(sides: Sides, contexts: Codes) -> Array:
    return both_sides(_paired(sides.a, contexts), _paired(sides.b, contexts)).ravel()


def _season_starts(season: Array | None) -> Codes:
    """The first game of each season, among games that are in time order."""
    if season is None:
        return np.zeros(1, dtype=np.int32)
    seasons_seen = np.maximum.accumulate(factorise(season)[0])
    return np.flatnonzero(np.diff(seasons_seen, prepend=-1)).astype(np.int32)
