"""What the models that are made of other models have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np

from formbook.arrays import Array, Codes
from formbook.ensemble.opinions import fitted
from formbook.ensemble.refits import lagged, runs
from formbook.games import Games
from formbook.models.base import Model
from formbook.models.leaderboard import Anchor, Display
from formbook.models.learned import Learned
from formbook.models.uncertainty import Errors, Uncertainty
from formbook.tables import Table


@dataclass(eq=False, repr=False)
class Ensemble(Model):
    """Members, and a way to combine them that is chosen from the training games.

    ``update`` teaches the members and keeps that choice. Ratings are those of one member.
    """

    def __repr__(self) -> str:
        return Model.__repr__(type(self)(**self.settings()))

    @property
    def members_(self) -> tuple[Model, ...]:
        """The fitted members."""
        return tuple(self._kept["members"])

    @property
    def rated_by_(self) -> Model:
        """The member whose ratings and history are shown."""
        return self.members_[int(self._kept["shown"])]

    def ratings(self, **options: Any) -> Table:
        """The table of the member ``rated_by_``, in its usual units. See ``Model.ratings``."""
        return self.rated_by_.ratings(**options)

    def display(self, elo: bool = False, anchor: Anchor | None = None) -> Display:
        """That of the member ``rated_by_``."""
        return self.rated_by_.display(elo, anchor)

    def refitted(self, games: Games, n_threads: int | None = None) -> Self:
        """The members fitted to other games. Choosing afresh could change the unit of ratings."""
        taught = [member.refitted(games, n_threads) for member in self.members_]
        return fitted(self, _holding(self.learned.settings, self._kept | {"members": taught}))

    @property
    def _kept(self) -> dict[str, Any]:
        return self.learned.shared

    def _assemble(
        self,
        members: Sequence[Model],
        games: Games,
        n_threads: int | None,
        shown: int = 0,
        **choices: Any,
    ) -> Learned:
        """Fit the members, and keep them with whatever was chosen."""
        taught = [fitted(member, member._learn(games, n_threads)) for member in members]
        return _holding(self.settings(), choices | {"members": taught, "shown": shown})

    def _learn_more(self, new_games: Games, n_threads: int | None) -> Learned:
        taught = [fitted(m, m._learn_more(new_games, n_threads)) for m in self.members_]
        return _holding(self.learned.settings, self._kept | {"members": taught})

    def _report_fit(self) -> None:
        self.rated_by_._report_fit()

    def _history(self, every: float | None) -> tuple[Array, dict[str, Array]]:
        return self.rated_by_._history(every)

    def _uncertainty(self, errors: Errors) -> Uncertainty:
        return self.rated_by_._uncertainty(errors)

    def _rating_columns(self) -> dict[str, Array]:
        return self.rated_by_._rating_columns()


def _holding(settings: dict[str, Any], kept: dict[str, Any]) -> Learned:
    shown = cast(Model, kept["members"][kept["shown"]])
    by_competitor = {"skill": shown.skill_, "games": shown.learned.by_competitor["games"]}
    return replace(shown.learned, settings=settings, by_competitor=by_competitor, shared=kept)


def choosing_stages(known: Codes) -> Iterator[tuple[slice, int]]:
    """The runs of a walk's test games that share a choice, and the games that it may be made on.

    There is one choice, from the games before the start. If there are none, it is made afresh
    whenever the games have doubled.
    """
    held = np.full_like(known, known[0]) if known[0] else lagged(known, 1.0)
    return ((rows, int(held[rows.start])) for rows in runs(held))
