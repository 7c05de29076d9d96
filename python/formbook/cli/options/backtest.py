"""The options that make folds and score them."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import typer

import formbook as fb
from formbook.cli.messages import note
from formbook.errors import InputError
from formbook.validation.metrics import METRICS, kernel_metric

_option = partial(typer.Option, rich_help_panel="Backtest")


@dataclass(frozen=True)
class Backtest:
    """Folds, and the metric that judges forecasts of them."""

    folds: Annotated[int, _option(metavar="N", min=1, help="How many folds.")] = 5
    horizon: Annotated[
        float | None,
        _option(
            metavar="TIME",
            help="The span that each fold forecasts, in days if the games have dates.",
            show_default="the folds share the last third of the games",
        ),
    ] = None
    walk: Annotated[
        bool,
        _option("--walk", metavar="", help="Go on learning within a fold, as results come in."),
    ] = False
    every: Annotated[
        float | None,
        _option(metavar="TIME", help="In a walk, how long a batch model goes between refits."),
    ] = None
    kfold: Annotated[
        bool,
        _option(
            "--kfold",
            metavar="",
            help="Shuffle the games into folds. Games without times get this by default.",
        ),
    ] = False
    metric: Annotated[str, _option(metavar="NAME", help=f"{', '.join(METRICS)}.")] = "log_loss"
    seed: Annotated[
        int, _option(metavar="N", min=0, help="For shuffled folds, samples and searches.")
    ] = 0

    def __post_init__(self) -> None:
        kernel_metric(self.metric)
        if self.kfold and self._follows_time:
            raise InputError("--kfold ignores time, so leave out --horizon, --walk and --every")

    @property
    def _follows_time(self) -> bool:
        return self.walk or self.horizon is not None or self.every is not None

    def split(self, games: fb.Games) -> list[fb.Fold]:
        """Rolling folds; or shuffled ones, if asked for or if the games have no times."""
        if not self.kfold and (games.has_times or self._follows_time):
            if not games.has_times:
                note("These games have no times, so each row counts as one unit of time.")
            return fb.rolling_folds(
                games, self.folds, self.horizon, walk=self.walk, every=self.every
            )
        if self.folds < 2:
            raise InputError("shuffled folds need --folds 2 or more")
        if not self.kfold:
            note("These games have no times, so the folds are shuffled.")
        return fb.kfold(games, self.folds, self.seed)
