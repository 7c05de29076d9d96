"""What the plots read from a table of any library."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TypeAlias

import narwhals as nw
import numpy as np

from formbook.arrays import Array
from formbook.errors import InputError, some
from formbook.labels import Label
from formbook.models.base import Model
from formbook.models.leaderboard import find
from formbook.plots.canvas import shortened
from formbook.tables import Table

Columns: TypeAlias = Mapping[str, Array]
Competitors: TypeAlias = Label | Iterable[Label] | None

LEVEL = 0.95


def columns_of(table: Table, *needed: str) -> dict[str, Array]:
    """A table's columns, once it is clear that it has rows and the columns that are needed."""
    frame = nw.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise InputError(f"expected a table with {some(needed)}, not a {type(table).__name__}")
    if missing := [name for name in needed if name not in frame.columns]:
        raise InputError(f"the table lacks {some(missing)}; it has {some(frame.columns, 10)}")
    if len(frame) == 0:
        raise InputError("there is nothing to plot: the table has no rows")
    return {name: column.to_numpy() for name, column in frame.to_dict().items()}


def best_table(model: Model) -> Table:
    """The model's ratings, with intervals if it has any."""
    with suppress(InputError):
        return model.ratings(interval=LEVEL)
    return model.ratings()


def labels_in(columns: Columns) -> Array:
    """What tells the competitors apart. Names may be shared where there are ids."""
    return columns.get("id", columns["competitor"])


def chosen_rows(columns: Columns, competitors: Competitors, top: int) -> Array:
    """The rows of the given competitors, or of the best, in a table with one row for each."""
    if competitors is None:
        return np.argsort(-columns["rating"], kind="stable")[:top]
    several = isinstance(competitors, Iterable) and not isinstance(competitors, str)
    asked = list(competitors) if several else [competitors]  # type: ignore[arg-type]
    if not asked:
        raise InputError("there is nothing to plot: competitors is empty")
    return np.array(list(dict.fromkeys(find(competitor, columns) for competitor in asked)))


def names_of(columns: Columns, rows: Array, width: int = 30) -> list[str]:
    """Short names for these rows. Namesakes get their ids too."""
    names = [shortened(name, width) for name in columns["competitor"][rows]]
    if "id" not in columns:
        return names
    uses = Counter(names)
    return [
        name if uses[name] == 1 else f"{name} ({shortened(label, 12)})"
        for name, label in zip(names, columns["id"][rows], strict=True)
    ]
