"""Everything that goes to standard error: notes, warnings, errors and the progress bar."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import typer

from formbook.cli.wording import for_command_line
from formbook.errors import FormbookWarning, InputError
from formbook.spreadsheet import visible
from formbook.tuning.trials import Progress

_FAILURE, _BAD_INPUT = 1, 2
_CLOSED_PIPE = 141  # What a shell reports for a program that SIGPIPE ended.


def styled(text: str, stream: TextIO, **style: Any) -> str:
    """The text in colour or bold, if the stream is a terminal that wants it."""
    wanted = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return typer.style(text, **style) if wanted else text


def note(message: str, label: str = "", colour: str | None = None) -> None:
    """Tell the user something. It may quote a name, so its control characters are spelt out."""
    prefix = styled(f"{label}: ", sys.stderr, fg=colour, bold=True) if label else ""
    typer.echo(prefix + "\n".join(map(visible, message.split("\n"))), err=True)


def counted(number: int, noun: str) -> str:
    """Such as "1 game" and "1,200 games"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def reporting(context: typer.Context) -> Iterator[None]:
    """Show each warning once and any expected error as a line, in the command's own terms."""
    shown: set[str] = set()

    def show_warning(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            note(for_command_line(str(message), context), "warning", "yellow")

    def failure(message: str, status: int) -> typer.Exit:
        note(message, "error", "red")
        return typer.Exit(status)

    with warnings.catch_warnings(action="always", category=FormbookWarning):
        warnings.showwarning = show_warning
        try:
            yield
        except InputError as error:
            raise failure(for_command_line(str(error), context), _BAD_INPUT) from None
        except BrokenPipeError:
            # Python flushes standard output again as it exits, and would complain then.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(_CLOSED_PIPE) from None
        except OSError as error:
            raise failure(str(error), _FAILURE) from None
        except MemoryError:
            raise failure("there is not enough memory", _FAILURE) from None


@contextmanager
def progress_bar(task: str) -> Iterator[Progress | None]:
    """A callback that draws a bar on a terminal, and clears it at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    terminal = console.Console(stderr=True)
    with progress.Progress(task, *columns, console=terminal, transient=True) as bar:
        row = bar.add_task(task, total=None)
        yield lambda done, most: bar.update(row, completed=done, total=most)
