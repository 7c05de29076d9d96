"""What the models that take games one by one have in common."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from formbook import _core
from formbook.arrays import Array, Flags, Floats
from formbook.columns import refuse
from formbook.games import Games, counted_games, from_contents, in_time_order
from formbook.joining import concat
from formbook.labels import Labels
from formbook.models.coding import Coding
from formbook.models.compiled import CompiledModel
from formbook.models.learned import Learned
from formbook.models.parameters import NOT_NEGATIVE, Interval, Search, Value, parameter
from formbook.models.timeline import snapshot_ends
from formbook.models.walk import Walk
from formbook.runtime import engine, thread_count

_GAMES_FOR_EACH_LABEL = 16  # With more, a spare record costs less than looking for it.
_LABELS_FOR_EACH_FIXTURE = 16  # With fewer, copying every record costs less than picking some.
HOME_HELP = "What playing at home, or with White, is worth. None learns it as the games go by."


def pace(games: Games) -> float:
    """A search unit: the mean gap between the times at which a competitor plays."""
    sides, (times, tick) = games.contents.sides, np.unique(games.clock, return_inverse=True)
    visits = np.concatenate(
        [side.astype(np.int64) * len(times) + tick for side in (sides.a, sides.b)]
    )
    code, tick = np.divmod(np.sort(visits), len(times))
    gaps = np.diff(times[tick])[(np.diff(code) == 0) & (np.diff(tick) > 0)]
    return float(gaps.mean()) if len(gaps) else 0.0


def known_margin(games: Games) -> float:
    """A search unit: the mean size of the margins that are given."""
    sizes = np.abs([] if games.margin is None else games.margin[~np.isnan(games.margin)])
    return float(sizes.mean()) if len(sizes) else 0.0


def compact(games: Games) -> Games:
    """The same games, without the labels that they do not use."""
    sides = games.contents.sides.without_unused_labels()
    return from_contents(replace(games.contents, sides=sides))


@dataclass(kw_only=True, eq=False, repr=False)
class OnlineModel(CompiledModel):
    """Ratings that move with each game, learned in one pass."""

    online: ClassVar[bool] = True
    has_deviation: ClassVar[bool] = True

    scale: float = parameter(
        1.0,
        "Multiplies the log-odds of forecasts. Below 1, forecasts are more cautious.",
        allowed=NOT_NEGATIVE,
        search=Search(0.3, 3, "log"),
        refit=False,
    )
    draw: float | None = parameter(
        None,
        "The chance of a draw over the geometric mean of win and loss. None learns it.",
        allowed=Interval(0, 100),
        refit=False,
    )

    @property
    def home_advantage_(self) -> float:
        """The home term that forecasts now use, in the unit of the table's ratings."""
        points = self._display()[1]
        return points * float(self.learned.shared["home_advantage"][0])

    @abstractmethod
    def _display(self) -> tuple[float, float]:
        """The rating that tables show for a skill of 0, and the points in one unit of skill."""

    def training_games(self, games: Games) -> Games:
        """A kernel keeps a record for every label, so unused ones go if they could be many."""
        games = super().training_games(games)
        few = len(games.contents.sides.labels) * _GAMES_FOR_EACH_LABEL <= len(games)
        return games if few else compact(games)

    def plan_walk(self, games: Games, tested: Flags, every: float | None) -> Walk:
        """One pass, which is always up to date."""
        return super().plan_walk(compact(games), tested, every)

    def ratings_by_game(self, games: Games) -> dict[str, Floats]:
        """The skill and deviation of a and of b once each game's time was over, in one pass.

        It is for formbook's own use, and needs no fit.
        """
        view = Coding.of(self.training_games(games), self.reads)[1]
        return self._retraced(view, self.settings())

    def _retraced(
        self, games: _core.Games, settings: dict[str, Value], **request: Floats
    ) -> dict[str, Floats]:
        names, values = self._encode(settings)
        values = np.append(values, [[math.nan]], axis=1)
        return engine().details(self.name, [*names, "at"], values, games, ({}, request), 1)

    def _learn_more(self, new_games: Games, n_threads: int | None) -> Learned:
        learned = self.learned
        self.clone(**learned.settings).check_games(new_games)
        new = in_time_order(counted_games(new_games))[0]
        if len(new) == 0:
            return learned
        games = concat([learned.games, new])
        self._refuse_older(new_games)
        before, after = self._coding(), Coding.of(games, self.reads)[0]
        if (
            before.contexts != after.contexts
            or before.seasons != after.seasons[: len(before.seasons)]
        ):
            # The state knows these by their places in sorted order, which have just changed.
            return self.refitted(games, n_threads).learned
        coding, view = before.view(new)
        state = (learned.by_competitor, learned.shared)
        threads = thread_count(n_threads, len(new))
        fitted = engine().fit(self.name, *self._encode(learned.settings), view, state, threads)
        return self._adopt(fitted, learned.settings, coding.labels, games)

    def _forecast(self, fixtures: Games) -> tuple[Floats, Labels]:
        """The kernel copies every record that it is given, so a few fixtures get only their own."""
        learned = self.learned
        if len(fixtures) * _LABELS_FOR_EACH_FIXTURE >= len(learned.labels):
            return super()._forecast(fixtures)
        sides = fixtures.contents.sides.recoded(learned.labels)
        rows = np.union1d(sides.a, sides.b)
        rows = rows[rows < len(learned.labels)]
        coding = self._coding().with_labels(Labels(learned.labels.values[rows]))
        view = coding.view(fixtures)[1]
        return self._predict(self._records_of(rows), view, len(fixtures)), sides.labels

    def _records_of(self, rows: Array) -> dict[str, Floats]:
        """All that forecasts need to know of some competitors."""
        return {name: values[rows] for name, values in self.learned.by_competitor.items()}

    def _refuse_older(self, new_games: Games) -> None:
        latest = self.learned.games[-1:]
        counted = new_games.played & (new_games.weight > 0)
        if latest.has_times and (older := counted & (new_games.clock < latest.clock)).any():
            problem = (
                f"is before the last game learned, at {latest.time.item()}; "
                f"{type(self).__name__} takes games in time order, so fit them all together"
            )
            refuse("time", new_games.time, older, problem)

    def _as_of(self, moment: float) -> Self:
        """Ratings go on ageing between the last game before the moment and the moment itself."""
        past = super()._as_of(moment)
        aged = past.learned.by_competitor | past._details(at=moment)
        model = self.clone(**past.learned.settings)
        model._learned = replace(past.learned, by_competitor=aged)
        return model

    def _history(self, every: float | None) -> tuple[Array, dict[str, Array]]:
        learned, everyone = self.learned, np.arange(len(self.learned.labels))
        games = learned.games
        clock = games.clock
        # The last span is left out, because everyone is then shown as they stand at the end.
        ends = (
            np.flatnonzero(np.diff(clock)) + 1
            if every is None
            else snapshot_ends(clock, every)[:-1]
        )
        view = self._coding().view(games)[1]
        past = self._retraced(view, learned.settings, ends=ends.astype(np.float64))
        final = learned.by_competitor | {"code": everyone, "game": np.full_like(everyone, -1)}
        rows: dict[str, Array] = {
            name: np.append(column, final[name]) for name, column in past.items()
        }
        time = games.time[rows["game"].astype(np.intp)]
        return rows["code"].astype(np.intp), {"time": time} | self._shown(rows)

    def _rating_columns(self) -> dict[str, Array]:
        return self._shown(self.learned.by_competitor) | {
            "games": super()._rating_columns()["games"]
        }

    def _shown(self, ratings: Mapping[str, Floats]) -> dict[str, Array]:
        origin, points = self._display()
        deviation = {"deviation": points * ratings["deviation"]} if self.has_deviation else {}
        return {"rating": origin + points * ratings["skill"]} | deviation
