"""Reading games from files and data frames."""

from formbook.reading.reader import read, read_like

__all__ = ["read", "read_like"]
