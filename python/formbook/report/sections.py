"""What a report says, and which of its sections suit a model and its games."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from formbook import plots
from formbook.cli.activity import active_rows
from formbook.cli.formats import as_frame
from formbook.cli.layout import as_text
from formbook.cli.messages import counted
from formbook.ensemble.base import Ensemble
from formbook.ensemble.comparison import compare_forecasts
from formbook.ensemble.mixed import Mixed
from formbook.ensemble.opinions import distinct_names
from formbook.ensemble.rehearsal import FEWEST_GAMES
from formbook.errors import InputError, warn
from formbook.games import Games, played_games
from formbook.joining import concat
from formbook.models.base import Model
from formbook.plots.canvas import SQUARE
from formbook.plots.columns import LEVEL, best_table
from formbook.plots.competitors import NETWORK, ratings_size
from formbook.plots.forecasts import weighted_models
from formbook.report.page import Section
from formbook.validation.evaluation import fold_forecasts, scored_games
from formbook.validation.folds import Fold
from formbook.validation.metrics import direction

if TYPE_CHECKING:
    import polars as pl

_IN_TABLE, _IN_HISTORY, _IN_NETWORK = 20, 6, 24
_MOST_ROWS = 20_000  # A browser is slow to open more.
_HISTORY_STEPS = 150
_FEWEST_TIMES = 5
_FEWEST_TO_CALIBRATE = 100


@dataclass(frozen=True)
class Subject:
    """What a report is about."""

    model: Model
    """Fitted."""
    games: Games
    split: Callable[[Games], list[Fold]]
    """Makes the folds of the backtest."""
    metric: str = "log_loss"

    @property
    def summary(self) -> str:
        """The games and the model, in a line."""
        games, competitors = self.model.learned.games, len(self.model.skill_)
        size = f"{counted(len(games), 'game')} of {counted(competitors, 'competitor')}"
        return f"{size}{_span(games)}, rated by {self.model!r}."

    @cached_property
    def everyone(self) -> "pl.DataFrame":
        """The whole table, best first."""
        table = as_frame(best_table(self.model)).drop("std_error", strict=False)
        is_connected = "group" in table.columns and table["group"].n_unique() == 1
        return table.drop("group") if is_connected else table

    @cached_property
    def active(self) -> "pl.DataFrame":
        """The table without those who have stopped playing."""
        return active_rows(self.everyone, self.model.learned.games)[0]

    def leaders(self, most: int) -> list[Any]:
        """The labels of the best who are active."""
        return self.active["id" if "id" in self.active.columns else "competitor"][:most].to_list()


def sections_on(subject: Subject) -> Iterator[Section]:
    """The sections that suit the subject, in the order of the page."""
    for part in (_ratings, _backtest, _history, _network, _time_weights, _members):
        yield from part(subject)


def _ratings(subject: Subject) -> Iterator[Section]:
    model, everyone, best = subject.model, subject.everyone, subject.active[:_IN_TABLE]
    lines = ["Best first."]
    if inactive := len(everyone) - len(subject.active):
        lines.append(f"The {inactive:,} who are long inactive are only in the full table.")
    if isinstance(model, Ensemble):
        lines.append(f"The ratings are those of its member {type(model.rated_by_).__name__}.")
    if "group" in everyone.columns:
        lines.append("Some groups never met, and ratings compare only within a group.")
    has_more = len(best) < len(everyone)
    if has_more and len(everyone) > _MOST_ROWS:
        lines.append("The full table is too long for a page; formbook rate --all writes it.")
    full = _ranked(everyone) if has_more and len(everyone) <= _MOST_ROWS else None
    yield Section("Ratings", " ".join(lines), _ranked(best), full)
    bars = f"Each bar is a {LEVEL:.0%} interval." if "lower" in best.columns else ""
    yield Section(
        "The leaders",
        bars or "This model gives no intervals.",
        plot=partial(plots.ratings, best, top=len(best)),
        size=ratings_size(len(best)),
    )


def _ranked(table: "pl.DataFrame") -> "pl.DataFrame":
    return table.with_row_index("rank", offset=1)


def _backtest(subject: Subject) -> Iterator[Section]:
    model, metric = subject.model, subject.metric
    try:
        folds = subject.split(subject.games)
        scored_games(model, folds, metric)
        forecasts = [fold_forecasts(model, fold) for fold in folds]
        [name] = distinct_names([model])
        scores = as_frame(compare_forecasts(({name: rows} for rows in forecasts), folds, metric))
    except InputError as error:
        warn(f"the report has no backtest: {error}")
        yield Section("Backtest", f"There is none: {error}.")
        return
    tested = concat([played_games(fold.test) for fold in folds])
    is_rolling = all(
        fold.train.has_times and fold.train.clock.max() < fold.test.clock.min() for fold in folds
    )
    lines = [
        f"{counted(len(tested), 'game')}{_span(tested)} in {counted(len(folds), 'fold')}, each",
        f"forecast from {'earlier' if is_rolling else 'other'} games, beside trivial forecasts.",
        f"The score is {metric}, and {'lower' if direction(metric) > 0 else 'higher'} is better.",
        "A difference of under two standard errors may well be luck.",
    ]
    if is_rolling and not folds[0].walk:
        lines.append("Nothing is learned within a fold; with --walk, it is.")
    if repr(model) != repr(type(model)()):
        lines.append("If the given settings were tuned on these games, the score flatters them.")
    yield Section("Backtest", " ".join(lines), scores)

    def calibration(**where: Any) -> None:
        plots.calibration(tested, np.concatenate(forecasts)[:, :3], **where)

    if len(tested) >= _FEWEST_TO_CALIBRATE:
        text = "The same forecasts. Below the dashed line, favourites did worse than was expected."
        yield Section("Calibration", text, plot=calibration, size=SQUARE)


def _history(subject: Subject) -> Iterator[Section]:
    games = subject.model.learned.games

    def history(**where: Any) -> None:
        table = subject.model.history(every=np.ptp(games.clock) / _HISTORY_STEPS)
        plots.history(table, subject.leaders(_IN_HISTORY), bands=False, **where)

    if games.has_times and len(np.unique(games.clock)) >= _FEWEST_TIMES:
        text = "The leaders over time. The whole scale can drift, so read the gaps between lines."
        yield Section("History", text, plot=history)


def _network(subject: Subject) -> Iterator[Section]:
    latest = "latest games" if subject.games.has_times else "last-listed games"
    if len(leaders := subject.leaders(_IN_NETWORK)) > 2:
        yield Section(
            "Schedule",
            f"The leaders, clockwise from the top, joined by their {latest} with one another.",
            plot=partial(plots.network, subject.model, leaders),
            size=NETWORK,
        )


def _time_weights(subject: Subject) -> Iterator[Section]:
    settings = (member.learned.settings for member in weighted_models(subject.model))
    if any(given["half_life"] is not None or given["season_weight"] != 1 for given in settings):
        text = "How much a game counts in the fit, by its age."
        yield Section("Time weights", text, plot=partial(plots.time_weights, subject.model))


def _members(subject: Subject) -> Iterator[Section]:
    model = subject.model
    is_blend = isinstance(model, Mixed) and len(model.members_) > 1
    if is_blend and len(model.learned.games) >= FEWEST_GAMES:
        text = "Each member's share of the blend, and the correlation between their errors."
        yield Section("Members", text, plot=partial(plots.correlation, model), size=SQUARE)


def _span(games: Games) -> str:
    if not games.has_times:
        return ""
    times = games.time.astype("datetime64[D]") if games.has_dates else games.time
    unit = "" if games.has_dates else "time "
    return f" from {unit}{as_text(times.min().item())} to {as_text(times.max().item())}"
