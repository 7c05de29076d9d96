"""``formbook inspect``."""

from dataclasses import replace

import formbook as fb
from formbook.cli.options import Files, Output, Reading
from formbook.errors import warn


def inspect(files: Files, reading: Reading, output: Output) -> None:
    """Show how results are understood, and what deserves a look in them."""
    found = fb.inspect(files, **reading.options())
    facts, values = zip(*replace(found, warnings=[]).rows(), strict=True)
    output.write_columns({"fact": facts, "value": values})
    for warning in found.warnings:
        warn(warning)
