"""What formbook raises, and how it warns."""

import sys
import warnings
from collections.abc import Iterable
from importlib import import_module
from numbers import Integral
from types import FrameType
from typing import Any


class InputError(ValueError):
    """The games or the settings cannot be used. The message says where and why."""


class CellError(InputError):
    """One value is wrong. A reader turns the row, counted from 0, into a file's line."""

    def __init__(self, row: int, column: str, value: object, problem: str) -> None:
        super().__init__(row, column, value, problem)
        self.row, self.column, self.value, self.problem = row, column, value, problem

    def __str__(self) -> str:
        return f"row {self.row}, column {self.column!r}: {self.value!r} {self.problem}"


class ConvergenceError(InputError):
    """A solver found no answer for these games and settings."""


class NotFittedError(InputError, AttributeError):
    """The model has to be fitted first."""


class MissingExtraError(InputError, ImportError):
    """An optional library is not installed. The message names the extra that brings it."""


class FormbookWarning(UserWarning):
    """The result stands, but something about the data deserves a look."""


def warn(message: str) -> None:
    """Warn at the user's own line, however deep in formbook the cause was found."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("formbook."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FormbookWarning, stacklevel=level)


def some(items: Iterable[object], most: int = 5) -> str:
    """List the first few items for a message."""
    listed = list(items)
    shown = ", ".join(map(repr, listed[:most]))
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most:,} more"


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of those known."""
    return InputError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")


def whole_number(name: str, value: object, least: int) -> int:
    """Check an argument that counts something."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def need(module: str, extra: str) -> Any:
    """Import a library that comes with one of formbook's extras."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}; install it with: pip install 'formbook[{extra}]'"
        ) from error
