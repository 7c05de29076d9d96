"""``formbook inspect``."""

from formbook.cli.options import Files, Output, Reading
from formbook.cli.options.reading import one_or_many


def inspect(files: Files, reading: Reading, output: Output) -> None:
    """Show how results are understood, and what deserves a look in them."""
    from formbook.reading import inspect

    facts, values = zip(*inspect(one_or_many(files), **reading.options()).rows(), strict=True)
    output.write_columns({"fact": facts, "value": values})
