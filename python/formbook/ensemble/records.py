"""The features that need no model: what each side had done before a game."""

import numpy as np

from formbook.arrays import Array, Floats, factorise
from formbook.ensemble.columns import Columns
from formbook.ensemble.ledger import Ledger, Pages, both_sides
from formbook.ensemble.rpi import rpi_before, season_starts
from formbook.games import Games
from formbook.models.coding import Coding

_FORM_KEPT = 0.5 ** (1 / 5)  # A game counts half as much five games later.


class Records:
    """Some games that count, in time order, filed by competitor, by pair and by context."""

    def __init__(self, history: Games) -> None:
        self._history = history
        self._coding = Coding.of(history, ("time", "covariates"))[0]
        self._sides = self._codes(history)
        self._scores = both_sides(history.result, 1 - history.result)
        self._margins = None if history.margin is None else _signed(np.nan_to_num(history.margin))
        self._careers = Ledger(self._sides)
        self._won = self._careers.running_total(self._scores)

    def careers(self, games: Games, known: Array) -> Pages:
        """Each side's games among the first ``known`` of the history."""
        return self._careers.before(self._codes(games), known)

    def shares(self, games: Games, known: Array) -> Floats:
        """Each side's share of the points in those games."""
        return self._share(self.careers(games, known))

    def columns(self, games: Games, known: Array, last: int) -> Columns:
        """The features of some games, with each side's ``last`` few games in full."""
        self._coding.view(games)  # It refuses another kind of time, or a missing covariate.
        history, codes, careers = self._history, self._codes(games), self.careers(games, known)
        sided = {
            "games": careers.count.astype(np.float64),
            "share": self._share(careers),
            "form": 0.5 + careers.latest(self._form(self._scores - 0.5)),
        }
        if self._margins is not None:
            sided["margin_form"] = careers.latest(self._form(self._margins))
        if history.has_times:
            sided["rest"] = self._time_since(games, careers, 1)
        if history.context is not None:
            sided["context_share"] = self._context_share(games, codes, known)
        sided |= rpi_before(self._sides, self._scores, season_starts(history.season), codes, known)
        if last:
            sided |= self._last_games(games, careers, last)
        venue = Columns({"home": games.home.astype(np.float64)}, sided=sided)
        covariates = Columns({name: games.covariates[name] for name in history.covariates})
        return venue | self._head_to_head(codes, known) | covariates

    def _codes(self, games: Games) -> Array:
        sides = games.contents.sides.recoded(self._coding.labels)
        return both_sides(sides.a, sides.b).astype(np.int64)

    def _share(self, careers: Pages) -> Floats:
        return _cautious_share(careers.latest(self._won), careers.count)

    def _form(self, values: Floats) -> Floats:
        return (1 - _FORM_KEPT) * self._careers.running_total(values, _FORM_KEPT)

    def _time_since(self, games: Games, careers: Pages, back: int) -> Floats:
        """A game with no time, or one that is not later than the history, is taken to be next."""
        clock = self._history.clock
        now = games.clock[:, None] if games.has_times else clock[-1]
        return np.maximum(now - careers.latest(both_sides(clock, clock), now, back), 0)

    def _head_to_head(self, codes: Array, known: Array) -> Columns:
        ledger = Ledger(_paired(self._sides, self._sides[:, ::-1]))
        meetings = ledger.before(_paired(codes, codes[:, ::-1]), known)
        won = meetings.latest(ledger.running_total(self._scores))
        return Columns(
            signed={"head_to_head": won[:, 0] - won[:, 1]},
            neutral={"meetings": meetings.count[:, 0].astype(np.float64)},
        )

    def _context_share(self, games: Games, codes: Array, known: Array) -> Floats:
        contexts = [
            np.full(len(some), None) if some.context is None else some.context
            for some in (self._history, games)
        ]
        then, now = np.split(factorise(np.concatenate(contexts))[0][:, None], [len(self._history)])
        ledger = Ledger(_paired(self._sides, then))
        alike = ledger.before(_paired(codes, now), known)
        return _cautious_share(alike.latest(ledger.running_total(self._scores)), alike.count)

    def _last_games(self, games: Games, careers: Pages, last: int) -> dict[str, Floats]:
        history = self._history
        share = self.shares(history, np.searchsorted(history.clock, history.clock))
        facts = {
            "result": (self._scores, 0.5),
            "home": (_signed(history.home), 0.0),
            "opponent": (share[:, ::-1].copy(), 0.5),
        }
        if self._margins is not None:
            facts["margin"] = (self._margins, 0.0)
        if history.score_a is not None and history.score_b is not None:
            facts["points"] = (np.nan_to_num(both_sides(history.score_a, history.score_b)), 0.0)
        found = {}
        for back in range(1, last + 1):
            for name, (values, otherwise) in facts.items():
                found[f"last{back}_{name}"] = careers.latest(values, otherwise, back)
            if history.has_times:
                found[f"last{back}_age"] = self._time_since(games, careers, back)
        return found


def _signed(for_a: Array) -> Floats:
    return both_sides(for_a, -for_a) + 0.0


def _paired(codes: Array, others: Array) -> Array:
    return np.asarray(codes << 32 | others)


def _cautious_share(won: Floats, played: Array) -> Floats:
    """Laplace's rule: everyone starts with one win and one loss."""
    return np.asarray((won + 1) / (played + 2))
