"""``read``: from a CSV file or a data frame to ``Games``."""

from dataclasses import replace
from os import PathLike
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from formbook.errors import InputError, unknown
from formbook.games import Games, Origin, from_contents
from formbook.reading.layouts import recognise

_VENUES = {"H": 1, "A": -1, "N": 0}


def read(source: Any, **options: Any) -> Games:
    """Read games from a CSV file or a data frame. Options name the column for each field."""
    is_path = isinstance(source, str | PathLike)
    frame = nw.from_native(pl.read_csv(source) if is_path else source, eager_only=True)
    options = recognise(frame.columns) | options
    if "a" not in options or "b" not in options:
        raise InputError(f"name the two sides with a= and b=; the columns are {frame.columns}")
    fields = {}
    for field, given in options.items():
        if isinstance(given, str) and given not in frame.columns:
            raise unknown("column", given, frame.columns)
        fields[field] = frame[given].to_numpy() if isinstance(given, str) else given
    if "day" in fields:
        fields["time"] = 365 * fields["season"] + fields.pop("day")
    if "neutral" in fields:
        fields["home"] = ~fields.pop("neutral").astype(bool)
    if np.asarray(fields.get("home", 0)).dtype.kind in "OU":
        fields["home"] = [_VENUES.get(venue, venue) for venue in fields["home"]]
    origin = Origin("pandas" if frame.implementation.is_pandas() else "polars", options)
    return from_contents(replace(Games(**fields).contents, origin=origin))


def read_like(source: Any, origin: Origin) -> Games:
    """Read fixtures with the columns that earlier games had."""
    return read(source, **origin.options)
