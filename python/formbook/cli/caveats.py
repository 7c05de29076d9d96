"""What would mislead someone who reads only the top of a table of ratings."""

import math
from typing import TYPE_CHECKING

import formbook as fb
from formbook.cli.formats import as_frame
from formbook.errors import some, warn
from formbook.models import Model
from formbook.models.batch import BatchModel

if TYPE_CHECKING:
    import polars as pl

_LEADERS = 10
_ENOUGH_GAMES = 10


def with_groups(table: "pl.DataFrame", model: Model, at: object) -> "pl.DataFrame":
    """The table with a ``group`` column, and a warning, if some competitors never met.

    Only batch models trace who has met whom, so the others borrow that from the cheapest.
    """
    if isinstance(model, BatchModel):
        return table
    groups = as_frame(fb.Colley().fit(model.learned.games).ratings(at=at))
    if groups["group"].n_unique() == 1:
        return table
    key = "id" if "id" in table.columns else "competitor"
    return table.join(groups.select(key, "group"), on=key, how="left", maintain_order="left")


def warn_of_newcomers(table: "pl.DataFrame", model: Model) -> None:
    """Name the leaders who have few games, and under half as many as the mean competitor."""
    enough = min(_ENOUGH_GAMES, math.ceil(model.learned.by_competitor["games"].mean() / 2))
    leaders = table[:_LEADERS]
    if names := leaders.filter(leaders["games"] < enough)["competitor"].to_list():
        warn(
            f"near the top with under {enough} games: {some(names)}; "
            f"min_games={enough} leaves them out"
        )
