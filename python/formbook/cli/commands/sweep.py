"""``formbook sweep``."""

from typing import Annotated

import typer

import formbook as fb
from formbook.cli.formats import as_frame
from formbook.cli.messages import counted, note
from formbook.cli.options import (
    Backtest,
    Files,
    ModelChoice,
    Output,
    Reading,
    Running,
    SaveParams,
    save_params,
)
from formbook.cli.values import assignments, grid_values, search_ranges
from formbook.errors import ConvergenceError, InputError
from formbook.validation.metrics import direction


def sweep(
    files: Files,
    choice: ModelChoice,
    backtest: Backtest,
    output: Output,
    reading: Reading,
    running: Running,
    grid: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUES",
            help="A list such as 10,20,none, or a range LOW:HIGH:COUNT, with :log after it for "
            "equal ratios. Repeatable.",
        ),
    ] = None,
    samples: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Draw candidates, in place of a grid.")
    ] = None,
    space: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=LOW:HIGH",
            help="Bounds or choices to draw from, as in tune. Repeatable.",
            show_default="the ranges that tune searches",
        ),
    ] = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="sobol or random.", show_default="sobol")
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Keep only the best, best first.")
    ] = None,
    params_path: SaveParams = None,
) -> None:
    """Score every combination of some settings, in the grid's order; or samples from ranges."""
    model = choice.build()
    if bool(grid) == bool(samples) or (grid and space):
        raise InputError("give either --grid, or --samples with any --space that they come from")
    settings = search_ranges("--space", space) or {
        name: [model.check_setting(name, value) for value in grid_values(text)]
        for name, text in assignments("--grid", grid).items()
    }
    folds = backtest.split(reading.results(files, model))
    with running.keywords("Sweeping") as keywords:
        keywords |= {"samples": samples, "method": method, "seed": backtest.seed}
        table = as_frame(fb.sweep(model, settings, folds, backtest.metric, **keywords))

    axes = table.columns[: table.columns.index("score")]
    lower_is_better = direction(backtest.metric) > 0
    ranked = table.sort(
        "score", descending=not lower_is_better, nulls_last=True, maintain_order=True
    )
    best = ranked.row(0, named=True)
    if best["score"] is None:
        raise ConvergenceError(f"no candidate can be fitted to these games: {best['failure']}")
    winner = model.clone(**{name: best[name] for name in axes})
    save_params(winner, params_path)
    shown = table if top is None else ranked[:top]
    if output.is_table:  # An empty cell would hide that None is a value of the setting.
        with_none = (shown[name] for name in axes if shown[name].has_nulls())
        shown = shown.with_columns(
            column.cast(str).str.strip_suffix(".0").fill_null("none") for column in with_none
        )
    output.write(shown)
    note(
        f"Best of {counted(len(table), 'candidate')}: {winner!r}, "
        f"with {backtest.metric} {best['score']:.5g}."
    )
