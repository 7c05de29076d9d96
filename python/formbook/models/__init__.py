"""The rating models."""

from formbook.models.base import Model
from formbook.models.bradley_terry import BradleyTerry
from formbook.models.elo import Elo
from formbook.models.ferreira import Ferreira
from formbook.models.glicko2 import Glicko2
from formbook.models.kalman import Kalman
from formbook.models.massey import Massey
from formbook.models.trueskill import TrueSkill

__all__ = ["BradleyTerry", "Elo", "Ferreira", "Glicko2", "Kalman", "Massey", "Model", "TrueSkill"]
