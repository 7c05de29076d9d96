"""The groups of options that commands share. A command takes one as a parameter."""

from formbook.cli.options.backtest import Backtest
from formbook.cli.options.model import (
    BestChoice,
    Fitting,
    ModelChoice,
    SaveParams,
    Threads,
    save_params,
)
from formbook.cli.options.output import Output
from formbook.cli.options.reading import Files, Reading
from formbook.cli.options.running import Running

__all__ = [
    "Backtest",
    "BestChoice",
    "Files",
    "Fitting",
    "ModelChoice",
    "Output",
    "Reading",
    "Running",
    "SaveParams",
    "Threads",
    "save_params",
]
