"""Reading games from files and data frames.

``formats`` loads a source's cells, ``plan`` gives each column a role from the table in ``layouts``,
and ``assembly`` interprets the cells, with one module for each kind of value.
"""

from formbook.reading.fixtures import read_like
from formbook.reading.inspection import Inspection, inspect
from formbook.reading.reader import read

__all__ = ["Inspection", "inspect", "read", "read_like"]
