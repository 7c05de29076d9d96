"""``formbook tune``."""

from time import perf_counter
from typing import Annotated

import typer

import formbook as fb
from formbook.cli.files import Use
from formbook.cli.formats import as_frame
from formbook.cli.layout import as_text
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
from formbook.cli.values import as_value, assignments, search_ranges, setting_name
from formbook.tuning.searches import METHODS


def tune(
    files: Files,
    choice: ModelChoice,
    backtest: Backtest,
    output: Output,
    reading: Reading,
    running: Running,
    method: Annotated[str, typer.Option(metavar="NAME", help=f"{', '.join(METHODS)}.")] = "climb",
    space: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=LOW:HIGH",
            help="Bounds, perhaps followed by :log or :linear; or choices, such as "
            "decay=power,linear. Repeatable.",
        ),
    ] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option(
            "--fix", metavar="NAME[=VALUE]", help="Keep a setting out of the search. Repeatable."
        ),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="The most candidates to try.",
            show_default="100 a setting in each climb",
        ),
    ] = None,
    restarts: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, help="Further climbs, from random points.", show_default="1"
        ),
    ] = None,
    trials_path: Annotated[
        str | None,
        typer.Option("--trials", metavar="FILE", help="Write every candidate and its score."),
        Use.WRITE,
    ] = None,
    params_path: SaveParams = None,
) -> None:
    """Find the settings that forecast best.

    The search starts from --params and --set. To hold a setting where it is, use --fix.
    """
    trials = None if trials_path is None else Output(trials_path)
    pinned = assignments("--fix", [item for item in fixed or () if "=" in item])
    model = choice.build().set_params(**{name: as_value(text) for name, text in pinned.items()})
    bounds = search_ranges("--space", space)
    folds = backtest.split(reading.results(files, model))

    started = perf_counter()
    with running.keywords("Tuning") as keywords:
        best = fb.tune(
            model,
            folds,
            backtest.metric,
            space=bounds,
            fixed=[setting_name(item.partition("=")[0]) for item in fixed or ()],
            method=method.replace("-", "_"),
            budget=budget,
            restarts=restarts,
            seed=backtest.seed,
            **keywords,
        )
    note(
        f"Tried {counted(len(best.trials), 'candidate')} for {model.name} on "
        f"{counted(len(folds), 'fold')} in {perf_counter() - started:.2f} s, by {backtest.metric}."
    )
    save_params(best.model, params_path)
    if trials:
        trials.write(best.trials)
    found = best.params | {"score": best.score}
    if output.is_table:
        start = as_frame(best.trials).row(0, named=True)
        output.write_columns(
            {
                "setting": list(found),
                "start": [as_text(start[name]) for name in found],
                "best": list(map(as_text, found.values())),
            }
        )
    else:
        output.write_columns({name: [value] for name, value in found.items()})
