"""``formbook predict``."""

from typing import Annotated

import numpy as np
import typer

from formbook.cli.blends import note_backtest
from formbook.cli.files import Use
from formbook.cli.messages import counted, note
from formbook.cli.options import Fitting, Output, Reading
from formbook.cli.options.reading import Results
from formbook.errors import InputError
from formbook.games import Games
from formbook.models import Model
from formbook.tables import Table, to_table


def predict(
    file: Annotated[
        str,
        typer.Argument(metavar="FIXTURES", help="A file, a quoted glob, or - for standard input."),
        Use.READ,
    ],
    fitting: Fitting,
    output: Output,
    reading: Reading,
    results: Results = None,
) -> None:
    """Forecast games, in their row order.

    Without --games or --load, the rows that have a result are fitted, and the others are forecast.
    """
    if results or fitting.load is not None:
        model = fitting.fit(results, reading)
        # The options describe the results if there are any, and the model remembers them.
        fixtures = (Reading() if results else reading).fixtures([file], model)
    else:
        model = fitting.build()
        games = reading.results([file], model)
        if games.played.all() or not games.played.any():
            which = "every" if games.played.all() else "no"
            raise InputError(
                f"{which} game in {file} has a result; give the results to learn from with "
                "--games, or a model with --load"
            )
        model.fit(games)
        fixtures = games[~games.played]

    win, draw, loss = model.predict_proba(fixtures).T
    columns = {"expected": win + draw / 2, "p_win": win, "p_draw": draw, "p_loss": loss}
    if model.forecasts_margins and model.learned.games.margin is not None:
        columns["expected_margin"] = model.predict_margin(fixtures)
    fitting.keep(model)
    note(f"{model!r} on {counted(len(model.learned.games), 'game')}. Chances are for side a.")
    note_backtest(model)
    output.write(_identity(fixtures, model).hstack(to_table(columns)))


def _identity(fixtures: Games, model: Model) -> Table:
    """The columns that say which game a row is."""
    import polars as pl

    sides, names = (
        fixtures.contents.sides,
        model.learned.games.contents.names | fixtures.contents.names,
    )
    known = {"": sides.labels.values}
    if names:
        shown = [names.get(label, label) for label in sides.labels.as_text()]
        known = {"": np.array(shown, dtype=object), "_id": sides.labels.values}
    columns = [*to_table({"time": fixtures.time})] if fixtures.has_times else []
    for suffix, values in known.items():
        by_code = to_table({"label": values})["label"]
        columns += [by_code[sides.a].alias(f"a{suffix}"), by_code[sides.b].alias(f"b{suffix}")]
    return pl.DataFrame(columns)
