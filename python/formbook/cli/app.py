"""The list of commands, and the way in."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from formbook import _core, runtime
from formbook.cli.command import as_command
from formbook.cli.messages import reporting

_IN_ORDER = "demo inspect rate predict evaluate sweep tune compare bracket report models"
COMMANDS = [name for name in _IN_ORDER.split() if find_spec(f"formbook.cli.commands.{name}")]
"""Each is the function of that name in the module of that name in ``commands``."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with its status."""
    if arguments is None:
        arguments = sys.argv[1:]
        _collect_less_garbage()
    app = typer.Typer(
        callback=_formbook,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # Building every command's options would slow the start of each.
    for name in [name for name in COMMANDS if name in arguments[:1]] or COMMANDS:
        app.command(name)(as_command(getattr(import_module(f"formbook.cli.commands.{name}"), name)))
    app(arguments, prog_name="formbook")


def _collect_less_garbage() -> None:
    """Imports make many objects and free few, so looking for garbage only slows a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _show_version(context: typer.Context, asked: bool) -> None:
    if asked:
        with reporting(context):
            threads = runtime.thread_count() if _core.has_threads() else "1 (built without OpenMP)"
            print(
                f"formbook {_core.version}\ncompiler: {_core.compiler}\n"
                f"instruction set: {runtime.instruction_set()}\nthreads: {threads}"
            )
        raise typer.Exit


def _formbook(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            metavar="",
            help="Show the version, compiler, instruction set and thread count.",
            callback=_show_version,
            is_eager=True,
        ),
    ] = False,
) -> None:
    """Ratings and forecasts from game results. Start with `formbook demo`."""
