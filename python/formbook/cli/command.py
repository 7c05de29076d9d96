"""Turns a function into a command, with shared options, protected files and plain errors.

Typer has no groups of options. Here a parameter whose type is a dataclass stands for all of that
class's fields, so a group is declared once and any command can take it.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import update_wrapper
from inspect import Parameter, Signature, signature
from typing import Any, get_args

import typer

from formbook.cli.files import Use, check_outputs
from formbook.cli.messages import reporting


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """The function with its groups spread out, as Typer needs it."""
    declared = signature(function).parameters
    groups: dict[str, Any] = {
        name: given.annotation for name, given in declared.items() if is_dataclass(given.annotation)
    }
    options = [
        option.replace(kind=Parameter.KEYWORD_ONLY)
        for name, given in declared.items()
        for option in (signature(groups[name]).parameters.values() if name in groups else [given])
    ]

    def command(typer_context: typer.Context, **values: Any) -> None:
        with reporting(typer_context):
            check_outputs(_paths(Use.WRITE, options, values), _paths(Use.READ, options, values))
            grouped = {
                name: group(**{field.name: values.pop(field.name) for field in fields(group)})
                for name, group in groups.items()
            }
            function(**grouped, **values)

    context = signature(command).parameters["typer_context"]
    update_wrapper(command, function, assigned=("__name__", "__doc__"))
    vars(command)["__signature__"] = Signature([context, *options])
    return command


def _paths(use: Use, options: list[Parameter], values: dict[str, Any]) -> list[str]:
    """What was given for the options that are marked with this use."""
    given = [values[option.name] or [] for option in options if use in get_args(option.annotation)]
    return [path for value in given for path in ([value] if isinstance(value, str) else value)]
