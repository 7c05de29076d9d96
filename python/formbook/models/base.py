"""What every model offers, whatever does its arithmetic."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self, TypeVar, get_args

import numpy as np

from formbook.arrays import Array, Flags, Floats
from formbook.columns import as_duration
from formbook.errors import InputError, NotFittedError, some, unknown, warn
from formbook.games import Games, Origin, as_moment, in_time_order
from formbook.joining import concat
from formbook.labels import Label, Labels
from formbook.models.configured import Configured
from formbook.models.leaderboard import (
    ELO_ORIGIN,
    ELO_POINTS,
    Anchor,
    Display,
    anchored,
    bounds,
    find,
    listed,
)
from formbook.models.learned import Convergence, Learned
from formbook.models.timeline import last_played, snapshot_ends
from formbook.models.uncertainty import Difference, Errors, Independent, Uncertainty
from formbook.models.walk import plan_walk
from formbook.sources import GamesLike, as_games
from formbook.tables import Table, to_table

_Model = TypeVar("_Model", bound="Model")


@dataclass(kw_only=True, eq=False, repr=False)
class Model(Configured, ABC):
    """The base of all models.

    Settings go in the constructor, ``fit`` returns the model, and learned attributes end in an
    underscore. scikit-learn's ``clone`` and ``pickle`` both work.
    """

    name: ClassVar[str]
    forecasts_margins: ClassVar[bool] = False
    in_log_odds: ClassVar[bool] = True
    """Whether that is the unit of ``skill_``."""

    def __post_init__(self) -> None:
        self._learned: Learned | None = None
        self.settings()

    def fit(self, games: GamesLike, *, n_threads: int | None = None) -> Self:
        """Learn from the games that have a result. If that fails, the model stays as it was."""
        self._learned = self._learn(as_games(games), n_threads)
        self._report_fit()
        return self

    def update(self, new_games: GamesLike, *, n_threads: int | None = None) -> Self:
        """Learn from further games. The result is that of one fit with the same settings."""
        self._learned = self._learn_more(
            as_games(new_games, self.origin, every_row=False), n_threads
        )
        self._report_fit()
        return self

    def predict(self, fixtures: GamesLike) -> Floats:
        """Side a's expected score in each game: its chance to win, plus half that of a draw."""
        forecasts = self._forecast_and_report(fixtures)
        return forecasts[:, 0] + forecasts[:, 1] / 2

    def predict_proba(self, fixtures: GamesLike) -> Floats:
        """The chances that a wins, draws and loses, with a row for each game."""
        return self._forecast_and_report(fixtures)[:, :3].copy()

    def predict_margin(self, fixtures: GamesLike) -> Floats:
        """Side a's expected points minus side b's, from a model that forecasts margins."""
        if not self.forecasts_margins:
            raise InputError(f"{type(self).__name__} does not forecast margins; Massey does")
        return self._forecast_and_report(fixtures)[:, 3].copy()

    def unseen(self, fixtures: GamesLike) -> Flags:
        """Which games have a side that the model has not seen, and that gets its prior."""
        sides = as_games(fixtures, self.origin).contents.sides.recoded(self.learned.labels)
        return np.maximum(sides.a, sides.b) >= len(self.learned.labels)

    def ratings(
        self,
        *,
        at: object = None,
        interval: float | None = None,
        errors: Errors = "model",
        elo: bool = False,
        anchor: Anchor | None = None,
        min_games: int = 0,
    ) -> Table:
        """A table of the competitors, best first.

        Args:
            at: A time or date. The table is then as it stood after the games up to that moment.
            interval: A share such as 0.95. It adds ``std_error``, ``lower`` and ``upper``.
            errors: ``"model"`` trusts the model's own account of chance. ``"sandwich"`` goes by
                how far the results really strayed, which is better where there are many draws.
            elo: Show log-odds as Elo points: 400 for odds of ten to one, around 1500.
            anchor: A competitor to pin, as ``(competitor, rating)``. Errors are then those of the
                gap to it.
            min_games: Leave out those with fewer games. They still count in the fit.
        """
        model = self if at is None else self._as_of(as_moment("at", at, self.learned.games))
        display, own = model.display(elo, anchor), model._rating_columns()
        columns = model.identity_columns() | {"rating": own.pop("rating")}
        if elo or anchor is not None:
            columns["rating"] = display.ratings(model.skill_)
        if elo and "deviation" in own:
            own["deviation"] = own["deviation"] * display.points / model._display()[1]
        if interval is not None:
            std_error = model._uncertainty(self._checked_errors(errors)).against(display.anchor)
            columns |= bounds(columns["rating"], display.points * std_error, interval)
        elif errors != "model":
            raise InputError("errors says how an interval is worked out, so it needs interval=")
        columns |= own
        if model.learned.games.has_times:
            columns["last_played"] = last_played(model.learned.games, model.learned.labels)
        rows = listed(columns, min_games)
        return to_table(
            {name: column[rows] for name, column in columns.items()}, self.origin.library
        )

    def difference(
        self, a: Label, b: Label, *, errors: Errors = "model", elo: bool = False
    ) -> Difference:
        """How far a's rating is above b's, its standard error, and the chance that a is better.

        The options are those of ``ratings``.
        """
        identity, points = self.identity_columns(), self.display(elo).points
        first, second = find(a, identity), find(b, identity)
        std_error = self._uncertainty(self._checked_errors(errors)).against(second)[first]
        return Difference(
            float(points * (self.skill_[first] - self.skill_[second])), float(points * std_error)
        )

    def history(self, *, every: object = None) -> Table:
        """A table of ratings over time, with a row for a competitor after each time it played.

        Args:
            every: A length of time. There is then at most one row a competitor in each such span.
                Without it, a batch model is refitted at 200 times at most.
        """
        codes, columns = self._history(None if every is None else as_duration("every", every))
        identity = {name: column[codes] for name, column in self.identity_columns().items()}
        return to_table(identity | columns, self.origin.library)

    def walk(
        self, games: Games, tested: Flags, every: float | None, n_threads: int | None
    ) -> Floats:
        """Rows of win, draw, loss and margin for the ``tested`` games, each from earlier games.

        It is for formbook's own use; see ``walk_forward``.
        """
        walk = plan_walk(games, tested, every)
        forecasts = np.tile([0.5, 0.0, 0.5, 0.0], (len(games), 1))
        for stage in walk.stages():
            if known := walk.known[stage.start]:
                forecasts[walk.rows[stage]] = self.backtest(
                    walk.history[:known], walk.test[stage], n_threads
                )
        return forecasts[tested]

    def backtest(self, train: Games, test: Games, n_threads: int | None) -> Floats:
        """The same rows for the test games, from one fit. It is for formbook's own use."""
        model = self.clone()
        model._learned = model._learn(train, n_threads)
        return model._forecast(test)[0]

    def refitted(self, games: Games, n_threads: int | None = None) -> Self:
        """A new model with the settings of the last fit, fitted to other games without warnings."""
        model = type(self)(**self.learned.settings)
        model._learned = model._learn(games, n_threads)
        return model

    def display(self, elo: bool = False, anchor: Anchor | None = None) -> Display:
        """How a table with these options shows skills. It is for formbook's own use."""
        origin, points = self._display()
        if elo and not self.in_log_odds:
            raise InputError(f"the Elo scale is for log-odds, and {type(self).__name__} has none")
        if elo and points != ELO_POINTS:
            origin, points = ELO_ORIGIN, ELO_POINTS
        return anchored(origin, points, anchor, {} if anchor is None else self.identity_columns())

    def identity_columns(self) -> dict[str, Array]:
        """Each competitor as tables show it. It is for formbook's own use."""
        labels, names = self.learned.labels, self.learned.games.contents.names
        if not names:
            return {"competitor": labels.values}
        shown = [names.get(label, label) for label in labels.as_text()]
        return {"competitor": np.array(shown, dtype=object), "id": labels.values}

    @property
    def learned(self) -> Learned:
        """The result of the last fit, for formbook's own use."""
        if self._learned is None:
            raise NotFittedError(f"this {type(self).__name__} has not been fitted; call fit first")
        return self._learned

    @property
    def origin(self) -> Origin:
        """How the training games were read."""
        return self.learned.games.contents.origin

    @property
    def competitors_(self) -> Array:
        """The labels of everyone who played."""
        return self.learned.labels.values

    @property
    def skill_(self) -> Floats:
        """Their ratings, in the model's natural unit."""
        return self.learned.by_competitor["skill"]

    @property
    def convergence_(self) -> Convergence:
        """How the solver ended. A fit that does not converge raises ``ConvergenceError``."""
        return self.learned.convergence

    @abstractmethod
    def _learn(self, games: Games, n_threads: int | None) -> Learned: ...

    @abstractmethod
    def _forecast(self, fixtures: Games) -> tuple[Floats, Labels]:
        """Rows of win, draw, loss and margin; and the model's labels followed by any new ones."""

    def _report_fit(self) -> None:
        """Warn of anything in a new fit that deserves a look."""

    def _display(self) -> tuple[float, float]:
        """The rating that tables show for a skill of 0, and the points in one unit of skill."""
        return 0.0, 1.0

    @staticmethod
    def _checked_errors(errors: Errors) -> Errors:
        if errors not in get_args(Errors):
            raise unknown("kind of errors", errors, get_args(Errors))
        return errors

    def _uncertainty(self, errors: Errors) -> Uncertainty:
        deviation = self._rating_columns().get("deviation")
        if deviation is None or errors != "model":
            raise InputError(f"{type(self).__name__} has no {errors} errors; use bootstrap")
        return Independent(deviation / self._display()[1])

    def _learn_more(self, new_games: Games, n_threads: int | None) -> Learned:
        return self.refitted(concat([self.learned.games, new_games]), n_threads).learned

    def _as_of(self, moment: float) -> Self:
        games = self.learned.games
        if not (played := games.clock <= moment).any():
            raise InputError(
                f"there are no ratings at that time: the first game is at {games.time.min()}"
            )
        return self if played.all() else self.refitted(games[played])

    def _history(self, every: float | None) -> tuple[Array, dict[str, Array]]:
        """Each row's competitor, as a code; and its time and rating. The last time has everyone."""
        games, labels = in_time_order(self.learned.games)[0], self.learned.labels
        sides, time = games.contents.sides.recoded(labels), games.time
        parts, first = [], 0
        for end in snapshot_ends(games.clock, every):
            model = self if end == len(games) else self.refitted(games[:end])
            code = labels.codes_of(model.learned.labels)
            shown = np.isin(code, [sides.a[first:end], sides.b[first:end]]) | (end == len(games))
            parts.append(
                (
                    code[shown],
                    time[end - 1].repeat(shown.sum()),
                    model.display().ratings(model.skill_)[shown],
                )
            )
            first = end
        codes, times, ratings = map(np.concatenate, zip(*parts, strict=True))
        return codes, {"time": times, "rating": ratings}

    def _forecast_and_report(self, fixtures: GamesLike) -> Floats:
        forecasts, labels = self._forecast(as_games(fixtures, self.origin))
        self._report_strangers(labels)
        return forecasts

    def _report_strangers(self, labels: Labels) -> None:
        if new := labels.values[len(self.learned.labels) :].tolist():
            warn(
                f"{len(new):,} competitor(s) were not in the training games, and get the prior "
                f"rating: {some(new)}"
            )

    def _rating_columns(self) -> dict[str, Array]:
        return {
            "rating": self.skill_,
            "games": self.learned.by_competitor["games"].astype(np.int64),
        }


def as_model(model: _Model) -> _Model:
    """Check an argument that should be a model."""
    if not isinstance(model, Model):
        raise InputError(f"expected a model such as BradleyTerry(), not {model!r}")
    return model
