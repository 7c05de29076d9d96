"""``formbook bracket``."""

from typing import Annotated

import typer

from formbook.cli.files import Use
from formbook.cli.messages import counted, note
from formbook.cli.options import Fitting, Output, Reading
from formbook.cli.options.reading import Results
from formbook.contests import before_tournament, read_bracket, read_submission
from formbook.contests.seasons import has_contest_calendar
from formbook.errors import InputError
from formbook.models import Model


def bracket(
    seeds: Annotated[
        str, typer.Argument(metavar="SEEDS", help="Season, Seed and TeamID."), Use.READ
    ],
    slots: Annotated[
        str,
        typer.Argument(metavar="SLOTS", help="Season, Slot, StrongSeed and WeakSeed."),
        Use.READ,
    ],
    fitting: Fitting,
    output: Output,
    reading: Reading,
    results: Results = None,
    submission: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Take the chances from a submission, not a model."),
        Use.READ,
    ] = None,
    year: Annotated[
        int | None,
        typer.Option("--year", metavar="YEAR", help="The season.", show_default="the latest"),
    ] = None,
    names: Annotated[
        str | None, typer.Option(metavar="FILE", help="TeamID and TeamName."), Use.READ
    ] = None,
) -> None:
    """Each team's exact chance of reaching each round of a knockout.

    From March Mania's results, the model learns only the games before the tournament.
    """
    draw = read_bracket(seeds, slots, year, names=names)
    if submission is not None:
        if results or reading.options() or fitting != Fitting(n_threads=fitting.n_threads):
            raise InputError("--submission brings its own chances; leave out the games and model")
        output.write(draw.chances(read_submission(submission)))
        return
    if not results and fitting.load is None:
        raise InputError("give results with --games, a model with --load, or a --submission")
    model = _fit(fitting, results, reading, draw.season)
    table = draw.chances(model)
    fitting.keep(model)
    note(f"{model!r} on {counted(len(model.learned.games), 'game')}.")
    output.write(table)


def _fit(fitting: Fitting, files: list[str] | None, reading: Reading, season: int | None) -> Model:
    if not files or fitting.load is not None or season is None:
        return fitting.fit(files, reading)
    model = fitting.build()
    games = reading.results(files, model)
    return model.fit(before_tournament(games, season) if has_contest_calendar(games) else games)
