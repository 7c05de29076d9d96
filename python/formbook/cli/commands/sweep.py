"""``formbook sweep``."""

from typing import Annotated

import typer

import formbook as fb
from formbook.cli.formats import as_frame
from formbook.cli.messages import counted, note, progress_bar
from formbook.cli.options import (
    Backtest,
    Files,
    ModelChoice,
    Output,
    Reading,
    SaveParams,
    save_params,
)
from formbook.cli.values import assignments, grid_values
from formbook.errors import ConvergenceError
from formbook.validation.metrics import direction


def sweep(
    files: Files,
    grid: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=VALUES",
            help="A list such as 10,20,none, or a range LOW:HIGH:COUNT, with :log after it for "
            "equal ratios. Repeatable.",
        ),
    ],
    choice: ModelChoice,
    backtest: Backtest,
    output: Output,
    reading: Reading,
    top: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Keep only the best, best first.")
    ] = None,
    params_path: SaveParams = None,
) -> None:
    """Score every combination of some settings, in the grid's order."""
    model = choice.build()
    axes = {
        name: [model.check_setting(name, value) for value in grid_values(text)]
        for name, text in assignments("--grid", grid).items()
    }
    folds = backtest.split(reading.results(files, model))
    with progress_bar("Sweeping") as progress:
        table = as_frame(fb.sweep(model, axes, folds, backtest.metric, progress=progress))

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
