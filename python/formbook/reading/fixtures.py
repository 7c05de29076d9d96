"""Reads fixtures as the training games were read."""

import weakref
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from formbook.errors import warn
from formbook.games import Games, Origin, from_contents
from formbook.labels import Labels
from formbook.reading.assembly import Reading, assemble, open_tables
from formbook.reading.cells import HeaderError, texts_of
from formbook.reading.names import Naming
from formbook.reading.options import ROLES, Options
from formbook.reading.plan import OUTCOME_ROLES, Header, make_plan

# A forecast depends on these, so fixtures in the training games' layout must have them.
_NEEDED = ("a", "b", "home", "neutral")

_namings: dict[int, Naming] = {}
"""By the id of a living ``Origin``, so that each forecast need not index all the known names."""


def remembered(reading: Reading, options: Options) -> dict[str, Any]:
    """What ``read_like`` needs, as plain values that JSON can hold."""
    given = {role: value for role in ROLES if (value := getattr(options, role)) is not None}
    plain: dict[str, Any] = {
        role: v if isinstance(v, str | bool) else float(v) for role, v in given.items()
    }
    plain |= {"covariates": options.covariates, "extra": options.extra, "decimal": options.decimal}
    if options.mirrored is not None:
        plain["mirrored"] = bool(options.mirrored)
    if (coding := options.coding) is not None:
        scores = [None if score is None else float(score) for score in coding.values()]
        plain["coding"] = dict(zip(texts_of(coding).tolist(), scores, strict=True))
    contents, naming = reading.games.contents, reading.naming
    labels = contents.sides.labels
    return {
        "read": plain,
        "dayfirst": reading.dayfirst,
        "merge_case": bool(naming.merge_case),
        "aliases": dict(naming.aliases),
        "spellings": labels.values.tolist() if naming.merge_case and not labels.are_numbers else [],
        "names": contents.names,
    }


def read_like(source: Any, origin: Origin, *, every_row: bool = True) -> Games:
    """Read fixtures with the columns, date order, aliases and spellings of earlier games.

    Their results may be absent, and they may be in any layout that is recognised. Every row is
    kept, so that forecasts line up with the source; without ``every_row``, rows are screened as
    ``read`` does. ``Games`` that were read on their own only have their names matched.
    """
    earlier, naming = origin.options, _naming_of(origin)
    if isinstance(source, Games):
        return _respelt(source, naming)
    options = Options(**earlier.get("read", {}))
    tables = open_tables(source, options, naming, partial(_adapted, options), every_row=every_row)
    if earlier.get("names") and not any(table.has_ids for table in tables):
        by_name = replace(naming, aliases=_ids_by_name(earlier["names"]) | dict(naming.aliases))
        for table in tables:
            table.naming = by_name
    reading = assemble(tables, usual_dayfirst=earlier.get("dayfirst"), every_row=every_row)
    for note in reading.notes:
        warn(note)
    return from_contents(replace(reading.games.contents, origin=origin))


def _naming_of(origin: Origin) -> Naming:
    if (naming := _namings.get(id(origin))) is None:
        earlier = origin.options
        naming = _namings[id(origin)] = Naming(
            earlier.get("merge_case", False),
            earlier.get("aliases", {}),
            earlier.get("spellings", ()),
        )
        weakref.finalize(origin, _namings.pop, id(origin), None)
    return naming


def _adapted(options: Options, header: Header) -> Options:
    """The options without the columns that these fixtures may lack, and do."""
    given = {role: getattr(options, role) for role in ROLES}
    absent = [role for role, name in given.items() if isinstance(name, str) and name not in header]
    extra = [name for name in options.extra if name in header]
    if "a" not in absent and "b" not in absent:
        dropped = [role for role in absent if role not in _NEEDED]
        # Another column must not be taken for the result that the caller named.
        changes: dict[str, Any] = dict.fromkeys(dropped)
        if any(role in OUTCOME_ROLES for role in dropped):
            changes |= dict.fromkeys(("result", "margin", "score_a", "score_b"), False)
        return replace(options, extra=extra, **changes)
    recognised: dict[str, Any] = dict.fromkeys(["a", "b", "coding", *absent])
    other = replace(options, extra=extra, **recognised)
    try:
        layout = make_plan(header, replace(other, covariates=())).layout
    except HeaderError:
        return options  # Its error names the columns that the training games had.
    return replace(other, home=None) if "home" in layout.constants and options.home else other


def _ids_by_name(names: Mapping[str, str]) -> dict[str, str]:
    """A name that two ids share stands for neither."""
    uses = Counter(names.values())
    return {name: label for label, name in names.items() if uses[name] == 1}


def _respelt(games: Games, naming: Naming) -> Games:
    contents = games.contents
    labels = contents.sides.labels
    if labels.are_numbers or not contents.origin.options.get("merge_case"):
        return games
    spellings = naming.as_known(own := labels.values.tolist())
    if spellings is own or len(set(spellings)) < len(spellings):
        return games
    sides = replace(contents.sides, labels=Labels(np.array(spellings, dtype=object)))
    return from_contents(replace(contents, sides=sides))
