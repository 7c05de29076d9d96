"""``read``: from files and data frames to ``Games``."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from formbook.errors import warn
from formbook.games import Games, Origin, from_contents
from formbook.reading.aliases import read_aliases
from formbook.reading.assembly import Reading, assemble, open_tables
from formbook.reading.fixtures import remembered
from formbook.reading.formats.frames import library_of
from formbook.reading.names import Naming
from formbook.reading.options import ColumnName, ColumnOrConstant, Options


def read(
    source: Any,
    *,
    a: str | None = None,
    b: str | None = None,
    result: ColumnOrConstant = None,
    margin: ColumnName = None,
    score_a: ColumnName = None,
    score_b: ColumnName = None,
    time: ColumnName = None,
    season: ColumnName = None,
    home: ColumnOrConstant = None,
    neutral: ColumnName = None,
    weight: ColumnOrConstant = None,
    context: ColumnName = None,
    covariates: Sequence[str] = (),
    extra: Sequence[str] = (),
    coding: Mapping[Any, float | None] | None = None,
    dayfirst: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    aliases: Any = None,
    merge_case: bool = True,
    mirrored: bool | None = None,
    sheet: str | Sequence[str] | None = None,
) -> Games:
    """Read games from files or data frames. Usual columns are recognised, and any can be named.

    An option that names a column can also be False, which leaves a recognised column out.

    Args:
        source: A path, a pattern such as ``"atp/*.csv"``, ``"-"`` for standard input, an open
            file, a pandas, polars or Arrow table, or a list of these. A file may be CSV, TSV,
            Parquet, JSON, JSON Lines, Excel or PGN, and may be compressed.
        a: The column of each game's first side.
        b: The column of its opponent.
        result: The column of results, in any usual coding; or 1 if a is always the winner.
        margin: The column of a's points minus b's.
        score_a: The column of a's points.
        score_b: The column of b's points.
        time: The column of dates, or of numbers in any unit.
        season: The column of seasons.
        home: The column that says where a plays; or 1, -1 or 0 for every game.
        neutral: The column that is true on neutral ground. Elsewhere a is at home.
        weight: The column of how many games each row counts for, or one weight for all.
        context: The column of a category, such as the court surface.
        covariates: Columns of numbers that favour a when they are positive.
        extra: Columns to carry along.
        coding: a's score for each value of the result column. None means not played.
        dayfirst: Whether 01/02/2024 is in February. By default the other dates settle it.
        decimal: The decimal mark. By default each column's numbers settle it.
        aliases: Former names and their current ones: a mapping, or a file or frame with the
            columns ``former`` and ``current``.
        merge_case: Whether spellings that differ only in case are one competitor.
        mirrored: Whether games are listed twice, once for each side, and should count once. By
            default the rows settle it.
        sheet: The worksheet or worksheets to read, if several hold games.

    Raises:
        InputError: The source cannot be read, or is ambiguous. The message has the file, line,
            column and value, and says what to do.

    Warns:
        FormbookWarning: Rows were left out, or spellings were merged.
    """
    given = dict(locals())
    reading = read_source(given.pop("source"), Options(**given))
    for note in reading.notes:
        warn(note)
    return reading.games


def read_source(source: Any, options: Options) -> Reading:
    """Read the games, and return what there is to warn of with them."""
    naming = Naming(options.merge_case, read_aliases(options.aliases))
    reading = assemble(open_tables(source, options, naming))
    origin = Origin(library_of(source), remembered(reading, options))
    return replace(reading, games=from_contents(replace(reading.games.contents, origin=origin)))
