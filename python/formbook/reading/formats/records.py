"""JSON and JSON Lines, and Python's own lists and dictionaries."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from formbook.arrays import Array
from formbook.errors import InputError, some
from formbook.reading.cells import Choose, Column, Sheet, column_of

# A comment or a code fence above JSON must be blamed as such, and not taken for a CSV's title.
_JSON = re.compile(rb'\s*(?:(?://|/\*|#|```)[^\n]*\n\s*)*(\{\s*["}]|\[\s*[\[{\]])')
_TWO_LINES = re.compile(rb"\s*\{[^\n]*\}[ \t]*\n\s*\{")


def is_json(text: bytes) -> bool:
    """Whether the text opens as a JSON table does."""
    return bool(_JSON.match(text))


def load(text: bytes, choose: Choose) -> Sheet:
    """Load a list of records, a record on each line, or a list for each column."""
    if _TWO_LINES.match(text):
        lines = enumerate(io.BytesIO(text), 1)
        by_line = {number: _parse(line.rstrip(), number) for number, line in lines if line.strip()}
        return from_records(list(by_line.values()), choose, np.array(list(by_line)), "line")
    document = _parse(text, 1)
    if isinstance(document, dict):
        if {"columns", "data"} <= document.keys():
            document = [
                dict(zip(document["columns"], row, strict=False)) for row in document["data"]
            ]
        elif all(isinstance(value, dict) for value in document.values()):
            return from_columns(
                {name: list(rows.values()) for name, rows in document.items()}, choose
            )
        elif (records := _only_list_of_records(document)) is not None:
            document = records
        elif all(isinstance(value, list) for value in document.values()):
            return from_columns(document, choose)
        else:
            document = [document]
    return from_records(document, choose, range(1, len(document) + 1), "record")


def from_records(records: Sequence[Any], choose: Choose, places: Array | range, unit: str) -> Sheet:
    """Load dictionaries. The fields of a nested one are named as in ``home.score``."""
    for place, record in zip(places, records, strict=True):
        if not isinstance(record, dict):
            raise InputError(f"{unit} {place}: each game must be an object with named fields")
    if dict in set(map(type, chain.from_iterable(map(dict.values, records)))):
        records = [dict(_flattened(record)) for record in records]
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    header = list(map(str, keys))
    columns = {
        position: column_of(header[position], [record.get(keys[position]) for record in records])
        for position in choose(header).positions
    }
    return Sheet(header, columns, places, unit)


def from_columns(table: Mapping[Any, Any], choose: Choose) -> Sheet:
    """Load a sequence of values for each column."""
    header, values = list(map(str, table)), list(table.values())
    columns = {}
    for position in choose(header).positions:
        items = np.asarray(
            values[position], dtype=object if type(values[position]) is list else None
        )
        if items.ndim != 1:
            raise InputError(f"{header[position]!r} must be one column of values")
        plain = items.dtype.kind in "biufM"
        name = header[position]
        columns[position] = Column(name, items) if plain else column_of(name, items.tolist())
    if len(sizes := {len(column) for column in columns.values()}) > 1:
        raise InputError(f"the columns differ in length: {some(sorted(sizes))}")
    return Sheet(header, columns, range(sizes.pop()), "row")


def _parse(text: bytes, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"line {line}: this is not valid JSON ({error.msg})") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"line {first_line}: this JSON cannot be read ({error})") from None


def _only_list_of_records(document: Mapping[str, Any]) -> Any:
    lists = {
        name: value
        for name, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    if len(lists) > 1:
        raise InputError(f"there are several lists, {some(lists)}; pass the one with the games")
    return next(iter(lists.values()), None)


def _flattened(record: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
