"""Any scikit-learn-style learner on pre-game features, as an ordinary model."""

from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, ClassVar

import numpy as np

from formbook.arrays import Array, Flags, Floats
from formbook.ensemble.base import Ensemble, choosing_stages
from formbook.ensemble.columns import Columns
from formbook.ensemble.opinions import mean_forecasts
from formbook.ensemble.pooling import drawishness, split_score
from formbook.ensemble.pregame import columns_now, columns_then, walk_through
from formbook.ensemble.records import Records
from formbook.ensemble.settings import as_models, members_setting, setting
from formbook.errors import InputError, need, whole_number
from formbook.games import Games, counted_games, in_time_order
from formbook.labels import Labels
from formbook.models.base import Model
from formbook.models.learned import Learned
from formbook.models.parameters import POSITIVE, parameter
from formbook.models.walk import Walk

_DEFAULT_MEMBERS = "kalman, elo"
_FEWEST_GAMES = 50  # To train a learner on. With fewer, the members' mean is the forecast.
_LEAST_CHANCE = 1e-6  # A forest can say 0, which no result should be given.
_WIN, _DRAW, _LOSS = range(3)


def _as_learner(name: str, given: Any) -> Any:
    predicts = hasattr(given, "predict_proba") or hasattr(given, "predict")
    if isinstance(given, type) or not (hasattr(given, "fit") and predicts):
        raise InputError(
            f"{name} must be an object with fit, and predict_proba or predict, such as "
            f"LogisticRegression(), not {given!r}"
        )
    if hasattr(given, "decision_function") and not hasattr(given, "predict_proba"):
        raise InputError(f"{given!r} gives no chances; wrap it in CalibratedClassifierCV")
    return given


@dataclass(eq=False, repr=False)
class Stack(Ensemble):
    """A learner that forecasts from the table that ``features`` makes.

    It is trained on each game as seen from both sides, and its two forecasts of a fixture are
    averaged, so it cannot learn which side is listed first. A classifier learns win, draw and
    loss; a regressor learns the score. Ratings are those of the first member.
    """

    name: ClassVar[str] = "stack"

    models: object = members_setting(_DEFAULT_MEMBERS)
    learner: object = setting(
        None,
        "It is copied, never changed. None is logistic regression on standard scores.",
        "a classifier or regressor",
        _as_learner,
    )
    last: int = setting(
        0,
        "How many of each side's latest games the learner sees in full.",
        "a whole number",
        lambda name, given: whole_number(name, given, 0),
    )
    every: float | None = parameter(
        None,
        "How long a batch member goes between refits for the features. See ``features``.",
        unit="time",
        allowed=POSITIVE,
    )

    @property
    def learner_(self) -> Any:
        """The trained learner, or None if the games were too few, or all drawn."""
        return self._kept["trained"] and self._kept["trained"].learner

    @property
    def feature_names_(self) -> list[str]:
        """The learner's columns, in order."""
        return list(self._kept["names"])

    def walk(
        self, games: Games, tested: Flags, every: float | None, n_threads: int | None
    ) -> Floats:
        """Forecast the ``tested`` games from features that are always those of earlier games."""
        walk = walk_through(games)
        columns, mean = self._columns_then(walk, every, n_threads)
        views = _views(columns, list(columns.named()))
        counted = np.flatnonzero(walk.test.played & (walk.test.weight > 0))
        wanted = np.flatnonzero(tested[walk.rows])
        for stage, known in choosing_stages(walk.known[wanted]):
            if trained := self._train(views[counted[:known]], walk.history[:known]):
                rows = wanted[stage]
                mean[rows] = trained.forecast(views[rows], mean[rows])
        return mean[walk.row_order][tested]

    def _learn(self, games: Games, n_threads: int | None) -> Learned:
        learned = self._assemble(self._members(), games, n_threads)
        walk = walk_through(counted_games(games))
        columns = self._columns_then(walk, None, n_threads)[0]
        names = list(columns.named())
        trained = self._train(_views(columns, names), walk.history)
        kept: dict[str, Any] = learned.shared
        kept.update(trained=trained, names=names)
        return learned

    def _forecast(self, fixtures: Games) -> tuple[Floats, Labels]:
        learned, last = self.learned, int(self.learned.settings["last"] or 0)
        records = learned.remember("records", lambda: Records(in_time_order(learned.games)[0]))
        columns, opinions = columns_now(self.members_, records, fixtures, last)
        forecasts = mean_forecasts(opinions)
        if (trained := self._kept["trained"]) and len(fixtures):
            forecasts = trained.forecast(_views(columns, self.feature_names_), forecasts)
        return forecasts, fixtures.contents.sides.recoded(learned.labels).labels

    def _members(self) -> tuple[Model, ...]:
        return as_models("models", _DEFAULT_MEMBERS if self.models is None else self.models)

    def _columns_then(
        self, walk: Walk, every: float | None, n_threads: int | None
    ) -> tuple[Columns, Floats]:
        own: Any = self.settings()["every"]
        columns, opinions = columns_then(self._members(), walk, self.last, every or own, n_threads)
        return columns, mean_forecasts(opinions)

    def _train(self, views: Array, games: Games) -> "_Trained | None":
        learner = _default_learner() if self.learner is None else self.learner
        learner = need("sklearn.base", "ml").clone(learner, safe=False)
        if len(games) < _FEWEST_GAMES or (games.result == 0.5).all():
            return None
        return _Trained(learner, views, games)


class _Trained:
    """A learner that has seen every game from both sides."""

    def __init__(self, learner: Any, views: Array, games: Games) -> None:
        self.learner = learner
        self._range = views.min(axis=(0, 1)), views.max(axis=(0, 1))
        scores = np.column_stack([games.result, 1 - games.result])
        rows, scores = _in_fixed_order(views, scores)
        target: Array = scores
        if hasattr(learner, "predict_proba"):
            outcomes = np.select([scores > 0.5, scores < 0.5], [_WIN, _LOSS], _DRAW)
            self._outcomes, target = np.unique(outcomes, return_inverse=True)
        learner.fit(rows, target, **_weighting(learner, games))

    def forecast(self, views: Array, members: Floats) -> Floats:
        """Rows of win, draw, loss and margin. A regressor borrows the members' draws."""
        # Counts and rests can outgrow anything seen in training, where a learner only guesses.
        rows = views.clip(*self._range).reshape(-1, views.shape[2]).astype(np.float64)
        if not hasattr(self.learner, "predict_proba"):
            own, other = np.reshape(self.learner.predict(rows), (-1, 2)).T.astype(np.float64)
            edge = (own - other).clip(-0.98, 0.98)
            return split_score(2 * np.arctanh(edge), drawishness(members), members[:, 3])
        chances = np.zeros((len(rows), 3))
        chances[:, self._outcomes] = np.maximum(self.learner.predict_proba(rows), _LEAST_CHANCE)
        chances = chances[::2] + chances[1::2, ::-1]
        total = chances[:, _WIN] + chances[:, _LOSS] + chances[:, _DRAW]
        return np.column_stack([chances / total[:, None], members[:, 3]])


def _views(columns: Columns, names: list[str]) -> Array:
    """By game, side and feature. Single precision drops rounding noise that a tree would see."""
    sides = [columns.named(), columns.mirrored().named()]
    views = np.array([[side[name] for name in names] for side in sides], dtype=np.float32)
    return np.where(np.abs(views) < 1e-9, np.float32(0), views).transpose(2, 0, 1)


def _in_fixed_order(views: Array, scores: Floats) -> tuple[Floats, Floats]:
    """A row for each view, in an order that does not depend on which side was listed first.

    Learners that shuffle or sample their rows would otherwise depend on it.
    """
    gaps = np.column_stack([views[:, 0] - views[:, 1], scores[:, 0] - scores[:, 1]])
    game = np.arange(len(views))[:, None]
    first = gaps[game, (gaps != 0).argmax(axis=1)[:, None]] < 0
    side = np.hstack([first, ~first]).astype(np.intp)
    rows = views[game, side].reshape(-1, views.shape[2])
    return rows.astype(np.float64), scores[game, side].ravel()


def _weighting(learner: Any, games: Games) -> dict[str, Floats]:
    """The argument that gives the games' weights to a learner, or to a pipeline's last step."""
    if (games.weight == 1).all():
        return {}
    prefix = ""
    while hasattr(learner, "steps"):
        step, learner = learner.steps[-1]
        prefix += f"{step}__"
    taken = signature(learner.fit).parameters
    if "sample_weight" not in taken and all(
        p.kind != Parameter.VAR_KEYWORD for p in taken.values()
    ):
        raise InputError(f"these games have weights, and {learner!r} takes no sample_weight")
    return {f"{prefix}sample_weight": games.weight.repeat(2)}


def _default_learner() -> Any:
    return need("sklearn.pipeline", "ml").make_pipeline(
        need("sklearn.preprocessing", "ml").StandardScaler(),
        need("sklearn.linear_model", "ml").LogisticRegression(C=0.01, max_iter=1000),
    )
