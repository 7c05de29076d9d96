"""The rating models."""

from formbook.models.base import Model
from formbook.models.bradley_terry import BradleyTerry
from formbook.models.colley import Colley
from formbook.models.elo import Elo
from formbook.models.ferreira import Ferreira
from formbook.models.glicko2 import Glicko2
from formbook.models.kalman import Kalman
from formbook.models.massey import Massey
from formbook.models.poisson import Poisson
from formbook.models.trueskill import TrueSkill
from formbook.models.whole_history import WholeHistory

__all__ = [
    "BradleyTerry",
    "Colley",
    "Elo",
    "Ferreira",
    "Glicko2",
    "Kalman",
    "Massey",
    "Model",
    "Poisson",
    "TrueSkill",
    "WholeHistory",
]
