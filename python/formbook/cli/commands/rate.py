"""``formbook rate``."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from formbook.cli.activity import active_rows
from formbook.cli.blends import note_backtest, rated_by, without_hindsight
from formbook.cli.caveats import warn_of_newcomers, with_groups
from formbook.cli.files import Use
from formbook.cli.formats import as_frame
from formbook.cli.messages import counted, note
from formbook.cli.options import Fitting, Output, Reading
from formbook.cli.options.leaderboard import Leaderboard
from formbook.cli.options.reading import FILES_HELP
from formbook.cli.values import as_value
from formbook.errors import InputError
from formbook.games import Games
from formbook.models.online import OnlineModel

if TYPE_CHECKING:
    import polars as pl

_SCREENFUL = 20


def rate(
    fitting: Fitting,
    leaderboard: Leaderboard,
    output: Output,
    reading: Reading,
    files: Annotated[
        list[str] | None, typer.Argument(help=FILES_HELP, metavar="FILES"), Use.READ
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Show the table as it stood at a time or date."),
    ] = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Keep only the best.")] = None,
    everyone: Annotated[
        bool, typer.Option("--all", metavar="", help="Show every row, the long inactive included.")
    ] = False,
) -> None:
    """Rate the competitors, best first."""
    if not files and reading.options():
        raise InputError("there is no file of results for the reading options to apply to")
    model = fitting.fit(files, leaderboard.with_cluster(reading), leaderboard.needs(reading))
    games = model.learned.games
    moment = at if at is None or games.has_dates else as_value(at)
    shown = without_hindsight(model, moment)
    rater = rated_by(shown)
    table = with_groups(as_frame(leaderboard.table(rater, moment)), rater, moment)
    fitting.keep(model)
    size = f"{counted(len(games), 'game')} of {counted(len(model.skill_), 'competitor')}"
    whose = "" if rater is model else f" Ratings are those of its {rater.name} member."
    note(f"{model!r} on {size}.{whose}" + (f" The table is as it stood at {at}." if at else ""))
    note_backtest(shown)
    if rater is not model and isinstance(rater, OnlineModel):
        note("Recent form counts most. --model bradley-terry weighs all the games alike.")

    if output.is_table and "group" in table.columns and table["group"].n_unique() == 1:
        table = table.drop("group")
    left_off: list[str] = []
    if output.is_display and not everyone:
        table, left_off = _shortened(table, games, top)
    table = table[:top]
    if not leaderboard.min_games:
        warn_of_newcomers(table, rater)
    if output.is_table:
        table = table if "rank" in table.columns else table.with_row_index("rank", offset=1)
        table = table.select("rank", *(name for name in table.columns if name != "rank"))
    output.write(table)
    for line in leaderboard.coefficients(rater) if at is None else []:
        note(line)
    if left_off:
        note(f"Not shown: {', and '.join(left_off)}. --all shows everyone.")


def _shortened(
    table: "pl.DataFrame", games: Games, top: int | None
) -> tuple["pl.DataFrame", list[str]]:
    """The active competitors, as many as suit a terminal; and who is left off, in words."""
    left_off = []
    active, rest = active_rows(table, games)
    if inactive := len(table) - len(active):
        span = f"{rest:,.0f} days" if games.has_dates else f"{rest:g} units of time"
        left_off.append(f"{inactive:,} inactive for over {span}")
    table = active
    if top is None and sys.stdout.isatty() and len(table) > 2 * _SCREENFUL:
        left_off.insert(0, f"the next {len(table) - _SCREENFUL:,}")
        table = table[:_SCREENFUL]
    return table, left_off
