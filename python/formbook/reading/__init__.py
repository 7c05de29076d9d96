"""Reading games from files and data frames."""

from formbook.reading.inspection import Inspection, inspect
from formbook.reading.reader import read, read_like

__all__ = ["Inspection", "inspect", "read", "read_like"]
