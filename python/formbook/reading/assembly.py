"""From tables to ``Games``: the steps of a read, in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from formbook.arrays import Array
from formbook.errors import InputError, some
from formbook.games import Games, from_contents
from formbook.joining import concat
from formbook.labels import Sides
from formbook.reading import dates, limits, names, times
from formbook.reading.cells import Selection, pooled
from formbook.reading.formats import Opener
from formbook.reading.names import Naming
from formbook.reading.numerals import MISSING
from formbook.reading.options import Options
from formbook.reading.outcomes import read_outcomes
from formbook.reading.plan import OUTCOME_ROLES, Header, make_plan
from formbook.reading.screening import Screen
from formbook.reading.table import Table
from formbook.reading.venues import read_home

_OUTCOME_WORDS = ("result", "score", "goal", "point", "winner", "outcome")


@dataclass(frozen=True)
class Reading:
    """The games of a source, and how they came about."""

    games: Games
    tables: Sequence[Table]
    naming: Naming
    dayfirst: bool | None
    notes: Sequence[str]
    """What the user should be warned of."""


def open_tables(
    source: Any,
    options: Options,
    naming: Naming,
    adapt: Callable[[Header], Options] | None = None,
    *,
    every_row: bool = False,
) -> list[Table]:
    """Load the source's sheets. ``adapt`` fits the options to each header."""
    planned = {}

    def choose(row: Sequence[str]) -> Selection:
        header = Header(row)
        adapted = adapt(header) if adapt else options
        plan = make_plan(header, adapted)
        planned[tuple(row)] = plan, adapted
        return plan.selection(plain_numbers=options.decimal != ",")

    sheets = Opener(choose, options.sheet).sheets(source)
    limits.check("rows", sum(map(len, sheets)), limits.ROWS)
    # Forecasts must line up with a frame's rows, so an empty one among fixtures is an error.
    kept = [sheet if every_row and not sheet.source else sheet.without_filler() for sheet in sheets]
    return [Table(sheet, *planned[tuple(sheet.header)], naming) for sheet in kept]


def assemble(
    tables: Sequence[Table], *, usual_dayfirst: bool | None = None, every_row: bool = False
) -> Reading:
    """Interpret the tables as one set of games. With ``every_row``, none may be left out."""
    options, naming = tables[0].options, tables[0].naming
    if all(table.has_ids for table in tables):
        naming = replace(naming, merge_case=False)
    for table in tables:
        with table.locating_errors():
            names.check_names(table.columns["a"])
            names.check_names(table.columns["b"])
    a, b = ([table.columns[side] for table in tables] for side in "ab")
    sides, merged = names.identify(a, b, naming)
    orders, dayfirst = _day_orders(tables, usual_dayfirst)
    starts = np.cumsum([0, *map(len, tables)])
    parts = [
        _games_of(table, sides[start : start + len(table)], order)
        for table, start, order in zip(tables, starts, orders, strict=False)
    ]
    games = _with_shown_names(parts[0] if len(parts) == 1 else _joined(tables, parts), tables)

    notes = [] if every_row else [note for table in tables if (note := _missed_outcome(table))]
    if merged:
        examples = some(" = ".join([label, *others]) for label, others in merged.items())
        notes.append(
            f"spellings that differ only in case were taken as one competitor: {examples}; "
            "pass merge_case=False to keep them apart"
        )
    screen = Screen(tables, games)
    if every_row:
        screen.refuse_self_play()
    else:
        screen.leave_out_unusable()
        screen.count_mirrors_once(options.mirrored)
    return Reading(screen.remaining(), tables, naming, dayfirst, notes + screen.notes)


def _day_orders(
    tables: Sequence[Table], usual: bool | None
) -> tuple[list[bool | None], bool | None]:
    """Whether each table's dates have the day first, and whether all do.

    A table's own dates settle it if they can, then the other tables', then the training games'.
    """
    if (given := tables[0].options.dayfirst) is not None:
        return [given] * len(tables), given
    columns = [times.time_column(table) for table in tables]
    evidence = [set() if column is None else dates.day_orders(column) for column in columns]
    overall = set().union(*evidence)
    shared = min(overall) if len(overall) == 1 else None if overall else usual
    return [min(own) if len(own) == 1 else None if own else shared for own in evidence], shared


def _games_of(table: Table, sides: Sides, dayfirst: bool | None) -> Games:
    with table.locating_errors():
        games = Games(sides, **_fields(table))
        # These come out of the reader checked, so they are spared the copy that Games would make.
        late = {"time": times.read_time(table, games, dayfirst), "context": _context(table)}
    columns = games.contents.columns | {name: c for name, c in late.items() if c is not None}
    return from_contents(replace(games.contents, columns=columns))


def _fields(table: Table) -> dict[str, Any]:
    plan, cells, numerals = table.plan, table.sheet.columns, table.numerals
    home = read_home(table)
    weight: Array | float | None = plan.constants.get("weight")
    if "weight" in table.columns:
        weight = numerals.numbers(table.columns["weight"], "correct it, or pass weight=False")
    return {
        **read_outcomes(table, home),
        "home": home,
        "season": times.read_season(table),
        "weight": weight,
        "covariates": {name: numerals.numbers(cells[at]) for name, at in plan.covariates.items()},
        "extra": {name: numerals.plain_values(cells[at]) for name, at in plan.extra.items()},
    }


def _context(table: Table) -> Array | None:
    if "context" not in table.columns:
        return None
    text = table.columns["context"].as_text()
    categories = [None if c.casefold() in MISSING else names.tidy(c) for c in text.values.tolist()]
    return text.by_row(np.array(categories, dtype=object))


def _joined(tables: Sequence[Table], parts: Sequence[Games]) -> Games:
    """Join the parts, and name the first source that does not go with those before it."""
    try:
        return concat(parts)
    except InputError:
        for count, table in enumerate(tables, 1):
            try:
                concat(part[:1] for part in parts[:count])
            except InputError as error:
                source = table.sheet.source or f"table {count}"
                raise InputError(f"{source} does not go with those before it: {error}") from None
        raise


def _with_shown_names(games: Games, tables: Sequence[Table]) -> Games:
    """Where the sides are ids, show each under the name of its latest game."""
    starts = np.cumsum([0, *map(len, tables)])
    named = [i for i, table in enumerate(tables) if "name_a" in table.columns]
    if not named:
        return games
    rows = np.concatenate([np.arange(starts[i], starts[i + 1]) for i in named])
    codes, texts = pooled([tables[i].columns[f"name_{side}"] for side in "ab" for i in named])
    sides = games.contents.sides
    order = np.argsort(games.time[rows], kind="stable")
    ids = np.column_stack([sides.a[rows], sides.b[rows]])[order].ravel()
    spellings = np.concatenate(codes).reshape(2, -1).T[order].ravel()
    given = np.flatnonzero((texts != "")[spellings])
    latest = np.full(len(sides.labels), -1)
    np.maximum.at(latest, ids[given], given)
    shown = {
        label: names.tidy(texts[spellings[place]])
        for label, place in zip(sides.labels.as_text().tolist(), latest.tolist(), strict=True)
        if place >= 0
    }
    return from_contents(replace(games.contents, names=shown))


def _missed_outcome(table: Table) -> str | None:
    """A warning, if a table is all fixtures only because its results were not recognised."""
    plan = table.plan
    if {*plan.columns, *plan.constants, *plan.named} & {*OUTCOME_ROLES}:
        return None
    likely = [n for n in table.sheet.header if any(word in n.lower() for word in _OUTCOME_WORDS)]
    if not likely:
        return None
    return (
        f"no result was recognised in {table.sheet.source or 'the table'}, so its rows are "
        f"fixtures; if it is in {some(likely)}, name it with result=, or score_a= and score_b="
    )
