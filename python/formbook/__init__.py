"""Ratings and forecasts from game results."""

from importlib import import_module
from typing import TYPE_CHECKING

from formbook._core import version as __version__
from formbook.errors import (
    ConvergenceError,
    FormbookWarning,
    InputError,
    MissingExtraError,
    NotFittedError,
)
from formbook.games import Games
from formbook.joining import concat

if TYPE_CHECKING:
    from formbook import contests, plots
    from formbook.contests import sharpen
    from formbook.ensemble import Auto, Blend, Stack, compare, features
    from formbook.models import (
        BradleyTerry,
        Colley,
        Elo,
        Ferreira,
        Glicko2,
        Kalman,
        Massey,
        Model,
        Poisson,
        TrueSkill,
        WholeHistory,
    )
    from formbook.reading import inspect, read
    from formbook.simulation import League, simulate_league
    from formbook.storage import load, save
    from formbook.tuning import Interrupted, Tuning, sweep, tune
    from formbook.tuning.journal import read_journal
    from formbook.validation import (
        Evaluation,
        Fold,
        evaluate,
        kfold,
        rolling_folds,
        score,
        walk_forward,
    )
    from formbook.validation.bootstrap import bootstrap

__all__ = [
    "Auto",
    "Blend",
    "BradleyTerry",
    "Colley",
    "ConvergenceError",
    "Elo",
    "Evaluation",
    "Ferreira",
    "Fold",
    "FormbookWarning",
    "Games",
    "Glicko2",
    "InputError",
    "Interrupted",
    "Kalman",
    "League",
    "Massey",
    "MissingExtraError",
    "Model",
    "NotFittedError",
    "Poisson",
    "Stack",
    "TrueSkill",
    "Tuning",
    "WholeHistory",
    "__version__",
    "bootstrap",
    "compare",
    "concat",
    "contests",
    "evaluate",
    "features",
    "inspect",
    "kfold",
    "load",
    "plots",
    "read",
    "read_journal",
    "rolling_folds",
    "save",
    "score",
    "sharpen",
    "simulate_league",
    "sweep",
    "tune",
    "walk_forward",
]

# Each module loads when one of its names is first used.
_LAZY = {
    "contests": "sharpen",
    "ensemble": "Auto Blend Stack compare features",
    "models": "BradleyTerry Colley Elo Ferreira Glicko2 Kalman Massey Model Poisson TrueSkill "
    "WholeHistory",
    "plots": "",
    "reading": "inspect read",
    "simulation": "League simulate_league",
    "storage": "load save",
    "tuning": "Interrupted Tuning sweep tune",
    "tuning.journal": "read_journal",
    "validation": "Evaluation Fold bootstrap evaluate kfold rolling_folds score walk_forward",
}
_MODULE_OF = {name: module for module, names in _LAZY.items() for name in names.split()}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _LAZY:
            return import_module(f"formbook.{name}")
        if name in _MODULE_OF:
            return getattr(import_module(f"formbook.{_MODULE_OF[name]}"), name)
        raise AttributeError(f"module 'formbook' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
