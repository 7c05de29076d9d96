"""Ratings and forecasts from game results."""

from importlib import import_module
from typing import TYPE_CHECKING

from formbook._core import version as __version__
from formbook.errors import ConvergenceError, FormbookWarning, InputError, NotFittedError
from formbook.games import Games
from formbook.joining import concat
from formbook.models import BradleyTerry, Elo, Ferreira, Glicko2, Kalman, Massey, Model, TrueSkill
from formbook.simulation import League, simulate_league
from formbook.tuning import Tuning, sweep, tune
from formbook.validation import (
    Evaluation,
    Fold,
    evaluate,
    kfold,
    rolling_folds,
    score,
    walk_forward,
)

if TYPE_CHECKING:
    from formbook.reading import read

__all__ = [
    "BradleyTerry",
    "ConvergenceError",
    "Elo",
    "Evaluation",
    "Ferreira",
    "Fold",
    "FormbookWarning",
    "Games",
    "Glicko2",
    "InputError",
    "Kalman",
    "League",
    "Massey",
    "Model",
    "NotFittedError",
    "TrueSkill",
    "Tuning",
    "__version__",
    "concat",
    "evaluate",
    "kfold",
    "read",
    "rolling_folds",
    "score",
    "simulate_league",
    "sweep",
    "tune",
    "walk_forward",
]

# These need libraries that are slow to import, so they load on first use.
_LAZY = {
    "inspect": "formbook.reading",
    "read": "formbook.reading",
    "load": "formbook.storage",
    "save": "formbook.storage",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'formbook' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return __all__
