"""``formbook report``."""

from pathlib import Path
from typing import Annotated

import typer

from formbook.cli.files import Use
from formbook.cli.messages import note
from formbook.cli.options import Backtest, BestChoice, Files, Reading
from formbook.validation.metrics import check_metric, scorable_games
from formbook.writing import replacing


def report(
    files: Files,
    choice: BestChoice,
    backtest: Backtest,
    reading: Reading,
    path: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The page to write."), Use.WRITE
    ] = "report.html",
    title: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The page's heading.", show_default="the file's name"),
    ] = None,
) -> None:
    """Write one web page with the ratings, a backtest and plots."""
    from formbook.report import Subject, as_html, sections_on

    model = choice.build(metric=backtest.metric)
    check_metric(model, backtest.metric)
    games = reading.results(files, model)
    scorable_games(games, backtest.metric)
    subject = Subject(model.fit(games), games, backtest.split, backtest.metric)
    name = Path(files[0]).name + (f" and {len(files) - 1:,} more" if files[1:] else "")
    page = as_html(title or name, subject.summary, sections_on(subject))
    with replacing(path) as file:
        file.write(page.encode(errors="backslashreplace"))  # A file's name may not be UTF-8.
    note(f"{subject.summary} Wrote {path}.")
