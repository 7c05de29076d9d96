"""The options that say how files of games are read. Each has its name in ``formbook.read``."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Annotated, Any, TypeAlias

import typer

import formbook as fb
from formbook.cli.files import Use
from formbook.cli.values import as_value
from formbook.errors import InputError
from formbook.games import Games, Origin
from formbook.models import Model
from formbook.models.compiled import CompiledModel
from formbook.sources import as_games

FILES_HELP = "Results: files, quoted globs, or - for standard input."
Files: TypeAlias = Annotated[list[str], typer.Argument(help=FILES_HELP, metavar="FILES"), Use.READ]
Results: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--games", metavar="FILE", help="Results to learn from. Repeatable."),
    Use.READ,
]

_column = partial(
    typer.Option, metavar="COLUMN", rich_help_panel="Columns (usual ones are recognised)"
)
_option = partial(typer.Option, metavar="", rich_help_panel="Reading", show_default=False)

_OPTIONAL = (
    "margin",
    "score_a",
    "score_b",
    "time",
    "season",
    "home",
    "neutral",
    "weight",
    "context",
)
_CONSTANT = ("result", "home", "weight")


@dataclass(frozen=True)
class Reading:
    """How to read games. An option that is None is left to the reader."""

    a: Annotated[str | None, _column("--a", help="The first side.")] = None
    b: Annotated[str | None, _column("--b", help="Its opponent.")] = None
    result: Annotated[str | None, _column("--result", help="The result, or 1 if a always won.")] = (
        None
    )
    margin: Annotated[str | None, _column("--margin", help="a's points minus b's.")] = None
    score_a: Annotated[str | None, _column(help="a's points.")] = None
    score_b: Annotated[str | None, _column(help="b's points.")] = None
    time: Annotated[str | None, _column("--time", help="Dates or numbers, or none.")] = None
    season: Annotated[str | None, _column("--season", help="The season, or none.")] = None
    home: Annotated[
        str | None,
        _column("--home", help="The venue; or 1 if a is always at home, 0 if nobody is."),
    ] = None
    neutral: Annotated[str | None, _column("--neutral", help="True on neutral ground.")] = None
    weight: Annotated[str | None, _column("--weight", help="How many games a row counts for.")] = (
        None
    )
    context: Annotated[
        str | None, _column("--context", help="A category, such as the surface.")
    ] = None
    covariates: Annotated[
        list[str] | None, _column("--covariate", help="A number that favours a. Repeatable.")
    ] = None
    extra: Annotated[
        list[str] | None, _column("--extra", help="One to keep with a saved model. Repeatable.")
    ] = None
    coding: Annotated[
        list[str] | None,
        _option(metavar="TEXT=SCORE,...", help="a's score for each result, such as 1=1,X=0.5,2=0."),
    ] = None
    dayfirst: Annotated[
        bool | None, _option("--dayfirst/--monthfirst", help="How to read 01/02/2024.")
    ] = None
    decimal: Annotated[str | None, _option(metavar="MARK", help="The decimal mark: . or ,")] = None
    aliases: Annotated[
        str | None, _option(metavar="FILE", help="A table of former and current names."), Use.READ
    ] = None
    merge_case: Annotated[
        bool | None,
        _option(
            "--merge-case/--keep-case", help="Whether Ajax and AJAX are one. By default they are."
        ),
    ] = None
    mirrored: Annotated[
        bool | None,
        _option(
            "--mirrored/--not-mirrored", help="Whether each game is listed once for each side."
        ),
    ] = None
    sheet: Annotated[
        list[str] | None, _option(metavar="NAME", help="A workbook's sheet. Repeatable.")
    ] = None

    def options(self) -> dict[str, Any]:
        """The keywords for ``formbook.read``."""
        given = {name: value for name, value in asdict(self).items() if value not in (None, [])}
        for name, text in given.items():
            if name in _CONSTANT and isinstance(number := as_value(text), float):
                given[name] = number
            elif name in _OPTIONAL and text == "none":
                given[name] = False
        if self.coding:
            given["coding"] = dict(map(_coded, ",".join(self.coding).split(",")))
        return given

    def results(self, files: Sequence[str], *models: Model) -> Games:
        """Read games for models to learn from."""
        if self.covariates and not any(map(_takes_covariates, models)):
            raise InputError(f"{models[0].name} takes no covariates; leave out --covariate")
        return fb.read(list(files), **self.options())

    def later_results(self, files: Sequence[str], model: Model) -> Games:
        """Read more games for a fitted model, with the options that its first games had."""
        earlier = model.origin.options
        shared = {name: earlier.get(name) for name in ("dayfirst", "merge_case", "aliases")}
        options = earlier.get("read", {}) | {k: v for k, v in shared.items() if v is not None}
        # Unlike fixtures, results are screened: a game that is listed for each side counts once.
        games = fb.read(list(files), **options | self.options())
        lacks_ids = model.learned.games.contents.names and not games.contents.names
        if lacks_ids:
            return as_games(list(files), self._origin(model), every_row=False)
        return as_games(games, model.origin)

    def fixtures(self, files: Sequence[str], model: Model) -> Games:
        """Read every row, as a fitted model's games were read but for these options."""
        return as_games(list(files), self._origin(model))

    def _origin(self, model: Model) -> Origin:
        given, earlier = self.options(), model.origin.options
        if "aliases" in given or "merge_case" in given:
            raise InputError("a saved model has its own names; leave out --aliases and --keep-case")
        options = {**earlier, "read": earlier.get("read", {}) | given}
        return replace(model.origin, options=options)


def _takes_covariates(model: Model) -> bool:
    if isinstance(model, CompiledModel):
        return "covariates" in model.reads
    members: Any = model.settings().get("models")
    return members is None or any(map(_takes_covariates, members))


def _coded(item: str) -> tuple[str, float | None]:
    text, equals, score = item.rpartition("=")
    if not equals or isinstance(value := as_value(score), str):
        raise InputError(
            f"--coding takes TEXT=SCORE, with a score from 0 to 1 or none, not {item!r}"
        )
    return text.strip(), value
