"""What every model offers, whatever does its arithmetic."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from formbook.arrays import Array, Flags, Floats
from formbook.errors import InputError, NotFittedError, some, unknown, warn
from formbook.games import Games, Origin
from formbook.labels import Labels
from formbook.models.parameters import Parameter, Value
from formbook.sources import GamesLike, as_games
from formbook.tables import Table, to_table


@dataclass(frozen=True)
class Convergence:
    """How the solver of a successful fit ended."""

    steps: int
    passes: int
    """Over the schedule graph."""
    error: float
    """An estimate of the largest error in any rating."""
    reason: str = "converged"


@dataclass(frozen=True)
class Learned:
    """Everything that a fit produces. A model changes only by getting a whole new one."""

    settings: dict[str, Value]
    labels: Labels
    by_competitor: dict[str, Floats]
    """Rows follow the labels. Always "skill" and "games"."""
    shared: dict[str, Floats]
    convergence: Convergence
    games: Games
    """Those that were fitted."""


@dataclass(kw_only=True, eq=False, repr=False)
class Model(ABC):
    """The base of all models.

    Settings go in the constructor, ``fit`` returns the model, and learned attributes end in an
    underscore. scikit-learn's ``clone`` and ``pickle`` both work.
    """

    name: ClassVar[str]
    forecasts_margins: ClassVar[bool] = False

    def __post_init__(self) -> None:
        self._learned: Learned | None = None
        self.settings()

    def __repr__(self) -> str:
        declared = self.parameters()
        changed = (
            f"{name}={value:.6g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in self.get_params().items()
            if value != declared[name].default
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """The declaration of each setting."""
        return _declared(cls)

    @classmethod
    def check_setting(cls, name: str, value: object) -> Value:
        """One setting as a plain value, or an ``InputError``."""
        if name not in cls.parameters():
            raise unknown(f"{cls.__name__} setting", name, cls.parameters())
        return cls.parameters()[name].checked(name, value)

    def settings(self) -> dict[str, Value]:
        """Every setting, checked and as a plain value."""
        return {name: self.check_setting(name, getattr(self, name)) for name in self.parameters()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every setting, as it was given."""
        return {name: getattr(self, name) for name in self.parameters()}

    def set_params(self, **settings: Any) -> Self:
        """Change settings. They take effect at the next ``fit``."""
        for name, value in settings.items():
            self.check_setting(name, value)
        vars(self).update(settings)
        return self

    def clone(self, **changes: Any) -> Self:
        """An unfitted model with the same settings, but for the changes."""
        return type(self)(**self.get_params()).set_params(**changes)

    def fit(self, games: GamesLike, *, n_threads: int | None = None) -> Self:
        """Learn from the games that have a result. If that fails, the model stays as it was."""
        self._learned = self._learn(as_games(games), n_threads)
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

    def ratings(self) -> Table:
        """A table of the competitors, best first."""
        order = np.argsort(-self.skill_, kind="stable")
        columns = self._identity_columns() | self._rating_columns()
        return to_table(
            {name: column[order] for name, column in columns.items()}, self.origin.library
        )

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

    def _forecast_and_report(self, fixtures: GamesLike) -> Floats:
        forecasts, labels = self._forecast(as_games(fixtures, self.origin))
        if new := labels.values[len(self.learned.labels) :].tolist():
            warn(
                f"{len(new):,} competitor(s) were not in the training games, and get the prior "
                f"rating: {some(new)}"
            )
        return forecasts

    def _identity_columns(self) -> dict[str, Array]:
        labels, names = self.learned.labels, self.learned.games.contents.names
        if not names:
            return {"competitor": labels.values}
        shown = [names.get(label, label) for label in labels.as_text()]
        return {"competitor": np.array(shown, dtype=object), "id": labels.values}

    def _rating_columns(self) -> dict[str, Array]:
        return {
            "rating": self.skill_,
            "games": self.learned.by_competitor["games"].astype(np.int64),
        }


@cache
def _declared(model_class: type) -> dict[str, Parameter]:
    return {field.name: field.metadata["parameter"] for field in fields(model_class)}
