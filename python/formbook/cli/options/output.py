"""The options that say where a result goes, and in what format."""

import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
import typer

from formbook.cli.files import Use
from formbook.cli.formats import Format, as_frame, encode, format_of
from formbook.cli.layout import lay_out
from formbook.cli.messages import counted, note, styled
from formbook.errors import InputError
from formbook.tables import Table, to_table
from formbook.writing import replacing

_option = partial(typer.Option, rich_help_panel="Output")


@dataclass
class Output:
    """Standard output, or a file."""

    path: Annotated[
        str | None,
        _option(
            "--output", "-o", metavar="FILE", help="Write to a .csv, .json, .parquet or .txt file."
        ),
        Use.WRITE,
    ] = None
    format: Annotated[
        Format | None,
        _option(
            "--format",
            "-f",
            metavar="NAME",
            case_sensitive=False,
            help=f"{', '.join(Format)}.",
            show_default="a table, or by the file's suffix",
        ),
    ] = None

    def __post_init__(self) -> None:
        self._format = self.format or Format.TABLE
        if self.path is not None:
            self._format = format_of(self.path, self.format)
        elif self.format is Format.PARQUET and sys.stdout.isatty():
            raise InputError("Parquet is not text; write it to a file with -o")

    @property
    def is_table(self) -> bool:
        """Whether the result is laid out for people."""
        return self._format is Format.TABLE

    @property
    def is_display(self) -> bool:
        """Whether the result is only shown. Files and data formats never lose rows by default."""
        return self.is_table and self.path is None

    def write(self, table: Table) -> None:
        """Write the command's result."""
        frame = as_frame(table)
        if self.path is not None:
            with replacing(self.path) as file:
                file.write(encode(frame, self._format))
            note(f"Wrote {counted(len(frame), 'row')} to {self.path}.")
            return
        sys.stdout.buffer.write(_shown(frame) if self.is_table else encode(frame, self._format))
        sys.stdout.buffer.flush()

    def write_columns(self, columns: Mapping[str, object]) -> None:
        """Write a result that is given as lists or arrays."""
        arrays = {
            name: column if isinstance(column, np.ndarray) else np.array(column, dtype=object)
            for name, column in columns.items()
        }
        self.write(to_table(arrays))


def _shown(frame: Table) -> bytes:
    """A table in the width, style and encoding that suit standard output."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    header, rule, *rows = lay_out(frame.to_dict(as_series=False), width)
    lines = [styled(header, sys.stdout, bold=True), styled(rule, sys.stdout, dim=True), *rows]
    return ("\n".join(lines) + "\n").encode(sys.stdout.encoding, "backslashreplace")
