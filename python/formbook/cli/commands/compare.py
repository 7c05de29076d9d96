"""``formbook compare``."""

from typing import Annotated

import typer

import formbook as fb
from formbook.cli.files import Use
from formbook.cli.messages import counted, note
from formbook.cli.options import Backtest, Files, ModelChoice, Output, Reading, Threads
from formbook.ensemble.refits import takes
from formbook.errors import InputError
from formbook.games import Games
from formbook.models import Model
from formbook.models.compiled import CompiledModel
from formbook.registry import MODELS, model_named
from formbook.validation.metrics import MARGIN_METRICS

_USUAL = ("auto", "kalman", "elo", "bradley-terry", "massey")


def compare(
    files: Files,
    backtest: Backtest,
    output: Output,
    reading: Reading,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            metavar="NAME,...",
            help=f"{', '.join(MODELS)}. Repeatable.",
            show_default=f"those of {', '.join(_USUAL)} that suit the games and metric",
            rich_help_panel="Model",
        ),
    ] = None,
    params: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="A model with its settings, as --save-params writes it. Repeatable.",
            rich_help_panel="Model",
        ),
        Use.READ,
    ] = None,
    tune: Annotated[
        bool,
        typer.Option(
            "--tune",
            metavar="",
            help="Tune each model for each fold, on that fold's training games.",
            rich_help_panel="Model",
        ),
    ] = False,
    n_threads: Threads = None,
) -> None:
    """Score models on the same folds, beside simple baselines, best first."""
    listed = [model_named(name.strip()).name for item in names or () for name in item.split(",")]
    are_chosen = bool(listed or params)
    choices = {name: ModelChoice(name) for name in (listed if are_chosen else _USUAL)}
    if both := choices.keys() & set(params or ()):
        raise InputError(f"{min(both)!r} is both a model and a file; write it as ./{min(both)}")
    choices |= {path: ModelChoice(params=path) for path in params or ()}
    models = {name: choice.build(metric=backtest.metric) for name, choice in choices.items()}
    games = reading.results(files, *models.values())
    if not are_chosen:
        models = {name: m for name, m in models.items() if _suits(m, games, backtest.metric)}

    folds = backtest.split(games)
    table = fb.compare(models, folds, backtest.metric, tune=tune, n_threads=n_threads)
    tested = counted(sum(len(fold.test) for fold in folds), "game")
    note(f"Scored by {backtest.metric} on {tested} in {counted(len(folds), 'fold')}.")
    output.write(table)
    note("A difference of under two standard errors may well be luck.")
    if params:
        note("Settings that were tuned on these games are flattered. --tune is fair to all.")


def _suits(model: Model, games: Games, metric: str) -> bool:
    if metric in MARGIN_METRICS and not model.forecasts_margins:
        return False
    return not isinstance(model, CompiledModel) or takes(model, games)
