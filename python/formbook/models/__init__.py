"""The rating models."""

from formbook.models.base import Model
from formbook.models.bradley_terry import BradleyTerry
from formbook.models.ferreira import Ferreira
from formbook.models.massey import Massey

__all__ = ["BradleyTerry", "Ferreira", "Massey", "Model"]
