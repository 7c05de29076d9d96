"""The command line. A result goes to standard output, and all else to standard error."""

import formbook.catalogue  # noqa: F401
from formbook.cli.app import main

__all__ = ["main"]
