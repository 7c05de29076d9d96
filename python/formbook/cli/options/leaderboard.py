"""The options that say how a table of ratings is shown, and how sure it is."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import typer

import formbook as fb
from formbook.cli.formats import as_frame
from formbook.cli.options.reading import Reading
from formbook.cli.options.running import Scheduler, dask_client
from formbook.cli.values import as_value
from formbook.errors import InputError
from formbook.games import as_moment
from formbook.models import Model
from formbook.models.regression import RegressionModel
from formbook.tables import Table
from formbook.validation.bootstrap import CLUSTER_FIELDS

_option = partial(typer.Option, rich_help_panel="Leaderboard", show_default=False)


@dataclass(frozen=True)
class Leaderboard:
    """The options of ``Model.ratings`` and ``formbook.bootstrap``."""

    interval: Annotated[
        float | None,
        _option(metavar="LEVEL", help="Add standard errors and intervals, such as 0.95."),
    ] = None
    errors: Annotated[
        str | None, _option(metavar="KIND", help="For --interval: model (the default) or sandwich.")
    ] = None
    bootstrap: Annotated[
        int | None, _option(metavar="N", help="Add rating and rank intervals from N replicates.")
    ] = None
    cluster: Annotated[
        str | None,
        _option(metavar="COLUMN", help="For --bootstrap: games that stand or fall together."),
    ] = None
    seed: Annotated[int | None, _option(metavar="N", help="For --bootstrap.")] = None
    scheduler: Scheduler = None
    elo: Annotated[bool, _option("--elo", metavar="", help="Show log-odds as Elo points.")] = False
    anchor: Annotated[
        str | None, _option(metavar="NAME=RATING", help="Pin one competitor's rating.")
    ] = None
    min_games: Annotated[int, _option(metavar="N", help="Leave out those with fewer games.")] = 0

    def __post_init__(self) -> None:
        if self.bootstrap is None and {self.cluster, self.seed, self.scheduler} != {None}:
            raise InputError("--cluster, --seed and --scheduler are for --bootstrap")
        if self.bootstrap is not None and self.errors is not None:
            raise InputError("--errors is for --interval without --bootstrap")

    def needs(self, reading: Reading) -> list[str]:
        """The options given that call for one model with a known scale, errors and coefficients."""
        given = {
            "--interval": self.interval is not None,
            "--errors": self.errors is not None,
            "--bootstrap": self.bootstrap is not None,
            "--anchor": self.anchor is not None,
            "--elo": self.elo,
            "--covariate": bool(reading.covariates),
        }
        return [option for option, is_given in given.items() if is_given]

    def with_cluster(self, reading: Reading) -> Reading:
        """The reading options, carrying the cluster column along."""
        if self.cluster is None or self.cluster in (*CLUSTER_FIELDS, *(reading.extra or ())):
            return reading
        return replace(reading, extra=[*(reading.extra or ()), self.cluster])

    def table(self, model: Model, at: object) -> Table:
        """The fitted model's table, now or at an earlier time."""
        shown: dict[str, Any] = {
            "elo": self.elo,
            "anchor": self._anchor(),
            "min_games": self.min_games,
        }
        if self.bootstrap is None:
            return model.ratings(at=at, interval=self.interval, **shown, **self._errors())
        games = model.learned.games
        if at is not None:
            games = games[games.clock <= as_moment("at", at, games)]
        level = 0.95 if self.interval is None else self.interval
        shown |= {"cluster": self.cluster, "interval": level}
        with dask_client(self.scheduler) as client:
            return fb.bootstrap(
                model, games, self.bootstrap, self.seed or 0, client=client, **shown
            )

    def coefficients(self, model: Model) -> list[str]:
        """A line for the home term and each covariate, if covariates or errors were asked for."""
        if not isinstance(model, RegressionModel) or not (model.coefficients_ or self.interval):
            return []
        points = model.display(self.elo).points
        return [
            f"{row['term']}: {points * row['coefficient']:.4g} "
            f"(standard error {points * row['std_error']:.2g})"
            for row in as_frame(model.coefficients(**self._errors())).iter_rows(named=True)
        ]

    def _errors(self) -> dict[str, Any]:
        return {} if self.errors is None else {"errors": self.errors}

    def _anchor(self) -> str | tuple[str, float] | None:
        name, equals, text = (self.anchor or "").rpartition("=")
        return (
            (name, rating)
            if equals and isinstance(rating := as_value(text), float)
            else self.anchor
        )
